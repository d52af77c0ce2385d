"""Which rows share a fold."""

import numpy as np
import pandas as pd
import pytest

from gridsift import InputError
from gridsift.study.dependence import clumps
from gridsift.study.preparation import prepare
from gridsift.study.settings import Settings
from gridsift.study.tables import frame_intake
from tests import field_tables as field
from tests.shared import needs_shared, real_table
from tests.study.test_preparation import prepared
from tests.tables import mixed_table, noise, transformers


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", [{}, {"names": False}, {"odd_rows": True}])
def test_the_column_that_names_units_is_found(seed, form):
    problem = prepared(transformers(seed, **form))
    assert problem.dependence.group == "unit"
    assert "unit" not in problem.names
    assert len(set(problem.data.units)) == 20


@pytest.mark.parametrize("seed", range(3))
def test_units_are_found_when_they_are_few_uneven_or_named_by_fractions(seed):
    table = transformers(seed).rename(columns={"unit": "where"})
    number = table["where"].str[1:].astype(int)
    mixed = number.isin(number.groupby(table.y).unique().map(lambda units: units[:3]).explode())
    assert prepared(pd.concat([table[mixed]] * 3).pipe(jittered)).dependence.group == "where"
    assert (
        prepared(pd.concat([table, *[table[number == 0]] * 25]).pipe(jittered)).dependence.group
        == "where"
    )
    named = table.drop(columns="where").assign(UnitID=number + 0.1)
    assert prepared(named, target="y").dependence.group == "UnitID"


