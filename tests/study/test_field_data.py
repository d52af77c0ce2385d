"""Studies of tables on which a careless score flatters, each with its right result."""

import numpy as np
import pandas as pd
import pytest

import gridsift as gs
from tests import field_tables as field
from tests.shared import SHARED, needs_shared
from tests.tables import noise

FIELD = SHARED / "data" / "field"


def path_of(name):
    return SHARED / "inputs" / "studies" / f"{name}.csv"


def studied(table, **options):
    return gs.run_study(path_of(table) if isinstance(table, str) else table, trees=100, **options)


def saved(study):
    return study.result.scores[study.result.model]


def kinds(study):
    return {finding.kind: finding for finding in study.findings}


def first_screen(study):
    return study.summary().split("\n\n")[0]


@needs_shared
@pytest.mark.parametrize("n_rows", [None, 3144])
def test_one_episode_of_alarms_shows_no_skill(n_rows):
    study = studied(gs.read_table(FIELD / "monitor-log.csv")[:n_rows])
    assert "one episode" in first_screen(study)
    assert (study.selected, study.model.method) == ([], "majority")
    assert next(c.left_out for c in study.result.columns if c.name == "OTI") is None


@needs_shared
@pytest.mark.parametrize("dropped", [[], ["time"]])
def test_drifting_noise_is_not_chosen(dropped):
    study = studied(gs.read_table(path_of("drift-time")).drop(columns=dropped))
    assert study.selected == ["x0"]
    assert saved(study).accuracy == pytest.approx(0.62, abs=0.05)
    assert study.result.validation.other.accuracy > 0.9


@needs_shared
@pytest.mark.parametrize(
    ("name", "column", "accuracy"),
    [
        ("clock-short", "x0", 0.77),
        ("counter", "voltage_kV", 0.96),
        ("sorted-int", "age_months", 0.94),
        ("sorted-named", "health index", 0.87),
    ],
)
def test_a_sweep_is_used_and_a_clock_is_not(name, column, accuracy):
    study = studied(name)
    assert column in study.selected
    assert "Time (s)" not in study.selected
    assert saved(study).accuracy == pytest.approx(accuracy, abs=0.045)


@needs_shared
@pytest.mark.parametrize(
    ("name", "group", "n_units", "most"),
    [
        ("units-mixed", "transformer_id", 412, 0.67),
        ("units-float", "rated_MVA", 40, 0.75),
        ("units-six", "test", 6, 0.55),
    ],
)
def test_units_share_a_fold(name, group, n_units, most):
    study = studied(name)
    assert (study.result.group, study.result.validation.units) == (group, n_units)
    assert group not in study.selected
    assert saved(study).accuracy < most


@needs_shared
def test_near_copies_share_a_fold():
    """Shuffled, they score 97.6%. One study of 150 units is 3 points off by luck, so take three."""
    studies = [studied("jitter", seed=seed) for seed in range(3)]
    assert {(each.result.group, each.result.validation.units) for each in studies} == {(None, 150)}
    assert np.mean([saved(each).accuracy for each in studies]) < 0.8


@needs_shared
def test_copies_that_chain_the_groups_do_not_leak():
    study = studied("chained-repeats", group="site", model="forest")
    assert study.scores.accuracy.max() < 0.6
    assert "Equal rows stay in one fold" not in study.summary()


@needs_shared
def test_a_category_gets_both_figures():
    study = studied("category")
    other = study.result.validation.other
    assert ("design" in study.selected, other.column) == (True, "design")
    assert saved(study).accuracy > 0.92 > 0.8 > other.accuracy
    assert f"for a new value {other.accuracy:.1%}" in first_screen(study)


@needs_shared
@pytest.mark.parametrize(("name", "options"), [("tiny30", {}), ("rare-balance", {"balance": True})])
def test_the_score_of_a_tiny_table_describes_the_saved_model(name, options):
    study, table = studied(name, **options), gs.read_table(path_of(name))
    right = np.mean(study.model.predict(table) == table.iloc[:, -1])
    assert saved(study).accuracy <= right
    assert study.selected or saved(study).accuracy == right


@needs_shared
def test_40_rows_show_their_skill_with_a_wide_interval():
    study = studied("tiny40")
    low, high = saved(study).interval
    assert (sorted(study.selected), study.result.validation.repeats) == (["x0", "x1"], 5)
    assert high - low > 0.3


def test_the_interval_of_40_rows_holds_the_fresh_accuracy():
    random = np.random.default_rng(0)
    study, fresh = studied(field.plain(random, n=40)), field.plain(random, fresh=True)
    low, high = saved(study).interval
    assert low < np.mean(study.model.answer(fresh)[0].prediction == fresh.y) < high


@needs_shared
def test_one_odd_label_leaves_the_skill_and_is_a_caution():
    study = studied("stray-label")
    assert saved(study).accuracy > 0.97
    assert ("no_signal" in kinds(study), kinds(study)["small_class"].serious) == (False, True)


@needs_shared
def test_the_yardstick_is_the_share_of_the_commonest_class():
    assert studied("baseline", group="unit").scores.accuracy["majority"] == 600 / 1110


