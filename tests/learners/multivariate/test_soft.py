"""The compiled pass beside a naive twin: recursion, dense algebra, and a search of all subsets."""

from copy import deepcopy
from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit

from gridsift.learners.multivariate import soft
from gridsift.learners.multivariate.refining import refine
from gridsift.learners.multivariate.regression import CLIP, Penalty
from tests.learners.multivariate.trees import (
    naive_margins,
    parts_to_the_right,
    pool_values,
    small_tree,
)

FLOOR = 0.1


def naive_pass(tree, penalty):
    shares = (tree.counts + 0.1) / (tree.counts + 0.1).sum(axis=1, keepdims=True)

    def visit(index, rows, reach):
        node, y, weights = tree.nodes[index], tree.sample.y[rows], tree.sample.weights[rows] * reach
        if not node["children"][0]:
            tree.counts[index] = np.bincount(y, weights, tree.sample.n_classes)
            return shares[index, y]
        right = parts_to_the_right(tree, node, rows)
        if not node["fixed"]:
            values = pool_values(tree, node, rows)
            used = values[:, np.flatnonzero(node["weights"])]
            damping = (1 + (used**2).mean(axis=1) / soft.FAR**2) ** -0.5
            margins = naive_margins(tree, node, rows) * damping
            right = np.where(np.isnan(margins), right, expit(margins))
        below = shares[node["children"]][:, y]
        for chances, child, part in zip(below, node["children"], (1 - right, right), strict=True):
            on = reach * part > soft.LEAST_REACH
            chances[on] = visit(child, rows[on], (reach * part)[on])
        tree.counts[index] = tree.counts[node["children"]].sum(axis=0)
        gain = below[1] - below[0]
        chances = below[0] + right * gain
        if not node["fixed"]:
            agreeing = np.where(gain > 0, right, 1 - right)
            whole = FLOOR + reach * chances + (1 - reach) * 0.7
            gradients = weights * np.abs(gain) * agreeing * (1 - agreeing) * (1 + FLOOR) / whole
            bends, known = agreeing.clip(0.3), ~np.isnan(margins)
            seen = np.nan_to_num(values * damping[:, None]).clip(-CLIP, CLIP)
            problem = np.c_[seen, damping], margins + np.sign(gain) / bends, gradients * bends
            node["weights"][:4], node["bias"] = best_subset(*(p[known] for p in problem), penalty)
        return chances

    rows = tree.at_root().rows
    visit(0, rows, np.ones(len(rows)))


def best_subset(A, target, weights, penalty):
    def solved(terms):
        part = A[:, [*terms, -1]]
        ridge = penalty.ridge * np.diag([1] * len(terms) + [1e-3])
        moments = part.T @ (weights * target)
        solution = np.linalg.solve(part.T @ (weights[:, None] * part) + ridge, moments)
        loss = penalty.term * len(terms) - moments @ solution / 2
        return loss, (np.bincount(terms, solution[:-1], 4), solution[-1])

    sizes = range(1, penalty.max_terms + 1)
    subsets = [terms for size in sizes for terms in combinations(range(4), size)]
    return min(map(solved, subsets), key=lambda pair: pair[0])[1]


def numbers(tree):
    return np.c_[tree.nodes["weights"], tree.nodes["bias"]][[0, 2]]


@pytest.mark.parametrize(("term", "max_terms"), [(0.0, 4), (0.1, 2), (5.0, 4), (1e6, 4), (0.1, 1)])
def test_a_pass_matches_the_naive_one(term, max_terms):
    tree, twin, penalty = small_tree(600), small_tree(600), Penalty(term, 0.5, max_terms)
    refine(tree, FLOOR, 1, penalty)
    naive_pass(twin, penalty)
    np.testing.assert_allclose(tree.counts, twin.counts, rtol=1e-5)
    # The kernel samples the rows of small gradient, and the twin takes them all.
    np.testing.assert_allclose(numbers(tree), numbers(twin), atol=0.08)


def test_a_sample_of_a_large_node_gives_nearly_the_same_step():
    tree = small_tree(30_000)
    twin, penalty = deepcopy(tree), Penalty(0.1, 0.5, 2)
    refine(tree, FLOOR, 1, penalty)
    naive_pass(twin, penalty)
    np.testing.assert_allclose(numbers(tree), numbers(twin), atol=0.15)


def test_a_balance_is_left_as_it_is():
    tree = small_tree(300)
    tree.nodes["fixed"][0], before = True, numbers(tree)
    refine(tree, FLOOR, 2, Penalty(0.1, 0.5, 4))
    assert (numbers(tree) != before).any(axis=1).tolist() == [False, True]
