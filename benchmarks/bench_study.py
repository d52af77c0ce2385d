"""A whole study through the command line, imports and report included."""

import json
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from benchmarks import sklearn_study
from benchmarks.commands import gridsift
from benchmarks.harness import SHAPES, Comparison, Figure, timed


def run(shapes):
    with tempfile.TemporaryDirectory() as scratch:
        table, out = Path(scratch) / "table.csv", Path(scratch) / "out"

        def study(*options, **environment):
            command = "study", table, "--out", out, "--overwrite", "--quiet", *options
            return gridsift(*command, **environment)

        X, y = SHAPES["hypothyroid"]()
        X.assign(label=y).to_csv(table, index=False)
        study()  # compiles whatever is not cached yet
        for shape in (shape for shape in shapes if shape != "tall"):  # see bench_commands
            X, y = SHAPES[shape]()
            X.assign(label=y).to_csv(table, index=False)
            one = study("--jobs", 1)
            accuracy = json.loads((out / "study.json").read_bytes())["scores"]["forest"]["accuracy"]
            two = study("--jobs", 2)
            yield Figure(f"Study of {shape}", f"{one}; two cores {one.wall / two.wall:.2f}x one")

            if shape == "dry-bean":
                data = X.to_numpy(), pd.factorize(y)[0]
                seconds, theirs = timed(lambda data=data: sklearn_study.study(*data), repeats=1)
                agreement = f"forest {accuracy:.3f} and {theirs:.3f}"
                yield Comparison("Whole study", shape, "scikit-learn", one.cpu, seconds, agreement)
            if shape == "discharge":
                forest = RandomForestClassifier(10_000, random_state=0)
                seconds, _ = timed(lambda f=forest, X=X, y=y: f.fit(X, y), repeats=1)
                peer = "scikit-learn, one forest of 10,000 trees"
                yield Comparison("Whole study", shape, peer, one.cpu, seconds, "")
                for jobs, later in (1, one), (2, two):
                    first = study("--jobs", jobs, NUMBA_CACHE_DIR=f"{scratch}/cache{jobs}")
                    longer = f"{first.wall - later.wall:.1f} s longer than a later one"
                    yield Figure(f"A first study with --jobs {jobs}", longer)
