"""Timing a command in a process of its own, imports included. This needs a Unix."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float

    def __str__(self):
        return f"{self.cpu:.3g} s of CPU, {self.megabytes:.0f} MB"


def python(*words, repeats=1, **environment):
    """The least cost of running Python with these arguments."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        command = [sys.executable, *map(str, words)]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, env=os.environ | environment
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{command} failed")
        wall = time.perf_counter() - start
        costs.append(Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024))
    return min(costs, key=lambda cost: cost.wall)


def gridsift(*words, **options):
    return python("-m", "gridsift", *words, **options)
