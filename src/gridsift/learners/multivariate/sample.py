"""The training rows in a form that their order, their repeats and their units do not change."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gridsift.model.columns import Floats, Ints
from gridsift.prepare.dataset import Dataset

Singles = NDArray[np.float32]

_FARTHEST = 1e12  # in spreads: a quotient over zero must not overflow when it is squared


@dataclass(frozen=True)
class Sample:
    """Distinct rows in a shuffled order.

    Attributes
    ----------
    Z : (rows, columns) ``(value - center) / scale``, or a nominal code. Single precision hides the
        rounding that a change of units brings.
    weights : (rows,) in which a row of the table counts about 1.
    origin : (rows,) where each row stands in the table.
    """

    Z: Singles
    y: Ints
    weights: Floats
    origin: Ints
    center: Floats
    scale: Floats
    n_values: Ints
    n_classes: int

    @classmethod
    def of(cls, data: Dataset, seed: int) -> Self:
        n_values = data.n_values
        center, scale = np.zeros(len(n_values)), np.ones(len(n_values))
        Z = np.empty(data.X.shape, dtype=np.float32)
        keys = data.y.astype(np.uint64) + np.random.default_rng(seed).integers(2**63, dtype="u8")
        for j, cells in enumerate(data.X.T):
            if not n_values[j]:
                center[j], scale[j] = _middle_and_spread(cells)
            Z[:, j] = line = _standardized(cells, center[j], scale[j])
            keys = _stirred(keys) + line.view(np.uint32)
        _, origin, places = np.unique(_stirred(keys), return_index=True, return_inverse=True)
        weights = np.bincount(places, data.weights)
        weights *= max(data.row_weights.sum(), len(origin)) / weights.sum()
        return cls(
            Z[origin], data.y[origin], weights, origin, center, scale, n_values, data.n_classes
        )

    def counts(self, rows: Ints, weights: Floats) -> Floats:
        return np.bincount(self.y[rows], weights, self.n_classes)

    def thinned(self, rows: Ints, weights: Floats, most: int) -> tuple[Ints, Floats]:
        """At most about ``most`` rows that stand for all. A small class keeps every row."""
        if len(rows) <= most:
            return rows, weights
        y = self.y[rows]
        sizes = np.bincount(y)
        chances = np.maximum(
            most / 2 / len(rows), most / 2 / np.count_nonzero(sizes) / sizes.clip(1)
        )
        kept = np.flatnonzero(np.arange(len(rows)) < (chances * len(rows))[y])
        totals, kept_totals = (
            np.bincount(y, weights),
            np.bincount(y[kept], weights[kept], len(sizes)),
        )
        return rows[kept], weights[kept] * totals[y[kept]] / kept_totals[y[kept]]


def _middle_and_spread(cells: Floats) -> tuple[float, float]:
    values = np.unique(cells[~np.isnan(cells)])
    if len(values) < 2:
        return values.sum(), 1.0
    quarter = len(values) // 4
    return values[len(values) // 2], values[-1 - quarter] / 2 - values[quarter] / 2


@np.errstate(over="ignore")
def _standardized(cells: Floats, center: float, scale: float) -> Singles:
    values = ((cells - center) / scale).clip(-_FARTHEST, _FARTHEST) + 0.0  # no negative zero
    return np.where(np.isnan(values), np.nan, values).astype(np.float32)


def _stirred(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    keys = keys * np.uint64(0x9E3779B97F4A7C15)
    return keys ^ (keys >> np.uint64(29))
