"""Removing the tests and terms that do not pay, judged by the errors of the tree as it is read.

A test could mend some errors by chance alone: more where more rows stay on its wrong side, and
more if it has more terms. That is its price.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from gridsift.learners.multivariate.kernels import PAST_MIDDLE
from gridsift.learners.multivariate.nodes import Fork, Sum, Test
from gridsift.learners.multivariate.sample import Sample, Singles
from gridsift.learners.multivariate.view import View
from gridsift.learners.tree_size import cap_leaves
from gridsift.model.columns import Floats, Ints
from gridsift.model.tree import Node, Split, Tree

_LEAST_PRICE = 0.5  # in rows
_TERM_PRICE = 0.15  # of the test's
_POLISHING_ROWS = 2048
_LOC = 1.0
_RECUT = 1.0
_SWAP = 0.3


@dataclass(frozen=True)
class Pruner:
    """Prunes at ``strictness`` times the usual prices. ``polish`` also tries simpler tests."""

    sample: Sample
    strictness: float = 1.0
    polish: bool = False

    def prune(self, root: Fork) -> float:
        """Return the tree's cost: its errors and its prices."""
        wrong, price = self._visit(root, self.sample.rows, self.sample.weights)
        return float(wrong @ self.sample.weights) + price

    def _visit(self, node: Fork, rows: Ints, weights: Floats) -> tuple[Floats, float]:
        """Prune a subtree. Return the part of each row that it gets wrong, and its price."""
        sample = self.sample
        node.counts = sample.counts(rows, weights)
        if node.test and node.errors > 0:
            right = node.sides(node.test, sample.Z, rows)
            wrong, prices = np.full((3, len(rows)), np.nan), np.empty(3)
            for side, (child, going, parts) in enumerate(node.branches(right)):
                wrong[side, going], prices[side] = self._visit(
                    child, rows[going], weights[going] * parts
                )
                others = np.isnan(wrong[side]).nonzero()[0]
                wrong[side, others] = mistakes(sample, child, rows[others])
            gain = wrong[0] - wrong[1]
            price = self._price(node, rows, weights * np.abs(gain * ((gain > 0) - right)))
            if self.polish and len(caring := gain.nonzero()[0]) > 1:
                node.test = self._polished(node, rows[caring], (gain * weights)[caring], price)
                right = node.sides(node.test, sample.Z, rows)
            wrong[2], prices[2] = (
                wrong[0] - right * gain,
                prices[:2].sum() + price * _size(node.test),
            )

            # The left child alone, the right child alone, or both under the test.
            costs = (wrong @ weights + prices).round(6)
            best = int(costs.argmin())
            if costs[best] < node.errors - 1e-6:
                if best == 2:
                    return wrong[2], prices[2]
                node.become(node.children[best])
                return replace(self, polish=False)._visit(node, rows, weights)
        node.make_leaf()
        return mistakes(sample, node, rows), 0.0

    def _price(self, node: Fork, rows: Ints, astray: Floats) -> float:
        """The price of a test on one column, given the weight that is on its wrong side."""
        class_weights = self.sample.class_weights
        one_row = node.counts @ class_weights / node.counts.sum()
        noise = math.sqrt(astray @ class_weights[self.sample.y[rows]])
        return self.strictness * (_LEAST_PRICE * one_row + _LOC * noise)

    def _polished(self, node: Fork, rows: Ints, gain: Floats, price: float) -> Test:
        """The node's test, its exact best cut, or a single column: whichever costs least."""
        assert node.test
        Z, some = self.sample.Z, slice(None, None, 1 + len(rows) // _POLISHING_ROWS)
        wanted = (gain[some] > 0).astype(np.intp)
        view = View(self.sample, rows[some].copy(), wanted, np.abs(gain[some]))
        # A refined sum sits well within its gap, so a change must earn a toll.
        options: list[tuple[Test, float]] = [(node.test, 0.0)]
        if isinstance(node.test, Sum):
            options.append(
                (_recut(node.test, Z, rows, gain), _RECUT if node.test.size > 1 else -1e-3)
            )
        for _, test in view.best_column():
            turned = Sum(test.pool, -test.weights, -test.bias)
            options += [(_recut(either, Z, rows, gain), _SWAP) for either in (test, turned)]
        options += [(test, _SWAP) for _, test in view.best_subset(np.sign(gain[some]))]
        costs = [price * (_size(t) + toll) - gain @ node.sides(t, Z, rows) for t, toll in options]
        return options[np.argmin(np.round(costs, 6))][0]


def mistakes(sample: Sample, node: Fork, rows: Ints) -> Floats:
    """The part of each row that a subtree gets wrong."""
    if node.test is None or not len(rows):
        return (sample.y[rows] != node.counts.round(9).argmax()).astype(np.float64)
    wrong = np.zeros(len(rows))
    for child, going, parts in node.branches(node.sides(node.test, sample.Z, rows)):
        wrong[going] += parts * mistakes(sample, child, rows[going])
    return wrong


def cap(root: Fork, max_leaves: int) -> None:
    """Keep the subtree of at most ``max_leaves`` leaves that makes the fewest errors."""
    any_test = Split((0,), (1.0,), (0.0,), (0, 1))

    def outline(fork: Fork) -> tuple[Node, tuple[Fork, ...]]:
        split = any_test if fork.test else None
        return Node(tuple(fork.counts.tolist()), fork.counts.sum(), split), fork.children

    pending = [root]
    for node in cap_leaves(Tree.unfold(root, outline), max_leaves).nodes:
        fork = pending.pop()
        if node.split is None:
            fork.make_leaf()
        pending += reversed(fork.children)


def _size(test: Test) -> float:
    return 1 + _TERM_PRICE * (test.size - 1)


def _recut(test: Sum, Z: Singles, rows: Ints, gain: Floats) -> Sum:
    """Move the cut to the middle of the gap where rows gain most, the nearest of equals."""
    margins = test.margins(Z, rows)
    order = np.argsort(margins)
    margins, forgone = margins[order], gain[order].cumsum()
    gaps = (margins[1:] > margins[:-1]).nonzero()[0]
    if not len(gaps):
        return test
    cuts = margins[gaps] + PAST_MIDDLE * (margins[gaps + 1] - margins[gaps])
    best = np.argmin(forgone[gaps] + 1e-4 * np.abs(np.tanh(cuts)))
    return test._replace(bias=test.bias - cuts[best])
