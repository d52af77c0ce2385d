"""Detection and features beside NumPy, and the memory for a record of a billion samples."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import commands
from benchmarks.harness import Comparison, Figure, timed
from gridsift.discharge.batch import extract_all
from gridsift.discharge.detection import detect
from gridsift.discharge.features import measure
from gridsift.discharge.recording import Recording
from gridsift.discharge.trace import Trace, read_only
from gridsift.model.extraction import PulseSettings
from tests.discharge.signals import damped_sine, numpy_features, train

RATE = 1e8


def run(shapes):
    yield long_record()  # first: a child's peak memory starts from its parent's
    yield from features()
    for count in (100, 1000):
        yield detection(count)
    yield matrices()


def features(count=10_000, length=500):
    random, t = np.random.default_rng(0), np.arange(length) - 100.0
    decays, periods = random.uniform(20, 80, (2, count, 1))
    windows = damped_sine(t, decays, periods) + random.normal(0, 0.002, (count, length))
    starts, zeros = np.arange(count) * length, np.zeros(count)

    def gridsift():
        peaks = starts + np.abs(windows).argmax(axis=1)
        flat = read_only(windows.ravel())
        return measure(flat, starts, starts + length, peaks, zeros, zeros, RATE)

    ours, found = timed(gridsift)
    for padding, peer in ((8, "NumPy in batches"), (1, "NumPy, with an unpadded spectrum")):
        theirs, parts = timed(
            lambda padding=padding: [
                numpy_features(part, RATE, padding) for part in np.split(windows, count // 200)
            ]
        )
        differences = {
            name: np.median(np.abs(np.concatenate([p[name] for p in parts]) / found[name] - 1))
            for name in parts[0]
        }
        worst = max(differences, key=differences.get)
        agreement = f"at most {differences[worst]:.2%} apart ({worst}, median)"
        yield Comparison("Pulse features", f"{count:,} x {length}", peer, ours, theirs, agreement)


def detection(count, spacing=20_000):
    samples, _ = train(damped_sine, np.geomspace(10, 100, count), spacing)

    def gridsift():
        trace = Trace(Recording(samples, RATE), PulseSettings())
        return sum(len(events.peak) for events in detect(trace, PulseSettings()))

    def numpy():
        deviation = np.abs(samples - np.median(samples))
        crossings = np.flatnonzero(deviation > 6 * np.median(deviation) / 0.6745)
        return 1 + np.count_nonzero(np.diff(crossings) > 200)

    (ours, found), (theirs, expected) = timed(gridsift, 5), timed(numpy)
    data, agreement = f"{len(samples):,} samples", f"{found} and {expected} pulses"
    return Comparison("Detection", data, "NumPy's median and threshold", ours, theirs, agreement)


def matrices(count=600):
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{n}_PRPD.csv") for n in range(count)]
        for file in files:
            np.savetxt(file, random.poisson(0.1, (100, 128)), "%d", ",")
        ours, batch = timed(lambda: extract_all([Path(folder)], {}, 1), 1)
        theirs, frames = timed(lambda: [pd.read_csv(file, header=None) for file in files], 1)
    counts = f"{batch.table['count'].sum():,.0f} and {np.sum(frames):,} pulses"
    return Comparison("PRPD matrices", f"{count} files", "pandas, read alone", ours, theirs, counts)


def long_record(length=10**9):
    piece = train(damped_sine, np.geomspace(40, 110, 999), 10_000, noise=3)[0].round().astype("i1")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.npy")
        with path.open("wb") as file:
            header = {"descr": "|i1", "fortran_order": False, "shape": (length,)}
            np.lib.format.write_array_header_1_0(file, header)
            for _ in range(length // len(piece)):
                piece.tofile(file)
        cost = commands.gridsift("pulses", path, "--rate", RATE, "--out", Path(folder, "out"))
        found = len(pd.read_csv(Path(folder, "out", "pulses.csv")))
    planted = length // len(piece) * 999
    return Figure(f"pulses on {length:,} samples", f"{cost}; {found:,} of {planted:,} pulses")
