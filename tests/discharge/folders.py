"""Small folders of recordings."""

from pathlib import Path

import numpy as np

from gridsift.discharge.simulator import simulate

QUICK = ("--trees", 30, "--folds", 3, "--max-columns", 3, "--model", "c45", "--jobs", 1)


def write_folder(folder, kinds=("corona", "internal"), each=3, labels=None):
    """One sub-folder of ``.npy`` files at 1 MS/s for each kind."""
    for kind, label in zip(kinds, labels or kinds, strict=True):
        Path(folder, label).mkdir(parents=True)
        for n in range(each):
            recording, _ = simulate(kind, seed=n, rate=1e6, cycles=1.5)
            np.save(Path(folder, label, f"{n}.npy"), recording.samples[0])
    return Path(folder)


def write_text(path, kind, rate=1e6, seed=9):
    """A scope's CSV with the test voltage first."""
    recording, _ = simulate(kind, seed=seed, rate=rate, cycles=1.3)
    times = np.arange(recording.samples.size) / rate
    table = np.c_[times, recording.voltage[0], recording.samples[0]]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, table, "%.7g", ",", header="T,CH1,CH2", comments="")
