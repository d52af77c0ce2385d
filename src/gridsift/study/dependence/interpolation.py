"""Rows that were made, not measured: each lies on the straight line between two of its class.

Oversampling (SMOTE) makes such rows, and they carry their parents into every fold.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset
from gridsift.study.dependence.series import is_sweep

_FEWEST_ROWS, _MOST_ROWS = 12, 100_000  # of a class; with more, the search outlasts the study
_FEWEST_COLUMNS, _MOST_COLUMNS, _FEWEST_VALUES = 3, 16, 12
_NEIGHBOURS, _PROBES, _AT_ONCE = 48, 40, 200
_MANY, _BY_CHANCE = 6, 3  # probes; in 22 public tables of measured rows, at most 2 lie between
_LEAST_ODDS = 100  # against a row's lying on a given line by chance
_ROUNDINGS = 1.5  # in steps: the row and both ends may have been rounded
_APART = 3.5  # steps from an end; twice as many spare no more of 1,344 tables of near copies
_ASIDE = 0.37  # of the way to other rows; no simple fraction, which a grid of settings would hold


def find_interpolated(data: Dataset, series: bool) -> Mask:
    """The rows between two others, in each class where far more lie so than chance would put.

    The steps of a sweep are no such rows, nor are those of a smooth ``series``.
    """
    made, numeric = np.zeros(len(data.y), np.bool_), np.flatnonzero(data.n_values == 0)
    for k in np.flatnonzero(np.bincount(data.y) <= _MOST_ROWS):
        rows = np.flatnonzero(data.y == k)
        varied = (j for j in numeric if len(np.unique(data.X[rows[:2000], j])) >= _FEWEST_VALUES)
        cells = data.X[np.ix_(rows, np.fromiter(islice(varied, _MOST_COLUMNS), np.intp))]
        complete = ~np.isnan(cells).any(axis=1)
        rows, cells = rows[complete], cells[complete]
        first, places = _distinct(cells)
        points = cells[first]
        if len(points) < _FEWEST_ROWS or np.count_nonzero(np.ptp(points, 0)) < _FEWEST_COLUMNS:
            continue
        spaces = _Space.both(points[:, np.ptp(points, 0) > 0])
        if any(_is_oversampled(space, first if series else None) for space in spaces):
            made[rows] = _all_between(spaces)[places]
    return made & (made.any() and not is_sweep(data))


def _distinct(cells: Floats) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, in a shuffled order; and each row's place in that."""
    keys = pd.util.hash_pandas_object(pd.DataFrame(cells), index=False) if cells.size else []
    _, first, places = np.unique(keys, True, True)
    return first, places


class _Space(NamedTuple):
    """Distinct ``points``, how they were rounded, and the ``scale`` that says which are near."""

    points: Floats
    steps: Floats
    precision: float
    scale: Floats

    @classmethod
    def both(cls, points: Floats) -> list["_Space"]:
        """Parents were neighbours either after scaling, or as the numbers stood."""
        gaps = np.diff(np.sort(points, axis=0), axis=0)
        steps = gaps.min(axis=0, where=gaps > 0, initial=np.inf)
        six_digits = all(float(f"{x:.6g}") == x for x in points[:_PROBES].flat)
        precision = 1e-5 if six_digits else 2e-7  # else they may be of single precision
        scales = points.std(axis=0), np.ones(len(steps))
        return [cls(points, steps, precision, scale) for scale in scales]

    def neighbours(self, rows: slice) -> Ints:
        scaled, count = self.points / self.scale, min(_NEIGHBOURS + 1, len(self.points))
        return KDTree(scaled, balanced_tree=False).query(scaled[rows], count, eps=0.5)[1][:, 1:]

    def between(self, spots: Floats, near: Ints) -> tuple[Mask, Ints]:
        """Whether each spot lies, but for rounding, between two points near it; and which two."""
        ways = self.points[near] - spots[:, None]
        scaled = ways / np.abs(ways).mean(axis=1, keepdims=True).clip(self.steps)
        products = scaled @ scaled.swapaxes(1, 2)
        squares = products.diagonal(axis1=1, axis2=2)
        areas = squares[:, :, None] * squares[:, None] - products**2
        lengths = squares[:, :, None] + squares[:, None] - 2 * products
        heights = np.divide(areas, lengths, np.full(areas.shape, np.inf), where=products < 0)
        best = np.divmod(heights.reshape(len(spots), -1).argmin(axis=1), near.shape[1])
        ends = near[np.arange(len(spots)), np.array(best)]

        errors = _ROUNDINGS * np.maximum(self.steps, self.precision * np.abs(spots))
        start, end = (self.points[ends] - spots) / errors
        line = end - start
        share = -(start * line).sum(axis=1) / (line**2).sum(axis=1).clip(1e-300)
        on_it = (np.abs(start + share[:, None] * line) <= 1).all(axis=1)
        # Its longest column only places a spot on the line. Each other could have missed it.
        odds = np.sort(np.abs(line) / 2)[:, :-1].clip(1)
        telling = (odds[:, 1 - _FEWEST_COLUMNS] > 1) & (odds.prod(axis=1) > _LEAST_ODDS)
        return on_it & telling & (share > 0) & (share < 1), ends


def _is_oversampled(space: _Space, times: Ints | None) -> bool:
    """Probe the first points. In a series, ``times`` puts them all in order."""
    spots, near = space.points[:_PROBES], space.neighbours(slice(_PROBES))
    found, ends = space.between(spots, near)
    # A near copy of one end lies on many lines from that end, which shows nothing.
    apart = np.abs(space.points[ends] - spots) > _APART * space.steps
    found &= (apart.sum(axis=2) >= _FEWEST_COLUMNS).all(axis=0)
    if found.sum() < _MANY:
        return False
    if times is not None:  # there a row lies between an earlier and a later one
        earlier = times[ends] < times[:_PROBES]
        if (earlier[0] != earlier[1])[found].mean() > 0.9:
            return False
    # Rows on a curve, or of few digits, lie between others too. But so do spots beside them.
    aside = spots + _ASIDE * (space.points[near[:, -2:]].mean(axis=1) - spots)
    return bool(found.sum() >= _MANY + _BY_CHANCE * space.between(aside, near)[0].sum())


def _all_between(spaces: list[_Space]) -> Mask:
    """Taking points away brings farther parents within reach, so search until few are found."""
    kept, before = np.ones(len(spaces[0].points), np.bool_), np.inf
    while kept.sum() < 0.98 * before:
        before = kept.sum()
        for space in spaces:
            left = space._replace(points=space.points[kept])
            near = left.neighbours(slice(None))
            parts = (slice(at, at + _AT_ONCE) for at in range(0, len(near), _AT_ONCE))
            kept[kept] = ~np.concatenate([left.between(left.points[p], near[p])[0] for p in parts])
    return ~kept