@pytest.mark.parametrize("options", [{}, {"group": "unit"}])
def test_a_name_typed_only_in_its_first_row_holds_for_the_rest(options):
    table = transformers(0).sort_index()
    problem = prepared(table.assign(unit=table.unit.mask(table.unit.duplicated())), **options)
    assert np.array_equal(problem.data.units, np.arange(200) // 10)


def jittered(table):
    return table.assign(n0=table.n0 + np.random.default_rng(0).normal(0, 0.01, len(table)))


def test_another_spelling_of_the_class_is_no_group():
    random, y = np.random.default_rng(0), np.arange(200) % 5
    table = (0.01 * noise(random, 200, 3)).add(y, axis=0).assign(code=[f"c{k}" for k in y], y=y)
    assert prepared(table).dependence.group is None


def test_ignoring_the_name_of_a_unit_still_keeps_its_rows_together():
    assert prepared(transformers(0), ignore="unit").dependence.group == "unit"


@pytest.mark.parametrize("through_x", [False, True])
def test_a_maker_that_truly_affects_the_class_stays_a_feature(through_x):
    random = np.random.default_rng(0)
    maker, table = random.integers(0, 12, 600), noise(random, 600, 3)
    y = np.linspace(-2, 2, 12)[maker] + table.n0 + random.normal(size=600) > 0
    table = table.assign(n1=table.n1 + 2 * y * through_x, maker=[f"m{m}" for m in maker], y=y)
    assert prepared(table).dependence.group is None


@needs_shared
@pytest.mark.parametrize("name", ["letter", "2C4KPdNoise", "hypothyroid", "segment"])
def test_a_whole_number_measurement_is_no_group(name):
    X, y = real_table(name)
    assert prepared(X.assign(y=y)).dependence.group is None


def test_repeated_rows_stay_together_unless_repeats_are_natural():
    X, y = mixed_table(100)
    table = X.assign(fault=y)
    problem = prepared(pd.concat([table, table[:30]]))
    assert np.array_equal(problem.data.units[:30], problem.data.units[100:])
    assert prepared(table[["CH4", "cooling", "fault"]]).copies is None


def test_groups_that_share_a_row_share_a_fold():
    table = transformers(0)
    copy = table[table.unit == "T3"].assign(unit="T3 again")
    problem = prepared(pd.concat([table, copy]), group="unit")
    assert len(set(problem.data.units)) == 20


def made(make, seed=0, **options):
    return make(np.random.default_rng(seed), **options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [*field.INDEPENDENT, *field.USEFUL])
def test_independent_rows_are_shuffled_and_lose_no_column(kind, seed):
    found = prepared(made(field.INDEPENDENT.get(kind) or field.USEFUL[kind][0], seed))
    assert (found.dependence.split, found.left_out) == ("shuffled", {})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", field.DEPENDENT)
def test_dependent_rows_are_found_unless_the_user_denies_it(kind, seed):
    table = made(field.DEPENDENT[kind], seed)
    assert prepared(table).data.n_units <= len(table) / 2
    assert not prepared(table, independent=True).data.has_units


@needs_shared
@pytest.mark.parametrize("name", ["dry-bean", "dga-china-dedup", "glass", "wine", "iris", "wdbc"])
def test_real_tables_of_independent_rows_are_shuffled(name):
    X, y = real_table(name)
    assert prepared(X.assign(y=y)).dependence.split == "shuffled"


def test_large_clumps_that_hold_all_classes_alike_are_no_units():
    random = np.random.default_rng(0)
    X = random.normal(size=(20, 6))[random.integers(20, size=4000)]
    own = random.normal(size=X.shape)
    assert prepared(field.table_of(X + 0.1 * own, own[:, 0] > 0)).dependence.split == "shuffled"


@needs_shared
def test_the_arcs_of_a_simulation_are_no_units():
    X, y = real_table("electrical-fault")
    assert prepared(X.assign(y=y).sample(3000, random_state=0)).dependence.split == "shuffled"


def test_an_episode_is_never_cut():
    log = made(field.episodes)
    blocks = pd.Series(prepared(log).data.units)
    assert blocks.groupby((log.y != log.y.shift()).cumsum()).nunique().max() == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda log: log.sample(frac=1, random_state=0),
        lambda log: log.sort_values("y", kind="stable"),
        lambda log: log.assign(time=log.time.astype(str)),
        lambda log: log.assign(time=log.time.dt.floor("5min")),
        lambda log: log.set_index("time"),
    ],
    ids=["shuffled", "sorted by class", "dates as text", "a coarse clock", "as the index"],
)
def test_a_log_has_the_same_blocks_however_it_is_saved(change):
    log, settings = made(field.drift, 1), Settings()
    changed = prepare(frame_intake(change(log), settings), settings)
    blocks = pd.Series(changed.data.units, changed.frame.x0)[log.x0]
    assert pd.factorize(blocks)[0].tolist() == prepared(log).data.units.tolist()


def test_a_declared_clock_needs_no_name_and_no_like_neighbours():
    table = made(field.plain).assign(shot=np.arange(300) * 7)
    found = prepared(table, target="y", time="shot")
    assert (found.dependence.split, found.left_out["shot"].kind) == ("blocks", "clock")
    assert (np.diff(found.data.units) >= 0).all()


def test_one_flickering_alarm_is_one_episode():
    log = made(field.drift).assign(y="fine")
    log.loc[300:420, "y"] = np.where(np.arange(121) % 15 == 7, "fine", "alarm")
    assert prepared(log).dependence.unvalidated == (0,)


