"""Giving leaves a first test, greedily."""

import math
from dataclasses import dataclass

import numpy as np

from gridsift.learners.multivariate.nodes import Fork, Penalty, Sum
from gridsift.learners.multivariate.sample import Sample, thinned
from gridsift.learners.multivariate.view import BUILT_TOLL, SHARPNESS, Scored, View
from gridsift.model.columns import Floats, Ints

_NODE_ROWS = 1024
_MOST_ATTEMPTS = 2
_NEWTON_STEPS = 3
_RIDGE = 0.5
_LONE_CLASSES = 3
_TERM = 0.7
_GC = 1.0


@dataclass(frozen=True)
class Grower:
    sample: Sample
    supervised: bool
    max_terms: int

    def grow(self, node: Fork, rows: Ints, weights: Floats, levels: int) -> bool:
        """Add up to ``levels`` of tests below each leaf. Return whether any was added."""
        node.counts, grown = self.sample.counts(rows, weights), False
        if not node.test and levels and node.errors > 0.5 and node.attempts < _MOST_ATTEMPTS:
            node.attempts += 1
            grown, levels = self._split(node, rows, weights), levels - 1
        if node.test:
            for child, going, parts in node.branches(node.sides(node.test, self.sample.Z, rows)):
                grown |= self.grow(child, rows[going], weights[going] * parts, levels)
        return grown

    def _split(self, node: Fork, rows: Ints, weights: Floats) -> bool:
        sample = self.sample
        kept, factors = thinned(sample.y[rows], weights, sample.n_classes, _NODE_ROWS)
        y = sample.y[rows[kept]]
        rows, weights = rows[kept], weights[kept] * factors[y] * (len(kept) / len(rows))
        tests = self._candidates(View(sample, rows, y, weights))
        gain, test = max(tests, key=lambda scored: scored[0], default=(0, None))
        if not test or gain < _GC * math.log(len(rows)):
            return False
        margins = test.margins(sample.Z, rows)
        sides = margins <= 0, margins > 0
        node.test, node.children = (
            test,
            tuple(Fork(sample.counts(rows, weights * s)) for s in sides),
        )
        return True

    def _candidates(self, view: View) -> list[Scored]:
        """The tests worth comparing, each with its gain less the price of its terms."""
        shares = view.weights / view.weights.sum()
        tame = np.where(np.isnan(view.values), 0, view.values.clip(-3, 3))
        means = tame @ shares
        tame = tame - means[:, None]
        groupings = _groupings(view, tame)
        tests: list[Scored] = [*view.best_column()]
        for wishes in groupings:
            tests += view.best_subset(wishes)
        if len(tame) < 2 or not groupings:
            return tests
        gain, place = _best_interaction(tame, groupings[0], view.weights)
        tests.append((gain, view.on_column(place, means[place] + 1e-4)))
        if self.max_terms == 1:
            return tests

        # The more columns there are to choose from, the more a term can gain by chance.
        penalty = Penalty(_TERM * math.log(len(tame)), _RIDGE, self.max_terms)
        sums = self._components(view, tame * np.sqrt(shares))
        if self.supervised:
            sums += [_discriminant(view, wishes, penalty) for wishes in groupings]
        for gain, test in view.best_along([test for test in sums if test.size > 1]):
            built = np.count_nonzero(test.weights[view.pool.columns >= self.sample.n_measured])
            tests.append((gain - penalty.term * (test.size - 1) - BUILT_TOLL * built, test))
        return tests

    def _components(self, view: View, centered: Floats) -> list[Sum]:
        """The leading principal components, cut down to their main terms."""
        axes = np.linalg.eigh(centered @ centered.T)[1].T[::-1][: 2 if self.supervised else 6]
        for axis in axes:
            order = np.argsort(-np.abs(axis).round(6), kind="stable")
            axis[order[self.max_terms :]] = 0
            axis[np.abs(axis) < 0.2 * abs(axis[order[0]])] = 0
        return [Sum(view.pool, SHARPNESS * axis, 0.0) for axis in axes]


def _groupings(view: View, centered: Floats) -> list[Floats]:
    """Ways to set classes against each other, as each row's side: 1, -1, or 0 for neither."""
    counts = np.bincount(view.y, view.weights)
    classes = np.arange(len(counts))
    order = np.argsort(-counts.round(9), kind="stable")[: np.count_nonzero(counts)]
    sides = [np.where(classes == k, 1.0, -1.0) for k in order[:_LONE_CLASSES]]
    if len(order) > 2:
        sides.append(1.0 * (classes == order[0]) - (classes == order[1]))
        for _, test in view.best_column():
            right = test.margins(view.sample.Z, view.rows) > 0
            sides.append(
                np.where(np.bincount(view.y, view.weights * right) > counts / 2, 1.0, -1.0)
            )
            # And the two sides of the line along which the classes' means spread most.
            spread = (centered * view.weights) @ np.eye(len(counts))[view.y]
            spread /= np.sqrt(counts.clip(1e-9))
            sides.append(np.sign(np.linalg.eigh(spread.T @ spread)[1][:, -1]))
    distinct = {tuple(side[order] * side[order[0]]): side for side in sides}
    return [side[view.y] for key, side in distinct.items() if -1 in key]


def _discriminant(view: View, sides: Floats, penalty: Penalty) -> Sum:
    """A sparse logistic regression between two groups of classes."""
    Z, test = view.sample.Z, Sum(view.pool, np.zeros(len(view.values)), 0.0)
    for _ in range(_NEWTON_STEPS):
        test = test.stepped(Z, view.rows, test.softly(Z, view.rows), sides * view.weights, penalty)
    return test


def _best_interaction(centered: Floats, sides: Floats, weights: Floats) -> tuple[float, int]:
    """A column that tells the sides apart only together with another, as in an exclusive or.

    Returns its half of the pair's gain, and its place.
    """
    signs = np.sign(centered)
    signs -= (signs @ weights / weights.sum())[:, None]
    sides = sides - sides @ weights / weights.sum()
    scores = ((signs * (sides * weights)) @ signs.T) ** 2
    scores /= (signs**2 * (sides**2 * weights)) @ (signs**2).T + 1
    np.fill_diagonal(scores, 0)
    return scores.max() / 4, int(scores.max(axis=1).round(6).argmax())
