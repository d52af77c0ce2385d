"""Separating sources on the T-W map.

A source is a hill in the density of pulses. The map has logarithmic axes that are not scaled to
the data, so that a single tight source is not blown up and cut into several.
"""

import numpy as np
from scipy import ndimage

from gridsift.discharge.recording import Floats, Integers

MOST_CLUSTERS = 6
_CELL = 0.01  # decades
_MOST_CELLS = 400
_VALLEY = 0.5  # of the lower hill
_FOOT = 0.02  # of a hill; pulses beyond it belong to no source
_FEWEST, _LEAST_SHARE = 8, 0.02


def cluster(durations: Floats, bandwidths: Floats) -> Integers:
    """Number each pulse's cluster from 1, the largest first. Scattered pulses get 0."""
    numbers = np.zeros(len(durations), np.int64)
    known = (durations > 0) & (bandwidths > 0)
    if known.sum() < 2 * _FEWEST:
        return known.astype(np.int64)
    points = np.log10(np.stack([durations[known], bandwidths[known]]))
    points -= points.min(axis=1, keepdims=True)
    cell = max(_CELL, points.max() / _MOST_CELLS)
    cells = (points / cell).astype(np.intp)
    counts = np.zeros(cells.max(axis=1) + 1)
    np.add.at(counts, tuple(cells), 1)
    blur = float(np.clip(0.16 * known.sum() ** (-1 / 5), 0.03, 0.08)) / cell
    density = ndimage.gaussian_filter(counts, blur, mode="constant")
    hills = _hills(density, counts, max(_FEWEST, _LEAST_SHARE * known.sum()))[tuple(cells)]
    sizes = np.bincount(hills)[1:]
    rank = np.concatenate([[0], np.argsort(np.argsort(-sizes, kind="stable")) + 1])
    numbers[known] = np.where(rank <= MOST_CLUSTERS, rank, 0)[hills]
    return numbers


def _hills(density: Floats, counts: Floats, fewest: float) -> Integers:
    """Lower a water level. An island is a hill once it stands clear with enough pulses on it."""
    hills, summits = np.zeros(density.shape, np.int64), [0.0]
    for level in density.max() * 0.85 ** np.arange(1, 50):
        islands, count = ndimage.label(density > level)
        land = islands > 0
        taken = np.bincount(islands[hills > 0], minlength=count + 1) > 0
        pulses = np.bincount(islands[land], counts[land], count + 1)
        for island in np.flatnonzero(~taken & (pulses >= fewest)):
            if _VALLEY * (summit := density[islands == island].max()) > level:
                hills[islands == island] = len(summits)
                summits.append(summit)
        if taken.any():  # the shore goes to the nearest hill of its island
            nearest = tuple(ndimage.distance_transform_edt(hills == 0, None, False, True))
            owner = hills[nearest]
            shore = land & (islands == islands[nearest]) & (level > _FOOT * np.take(summits, owner))
            hills[shore] = owner[shore]
    return hills
