"""Rows that are nearly the same: repeated measurements, or units that no column names."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import gammaincc

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import number_units, sample_rows
from gridsift.study.dependence.ranks import Ranks

_PROBES, _PROBES_IN_A_CLASS = 300, 25
_NEIGHBOURS, _LINKS, _FEWEST_ROWS = 64, 6, 40
_FEWEST_VALUES = 12  # a column of fewer puts all rows in clumps
_LONGEST_CHAIN = 12_000  # average linkage takes the square of this in memory
_WINDOWS = 1, 3, 8
_THINNING, _FEWEST_THINNED = 4, 200  # so clumps have 16 to 64 rows at some step
_AT_ONCE = 4000  # rows whose distances to the probes are in memory together
# The chance of a row's widest gap, and the share of rows with such gaps that shows clumps. In 17
# public tables of independent rows the shares are at most 0.28 and 0.02, and 0.39 in one class.
_SLIGHT, _SLIGHT_SHARE, _SHARE_OF_CLASS = 1e-3, 0.35, 0.75
_STARK, _STARK_SHARE = 1e-8, 0.1
_TELLING = 0.055  # the accuracy that knowing the clumps would give: at most 0.032 in those tables
_MOST_OF_CLASS = 0.3  # a larger clump is what its class looks like, and no unit
_LARGE_UNIT = 0.12  # of its class, for a clump that shows only in a thinned table
_FEW_IN_LARGE = 0.2  # of all rows


class _Gaps(NamedTuple):
    """For each probed row, the widest gap in the distances to its nearest rows.

    ``inside`` and ``outside`` are the distances on its two sides, ``chance`` how seldom evenly
    spread rows leave one so wide, and ``telling`` how much likelier the row's class is inside it.
    """

    inside: Floats
    outside: Floats
    chance: Floats
    telling: Floats


class Clumps(NamedTuple):
    """The rows of a clump have one of the ``numbers``.

    A few large clumps may be units, but as well ratings or ways of operating, which a model is to
    learn. Only many small ones surely ``are_units``.
    """

    numbers: Ints
    are_units: bool


def find_clumps(ranks: Ranks, y: Ints) -> Clumps | None:
    """Give None if clumps are rare, or are just the classes.

    A row lies in a clump if the distances to its nearest rows have a gap that chance would not
    leave. A few rows are probed for that, and their gaps give the distance that links all. The
    gap of a large clump lies beyond the nearest rows, and shows in a thinned table.
    """
    fine = [len(np.unique(column[:10_000])) >= _FEWEST_VALUES for column in ranks.shares.T]
    first, places = _distinct(ranks.shares, np.array(fine, dtype=np.bool_))
    if sum(fine) < 2 or len(first) < _FEWEST_ROWS:
        return None
    points = _dithered(ranks.shares, first, np.flatnonzero(fine))
    some, classes, thinned = points, y[first], False
    while (reach := _reach(some, classes, thinned)) is None:
        if len(some) < _THINNING * _FEWEST_THINNED:
            return None
        kept = np.random.default_rng(0).choice(len(some), len(some) // _THINNING, replace=False)
        some, classes, thinned = some[kept], classes[kept], True

    clumps = _linked(some, reach)
    clumps = (clumps[KDTree(some).query(points)[1]] if thinned else clumps)[places]
    shares = np.bincount(clumps, 1 / np.bincount(y)[y])  # of a class
    large = shares > (_LARGE_UNIT if thinned else _MOST_OF_CLASS)
    if large[clumps].mean() > _FEW_IN_LARGE:
        if large.sum() >= 2 * len(np.unique(y)):
            return Clumps(number_units(clumps), are_units=False)
        if thinned:
            return None
    clumps = np.where(shares[clumps] > _MOST_OF_CLASS, len(points) + places, clumps)
    return Clumps(clumps, are_units=True) if len(np.unique(clumps)) < len(points) else None


def _reach(points: Floats, y: Ints, thinned: bool) -> float | None:
    """The distance that links the rows of a clump, if there are clumps."""
    probes = sample_rows(y, _PROBES, 0, rare=_PROBES_IN_A_CLASS)
    gaps = _widest_gaps(points, y, probes)
    if not (clumped := _clumped(gaps, y, probes, thinned)).any():
        return None
    inside, outside = gaps.inside[clumped], gaps.outside[clumped]
    return float(min(2 * np.median(inside), np.median(np.sqrt(inside * outside))))


def _clumped(gaps: _Gaps, y: Ints, probes: Ints, thinned: bool) -> Mask:
    """The probes that lie in clumps, if such are common in the table or in one class."""
    classes, sizes = y[probes], np.bincount(y)
    probed = np.bincount(classes, minlength=len(sizes))
    weights = (sizes / probed.clip(1))[classes] / len(y)
    slight, stark = gaps.chance < _SLIGHT, gaps.chance < _STARK
    common, telling = weights @ slight > _SLIGHT_SHARE, weights @ (slight * gaps.telling) > _TELLING
    if thinned:  # a large clump that holds all classes alike is a way of operating, and no unit
        return slight & (common and telling)
    if common or telling:
        return slight
    if weights @ stark > _STARK_SHARE:
        return stark
    in_class = np.bincount(classes, slight, len(sizes)) / probed.clip(_PROBES_IN_A_CLASS / 2)
    return np.asarray(slight & (in_class > _SHARE_OF_CLASS)[classes])


def _linked(points: Floats, reach: float) -> Ints:
    """Join rows into sets whose members lie, on average, within ``reach`` of each other.

    Chains of near rows are quick to find, and average linkage then parts the clumps in each.
    """
    _, near = KDTree(points).query(points, _LINKS + 1, distance_upper_bound=reach)
    rows, rank = np.nonzero(near < len(points))
    links = coo_array((np.ones(len(rows)), (rows, near[rows, rank])), (len(points),) * 2)
    chains = connected_components(links, directed=False)[1]
    parts, sizes = np.zeros(len(points), dtype=np.intp), np.bincount(chains)
    for members in np.split(np.argsort(chains, kind="stable"), sizes.cumsum()[:-1]):
        if _LINKS < len(members) <= _LONGEST_CHAIN:
            parts[members] = fcluster(linkage(points[members], "average"), reach, "distance")
    return number_units(chains * (parts.max() + 1) + parts)


def _distinct(shares: Floats, columns: Mask) -> tuple[Ints, Ints]:
    """Where each row that is distinct in these columns first stands, and each row's place there."""
    weights = np.zeros(len(columns))
    weights[columns] = np.random.default_rng(0).random(columns.sum())
    _, first, places = np.unique((shares @ weights).round(14), True, True)
    return first, places


