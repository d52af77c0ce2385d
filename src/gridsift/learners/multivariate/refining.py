"""Improving all of a tree's sums together."""

import numpy as np

from gridsift.core.types import Floats, Ints, Mask
from gridsift.learners.multivariate.nodes import FRAME, NODE, Nodes
from gridsift.learners.multivariate.regression import LANES, Penalty, choose_terms, fill_grams
from gridsift.learners.multivariate.soft import CASE, DRAWN, NEWTON_ROWS, soft_pass
from gridsift.learners.multivariate.tree import MOST_LEVELS, GrowingTree
from gridsift.learners.multivariate.view import View

_NEWTON_STEPS = 2  # a rough direction is enough, since refinement goes on from it
_LEAST_CHANCE = 1e-5  # what single precision still tells from 0, beside 1
_FIRST_CHANCE = 0.7  # of a right answer, before a pass has measured it


def refine(tree: GrowingTree, floor: float, passes: int, penalty: Penalty) -> None:
    """Take so many Newton steps at each sum. The counts are then those of the soft tree."""
    if (tree.is_leaf | tree.nodes["fixed"]).all():
        return
    _, rows, weights = tree.at_root()
    bounds = np.array([0, len(rows)])
    steps = _Steps(tree, tree.nodes, bounds, rows, tree.sample.y, weights, penalty)
    for _ in range(passes):
        smoothed = tree.counts + 0.1
        tree.counts = steps.take(floor, smoothed / smoothed.sum(axis=1, keepdims=True))
        left, right = (tree.counts.sum(axis=1) + 1e-9)[tree.nodes["children"].T]
        tree.nodes["right_share"] = right / (left + right)


def discriminants(view: View, sides: Floats, penalty: Penalty) -> Nodes:
    """Sparse logistic regressions of the classes' ``sides``, which are 1, -1, or 0 for neither.

    Each is a soft tree of two pure leaves, with next to no floor. The result is groupings x nodes.
    """
    sides = sides[sides.any(axis=(1, 2))]
    way, node = np.nonzero(sides.any(axis=2))
    stumps = np.zeros(len(node) + 2, NODE)  # all share the last two as their leaves
    stumps[:-2] = view.pools.take(node)
    stumps["children"][:-2] = len(node), len(node) + 1
    shares = np.zeros((len(stumps), 2))
    shares[-2:] = np.eye(2)

    by_row = sides.reshape(len(sides), -1).take(view.at * sides.shape[2] + view.y, axis=1)
    taken = by_row != 0
    bounds = np.append(0, view.totals(taken)[way, node].cumsum()).astype(np.intp)
    places = taken.ravel().nonzero()[0]
    y, places = by_row.ravel()[places] > 0, places % len(view.at)
    steps = _Steps(view.tree, stumps, bounds, view.rows[places], y, view.weights[places], penalty)
    for _ in range(_NEWTON_STEPS):
        steps.take(_LEAST_CHANCE, shares)
    stumps["children"] = 0
    tests = np.zeros(sides.shape[:2], NODE)
    tests[way, node] = stumps[:-2]
    return tests


class _Steps:
    """Newton steps for some nodes, and the arrays that they work in. See `soft_pass`."""

    def __init__(
        self, tree: GrowingTree, nodes: Nodes, bounds: Ints, rows: Ints, y: Ints | Mask,
        weights: Floats, penalty: Penalty,
    ) -> None:  # fmt: skip
        longest, width = (bounds[1:] - bounds[:-1]).max(), tree.sample.pool_size
        stack = np.empty(len(rows) + MOST_LEVELS * longest, CASE)
        cases = stack[: len(rows)]
        cases["row"], cases["y"], cases["weight"] = rows, y, weights
        cases["last_chance"], cases["reach"] = _FIRST_CHANCE, 1
        self._nodes, self._penalty, self._Z = nodes, penalty, tree.sample.Z
        self._given = nodes, tree.goes_right, self._Z, bounds, stack, np.empty(MOST_LEVELS, FRAME)
        most = min(longest, NEWTON_ROWS + 1)
        self._regressions = np.zeros((len(nodes), 2), np.intp), np.empty(len(nodes) * most, DRAWN)
        self._design = np.zeros((width + 3, most + LANES), np.float32)
        self._grams = np.empty((len(nodes), width + 2, width + 2))

    def take(self, floor: float, shares: Floats) -> Floats:
        """Take one, and return the counts that its pass found."""
        counts, singles = np.zeros(shares.shape), shares.astype(np.float32)
        soft_pass(*self._given, np.float32(floor), singles, counts, *self._regressions)
        fill_grams(self._nodes, self._Z, *self._regressions, self._design, self._grams)
        choose_terms(self._nodes, self._grams, *self._penalty)
        return counts
