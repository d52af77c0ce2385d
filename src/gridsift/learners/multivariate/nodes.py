"""The tree while it is being fitted: binary, changeable, and in the sample's units."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridsift.learners.multivariate import kernels
from gridsift.learners.multivariate.sample import Sample, Singles
from gridsift.learners.sums import reading_unit
from gridsift.model.columns import Floats, Ints
from gridsift.model.tree import Split

_LEAST_PULL = 0.02
_NEWTON_ROWS = 2000


class Pool(NamedTuple):
    """The numeric columns that a node's sum may use.

    Attributes
    ----------
    frame : (2, columns) each one's center and inverse spread among the node's rows.
    tolls : (columns,) what each pays beyond a term's price, in nats.
    """

    columns: Ints
    frame: Singles
    tolls: Floats


class Sum(NamedTuple):
    """A test on numeric columns. Most of its weights are 0."""

    pool: Pool
    weights: Floats
    bias: float

    @property
    def size(self) -> float:
        return int(np.count_nonzero(self.weights))

    def margins(self, Z: Singles, rows: Ints) -> Floats:
        return self._lines(Z, rows)[0]

    def softly(self, Z: Singles, rows: Ints) -> Floats:
        """Three lines: each row's margin, its damping, and its chance of going right."""
        lines = self._lines(Z, rows)
        return np.concatenate([lines, [0.5 + 0.5 * np.tanh(0.5 * lines[0] * lines[1])]])

    def stepped(
        self, Z: Singles, rows: Ints, lines: Floats, wishes: Floats, penalty: "Penalty"
    ) -> "Sum":
        """Take one Newton step towards the rows' wishes, choosing the terms anew."""
        columns, frame, tolls = self.pool
        least = _LEAST_PULL
        if len(rows) > _NEWTON_ROWS:
            pulls = np.abs(wishes * ((wishes > 0) - lines[2]))
            least = max(least, np.nansum(pulls) / max(_NEWTON_ROWS, 10 * len(columns)))
        design = kernels.design(Z, rows, columns, frame, lines, wishes, least)
        gram, weights = (design.T @ design).astype(np.float64), self.weights.copy()
        bias = kernels.choose_terms(gram, weights, tolls + penalty.term, *penalty[1:])
        return Sum(self.pool, weights, bias) if weights.any() else self

    def as_split(self, sample: Sample) -> Split:
        """The test in the table's units. Its branches are the children's places, left or right."""
        used = self.weights.nonzero()[0]
        columns = self.pool.columns[used]
        center, inverse = self.pool.frame[:, used]
        weights = self.weights[used] * inverse / sample.scale[columns]
        cut = weights @ (sample.center[columns] + center * sample.scale[columns]) - self.bias
        unit = reading_unit(weights)
        readable = tuple((weights / unit).tolist()), (float(cut / unit),)
        return Split(tuple(columns.tolist()), *readable, (0, 1) if unit > 0 else (1, 0))

    def _lines(self, Z: Singles, rows: Ints) -> Floats:
        columns, frame, _ = self.pool
        return kernels.margins(Z, rows, columns, frame, self.weights, float(self.bias))


class Penalty(NamedTuple):
    """What holds a sum back: each term's price in nats, a ridge, and a cap on its terms."""

    term: float
    ridge: float
    max_terms: int


class Subset(NamedTuple):
    """A test on a nominal column. One that sorts many values has the size of several terms."""

    column: int
    goes_right: NDArray[np.bool_]
    size: float

    def margins(self, Z: Singles, rows: Ints) -> Floats:
        codes = np.fmax(Z[rows, self.column], -1).astype(np.intp)
        return np.append(self.goes_right - 0.5, np.nan)[codes]

    def as_split(self, sample: Sample) -> Split:
        return Split((self.column,), (1.0,), (), tuple(self.goes_right.astype(int).tolist()))


Test = Sum | Subset


@dataclass(eq=False)
class Fork:
    """A node with its weight by class, and how often a test was sought for it."""

    counts: Floats
    test: Test | None = None
    children: tuple["Fork", ...] = ()
    attempts: int = 0

    @property
    def errors(self) -> float:
        return float(self.counts.sum() - self.counts.max())

    @property
    def right_share(self) -> float:
        left, right = (float(child.counts.sum()) + 1e-9 for child in self.children)
        return right / (left + right)

    def become(self, other: "Fork") -> None:
        self.test, self.children = other.test, other.children

    def make_leaf(self) -> None:
        self.test, self.children = None, ()

    def sides(self, test: Test, Z: Singles, rows: Ints) -> Floats:
        """The part of each row that a test here sends right. A row that lacks a value is shared."""
        right = np.heaviside(test.margins(Z, rows), 0)
        if (lacking := np.isnan(right)).any():
            right[lacking] = self.right_share
        return right

    def branches(self, right: Floats) -> Iterator[tuple["Fork", Ints, Floats]]:
        """Yield each child, the places of the rows that go there, and the part of each."""
        for child, parts in zip(self.children, (1 - right, right), strict=True):
            going = (parts > 0).nonzero()[0]
            yield child, going, parts[going]
