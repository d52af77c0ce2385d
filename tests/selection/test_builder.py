import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from gridsift import C45Classifier, FeatureBuilder, MultivariateTreeClassifier
from tests.shared import needs_shared, real_table


def gases(n_rows=800, n_columns=4, seed=0):
    """Amounts that share a large common factor, so that only their ratios mean much."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(n_rows, n_columns)) + 2 * rng.normal(size=(n_rows, 1))
    names = ["H2", "CH4", "C2H4", "C2H2", *(f"x{j}" for j in range(4, n_columns))]
    return pd.DataFrame(np.exp(logs), columns=names)


def built_names(X, y, **options):
    return list(FeatureBuilder().fit(X, y, **options).get_feature_names_out()[X.shape[1] :])


def test_it_passes_the_estimator_checks():
    check_estimator(FeatureBuilder(), on_skip=None)


@pytest.mark.parametrize("n_columns", [4, 60])
def test_the_ratio_behind_the_classes_is_found(n_columns):
    X = gases(n_columns=n_columns)
    assert built_names(X, X.H2 > 2 * X.C2H4) == ["H2/C2H4"]


def test_a_wide_table_is_screened():
    X = pd.DataFrame(np.exp(np.random.default_rng(0).normal(size=(400, 2000)))).add_prefix("x")
    assert built_names(X, X.x700 > X.x1500) == ["x700/x1500"]


def test_a_column_with_a_zero_is_no_divisor():
    X = gases()
    y = X.H2 > 2 * X.C2H4
    X.loc[0, "C2H4"] = 0
    assert built_names(X, y) == ["C2H4/H2"]
    X.loc[1, "H2"] = 0
    assert built_names(X, y) == ["H2/(H2+C2H4)"]
    X.loc[2, "H2"] = -1
    assert not any("H2+" in name or "/H2" in name for name in built_names(X, y))


def test_a_share_of_three_is_found():
    X = gases(1500)
    assert built_names(X, X.CH4 / (X.CH4 + X.C2H4 + X.C2H2) > 0.3) == ["CH4/(CH4+C2H4+C2H2)"]


def test_conjunctions_are_built_where_a_tree_would_repeat_them():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 8)), columns=list("abcdefgh"))
    on = X > 0
    y = (on.a & on.b) | (on.c & on.d) | (on.e & on.f) | (on.g & on.h)
    table = FeatureBuilder().fit_transform(X, y)
    names = table.columns[8:]
    assert len(names)
    for name in names:
        np.testing.assert_array_equal(table[name], X.eval(name.replace("AND", "and")))
    leaves = [C45Classifier().fit(columns, y).get_n_leaves() for columns in (X, table)]
    assert leaves[1] < leaves[0] / 2


@pytest.mark.parametrize("seed", range(5))
def test_nothing_is_built_on_noise_or_where_one_column_is_enough(seed):
    X, rng = gases(n_columns=10, seed=seed), np.random.default_rng(100 + seed)
    assert built_names(X, rng.integers(3, size=len(X))) == []
    assert built_names(X, (X.H2 > 1) ^ (rng.random(len(X)) < 0.1)) == []


def test_nothing_is_built_to_tell_units_apart():
    units, rng = np.arange(1200) // 30, np.random.default_rng(0)
    X = gases(40).iloc[units] * np.exp(2 * rng.normal(size=(1200, 1)))
    y = rng.integers(2, size=40)[units]
    assert built_names(X, y)
    assert built_names(X, y, groups=units) == []


def test_zero_denominators_and_missing_values_have_a_result():
    X = gases()
    builder = FeatureBuilder().fit(X, X.H2 > 2 * X.C2H4)
    new = pd.DataFrame({"H2": [0, 3, np.nan, 6], "CH4": 1, "C2H4": [0, 0, 1, 3], "C2H2": 1})
    np.testing.assert_allclose(builder.transform(new)["H2/C2H4"], [0, 3e30, np.nan, 2])


def test_the_given_columns_pass_through_as_they_are():
    X = gases().assign(maker=["甲", "乙"] * 400).set_axis(range(800, 0, -1))
    y = X.H2 > 2 * X.C2H4
    table = FeatureBuilder().fit_transform(X, y)
    pd.testing.assert_frame_equal(table, X.assign(**{"H2/C2H4": X.H2 / X.C2H4}))
    polars = pl.DataFrame(X.to_dict("list"))
    np.testing.assert_array_equal(FeatureBuilder().fit_transform(polars, y), table.to_numpy())


@needs_shared
def test_gas_ratios_lift_a_tree_and_every_fault_keeps_a_rule():
    X, y = real_table("dga-china-dedup")
    model = make_pipeline(FeatureBuilder(), MultivariateTreeClassifier())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(model, X, y, cv=folds).mean() >= 0.80
    model[-1].set_params(max_leaves=15, class_weight="balanced")
    rules = model.fit(X, y)[-1].rules()
    assert len(rules) <= 15
    assert {rule.label for rule in rules} == set(y)


def test_polars_text_with_gaps_comes_out_as_polars():
    rows = {"x": [1.0, None, 3.0, 4.0] * 10, "cooling": ["ONAN", "ONAF", None, "ONAN"] * 10}
    builder = FeatureBuilder().set_output(transform="polars")
    built = builder.fit_transform(pl.DataFrame(rows), [0, 0, 1, 1] * 10)
    assert built.select(list(rows)).to_dict(as_series=False) == rows
