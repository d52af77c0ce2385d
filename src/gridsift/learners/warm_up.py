"""Compiling on spare cores.

A process compiles one kernel at a time, but all share the cache on disk. Run as a program, this
module fits the learners that it is given on a small table.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
from joblib import cpu_count, effective_n_jobs

from gridsift.core.compiled import on_first_compiling
from gridsift.data.columns import Column
from gridsift.data.dataset import Dataset
from gridsift.learners.models import fit_model
from gridsift.learners.options import FitOptions

# In the order that a study needs them. It compiles what selects the columns itself, meanwhile.
_LATER = "multivariate", "rules", "network"


@contextmanager
def compiling_ahead(n_jobs: int | None) -> Iterator[None]:
    """If the block has to compile, let other processes compile the learners that it needs later."""
    n_spare = min(effective_n_jobs(n_jobs), cpu_count(), len(_LATER) + 1) - 1
    with ExitStack() as processes:

        def start() -> None:
            for first in range(n_spare):
                with suppress(OSError):  # it only saves time
                    process = processes.enter_context(_warming(_LATER[first::n_spare]))
                    processes.callback(process.terminate)

        with on_first_compiling(start):
            yield


def _warming(names: tuple[str, ...]) -> subprocess.Popen[bytes]:
    if not Path(sys.executable or "").name.lower().startswith("python"):
        raise OSError("Python is embedded in another program, which must not be started again.")
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *names],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def _small_table() -> Dataset:
    X = np.random.default_rng(0).random((90, 3))
    y = (X[:, 0] + X[:, 1] > 1).astype(np.intp) + (X[:, 2] > 0.7)
    return Dataset.unweighted(X, y, [Column(name) for name in "abc"], 3)


if __name__ == "__main__":
    for learner in sys.argv[1:]:
        fit_model(learner, _small_table(), FitOptions())
