"""Labelled rows in the form that every algorithm takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gridsift.model.columns import Column, Floats, Ints


@dataclass(frozen=True)
class Dataset:
    """A coded table with its classes.

    Attributes
    ----------
    X : (rows, columns), in column order, with NaN for a missing value.
    y : (rows,) class numbers below ``n_classes``. A class may have no rows.
    row_weights : (rows,) how many rows each row counts as; all positive.
    class_weights : (classes,) how much a row of each class matters.
    """

    X: Floats
    y: Ints
    columns: Sequence[Column]
    row_weights: Floats
    class_weights: Floats

    @classmethod
    def unweighted(cls, X: Floats, y: Ints, columns: Sequence[Column], n_classes: int) -> Self:
        return cls(np.asfortranarray(X), y, columns, np.ones(len(y)), np.ones(n_classes))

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

    def rows_behind(self, counts: Floats) -> list[float]:
        """The number of rows in each line of ``counts``, which holds weights by class."""
        per_weight = 1 / np.where(self.class_weights > 0, self.class_weights, np.inf)
        return (counts * per_weight).sum(axis=1).round(6).tolist()

    def take(self, rows: Ints) -> Self:
        X = self.X.T.take(rows, axis=1).T
        return replace(self, X=X, y=self.y[rows], row_weights=self.row_weights[rows])

    def select(self, columns: Sequence[int] | Ints) -> Self:
        X = self.X.T.take(np.asarray(columns, dtype=np.intp), axis=0).T
        return replace(self, X=X, columns=[self.columns[j] for j in columns])

    def balanced(self) -> Self:
        """Give every class that has rows the same total weight, keeping the sum over all."""
        totals = np.bincount(self.y, self.row_weights, self.n_classes)
        even = totals.sum() / np.count_nonzero(totals)
        return replace(self, class_weights=even / np.where(totals > 0, totals, even))


def unit_numbers(units: Ints | None, n_rows: int) -> Ints:
    """Number the rows' units from 0 without gaps. Where there are none, each row is its own."""
    return np.arange(n_rows) if units is None else np.unique(units, return_inverse=True)[1]
