"""C4.5, grown and pruned, against J48 and C5.0."""

from functools import partial

from benchmarks.harness import SHAPES, Comparison, timed
from benchmarks.tree_peers import c50, j48
from gridsift import C45Classifier


def run(shapes):
    for shape in shapes:
        X, y = SHAPES[shape]()
        # In these units no two values are within J48's tolerance, so the trees must agree.
        X = X.apply(lambda cells: cells * 2.0**30 if cells.dtype.kind == "f" else cells)
        seconds, model = timed(partial(C45Classifier().fit, X, y), repeats=5)
        for name, peer in ("Weka J48, warm", j48), ("C5.0", c50):
            if result := peer(X, y):
                agreement = f"{model.get_n_leaves()} and {result[1]} leaves"
                yield Comparison(
                    "C4.5, grown and pruned", shape, name, seconds, result[0], agreement
                )
