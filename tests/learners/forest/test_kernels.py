import numpy as np
import pytest

from gridsift.learners.forest import permutation
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import _training_rows
from gridsift.learners.forest.growth import grow_trees
from gridsift.learners.forest.importance import plan_permutations
from gridsift.learners.forest.permutation import count_losses
from gridsift.model.forest_nodes import MISSING, SPLIT
from gridsift.model.forest_walk import count_votes, to_bins
from tests.learners.forest import naive
from tests.tables import as_dataset, mixed_table

SEEDS = np.array([1, 2**63 + 5, 77], dtype=np.uint64)


def grown(n_rows, columns, n_tried):
    """Trees on weighted rows in units of two, with missing values."""
    rows = np.arange(n_rows)
    binned = bin_columns(as_dataset(*mixed_table(n_rows)).with_units(rows // 2)).select(columns)
    sample = _training_rows(binned, 2)._replace(weights=rows % 3 + 1)
    return binned, sample, *grow_trees(binned.bins, sample, n_tried, SEEDS)


def test_bins_are_those_of_a_sorted_search():
    random = np.random.default_rng(0)
    cuts = [np.arange(MISSING - 1.0), np.array([3.0]), np.empty(0)]
    X = random.choice([np.nan, -np.inf, np.inf, *np.arange(-1, MISSING, 0.5)], (50_000, 3))
    for codes, cells, known in zip(to_bins(X, cuts, [0] * 3).codes, X.T, cuts, strict=True):
        assert (codes == np.where(np.isnan(cells), MISSING, np.searchsorted(known, cells))).all()


@pytest.mark.parametrize("columns", [[0, 1, 2, 3, 4], [1, 3]])
def test_each_split_is_the_best_and_each_leaf_holds_its_rows(columns):
    binned, sample, trees, out_of_bag, gains = grown(120, columns, len(columns))

    def check(node, codes, y, weights, removed):
        kind, content, children = node
        totals = np.bincount(y, weights, 3)
        if kind != SPLIT:
            assert len(set(y)) == 1 or naive.best_purity(codes, y, weights) is None
            assert naive.vote(node, None, 3) == pytest.approx(totals / totals.sum(), abs=1e-8)
            return
        second = naive.goes_second(content, codes)
        purity = naive.purity(y, weights, second)
        assert purity == pytest.approx(naive.best_purity(codes, y, weights))
        removed[content >> 14] += purity - (totals**2).sum() / totals.sum()
        for child, side in zip(children, (~second, second), strict=True):
            check(child, codes[:, side], y[side], weights[side], removed)

    for tree, seed in enumerate(SEEDS):
        weights = sample.weights * naive.draws(seed, sample.n_units)[sample.units]
        bag, removed = weights > 0, np.zeros(len(columns))
        assert (out_of_bag[tree] == ~bag).all()
        root, codes = naive.tree_view(trees, tree, binned.bins)
        check(root, codes[:, bag], binned.y[bag], weights[bag], removed)
        assert gains[tree] == pytest.approx(removed)


@pytest.mark.parametrize(("columns", "block"), [([0, 1, 2, 3, 4], 1024), ([4, 1, 3], 64)])
def test_votes_and_losses_are_those_of_one_row_at_a_time(monkeypatch, columns, block):
    monkeypatch.setattr(permutation, "_MOST_ROWS", block)
    binned, sample, trees, out_of_bag, _ = grown(800, columns, 2)
    groups, starts, weights = [(0, 1), (1, 2)], np.array([0, 799, 40]), sample.weights / 2
    plan = plan_permutations(
        binned.y, weights, sample.units, len(columns), groups, np.random.default_rng(0)
    )
    sets = [[j] for j in range(len(columns))] + [list(group) for group in groups]

    votes = np.zeros((800, 3))
    by_part, by_tree = np.zeros((plan.n_parts, len(sets))), np.zeros((3, len(sets)))
    for tree, start in enumerate(starts):
        root, codes = naive.tree_view(trees, tree, binned.bins)
        for row in np.flatnonzero(out_of_bag[tree]):
            own = naive.vote(root, codes[:, row], 3)
            votes[row] += own
            for number, permuted in enumerate(sets):
                cells = codes[:, row].copy()
                cells[permuted] = codes[permuted, plan.donors[start + row]]
                loss = plan.weights[row] * (own - naive.vote(root, cells, 3))[binned.y[row]]
                by_part[plan.parts[row], number] += loss
                by_tree[tree, number] += loss

    assert count_votes(trees, binned.bins, 3, out_of_bag) == pytest.approx(votes)
    on_the_way = np.zeros_like(votes)
    found = count_losses(trees, binned.bins, out_of_bag, plan, starts, on_the_way)
    assert on_the_way == pytest.approx(votes)
    assert found[0] == pytest.approx(by_part, abs=1e-9)
    assert found[1] == pytest.approx(by_tree, abs=1e-9)
    assert by_tree.any(axis=0).all()
