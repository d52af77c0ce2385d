import sys

import h5py
import numpy as np
import pytest
from scipy.io import savemat, wavfile

from gridsift import InputError, extract_pulses, read_recording
from tests.discharge.readers.exports import OTHER, TIMES, VOLTS
from tests.discharge.signals import gaussian, train


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (VOLTS, [VOLTS]),
        (VOLTS[:, None], [VOLTS]),
        (np.array([VOLTS, OTHER], ">f8"), [VOLTS, OTHER]),
        (np.asfortranarray([VOLTS, OTHER]), [VOLTS, OTHER]),
        (np.c_[TIMES, VOLTS], [VOLTS]),
        (np.rec.fromarrays([TIMES, VOLTS], names="time,u"), [VOLTS]),
    ],
)
def test_npy_is_segments_by_samples(tmp_path, array, expected):
    np.save(tmp_path / "a.npy", array)
    recording = read_recording(tmp_path / "a.npy", rate=250e6)
    np.testing.assert_array_equal(recording.samples, expected)
    last = len(expected) - 1
    np.testing.assert_array_equal(
        recording.stretch(range(last, last + 1), 5, 9)[0], expected[-1][5:9]
    )


def test_a_part_of_a_mapped_record_is_read_as_that_part(tmp_path):
    samples, starts = train(gaussian, [50, 50], 2000)
    np.save(tmp_path / "a.npy", samples)
    recording = read_recording(tmp_path / "a.npy", rate=1e9)
    recording.samples = recording.samples[:, 2000:]
    assert extract_pulses(recording)["pd_location"].tolist() == pytest.approx(
        [starts[1] - 2000], abs=4
    )


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.array([{"a": 1}, None]), "damaged"),
        (np.zeros(0), "no samples"),
        (np.zeros(50, complex), "complex"),
        (np.zeros((3, 4, 50)), "segments x samples"),
    ],
)
def test_other_arrays_are_refused(tmp_path, array, words):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=words):
        read_recording(tmp_path / "a.npy", rate=1)


@pytest.mark.parametrize(
    ("kind", "zero", "full"), [("i2", 0, 2**15), ("u1", 128, 128), ("f4", 0, 1)]
)
def test_wav_has_a_full_scale_of_one(tmp_path, kind, zero, full):
    wavfile.write(tmp_path / "a.wav", 96_000, (np.c_[VOLTS, -VOLTS] * full + zero).astype(kind))
    recording = read_recording(tmp_path / "a.wav", channel=2)
    np.testing.assert_allclose(recording.samples, [-VOLTS], atol=0.008)
    assert recording.rate == 96_000


@pytest.mark.parametrize(
    "variables",
    [
        {"x": VOLTS, "Fs": 250e6, "gains": [1, 5, 2], "note": "text"},
        {"t": TIMES, "u": VOLTS[:, None]},
        {"A": VOLTS, "Tinterval": 4e-9, "Length": 120},
        {"Channel_1": {"Data": VOLTS, "XInc": 4e-9}, "other": {"XInc": 1.0}},
        {"both": np.c_[TIMES, VOLTS]},
    ],
)
def test_mat_has_one_signal_and_its_rate(tmp_path, variables):
    savemat(tmp_path / "a.mat", variables)
    recording = read_recording(tmp_path / "a.mat")
    np.testing.assert_array_equal(recording.samples, [VOLTS])
    assert recording.rate == 250e6


def test_several_variables_are_listed(tmp_path):
    savemat(tmp_path / "a.mat", {"first": VOLTS, "second": OTHER})
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["first"], file["second"] = VOLTS, OTHER
    for name in ("a.mat", "a.h5"):
        with pytest.raises(InputError, match=r"'first', 'second'.*--channel"):
            read_recording(tmp_path / name, rate=1)
        assert read_recording(tmp_path / name, rate=1, channel="Second").samples[0, 0] == OTHER[0]


def test_mat_of_version_7_3_is_transposed(tmp_path):
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["x"], file["fs"] = np.c_[VOLTS, OTHER], [[1e6]]
    with (tmp_path / "a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    recording = read_recording(tmp_path / "a.mat")
    assert (recording.samples.tolist(), recording.rate) == ([list(VOLTS), list(OTHER)], 1e6)


def test_keysight_h5_has_scaled_segments(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["FileType/KeysightH5FileType"] = "Keysight Waveform"
        group = file.create_group("Waveforms/Channel 2")
        group.attrs.update(XInc=1e-9, YInc=0.5, YOrg=1.0)
        for k in range(12):
            group[f"Channel 2 Seg{k + 1}Data"] = np.full(50, k, "i2")
            group[f"Channel 2 Seg{k + 1}Data"].attrs["SegmentedTimeTag"] = k / 10
    recording = read_recording(tmp_path / "a.h5", channel="CH2")
    np.testing.assert_allclose(recording.samples[:, 0], 1 + np.arange(12) / 2)
    np.testing.assert_allclose(recording.trigger_times, np.arange(12) / 10)


def test_a_missing_reader_names_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    (tmp_path / "a.h5").write_bytes(b"x")
    with pytest.raises(InputError, match=r"pip install .*\[scopes\]"):
        read_recording(tmp_path / "a.h5")


def test_an_npz_is_read_like_a_mat_file(tmp_path):
    samples = np.random.default_rng(0).normal(size=100)
    np.savez_compressed(tmp_path / "a.npz", signal=samples, fs=2e6)
    recording = read_recording(tmp_path / "a.npz")
    assert (recording.rate, recording.samples[0].tolist()) == (2e6, samples.tolist())
