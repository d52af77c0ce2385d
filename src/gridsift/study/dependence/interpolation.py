"""Rows that were made, not measured: each lies on the straight line between two of its class.

Oversampling (SMOTE) makes such rows, and they carry their parents into every fold. Measured rows
lie on lines too, wherever quantities are proportional to a load. But only oversampling spins a web:
lines that meet at their ends, with rows anywhere along them.
"""

from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset

_FEWEST_ROWS, _MOST_ROWS = 12, 100_000  # of a class; with more, the search outlasts the study
_FEWEST_COLUMNS, _MOST_COLUMNS, _FEWEST_VALUES = 3, 16, 12
_NEIGHBOURS, _PROBES, _AT_ONCE = 48, 40, 200
_MANY, _BY_CHANCE = 6, 3  # probes on a line, and more for each spot beside them that is on one
_LEAST_ODDS = 100  # against a row's lying on a given line by chance
_ODDS_A_MISS = 30  # more for each column that is off the line, as a ratio that was added later is
_ROUNDINGS = 1.5  # in steps: the row and both ends may have been rounded
_SINGLE = 2e-7  # any number may have been stored in single precision
_APART = 3.5  # steps from an end: beyond the jitter of a last digit
_ASIDE = 0.37  # of the way to other rows; no simple fraction, which a grid of settings would hold
_STRAIGHT = 0.95  # the cosine beyond which two lines from one row are the same curve
_IN_THE_WEB = 0.1  # of the lines; low, since after light oversampling few of them meet


def find_interpolated(data: Dataset, series: bool) -> Mask:
    """The rows between two others, in each class that was oversampled.

    The rows of a smooth ``series`` lie between an earlier and a later one, which shows nothing.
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
        if any(_has_lines(space, first if series else None) for space in spaces):
            between = _all_between(spaces)
            made[rows] = between[places] & any(_is_web(space, between) for space in spaces)
    return made


def _distinct(cells: Floats) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, in a shuffled order; and each row's place in that."""
    keys = pd.util.hash_pandas_object(pd.DataFrame(cells), index=False) if cells.size else []
    _, first, places = np.unique(keys, True, True)
    return first, places


class _Lines(NamedTuple):
    """For some spots: if each is ``on`` a line, its two ``ends``, and its ``share`` of the way."""

    on: Mask
    ends: Ints
    share: Floats


class _Space(NamedTuple):
    """Distinct ``points``, and the ``scale`` that says which are near.

    A column was rounded to its ``steps``, or to its number of significant ``digits``.
    """

    points: Floats
    steps: Floats
    digits: Ints
    scale: Floats

    @classmethod
    def both(cls, points: Floats) -> list[Self]:
        """Parents were neighbours either after scaling, or as the numbers stood."""
        gaps = np.diff(np.sort(points, axis=0), axis=0)
        steps = gaps.min(axis=0, where=gaps > 0, initial=np.inf)
        digits = np.array([max(map(_digits, cells)) for cells in points[:_PROBES].T.tolist()])
        scales = points.std(axis=0), np.ones(len(steps))
        return [cls(points, steps, digits, scale) for scale in scales]

    def only(self, kept: Mask) -> Self:
        return self._replace(points=self.points[kept])

    def neighbours(self, spots: Floats, skipped: int = 1) -> Ints:
        """The nearest points. A spot that is one of them has ``skipped`` itself."""
        tree = KDTree(self.points / self.scale, balanced_tree=False)
        count = min(_NEIGHBOURS + skipped, len(self.points))
        return tree.query(spots / self.scale, count, eps=0.5)[1][:, skipped:]

    def lines(self, spots: Floats, near: Ints) -> _Lines:
        """For each spot, the line between two points near it that passes it most closely."""
        parts = (slice(at, at + _AT_ONCE) for at in range(0, len(spots), _AT_ONCE))
        found = (self._lines(spots[part], near[part]) for part in parts)
        return _Lines._make(map(np.hstack, zip(*found, strict=True)))

    def _lines(self, spots: Floats, near: Ints) -> _Lines:
        ends = self._closest_line(spots, near)
        sizes = np.abs([spots, *self.points[ends]]).max(axis=0).clip(1e-300)
        last_digit = 10.0 ** (np.floor(np.log10(sizes)) + 1 - self.digits)
        errors = _ROUNDINGS * np.maximum(last_digit, _SINGLE * sizes).clip(self.steps)
        start, end = (self.points[ends] - spots) / errors
        line = end - start

        # Each column in turn places the spot on the line. Each other could have missed it there.
        shares = np.divide(-start, line, np.zeros(line.shape), where=line != 0)
        hits = np.abs(start[:, None] + shares[:, :, None] * line[:, None]) <= 1
        widths = np.abs(line[:, None]).clip(max=np.abs(line[:, :, None])) / 2
        widths *= ~np.eye(line.shape[1], dtype=bool)
        odds = np.log(np.where(hits, widths.clip(1), 1 / _ODDS_A_MISS)).sum(axis=2)
        odds *= (hits & (widths > 1)).sum(axis=2) >= _FEWEST_COLUMNS - 1
        share = shares[np.arange(len(spots)), odds.argmax(axis=1)]
        on = (odds.max(axis=1) > np.log(_LEAST_ODDS)) & (share > 0) & (share < 1)
        return _Lines(on, ends, share)

    def _closest_line(self, spots: Floats, near: Ints) -> Ints:
        ways = self.points[near] - spots[:, None]
        scaled = ways / np.abs(ways).mean(axis=1, keepdims=True).clip(self.steps)
        products = scaled @ scaled.swapaxes(1, 2)
        squares = products.diagonal(axis1=1, axis2=2)
        areas = squares[:, :, None] * squares[:, None] - products**2
        lengths = squares[:, :, None] + squares[:, None] - 2 * products
        heights = np.divide(areas, lengths, np.full(areas.shape, np.inf), where=products < 0)
        best = np.divmod(heights.reshape(len(spots), -1).argmin(axis=1), near.shape[1])
        return np.asarray(near[np.arange(len(spots)), np.array(best)])


