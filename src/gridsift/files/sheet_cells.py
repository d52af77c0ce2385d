"""A file's column as a spreadsheet should hold it: numbers and dates as such, the rest as typed."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.files.cells import clean, plain_numbers, typed_number
from gridsift.files.columns import ColumnReader

_CODE = r" *\+?(0[0-9]+|[0-9]{12,}) *"  # Excel would drop its zeros, or show it as 1.38E+11
_DATE = r"(19|2[0-9])[0-9]{2}[-/][0-9]{1,2}[-/][0-9]{1,2}([ T][0-9:.]+)?"  # Excel has none before


def sheet_cells(
    raw: pd.Series, typed: pd.Series, read: pd.Series | None, reader: ColumnReader
) -> pd.Series:
    """``raw`` is the column as its format gave it, and ``read`` its values, if it was read."""
    if not reader.origin.is_text:  # the file has said which cells are numbers
        numbers = raw if raw.dtype.kind in "if" else _floats(raw)
        exact = numbers.abs() < (2**53 if raw.dtype.kind == "i" else np.inf)
        numbers = numbers.where(exact).set_axis(typed.index)
    elif read is not None and read.dtype.kind in "if":
        numbers = _numbers(typed, reader, read)
    else:
        numbers = _numbers(typed, reader)
        numbers = numbers * np.nan if _are_names(typed, numbers) else numbers
    values = numbers if numbers.count() else _dates(typed)
    if not values.count():
        return typed
    stays = values.isna() & (typed != "")
    return values.astype(object).mask(stays, typed) if stays.any() else values


def _numbers(typed: pd.Series, reader: ColumnReader, read: pd.Series | None = None) -> pd.Series:
    """The values of the cells that are just a number, if the column is one of numbers."""
    numbers = pd.Series(plain_numbers(typed, reader.decimal), typed.index)
    others = typed[numbers.isna()]
    if read is None:
        if reader.are_plain(others.unique()):
            return numbers
        with suppress(InputError):  # the model does without this column, so it may hold anything
            cells = typed.mask(typed == "").to_frame()
            read = replace(reader, findings=[], units={}).read(cells, {}, (), ()).iloc[:, 0]
        if read is None or read.dtype.kind not in "if":
            return numbers * np.nan
    return numbers.fillna(read[others.index][others.map(_is_bare_number).astype(bool)])


def _floats(raw: pd.Series) -> pd.Series:
    return pd.Series(
        [cell if type(cell) is float else np.nan for cell in raw.tolist()], dtype=float
    )


def _is_bare_number(text: str) -> bool:
    number = typed_number(clean(text))
    return bool(number and not (number.unit or number.below))


def _are_names(typed: pd.Series, numbers: pd.Series) -> bool:
    """Whether numbers would lose what the digits say: 007 is not 7, and section 1.10 not 1.1."""
    fractions = numbers % 1 > 0
    merged = typed[fractions].str.strip().nunique() > numbers[fractions].nunique()
    return bool(merged or typed.str.fullmatch(_CODE).any())


def _dates(typed: pd.Series) -> pd.Series:
    """Only those that begin with the year, since others leave it open which number is the day."""
    moments = pd.to_datetime(typed.where(typed.str.fullmatch(_DATE)), "coerce", format="ISO8601")
    return (
        moments.dt.date if moments.count() and moments.equals(moments.dt.normalize()) else moments
    )
