"""The columns that a model knows, and how a table's cells become its numbers.

A coded table ``X`` is a float64 array, rows x columns, in column order. A nominal value is its
place among the column's values, and NaN is a missing or unseen value.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from numpy.typing import NDArray

from gridsift.common.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Label = str | bool | int | float

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


class Column(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A numeric column, or a nominal one with its ``values`` in code-point order."""

    name: str
    values: tuple[str, ...] | None = None

    @property
    def nominal(self) -> bool:
        return self.values is not None


def as_frame(table: Any) -> pd.DataFrame:
    """View a pandas or polars frame, an array or a list of rows as a pandas frame."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "get_columns"):  # polars' own conversion would need pyarrow
        return pd.DataFrame({column.name: column.to_numpy() for column in table.get_columns()})
    return pd.DataFrame(table)


def as_text(value: object) -> str:
    """Spell a nominal value or a class, so that ``1`` and ``1.0`` are the same."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def holds_numbers(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells) in _NUMBER_KINDS or (
        cells.dtype == object and bool(cells.isna().all())
    )


def learn_columns(frame: pd.DataFrame, nominal: Collection[str] = ()) -> list[Column]:
    """Tell each column's kind: text, truth values, categories and those named are nominal."""
    columns = []
    for name, cells in frame.items():
        if holds_numbers(cells) and str(name) not in nominal:
            columns.append(Column(str(name)))
        else:
            values = {as_text(value) for value in _distinct(cells)[1]}
            columns.append(Column(str(name), tuple(sorted(values))))
    return columns


def encode(frame: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    """Code a frame whose columns stand in the order of ``columns``."""
    X = np.empty(frame.shape, order="F")
    for j, (column, (_, cells)) in enumerate(zip(columns, frame.items(), strict=True)):
        X[:, j] = _numbers(cells, column) if column.values is None else _codes(cells, column.values)
    return X


def _numbers(cells: pd.Series, column: Column) -> Floats:
    try:
        numbers: Floats = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column '{column.name}' must hold numbers: {error}.") from None
    if np.isinf(numbers).any():
        raise InputError(f"Column '{column.name}' holds infinity. Correct or empty those cells.")
    return numbers


def _codes(cells: pd.Series, values: Sequence[str]) -> Floats:
    code_of = {value: code for code, value in enumerate(values)}
    places, distinct = _distinct(cells)
    codes = [code_of.get(as_text(value), np.nan) for value in distinct]
    return np.array([*codes, np.nan])[places]  # a missing cell's place is -1


def _distinct(cells: pd.Series) -> tuple[Ints, pd.Index]:
    if cells.dtype == object:  # such a column may hold anything, even what has no hash
        cells = cells.map(as_text, na_action="ignore")
    return pd.factorize(cells)
