"""Each kernel beside a naive twin."""

import numpy as np
import pytest
from scipy.special import xlogy

from gridsift.learners.multivariate import kernels
from tests.learners.multivariate.trees import naive_margins, naive_mistakes, small_tree


def test_rows_pass_the_tests_as_they_do_naively():
    tree = small_tree(300)
    at, rows, _ = tree.at_root()
    for index, node in enumerate(tree.nodes[:3]):
        expected = naive_margins(tree, node, rows)
        np.testing.assert_allclose(tree.margins(tree.nodes, at + index, rows), expected, atol=1e-5)
        np.testing.assert_allclose(
            tree.mistakes(at + index, rows), naive_mistakes(tree, index, rows)
        )


def test_best_cuts_match_a_search_of_every_cut():
    rng = np.random.default_rng(0)
    y, weights = rng.integers(3, size=200), rng.uniform(0.5, 2, 200)
    values = ((rng.integers(-4, 4, (5, 200)) + y) / 2).astype(np.float32)
    values[1, ::5], values[4] = np.nan, 1

    def information(rows):
        counts = np.bincount(y[rows], weights[rows])
        return xlogy(counts.sum(), counts.sum()) - xlogy(counts, counts).sum()

    gains, cuts = kernels.best_cuts(values, y, weights, 3)
    assert gains[4] == 0
    for line, gain, cut in zip(values[:4], gains, cuts, strict=False):
        steps = np.unique(line[~np.isnan(line)])[:-1]
        left, below = min((information(line <= c) + information(line > c), c) for c in steps)
        assert gain == pytest.approx(information(~np.isnan(line)) - left, abs=1e-5)
        assert cut == pytest.approx(below + 0.25, abs=1e-3)


def test_nodes_that_are_cut_together_get_the_cuts_that_each_would_alone():
    rng = np.random.default_rng(0)
    bounds, n_classes = np.array([0, 90, 90, 91, 200]), np.array([4, 1, 1, 2])
    y, weights = rng.integers(n_classes.repeat(np.diff(bounds))), rng.uniform(0.5, 2, 200)
    values = (rng.normal(size=(3, 200)) + y).astype(np.float32)
    values[1, ::5] = np.nan
    together = kernels.cuts_by_node(values, y, weights, bounds, n_classes)
    for node, rows in enumerate(np.split(np.arange(200), bounds[1:-1])):
        alone = kernels.best_cuts(values[:, rows], y[rows], weights[rows], 4)
        np.testing.assert_allclose(together[..., node], alone)
