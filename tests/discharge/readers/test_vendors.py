import struct
from pathlib import Path

import numpy as np
import pytest
from nptdms import ChannelObject, TdmsWriter

from gridsift import InputError, read_recording
from gridsift.discharge.readers.formats import BINARY
from tests.discharge.readers.exports import OTHER, VOLTS
from tests.shared import SHARED, needs_shared

SCOPES = SHARED / "data" / "scopes"
# The seconds between samples, the segments, their length and the channels.
REAL = {
    "tektronix/analog_waveform.csv": (40e-12, 1, 50_000, 1),
    "tektronix/analog_waveform.wfm": (40e-12, 1, 50_000, 1),
    "tektronix/analog_waveform.mat": (40e-12, 1, 50_000, 1),
    "tektronix/F0000CH1.CSV": (4e-3, 1, 2500, 1),
    "tektronix/tek0000_resaved.csv": (1e-3, 1, 10_000, 1),
    "tektronix/data1.isf": (1e-6, 1, 10_000, 1),
    "keysight/scope_0.csv": (1e-9, 1, 2000, 2),
    "keysight/agilent_1.bin": (500e-9, 1, 2000, 1),
    "keysight/agilent_3.bin": (0.5e-9, 1, 4000, 2),
    "keysight/keysight1.h5": (0.5e-9, 1, 100_000, 1),
    "lecroy/one_channel_LECROYWS4054HD.csv": (8e-9, 2, 1252, 1),
    "lecroy/pulse.trc": (1e-9, 1, 502, 1),
    "lecroy/pulse_sequence.trc": (1e-9, 20, 502, 1),
    "rigol/DS1054Z-A.csv": (0.5e-9, 1, 1200, 4),
    "rigol/DS1102E-D.csv": (2e-6, 1, 600, 2),
    "rigol/DS2072A-5.wfm": (1e-9, 1, 14_000, 2),
    "picoscope/Wellenform.csv": (1.28e-6, 1, 7817, 1),
    "picoscope/PicoScopeData.txt": (2.62144e-3, 1, 50, 2),
    "rohde/rs_rtp_02.Wfm.csv": (1.25e-6, 1, 4000, 2),
    "tdms/raw1.tdms": (20e-6, 1, 2000, 7),
}


@needs_shared
@pytest.mark.parametrize("name", REAL)
def test_real_files(name):
    found = read_recording(SCOPES / name, rate=8e5 if name.startswith("rohde") else None)
    assert 1 / found.rate == pytest.approx(REAL[name][0], rel=1e-9)
    assert (*found.samples.shape, len(found.channels)) == REAL[name][1:]
    assert (found.trigger_times is not None) == (len(found.samples) > 1)


@needs_shared
def test_one_capture_gives_the_same_volts_in_three_formats():
    csv, wfm, mat = (read_recording(SCOPES / name).samples for name in list(REAL)[:3])
    np.testing.assert_allclose([wfm, mat], [csv, csv], atol=1e-7)


@needs_shared
@pytest.mark.parametrize("name", [name for name in REAL if name.endswith(BINARY)])
def test_half_of_a_real_file_is_refused(name, tmp_path):
    data, cut = (SCOPES / name).read_bytes(), tmp_path / name.replace("/", "-")
    cut.write_bytes(data[: len(data) // 2])
    with pytest.raises(InputError, match="damaged"):
        read_recording(cut)


@pytest.mark.parametrize("suffix", BINARY)
def test_random_bytes_are_refused(suffix, tmp_path):
    (tmp_path / f"a{suffix}").write_bytes(np.random.default_rng(0).bytes(3000))
    with pytest.raises(InputError, match=rf"a\{suffix} is damaged"):
        read_recording(tmp_path / f"a{suffix}")


def test_keysight_bin_keeps_its_segments(tmp_path):
    body = b""
    for k, volts in enumerate([VOLTS, OTHER]):
        body += struct.pack("<5If3d2I", 140, 1, 1, 120, 1, 0, 0, 4e-9, 0, 2, 1)
        body += struct.pack("<56s16sdI", b"", b"3", k / 4, k + 1)
        body += struct.pack("<IHHI", 12, 1, 4, 480) + volts.astype("<f4").tobytes()
    (tmp_path / "a.bin").write_bytes(b"AG10" + struct.pack("<II", len(body) + 12, 2) + body)
    found = read_recording(tmp_path / "a.bin")
    np.testing.assert_allclose(found.samples, [VOLTS, OTHER], atol=1e-6)
    assert (found.channel, found.rate, found.trigger_times.tolist()) == ("CH3", 250e6, [0, 0.25])


def test_fast_frames_keep_their_trigger_times():
    # Written by Tektronix's tm_data_types, from these codes, a step of 1 mV and an offset of 0.5 V.
    found = read_recording(Path(__file__).with_name("three-frames.wfm"))
    np.testing.assert_allclose(found.samples, 0.5 + np.arange(-60, 60).reshape(3, 40) / 1000)
    assert (found.rate, found.trigger_times.tolist()) == (1e9, [0, 0.75, 1.5])


def test_tdms_gives_volts_and_passes_over_its_time_channel(tmp_path):
    time = ChannelObject("g", "Time", np.arange(120) * 4e-9)
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([time, ChannelObject("g", "pd", VOLTS * 1e3, {"unit_string": "mV"})])
    found = read_recording(tmp_path / "a.tdms")
    np.testing.assert_allclose(found.samples, [VOLTS])
    assert (found.channels, found.rate) == (("pd",), 250e6)
