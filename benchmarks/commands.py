"""Timing a command in a process of its own, imports included. This needs a Unix."""

import os
import subprocess
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float

    def __str__(self):
        return f"{self.cpu:.3g} s of CPU, {self.megabytes:.0f} MB"


# A process inherits its parent's peak memory, so a small one stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)
"""


def python(*words, repeats=1, **environment):
    """The least cost of running Python with these arguments."""
    command = [sys.executable, "-c", _LAUNCHER, *map(str, words)]
    runs = (subprocess.check_output(command, env=os.environ | environment) for _ in range(repeats))
    return min((Cost(*map(float, run.split())) for run in runs), key=lambda cost: cost.wall)


def gridsift(*words, **options):
    return python("-m", "gridsift", *words, **options)
