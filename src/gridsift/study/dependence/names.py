"""Columns whose values gather rows: the names of units, and categories that might be such."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.columns import holds_numbers
from gridsift.data.dataset import Dataset, number_units
from gridsift.data.repeats import number_rows
from gridsift.files.names import words_of
from gridsift.study.dependence.ranks import Ranks
from gridsift.study.screening import as_numbers, is_called_identifier

_UNIT_NAME = re.compile(
    r"\b(id|sn|serial|unit|transformer|device|equipment|asset|specimen|recording|file)"
    r"( (id|no|number|name))?$|(编号|编码|设备|变压器|主变|试品|录波|文件)(名称?|号)?$"
)
_MOST_VALUES, _MOST_ROWS = 300, 5000  # enough to judge a column by
# Likeness is the share of another column's variance that lies between the values.
_ALIKE, _CLUMPED = 0.1, 0.5
_PURE = 0.85  # of the errors of guessing, the share that knowing the value removes
_MANY_VALUES = 5  # fewer are more often kinds than units, so they need two signs
_FEWEST_CATEGORIES = 4  # with fewer, a model of the others has too little to go by
_MOST_RUNS = 3  # a reading recurs throughout a log; a unit is measured in a few sittings


@dataclass(frozen=True)
class Grouping:
    """How the rows that share a value of the column ``name`` relate.

    A ``measured`` column holds numbers, and is not named like a unit.
    """

    name: str
    units: Ints
    measured: bool
    n_repeated: int
    alike: bool
    pure: bool
    is_unit: bool


def find_groupings(data: Dataset, ranks: Ranks, columns: Mapping[str, pd.Series]) -> list[Grouping]:
    """The columns that name units, and then the categories; words and finer ones first."""
    original = data.y >= 0
    if ranks.names:
        original = ~pd.Index(number_rows(ranks.shares.T, len(data.y))).duplicated()
    found = (_grouping(name, cells, data, ranks, original) for name, cells in columns.items())
    return sorted(
        (each for each in found if each),
        key=lambda each: (not each.is_unit, each.measured, -each.n_repeated, each.name),
    )


def filled_down(cells: pd.Series) -> pd.Series:
    """A name that stands once, above blanks, holds for them: so CSV saves a merged cell."""
    names = cells.dropna()
    merged = 1 < len(names) < len(cells) and pd.notna(cells.iloc[0]) and names.is_unique
    return cells.ffill() if merged else cells


def _grouping(
    name: str, cells: pd.Series, data: Dataset, ranks: Ranks, original: Mask
) -> Grouping | None:
    """There are three signs of a unit: its column's name, rows in a clump, and a single class.

    A number that is not named like a unit needs the clumps, as any measurement gathers like rows.
    """
    cells = as_numbers(cells)
    named = bool(_UNIT_NAME.search(words_of(name)))
    if named and holds_numbers(cells):  # "Age of transformer" and "Voltage (per unit)" are not
        named = is_called_identifier(name) or bool(_UNIT_NAME.fullmatch(words_of(name)))
        named &= name.strip() not in ("Id", "Sn")
    measured = holds_numbers(cells) and not named
    cells = cells if measured else filled_down(cells)
    codes = pd.factorize(cells, sort=measured)[0]
    sizes = np.bincount(codes[original & (codes >= 0)], minlength=codes.max() + 2)
    repeated = np.flatnonzero(sizes > 1)
    if len(repeated) < 3 or (not named and 4 * sizes[repeated].sum() < len(codes)):
        return None

    random = np.random.default_rng(0)
    rows = np.flatnonzero(original & np.isin(codes, random.permutation(repeated)[:_MOST_VALUES]))
    rows = random.permutation(rows)[:_MOST_ROWS]
    values = np.unique(codes[rows], return_inverse=True)[1]
    others = [other != name for other in ranks.names]
    compared = (ranks.shares[rows] if measured else ranks.residuals(rows))[:, others]
    likeness = _likeness(compared, values, ordered=measured)
    alike, clumped = bool(likeness.max() > _ALIKE), bool(np.median(likeness) > _CLUMPED)

    n_runs = 1 + np.count_nonzero(np.diff(codes))
    if measured and (not clumped or _MOST_RUNS * len(sizes) < n_runs < len(codes) / 2):
        return None
    pure = _is_pure(data.y[rows], values)
    signs = named + clumped + (alike and pure)
    many = len(repeated) >= max(_MANY_VALUES, 2 * data.n_classes)
    is_unit = len(repeated) > data.n_classes and signs >= (1 if many else 2)
    if not is_unit and (measured or len(repeated) < _FEWEST_CATEGORIES):
        return None
    return Grouping(name, number_units(cells), measured, len(repeated), alike, pure, is_unit)


def _is_pure(y: Ints, values: Ints) -> bool:
    counts = np.zeros((values.max() + 1, y.max() + 1))
    np.add.at(counts, (values, y), 1)
    errors, guessing = len(y) - counts.max(axis=1).sum(), len(y) - counts.sum(axis=0).max()
    return bool(errors < (1 - _PURE) * guessing)


def _likeness(X: Floats, values: Ints, ordered: bool) -> Floats:
    """The share of each column's variance that lies between the values, beyond chance.

    Neighbouring values of a measurement hold similar rows, and those of a unit's number do not. So
    where the values are ``ordered``, a column counts only if it jumps from each to the next.
    """
    X, sizes = X[:, X.std(axis=0) > 1e-9], np.bincount(values)
    if not X.size or len(sizes) == len(values):
        return np.zeros(1)
    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    means = np.column_stack([np.bincount(values, column) for column in X.T]) / sizes[:, None]
    within = (len(values) - 1 - sizes @ means**2) / (len(values) - len(sizes))
    between = 1 - within
    if ordered:
        precision = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
        jumps = (
            precision @ np.diff(means, axis=0) ** 2 - within * len(precision)
        ) / precision.sum()
        between = np.where(jumps > between, between, 0)
    chance = 3 * within * np.sqrt(2 * len(sizes) / len(values) / (len(values) - len(sizes)))
    return np.asarray(between - chance)
