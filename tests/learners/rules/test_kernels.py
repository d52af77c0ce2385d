from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gridsift.learners.rules.binning import Binner
from gridsift.learners.rules.pruning import pruned
from gridsift.learners.rules.quantities import Quantity
from gridsift.learners.rules.search import Search, Shape
from gridsift.learners.rules.workspace import BINS
from tests.learners.rules import naive
from tests.tables import as_dataset, mixed_table


def weighted(X, y, seed):
    data = as_dataset(X, y)
    return replace(data, row_weights=np.random.default_rng(seed).uniform(0.5, 2, len(y)))


def bins_of(search, quantities):
    binned = {quantity: search.binned(quantity) for quantity in quantities}
    n_values = {quantity: each.n_bins for quantity, each in binned.items() if not each.ordered}
    return {quantity: each.bins for quantity, each in binned.items()}, n_values


@pytest.mark.parametrize("n_rows", [63, 64, 65, 400, 4000])
@pytest.mark.parametrize("shape", [Shape(), Shape(7, max_length=2, max_sums=1), Shape(max_rules=3)])
def test_the_merit_that_is_kept_step_by_step_is_the_lists_own(n_rows, shape):
    rows = weighted(*mixed_table(n_rows, missing=0), seed=n_rows)
    search = Search(rows, shape, 0)
    sums = [Quantity((0, 1), (1.0, -5.0)), Quantity((0, 1, 2), (1.0, -5.0, 9000.0))]
    draft = search.anneal(0.7, 0.3, sums=sums)
    bins, n_values = bins_of(search, draft.quantities)
    expected = naive.merit(draft.rules, bins, n_values, rows.y, rows.weights, 0.7)
    assert draft.merit == pytest.approx(expected)
    assert (search.answers(draft) == naive.answers(draft.rules, bins)).all()
    assert 2 <= len(draft.tests) <= shape.max_conditions
    assert len(draft.rules) <= (shape.max_rules or 31)
    assert len(draft.sums) <= shape.max_sums
    assert max(len(rule.tests) for rule in draft.rules) <= shape.max_length


@pytest.mark.parametrize("seed", range(6))
def test_the_search_finds_the_best_of_all_short_lists(seed):
    X, y = mixed_table(120, seed, missing=0)
    rows = weighted(X.assign(H2=np.log(X.H2).round()).drop(columns="tan"), y, seed)
    search = Search(rows, Shape(2, ratios=False), seed)
    best = naive.best_merit(*bins_of(search, search.plain), rows.y, rows.weights, 1.0)
    assert search.anneal(1.0, 1).merit == pytest.approx(best)


@pytest.mark.parametrize("nats", [4, 7])
def test_pruning_drops_what_a_recount_of_every_shorter_list_would(nats):
    rows = weighted(*mixed_table(150, missing=0), seed=nats)
    search = Search(rows, Shape(14), 0)
    draft = search.anneal(0.4, 0.2)
    bins, _ = bins_of(search, draft.quantities)
    expected = naive.pruned([r.tests for r in draft.rules[:-1]], bins, rows.y, rows.weights, nats)
    assert 0 < sum(map(len, expected)) < len(draft.tests)
    assert [rule.tests for rule in pruned(search, draft, nats).rules[:-1]] == expected


def binned(values, y):
    data = as_dataset(pd.DataFrame({"x": values}), pd.Series(y))
    return Binner(data)(Quantity((0,)))


@pytest.mark.parametrize("seed", range(5))
def test_few_values_are_cut_wherever_the_class_changes(seed):
    random = np.random.default_rng(seed)
    values, y = random.integers(40, size=70), random.random(70) < 0.2
    distinct = np.unique(values)
    cuts = distinct[1:][
        [len(set(y[np.isin(values, distinct[i : i + 2])])) > 1 for i in range(len(distinct) - 1)]
    ]
    assert (binned(values, y).bins == cuts.searchsorted(values, "right")).all()


def test_many_values_keep_the_edge_of_a_long_run():
    values = np.arange(5000)
    y = np.where(values < 4000, np.random.default_rng(0).random(5000) < 0.5, values >= 4567)
    found = binned(values, y)
    assert 50 < found.n_bins <= BINS
    assert found.bins[4566] < found.bins[4567]
    below = np.unpackbits(found.below.view(np.uint8), axis=1, bitorder="little")[:, :5000]
    assert (below == (found.bins < np.arange(BINS + 1)[:, None])).all()


def test_a_columns_promise_is_its_best_cuts_squared_correlation():
    random = np.random.default_rng(0)
    values = random.integers(20, size=300)
    y = values + random.normal(0, 5, 300) > 12
    best = max(np.corrcoef(values <= cut, y)[0, 1] ** 2 for cut in range(19))
    assert binned(values, y).promise == pytest.approx(2 * best)
