"""A small tree over awkward rows, and the naive way to pass its tests."""

import numpy as np

from gridsift.data.columns import Column
from gridsift.data.dataset import Dataset
from gridsift.learners.multivariate.nodes import NODE, set_sums
from gridsift.learners.multivariate.sample import ScaledSample
from gridsift.learners.multivariate.tree import GrowingTree


def small_tree(n_rows, seed=0):
    """A sum at the root, a nominal test on its left, and another sum on its right."""
    rng = np.random.default_rng(seed)
    X = np.c_[rng.standard_t(3, (n_rows, 4)), rng.integers(3, size=n_rows)]
    y = np.where(X[:, 0] + 0.6 * X[:, 1] < 0, X[:, 4] == 1, 1 + (X[:, 2] > 0.5 * X[:, 3]))
    X[::13, 0] = X[::17, 3] = X[::19, 4] = np.nan
    columns = [*map(Column, "abcd"), Column("e", ("p", "q", "r"))]
    tree = GrowingTree(ScaledSample.of(Dataset.unweighted(X, y, columns, 3), 0, n_rows))
    tests = np.zeros(3, NODE)
    tests["columns"][:, :4], tests["centers"], tests["inverse_spreads"] = np.arange(4), 0.1, 0.8
    set_sums(tests, np.array([[2.0, 0, 0, 0], [1, 0, 0, 0], [0, 0.3, 2, 0]]), [-0.1, 0, 0.2])
    subset = tests[1]
    subset["columns"], subset["centers"] = 4, 0
    subset["inverse_spreads"] = subset["nominal"] = subset["fixed"] = 1
    tests["right_share"] = 0.6, 0.3, 0.5
    tree.split(np.array([0]), tests[:1])
    tree.split(np.array([1, 2]), tests[1:])
    tree.goes_right = np.array([False, True, False])
    tree.counts = np.vstack([[1, 1, 1], [20, 10, 1], [1, 20, 20], 1 + 20 * np.eye(3)[[0, 1, 1, 2]]])
    return tree


def pool_values(tree, node, rows):
    values = (tree.sample.Z[rows][:, node["columns"]] - node["centers"]) * node["inverse_spreads"]
    return values[:, : tree.sample.pool_size]


def naive_margins(tree, node, rows):
    used = np.flatnonzero(node["weights"])
    sums = pool_values(tree, node, rows)[:, used] @ node["weights"][used] + node["bias"]
    if node["nominal"]:
        return np.array([s if np.isnan(s) else tree.goes_right[int(s)] - 0.5 for s in sums])
    return sums


def parts_to_the_right(tree, node, rows):
    margins = naive_margins(tree, node, rows)
    return np.where(np.isnan(margins), node["right_share"], margins > 0)


def naive_mistakes(tree, index, rows):
    node = tree.nodes[index]
    if not node["children"][0]:
        return 1.0 * (tree.sample.y[rows] != tree.counts[index].round(9).argmax())
    on_left, on_right = (naive_mistakes(tree, child, rows) for child in node["children"])
    return on_left + parts_to_the_right(tree, node, rows) * (on_right - on_left)
