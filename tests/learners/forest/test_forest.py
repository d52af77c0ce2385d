from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.estimator_checks import check_estimator

from gridsift import ForestClassifier, InputError
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import GrowingForest, grow_forest
from tests.shared import needs_shared, real_table
from tests.tables import as_dataset, mixed_table


def dataset(X, y):
    return as_dataset(pd.DataFrame(X), pd.Series(y))


def fitted(X, y, n_trees=100, **options):
    return ForestClassifier(n_trees, random_state=0, **options).fit(X, y)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_passes_the_estimator_checks():
    check_estimator(ForestClassifier(30), on_skip=None)


def test_the_job_count_changes_nothing():
    binned = bin_columns(as_dataset(*mixed_table()))
    one, two = (
        grow_forest(binned, 200, 3, importance=True, groups=[(0, 3)], keep_trees=True, n_jobs=n)
        for n in (1, 2)
    )
    assert one.forest == two.forest
    assert (one.votes == two.votes).all()
    assert (one.importance.low == two.importance.low).all()
    assert (one.group_importance.high == two.group_importance.high).all()


def test_a_forest_grown_in_rounds_is_the_one_grown_at_one_go():
    binned = bin_columns(as_dataset(*mixed_table()))
    growing = GrowingForest(binned, 3, importance=True, keep_trees=True)
    for n_trees, grown in [(n, growing.grow_to(n)) for n in (7, 7, 80)]:
        whole = grow_forest(binned, n_trees, 3, importance=True, keep_trees=True)
        assert grown.forest == whole.forest
        assert grown.votes == pytest.approx(whole.votes)
        assert grown.importance.low == pytest.approx(whole.importance.low)


@pytest.mark.parametrize("factor", [1e-12, 0.1, 1e300])
def test_units_of_measure_change_nothing(factor):
    X, y = mixed_table(600)
    new = mixed_table(seed=1)[0].assign(CH4=lambda table: table.CH4 + 0.5)

    def scaled(table):
        return table.assign(**{name: table[name] * factor for name in ("H2", "CH4", "tan")})

    assert (
        fitted(X, y).predict_proba(new) == fitted(scaled(X), y).predict_proba(scaled(new))
    ).all()


def test_selecting_binned_columns_equals_binning_selected_ones():
    data, columns = as_dataset(*mixed_table()), [4, 0, 3]
    after, before = bin_columns(data).select(columns), bin_columns(data.select(columns))
    after, before = (grow_forest(each, 5, 0, keep_trees=True).forest for each in (after, before))
    assert after == before


def test_bins_resolve_a_rare_tail_beside_a_common_value(random):
    values = np.append(np.zeros(80_000), random.lognormal(size=20_000))
    codes = bin_columns(dataset(values, values > 0)).bins.codes[0]
    assert len(set(codes)) == 8191
    assert (codes[80_000:] == 0).sum() <= 3
    assert (codes == 8190).sum() == 1


def test_classes_that_differ_by_a_hair_are_told_apart(random):
    x = random.uniform(size=6000)
    assert fitted(x[:, None], (x * 400).astype(int) % 2, 30).oob_score_ > 0.94


def test_a_cut_lies_halfway_between_the_values_of_its_node():
    """The rows of class c fill the ranks between a and b, but not the distance."""
    X = [[0, 0]] * 30 + [[100, 0]] * 30 + [[x, 1] for x in [*range(1, 30), 45, 55] * 3]
    forest = fitted(X, ["a"] * 30 + ["b"] * 30 + ["c"] * 93, max_features=2)
    assert forest.predict([[40, 0], [60, 0]]).tolist() == ["a", "b"]


def test_neighboring_floats_are_told_apart():
    X = np.array([[1.0], [np.nextafter(1, 2)]] * 10)
    assert fitted(X, [0, 1] * 10).predict(X[:2]).tolist() == [0, 1]


@pytest.mark.parametrize("values", [[0, 1], ["a", "b"], ["a", "b", "c"]])
def test_learns_an_interaction_with_no_main_effect(values):
    X = pd.DataFrame([(a, b) for a in values for b in values] * 20)
    forest = fitted(X, X[0] == X[1])
    assert forest.oob_score_ == 1
    assert (forest.permutation_intervals_[:, 0] > 0.1).all()


def test_equal_rows_of_different_classes_give_their_shares():
    X, y = [[0]] * 100 + [[1]] * 100, ["a"] * 70 + ["b"] * 30 + ["c"] * 100
    shares = fitted(X, y).predict_proba([[0], [1]])
    assert shares == pytest.approx(np.array([[0.7, 0.3, 0], [0, 0, 1]]), abs=0.02)


def test_a_nominal_column_of_many_values_is_learned(random):
    values = random.integers(1000, size=15_000)
    assert fitted(values[:, None], values * 7919 % 1009 % 4, 20, nominal=[0]).oob_score_ > 0.99


def test_a_nominal_column_of_many_random_values_does_no_harm(random):
    X = pd.DataFrame({"x": random.normal(size=600), "tag": random.integers(300, size=600)})
    forest = fitted(X, X.x > 0, nominal=["tag"])
    assert forest.oob_score_ > 0.98
    assert forest.feature_importances_[1] < 0.1


