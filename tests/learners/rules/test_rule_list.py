import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from gridsift import InputError
from gridsift import RuleListClassifier as Classifier
from gridsift.learners.models import fit_model
from gridsift.learners.options import FitOptions
from gridsift.model.formulas import with_built
from tests.shared import fixed_folds, needs_shared, real_table
from tests.tables import as_dataset, mixed_table, noise


def normal(n_rows, n_columns=5, seed=0):
    return noise(np.random.default_rng(seed), n_rows, n_columns)


def flipped(y, share, seed=0):
    return y ^ (np.random.default_rng([seed, 1]).random(len(y)) < share)


def conditions_of(model):
    return [test for rule in model.list_.rules for test in rule.tests]


def rule_numbers(model, X):
    return model.list_.rule_numbers(with_built(model._coded(X), model.built_))


def test_it_passes_scikit_learns_checks():
    check_estimator(Classifier(), on_skip=None)


@pytest.mark.parametrize("name", ["max_conditions", "max_length", "max_rules"])
def test_a_cap_of_nothing_is_refused(name):
    with pytest.raises(InputError, match=name):
        Classifier(**{name: 0}).fit(*mixed_table())


def test_the_seed_alone_decides_the_list():
    X, y = mixed_table(300)
    order = np.random.default_rng(0).permutation(300)
    first = Classifier().fit(X, y).rules()
    assert len(first) > 2
    assert first == Classifier(n_jobs=2).fit(X.iloc[order], y.iloc[order]).rules()


def test_a_weight_of_two_is_a_repeated_row():
    X, y = mixed_table(200)
    weights = np.random.default_rng(0).integers(4, size=200)
    rows = np.arange(200).repeat(weights)
    repeated = Classifier().fit(X.iloc[rows], y.iloc[rows])
    assert Classifier().fit(X, y, weights).rules() == repeated.rules()


def test_weights_that_sum_to_one_do_not_price_every_rule_out():
    X, y = mixed_table(200)
    shares = Classifier().fit(X, y, np.full(200, 1 / 200))
    assert conditions_of(shares) == conditions_of(Classifier().fit(X, y))


@pytest.mark.parametrize("n_rows", [150, 1500])
@pytest.mark.parametrize(
    ("max_sums", "factors"), [(0, [3.7, 1 / 60, 4.184e9]), (3, [1e-9, 1000, 1e6])]
)
def test_a_columns_unit_moves_no_row_to_another_rule(n_rows, max_sums, factors):
    X, y = mixed_table(n_rows, missing=0.03)
    other = X.assign(**(X[["H2", "CH4", "tan"]] * factors))
    one, two = (Classifier(max_sums=max_sums).fit(table, y) for table in (X, other))
    assert one.list_.n_rules > 2
    assert (rule_numbers(one, X) == rule_numbers(two, other)).all()


@pytest.mark.parametrize("seed", range(4))
def test_thresholds_are_short_and_keep_clear_of_the_values(seed):
    X, y = mixed_table(400, seed, missing=0)
    X["tan"] = X.tan.round(4)
    model = Classifier().fit(X, y)
    coded = with_built(model._coded(X), model.built_)
    numeric = [test for test in conditions_of(model) if test.cuts]
    assert np.mean([float(f"{test.cuts[0]:.3g}") == test.cuts[0] for test in numeric]) >= 0.5
    for test in numeric:
        (cut,) = test.cuts
        assert float(f"{cut:.5g}") == cut
        assert not np.isclose(test.value(coded, np.arange(400)), cut, rtol=1e-6, atol=0).any()
    single = X.astype(dict.fromkeys(["H2", "CH4", "tan"], np.float32))
    assert (rule_numbers(model, single) == rule_numbers(model, X)).all()


def test_a_ratio_of_gases_with_zeros_is_one_condition():
    X = np.exp(2 * normal(400, 4)).round(1).set_axis(["H2", "CH4", "C2H4", "C2H2"], axis=1)
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.1, 0)
    y = X.C2H2 > 2 * X.C2H4
    model = Classifier().fit(X, y)
    assert model.score(X, y) > 0.98
    assert {model.built_[0].numerator, *model.built_[0].denominator} == {2, 3}
    assert model.list_.n_conditions <= 2
    assert not Classifier(ratios=False).fit(X, y).built_


