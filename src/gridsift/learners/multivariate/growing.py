"""Giving leaves a first test, greedily."""

import math
from dataclasses import dataclass

import numpy as np

from gridsift.core.types import Floats, Ints, Mask, Singles
from gridsift.learners.multivariate.components import components
from gridsift.learners.multivariate.nodes import NODE
from gridsift.learners.multivariate.refining import discriminants
from gridsift.learners.multivariate.regression import Penalty
from gridsift.learners.multivariate.sample import subsample
from gridsift.learners.multivariate.tree import GrowingTree, Visits
from gridsift.learners.multivariate.view import BUILT_ENTRY_COST, Scored, View, bounds_of, views

_NODE_ROWS = 512  # enough to choose a first test, which refinement then fits to all rows
_MOST_ATTEMPTS = 2  # or a leaf whose test is always pruned would be split in every round
_FEWEST_ERRORS = 1.5  # a test costs a row, so it must mend two
_RIDGE = 1.0  # keeps a discriminant finite where the sides are separable
_LONE_CLASSES = 3  # the largest classes, each tried against the rest; more cost time
_COMPONENTS = 6  # without supervision; beside discriminants they gain nothing


@dataclass(frozen=True)
class Grower:
    """Grows tests of at most ``max_terms`` terms; if ``supervised``, discriminants among them."""

    supervised: bool
    max_terms: int

    def grow(self, tree: GrowingTree, levels: int) -> bool:
        """Add up to ``levels`` of tests below each leaf. Return whether any was added."""
        n_before = len(tree.nodes)
        visits, first = tree.descend(tree.at_root())[0], 0
        tree.recount_leaves(visits)
        for _ in range(levels):
            errors = tree.counts.sum(axis=1) - tree.counts.max(axis=1)
            tried = (errors > _FEWEST_ERRORS) & (tree.nodes["attempts"] < _MOST_ATTEMPTS)
            tried &= tree.is_leaf
            tried[:first], first = False, len(tree.nodes)  # after the first level, only new leaves
            visits = visits.take(tried[visits.at]).by_node()
            if not len(visits.at):
                break
            tree.nodes["attempts"] += tried
            some = _sampled(tree, visits)
            for view in views(tree, some, tree.sample.y[some.rows]):
                self._split(view)
            visits = tree.descend(visits)[0]
            tree.recount_leaves(visits)
        return len(tree.nodes) > n_before

    def _split(self, view: View) -> None:
        """Give each node its best test, if that gains more than chance would."""
        found = self._candidates(view)
        if not found:
            return
        all_gains = np.vstack([scored.gains for scored in found])
        lines = [line for scored in found for line in scored.tests]
        gains, tests = all_gains.max(axis=0), np.empty(len(view.nodes), NODE)
        for node, best in enumerate(all_gains.argmax(axis=0).tolist()):
            tests[node] = lines[best][node]
        margins = view.margins(tests[None])[0]
        left, right = view.totals(view.weights * [margins <= 0, margins > 0]) + 1e-9
        tests["right_share"] = right / (left + right)
        good = gains >= _chance_gain(view.sizes, len(view.tree.sample.n_values))
        view.tree.split(view.nodes[good], tests[good])

    def _candidates(self, view: View) -> list[Scored]:
        """The tests worth comparing, each with its gain less the penalty on its terms."""
        clipped = view.winsorized(3)
        means = view.totals(clipped * view.weights) / view.counts.sum(axis=1)
        centered = clipped - view.by_row(means.astype(np.float32))
        single = view.best_column()
        sides, distinct = _groupings(view, centered, single)
        found = single + view.best_subset(sides)
        if len(clipped) < 2:
            return found
        gains, places = _best_interaction(view, centered)
        cuts = means[places, np.arange(len(places))] + 1e-4
        found.append(Scored(gains[None], view.on_column(places, cuts)))
        if self.max_terms == 1:
            return found

        # The more columns there are to choose from, the more a term can gain by chance.
        penalty = Penalty(math.log(len(clipped)), _RIDGE, self.max_terms)
        sums = [components(view, 0 if self.supervised else _COMPONENTS, self.max_terms)]
        if self.supervised:
            sums.append(discriminants(view, sides * distinct[..., None], penalty))
        for tests in filter(len, sums):
            tests["n_terms"][tests["n_terms"] < 2] = 0  # the best single column is known
            built = (tests["weights"] != 0) & (tests["columns"] >= view.tree.sample.n_measured)
            costs = penalty.term * (tests["n_terms"] - 1) + BUILT_ENTRY_COST * built.sum(axis=2)
            found.append(Scored(view.best_along(tests) - costs, tests))
        return found


