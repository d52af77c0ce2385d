"""The multivariate tree: accuracy and size against the peers' table, and fit time against J48."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from benchmarks.harness import SHAPES, Comparison, Figure, timed
from benchmarks.tree_peers import j48
from gridsift import FeatureBuilder, MultivariateTreeClassifier
from tests.shared import SHARED, fixed_folds, real_table

TUNED_ON = (
    *("wine", "wdbc", "glass", "ionosphere", "segment", "waveform", "dry-bean"),
    *("grid-stability", "electrical-fault", "dga-china-dedup"),
)
OTHERS = "breast-cancer", "dga-355", "hypothyroid", "iris", "labor", "letter", "vote"
PEERS = "weka-j48", "c5.0", "stree", "random-forest-100"


def run(shapes):
    for shape in shapes:
        X, y = SHAPES[shape]()
        seconds, model = timed(partial(MultivariateTreeClassifier().fit, X, y), repeats=3)
        if result := j48(X, y):
            agreement = f"{model.get_n_leaves()} and {result[1]} leaves"
            yield Comparison(
                "Multivariate tree", shape, "Weka J48, warm", seconds, result[0], agreement
            )
    if SHARED.is_dir():
        yield from _accuracies(TUNED_ON, "the ten tables that the defaults were set on")
        yield from _accuracies(OTHERS, "seven other tables")
        model = make_pipeline(FeatureBuilder(), MultivariateTreeClassifier())
        yield Figure(
            "dga-china-dedup, built features", _shown(*_validated(model, "dga-china-dedup"))
        )


def _accuracies(tables, title):
    """Accuracy / leaves over the ten fixed folds. The last row has a geometric mean of leaves."""
    peers = pd.read_csv(SHARED / "reference" / "peers.csv", index_col=["table", "peer"])
    names = "multivariate", 'directions="pca"', *PEERS
    results = []
    for table in tables:
        models = (make_pipeline(MultivariateTreeClassifier(d)) for d in ("all", "pca"))
        ours = [_validated(model, table) for model in models]
        theirs = [peers.loc[(table, peer), ["mean_accuracy", "mean_leaves"]] for peer in PEERS]
        results.append(np.array([*ours, *theirs], dtype=float))
        yield Figure(f"{table}: accuracy / leaves", _line(names, results[-1]))
    accuracies, leaves = np.transpose(results)
    means = zip(accuracies.mean(axis=1), np.exp(np.log(leaves).mean(axis=1)), strict=True)
    yield Figure(f"Mean of {title}", _line(names, means))


def _validated(pipeline, table):
    X, y = real_table(table)
    scores = []
    for train, test in fixed_folds(y):
        pipeline.fit(X.iloc[train], y.iloc[train])
        scores.append((pipeline.score(X.iloc[test], y.iloc[test]), pipeline[-1].get_n_leaves()))
    return np.mean(scores, axis=0)


def _line(names, results):
    return "; ".join(f"{name} {_shown(*pair)}" for name, pair in zip(names, results, strict=True))


def _shown(accuracy, leaves):
    return f"{accuracy:.1%} / {leaves:.1f}"
