"""The tree while it is being fitted: binary, changeable, and in the sample's units."""

from typing import NamedTuple

import numpy as np

from gridsift.core.types import Floats, Ints, Mask
from gridsift.learners.multivariate.nodes import NODE, Nodes, follow
from gridsift.learners.multivariate.sample import ScaledSample
from gridsift.learners.sums import reading_unit
from gridsift.model.tree import Node, Split, Tree

MOST_LEVELS = 32
"""Of nodes on a path, with room to spare: the rounds of a fit cannot grow so many."""


class Visits(NamedTuple):
    """Rows of the sample, the node that each is at, and its weight there."""

    at: Ints
    rows: Ints
    weights: Floats

    def take(self, places: Ints | Mask | slice) -> "Visits":
        return Visits(self.at[places], self.rows[places], self.weights[places])

    def by_node(self) -> "Visits":
        """Each node's rows together, in the order that they had."""
        small = self.at.astype(np.min_scalar_type(self.at.max(initial=0)))  # for a radix sort
        return self.take(small.argsort(kind="stable"))


class GrowingTree:
    """The root is node 0, and children come after their parent.

    Attributes
    ----------
    counts : (nodes, classes) the weight of each class.
    goes_right : for every subset that a nominal test may name, whether each value is in it.
    """

    def __init__(self, sample: ScaledSample) -> None:
        self.sample = sample
        self.nodes = np.zeros(1, NODE)
        self.counts = np.zeros((1, sample.n_classes))
        self.goes_right = np.zeros(0, dtype=np.bool_)

    @property
    def is_leaf(self) -> Mask:
        return np.asarray(self.nodes["children"][:, 0] == 0)

    def at_root(self) -> Visits:
        n_rows = len(self.sample.y)
        return Visits(np.zeros(n_rows, np.intp), np.arange(n_rows), self.sample.weights)

    def margins(self, tests: Nodes, at: Ints, rows: Ints) -> Floats:
        """Each row's margin in the test that it is ``at``, which need not be in the tree."""
        return follow(tests, self.goes_right, self.sample.Z, at.copy(), rows, 1)

    def descend(self, visits: Visits, steps: int = MOST_LEVELS) -> tuple[Visits, Ints]:
        """Send rows down by one step, or else to the leaves. A row that lacks a value is shared.

        Returns them, and the place that each had in ``visits``.
        """
        at, rows, weights = visits
        at, origin, arrived = at.copy(), np.arange(len(at)), []
        while True:
            margins = follow(self.nodes, self.goes_right, self.sample.Z, at, rows, steps)
            if not len(lacking := np.isnan(margins).nonzero()[0]):
                break
            known = margins == margins
            arrived.append((at[known], rows[known], weights[known], origin[known]))
            right = self.nodes["right_share"][at[lacking]]
            weights = (weights[lacking] * [1 - right, right]).ravel()
            at = self.nodes["children"][at[lacking]].T.ravel().astype(np.intp)
            twice = np.append(lacking, lacking)
            rows, origin = rows[twice], origin[twice]
            if steps == 1:
                break
        if arrived:
            parts = zip(*arrived, (at, rows, weights, origin), strict=True)
            at, rows, weights, origin = map(np.concatenate, parts)
        return Visits(at, rows, weights), origin

    def mistakes(self, at: Ints, rows: Ints) -> Floats:
        """The part of each row that the subtree which it is ``at`` gets wrong."""
        leaves, origin = self.descend(Visits(at, rows, np.ones(len(rows))))
        wrong = self.counts.round(9).argmax(axis=1)[leaves.at] != self.sample.y[leaves.rows]
        return np.bincount(origin, leaves.weights * wrong, len(rows)).astype(np.float64)

    def recount_leaves(self, visits: Visits) -> None:
        """Set the counts of the nodes that these rows are at."""
        cells = visits.at * self.sample.n_classes + self.sample.y[visits.rows]
        counts = np.bincount(cells, visits.weights, self.counts.size).reshape(self.counts.shape)
        reached = counts.any(axis=1)
        self.counts[reached] = counts[reached]

    def split(self, leaves: Ints, tests: Nodes) -> None:
        """Give these leaves a test each, and two new leaves."""
        n_old, n_new = len(self.nodes), 2 * len(leaves)
        tests["attempts"] = self.nodes["attempts"][leaves]
        tests["children"] = n_old + np.arange(n_new).reshape(-1, 2)
        nodes = np.zeros(n_old + n_new, NODE)
        nodes[:n_old] = self.nodes
        nodes[leaves] = tests
        self.nodes = nodes
        self.counts = np.vstack([self.counts, np.zeros((n_new, self.sample.n_classes))])

    def drop_unreached(self) -> None:
        """Forget the nodes that pruning has cut off."""
        children, kept = self.nodes["children"].tolist(), [0]
        for node in kept:
            if children[node][0]:
                kept += children[node]
        places = np.zeros(len(children), np.intp)
        places[kept] = np.arange(len(kept))
        self.nodes, self.counts = self.nodes.take(kept), self.counts[kept]
        self.nodes["children"] = places[self.nodes["children"]]

    def as_tree(self) -> Tree:
        """With tests in the table's units. The rules with ``<=`` come first."""
        counts, children = self.counts.tolist(), self.nodes["children"].tolist()

        def node_at(index: int) -> tuple[Node, list[int]]:
            if not children[index][0]:
                return Node(tuple(counts[index]), 0.0), []
            split, turned = self._split(self.nodes[index])
            return Node(tuple(counts[index]), 0.0, split), children[index][:: -1 if turned else 1]

        return Tree.unfold(0, node_at)

    def _split(self, node: np.void) -> tuple[Split, bool]:
        """A node's test, and whether its first branch is the right child."""
        sample, used = self.sample, node["terms"][: node["n_terms"]]
        columns = node["columns"][used]
        if node["nominal"]:
            sides = self.goes_right[int(node["bias"]) :][: sample.n_values[columns[0]]]
            return Split(tuple(columns.tolist()), (1.0,), (), tuple(map(int, sides))), False
        scale = sample.scale[columns]
        weights = node["weights"][used] * node["inverse_spreads"][used] / scale
        cut = weights @ (sample.center[columns] + node["centers"][used] * scale) - node["bias"]
        unit = reading_unit(weights)
        readable = tuple((weights / unit).tolist()), (float(cut / unit),)
        return Split(tuple(columns.tolist()), *readable, (0, 1)), unit < 0
