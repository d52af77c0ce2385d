"""The rule list: accuracy and terms beside Weka's JRip and PART, fit time, and its report."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import Comparison, Figure, generated_table, timed
from benchmarks.tree_peers import weka
from gridsift import RuleListClassifier, evaluate, run_study
from gridsift.report.rule_workbook import write_rule_workbook
from tests.shared import SHARED, real_table

TUNED_ON = (
    *("wine", "wdbc", "glass", "ionosphere", "segment", "waveform", "dry-bean"),
    *("grid-stability", "dga-china-dedup", "dga-355", "2C4KPdNoise"),
)
OTHERS = (
    *("breast-cancer", "hypothyroid", "iris", "labor", "vote", "letter", "electrical-fault"),
    *("ai4i2020", "pv-faults"),
)
NAMES = "list", "without sums", "JRip", "PART"


def run(shapes):
    if SHARED.is_dir():
        for name in "dry-bean", "waveform", "grid-stability":
            X, y = real_table(name)
            seconds, model = timed(partial(RuleListClassifier().fit, X, y))
            if result := weka("WekaRules.java", X, y, "time"):
                terms = f"{model.n_terms_} and {result[1]} terms"
                yield Comparison("Rule list", name, "Weka JRip, warm", seconds, result[0], terms)
        yield from _files("2C4KPdNoise")
        yield from _accuracies(TUNED_ON, _recorded_peers, "the eleven tables of the tuning")
        yield from _accuracies(OTHERS, _weka_peers, "nine other tables")
    for n_rows in 300, 1000, 3000, 10_000, 100_000, 1_000_000:
        seconds, _ = timed(partial(RuleListClassifier().fit, *generated_table(n_rows, 12, 4)), 2)
        yield Figure(f"Rule list, {n_rows:,} rows x 12 columns", f"{seconds:.2f} s")


def _files(name):
    """Each is written once, so it pays for its imports and templates as a command does."""
    table = SHARED / "data" / "tables" / f"{name}.csv"
    study = run_study(table, n_jobs=1)
    check, rules = evaluate(study.model, table), study.model.rules()
    with TemporaryDirectory() as folder:
        for work, write in {
            "a study's files": partial(study.save, Path(folder, "study")),
            "an evaluation's files next": partial(check.save, Path(folder, "check")),
            "the rule workbook": partial(write_rule_workbook, rules, Path(folder, "r.xlsx"), "en"),
        }.items():
            yield Figure(f"Writing {work}, {name}", f"{timed(write, 1)[0]:.2f} s")


def _table(name):
    field = SHARED / "data" / "field"
    if name == "ai4i2020":  # without its identifiers, and the five flags that name the failure
        table = pd.read_csv(field / "ai4i2020.csv").loc[:, "Type":"Machine failure"]
    elif name == "pv-faults":
        table = pd.read_csv(field / "pv-faults.csv")
    else:
        return real_table(name)
    return table.iloc[:, :-1], table.iloc[:, -1]


def _accuracies(tables, peers, title):
    """Accuracy / terms over five fixed folds. The last row has a geometric mean of terms."""
    results = []
    for name in tables:
        ours = [_validated(RuleListClassifier(max_sums=n), *_table(name)) for n in (3, 0)]
        results.append([*ours, *peers(name)])
        yield Figure(f"{name}: accuracy / terms", _line(results[-1]))
    accuracies, terms = np.transpose(results)
    means = zip(accuracies.mean(axis=1), np.exp(np.log(terms).mean(axis=1)), strict=True)
    yield Figure(f"Mean of {title}", _line(means))


def _validated(model, X, y):
    folds, scores = y.groupby(y).cumcount() % 5, []
    for fold in range(5):
        model.fit(X[folds != fold], y[folds != fold])
        scores.append((model.score(X[folds == fold], y[folds == fold]), model.n_terms_))
    return np.mean(scores, axis=0)


def _recorded_peers(name):
    peers = pd.read_csv(SHARED / "reference" / "rule-peers.csv", index_col=["table", "peer"])
    return [peers.loc[name, peer].tolist() for peer in ("weka-jrip", "weka-part")]


def _weka_peers(name):
    absent = np.nan, np.nan
    return [weka("WekaRules.java", *_table(name), peer) or absent for peer in NAMES[2:]]


def _line(results):
    pairs = zip(NAMES, results, strict=True)
    return "; ".join(f"{name} {accuracy:.1%} / {terms:.1f}" for name, (accuracy, terms) in pairs)
