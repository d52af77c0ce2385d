import numpy as np
import pytest

from gridsift import extract_pulses
from gridsift.discharge.simulator import SOURCES, simulate


@pytest.mark.parametrize("kind", SOURCES)
def test_simulated_pulses_are_found_with_their_phase(kind):
    recording, truth = simulate(kind, rate=2e7, cycles=6)
    table = extract_pulses(recording)
    gaps = np.diff(truth["pd_location"], prepend=-np.inf, append=np.inf) / recording.rate
    alone = np.minimum(gaps[:-1], gaps[1:]) > 6 * SOURCES[kind].decay
    truth = truth[alone & (truth["signal_to_noise"] > 10)]
    distance = np.abs(truth["pd_location"].to_numpy()[:, None] - table["pd_location"].to_numpy())
    assert np.mean((distance < 3 * SOURCES[kind].decay * recording.rate).sum(axis=1) == 1) >= 0.99
    error = table["phase_angle"].to_numpy()[distance.argmin(axis=1)] - truth["phase_angle"]
    assert np.abs((error + 180) % 360 - 180).max() < 1


def test_the_sources_have_their_patterns():
    def resultant(kind, harmonic):
        degrees = simulate(kind, rate=1e6, cycles=20)[1]["phase_angle"]
        return abs(np.exp(1j * harmonic * np.radians(degrees)).mean())

    assert resultant("corona", 1) > 0.9
    assert resultant("internal", 1) < 0.2 < 0.7 < resultant("internal", 2)
    assert max(resultant("interference", 1), resultant("interference", 2)) < 0.2


def test_a_seed_fixes_a_recording_and_recordings_vary():
    a, b, c = (simulate("surface", seed=seed, cycles=1)[0].samples for seed in (1, 1, 2))
    assert (np.array_equal(a, b), np.array_equal(a, c)) == (True, False)
