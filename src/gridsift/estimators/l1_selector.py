"""Selecting the columns that enter the L1 path first."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Self

import numpy as np
from msgspec import Meta

from gridsift.data.dataset import Dataset
from gridsift.estimators.parameters import ColumnKeys, Count
from gridsift.estimators.selector import TableSelector
from gridsift.learners.logistic.design import Design
from gridsift.selection.l1_path import l1_path

_SHUFFLES = 99  # so that real classes beat them all by chance once in a hundred times
_SHUFFLED_ROWS = 2000  # enough to scale from, and it keeps the shuffles cheaper than the path


@dataclass(eq=False, repr=False)
class L1PathSelector(TableSelector):
    """Select the first columns to enter the L1 path of multinomial logistic regression.

    The objective is the mean log-loss plus the penalty times the sum of absolute weights.

    Parameters
    ----------
    n_features_to_select : int or None
        None keeps the columns that enter before the penalty falls to where noise would enter.
    n_penalties : int
    min_ratio : float
        The last penalty over the first, which is the least that keeps every column out.
    nominal : columns of numbers, by name or position, to treat as nominal.

    Attributes
    ----------
    penalties_ : (penalties,)
    coef_path_ : (penalties, classes, features)
        On standardized columns. A nominal column has a feature for each of its values.
    intercept_path_ : (penalties, classes)
    entry_order_ : the positions of the columns that enter, first to last.
    noise_penalty_ : the highest penalty at which a column enters once the classes are shuffled.
        Only if ``n_features_to_select`` is None.
    path_ : `L1Path`, which also has the features' names, the set of columns at each size, and
        the error in the optimality conditions at each penalty.
    """

    n_features_to_select: Count | None = None
    _: KW_ONLY
    n_penalties: Count = 100
    min_ratio: Annotated[float, Meta(gt=0, lt=1)] = 1e-3
    nominal: ColumnKeys = ()

    def fit(self, X: Any, y: Any) -> Self:
        """Follow the whole path on the rows x columns ``X`` and their classes ``y``."""
        data = self._training_data(X, y)
        size = self._wanted_size()
        self.path_ = path = l1_path(data, self.n_penalties, self.min_ratio)
        self.penalties_ = path.penalties
        self.coef_path_ = path.coefficients
        self.intercept_path_ = path.intercepts
        self.entry_order_ = path.entry_order
        if size is None:
            self.noise_penalty_ = _noise_penalty(data)
            # A noise column's gradient shrinks with the residuals, so with the root of the loss.
            noise = self.noise_penalty_ * np.sqrt(path.losses / (path.losses[0] or 1))
            above = np.logical_and.accumulate(path.penalties > noise * (1 + 1e-4))
            size = int(np.count_nonzero(above[path.entry_steps - 1]))
        self._keep(path.ranking[:size])
        return self


def _noise_penalty(data: Dataset) -> float:
    """The largest penalty of the path, at its highest over shuffles of the classes.

    A long table is sampled, since noise falls with the square root of the rows.
    """
    random, n_rows = np.random.default_rng(0), len(data.y)
    rows = random.permutation(n_rows)[:_SHUFFLED_ROWS]
    Z = Design.learn(data)[1][rows]
    Z = (Z - Z.mean(axis=0)).astype(np.float32)
    shuffles = random.permuted(np.tile(data.y[rows], (_SHUFFLES, 1)), axis=1)
    gradient = max(np.abs((shuffles == k) @ Z).max(initial=0) for k in range(data.n_classes))
    return float(gradient / np.sqrt(len(rows) * n_rows))