def _dithered(shares: Floats, rows: Ints, columns: Ints) -> Floats:
    """Spread each value over its column's step, or rounding alone would leave gaps."""
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (len(rows), len(columns)))
    for luck, j in zip(points.T, columns, strict=True):
        cells = shares[rows, j]
        luck[:] = cells + luck * np.median(np.diff(np.unique(cells)))
    return points


def _nearest(points: Floats, probes: Ints, count: int) -> Ints:
    """So many nearest points of each probe, itself included, in no order."""
    near, squares = np.zeros((len(probes), 1), np.intp), np.full((len(probes), 1), np.inf)
    for start in range(0, len(points), _AT_ONCE):
        part = points[start : start + _AT_ONCE]
        # The squared distance, less the probe's own square, which changes no order.
        more = np.einsum("ij,ij->i", part, part) - 2 * points[probes] @ part.T
        rows = np.flatnonzero((more < squares.max(axis=1, keepdims=True)).any(axis=0))
        near = np.hstack([near, np.broadcast_to(start + rows, (len(probes), len(rows)))])
        squares = np.hstack([squares, more[:, rows]])
        kept = np.argpartition(squares, count - 1)[:, :count]
        near, squares = (np.take_along_axis(each, kept, axis=1) for each in (near, squares))
    return near


def _widest_gaps(points: Floats, y: Ints, probes: Ints) -> _Gaps:
    """Among rows spread evenly in d dimensions, ``k * log(distance[k + 1] / distance[k])`` is
    exponential with the mean 1/d. The median over the ranks gives that mean.
    """
    most = min(_NEIGHBOURS, len(points) // 3)
    near = _nearest(points, probes, most + 1)
    distances = np.linalg.norm(points[near] - points[probes, None], axis=2)
    near = np.take_along_axis(near, distances.argsort(), axis=1)[:, 1:]
    distances = np.sort(distances)[:, 1:].clip(1e-12)

    gaps = np.arange(1, most) * np.diff(np.log(distances))
    usual = np.median(gaps, axis=1, keepdims=True) / np.log(2)
    gaps /= np.maximum(usual, max(np.median(usual), 1 / points.shape[1] / 2))
    gaps[np.arange(2, most + 1) > _MOST_OF_CLASS * np.bincount(y)[y[probes], None]] = 0
    # A clump with a ragged edge spreads its gap over several ranks.
    sums = {w: sliding_window_view(gaps, w, axis=1).sum(axis=2).max(axis=1) for w in _WINDOWS}
    chance = np.min([gammaincc(w, widest) for w, widest in sums.items()], axis=0)

    rows, last = np.arange(len(probes)), gaps.argmax(axis=1)
    same, beyond = y[near] == y[probes, None], np.arange(most) - last[:, None]
    just_outside = (beyond > 0) & (beyond <= _LINKS)
    telling = same.mean(axis=1, where=beyond <= 0) - same.mean(axis=1, where=just_outside)
    return _Gaps(distances[rows, last], distances[rows, last + 1], chance, telling)
