"""Run gridsift beside each installed peer: ``python -m benchmarks [NAME...] [--data SHAPE]``.

Each module whose name starts with ``bench_`` has ``run(shapes)``, which yields comparisons and
figures.
"""

import argparse
import os
import platform
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import SHAPES, Comparison

NAMES = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)


def main():
    parser = argparse.ArgumentParser(description="Run gridsift beside each installed peer.")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
    parser.add_argument("--data", action="append", choices=SHAPES, help="all shapes by default")
    arguments = parser.parse_args()

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | Data | Peer | gridsift, s | Peer, s | Ratio | Answers |\n|" + "---|" * 7)
    figures = []
    for name in arguments.names or NAMES:
        for row in import_module(f"benchmarks.bench_{name}").run(arguments.data or list(SHAPES)):
            if isinstance(row, Comparison):
                times = f"{row.ours:.3g} | {row.theirs:.3g} | {row.theirs / row.ours:.1f}x"
                print(f"| {row.work} | {row.data} | {row.peer} | {times} | {row.agreement} |")
                sys.stdout.flush()
            else:
                figures.append(row)
    print("\n| Measurement | Result |\n|---|---|")
    for figure in figures:
        print(f"| {figure.work} | {figure.value} |")


main()
