"""The training rows in a form that their order, repeats and physical units do not change."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gridsift.core.types import Floats, Ints, Singles
from gridsift.data.columns import BuiltColumn
from gridsift.data.dataset import Dataset, number_units
from gridsift.learners.multivariate.nodes import POOL

_FARTHEST = 1e12  # in spreads: a quotient over zero must not overflow when it is squared


@dataclass(frozen=True)
class ScaledSample:
    """Distinct rows in a shuffled order.

    Attributes
    ----------
    Z : (rows, columns) ``(value - center) / scale``, or a nominal code. Single precision hides the
        rounding that a change of units brings.
    weights : (rows,) in which an observed row counts 1 on average.
    class_weights : (classes,) what one observed row of each class counts.
    origin : (rows,) where each row stands in the table.
    units : (rows,) as in a `Dataset`.
    n_measured : the columns from here on are built ones, which are never added to a sum.
    """

    Z: Singles
    y: Ints
    weights: Floats
    class_weights: Floats
    origin: Ints
    units: Ints
    center: Floats
    scale: Floats
    n_values: Ints
    n_measured: int

    @classmethod
    def of(cls, data: Dataset, seed: int, most_rows: int) -> Self:
        n_values = data.n_values
        center, scale = np.zeros(len(n_values)), np.ones(len(n_values))
        Z = np.empty(data.X.shape, dtype=np.float32, order="F")
        keys = data.y.astype(np.uint64) + np.random.default_rng(seed).integers(2**63, dtype="u8")
        for j, cells in enumerate(data.X.T):
            if not n_values[j]:
                center[j], scale[j] = _middle_and_spread(cells)
            Z[:, j] = _standardized(cells, center[j], scale[j])
            keys = _hashed(keys) + Z[:, j].view(np.uint32)
        _, origin, places = np.unique(_hashed(keys), return_index=True, return_inverse=True)
        y, repeats = data.y[origin], np.bincount(places, data.row_weights).astype(np.float64)

        kept, factors = subsample(y, repeats, data.n_classes, most_rows)
        origin, y, repeats = origin[kept], y[kept], repeats[kept]
        repeats *= max(1, 1 / repeats.mean())  # weights that sum to 1 still stand for rows
        class_weights = data.class_weights * factors
        class_weights *= repeats.sum() / (repeats @ class_weights[y])
        n_measured = sum(not isinstance(column, BuiltColumn) for column in data.columns)
        return cls(
            np.ascontiguousarray(Z[origin]), y, repeats * class_weights[y], class_weights, origin,
            number_units(data.units[origin]), center, scale, n_values, n_measured,
        )  # fmt: skip

    @cached_property
    def pool_size(self) -> int:
        return min(int(np.count_nonzero(self.n_values == 0)), POOL)

    @property
    def n_classes(self) -> int:
        return len(self.class_weights)

    def take(self, rows: Ints) -> Self:
        Z, y, weights, origin = self.Z[rows], self.y[rows], self.weights[rows], self.origin[rows]
        units = number_units(self.units[rows])
        return replace(self, Z=Z, y=y, weights=weights, origin=origin, units=units)


def subsample(y: Ints, weights: Floats, n_classes: int, most: int) -> tuple[Ints, Floats]:
    """Keep about ``most`` shuffled rows, stratified by class, and all of a small class.

    Returns their places, and the factor for each class that restores its weight.
    """
    if len(y) <= most:
        return np.arange(len(y)), np.ones(n_classes)
    sizes = np.bincount(y, minlength=n_classes)
    quotas = np.maximum(sizes / len(y), 0.5 / np.count_nonzero(sizes)) * most + 1
    order = np.argsort(y.astype(np.min_scalar_type(n_classes)), kind="stable")
    within = np.arange(len(y)) - np.repeat(sizes.cumsum() - sizes, sizes)
    kept = np.sort(order[within < np.repeat(quotas, sizes)])
    before, after = (np.bincount(y[rows], weights[rows], n_classes) for rows in (order, kept))
    return kept, before / np.where(after > 0, after, 1)


def _middle_and_spread(cells: Floats) -> tuple[float, float]:
    values = np.unique(cells[~np.isnan(cells)])
    if len(values) < 2:
        return values.sum(), 1.0
    quarter = len(values) // 4
    return values[len(values) // 2], values[-1 - quarter] / 2 - values[quarter] / 2


@np.errstate(over="ignore")
def _standardized(cells: Floats, center: float, scale: float) -> Floats:
    values = ((cells - center) / scale).clip(-_FARTHEST, _FARTHEST) + 0.0  # no negative zero
    return np.where(np.isnan(values), np.nan, values)  # and one kind of NaN


def _hashed(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A multiplicative hash. Sorting by it shuffles the rows, whatever order they came in."""
    keys = keys * np.uint64(0x9E3779B97F4A7C15)
    return keys ^ (keys >> np.uint64(29))
