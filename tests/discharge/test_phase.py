import numpy as np
import pytest

from gridsift import extract_pulses, read_recording
from gridsift.discharge.mains import cycles_at, mains_purity
from gridsift.discharge.phase import fitted_frequency, phases_of
from gridsift.discharge.recording import Recording
from tests.shared import SHARED, needs_shared


def apart(a, b):
    return np.abs((np.asarray(a) - b + 180) % 360 - 180).max()


@pytest.mark.parametrize("start", [0.0, 0.3, 0.98])
@pytest.mark.parametrize("cycles", [0.8, 1, 1.5, 7, 300])
def test_phase_is_counted_from_the_rising_crossing(cycles, start):
    random = np.random.default_rng(0)
    turns = np.arange(int(cycles * 2000)) / 2000 + start
    voltage = 0.7 + 3 * np.sin(2 * np.pi * turns) + random.normal(0, 0.1, len(turns))
    places = random.integers(len(turns), size=50)
    assert apart(360 * cycles_at(voltage, 1e5, places), 360 * turns[places]) < 1.5


def test_phase_follows_a_drifting_frequency_and_a_square_wave():
    t = np.arange(400_000) / 1e5
    turns, places = 49.9 * t + 0.02 * t**2, np.arange(0, 400_000, 777)
    for voltage in (np.sin(2 * np.pi * turns), 5.0 * (turns % 1 < 0.5)):
        assert apart(360 * cycles_at(voltage, 1e5, places), 360 * turns[places]) < 1.5


def test_only_a_slow_sine_is_the_mains():
    random, t = np.random.default_rng(0), np.arange(40_000) / 1e6
    assert mains_purity(np.sin(2 * np.pi * 60 * t), 1e6) > 0.99
    for other in (random.normal(size=len(t)), np.sin(2e5 * t), np.zeros(len(t)), t):
        assert mains_purity(other, 1e6) < 0.5


def test_without_a_voltage_the_phase_is_relative_or_unknown():
    segment, index, times = np.array([0, 1]), np.array([0, 0]), np.array([0.005, 0.035])
    timed = Recording(np.zeros((2, 99)), 1e9, trigger_times=times)
    phases = phases_of(timed, segment, index, times, 50)
    assert (phases.reference, phases.degrees.round(6).tolist()) == ("relative", [90, 270])
    for recording, mains in ((timed, None), (Recording(np.zeros((2, 99)), 1e9), 50)):
        phases = phases_of(recording, segment, index, times, mains)
        assert (phases.reference, np.isnan(phases.degrees).all()) == ("none", True)


def test_a_phase_channel_without_a_cycle_is_reported():
    noise = np.random.default_rng(0).normal(size=5000)
    one = np.zeros(1, int)
    phases = phases_of(Recording(noise, 1e5, voltage=noise), one, one, np.zeros(1), None)
    assert (phases.reference, phases.findings[0].kind) == ("none", "no_phase")


def test_the_frequency_is_fitted_only_where_the_pulses_show_it():
    random = np.random.default_rng(0)
    turns = np.sort(random.integers(600, size=400) / 2 + random.normal(0.1, 0.03, 400))
    assert fitted_frequency(turns / 60.04, 60) == pytest.approx(60.04, abs=0.004)
    assert fitted_frequency(turns / 60, 60) == 60
    assert fitted_frequency(np.sort(random.uniform(0, 5, 400)), 60) == 60


@needs_shared
def test_real_discharges_lie_around_the_voltage_peaks():
    table = extract_pulses(read_recording(SHARED / "data/recordings/two-channel.csv", rate=5e4))
    assert set(table["phase_reference"]) == {"voltage"}
    assert len(table) > 50
    assert (table.groupby("polarity")["phase_angle"].agg(np.ptp) < 120).all()
