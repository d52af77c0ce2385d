"""Cutting numeric columns into intervals by class entropy, with Fayyad and Irani's MDL stop."""

import math
from dataclasses import dataclass

import numpy as np

from gridsift.core.types import Floats, Ints
from gridsift.data.dataset import Dataset

_TIE = 1e-9  # weights or entropies this close differ only by rounding
_PAST_MIDDLE = 0.5001  # so that rounding cannot decide the side of a value midway between two


@dataclass(frozen=True)
class Intervals:
    """One column's intervals, each closed on the right; or its nominal values, if it has no cuts.

    Attributes
    ----------
    cuts : (intervals - 1,) rising, or None for a nominal column.
    shares : (intervals + 1, classes) the class probabilities in each. The last line, for a missing
        value, has those of all rows.
    """

    cuts: Floats | None
    shares: Floats

    def apply(self, cells: Floats) -> Floats:
        """Return the class probabilities of each cell's interval, rows x classes."""
        return self.shares[slots_of(cells, self.cuts)]


def fit_intervals(data: Dataset) -> list[Intervals]:
    """Cut each column. The stop counts rows, and the probabilities also heed class weights."""
    fitted, weights = [], data.weights
    overall = np.bincount(data.y, weights, data.n_classes)
    for column, cells in zip(data.columns, data.X.T, strict=True):
        cuts = None if column.nominal else entropy_cuts(cells, data.y, data.row_weights)
        size = len(column.values or ()) if cuts is None else len(cuts) + 1
        counts = _tally(
            slots_of(cells, cuts) % (size + 1), size + 1, data.y, data.n_classes, weights
        )
        counts[-1] = overall
        fitted.append(Intervals(cuts, counts / counts.sum(axis=1, keepdims=True).clip(1e-300)))
    return fitted


def entropy_cuts(cells: Floats, y: Ints, weights: Floats) -> Floats:
    """Halve a column where the class entropy falls most, while the MDL test accepts a cut."""
    order = np.fmin(cells, np.inf).argsort()  # NaN would slow the sort tenfold
    order = order[: np.count_nonzero(~np.isnan(cells))]
    if len(order) < 2:
        return np.empty(0)
    values, y = cells[order], y[order]
    steps = np.diff(values)
    rises = steps > 0
    # The best cut never lies inside a run of one class.
    changes, starts = y[1:] != y[:-1], np.flatnonzero(rises)
    mixed = np.bincount(rises.cumsum()[changes & ~rises], minlength=len(starts) + 1) > 0
    places = starts[changes[starts] | mixed[:-1] | mixed[1:]]
    runs = np.bincount(places + 1, minlength=len(y)).cumsum()
    running = _tally(y, int(y.max()) + 1, runs + 1, len(places) + 2, weights[order]).cumsum(axis=1)

    chosen, pending = [], [(0, len(places) + 1)]
    while pending:
        start, stop = pending.pop()
        if offset := _accepted_cut(running[:, start + 1 : stop + 1] - running[:, start, None]):
            chosen.append(places[start + offset - 1])
            pending += [(start, start + offset), (start + offset, stop)]
    below = np.sort(np.array(chosen, dtype=np.intp))
    cuts = values[below] + _PAST_MIDDLE * steps[below]
    return np.where(cuts < values[below + 1], cuts, values[below])


def _accepted_cut(running: Floats) -> int:
    """How many runs lie left of the best cut, or 0 if MDL rejects it.

    ``running`` is classes x runs: the weight up to the end of each.
    """
    running = running[running[:, -1] > _TIE]
    total = running[:, -1].sum()
    if len(running) < 2 or running.shape[1] < 2 or total <= 1:
        return 0
    sides = np.array([running, running[:, -1:] - running])
    information = _n_log_n(sides.sum(axis=1)) - _n_log_n(sides).sum(axis=1)  # entropy x weight
    whole, remaining = information[0, -1], information[0, :-1] + information[1, :-1]
    best = int((remaining <= remaining.min() + _TIE * total).argmax())
    parts = sides[..., best]
    entropies = information[:, best] / np.maximum(parts.sum(axis=1), _TIE)
    tables = len(running) * whole / total - (parts > _TIE).sum(axis=1) @ entropies
    cost = math.log(total - 1) + math.log(3 ** len(running) - 2) - tables
    return best + 1 if whole - remaining[best] > max(cost, _TIE) else 0


def _n_log_n(weights: Floats) -> Floats:
    return weights * np.log(np.maximum(weights, 1e-300))


def slots_of(cells: Floats, cuts: Floats | None) -> Ints:
    """Each cell's interval or nominal value, or -1 if it is missing."""
    slots = cells if cuts is None else np.searchsorted(cuts, cells)
    return np.where(np.isnan(cells), -1, slots).astype(np.intp)


def _tally(first: Ints, n_first: int, second: Ints, n_second: int, weights: Floats) -> Floats:
    counts = np.bincount(first * n_second + second, weights, n_first * n_second)
    return np.asarray(counts, np.float64).reshape(n_first, n_second)
