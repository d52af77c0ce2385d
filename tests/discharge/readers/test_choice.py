import numpy as np
import pytest

from gridsift import InputError, read_recording

T = np.arange(3000) / 50_000
MAINS = 3 * np.sin(2 * np.pi * 50 * T)
NOISE = np.random.default_rng(0).normal(0, 0.02, (2, 3000))


@pytest.fixture
def read(tmp_path):
    def read(*channels, **options):
        names = ",".join(["TIME", *(f"CH{n + 1}" for n in range(len(channels)))])
        table = np.column_stack([T, *channels])
        np.savetxt(tmp_path / "a.csv", table, delimiter=",", header=names, comments="")
        return read_recording(tmp_path / "a.csv", **options)

    return read


def test_the_mains_sine_gives_the_phase_and_the_next_channel_the_pulses(read):
    found = read(MAINS, *NOISE)
    assert (found.channel, found.phase_channel) == ("CH2", "CH1")
    assert "'CH2' of 'CH1', 'CH2', 'CH3'" in found.findings[0].message.en


def test_a_signal_with_hum_is_not_the_mains(read):
    assert read(MAINS / 15 + NOISE[0], MAINS + NOISE[1]).channel == "CH1"
    assert read(MAINS + NOISE[1], MAINS / 15 + NOISE[0]).channel == "CH2"
    assert read(MAINS).channel == "CH1"


@pytest.mark.parametrize("name", ["CH2", "ch2", "2", 2, "Channel 2"])
def test_channels_are_found_as_people_name_them(read, name):
    np.testing.assert_array_equal(read(*NOISE, channel=name).samples[0], NOISE[1])
    assert read(*NOISE, phase_channel=name).channel == "CH1"


def test_an_unknown_channel_lists_the_others(read):
    with pytest.raises(InputError, match=r"no channel 'CH9'.*'CH1', 'CH2'"):
        read(*NOISE, channel="CH9")


def test_a_rate_that_contradicts_the_file_is_pointed_out(read):
    found = read(NOISE[0], rate=1e6)
    assert (found.rate, found.findings[0].kind) == (1e6, "rate_overridden")
