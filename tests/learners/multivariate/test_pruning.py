"""The compiled pruning beside a naive twin, which sends every row down both sides."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from gridsift.learners.multivariate.growing import Grower
from gridsift.learners.multivariate.pruning import prune, sizes
from tests.learners.multivariate.trees import naive_mistakes, parts_to_the_right, small_tree


def naive_prune(tree, index, weights, strictness):
    """Returns the prices of the tests that stay."""
    node, sample, rows = tree.nodes[index], tree.sample, np.arange(len(weights))
    counts = tree.counts[index] = np.bincount(sample.y, weights, sample.n_classes)
    as_leaf = counts.sum() - counts.max()
    if node["children"][0] and as_leaf > 0:
        right = parts_to_the_right(tree, node, rows)
        sides = zip(node["children"], (1 - right, right), strict=True)
        prices = [naive_prune(tree, child, weights * part, strictness) for child, part in sides]
        wrong = [naive_mistakes(tree, child, rows) for child in node["children"]]
        wrong.append(naive_mistakes(tree, index, rows))
        noise = np.sqrt(weights @ (wrong[2] - np.minimum(*wrong[:2])).clip(0))
        size = sizes(tree.nodes, sample.pool_size)[index]
        prices.append(sum(prices) + max(strictness * (0.35 + 0.7 * noise) * size, 1))
        costs = (wrong @ weights + prices).round(6)
        if costs.min() < as_leaf - 1e-6:
            if costs.argmin() == 2:
                return prices[2]
            tree.nodes[index] = tree.nodes[node["children"][costs.argmin()]]
            return naive_prune(tree, index, weights, strictness)
    node["children"] = 0
    return 0.0


@pytest.mark.parametrize("strictness", [0.3, 1, 6])
@pytest.mark.parametrize("seed", range(3))
def test_pruning_matches_the_naive_one(seed, strictness):
    tree, rng = small_tree(500, seed), np.random.default_rng(seed)
    y = np.where(rng.random(500) < 0.15, rng.integers(3, size=500), tree.sample.y)
    tree.sample = replace(tree.sample, y=y)
    Grower(True, 3).grow(tree, 3)
    twin, n_grown = deepcopy(tree), len(tree.nodes)
    _, rows, weights = tree.at_root()
    cost, prices = prune(tree, strictness), naive_prune(twin, 0, weights, strictness)
    twin.drop_unreached()
    assert len(tree.nodes) == len(twin.nodes) < n_grown
    np.testing.assert_allclose(tree.counts, twin.counts)
    assert cost == pytest.approx(naive_mistakes(twin, 0, rows) @ weights + prices)
