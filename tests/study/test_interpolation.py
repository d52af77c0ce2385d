"""Rows that oversampling made are left out, and no others."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import gridsift as gs
from tests import field_tables as field
from tests.shared import SHARED, needs_shared, real_table
from tests.study.test_preparation import prepared

MEASURED = 200
AS_SAVED = {
    "whole": lambda table: table,
    "shuffled": lambda table: table.sample(frac=1, random_state=0),
    "sorted": lambda table: table.sort_values(["y", "x1"]),
    "three decimals": lambda table: table.round(3),
    "six digits": lambda table: table.map(lambda x: x if isinstance(x, str) else float(f"{x:.6g}")),
    "four digits": lambda table: table.map(
        lambda x: x if isinstance(x, str) else float(f"{x:.4g}")
    ),
    "with a column added later": lambda table: table.assign(size=np.hypot(table.x0, table.x1)),
    "single precision": lambda table: table.astype(dict.fromkeys(table.columns[:-1], "f4")),
    "with a gap and a label": lambda table: table.assign(
        x0=table.x0.mask(table.index == 0),
        site=["a", "b"] * (len(table) // 2) + ["a"] * (len(table) % 2),
    ),
}


@pytest.mark.parametrize("times", [1, 4, 30])
@pytest.mark.parametrize("form", AS_SAVED)
def test_oversampled_rows_are_left_out(form, times):
    table = AS_SAVED[form](field.oversampled(np.random.default_rng(times), times=times))
    found = prepared(table, target="y")
    kept = np.sort(found.frame.index)
    assert (kept < MEASURED).sum() >= 0.98 * MEASURED
    assert (kept >= MEASURED).sum() <= 0.05 * (len(table) - MEASURED)
    assert len(found.data.y) == len(kept)
    (finding,) = (each for each in found.findings if each.kind == "interpolated_rows")
    assert finding.serious
    assert f"{len(table) - len(kept):,} rows" in finding.message.en
    assert len(prepared(table, target="y", independent=True).frame) == len(table)


def test_a_compared_method_is_scored_on_the_same_rows():
    table = field.oversampled(np.random.default_rng(0))
    today = table.y.where(table.index < MEASURED, "fine")
    study = gs.run_study(table.assign(today=today), target="y", compare=["today"], trees=20)
    assert study.to_dict()["compared"][0]["accuracy"] > 0.99


def test_a_sweep_with_straight_responses_keeps_its_rows():
    grid = pd.DataFrame(
        product(np.geomspace(1, 9, 20), np.geomspace(2, 70, 20)), columns=["U", "I"]
    )
    table = grid.eval("P = 0.9 * U * I").eval("Q = 0.3 * U * I + U").eval("y = P > 40")
    for rows in table, table.sample(frac=1, random_state=0), table.query("U + I < 60"):
        assert len(prepared(rows).frame) == len(rows)


def at_power_factors(random, n=300):
    S, factor = random.uniform(100, 1000, n), random.choice([0.8, 0.85, 0.9, 0.95, 1], n)
    table = pd.DataFrame({"S": S, "P": S * factor, "Q": S * np.sqrt(1 - factor**2), "I": S / 0.693})
    return table.assign(y=S / factor + random.normal(0, 80, n) > 750)


def under_outages(random, loads):
    slopes, bases = random.normal(80, 30, (2, 20, 1, 6))
    flows = (slopes * loads[:, None] + bases).reshape(-1, 6)
    return field.table_of(flows, flows.max(axis=1) > 210)


PROPORTIONAL = {
    "five power factors": at_power_factors,
    "outages at even loads": lambda random: under_outages(random, np.linspace(0.6, 1.3, 15)),
    "outages at any load": lambda random: under_outages(random, random.uniform(0.6, 1.3, 40)),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("decimals", [2, 15])
@pytest.mark.parametrize("kind", PROPORTIONAL)
def test_quantities_that_follow_a_load_keep_their_rows(kind, decimals, seed):
    table = PROPORTIONAL[kind](np.random.default_rng(seed)).round(decimals)
    assert len(prepared(table.sample(frac=1, random_state=0)).frame) == len(table)


def test_a_table_with_groups_keeps_its_rows():
    table = field.oversampled(np.random.default_rng(0))
    table = table.assign(unit=table.index // 5)
    assert len(prepared(table, target="y", group="unit").frame) == len(table)


@pytest.mark.parametrize("columns", [1, 2, 3, 6])
@pytest.mark.parametrize("decimals", [2, 3, 15])
@pytest.mark.parametrize("copies", [4, 12])
def test_repeated_measurements_keep_their_rows(columns, decimals, copies):
    random = np.random.default_rng(columns)
    X = random.normal(size=(40, 6)).repeat(copies, axis=0)
    y = X[:, 0] > 0
    X[:, :columns] += random.normal(0, 0.01, (len(X), columns))
    table = field.table_of(X.round(decimals), y).sample(frac=1, random_state=0)
    assert len(prepared(table).frame) == len(table)


@pytest.mark.parametrize("clock", [True, False])
def test_a_log_keeps_its_filled_gaps(clock):
    log = field.drift(np.random.default_rng(0), clock=clock)
    sensors = log.filter(like="x").mask(log.index.to_series() % 4 == 2, axis=0).interpolate()
    assert len(prepared(log.assign(**sensors)).frame) == len(log)


@needs_shared
@pytest.mark.parametrize(
    "name", ["electrical-fault", "dga-china-dedup", "dga-355", "hypothyroid", "iris", "letter"]
)
def test_real_tables_keep_their_rows(name):
    X, y = real_table(name)
    for table in X.assign(y=y), X.assign(y=y).sample(frac=1, random_state=0):
        assert len(prepared(table).frame) == len(X)


@needs_shared
def test_oversampled_noise_shows_no_skill():
    study = gs.run_study(SHARED / "inputs/studies/smote.csv", trees=50)
    assert (study.selected, study.model.method) == ([], "majority")