def test_a_log_sorted_by_class_without_a_clock_is_cut_within_each_class():
    found = prepared(made(field.drift, clock=False).assign(y=np.arange(800) // 400))
    assert found.dependence.unvalidated == ()
    assert pd.Series(found.data.units).groupby(found.data.y).nunique().min() >= 5


def test_a_grid_of_settings_is_shuffled_with_its_blocks_beside():
    a, b = np.mgrid[:20, :15].reshape(2, -1)
    sweep = pd.DataFrame({"a": a, "b": b, "u": np.sin(a / 3) * b, "v": a + b**2, "y": a > b})
    found = prepared(sweep).dependence
    assert (found.split, found.sweep is not None) == ("shuffled", True)


def test_small_tight_classes_are_no_units():
    y = np.arange(200) % 10
    tight = (0.02 * noise(np.random.default_rng(0), 200, 3)).add(y, axis=0)
    assert prepared(tight.assign(y=y)).dependence.split == "shuffled"


def test_a_rare_class_of_jittered_copies_is_found():
    table = made(field.plain, n=1000).assign(y="fine")
    rare = table[:20].loc[np.arange(20).repeat(4)].assign(y="fault")
    rare = rare.assign(x0=rare.x0 + np.random.default_rng(0).normal(0, 0.01, 80))
    units = prepared(pd.concat([table[20:], rare]).sample(frac=1, random_state=0)).data
    assert len(set(units.units[units.y == 0])) <= 20


def test_use_makes_a_unit_a_feature_and_pin_keeps_it_whole():
    assert not prepared(transformers(0), use="unit").data.has_units
    pinned = prepared(transformers(0), pin="unit")
    assert (pinned.data.n_units, "unit" in pinned.names) == (20, True)


def fleet(n_devices=6, n_days=60):
    """Devices that share their weather and their days of faults, listed one after another."""
    log = made(field.drift, 1)[: 8 * n_days : 8].assign(time=pd.date_range("2024", periods=n_days))
    parts = (log.assign(x0=log.x0 + k, device=f"D{k}") for k in range(n_devices))
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("options", [{}, {"time": "time"}, {"use": "device"}])
def test_devices_that_share_a_series_are_tested_in_time(options):
    table = fleet()
    found = prepared(table, target="y", **options)
    assert found.dependence.split == "blocks"
    assert pd.Series(found.data.units).groupby(table.time).nunique().max() == 1
    assert ("device" in found.names) == ("use" in options)


@pytest.mark.parametrize("options", [{}, {"time": "day"}])
def test_the_coarsest_unit_is_kept_whole_and_no_name_is_a_feature(options):
    table = transformers(0).sort_index().assign(file=[f"f{i // 2}" for i in range(200)])
    table["day"] = pd.date_range("2024", periods=200)[np.random.default_rng(0).permutation(200)]
    found = prepared(table, target="y", **options)
    assert (found.dependence.group, found.names) == ("unit", ["n0", "n1", "n2", "n3"])


@pytest.mark.parametrize("name", ["Voltage (per unit)", "Age of transformer", "Id", "Sn"])
def test_a_measurement_is_no_unit_by_its_name_alone(name):
    values = np.random.default_rng(1).integers(30, size=300)
    assert (
        name
        in prepared(made(field.plain).assign(**{name: values}, y=values > 20), target="y").names
    )


@pytest.mark.parametrize("name", ["I", "Id (A)", "Reynolds number"])
def test_whole_numbers_in_no_order_are_no_row_numbers(name):
    values = np.random.default_rng(1).integers(100, 9000, size=300)
    assert name in prepared(made(field.plain).assign(**{name: values}), target="y").names


def test_a_calendar_does_not_make_a_log_a_sweep():
    hours = np.arange(672)
    log = made(field.drift, clock=False)[:672].assign(
        hour_of_day=hours % 24, weekday=hours // 24 % 7
    )
    assert prepared(log, target="y").dependence.split == "blocks"


def test_a_declared_clock_that_cannot_be_read_is_refused():
    with pytest.raises(InputError, match="--time when needs numbers, or dates"):
        prepared(made(field.plain).assign(when="early"), target="y", time="when")


def test_the_nearest_rows_are_found_part_by_part(monkeypatch):
    points, probes = np.random.default_rng(0).random((500, 4)), np.arange(0, 500, 50)
    monkeypatch.setattr(clumps, "_AT_ONCE", 70)
    expected = np.linalg.norm(points - points[probes, None], axis=2).argsort()[:, :9]
    assert (np.sort(clumps._nearest(points, probes, 9)) == np.sort(expected)).all()