@pytest.mark.parametrize("seed", range(3))
def test_a_set_of_values_is_one_condition_and_serial_numbers_are_not_listed(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"maker": random.choice(list("abcdefgh"), 600)})
    X["serial"] = random.integers(200, size=600).astype(str)
    model = Classifier().fit(X, flipped(X.maker.isin(["b", "e", "g"]), 0.1))
    assert "maker in {b, e, g}" in str(model.rules()) or "{a, c, d, f, h}" in str(model.rules())
    assert sum(sum(test.branches) for test in conditions_of(model) if test.columns == (1,)) <= 1


def test_a_slanted_boundary_is_one_sum_with_round_weights():
    X = normal(1500) * [1e-9, 1, 4e-9, 1, 1]
    y = flipped(X.n0 - 0.5 * X.n2 > 1e-9, 0.03)
    (test,) = conditions_of(Classifier().fit(X, y))
    assert test.columns == (0, 2)
    assert test.weights in ((1, -0.5), (2, -1))
    assert not Classifier(max_sums=0).fit(X, y).rules().sums


def test_a_balance_is_found_though_no_straight_cut_parts_the_classes():
    X = (100 * normal(1200, 6)).set_axis(["Ia", "Ib", "Ic", "Va", "Vb", "Vc"], axis=1)
    earthed = np.arange(1200) % 3 == 0
    X["Ic"] = X.Ic.where(earthed, X.Ic / 500 - X.Ia - X.Ib)
    model = Classifier().fit(X, earthed)
    assert model.rules().sums == {"S1": "Ia + Ib + Ic"}
    assert model.score(X, earthed) > 0.99


@pytest.mark.parametrize(("n_rows", "seed"), [*((300, seed) for seed in range(6)), (3000, 0)])
def test_plain_rules_under_noise_come_back_plain(n_rows, seed):
    X, fresh = normal(n_rows), normal(3000, seed=9)

    def truth(X):
        return (X.n0 > 0.3) & (X.n1 < 0.5) | (X.n2 > 0.8)

    model = Classifier(random_state=seed).fit(X, flipped(truth(X), 0.1))
    assert not model.rules().sums
    assert model.list_.n_conditions <= 4
    assert model.score(fresh, truth(fresh)) > 0.96


@pytest.mark.parametrize("n_rows", [30, 60, 100])
def test_a_small_noisy_table_with_one_telling_column_gets_a_condition_or_two(n_rows):
    tables = [normal(n_rows, seed=seed) for seed in range(8)]
    models = [Classifier().fit(X, flipped(X.n0 > 0, 0.1, seed)) for seed, X in enumerate(tables)]
    assert all(1 <= model.list_.n_conditions <= 2 for model in models)
    assert all((0,) in [test.columns for test in conditions_of(model)] for model in models)


@pytest.mark.parametrize("n_rows", [500, 5000])
def test_a_rare_class_is_found_beside_two_that_nothing_parts(n_rows):
    X = normal(n_rows)
    y = np.where(X.n1 > X.n1.quantile(0.98), 2, np.random.default_rng(1).integers(2, size=n_rows))
    model = Classifier().fit(X, y)
    assert model.list_.n_conditions <= 2
    assert ((model.predict(X) == 2) != (y == 2)).sum() <= 1


def test_balanced_classes_move_the_cut_and_learn_no_rare_row_by_heart():
    X = normal(2000)
    y = X.n0 + normal(2000, seed=1).n0 > 2.8
    model = Classifier(class_weight="balanced").fit(X, y)
    assert model.predict(X)[y].mean() > 0.8
    assert model.list_.n_conditions <= 3


def test_a_mistyped_label_does_not_price_out_the_rules_of_balanced_classes():
    X = normal(1000)
    y = np.digitize(X.n0, [-1, 0, 1]) + 4 * (X.n1 > 0).to_numpy()
    y[:3] = 8, 9, 10
    assert Classifier(class_weight="balanced").fit(X, y).score(X, y) > 0.97


def test_a_large_table_is_searched_on_a_sample_and_counted_whole():
    X = normal(200_000, 3)
    y = np.where(X.n2 > 3.6, 2, flipped(X.n0 > 0.5, 0.05))
    model = Classifier().fit(X, y)
    assert model.list_.n_conditions == 2
    assert sum(rule.rows for rule in model.rules()) == 200_000
    assert (model.predict(X)[y == 2] == 2).all()


