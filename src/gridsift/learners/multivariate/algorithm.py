"""Fitting a multivariate tree."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from gridsift.common.parallel import single_threaded_blas
from gridsift.learners.multivariate.growing import grow
from gridsift.learners.multivariate.knobs import K
from gridsift.learners.multivariate.nodes import Fork, Subset
from gridsift.learners.multivariate.pruning import prune
from gridsift.learners.multivariate.refining import refine
from gridsift.learners.multivariate.sample import Sample
from gridsift.learners.tree_size import cap_leaves
from gridsift.model.tree import Node, Split, Tree


@dataclass
class Fit:
    sample: Sample
    supervised: bool
    max_terms: int
    dearness: np.ndarray
    price: float = 1.0


def fit_multivariate(
    data, *, directions="all", max_terms=6, max_leaves=None, seed=0, units=None, n_measured=None
) -> Tree:
    sample = Sample.of(data, seed)
    dearness = np.where(
        np.arange(len(data.columns)) < (n_measured or len(data.columns)), 1.0, K.built
    )
    fit = Fit(sample, directions == "all", max_terms, dearness)
    rows, weights = np.arange(len(sample.y)), sample.weights
    root = Fork(sample.counts(rows, weights))
    errors = root.errors / 4
    with single_threaded_blas():
        for turn in range(K.rounds):
            fit.price = K.a + K.b * errors**0.5
            grow(fit, root, rows, weights, K.step + (turn == 0))
            if fit.supervised:
                refine(fit, root, [K.c0] * K.passes)
            errors = weights @ prune(fit, root, rows, weights, K.lenient * fit.price, K.last > 1)[0]
        fit.price = K.a + K.b * errors**0.5
        for floors in np.array_split(np.geomspace(K.c0, K.c1, K.final), 2):
            if fit.supervised:
                refine(fit, root, floors)
            prune(fit, root, rows, weights, fit.price, True)
    tree = _as_tree(root, sample, data)
    return tree if max_leaves is None else cap_leaves(tree, max_leaves)


def _as_tree(root, sample, data):
    def node_at(fork):
        node = Node(tuple(fork.counts.tolist()), 0.0)
        if not fork.children:
            return node, []
        test = fork.test
        if isinstance(test, Subset):
            return replace(
                node,
                split=Split(
                    (test.column,), (1.0,), (), tuple(test.goes_right.astype(int).tolist())
                ),
            ), fork.children
        center, inverse, weights = test._used
        j = test.columns
        cut = (weights * inverse) @ (center + sample.center[j] / sample.scale[j]) - test.bias
        weights = weights * inverse / sample.scale[j]
        factor = weights[0]
        split = Split(
            tuple(j.tolist()), tuple((weights / factor).tolist()), (float(cut / factor),), (0, 1)
        )
        return replace(node, split=split), fork.children[:: 1 if factor > 0 else -1]

    tree = Tree.unfold(root, node_at)
    counts, weights = np.zeros((len(tree.nodes), data.n_classes)), data.weights
    for index, rows, parts in tree.walk(data.X):
        counts[index] = np.bincount(data.y[rows], weights[rows] * parts, data.n_classes)
    return Tree(
        [
            replace(n, counts=tuple(c), rows=r)
            for n, c, r in zip(tree.nodes, counts.tolist(), data.rows_behind(counts))
        ]
    )
