"""Fitting a scaling on training rows."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from scipy.special import ndtri

from gridsift.core.errors import InputError
from gridsift.core.language import listing
from gridsift.core.types import Floats, Ints
from gridsift.data.columns import Column
from gridsift.data.scaler import Curve, Scaler, output_layout
from gridsift.data.scaling_methods import ScalingMethod

_MOST_KNOTS = 1000
# A standard deviation this many times that of a normal column with the same quartiles: 1.6 at
# most in dry-bean, whose components do best unbent, and 4 or more in the gas tables.
_LONG_TAILS = 2.0
_NORMAL_QUARTILES = 1.349  # their distance, in standard deviations
_QUARTERS = np.array([0.25, 0.5, 0.75])
_WILD, _MOST_WILD = 30, 3  # ranges beyond the rest; more such cells are a group, not slips
_ROUNDING = 8 * np.finfo(np.float64).eps  # values this close, for their size, are one value


def fit_scaler(
    X: Floats,
    columns: Sequence[Column],
    method: ScalingMethod = "standard",
    weights: Floats | None = None,
) -> Scaler:
    """Learn how to fill and scale a coded table.

    Parameters
    ----------
    X : (rows, columns), with NaN for a missing value.
    method : how numeric columns are scaled. Indicators stay 0 and 1.
        ``standard`` gives mean 0 and variance 1, ``minmax`` the range 0 to 1, and ``robust``
        median 0 and interquartile range 1. ``uniform`` gives each value's mid-rank as a share of
        the rows, and ``normal`` the normal quantile of that share. ``auto`` is ``normal`` for a
        column with long tails or a wild cell, and else ``standard``.
    weights : (rows,) how many rows each row counts as.

    Notes
    -----
    A missing number becomes the mean under ``standard``, and otherwise the median. A missing or
    unseen nominal value gives each indicator its share of the training rows.
    """
    if method not in get_args(ScalingMethod):
        known = listing(get_args(ScalingMethod))
        raise InputError("No scaling '{name}'. Choose from {known}.", name=method, known=known)
    weights = np.ones(len(X)) if weights is None else weights
    if not weights.all():
        X, weights = X[weights > 0], weights[weights > 0]
    means, deviations = _moments(X, weights)
    outputs: list[tuple[float, float, float]] = []
    curves = []
    for column, cells, mean, deviation in zip(columns, X.T, means, deviations, strict=True):
        if column.values is not None:
            known = ~np.isnan(cells)
            totals = np.bincount(cells[known].astype(np.intp), weights[known], len(column.values))
            outputs += [(share, 0.0, 1.0) for share in totals / (totals.sum() or 1)]
        elif (own := _suited(method, cells, weights, deviation)) in ("uniform", "normal"):
            values, counts = (
                _rising(cells, weights) if deviation else (np.array([mean]), np.ones(1))
            )
            curves.append(_rank_curve(len(outputs), values, counts, own))
            outputs.append((_quartiles(values, counts)[1], 0.0, 1.0))
        elif not deviation:
            outputs.append((mean, mean, abs(mean) or 1.0))
        elif own == "standard":
            outputs.append((mean, mean, deviation))
        else:
            outputs.append(_by_order(*_rising(cells, weights), own, deviation))
    layout = output_layout(columns)
    fill, center, scale = np.reshape(outputs, (-1, 3)).T.tolist()
    sources, indicated = [source for source, _ in layout], [code for _, code in layout]
    return Scaler(method, sources, indicated, fill, center, scale, tuple(curves))


def linear_method(method: ScalingMethod, X: Floats, weights: Floats) -> ScalingMethod:
    """The method itself if it bends no column of ``X``, and else ``robust``."""
    deviations = _moments(X, weights)[1]
    own = {_suited(method, cells, weights, d) for cells, d in zip(X.T, deviations, strict=True)}
    return "robust" if own & {"uniform", "normal"} else own.pop()


def far_beyond_the_rest(cells: Floats) -> Ints:
    """The rows, three at most, that lie beyond all other values by many times their range."""
    values = np.unique(cells[~np.isnan(cells)])
    if len(values) < 10 * _MOST_WILD:
        return np.empty(0, dtype=np.intp)
    low, high = values[_MOST_WILD], values[-1 - _MOST_WILD]
    reach = _WILD * (high - low)
    return np.flatnonzero((cells < low - reach) | (cells > high + reach))[:_MOST_WILD]


def _suited(
    method: ScalingMethod, cells: Floats, weights: Floats, deviation: float
) -> ScalingMethod:
    """What ``auto`` comes to for a column. A flag has no tails, however rare it is."""
    if method != "auto":
        return method
    values, counts = _rising(cells, weights)
    if np.count_nonzero(values[1:] > values[:-1]) < 2:
        return "standard"
    lower, _, upper = _quartiles(values, counts)
    return "normal" if deviation > _LONG_TAILS * (upper - lower) / _NORMAL_QUARTILES else "standard"


def _moments(X: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, which is exactly 0 for a constant or empty one."""
    low, high = (np.nan_to_num(end.reduce(X, initial=np.nan)) for end in (np.fmin, np.fmax))
    span = np.where(high - low > _ROUNDING * np.abs(high), high - low, 0)
    unit = X - low
    unit /= np.where(span, span, 1)  # so that no offset or unit can spoil the squares
    missing = np.isnan(unit)
    totals = np.einsum("i,ij->j", weights, ~missing).clip(np.finfo(np.float64).tiny)
    np.copyto(unit, 0, where=missing)
    means = np.einsum("i,ij->j", weights, unit) / totals
    np.subtract(unit, means, out=unit, where=~missing)
    variances = np.einsum("i,ij,ij->j", weights, unit, unit) / totals
    return low + span * means, span * np.sqrt(variances)


