import numpy as np
import pandas as pd

from gridsift.data.columns import Column
from gridsift.data.dataset import Dataset
from gridsift.selection.rankings import rank_columns
from gridsift.study.experiments import columns_for_pca
from tests.tables import as_dataset


def test_a_column_of_many_values_costs_little_and_is_still_found():
    random = np.random.default_rng(0)
    site = random.integers(300, size=2400)
    frame = pd.DataFrame({"noise": random.normal(size=2400), "site": site.astype(str)})
    data = as_dataset(frame, pd.Series(site % 2))
    rankings = rank_columns(data, (), n_trees=20, seed=0, n_jobs=1)
    assert [order[0] for order in rankings.orders.values()] == [1, 1, 1]
    assert len(rankings.path.feature_names) == 101
    assert columns_for_pca(data) == [0]


def test_the_path_of_a_wide_table_runs_on_its_promising_columns(monkeypatch):
    monkeypatch.setattr("gridsift.selection.rankings._MOST_ON_PATH", 10)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 60))).add_prefix("c")
    data = as_dataset(frame, frame.c17 - frame.c42 > 0)
    rankings = rank_columns(data, (), n_trees=20, seed=0, n_jobs=1)
    assert sorted(rankings.orders["l1"][:2]) == [17, 42]
    assert len(rankings.path.entry_order) <= 10


def test_a_folds_forest_stops_once_its_ranking_is_settled_and_the_final_one_never():
    random = np.random.default_rng(0)
    X, columns = random.normal(size=(1500, 4)), [Column(name) for name in "abcd"]
    plain = Dataset.unweighted(X, (2 * X[:, 2] + X[:, 0] > 0).astype(np.intp), columns, 2)
    fold, final = (rank_columns(plain, (), 500, 0, 1, final) for final in (False, True))
    assert (fold.n_trees, final.n_trees) == (100, 500)
    assert fold.orders["forest"][:2] == final.orders["forest"][:2] == [2, 0]
    luck = Dataset.unweighted(X[:40], random.integers(2, size=40), columns, 2)
    assert rank_columns(luck, (), 500, 0, 1).n_trees > 200