def _digits(number: float) -> int:
    return len(f"{abs(number):.14e}".partition("e")[0].replace(".", "").rstrip("0"))


def _has_lines(space: _Space, times: Ints | None) -> bool:
    """Probe the first points. In a series, ``times`` puts them all in order."""
    spots = space.points[:_PROBES]
    near = space.neighbours(spots)
    found, ends, _ = space.lines(spots, near)
    # A near copy of one end lies on many lines from that end, which shows nothing.
    apart = np.abs(space.points[ends] - spots) > _APART * space.steps
    found &= (apart.sum(axis=2) >= _FEWEST_COLUMNS).all(axis=0)
    if found.sum() < _MANY:
        return False
    if times is not None:
        earlier = times[ends] < times[:_PROBES]
        if (earlier[0] != earlier[1])[found].mean() > 0.9:
            return False
    # Rows on a curve, or of few digits, lie between others too. But so do spots beside them.
    aside = spots + _ASIDE * (space.points[near[:, -2:]].mean(axis=1) - spots)
    return bool(found.sum() >= _MANY + _BY_CHANCE * space.lines(aside, near).on.sum())


def _all_between(spaces: list[_Space]) -> Mask:
    """Taking points away brings farther parents within reach, so search until few are found."""
    kept, before = np.ones(len(spaces[0].points), np.bool_), np.inf
    while kept.sum() < 0.98 * before:
        before = kept.sum()
        for space in spaces:
            left = space.only(kept)
            if len(left.points) > 2:
                kept[kept] = ~left.lines(left.points, left.neighbours(left.points)).on
    return ~kept


def _is_web(space: _Space, between: Mask) -> bool:
    """Whether the points ``between`` lie at random along lines that join the others to a web."""
    parents, spots = space.only(~between), space.points[between]
    if len(parents.points) < 3:
        return False
    on, ends, share = parents.lines(spots, parents.neighbours(spots, skipped=0))
    steps = np.unique(np.minimum(share, 1 - share)[on].round(2))  # a sweep has few
    if on.mean() < 0.5 or len(steps) < min(on.sum(), 50) / 2:
        return False
    lines = np.unique(np.sort(ends[:, on], axis=0), axis=1)
    ways = np.diff(parents.points[lines] / space.scale, axis=0)[0]
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    # A line meets another if the sum of the squared cosines at its end shows one at an angle.
    spread = np.zeros((len(parents.points), ways.shape[1], ways.shape[1]))
    np.add.at(spread, lines, ways[:, :, None] * ways[:, None])
    alike = np.einsum("elij,li,lj->el", spread[lines], ways, ways)
    meets = np.bincount(lines.ravel())[lines] - alike > 1 - _STRAIGHT**2
    return bool(meets.all(axis=0).sum() > max(_IN_THE_WEB * len(ways), 2))
