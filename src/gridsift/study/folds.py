"""Dividing rows into training and test rows, keeping each unit whole and the classes even."""

import numpy as np

from gridsift.model.columns import Ints
from gridsift.prepare.dataset import Dataset, unit_numbers

Fold = tuple[Ints, Ints]
"""The training rows and the test rows."""

SAMPLE_ROWS = 50_000
"""Selection, forests and the discretized tree work on about this many of a longer table's rows."""
_RARE_ROWS = 500


def make_folds(y: Ints, units: Ints | None, n_folds: int, seed: int) -> list[Fold]:
    """Test every row once. There are fewer folds where there are fewer units."""
    place = _deal(y, units, seed, by_size=True)
    n_folds = min(n_folds, place.max() + 1)
    return [_fold(place % n_folds == k) for k in range(n_folds)]


def hold_out(y: Ints, units: Ints | None, share: float, seed: int) -> Fold:
    """Test this share of the units, but at least one and not all."""
    place = _deal(y, units, seed, by_size=False)
    n_units = place.max() + 1
    n_tested = min(max(round(share * n_units), 1), n_units - 1)
    return _fold(np.isin(place, ((np.arange(n_tested) + 0.5) * n_units / n_tested).astype(np.intp)))


def inner_folds(y: Ints, units: Ints | None, seed: int, enough: int = 600) -> list[Fold]:
    """As many of five folds as it takes to test ``enough`` units; none if there is one."""
    folds = [fold for fold in make_folds(y, units, 5, seed) if len(fold[0])]
    return folds[: -(-5 * enough // len(y if units is None else np.unique(units)))]


def sample_rows(y: Ints, about: int, seed: int, rare: int = _RARE_ROWS) -> Ints:
    """About so many rows, or all if there are no more. Each class keeps ``rare`` or more."""
    if len(y) <= about:
        return np.arange(len(y))
    counts = np.bincount(y)
    shares = np.maximum(about / len(y), rare / np.maximum(counts, 1))
    return np.flatnonzero(np.random.default_rng(seed).random(len(y)) < shares[y])


def sample(
    data: Dataset, units: Ints | None, seed: int, about: int = SAMPLE_ROWS
) -> tuple[Dataset, Ints | None]:
    """The rows of `sample_rows`, with their units."""
    if len(data.y) <= about:
        return data, units
    rows = sample_rows(data.y, about, seed)
    return data.take(rows), among(units, rows)


def among(units: Ints | None, rows: Ints) -> Ints | None:
    """The units of some rows."""
    return None if units is None else units[rows]


def _deal(y: Ints, units: Ints | None, seed: int, by_size: bool) -> Ints:
    """Line the units up by their commonest class, and give each row its unit's place."""
    numbers = unit_numbers(units, len(y))
    pairs, counts = np.unique(numbers * (y.max() + 1) + y, return_counts=True)
    rising = pairs[np.argsort(counts, kind="stable")]
    commonest = np.empty(numbers.max() + 1, dtype=np.intp)
    commonest[rising // (y.max() + 1)] = rising % (y.max() + 1)
    luck = np.random.default_rng(seed).random(len(commonest))
    # Units of like size follow each other, and so fall into different folds.
    size = np.log2(np.bincount(numbers)).round() * by_size
    return np.argsort(np.lexsort((luck, -size, commonest)))[numbers]


def _fold(tested: np.typing.NDArray[np.bool_]) -> Fold:
    return np.flatnonzero(~tested), np.flatnonzero(tested)
