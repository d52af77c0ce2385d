"""Start-up, prediction, and how the table commands grow from 100,000 rows to a million."""

import tempfile
from pathlib import Path

from benchmarks.commands import gridsift, python
from benchmarks.harness import Comparison, Figure, generated_table


def run(shapes):
    yield Figure("`gridsift --help`", f"{gridsift('--help', repeats=5).wall:.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        X, y = generated_table(1_000_000, 18, 4)
        small, tall, million = (folder / f"{rows}.csv" for rows in (20, 100_000, 1_000_000))
        for path in small, tall, million:
            X.round(6).assign(label=y).head(int(path.stem)).to_csv(path, index=False)
        del X, y

        model, quietly = folder / "study" / "model.json", ("--overwrite", "--quiet")
        commands = {
            "study": lambda table: ("study", table, "--out", model.parent, *quietly),
            "predict": lambda table: ("predict", model, table, "--out", folder / "p.csv", *quietly),
            "describe": lambda table: ("describe", table, "--quiet"),
            "transform": lambda table: ("transform", table, "--pca", 3, "--quiet"),
        }
        costs = {}
        for name, command in commands.items():
            less, costs[name] = gridsift(*command(tall)), gridsift(*command(million))
            growth = f"{costs[name].cpu / less.cpu:.1f}x the time of 100,000"
            yield Figure(f"`{name}`, 1,000,000 rows x 18", f"{costs[name]}; {growth}")

        copy = f"import pandas; pandas.read_csv({str(million)!r}).to_csv({str(folder / 'c.csv')!r})"
        peer = "pandas, reading and writing"
        copying = python("-c", copy).cpu
        yield Comparison("predict", "1,000,000 rows", peer, costs["predict"].cpu, copying, "")
        rules = folder / "rules.txt"
        rules.write_text("IF x1 > 0.5 AND x4 / x6 < 1 THEN c0\nIF x6 <= -1 THEN c1\nELSE c2\n")
        ours = gridsift("predict", rules, million, "--out", folder / "p.csv", *quietly)
        yield Comparison("predict by a rules file", "1,000,000 rows", peer, ours.cpu, copying, "")
        ours = gridsift(*commands["predict"](small), repeats=5)
        theirs = python("-c", "import sklearn", repeats=5)
        yield Comparison("predict", "20 rows", "importing scikit-learn", ours.cpu, theirs.cpu, "")