def _rising(cells: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The known values in order, and their weights."""
    keys = np.fmin(cells, np.inf)  # NaN would slow the sort tenfold
    order = keys.argsort()[: np.count_nonzero(cells == cells)]
    return cells[order], weights[order]


def _by_order(
    values: Floats, weights: Floats, method: ScalingMethod, deviation: float
) -> tuple[float, float, float]:
    """The fill, center and scale of a varying column, under ``minmax`` or ``robust``."""
    lower, median, upper = _quartiles(values, weights)
    if method == "minmax":
        return median, values[0], values[-1] - values[0]
    # Where most values are equal, a scale of 1 would make the result depend on the unit.
    return median, median, upper - lower if upper - lower > _ROUNDING * abs(median) else deviation


def _quartiles(values: Floats, weights: Floats) -> Floats:
    """NumPy's default quartiles of rising values, as if each were repeated by its weight."""
    ranks = weights.cumsum().repeat(2)  # each one's first, and its last
    ranks[::2] -= weights
    ranks[1::2] -= min(1.0, weights.min())
    return np.interp(ranks[-1] * _QUARTERS, ranks, values.repeat(2))


def _rank_curve(output: int, values: Floats, weights: Floats, method: ScalingMethod) -> Curve:
    firsts = np.append(True, values[1:] > values[:-1]).nonzero()[0]
    knots, counts = values[firsts], np.add.reduceat(weights, firsts)
    levels = (counts.cumsum() - counts / 2) / counts.sum()
    if method == "normal":
        levels = ndtri(levels.clip(_ROUNDING, 1 - _ROUNDING))
    if len(knots) > _MOST_KNOTS:
        # The knots on both sides of each step, so that the jump at a run of ties stays in place.
        above = np.searchsorted(levels, np.linspace(levels[0], levels[-1], _MOST_KNOTS // 2))
        kept = np.union1d(above, above[1:] - 1)
        knots, levels = knots[kept], levels[kept]
    return Curve(output, knots.tolist(), levels.tolist())