def test_a_missing_value_can_tell_the_class(random):
    x = random.normal(size=300)
    x[:100] = np.nan
    assert fitted(x[:, None], np.isnan(x)).predict([[np.nan], [-9], [9]]).tolist() == [1, 0, 0]


@pytest.mark.parametrize("sign", [1, -1])
def test_values_first_met_at_prediction_follow_the_majority(sign):
    X = pd.DataFrame({"x": sign * np.arange(90), "cooling": np.repeat(["OD", "OF", "ON"], 30)})
    forest = fitted(X, np.arange(90) < 30)
    new = pd.DataFrame({"x": [np.nan] * 2, "cooling": ["OFAF", None]})
    assert forest.predict(new).tolist() == [False, False]
    assert forest.predict_proba(new).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1.0], [2.0]], [0, 1]),
        ([[1.0]], [0]),
        ([[110, np.nan]] * 6, [0, 1] * 3),
        (np.arange(32.0)[:, None], [0] * 30 + [1] * 2),
        (np.arange(600.0)[:, None], np.arange(600) // 2),
    ],
)
@pytest.mark.parametrize("balance", [False, True])
def test_odd_tables_give_finite_numbers(X, y, balance):
    data = dataset(X, y)
    data = replace(data, class_weights=np.ones(data.n_classes + 1))  # the last class has no rows
    binned = bin_columns(data.balanced() if balance else data)
    grown = grow_forest(binned, 20, 0, importance=True, keep_trees=True)
    grown.forest.check(data.columns, data.n_classes)
    shares = grown.forest.predict_proba(data.X)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert not shares[:, -1].any()
    assert np.isfinite([grown.impurity, grown.importance.low, grown.importance.high]).all()
    assert 0 <= grown.accuracy <= 1


def test_a_constant_column_has_no_importance():
    X, y = mixed_table()
    forest = fitted(X.assign(rated_kV=110), y)
    assert forest.feature_importances_[-1] == forest.permutation_importances_[-1] == 0
    assert forest.feature_importances_.sum() == pytest.approx(1)


def test_whole_units_keep_the_score_honest(random):
    unit = np.repeat(np.arange(60), 10)
    X = random.normal(size=(60, 4))[unit] + random.normal(0, 0.01, (600, 4))
    y = random.integers(2, size=60)[unit]
    assert fitted(X, y).oob_score_ > 0.95
    forest = ForestClassifier(100, random_state=0).fit(X, y, groups=[f"T{n}" for n in unit])
    assert forest.oob_score_ < 0.65
    assert (forest.permutation_intervals_[:, 0] < 0).all()
    with pytest.raises(InputError, match="a unit for each row"):
        forest.fit(X, y, groups=unit[1:])


def test_copies_of_a_row_do_not_vouch_for_it(random):
    X, y = random.normal(size=(200, 3)), random.integers(2, size=200)
    assert fitted(np.tile(X, (3, 1)), np.tile(y, 3)).oob_score_ < 0.6


def test_balanced_weights_find_a_rare_class_and_its_column(random):
    def table(n_rows):
        y = np.arange(n_rows) % 50 == 0
        return random.normal(size=(n_rows, 4)) + np.outer(y, [2, 0, 0, 0]), y

    (X, y), (new, faulty) = table(2000), table(10_000)
    plain, balanced = fitted(X, y), fitted(X, y, class_weight="balanced")
    assert plain.predict(new)[faulty].mean() < 0.4
    assert balanced.predict(new)[faulty].mean() > 0.65
    assert balanced.predict(new)[~faulty].mean() < 0.2
    assert balanced.permutation_importances_[0] > 5 * plain.permutation_importances_[0]


def test_the_interval_of_noise_covers_zero_however_many_trees_grow(random):
    covered = []
    for seed in range(8):
        y = random.integers(2, size=80)
        X = random.normal(size=(80, 6)) + np.outer(y, [2, 0, 0, 0, 0, 0])
        found = grow_forest(bin_columns(dataset(X, y)), 10_000, seed, importance=True).importance
        assert found.low[0] > 0
        covered += list((found.low[1:] <= 0) & (found.high[1:] >= 0))
    assert np.mean(covered) >= 0.9


def test_min_rows_makes_trees_smaller():
    X, y = mixed_table(1000)
    assert sum(fitted(X, y, min_rows=50).forest_.sizes) < sum(fitted(X, y).forest_.sizes) / 2


def test_impurity_importance_agrees_with_scikit_learn():
    X, y = mixed_table(500, missing=0)
    X = X[["H2", "CH4", "tan"]]
    peer = RandomForestClassifier(100, random_state=0).fit(X, y)
    assert fitted(X, y).feature_importances_ == pytest.approx(peer.feature_importances_, abs=0.02)


@needs_shared
@pytest.mark.parametrize(
    ("name", "peer"), [("dry-bean", 0.925), ("letter", 0.968), ("electrical-fault", 0.887)]
)
def test_out_of_bag_accuracy_is_scikit_learns(name, peer):
    """The figures are those of 200 of its trees."""
    forest = fitted(*real_table(name), 200)
    assert forest.oob_score_ == pytest.approx(peer, abs=0.005)
    assert len(msgspec.json.encode(forest.forest_)) < 6e6
