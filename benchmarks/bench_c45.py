"""C4.5, grown and pruned, against J48 and C5.0."""

from functools import partial

import pandas as pd

from benchmarks.harness import SHAPES, Comparison, timed
from benchmarks.tree_peers import c50, j48
from gridsift import C45Classifier
from gridsift.data.columns import learn_columns
from gridsift.data.dataset import Dataset
from gridsift.learners.c45.algorithm import grow_c45


def run(shapes):
    for shape in shapes:
        X, y = SHAPES[shape]()
        # In these units no two values are within J48's tolerance, so the trees must agree.
        X = X.apply(lambda cells: cells * 2.0**30 if cells.dtype.kind == "f" else cells)
        seconds, model = timed(partial(C45Classifier().fit, X, y), repeats=5)
        # The peers' clocks start once they have coded the table, so ours is also given from there.
        columns, cells = learn_columns(X)
        classes, labels = pd.factorize(y, sort=True)
        data = Dataset.unweighted(cells, classes, columns, len(labels))
        coded, _ = timed(lambda data=data: grow_c45(data).pruned(), repeats=5)
        works = {"C4.5, from a frame": seconds, "C4.5, from a coded table": coded}
        for name, peer in ("Weka J48, warm", j48), ("C5.0", c50):
            if result := peer(X, y):
                agreement = f"{model.get_n_leaves()} and {result[1]} leaves"
                for work, ours in works.items():
                    yield Comparison(work, shape, name, ours, result[0], agreement)
