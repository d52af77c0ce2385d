"""Improving all of a tree's sums together.

While it is refined, the tree is soft: a row goes right with a chance that rises with its margin,
and its chance of a right answer is the blend over the leaves that it reaches. A pass raises the
sum of ``log(chance + floor)`` over the rows, by one Newton step at each node. A higher floor gives
up sooner on rows that stay wrong, and so comes closer to counting errors.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gridsift.learners.multivariate.nodes import Fork, Penalty, Sum
from gridsift.learners.multivariate.sample import Sample
from gridsift.model.columns import Floats, Ints

_LEAST_REACH = 0.02


def refine(sample: Sample, root: Fork, floors: Iterable[float], penalty: Penalty) -> None:
    """Make one pass for each floor."""
    chances = np.full(len(sample.y), 0.7)
    for floor in floors:
        visitor = _Pass(sample, penalty, floor, chances + floor)
        chances = visitor.visit(root, sample.rows, np.ones(len(sample.y)))


@dataclass(frozen=True)
class _Pass:
    sample: Sample
    penalty: Penalty
    floor: float
    before: Floats
    """Each row's chance in the last pass, with the floor. It stands in for the rest of the tree."""

    def visit(self, node: Fork, rows: Ints, reach: Floats) -> Floats:
        """Improve a subtree, and return each row's chance of a right answer in it."""
        Z, y, weights = self.sample.Z, self.sample.y[rows], self.sample.weights[rows] * reach
        test = node.test
        if test is None:
            node.counts = self.sample.counts(rows, weights)
            return _shares(node)[y]
        if isinstance(test, Sum):
            lines = test.softly(Z, rows)
            right = np.where(np.isnan(lines[2]), node.right_share, lines[2])
        else:
            right = node.sides(test, Z, rows)

        below, to_right = [], reach * right
        for child, onward in zip(node.children, (reach - to_right, to_right), strict=True):
            going = (onward > _LEAST_REACH).nonzero()[0]
            below.append(_shares(child)[y])
            below[-1][going] = self.visit(child, rows[going], onward[going])
        node.counts = node.children[0].counts + node.children[1].counts
        gain = below[1] - below[0]
        chances = below[0] + right * gain

        if isinstance(test, Sum):
            # Only the difference between the children matters, so many rows have no wish at all.
            before = self.before[rows]
            whole = before + reach * (chances + self.floor - before)
            wishes = weights * gain * np.abs((gain < 0) - right) * (1 + self.floor) / whole
            node.test = test.stepped(Z, rows, lines, wishes, self.penalty)
        return chances


def _shares(node: Fork) -> Floats:
    counts = node.counts + 0.1
    return counts / counts.sum()
