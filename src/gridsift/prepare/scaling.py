"""Fitting a scaling on training rows."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from scipy.special import ndtri

from gridsift.common.errors import InputError, listing
from gridsift.model.columns import Column, Floats
from gridsift.model.scaling import Curve, Method, Scaler, output_layout

_MOST_KNOTS = 1000
_ROUNDING = 8 * np.finfo(np.float64).eps  # values this close, for their size, are one value


def fit_scaler(
    X: Floats, columns: Sequence[Column], method: Method = "standard", weights: Floats | None = None
) -> Scaler:
    """Learn how to fill and scale a coded table.

    Parameters
    ----------
    X : (rows, columns), with NaN for a missing value.
    method : how numeric columns are scaled. Indicators stay 0 and 1.
        ``standard`` gives mean 0 and variance 1, ``minmax`` the range 0 to 1, and ``robust``
        median 0 and interquartile range 1. ``uniform`` gives each value's mid-rank as a share of
        the rows, and ``normal`` the normal quantile of that share.
    weights : (rows,) how many rows each row counts as.

    Notes
    -----
    A missing number becomes the mean under ``standard``, and otherwise the median. A missing or
    unseen nominal value gives each indicator its share of the training rows.
    """
    if method not in get_args(Method):
        raise InputError(f"No scaling '{method}'. Choose from {listing(get_args(Method))}.")
    weights = np.ones(len(X)) if weights is None else weights
    usable = ~np.isnan(X.T) & (weights > 0)
    outputs: list[tuple[float, float, float]] = []
    curves = []
    for column, cells, known in zip(columns, X.T, usable, strict=True):
        values, counts = (cells, weights) if known.all() else (cells[known], weights[known])
        if column.values is not None:
            totals = np.bincount(values.astype(np.intp), counts, len(column.values))
            outputs += [(share, 0.0, 1.0) for share in totals / (totals.sum() or 1)]
            continue
        if not len(values):
            values, counts = np.zeros(1), np.ones(1)
        if method in ("uniform", "normal"):
            curves.append(_rank_curve(len(outputs), values, counts, method))
            outputs.append((_quartiles(values, counts)[1], 0.0, 1.0))
        else:
            outputs.append(_affine(values, counts, method))
    layout = output_layout(columns)
    fill, center, scale = np.reshape(outputs, (-1, 3)).T.tolist()
    sources, codes = [source for source, _ in layout], [code for _, code in layout]
    return Scaler(method, sources, codes, fill, center, scale, tuple(curves))


def _affine(values: Floats, weights: Floats, method: Method) -> tuple[float, float, float]:
    """The fill, center and scale of one numeric column."""
    low, high = values.min(), values.max()
    span = high - low
    if span <= _ROUNDING * abs(high):
        return low, low, abs(low) or 1.0
    if method == "minmax":
        return _quartiles(values, weights)[1], low, span
    unit = (values - low) / span  # so that no offset or unit can spoil the squares
    total = weights.sum()
    mean = weights @ unit / total
    deviation = span * np.sqrt(weights @ (unit - mean) ** 2 / total)
    if method == "standard":
        return low + span * mean, low + span * mean, deviation
    lower, median, upper = _quartiles(values, weights)
    # Where most values are equal, a scale of 1 would make the result depend on the unit.
    return median, median, upper - lower if upper - lower > _ROUNDING * abs(median) else deviation


def _tally(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, np.bincount(places, weights).astype(np.float64)


def _quartiles(values: Floats, weights: Floats) -> Floats:
    """NumPy's default quartiles, as if each row were repeated by its weight."""
    distinct, counts = _tally(values, weights)
    ends = counts.cumsum()
    ranks = np.column_stack([ends - counts, ends - min(1.0, weights.min())]).ravel()
    return np.interp(ranks[-1] * np.array([0.25, 0.5, 0.75]), ranks, distinct.repeat(2))


def _rank_curve(output: int, values: Floats, weights: Floats, method: Method) -> Curve:
    knots, counts = _tally(values, weights)
    levels = (counts.cumsum() - counts / 2) / counts.sum()
    if method == "normal":
        levels = ndtri(levels.clip(_ROUNDING, 1 - _ROUNDING))
    if len(knots) > _MOST_KNOTS:
        # The knots on both sides of each step, so that the jump at a run of ties stays in place.
        above = np.searchsorted(levels, np.linspace(levels[0], levels[-1], _MOST_KNOTS // 2))
        kept = np.union1d(above, above[1:] - 1)
        knots, levels = knots[kept], levels[kept]
    return Curve(output, knots.tolist(), levels.tolist())
