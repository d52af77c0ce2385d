"""CSV that opens right in Excel, in any language, and runs nothing there."""

import codecs
import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gridsift.core.errors import InputError
from gridsift.files.output import new_file

_CELLS_AT_ONCE = 500_000  # bounds the memory for their text
_LEAST_ROWS = 500  # repay pandas' cost for each column
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet")
# Apostrophes in front count too, so that taking one off always gives the original text.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"\s*([+-][\d.,][\d., ]*([eE][+-]?\d+)?%?|[+-]+)\s*")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
# Most cells plainly need neither a mark nor quotes, which Arrow tells without a loop in Python.
_PLAIN = r'^(-[0-9][0-9.]*([eE][+-]?[0-9]+)?|[0-9A-Za-z一-龥][^",;\t\r\n]*|)$'


def save_csv(
    frame: pd.DataFrame, out: Path | None, *, overwrite: bool, inputs: Sequence[Path]
) -> None:
    """Write a command's table to standard output, or whole or not at all to the file ``out``."""
    if out and out.suffix.lower() in _OTHER_FORMATS:
        raise InputError("{out}: the result is CSV, which Excel opens. End --out in .csv.", out=out)
    with new_file(out, overwrite=overwrite, inputs=inputs) if out else nullcontext() as file:
        write_csv(frame, file)


def write_csv(frame: pd.DataFrame, destination: Path | None) -> None:
    """Write a table without its index, to a file or (``None``) to standard output.

    A file is UTF-8 with the mark that Excel needs. Text that a spreadsheet would run as a formula
    gets an apostrophe in front, which ``read_table`` takes off again. The file is written in
    place: take its path from ``new_file`` or ``new_folder``.
    """
    if destination is None:
        _keep_every_character()
        sys.stdout.writelines(_blocks(frame, "\n"))
        sys.stdout.flush()
    else:
        with Path(destination).open("w", encoding="utf-8-sig", newline="") as file:
            file.writelines(_blocks(frame, "\r\n"))


def guarded(text: str) -> str:
    """Mark as text what a spreadsheet would run."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def unguarded(text: str) -> str:
    """Take off the mark of ``guarded``."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _keep_every_character() -> None:
    """Windows gives redirected output a code page, which would garble what it lacks."""
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return
    if codecs.lookup(stream.encoding).name != "utf-8":
        stream.reconfigure(encoding="utf-8-sig")


def _blocks(frame: pd.DataFrame, line_end: str) -> Iterator[str]:
    yield ",".join(map(_field, frame.columns)) + line_end
    step = max(_CELLS_AT_ONCE // max(frame.shape[1], 1), _LEAST_ROWS)
    for start in range(0, len(frame), step):
        columns = [_fields(cells) for _, cells in frame.iloc[start : start + step].items()]
        lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
        yield line_end.join(lines.to_pylist()) + line_end


def _fields(cells: pd.Series) -> pa.Array | pa.ChunkedArray:
    if cells.dtype in (np.float64, np.int64) and not np.isinf(cells).any():
        # The shortest exact digits, several times faster than repr.
        digits = msgspec.json.encode(cells.tolist())[1:-1].replace(b"null", b"")
        return pc.split_pattern(pa.array([digits], pa.string()), ",").flatten()
    if cells.dtype == object and pd.api.types.infer_dtype(cells) != "string":
        # 1, 1.0 and True are equal, but are not spelled alike
        cells = cells.map(str, na_action="ignore")
    if cells.dtype == "str":
        texts = pa.array(cells).cast(pa.string())
        if pc.all(pc.match_substring_regex(texts, _PLAIN)).as_py():
            return texts
    codes, distinct = pd.factorize(cells)
    fields = pa.array(list(map(_field, distinct.astype(str).tolist())), pa.string())
    return fields.take(pa.array(codes, mask=codes < 0))


def _field(value: object) -> str:
    text = guarded(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