def test_units_are_not_learned_by_heart():
    unit = np.arange(24).repeat(50)
    X = normal(24).iloc[unit].reset_index(drop=True) + 0.2 * normal(1200, seed=1)
    y = unit % 2
    X["telling"] = y + 0.3 * normal(1200, seed=2).n0
    assert Classifier().fit(X, y).list_.n_conditions > 5
    (test,) = conditions_of(Classifier().fit(X, y, groups=unit))
    assert test.columns == (5,)


def test_a_class_that_is_one_unit_still_gets_its_rule():
    y = np.arange(4).repeat(300)
    X = 0.3 * normal(1200) + np.outer(y, [1, 0, 0, 0, 0])
    assert len(set(Classifier().fit(X, y, groups=y).predict(X))) == 4


def test_a_few_sites_that_each_hold_every_class_cost_no_rule():
    X = normal(1000)
    y = (X.n0 > 0.3) & (X.n1 < 0.5) | (X.n2 > 1.8)
    assert Classifier().fit(X, y, groups=np.arange(1000) % 4).score(X, y) > 0.995


def test_rows_that_lack_a_value_do_not_cost_a_later_rule():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"x": random.random(2000), "on": random.choice(["f", "t"], 2000, p=[0.7, 0.3])}
    )
    y = (X.x > 0.9) & (X.on == "f")
    gaps = X.assign(x=X.x.mask(~y & (random.random(2000) < 0.15)))
    for seed in range(4):
        fitted = Classifier(max_length=1, random_state=seed).fit(gaps, y)
        assert np.mean(fitted.predict(X) == y) > 0.99


def test_no_rule_relies_on_a_values_being_missing():
    X = normal(600)
    y = X.n0 > 0
    X["n1"] = X.n1.mask(y & (X.n2 > -1))
    X["n0"] = X.n0.mask(np.arange(600) % 15 == 0)
    model = Classifier().fit(X, y)
    assert [test.columns for test in conditions_of(model)] == [(0,)]
    assert model.predict_proba(X[X.n0.isna()]) == pytest.approx(0.5, abs=0.1)


def test_useless_columns_and_wild_cells_do_no_harm():
    X = normal(300).assign(empty=np.nan, constant=1.0, word="same", copy=lambda X: X.n0)
    y = X.n0 + X.n1 > 0
    X.loc[0, "n1"], X.loc[1, "n2"] = 1e300, -1e12
    assert Classifier().fit(X, y).score(X, y) > 0.97
    assert len(Classifier().fit(X[["empty", "constant", "word"]], y).rules()) == 1
    assert len(Classifier().fit(X, np.zeros(300)).rules()) == 1


def steps(n_rows=3000):
    """Sixty classes along one column, each worth a condition."""
    X = normal(n_rows, 3)
    return as_dataset(X, X.n0.rank().sub(1) // (n_rows / 60))


def test_one_search_gives_every_length():
    data = steps()
    fitted = fit_model("rules", data, FitOptions(max_conditions=12))
    sizes = fitted.other_sizes()
    assert list(sizes) == [5, 10, 12, 20, 30]
    assert sizes[12].classifier == fitted.classifier
    for cap, each in sizes.items():
        assert cap - 1 <= each.classifier.n_conditions <= cap
        assert (each.predict_proba(data.X).argmax(axis=1) == data.y).mean() > 0.8 * cap / 60


def test_the_caps_bound_a_list_and_a_higher_one_lengthens_it():
    data = steps()
    fitted = fit_model("rules", data, FitOptions())
    assert 29 <= fitted.classifier.n_conditions <= 30
    assert (fitted.predict_proba(data.X).argmax(axis=1) == data.y).mean() > 27 / 60
    assert fit_model("rules", data, FitOptions(max_conditions=80)).classifier.n_conditions > 55
    for cap in 1, 4:
        assert fit_model("rules", data, FitOptions(max_rules=cap)).classifier.n_rules == cap


@needs_shared
@pytest.mark.parametrize(("name", "least"), [("dga-china-dedup", 0.8), ("dga-355", 0.64)])
def test_transformer_gases(name, least):
    X, y = real_table(name)
    assert cross_val_score(Classifier(max_sums=0), X, y, cv=fixed_folds(y)).mean() > least


@needs_shared
@pytest.mark.parametrize("seed", range(4))
def test_the_currents_of_a_fault_are_summed(seed):
    X, y = real_table("electrical-fault")
    model = Classifier(random_state=seed).fit(X, y)
    assert "Ia + Ib + Ic" in model.rules().sums.values()
    assert model.score(X, y) > 0.98
