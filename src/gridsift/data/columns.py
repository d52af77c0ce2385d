"""The columns that a model knows, and how a table's cells become its numbers.

A coded table ``X`` is a float64 array, rows x columns, in column order. A nominal value is its
place among the column's values, and NaN is a missing or unseen value.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from gridsift.core.errors import InputError
from gridsift.core.types import Floats, Ints
from gridsift.files.attrs import attach_units, attached_units
from gridsift.files.durations import SECONDS
from gridsift.files.names import folded
from gridsift.files.units import power_between, unit_name, unit_of

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


class Column(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A numeric column, or a nominal one with its ``values`` in code-point order.

    ``unit`` is that of its numbers, if the table named one.
    """

    name: str
    values: tuple[str, ...] | None = None
    unit: str | None = None

    @property
    def nominal(self) -> bool:
        return self.values is not None


class BuiltColumn(Column, frozen=True):
    """A column that is computed from measured ones, and follows them in a coded table."""


def as_frame(table: Any) -> pd.DataFrame:
    """View a pandas, polars or Arrow table, an array or a list of rows as a pandas frame.

    Durations become seconds.
    """
    frame = _in_pandas(table)
    if durations := [j for j, dtype in enumerate(frame.dtypes) if dtype.kind == "m"]:
        frame = frame.copy(deep=False)
        for j in durations:
            frame.isetitem(j, frame.iloc[:, j].dt.total_seconds())
        attach_units(
            frame, {**attached_units(frame), **{str(frame.columns[j]): SECONDS for j in durations}}
        )
    return frame


def collected(table: Any) -> Any:
    """Run a lazy frame's query, and leave any other table as it is."""
    return table.lazy().collect() if hasattr(table, "collect_schema") else table


def _in_pandas(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, str | PathLike):
        raise InputError(
            "This takes a table, not a path. Pass gridsift.read_table({table}).", table=repr(table)
        )
    table = collected(table)
    if hasattr(table, "get_columns"):  # polars
        return pd.DataFrame({column.name: column.to_numpy() for column in table.get_columns()})
    return pd.DataFrame(table.to_pandas() if hasattr(table, "to_pandas") else table)


def as_text(value: object) -> str:
    """Spell a nominal value or a class, so that ``1`` and ``1.0`` are the same."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()  # as a spreadsheet does
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def holds_numbers(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells) in _NUMBER_KINDS or (
        cells.dtype == object and bool(cells.isna().all())
    )


def learn_columns(
    frame: pd.DataFrame, nominal: Collection[str] = ()
) -> tuple[list[Column], Floats]:
    """Tell each column's kind, and code the frame.

    Text, truth values, categories and the columns named in ``nominal`` are nominal.
    """
    units = attached_units(frame)
    columns = [Column(name, unit=units.get(name)) for name in map(str, frame)]
    X, others = _plain_numbers(frame, [column.name not in nominal for column in columns])
    for j in others:
        name, cells = columns[j].name, frame.iloc[:, j]
        if name not in nominal and holds_numbers(cells):
            X[:, j] = _numbers(cells)
        else:
            places, texts = _distinct(cells)
            values = tuple(sorted(set(texts)))
            columns[j] = Column(name, values)
            X[:, j] = _codes(places, texts, values)
    return columns, X


def encode(frame: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    """Code a frame whose columns stand in the order of ``columns``."""
    _refuse_other_units(frame, columns)
    X, others = _plain_numbers(frame, [not column.nominal for column in columns])
    for j in others:
        column, cells = columns[j], frame.iloc[:, j]
        if column.values is None:
            X[:, j] = _numbers(cells)
        else:
            X[:, j] = _codes(*_distinct(cells), column.values)
    return X


def units_of(columns: Sequence[Column]) -> dict[str, str]:
    return {column.name: column.unit for column in columns if column.unit}


def _refuse_other_units(frame: pd.DataFrame, columns: Sequence[Column]) -> None:
    """A frame is not converted, since its owner may have done so and left ``attrs`` as it was."""
    units = attached_units(frame)
    for name, wanted in units_of(columns).items():
        if (given := unit_of(name, units)) and power_between(given, wanted) != 0:
            raise InputError(
                "Column '{name}' is in {given}, but training had {wanted}. Convert it, and set "
                "its entry in frame.attrs['units'] to '{unit}'.",
                name=name,
                given=unit_name(given),
                wanted=unit_name(wanted),
                unit=wanted,
            )


def _plain_numbers(frame: pd.DataFrame, wanted: Sequence[bool]) -> tuple[Floats, list[int]]:
    """Code the wanted columns of a numeric type in one step, and list those that are left."""
    plain = [w and dtype.kind in "fiu" for w, dtype in zip(wanted, frame.dtypes, strict=True)]
    if all(plain):
        return _numbers(frame), []
    X = np.empty(frame.shape, order="F")
    X[:, plain] = _numbers(frame.iloc[:, plain])
    return X, [j for j, done in enumerate(plain) if not done]


def _numbers(cells: pd.DataFrame | pd.Series) -> Floats:
    if cells.ndim == 1 and cells.dtype.kind in "mM":
        raise InputError("Column '{name}' must hold numbers, not dates or times.", name=cells.name)
    try:
        X = np.array(cells.to_numpy(np.float64, na_value=np.nan), order="F")
    except (TypeError, ValueError) as error:  # a frame comes here only if all of it is numeric
        raise InputError(
            "Column '{name}' must hold numbers: {error}.", name=cells.name, error=error
        ) from None
    if np.isinf(X).any():
        name = cells.name if cells.ndim == 1 else cells.columns[np.isinf(X).any(axis=0).argmax()]
        raise InputError("Column '{name}' holds infinity. Correct or empty those cells.", name=name)
    return X


def _distinct(cells: pd.Series) -> tuple[Ints, list[str]]:
    """Each cell's place among the distinct values, or -1 if it is missing; and those values."""
    if cells.dtype == object and pd.api.types.infer_dtype(cells) != "string":
        cells = cells.map(as_text, na_action="ignore")  # some objects have no hash
    places, distinct = cells.array.factorize()
    return places, [as_text(value) for value in distinct.tolist()]


def _codes(places: Ints, texts: Sequence[str], values: Sequence[str]) -> Floats:
    code_of = {value: code for code, value in enumerate(values)}
    if unseen := set(texts) - code_of.keys():
        # 'onan' and 'ＯＮＡＮ' are 'ONAN', unless training itself told such spellings apart.
        spellings = Counter(map(folded, values))
        alike = {folded(v): code for v, code in code_of.items() if spellings[folded(v)] == 1}
        code_of |= {text: alike[folded(text)] for text in unseen if folded(text) in alike}
    return np.array([*(code_of.get(text, np.nan) for text in texts), np.nan])[places]
