"""Parquet files, as a frame by row number in which a nominal column is categorical."""

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.files.cells import TEXT
from gridsift.files.limits import MAX_BYTES, check_limit, check_shape


def read_parquet(data: bytes, source: str) -> pd.DataFrame:
    import pyarrow.parquet  # other formats do without its start-up time

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        facts = file.metadata
        check_shape(source, facts.num_rows, facts.num_columns)
        unpacked = sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
        check_limit(source, unpacked, MAX_BYTES, Text("bytes when unpacked"))
        frame = file.read().to_pandas()
        if any(frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            "{source} does not open as Parquet ({cause}). Save it again.",
            source=source,
            cause=str(error).partition("\n")[0],
        ) from None
    columns = {j: _plain(cells) for j, (_, cells) in enumerate(frame.items())}
    return pd.DataFrame(columns).set_axis(frame.columns, axis=1).set_axis(range(1, len(frame) + 1))


def _plain(cells: pd.Series) -> pd.Series:
    """Keep to the kinds of column that the other formats give."""
    if cells.dtype in (np.int64, np.float64, "category", "str") or cells.dtype.kind == "m":
        return cells
    if cells.dtype.kind == "M":
        return cells.dt.tz_convert(None) if cells.dt.tz else cells
    if cells.dtype.kind == "f" or (cells.dtype.kind in "iu" and cells.dtype.itemsize < 8):
        return cells.astype(np.float64)
    return cells.astype(object).map(str, na_action="ignore").astype(TEXT)
