"""Trying simpler tests and exact cuts, once the tree has its shape."""

from itertools import pairwise

import numpy as np

from gridsift.core.types import Floats, Ints
from gridsift.learners.multivariate.kernels import PAST_MIDDLE
from gridsift.learners.multivariate.nodes import Nodes, set_sums
from gridsift.learners.multivariate.pruning import sizes
from gridsift.learners.multivariate.tree import GrowingTree, Visits
from gridsift.learners.multivariate.view import View, bounds_of, views

_RECUT_COST, _SWAP_COST = 1.0, 0.7  # of the test's price: what a change must gain
_SLIGHT = 0.06  # of a sum's largest weight: terms below it are tried for removal
_POLISHING_ROWS = 2048  # they only propose a column, whose cut then comes from all rows


def polish(tree: GrowingTree, strictness: float) -> None:
    """Give each node its own test, an exact cut of its sum, or a single column: what costs least.

    The prices are those of the last pruning, times ``strictness``.
    """
    visits, parents = tree.at_root(), []
    while len((visits := visits.take(~tree.is_leaf[visits.at])).at):
        parents.append(visits)
        visits = tree.descend(visits, 1)[0]
    if not parents:
        return
    at, rows, weights = Visits(*map(np.concatenate, zip(*parents, strict=True))).by_node()
    children = tree.nodes["children"].astype(np.intp)
    if_left, if_right = (tree.mistakes(children[at, side], rows) for side in (0, 1))
    # From here on, a row's weight is what it gets right on the right, less that on the left.
    affected = Visits(at, rows, weights * (if_left - if_right)).take(if_left != if_right)
    affected = affected.take(np.bincount(affected.at)[affected.at] > 1)
    if not len(affected.at):
        return
    bounds = bounds_of(affected.at)
    lengths = bounds[1:] - bounds[:-1]
    some = affected.take(np.arange(bounds[-1]) - bounds[:-1].repeat(lengths) < _POLISHING_ROWS)
    wanted = (some.weights > 0).astype(np.intp)
    for view in views(tree, some._replace(weights=np.abs(some.weights)), wanted):
        own = slice(*affected.at.searchsorted([view.nodes[0], view.nodes[-1] + 1]))
        _choose(view, affected.take(own), strictness)


def _choose(view: View, affected: Visits, strictness: float) -> None:
    tree, bounds = view.tree, bounds_of(affected.at)
    at = np.arange(len(view.nodes)).repeat(bounds[1:] - bounds[:-1])
    present = tree.nodes.take(view.nodes)
    best, least = present.copy(), np.full(len(present), np.inf)
    for tests, extra, recut in _options(view, present):
        offered = np.isfinite(extra)
        places = offered[at].nonzero()[0]
        own, gains = at[places], affected.weights[places]
        margins = tree.margins(tests, own, affected.rows[places])
        if recut and len(places):
            cuts = np.zeros(len(tests))
            cuts[offered] = _best_cuts(margins, gains, bounds_of(own))
            tests["bias"] -= cuts
            margins -= cuts[own]
        right = np.where(np.isnan(margins), present["right_share"][own], margins > 0)
        prices = strictness * present["price"] * (sizes(tests, len(view.values)) + extra)
        costs = (prices - np.bincount(own, gains * right, len(tests))).round(6)
        better = costs < least
        best[better], least[better] = tests[better], costs[better]
    for field in "children", "right_share", "attempts":
        best[field] = present[field]
    tree.nodes[view.nodes] = best


def _options(view: View, present: Nodes) -> list[tuple[Nodes, Floats, bool]]:
    """Tests, what each must gain in prices (inf if it is none), and whether to seek its cut.

    A refined sum sits well within its gap, so a change must clearly gain. But a single column that
    makes no more errors than a sum always takes its place. Of equals, the first wins.
    """
    is_sum = present["n_terms"] > 1
    is_column = ~is_sum & (present["nominal"] == 0)
    weights, shorter = np.abs(present["weights"]), present.copy()
    slight = weights < _SLIGHT * weights.max(axis=1, keepdims=True)
    set_sums(shorter, np.where(slight, 0, present["weights"]), present["bias"])
    options = [
        (present.copy(), np.select([is_sum, is_column], [_RECUT_COST, -1e-5], np.inf), True),
        (present, np.zeros(len(present)), False),
        (shorter, np.where(shorter["n_terms"] < present["n_terms"], 0, np.inf), True),
    ]
    spared = sizes(present, len(view.values)) - 1.01
    swap_cost = np.where(is_sum, np.minimum(_SWAP_COST, spared), _SWAP_COST)
    for (gains,), (single,) in view.best_column():
        turned = single.copy()
        turned["weights"] *= -1
        turned["bias"] *= -1
        options += [(t, np.where(gains > 0, swap_cost, np.inf), True) for t in (single, turned)]
    sides = np.where(view.classes, 1.0, -1.0)[None]
    for (gains,), (subset,) in view.best_subset(sides):
        options.append((subset, np.where(np.isfinite(gains), swap_cost, np.inf), False))
    return options


def _best_cuts(margins: Floats, gains: Floats, bounds: Ints) -> Floats:
    """In each node, the middle of the gap where rows gain most, the nearest of equals; or 0."""
    starts = bounds[:-1]
    keys = np.fmin(margins, np.inf)  # NaN would slow the sort tenfold
    order = np.concatenate([a + keys[a:b].argsort() for a, b in pairwise(bounds.tolist())])
    margins, forgone = margins[order], gains[order].cumsum()
    gaps = np.append(margins[1:] - margins[:-1], 0)
    gaps[bounds[1:] - 1] = 0
    cuts = np.where(gaps > 0, margins + PAST_MIDDLE * gaps, 0)
    losses = np.where(gaps > 0, forgone + 1e-4 * np.abs(np.tanh(cuts)), np.inf)
    least = (losses == np.minimum.reduceat(losses, starts).repeat(bounds[1:] - starts)).nonzero()[0]
    return cuts[least[least.searchsorted(starts)]]
