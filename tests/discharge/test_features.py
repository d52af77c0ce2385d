import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridsift.discharge.columns import FEATURES
from gridsift.discharge.features import measure
from gridsift.discharge.pulses import extract_pulses
from gridsift.discharge.recording import Recording
from gridsift.discharge.trace import read_only
from tests.discharge.signals import (
    RATE,
    damped_sine,
    double_exponential,
    gaussian,
    numpy_features,
    train,
)

SHAPES = [gaussian, double_exponential, damped_sine]
ENDS = [100, 900, 1900]
# From the closed forms, in nanoseconds, megahertz and volts; pC for 1000 ohms.
OF_THE_PULSE = {
    "peak_voltage": (1, 0.696837, 0.885293),
    "rise_time": (16.8692e-9, 6.7358e-9, 7.6225e-9),
    "fall_time": (16.8692e-9, 110.750e-9, 8.61188e-9),
    "signal_width": (42.9193e-9, 132.785e-9, 23.3911e-9),
    "fwhm": (23.5482e-9, 50.1772e-9, 16.6303e-9),
    "MainFreq": (0, 0, 19.9366e6),
    "T": (7.07107e-9, 25.5326e-9, 49.6884e-9),
    "W": (11.2540e6, 10.0658e6, 20.0632e6),
    "pC": (25.0663, 45, 14.0662),
}
OF_THE_WINDOW = {
    "mean_voltage": (0.125331, 0.045, 0.00395384),
    "rms": (0.297696, 0.135680, 0.111451),
    "sd": (0.270027, 0.128000, 0.111381),
    "skewness": (2.18274, 3.49990, 1.69823),
    "kurtosis": (6.39549, 14.9971, 29.2697),
    "crest": (3.35914, 5.13588, 7.94333),
    "form_factor": (2.37527, 3.01511, 3.50527),
}


@pytest.mark.parametrize("window", ["event", "segment"])
@pytest.mark.parametrize(("step", "tolerance"), [(0.01, 4e-4), (1, 4e-3), (4, 0.07)])
@pytest.mark.parametrize("k", range(3))
def test_the_three_exact_pulses(k, step, tolerance, window):
    t = np.arange(round((100 + ENDS[k]) / step)) * step - 100
    table = extract_pulses(Recording(SHAPES[k](t), RATE / step), impedance=1000, window=window)
    (pulse,) = table.to_dict("records")
    assert abs(t[pulse["pd_location"]] - (0, 12.7921, 11.8681)[k]) <= step / 2 + 1e-4
    pulse["sd"] *= np.sqrt((len(t) - 1) / len(t))
    for name, values in (OF_THE_PULSE | (OF_THE_WINDOW if window == "segment" else {})).items():
        allowed = 0.0285 if (name, k, step) == ("W", 1, 1) else tolerance
        assert pulse[name] == pytest.approx(values[k], rel=allowed, abs=0), name
    assert list(table.columns[:18]) == list(FEATURES)


@pytest.mark.parametrize("step", [0.1, 1, 2])
def test_noise_of_one_percent_leaves_T_and_W(step):
    t = np.arange(-1000, 1000, step)
    noisy = gaussian(t) + np.random.default_rng(0).normal(0, 0.01, (60, len(t)))
    table = pd.concat([extract_pulses(Recording(row, RATE / step)) for row in noisy])
    assert len(table) == 60
    np.testing.assert_allclose(table["T"], 7.07107e-9, rtol=0.15)
    np.testing.assert_allclose(table["W"], 11.254e6, rtol=0.15)


def test_the_kernels_agree_with_the_definitions():
    random, t = np.random.default_rng(0), np.arange(-40.0, 261)
    sizes = random.uniform(3, 30, (2, 50))
    windows = np.array([damped_sine(t, *size * [1, 2]) for size in sizes.T])
    windows = windows * random.normal(size=(50, 1)) + random.normal(0, 1e-3, windows.shape)
    starts, zeros = np.arange(50) * len(t), np.zeros(50)
    peaks = starts + np.abs(windows).argmax(axis=1)
    flat = read_only(windows.ravel() + 3)
    ours = measure(flat, starts, starts + len(t), peaks, zeros + 3, zeros, RATE)
    for name, expected in numpy_features(windows, RATE, padding=32).items():
        if name == "MainFreq":  # an eightfold padding resolves this much
            np.testing.assert_allclose(ours[name], expected, atol=RATE / len(t) / 8)
        else:
            rtol = 1e-3 if name in ("W", "centroid") else 1e-7
            np.testing.assert_allclose(ours[name], expected, rtol=rtol, err_msg=name)


pulses = st.tuples(st.sampled_from(SHAPES), st.integers(0, 1000))


def measured(samples):
    return extract_pulses(Recording(samples, RATE), impedance=50, mains=50)[list(FEATURES)]


@given(pulses, st.floats(1e-9, 1e6))
def test_scaling_scales_only_the_amplitudes(pulse, factor):
    samples, _ = train(pulse[0], [30, -200, 12], 3000, seed=pulse[1])
    expected = measured(samples)
    expected[["peak_voltage", "mean_voltage", "rms", "sd", "pC"]] *= factor
    pd.testing.assert_frame_equal(measured(samples * factor), expected, rtol=1e-5, atol=0)


@given(pulses)
def test_negation_flips_only_the_signs(pulse):
    samples, _ = train(pulse[0], [30, -200, 12], 3000, seed=pulse[1])
    expected = measured(samples)
    expected[["polarity", "mean_voltage", "skewness"]] *= -1
    pd.testing.assert_frame_equal(measured(-samples), expected, rtol=1e-9, atol=0)


@given(pulses, st.integers(1, 200_000), st.floats(-5, 5))
def test_a_shift_changes_only_the_place_and_the_phase(pulse, shift, offset):
    samples = np.pad(train(pulse[0], [1], 8000, noise=0, seed=pulse[1])[0], (0, 250_000))
    expected = measured(samples)
    expected["pd_location"] += shift
    expected["phase_angle"] += 360 * 50 * shift / RATE
    shifted = measured(np.roll(samples, shift) + offset)
    pd.testing.assert_frame_equal(shifted, expected, rtol=1e-5, atol=0)
    assert len(expected) == 1
