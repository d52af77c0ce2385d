"""The one form of test, which trees, rule lists and built columns share."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from gridsift.core.language import Text
from gridsift.core.types import Floats, Ints
from gridsift.data.columns import Column


class Split(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """A test that sends a row to one of a node's children.

    With ``cuts``, the weighted sum of numeric ``columns`` falls into one of the intervals between
    them, each closed on the right. Without, the one column is nominal. ``branches`` gives the
    child's place among the node's children for each interval or nominal value.
    """

    columns: tuple[int, ...]
    weights: tuple[float, ...]
    cuts: tuple[float, ...]
    branches: tuple[int, ...]

    def value(self, X: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """The sum is taken from left to right, as a reader or an export takes it."""
        total = self.weights[0] * X[:, self.columns[0]][rows]
        for column, weight in zip(self.columns[1:], self.weights[1:], strict=True):
            total += weight * X[:, column][rows]
        return total

    def branch(self, X: Floats, rows: Ints) -> Ints:
        """Each row's branch, or -1 if it lacks a tested value."""
        value = self.value(X, rows)
        slots = np.searchsorted(self.cuts, value) if self.cuts else value
        slots = np.where(np.isnan(value), -1, slots).astype(np.intp)
        return np.array([*self.branches, -1])[slots]

    def check(self, columns: Sequence[Column], n_children: int) -> None:
        if not self.columns or len(self.columns) != len(self.weights):
            raise ValueError(Text("a test's weights do not match its columns"))
        if not all(0 <= j < len(columns) for j in self.columns):
            raise ValueError(Text("a test names a column that is not there"))
        if self.cuts:
            n_slots = len(self.cuts) + 1
            fits = not any(columns[j].nominal for j in self.columns)
        else:
            n_slots = len(columns[self.columns[0]].values or ())
            fits = self.weights == (1.0,)
        if not fits or any(low >= high for low, high in pairwise(self.cuts)):
            raise ValueError(Text("a test's cuts do not fit its columns"))
        branches = set(self.branches)
        if len(self.branches) != n_slots or n_children < 2 or branches != set(range(n_children)):
            raise ValueError(Text("a test's branches do not match its children"))
