"""What the estimators that draw rows at random share."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from gridsift.prepare.dataset import Dataset

_FEWEST_VALUES = 8
_MOST_COPIES = 5


def seed_of(random_state: Any) -> int:
    """Turn scikit-learn's ``random_state`` into a seed."""
    return int(check_random_state(random_state).randint(1 << 31, dtype=np.int64))


def merge_copies(data: Dataset) -> Dataset:
    """Sort the rows, and join equal ones into one with their summed weight.

    A weight of 2 then equals a repeated row, and no copy vouches for its original in an out-of-bag
    or validation score. Where no column tells most rows apart, or the average row has many copies,
    equal rows are separate observations, and the table stays as it is.
    """
    n_rows = len(data.y)
    values = np.sort(data.X.T)
    variety = np.count_nonzero(values[:, 1:] > values[:, :-1], axis=1) + 1
    del values
    finest = data.X[:, variety.argmax()]
    order = np.argsort(finest, kind="stable")
    tied = ~(np.diff(finest[order]) > 0)
    among = np.flatnonzero(np.append(tied, False) | np.append(False, tied))
    rows = order[among]
    cells = np.column_stack([data.y[rows], data.X[rows], finest[rows]])
    settled = np.lexsort(cells.T)
    order[among], cells = rows[settled], cells[settled]

    equal = (cells[1:] == cells[:-1]) | (np.isnan(cells[1:]) & np.isnan(cells[:-1]))
    first = np.ones(n_rows, dtype=np.bool_)
    first[among[1:]] = ~equal.all(axis=1)
    n_distinct = np.count_nonzero(first)
    if variety.max() < max(_FEWEST_VALUES, n_distinct / 2) or n_rows > _MOST_COPIES * n_distinct:
        return data
    weights = np.add.reduceat(data.row_weights[order], np.flatnonzero(first))
    return replace(data.take(order[first]), row_weights=weights)
