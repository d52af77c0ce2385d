"""Labelled rows in the form that every algorithm takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gridsift.core.types import Floats, Ints
from gridsift.data.columns import Column

SAMPLE_ROWS = 50_000
"""More rows than this no longer change which columns matter, and only cost time."""
LEARNED_ROWS = 1_000_000
"""A model learns from no more rows than this, which bounds a study's time and memory."""
_RARE_ROWS = 500  # enough for a class's recall within 2 points


@dataclass(frozen=True)
class Dataset:
    """A coded table with its classes, its weights and its units.

    Attributes
    ----------
    X : (rows, columns), in column order, with NaN for a missing value.
    y : (rows,) class numbers below ``n_classes``. A class may have no rows.
    row_weights : (rows,) how many rows each row counts as; all positive.
    class_weights : (classes,) how much a row of each class matters.
    units : (rows,) numbered from 0 without gaps. The rows of a unit, such as one transformer or
        one stretch of a log, are not independent: no split or bootstrap divides them. An
        independent row is a unit by itself.
    """

    X: Floats
    y: Ints
    columns: Sequence[Column]
    row_weights: Floats
    class_weights: Floats
    units: Ints

    @classmethod
    def unweighted(cls, X: Floats, y: Ints, columns: Sequence[Column], n_classes: int) -> Self:
        weights = np.ones(len(y)), np.ones(n_classes)
        return cls(np.asfortranarray(X), y, columns, *weights, np.arange(len(y)))

    @property
    def n_units(self) -> int:
        return int(self.units.max(initial=-1)) + 1

    @property
    def has_units(self) -> bool:
        """Whether any rows share a unit."""
        return self.n_units < len(self.y)

    @property
    def n_classes(self) -> int:
        return len(self.class_weights)

    @property
    def weights(self) -> Floats:
        """Each row's weight in a fit."""
        return self.row_weights * self.class_weights[self.y]

    @property
    def n_values(self) -> Ints:
        """Each column's number of nominal values, or 0 if it is numeric."""
        return np.array([len(column.values or ()) for column in self.columns], dtype=np.intp)

    def take(self, rows: Ints) -> Self:
        X, units = self.X.T.take(rows, axis=1).T, number_units(self.units[rows])
        return replace(self, X=X, y=self.y[rows], row_weights=self.row_weights[rows], units=units)

    def sample(self, seed: int, about: int = SAMPLE_ROWS) -> Self:
        """The rows of `sample_rows`."""
        return self if len(self.y) <= about else self.take(sample_rows(self.y, about, seed))

    def with_units(self, names: Any) -> Self:
        """Take ``names``, one for each row, as the units."""
        return replace(self, units=number_units(names))

    def joined(self, sets: Ints) -> Self:
        """Join the units that hold rows of one set, unless that would chain most into one."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        size = self.n_units + sets.max() + 1
        links = coo_array((np.ones(len(sets)), (self.units, self.n_units + sets)), (size, size))
        joined = self.with_units(connected_components(links, directed=False)[1][self.units])
        chained = self.has_units and 2 * joined.n_units < max(self.n_units, 4)
        return self if chained else joined

    def select(self, columns: Sequence[int] | Ints) -> Self:
        X = self.X.T.take(np.asarray(columns, dtype=np.intp), axis=0).T
        return replace(self, X=X, columns=[self.columns[j] for j in columns])

    def for_training(self, rows: Ints) -> Self:
        """A fold's training rows. Where units are large, the classes keep their present shares.

        Holding out a large unit leaves its class too rare in training, which would count against
        every model exactly where that class is tested.
        """
        part = self.take(rows)
        if 2 * self.n_units >= len(self.y):
            return part
        left, whole = (np.bincount(d.y, d.row_weights, d.n_classes) for d in (part, self))
        factors = whole / np.where(left > 0, left, 1) * left.sum() / whole[left > 0].sum()
        return replace(part, row_weights=part.row_weights * factors[part.y])

    def balanced(self) -> Self:
        """Give every class that has rows the same total weight, keeping the sum over all."""
        totals = np.bincount(self.y, self.row_weights, self.n_classes)
        even = totals.sum() / np.count_nonzero(totals)
        return replace(self, class_weights=even / np.where(totals > 0, totals, even))


def number_units(names: Any) -> Ints:
    """Number the rows' units in the order that they appear. A row that names none is its own."""
    numbers, distinct = pd.factorize(names)
    unnamed = numbers < 0
    numbers[unnamed] = len(distinct) + np.arange(unnamed.sum())
    return numbers


def effective_count(sizes: Floats | Ints) -> float:
    """Kish's count: how many equal parts would weigh as these do. One giant and crumbs count 1."""
    return float(float(sizes.sum()) ** 2 / (sizes.astype(np.float64) ** 2).sum())


def count_distinct(values: Ints, groups: Ints) -> Ints:
    """The number of different values in each group. Both are numbered from 0."""
    span = values.max() + 1
    return np.bincount(pd.unique(groups * span + values) // span)


def even_rows(units: Ints, seed: int) -> Ints:
    """All rows, less those by which a unit outweighs four of the usual size.

    One unit is one piece of evidence however often it was measured.
    """
    sizes, order = np.bincount(units), np.random.default_rng(seed).permutation(len(units))
    order = order[np.argsort(units[order], kind="stable")]
    place_in_unit = np.arange(len(units)) - (sizes.cumsum() - sizes).repeat(sizes)
    return np.sort(order[place_in_unit < 4 * np.median(sizes)])


def sample_rows(y: Ints, about: int, seed: int, rare: int = _RARE_ROWS) -> Ints:
    """About so many rows, or all if there are no more. Each class keeps ``rare`` or more."""
    if len(y) <= about:
        return np.arange(len(y))
    shares = np.maximum(about / len(y), rare / np.maximum(np.bincount(y), 1))
    return np.flatnonzero(np.random.default_rng(seed).random(len(y)) < shares[y])
