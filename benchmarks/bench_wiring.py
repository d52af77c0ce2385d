"""Reading and recognising grid models: speed beside pypowsybl, memory, and agreement."""

import bz2
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Comparison, Figure, timed
from gridsift.api.wiring import Wiring
from gridsift.grid.generator.yards import generate_yards
from gridsift.grid.readers import read_grid
from gridsift.grid.recognizer import WiringRecognizer
from gridsift.grid.sample import write_cime
from gridsift.grid.schemes import SCHEMES
from tests.grid.yards import DUMP, GRIDS, INPUTS, JANUARY, agreement, grid_of, labels_for, named

LEFT_OUT = ("double_bus_bypass", "breaker_and_half", "ring", "outer_bridge", "single_bus_sect")
_PEAK = """
import re, sys, time
from gridsift.cli.main import main
main(sys.argv[1:], standalone_mode=False)
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024)
print(time.process_time())
"""


def run(shapes):
    recognizer = WiringRecognizer.default()
    if GRIDS.is_dir():
        yield from _real_models(recognizer)
    yards = {scheme: list(generate_yards(scheme, 1000, seed=2027)) for scheme in SCHEMES}
    tables = {scheme: recognizer.recognize(grid_of(yards[scheme])) for scheme in SCHEMES}
    right = {scheme: np.mean(table["scheme"] == scheme) for scheme, table in tables.items()}
    worst = min(right, key=right.get)
    yield Figure(
        "Right on 22,000 freshly generated yards",
        f"{np.mean(list(right.values())):.2%}; lowest {right[worst]:.1%} ({worst})",
    )
    wrong = pd.concat(table[table["scheme"] != scheme] for scheme, table in tables.items())
    yield Figure(
        "Of the wrong ones, below a probability of 0.9",
        f"{(wrong['probability'] < 0.9).sum()} of {len(wrong)}",
    )
    for scheme in LEFT_OUT:
        without = WiringRecognizer.train([other for other in SCHEMES if other != scheme])
        unknown = np.mean(named(without, yards[scheme]) == "unknown")
        taught = without.learn(*labels_for(yards[scheme][:3], scheme), widen=True)
        learned = np.mean(named(taught, yards[scheme][3:]) == scheme)
        lost = sum(
            np.sum((named(without, some) == other) & (named(taught, some) != other))
            for other in without.schemes
            for some in [yards[other][:200]]
        )
        yield Figure(
            f"{scheme} left out, then taught by three examples",
            f"{unknown:.1%} unknown, then {learned:.1%} named; {lost} of 4,200 others lost",
        )
    if sys.platform == "linux":
        yield from map(_large_model, (1000, 5000))


def _real_models(recognizer):
    for file in (DUMP, JANUARY):
        agreeing, total = agreement(recognizer, file)
        yield Figure(f"Agreement with the sure labels of {file}", f"{agreeing} of {total}")
    labels = dict(pd.read_csv(INPUTS / "textbook-labels.csv").to_numpy())
    table = recognizer.recognize(read_grid(INPUTS / "textbook.CIME"))
    right = (table["scheme"] == table["level_id"].map(labels)).sum()
    yield Figure("Agreement with the labels of the textbook yards", f"{right} of {len(labels)}")
    report = Wiring(read_grid(GRIDS / JANUARY), recognizer, JANUARY).report()
    yield Figure("The French model's report", f"{len(report.encode()) / 1e6:.1f} MB")
    if find_spec("pypowsybl"):
        with tempfile.TemporaryDirectory() as folder:
            unpacked = Path(folder, "french.xiidm")
            unpacked.write_bytes(bz2.decompress((GRIDS / JANUARY).read_bytes()))
            yield _beside_pypowsybl(recognizer, "French grid, as bzip2", GRIDS / JANUARY)
            yield _beside_pypowsybl(recognizer, "French grid, unpacked", unpacked)
        yield _beside_pypowsybl(recognizer, "CGMES", GRIDS / "cgmes/cgmes3_MiniGrid.zip")


def _beside_pypowsybl(recognizer, name, path):
    import pypowsybl

    ours, table = timed(lambda: recognizer.recognize(read_grid(path)))
    theirs, network = timed(lambda: pypowsybl.network.load(path))
    levels = f"{len(table)} and {len(network.get_voltage_levels())} voltage levels"
    return Comparison("Read and recognise", name, "pypowsybl, load", ours, theirs, levels)


def _large_model(designs):
    """Levels that are listed alike are drawn once, so the number of designs matters."""
    kinds = {220: "double_bus", 110: "double_bus_bypass", 35: "single_bus_sect"}
    yards = {scheme: list(generate_yards(scheme, designs, seed=2027)) for scheme in kinds.values()}
    levels = (
        (f"Station{n}", kv, yards[scheme][n % designs])
        for n in range(5000)
        for kv, scheme in kinds.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.CIME")
        write_cime(model, levels)
        command = [sys.executable, "-c", _PEAK, "wiring", model, "--out", Path(folder, "out")]
        command += ["--jobs", "1"]
        output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
        megabytes, seconds = map(float, output.split()[-2:])
        size = f"{model.stat().st_size / 1e6:.0f} MB"
    return Figure(
        f"gridsift wiring on a CIM/E model of 5,000 stations of {designs:,} designs ({size})",
        f"{megabytes:.0f} MB at the peak, {seconds:.1f} s",
    )
