"""Several nodes' rows, each on its node's own scale, and the tests that they suggest.

All nodes of a level are worked at once, since most are too small to be worth a call of their own.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridsift.core.types import Floats, Ints, Singles
from gridsift.learners.multivariate.kernels import cuts_by_node
from gridsift.learners.multivariate.nodes import NODE, POOL, Nodes, set_sums
from gridsift.learners.multivariate.tree import GrowingTree, Visits

SHARPNESS = 4.0
"""The weight that a test starts with, per spread."""
BUILT_ENTRY_COST = 1e6
"""More than any gain: a built column may begin a test, but a sum of several is hard to read."""
_MISSING_ENTRY_COST = 0.3  # in nats, for each row that lacks the column
_VALUE_PRICE = 0.7  # ln 2: each further nominal value doubles the subsets to choose from
_CELLS_AT_ONCE = 200_000  # a view's arrays then stay in the cache
_SCALING_ROWS = 128  # enough for a rough median and spread


class Scored(NamedTuple):
    """Candidates x nodes: tests, and their gains in nats, which are -inf where there is none."""

    gains: Floats
    tests: Nodes


class View:
    """Rows that stand together by node, with the classes that a test should tell apart.

    Attributes
    ----------
    nodes : (nodes,) their numbers in the tree.
    bounds : (nodes + 1,) where each one's rows begin.
    at : (rows,) each row's node, as a place in ``nodes``.
    y : (rows,) classes, numbered in each node from the heaviest.
    classes, counts : (nodes, classes) the number that each was given with, and its weight.
    pools : (nodes,) tests with no term yet, over the numeric columns with the highest gain alone.
    values : (pool, rows) those columns, standardized.
    """

    def __init__(self, tree: GrowingTree, visits: Visits, y: Ints) -> None:
        sample, self.tree = tree.sample, tree
        self.rows, self.weights = visits.rows, visits.weights
        self.bounds = bounds_of(visits.at)
        self.nodes, self.sizes = visits.at[self.bounds[:-1]], self.bounds[1:] - self.bounds[:-1]
        self.at = np.arange(len(self.nodes)).repeat(self.sizes)

        shape = len(self.nodes), y.max() + 1
        counts = np.bincount(self.at * shape[1] + y, self.weights, shape[0] * shape[1])
        order = (-counts.reshape(shape).round(9)).argsort(kind="stable")
        self.y, self.counts = order.argsort()[self.at, y], _pick(counts.reshape(shape), order)
        self.n_classes = np.maximum.reduceat(self.y, self.bounds[:-1]) + 1
        self.classes, self.counts = (a[:, : self.n_classes.max()] for a in (order, self.counts))

        cells, numeric = sample.Z.take(self.rows, axis=0).T, (sample.n_values == 0).nonzero()[0]
        self._nominal = sample.n_values.nonzero()[0]
        self._codes, values = cells[self._nominal], np.ascontiguousarray(cells[numeric])
        centers, inverses = self._robust_scaling(values)
        values -= self.by_row(centers)
        values *= self.by_row(inverses)
        gains, cuts = self.best_cuts(values)
        columns = numeric[:, None]
        if len(numeric) > POOL:
            places = np.sort((-gains).argsort(axis=0, kind="stable")[:POOL], axis=0)
            columns, values = numeric[places], np.take_along_axis(values, self.by_row(places), 0)
            each = centers, inverses, gains, cuts
            centers, inverses, gains, cuts = (np.take_along_axis(a, places, 0) for a in each)
        self.values, self._gains, self._cuts = values, gains, cuts

        costs = BUILT_ENTRY_COST * (columns >= sample.n_measured)
        missing = np.isnan(values)
        self._incomplete = missing.any()
        if self._incomplete:
            costs = costs + _MISSING_ENTRY_COST * self.totals(missing * self.weights)
        self.pools = np.zeros(len(self.nodes), NODE)
        fields = "columns", "centers", "inverse_spreads", "entry_costs"
        for field, lines in zip(fields, (columns, centers, inverses, costs), strict=True):
            self.pools[field][:, : len(values)] = lines.T

    def winsorized(self, limit: float) -> Singles:
        """The values, cut off at so many spreads, with 0 for a missing one."""
        clipped = self.values.clip(-limit, limit)
        if self._incomplete:
            clipped[np.isnan(clipped)] = 0
        return clipped

    def by_row(self, by_node: NDArray[Any]) -> NDArray[Any]:
        """From (..., nodes) to (..., rows)."""
        return by_node.repeat(self.sizes, axis=-1)

    def totals(self, by_row: NDArray[Any]) -> Floats:
        """From (..., rows) to their sums, (..., nodes)."""
        return np.add.reduceat(by_row, self.bounds[:-1], axis=-1, dtype=np.float64)

    def by_class(self, lines: NDArray[Any]) -> Floats:
        """The weighted sums of each line in each class: lines x nodes x classes."""
        cells, size = self.at * self.counts.shape[1] + self.y, self.counts.size
        sums = [np.bincount(cells, line, size) for line in lines * self.weights]
        return np.reshape(sums, (len(lines), *self.counts.shape))

    def products(self, first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
        """The inner products of lines within each node: nodes x lines x lines."""
        spans = pairwise(self.bounds.tolist())
        return np.array([first[:, a:b] @ second[:, a:b].T for a, b in spans])

    def best_cuts(self, lines: Singles) -> Floats:
        return cuts_by_node(lines, self.y, self.weights, self.bounds, self.n_classes)

    def margins(self, tests: Nodes) -> Floats:
        """From candidates x nodes to candidates x rows."""
        at = self.at + len(self.nodes) * np.arange(len(tests))[:, None]
        rows = self.rows[None].repeat(len(tests), axis=0)
        return self.tree.margins(tests.ravel(), at.ravel(), rows.ravel()).reshape(at.shape)

    def sums(self, weights: Floats, bias: Floats) -> Nodes:
        """Tests with these weights, which are candidates x nodes x pool."""
        tests = self.pools[None].repeat(len(weights), axis=0)
        set_sums(tests, weights, bias)
        return tests

    def on_column(self, places: Ints, cuts: Floats) -> Nodes:
        weights = SHARPNESS * (np.arange(len(self.values)) == places[:, None])
        return self.sums(weights[None], -SHARPNESS * cuts)

    def best_column(self) -> list[Scored]:
        """The best test on one numeric column, if the table has any."""
        if not len(self.values):
            return []
        best = self._gains.argmax(axis=0), np.arange(len(self.nodes))
        gains = np.where(self._gains[best] > 0, self._gains[best], -np.inf)
        return [Scored(gains[None], self.on_column(best[0], self._cuts[best]))]

    def best_subset(self, sides: Floats) -> list[Scored]:
        """The best test on a nominal column, if the table has any.

        Values are ordered by their mean side, in each of ``sides``: groupings x nodes x classes.
        """
        if not len(self._nominal):
            return []
        n_values = self.tree.sample.n_values[self._nominal]
        (n_nodes, n_classes), starts = self.counts.shape, np.append(0, n_values.cumsum())
        # The weight of each node, value and class. The last value stands for all missing ones.
        slots = np.fmin(self._codes + starts[:-1, None], starts[-1]).astype(np.intp)
        cells = slots * n_classes + (self.at * (starts[-1] + 1) * n_classes + self.y)
        weights = self.weights[None].repeat(len(slots), axis=0).ravel()
        flat = np.bincount(cells.ravel(), weights, n_nodes * (starts[-1] + 1) * n_classes)
        table = np.asarray(flat, np.float64).reshape(n_nodes, -1, n_classes)[:, :-1]

        totals = table.sum(axis=2)
        usual = (sides * self.counts).sum(axis=2) / self.counts.sum(axis=1)  # for an absent value
        sums = (table @ sides[..., None])[..., 0]
        means = ((sums + 1e-3 * usual[..., None]) / (totals + 1e-3)).astype(np.float32)
        # Each node and column is cut as if it were a node, whose rows are its cells of the table.
        node, slot, y = (part.copy() for part in table.nonzero())
        firsts = (starts[:-1] + starts[-1] * np.arange(n_nodes)[:, None]).ravel()
        bounds = np.append((node * starts[-1] + slot).searchsorted(firsts), len(y))
        gains, cuts = cuts_by_node(
            means[:, node, slot], y, table[node, slot, y], bounds, self.n_classes.repeat(len(slots))
        ).reshape(2, len(sides), n_nodes, -1)
        extra = np.maximum(np.add.reduceat(totals > 0, starts[:-1], 1, dtype=np.intp) - 2, 0)
        scores = np.where(gains > 0, gains - _VALUE_PRICE * extra, -np.inf).swapaxes(0, 1)
        way, j = np.divmod(scores.reshape(n_nodes, -1).argmax(axis=1), len(slots))

        nodes, tests = np.arange(n_nodes), np.zeros(n_nodes, NODE)
        own = np.arange(len(slots)).repeat(n_values) == j[:, None]
        goes_right = (means[way, nodes] > cuts[way, nodes, j, None])[own]
        first_places = len(self.tree.goes_right) + n_values[j].cumsum() - n_values[j]
        self.tree.goes_right = np.append(self.tree.goes_right, goes_right)
        set_sums(tests, np.ones((n_nodes, 1)), first_places)
        tests["columns"][:, 0], tests["inverse_spreads"] = self._nominal[j], 1
        tests["nominal"] = tests["fixed"] = True
        tests["extra_values"] = extra[nodes, j]
        return [Scored(scores[nodes, way, j][None], tests[None])]

    def best_along(self, tests: Nodes) -> Floats:
        """Move each sum's cut to where it gains most, and return that gain."""
        norms = np.sqrt(np.einsum("...i,...i", tests["weights"], tests["weights"]))
        norms[(tests["fixed"] > 0) | (norms == 0)] = SHARPNESS
        gains, cuts = self.best_cuts((self.margins(tests) / self.by_row(norms)).astype(np.float32))
        tests["bias"] -= cuts * norms
        return np.where(gains > 0, gains, -np.inf)

    def _robust_scaling(self, values: Singles) -> tuple[Singles, Singles]:
        """Each line's median and inverse spread in each node, which a long tail does not move."""
        places = np.arange(min(self.sizes.max(), _SCALING_ROWS))
        some = values.take(self.bounds[:-1, None] + places, axis=1, mode="clip")
        some[:, places >= self.sizes[:, None]] = np.nan
        some = some.reshape(-1, len(places))
        some.sort()
        ranks = ((some == some).sum(axis=1)[:, None] * [0.16, 0.5, 0.84]).astype(np.intp)
        quantiles = _pick(some, ranks).T
        low, center, high = np.where(np.isnan(quantiles), 0, quantiles)
        spread = (high - low) / 2
        if (flat := spread == 0).any():  # most values are equal, so the others set the scale
            apart = np.fmax(np.abs(some[flat] - center[flat, None]), 0)
            apart.sort()
            spread[flat] = apart[np.arange(len(apart)), -1 - (apart > 0).sum(axis=1) // 2] / 2
        inverse: Singles = np.reciprocal(np.where(spread > 0, np.maximum(spread, 1e-12), 1))
        return center.reshape(-1, len(self.nodes)), inverse.reshape(-1, len(self.nodes))


def views(tree: GrowingTree, visits: Visits, y: Ints) -> Iterator[View]:
    """Views of rows that stand together by node: as few as keep their arrays small."""
    sample, bounds = tree.sample, bounds_of(visits.at)
    rows = bounds + _SCALING_ROWS * np.arange(len(bounds))
    tables = (sample.n_values.sum() + sample.n_classes) * sample.n_classes * np.arange(len(bounds))
    batches = (rows * len(sample.n_values) + tables)[:-1] // _CELLS_AT_ONCE
    for start, end in pairwise(bounds[bounds_of(batches)].tolist()):
        yield View(tree, visits.take(slice(start, end)), y[start:end])


def bounds_of(at: Ints) -> Ints:
    """Where each run of equal numbers begins, and where the last ends."""
    return np.concatenate([[0], (at[1:] != at[:-1]).nonzero()[0] + 1, [len(at)]])


def _pick(lines: NDArray[Any], places: Ints) -> NDArray[Any]:
    """Each line's entries at its own places."""
    return lines[np.arange(len(lines))[:, None], places]
