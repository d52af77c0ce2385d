"""What every benchmark shares: its inputs, its clock and its row of results."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from tests.shared import real_table


@dataclass(frozen=True)
class Comparison:
    """gridsift beside one peer: their CPU seconds, and how far their answers agree."""

    work: str
    data: str
    peer: str
    ours: float
    theirs: float
    agreement: str


@dataclass(frozen=True)
class Figure:
    """A measurement that has no peer, such as peak memory or an accuracy."""

    work: str
    value: str


def timed(work, repeats=3):
    """The least CPU time of ``work`` on one thread, and its result. A first call may compile."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            result = work()
            times.append(time.process_time() - start)
    return min(times), result


def generated_table(n_rows, n_columns, n_classes, seed=0):
    X, y = make_classification(
        n_rows, n_columns, n_informative=8, n_redundant=2, n_classes=n_classes, random_state=seed
    )
    return pd.DataFrame(X).add_prefix("x"), pd.Series(np.char.add("c", y.astype(str)), name="class")


SHAPES = {
    "dry-bean": lambda: real_table("dry-bean"),
    "discharge": lambda: real_table("2C4KPdNoise"),
    "letter": lambda: real_table("letter"),
    "hypothyroid": lambda: real_table("hypothyroid"),
    "tall": lambda: generated_table(100_000, 18, 4),
    "wide": lambda: generated_table(500, 2_000, 3),
}
