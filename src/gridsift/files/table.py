"""The one reader of tables."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gridsift.common.messages import Finding
from gridsift.files.names import matches


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    findings: list[Finding]
    lines: NDArray[np.intp]
    path: Path
    sha256: str

    def as_typed(self) -> pd.DataFrame:
        """Every column of the file as text, in the rows of ``frame``."""
        return pd.read_csv(self.path, dtype=str, keep_default_na=False)


def load_table(
    path: str | Path,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Sequence[str] = (),
    text: Sequence[str] = (),
    target: str | int | None = None,
    only: Sequence[str] | None = None,
) -> Table:
    path = Path(path)
    names = list(pd.read_csv(path, nrows=0, encoding=encoding).columns)
    nominal = [*text, *([] if target is None else [names[-1] if target == -1 else str(target)])]
    frame = pd.read_csv(
        path,
        encoding=encoding,
        dtype={found: str for name in nominal for found in matches(names, name)},
        keep_default_na=False,
        na_values=["", "?", *missing],
    )
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return Table(frame, [], np.arange(len(frame)) + 2, path, digest)


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    return load_table(path, **options).frame
