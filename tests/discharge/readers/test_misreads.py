"""Files that are easily read as something else."""

import numpy as np
import pytest
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from gridsift import InputError, extract_pulses, read_recording
from tests.discharge.signals import damped_sine
from tests.shared import SHARED, needs_shared

INPUTS = SHARED / "inputs" / "recordings"


@needs_shared
@pytest.mark.parametrize(
    ("name", "shape", "rate", "pulses", "finding"),
    [
        ("keysight-infiniium.mat", (1, 4000), 1e9, 4, None),
        ("peak-detect.isf", (1, 4000), 1e9, 4, None),
        ("last-byte-0a.isf", (1, 4000), 1e9, 4, None),
        ("picoscope-overrange.mat", (1, 4000), 1e9, 4, "over_range"),
        ("pulses-in-columns.mat", (50, 500), 1e9, 50, "in_columns"),
        ("struct-array.mat", (1, 4000), 1e9, 4, "channel"),
        ("records-appended.tdms", (8, 500), 1e9, 8, None),
        ("unclosed.tdms", (1, 5000), 1e8, 5, "cut_short"),
        ("no-x-column.lvm", (1, 4000), 1e6, 4, None),
    ],
)
def test_instruments_files(name, shape, rate, pulses, finding):
    recording = read_recording(INPUTS / name)
    found = extract_pulses(recording)
    assert (recording.samples.shape, recording.rate, len(found)) == (shape, rate, pulses)
    assert [each.kind for each in recording.findings] == [finding] * bool(finding)
    if finding == "over_range":
        assert found["clipped"].all()
    else:
        volts = 0.2 if name == "unclosed.tdms" else 0.5
        assert found["peak_voltage"].max() == pytest.approx(volts, abs=0.02)
    assert len(recording.channels) == 1 + (finding == "channel")


@pytest.mark.parametrize(
    ("form", "kind"),
    [("BN_FMT RP;BYT_NR 1", "u1"), ("BN_F RP;BYT_N 2;BYT_O LSB", "<u2"), ("BYT_N 2", ">i2")],
)
def test_isf_codes_of_each_kind_give_volts(tmp_path, form, kind):
    codes = np.array([128, 250, 3, 32, 10] * 4).astype(kind)
    head = f':WFMPRE:{form};WFID "Ch1; x";XINCR 2E-9;YMULT 0.01;YOFF 128;YZERO 1;:CURVE #2'
    (tmp_path / "a.isf").write_bytes(f"{head}{codes.nbytes}".encode() + codes.tobytes())
    recording = read_recording(tmp_path / "a.isf")
    np.testing.assert_allclose(recording.samples[0], (codes - 128.0) * 0.01 + 1)
    assert recording.rate == 5e8


@pytest.mark.parametrize(("step", "shape"), [(20_000, (3, 100)), (100, (1, 300))])
def test_tdms_records_are_parted_only_by_pauses(tmp_path, step, shape):
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        for n in range(3):
            start = np.datetime64("2020-01-01") + np.timedelta64(n * step, "us")
            stated = {"wf_increment": 1e-6, "wf_start_time": start, "wf_start_offset": 0.0}
            noise = np.random.default_rng(n).normal(size=100)
            writer.write_segment([ChannelObject("g", name, noise, stated) for name in "ab"])
    recording = read_recording(tmp_path / "a.tdms")
    assert recording.samples.shape == shape
    if len(recording.samples) > 1:
        np.testing.assert_allclose(recording.trigger_times, [0, 0.02, 0.04], atol=1e-8)


@pytest.mark.parametrize("count", [20, 400])
@pytest.mark.parametrize("turned", [False, True])
def test_segments_are_found_in_rows_or_in_columns(tmp_path, count, turned):
    noise = np.random.default_rng(0).normal(0, 0.01, (count, 300))
    segments = damped_sine(np.arange(300.0) - 60, 10, 12) + noise
    savemat(tmp_path / "a.mat", {"data": segments.T if turned else segments, "fs": 1e9})
    np.testing.assert_array_equal(read_recording(tmp_path / "a.mat").samples, segments)


@pytest.mark.parametrize("header", ["Time (us),CH1 (mV)\n", ""])
def test_a_word_in_the_first_time_cell_is_named(tmp_path, header):
    rows = "".join(f"{n}.5,{np.sin(n):.3f}\n" for n in range(1, 99))
    (tmp_path / "a.csv").write_text(f"{header}start,0.125\n{rows}", encoding="utf-8")
    with pytest.raises(InputError, match=f"line {1 + bool(header)}"):
        read_recording(tmp_path / "a.csv")


@pytest.mark.parametrize("header", ["Sample,CH1\n", "Model,DSO\n", ""])
def test_a_first_row_that_may_be_a_heading_or_a_sample_is_named(tmp_path, header):
    rows = "".join(f"{n}.5,{n * 37 % 100}\n" for n in range(1, 99))
    (tmp_path / "a.csv").write_text(f"{header}start,42\n{rows}", encoding="utf-8")
    (finding,) = read_recording(tmp_path / "a.csv").findings
    assert f"line {1 + bool(header)} starts with a word" in finding.message.en