def _sampled(tree: GrowingTree, visits: Visits) -> Visits:
    """About `_NODE_ROWS` of each node's rows at most."""
    sample, bounds = tree.sample, bounds_of(visits.at)
    large = (bounds[1:] - bounds[:-1] > _NODE_ROWS).nonzero()[0]
    if len(large):
        weights = visits.weights.copy()
        for start, end in zip(bounds[large], bounds[large + 1], strict=True):
            y, own = sample.y[visits.rows[start:end]], visits.weights[start:end]
            kept, factors = subsample(y, own, sample.n_classes, _NODE_ROWS)
            # The evidence lies outside the main class, and a rare class has kept all its rows.
            minor = y != tree.counts[visits.at[start]].argmax()
            factors *= np.count_nonzero(minor[kept]) / np.count_nonzero(minor)
            weights[start:end] = 0
            weights[start + kept] = own[kept] * factors[y[kept]]
        visits = visits._replace(weights=weights).take(weights > 0)
    return visits


def _chance_gain(n_rows: Ints, n_columns: int) -> Floats:
    """About what the best of all cuts gains on noise, in nats. Neighboring cuts are much alike."""
    return np.maximum(0.7 * np.log(n_rows), np.log(n_rows * n_columns / 12))


def _groupings(view: View, centered: Singles, single: list[Scored]) -> tuple[Floats, Mask]:
    """Ways to set classes against each other, as each class's side: 1, -1, or 0 for neither.

    They are groupings x nodes x classes. The mask has those that are new to their node.
    """
    present, classes = view.counts > 0, np.arange(view.counts.shape[1])
    if len(classes) == 2:
        return np.where(classes, -1.0, 1.0) * present[None], present[None, :, 1]
    ways = [np.where(classes == k, 1.0, -1.0) for k in range(_LONE_CLASSES)]
    ways.append(1.0 * (classes == 0) - (classes == 1))
    for _, tests in single:
        right = view.by_class(view.margins(tests) > 0)[0]
        ways.append(np.where(right > view.counts / 2, 1.0, -1.0))
        # And the two sides of the line along which the classes' means spread most.
        spread = (view.by_class(centered) / np.sqrt(view.counts + 1e-9)).swapaxes(0, 1)
        ways.append(np.where(_leading_axis(spread.swapaxes(1, 2) @ spread) > 0, 1.0, -1.0))
    sides = np.array([way * present for way in ways])
    sides *= sides[..., :1]
    first_of_its_kind = (sides[:, None] == sides).all(axis=3).argmax(axis=1)
    distinct = (first_of_its_kind == np.arange(len(sides))[:, None]) & (sides < 0).any(axis=2)
    return sides, distinct


def _leading_axis(products: Floats) -> Floats:
    """Each symmetric matrix's first eigenvector, roughly: a line of its 16th power."""
    for _ in range(4):
        products = products / (products.trace(axis1=1, axis2=2)[:, None, None] + 1e-300)
        products = products @ products
    longest = products.diagonal(axis1=1, axis2=2).argmax(axis=1)
    return products[np.arange(len(products)), longest]


def _best_interaction(view: View, centered: Singles) -> tuple[Floats, Ints]:
    """A column that tells the heaviest class only together with another, as in an exclusive or.

    Returns its half of the pair's gain, and its place.
    """
    weights, totals = view.weights.astype(np.float32), view.counts.sum(axis=1)
    signs = np.sign(centered)
    signs -= view.by_row((view.totals(signs * weights) / totals).astype(np.float32))
    sides = ((view.y == 0) - view.by_row(view.counts[:, 0] / totals)).astype(np.float32) * 2
    scores = view.products(signs * (sides * weights), signs) ** 2
    signs *= signs
    scores /= view.products(signs * (sides**2 * weights), signs) + 1
    best = (scores * (1 - np.eye(len(signs)))).max(axis=2)
    return best.max(axis=1) / 4, (best >= best.max(axis=1, keepdims=True) * 0.9999).argmax(axis=1)
