"""Reading and writing a million rows, beside pandas, which checks none of what gridsift does."""

import csv
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import python
from benchmarks.harness import Comparison, Figure, timed
from gridsift.data.statistics import describe
from gridsift.files.csv_output import write_csv
from gridsift.files.table import read_table

ROWS = 1_000_000
IMPORTS = "import pandas; from gridsift.files.table import read_table"


def measurements(rows):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.lognormal(size=(rows, 10)).round(6)).add_prefix("x")
    return table.assign(fault=random.choice(["corona", "surface", "floating"], rows))


def forms(table):
    """Each form's name, its table, and what pandas must be told of it."""
    chinese = table["fault"].map({"corona": "电晕", "surface": "沿面", "floating": "悬浮"})
    gaps = table.mask(np.random.default_rng(1).random(table.shape) < 0.01)
    yield "clean", table, {}, {}
    yield "Chinese labels", table.assign(fault=chinese), {}, {}
    european = {"sep": ";", "decimal": ","}
    yield "decimal commas", table, european, european
    yield "n/a in 1% of cells", gaps.assign(fault=table["fault"]), {"na_rep": "n/a"}, {}
    times = pd.date_range("2024", periods=len(table), freq="s", unit="us")
    log = table.iloc[:, :4].assign(time=times, fault=chinese)
    quoted = {"quoting": csv.QUOTE_ALL, "lineterminator": "\r\n", "encoding": "gbk"}
    yield "times, quotes, GBK", log, quoted, {"encoding": "gbk", "parse_dates": ["time"]}
    wide = np.random.default_rng(2).normal(size=(1000, 2000)).round(4)
    yield "wide", pd.DataFrame(wide).add_prefix("x"), {}, {}


def read_on_one_thread(path, **options):
    with path.open("rb") as stream:  # given a path, pandas starts threads
        return pd.read_csv(stream, **options)


def compare(work, data, peer, ours, theirs):
    (our_time, ours), (their_time, theirs) = timed(ours), timed(theirs)
    return Comparison(work, data, peer, our_time, their_time, "same" * ours.equals(theirs) or "no")


def peak_megabytes(reader, path):
    """What reading adds to the memory of a process."""
    reading = python("-c", f"{IMPORTS}; {reader}({str(path)!r})")
    return round(reading.megabytes - python("-c", IMPORTS).megabytes)


def run(shapes):
    table, size = measurements(ROWS), f"{ROWS:,} x 11"
    with tempfile.TemporaryDirectory() as folder:
        path, other = Path(folder, "table.csv"), Path(folder, "other.csv")
        for name, frame, writing, reading in forms(table):
            frame.to_csv(path, index=False, **writing)
            yield compare(
                "Read CSV",
                f"{len(frame):,} x {frame.shape[1]:,}, {name}",
                "pandas.read_csv",
                lambda: read_table(path),
                lambda reading=reading: read_on_one_thread(path, **reading),
            )
        ours, _ = timed(lambda: write_csv(table, path), 1)
        theirs, _ = timed(lambda: table.to_csv(other, index=False), 1)
        same = pd.read_csv(path).equals(pd.read_csv(other))
        yield Comparison("Write CSV", size, "pandas.to_csv", ours, theirs, "same" * same or "no")
        peaks = [peak_megabytes(reader, other) for reader in ("read_table", "pandas.read_csv")]
        yield Figure(f"Peak memory of reading CSV, {size}", "{} MB; pandas {} MB".format(*peaks))
    ours, figures = timed(lambda: describe(table), 2)
    numbers = table.drop(columns="fault")
    theirs, (means, *_) = timed(
        lambda: (numbers.mean(), table.describe(), table.mode(), numbers.skew(), numbers.kurt()), 2
    )
    same = np.allclose(figures["mean"].dropna(), means)
    yield Comparison("Describe", size, "pandas", ours, theirs, "same means" * same or "no")