def test_random_rare_labels_show_no_skill_even_to_a_forest():
    random = np.random.default_rng(0)
    study = studied(noise(random, 400, 5).assign(y=random.permutation(400) < 20), model="forest")
    assert (study.model.method, saved(study).accuracy) == ("majority", 0.95)
    assert kinds(study)["no_signal"].serious


@needs_shared
def test_flags_that_together_give_the_class_away_are_a_caution():
    study = studied(FIELD / "ai4i2020.csv", target="Machine failure", folds=2)
    assert kinds(study)["gives_away"].columns == ("HDF", "OSF", "PWF", "TWF")


@needs_shared
def test_the_two_columns_of_a_ratio_do_not_stand_in_and_more_columns_are_offered():
    study = studied(FIELD / "pv-faults.csv")
    assert {"Impp", "Irradiance"} <= set(study.selected)
    assert "interchangeable" not in kinds(study)
    offered = saved(studied(FIELD / "pv-faults.csv", model="network", pca=4)).accuracy
    assert offered > 0.95
    assert f"{offered:.1%} (--model network --pca 4)" in first_screen(study)


def test_a_class_with_few_rows_in_each_unit_is_not_outvoted(tmp_path):
    def pulses(seed):
        random, sizes = np.random.default_rng(seed), np.tile([40, 4], 30)
        unit = np.arange(60).repeat(sizes)
        x = 1.5 * (unit % 2) + random.normal(size=len(unit))
        return pd.DataFrame({"x": x, "unit": unit, "y": unit % 2})

    study = studied(pulses(0), group="unit", model="logistic", pin="x")
    assert study.model.verdict_weights == pytest.approx((0.55, 5.5))
    assert saved(study).verdict_accuracy > 0.85  # unweighted votes give the common class
    study.model.save(tmp_path / "model.json")
    assert (
        gs.evaluate(gs.load_model(tmp_path / "model.json"), pulses(1)).result.verdict_accuracy
        > 0.85
    )


def test_a_holdout_of_few_units_tests_each_class_and_keeps_the_model():
    unit, table = np.arange(300) // 30, noise(np.random.default_rng(0), 300, 2)
    table = table.assign(n0=table.n0 + 8 * (unit < 3), unit=unit, y=unit < 3)
    study = studied(table, group="unit", holdout=0.1)
    assert (study.selected, np.sum(study.result.confusion, axis=1).all()) == (["n0"], True)


def test_the_slider_gives_the_share_that_the_saved_model_answers():
    table = field.wrong_labels(np.random.default_rng(0), fresh=True)[:1000]
    study = studied(table, model="c45", balance=True)
    for row in study.result.thresholds:
        answers, _ = study.model.answer(table, row.threshold)
        assert row.answered == pytest.approx(answers.prediction.notna().mean(), abs=0.002)


@needs_shared
def test_one_wild_cell_costs_nothing_and_is_named():
    study = studied("outlier")
    assert study.scores.accuracy[["logistic", "network"]].min() > 0.92
    assert "1e+12 in 'x0', row 9" in study.summary()


@needs_shared
def test_mistyped_labels_are_named_first_and_balance_is_not_advised():
    study = studied(SHARED / "data" / "as-saved" / "电力变压器油气原数据.xlsx", target="故障类型")
    assert "'髙温过热' (1) for '高温过热'" in first_screen(study)
    assert "--balance" not in study.summary()


def test_balance_is_not_advised_for_equal_classes():
    y = np.arange(400) % 40
    table = pd.DataFrame({"x": y // 4 + np.random.default_rng(0).integers(0, 2, 400), "y": y})
    assert "--balance" not in kinds(studied(table, folds=2))["seldom_predicted"].message.en


def test_a_column_that_pays_only_in_a_ratio_stays():
    random = np.random.default_rng(0)
    size, share = random.lognormal(0, 4, 600), random.lognormal(0, 0.1, 600)
    table = noise(random, 600, 4).assign(a=size, b=size * share, y=share > 1)
    study = studied(table)
    assert sorted(study.selected) == ["a", "b"]
    assert saved(study).accuracy > 0.97


def test_the_columns_of_a_balance_stay():
    random = np.random.default_rng(0)
    table, leak = noise(random, 400, 4), np.arange(400) % 2 * random.normal(0, 0.3, 400)
    table = table.assign(n2=leak - table.n0 - table.n1 + random.normal(0, 0.001, 400), y=leak != 0)
    study = studied(table, folds=2)
    assert sorted(study.selected) == ["n0", "n1", "n2"]
    assert saved(study).accuracy > 0.95


@pytest.mark.parametrize(("each_class", "n_rows"), [(4, 1200), (6, 3600)])
def test_a_few_large_clumps_are_learned_and_give_the_second_figure(each_class, n_rows):
    random = np.random.default_rng(1)
    centres = random.uniform(10, 100, (3 * each_class, 6))
    kind = random.integers(len(centres), size=n_rows)
    table = pd.DataFrame(centres[kind] + random.normal(0, 0.5, (n_rows, 6))).add_prefix("x")
    study = studied(table.assign(y=np.array(["a", "b", "c"])[kind % 3]))
    assert saved(study).accuracy > 0.98
    assert study.result.validation.other.accuracy < 0.7
    assert "a few large sets" in first_screen(study)
