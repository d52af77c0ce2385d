"""Screening, the target, and the rows that must share a fold."""

import numpy as np
import pandas as pd
import pytest

from gridsift import InputError
from gridsift.study.intake import Intake
from gridsift.study.preparation import prepare
from gridsift.study.settings import Settings
from tests.tables import mixed_table


def prepared(table, **options):
    return prepare(Intake(table), Settings.checked(**options))


def messages(problem):
    return {finding.kind: finding.message.en for finding in problem.findings}


@pytest.fixture
def table():
    X, y = mixed_table(100)
    return X.assign(fault=y)


def test_columns_that_are_no_features_are_left_out_with_the_reason(table):
    random = np.random.default_rng(0)
    extra = {
        "rated_kV": 110,
        "site": "north",
        "blank": np.nan,
        "id": np.arange(100) * 10 + 5,
        "shuffled_id": random.permutation(100),
        "id_with_gaps": np.sort(random.choice(130, 100, replace=False)),
        "remark": [f"sample {i}" for i in range(100)],
        "day": pd.date_range("2020-01-01", periods=100),
        "count": random.choice(100_000, 100, replace=False),
        "step_kV": np.tile(np.arange(10, 110, 10), 10),
    }
    problem = prepared(table.assign(**extra), target="FAULT", ignore="tan")
    assert {name: reason.kind for name, reason in problem.left_out.items()} == {
        **dict.fromkeys(["rated_kV", "site"], "constant"),
        **dict.fromkeys(["id", "shuffled_id", "id_with_gaps"], "serial"),
        **{"blank": "empty", "remark": "text", "day": "date", "tan": "ignored"},
    }
    assert problem.names == ["CH4", "H2", "cooling", "count", "maker", "step_kV"]
    assert "'rated_kV', 'site' are left out" in messages(problem)["constant"]
    assert "id" in prepared(table.assign(**extra), target="fault", use=["id"]).names


def test_a_feature_with_two_spellings_of_a_value_is_told(table):
    table.loc[0, "cooling"] = "onan"
    assert "In column 'cooling', some labels differ" in messages(prepared(table))["label_case"]


def test_rows_with_no_class_are_left_out_and_named(table):
    table.loc[[3, 7], "fault"] = [None, " "]
    problem = prepared(table)
    assert len(problem.data.y) == 98
    assert messages(problem)["no_class"].endswith("left out: 2 rows (3, 7).")


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([1.0, 2.0], [1, 2]),
        (["10", "9"], ["9", "10"]),
        ([1, "x"], ["1", "x"]),
        ([0.4, 10], [0.4, 10]),
    ],
)
def test_classes_keep_their_kind_and_numbers_their_order(table, labels, classes):
    assert prepared(table.assign(fault=labels * 50)).classes == classes


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "tan"}, "continuous.*\n.*'cooling', 'maker', 'fault'"),
        ({"target": "falt"}, "Did you mean 'fault'"),
        ({"ignore": "H2,CH4"}, "Repeat the option"),
        ({"pin": "fault"}, "is the target"),
        ({"pin": "H2", "ignore": "h2"}, "both ignored and used"),
        ({"pin": ["H2", "CH4"], "max_columns": 1}, "2 columns are pinned"),
        ({"folds": 1}, "folds"),
        ({"model": "c45", "max_conditions": 3}, "Only a rule list"),
        ({"independent": True, "time": "H2"}, "contradicts"),
        ({"model": "svm"}, "model"),
        ({"model": "forest", "max_rules": 3}, "has no rules"),
    ],
)
def test_a_wrong_option_is_named(table, options, words):
    with pytest.raises(InputError, match=words):
        prepared(table, **options)


def test_one_class_one_group_and_too_many_classes_are_refused(table):
    with pytest.raises(InputError, match="only the class 'ok'"):
        prepared(table.assign(fault="ok"))
    with pytest.raises(InputError, match="same 'recording'"):
        prepared(table.assign(recording="a.csv"), target="fault")
    with pytest.raises(InputError, match="the limit is 200"):
        prepared(pd.DataFrame({"x": 1.0, "y": [f"c{i % 300}" for i in range(900)]}))


@pytest.mark.parametrize(
    ("name", "fraction", "serial"),
    [
        ("SampleID", 0, True),
        ("样品编号", 0, True),
        ("Time", 0.5, True),
        ("id", 0.5, False),  # the direct-axis current
        ("acid", 0, False),
        ("rise_time", 0.5, False),
    ],
)
def test_uneven_steps_are_a_serial_number_only_by_name(table, name, fraction, serial):
    steps = np.random.default_rng(0).integers(1, 30, 100).cumsum() + fraction
    assert (name in prepared(table.assign(**{name: steps}), target="fault").left_out) == serial


@pytest.mark.parametrize("name", ["t", "time_s", "Time (s)", "时间/s", "Elapsed [ms]", "TimeStamp"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_clock_is_no_feature_under_any_usual_name(table, name, shuffled):
    timed = table.assign(**{name: np.arange(100) * 0.02})
    found = prepared(timed.sample(frac=1, random_state=0) if shuffled else timed, target="fault")
    assert found.left_out[name].kind == "clock"


@pytest.mark.parametrize(
    ("name", "start"), [("voltage_kV", 100), ("age_months", 1), ("health index", 20), ("T", 20)]
)
def test_a_sweep_in_even_steps_is_a_feature(table, name, start):
    assert name in prepared(table.assign(**{name: start + np.arange(100)}), target="fault").names


def test_the_position_of_a_row_is_no_feature_under_any_name(table):
    assert (
        prepared(table.assign(UDI=1 + np.arange(100)), target="fault").left_out["UDI"].kind
        == "serial"
    )


def test_rows_without_a_group_are_named(table):
    sites = pd.Series(np.arange(100) // 10).astype(str).mask(table.index >= 70)
    problem = prepared(table.assign(site=sites), target="fault", group="site")
    assert problem.data.n_units == 7 + 30
    assert "unit by itself: 30 rows (70, 71," in messages(problem)["no_group"]


def test_no_measurement_is_suggested_as_the_target():
    n = np.arange(300)
    table = pd.DataFrame({"ppm": n % 40, "tan": n % 8 / 7, "code": n % 3, "index": n / 7})
    with pytest.raises(InputError, match=r"such as 'code'\. Or cut it"):
        prepared(table, target="index")
