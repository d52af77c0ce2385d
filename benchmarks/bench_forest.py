"""The forest, with out-of-bag permutation importance, beside ranger and two peers' fit alone."""

import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from benchmarks.harness import SHAPES, Comparison, Figure, timed
from gridsift import ForestClassifier

TREES = {"tall": 30, "wide": 500, "discharge": 500, "hypothyroid": 500}  # others have 200

RANGER = """
arguments <- commandArgs(TRUE)
if (!requireNamespace("ranger", quietly = TRUE)) quit()
table <- read.csv(arguments[1], stringsAsFactors = TRUE, encoding = "UTF-8")
last <- ncol(table)
seconds <- system.time(forest <- ranger::ranger(
  x = table[-last], y = factor(table[[last]]), num.trees = as.integer(arguments[2]),
  importance = "permutation", num.threads = 1, seed = 1, verbose = FALSE))
cat(seconds[["user.self"]] + seconds[["sys.self"]], 1 - forest$prediction.error)
"""

MEMORY = """
import re
from pathlib import Path
from benchmarks.harness import SHAPES
from gridsift import ForestSelector
ForestSelector(n_estimators=10_000, n_jobs=-1).fit(*SHAPES["dry-bean"]())
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def run(shapes):
    for shape in shapes:
        yield from compare(shape)
    if "dry-bean" in shapes:
        yield two_cores()
        if sys.platform == "linux":
            megabytes = int(subprocess.check_output([sys.executable, "-c", MEMORY])) / 1024
            yield Figure(
                "Peak memory, importance from 10,000 trees on dry-bean", f"{megabytes:.0f} MB"
            )


def compare(shape):
    X, y = SHAPES[shape]()
    n_trees = TREES.get(shape, 200)
    work = f"Forest of {n_trees} trees, with importance"
    ours, forest = timed(lambda: ForestClassifier(n_trees, random_state=0).fit(X, y))

    def beside(peer, seconds, accuracy):
        agreement = f"out-of-bag accuracy {forest.oob_score_:.3f}, {accuracy:.3f}"
        return Comparison(work, shape, peer, ours, seconds, agreement)

    numbers = X.apply(as_numbers)
    peer = RandomForestClassifier(n_trees, random_state=0)
    seconds, _ = timed(lambda: peer.fit(numbers, y), repeats=1)
    with warnings.catch_warnings(action="ignore"):  # this only adds the score, and grows no trees
        peer.set_params(oob_score=True, warm_start=True).fit(numbers, y)
    yield beside("scikit-learn, the fit alone", seconds, peer.oob_score_)
    if find_spec("sklearnex"):
        yield beside("oneDAL, the fit alone", *one_dal(numbers, y, n_trees))
    if figures := ranger(numbers, y, n_trees):
        yield beside("ranger", *figures)


def as_numbers(cells):
    return cells if cells.dtype.kind in "if" else pd.Series(pd.factorize(cells)[0], cells.index)


def one_dal(X, y, n_trees):
    """oneDAL's CPU seconds and out-of-bag accuracy. Missing values would make it fall back."""
    from sklearnex.ensemble import RandomForestClassifier as IntelForest

    X, peer = filled(X), IntelForest(n_trees, random_state=0, n_jobs=1)
    seconds, _ = timed(lambda: peer.fit(X, y), repeats=2)
    with warnings.catch_warnings(action="ignore"):  # that some rows have no score
        return seconds, peer.set_params(oob_score=True).fit(X, y).oob_score_


def filled(X):
    return X.fillna(X.median().fillna(0))


def ranger(X, y, n_trees):
    """ranger's CPU seconds and out-of-bag accuracy. Older releases take no missing values."""
    if not shutil.which("Rscript"):
        return []
    with tempfile.TemporaryDirectory() as folder:
        table, script = Path(folder, "table.csv"), Path(folder, "forest.R")
        pd.concat([filled(X), y], axis=1).to_csv(table, index=False)
        script.write_text(RANGER, encoding="utf-8")
        printed = subprocess.check_output(["Rscript", script, table, str(n_trees)])
    return list(map(float, printed.split()))


def two_cores():
    X, y = SHAPES["dry-bean"]()

    def seconds(n_jobs):
        start = time.perf_counter()
        ForestClassifier(500, random_state=0, n_jobs=n_jobs).fit(X, y)
        return time.perf_counter() - start

    one, two = (min(seconds(n_jobs) for _ in range(3)) for n_jobs in (1, 2))
    return Figure("Two cores against one, 500 trees on dry-bean", f"{one / two:.2f}x")
