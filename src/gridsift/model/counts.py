"""From the class counts of a leaf or a rule to its probabilities."""

from collections.abc import Sequence

import numpy as np

from gridsift.core.language import Text
from gridsift.core.types import Floats

SMOOTHING_ROWS = 2.0
"""Imagined rows, spread evenly over the classes, that keep a small rule from being certain."""


def shares_of(counts: Floats, rows: Floats, smooth: bool) -> Floats:
    """``counts`` is rules x classes, and ``rows``, rules x 1, says how much evidence that is."""
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    if not smooth:
        return shares
    return (shares * rows + SMOOTHING_ROWS / counts.shape[1]) / (rows + SMOOTHING_ROWS)


def rows_per_weight(class_weights: Sequence[float] | Floats) -> Floats:
    """What turns weighted counts back into rows. A class of no weight has no counts."""
    return 1 / np.where(np.asarray(class_weights) > 0, class_weights, np.inf)


def rows_behind(counts: Floats, class_weights: Floats) -> list[float]:
    """The number of rows in each line of ``counts``, which holds weights by class."""
    return (counts * rows_per_weight(class_weights)).sum(axis=1).round(6).tolist()


def check_counts(counts: Sequence[float], rows: float, n_classes: int) -> None:
    sizes = (*counts, rows)
    if len(counts) != n_classes or min(sizes) < 0 or max(sizes) > 1e100:
        raise ValueError(Text("a node's counts do not fit its classes"))
