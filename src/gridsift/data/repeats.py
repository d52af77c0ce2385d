"""The one policy for repeated rows.

Equal rows are copies of one observation, and so one unit: no copy may vouch for another in a test.
But where the columns have so few values that equal rows arise by chance, each is an observation.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gridsift.core.types import Floats, Ints
from gridsift.data.dataset import Dataset

_FEW_VALUES = 5  # ratings and states: their rows repeat even where the columns go together


def find_copies(data: Dataset) -> Ints | None:
    """Number the copies of a row alike. None if no row has a copy outside its own unit.

    A row is a copy even under another label, such as a site's, if all its numbers are the same.
    """
    numeric = data.n_values == 0
    if 1 < numeric.sum() < len(numeric):
        complete = ~np.isnan(data.X)[:, numeric].any(axis=1)
        unlabelled = [
            cells if is_number else np.where(complete, 0, cells)
            for cells, is_number in zip(data.X.T, numeric, strict=True)
        ]
        if (copies := _copies(unlabelled, data)) is not None:
            return copies
    return _copies(list(data.X.T), data)


def merge_copies(data: Dataset) -> Dataset:
    """Sort the rows, and make the copies of each one row with their summed weight.

    A fit then depends on no order of the rows, and a weight of 2 equals a repeated row.
    Rows that were put in units stay as they are, and copies join their units.
    """
    copies = find_copies(data)
    if data.has_units:
        return data if copies is None else data.joined(copies)
    order = _sorted_rows(data)
    ordered = replace(data.take(order), units=np.arange(len(order)))
    if copies is None:
        return ordered
    ordered, equal = ordered.with_units(copies[order]), number_rows(ordered.X.T, len(order))
    firsts = np.flatnonzero(np.diff(equal, prepend=-1) | np.diff(ordered.y, prepend=-1))
    return replace(ordered.take(firsts), row_weights=np.add.reduceat(ordered.row_weights, firsts))


def number_rows(columns: Iterable[Floats], n_rows: int) -> Ints:
    """Number equal rows alike. The columns are read only until all rows differ."""
    numbers = np.zeros(n_rows, dtype=np.intp)
    for cells in columns:
        values, distinct = pd.factorize(cells + 0.0, use_na_sentinel=False)
        numbers, rows = pd.factorize(numbers * len(distinct) + values)
        if len(rows) == n_rows:
            break
    return numbers


def _copies(columns: Sequence[Floats], data: Dataset) -> Ints | None:
    numbers = number_rows(columns, len(data.y))
    if numbers.max() + 1 == len(numbers):
        return None
    rows = np.unique(numbers * data.n_units + data.units, return_index=True)[1]
    n_repeats = len(rows) - (numbers.max() + 1)
    if not n_repeats or all(pd.Series(cells).nunique() <= _FEW_VALUES for cells in columns):
        return None
    random = np.random.default_rng(0)
    shuffled = (random.permutation(np.sort(cells[rows])) for cells in columns)
    by_chance = len(rows) - (number_rows(shuffled, len(rows)).max() + 1)
    return None if 2 * by_chance > n_repeats else numbers


def _sorted_rows(data: Dataset) -> Ints:
    """The rows in order of their values, then of their class. One column settles most of it."""
    first = data.X[:, 0]
    order = np.argsort(first, kind="stable")
    tied = ~(np.diff(first[order]) > 0)
    among = np.flatnonzero(np.append(tied, False) | np.append(False, tied))
    rows = order[among]
    order[among] = rows[np.lexsort([data.y[rows], *data.X[rows].T[::-1]])]
    return order
