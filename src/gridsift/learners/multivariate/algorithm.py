"""Fitting a multivariate tree: grow a little, refine all of it, prune, and again."""

from typing import Literal

import numpy as np

from gridsift.core.parallel import single_threaded_blas
from gridsift.data.dataset import Dataset
from gridsift.data.splitting import make_folds
from gridsift.learners.multivariate.growing import Grower
from gridsift.learners.multivariate.polishing import polish
from gridsift.learners.multivariate.pruning import cap, prune
from gridsift.learners.multivariate.refining import refine
from gridsift.learners.multivariate.regression import Penalty
from gridsift.learners.multivariate.sample import ScaledSample
from gridsift.learners.multivariate.tree import GrowingTree
from gridsift.learners.tree_size import merge_leaves
from gridsift.model.counts import rows_behind
from gridsift.model.tree import Node, Tree

Directions = Literal["all", "pca"]

_MOST_ROWS = 60_000  # bounds the time; a tree small enough to read gains little from more
_MOST_ROUNDS = 12  # a safety stop
_LEAST_PROGRESS = 0.03  # of the cost, in two rounds
_GROWING_STRICTNESS = 0.7  # lenient, since a test may prove useful once it has tests below it
_TERM_PRICE, _RIDGE = 0.1, 0.1  # mild, since pruning charges for the terms again
_PASSES = 2  # of refinement in a round; the next round goes on from there
_FLOOR, _LAST_FLOOR = 0.07, 0.2  # see `soft`: smooth while growing, nearer to errors at the end
_UNIT_FOLDS = 3  # few, since each costs a whole fit
_STRICTNESSES = 1, 2, 4, 8, 16


def fit_multivariate(
    data: Dataset,
    *,
    directions: Directions = "all",
    max_terms: int = 6,
    max_leaves: int | None = None,
    seed: int = 0,
) -> Tree:
    """Fit a binary tree whose tests are short sums in the table's units, not yet rounded.

    Parameters
    ----------
    directions : ``"pca"`` tries only single columns and each node's principal components, and
        leaves out the refinement.
    seed : decides the sample, where there are many rows.
    """
    sample = ScaledSample.of(data, seed, _MOST_ROWS)
    grower = Grower(directions == "all", min(max_terms, len(data.columns)))
    with single_threaded_blas():
        strictness = _strictness(sample, grower, max_leaves, seed)
        tree = _fitted(sample, grower, max_leaves, strictness)
    return merge_leaves(_counted(tree.as_tree(), data))


def _fitted(
    sample: ScaledSample, grower: Grower, max_leaves: int | None, strictness: float
) -> GrowingTree:
    tree, penalty = GrowingTree(sample), Penalty(_TERM_PRICE, _RIDGE, grower.max_terms)

    def improve(floor: float) -> float:
        if grower.supervised:
            refine(tree, floor, _PASSES, penalty)
        return prune(tree, _GROWING_STRICTNESS * strictness)

    costs = [np.inf, np.inf]
    for turn in range(_MOST_ROUNDS):
        if not grower.grow(tree, 2 if turn else 3):
            break
        costs.append(improve(_FLOOR))
        if max_leaves:
            cap(tree, 2 * max_leaves)
        if costs[-1] > (1 - _LEAST_PROGRESS) * costs[-3]:
            break
    for floor in _FLOOR, _LAST_FLOOR:
        improve(floor)
    polish(tree, 1 / _GROWING_STRICTNESS)
    prune(tree, strictness)
    if max_leaves:
        cap(tree, max_leaves)
    return tree


def _strictness(sample: ScaledSample, grower: Grower, max_leaves: int | None, seed: int) -> float:
    """Prices suit independent rows. Find the factor on them that does best on unseen units."""
    if not _UNIT_FOLDS * len(np.unique(sample.y)) <= sample.units.max() + 1 <= len(sample.y) / 2:
        return 1
    errors = np.zeros(len(_STRICTNESSES))
    for train, held in make_folds(sample, _UNIT_FOLDS, seed):
        training = sample.take(train)
        tree = _fitted(training, grower, max_leaves, 1)
        for place, strictness in enumerate(_STRICTNESSES):
            tree.sample = training
            prune(tree, strictness)
            tree.sample = sample
            errors[place] += tree.mistakes(np.zeros_like(held), held) @ sample.weights[held]
            if place and tree.is_leaf[0]:  # whether a guess would do is not for the fit to say
                errors[place] = np.inf
    # A unit errs as one, so these counts are rough. Take the strictest within a standard error.
    error = np.sqrt(errors.min() * sample.weights.sum() / (sample.units.max() + 1))
    return _STRICTNESSES[np.flatnonzero(errors <= errors.min() + error + 1e-6)[-1]]


def _counted(tree: Tree, data: Dataset) -> Tree:
    """The tree with the counts of all the table's rows."""
    weights = data.weights
    counts = np.zeros((len(tree.nodes), data.n_classes))
    for index, rows, parts in tree.walk(data.X):
        counts[index] = np.bincount(data.y[rows], weights[rows] * parts, data.n_classes)
    behind = rows_behind(counts, data.class_weights)

    def counted(index: int) -> tuple[Node, list[int]]:
        node = tree.nodes[index]
        reached = [child for child in node.children if counts[child].any()]
        if len(reached) == 1:  # an absurd value was clipped in the sample, and went elsewhere
            return counted(reached[0])
        return Node(tuple(counts[index].tolist()), behind[index], node.split), reached

    return Tree.unfold(0, counted)
