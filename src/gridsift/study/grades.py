"""Cutting a numeric target, such as a health index, into classes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.data.columns import as_text, holds_numbers


def grade_names(limits: Sequence[float]) -> list[str]:
    """A spreadsheet would take ``1-5`` for a date, so a span is ``1~5``."""
    ends = [as_text(limit) for limit in limits]
    return [f"<{ends[0]}", *(f"{low}~{high}" for low, high in pairwise(ends)), f">={ends[-1]}"]


def graded_verdicts(cells: pd.Series, limits: Sequence[float]) -> pd.Series:
    """Another method's estimates of the number are cut at the same limits. Its grades stay."""
    if not limits:
        return cells
    numbers = pd.to_numeric(cells, errors="coerce")
    estimates = numbers.count() == cells.count() and numbers.nunique() > len(limits) + 1
    return graded(numbers, limits, "") if estimates else cells


def graded(cells: pd.Series, limits: Sequence[float], source: Text | str) -> pd.Series:
    """Each number's grade. One that equals a limit has the grade above it."""
    if not holds_numbers(cells):
        raise InputError(
            "{source}: column '{name}' must hold numbers to be cut into grades. Check --target.",
            source=source,
            name=cells.name,
        )
    numbers = cells.to_numpy(np.float64, na_value=np.nan)
    places = np.where(np.isnan(numbers), -1, np.searchsorted(limits, numbers, side="right"))
    labels = np.array([*grade_names(limits), None], dtype=object)[places]
    return pd.Series(labels, index=cells.index, name=cells.name, dtype="str")
