"""Separating sources on the T-W map.

A source is a mode of the density of pulses. The map has logarithmic axes that are not scaled to
the data, so that a single tight source is not blown up and cut into several.

A source's pulses stretch along an arm of constant T x W, and two arms may touch. So each mode is
searched again on a map of what stretching leaves alone: T x W, and how one-sided a pulse is.
"""

import numpy as np
import pandas as pd
from scipy import ndimage

from gridsift.core.types import Floats, Ints

MOST_CLUSTERS = 6  # as many as a chart's colours keep apart
_CELL = 0.01  # decades: a third of the narrowest smoothing
_MOST_CELLS = 400  # along an axis, which bounds the time
_VALLEY = 0.5  # two modes are apart if the density between them falls to half of the lower
_FOOT = 0.02  # of a mode's peak: 98% of a Gaussian cluster lies above it
_SIDES = 0.5  # decades that a one-sided pulse lies from a ringing one: their usual gap in T x W
_LEAST_ARM = 0.1  # of a mode: overlapping pulses, which are fewer, have odd shapes too
_FEWEST, _LEAST_SHARE = 8, 0.02  # a smaller cluster has too few pulses for a pattern


def cluster_pulses(pulses: pd.DataFrame) -> Ints:
    """The clusters of a table's pulses. Periodic ones belong to none."""
    durations = pulses["T"].where(pulses["periodic"] == 0) if "periodic" in pulses else pulses["T"]
    sidedness = (pulses["mean_voltage"] / pulses["rms"] * pulses["form_factor"]).abs()
    return cluster(*(each.to_numpy(np.float64) for each in (durations, pulses["W"], sidedness)))


def cluster(durations: Floats, bandwidths: Floats, sidedness: Floats | None = None) -> Ints:
    """Number each pulse's cluster from 1, the largest first. Scattered pulses get 0.

    ``sidedness`` is a pulse's mean over its mean absolute value.
    """
    numbers = np.zeros(len(durations), np.int64)
    known = (durations > 0) & (bandwidths > 0)
    if known.sum() < 2 * _FEWEST:
        return known.astype(np.int64)
    points = np.log10(np.stack([durations[known], bandwidths[known]]))
    fewest = max(_FEWEST, _LEAST_SHARE * known.sum())
    modes = _modes_of(points, fewest)
    if sidedness is not None:
        shapes = np.stack([points.sum(axis=0), _SIDES * np.nan_to_num(sidedness[known])])
        for mode in range(1, modes.max() + 1):
            own = modes == mode
            if not own.any():
                continue
            arms = _modes_of(shapes[:, own], max(fewest, _LEAST_ARM * own.sum()))
            if arms.max() > 1:
                modes[own] = np.where(arms > 0, arms + modes.max(), 0)
    sizes = np.bincount(modes)[1:]
    rank = np.concatenate([[0], np.argsort(np.argsort(-sizes, kind="stable")) + 1])
    numbers[known] = np.where(rank <= MOST_CLUSTERS, rank, 0)[modes]
    return numbers


def _modes_of(points: Floats, fewest: float) -> Ints:
    """The mode of each of the points, of shape (2, pulses) and in decades."""
    points = points - points.min(axis=1, keepdims=True)
    cell = max(_CELL, points.max() / _MOST_CELLS)
    cells = (points / cell).astype(np.intp)
    counts = np.zeros(cells.max(axis=1) + 1)
    np.add.at(counts, tuple(cells), 1)
    # The bandwidth, in decades, shrinks with the number of pulses as in Silverman's rule.
    bandwidth = float(np.clip(0.16 * points.shape[1] ** (-1 / 5), 0.03, 0.08)) / cell
    density = ndimage.gaussian_filter(counts, bandwidth, mode="constant")
    return _modes(density, counts, fewest)[tuple(cells)]


def _modes(density: Floats, counts: Floats, fewest: float) -> Ints:
    """Watershed: lower a level, and take a region above it for a mode once it is prominent."""
    modes, peaks = np.zeros(density.shape, np.int64), [0.0]
    for level in density.max() * 0.85 ** np.arange(1, 50):
        regions, count = ndimage.label(density > level)
        above = regions > 0
        taken = np.bincount(regions[modes > 0], minlength=count + 1) > 0
        pulses = np.bincount(regions[above], counts[above], count + 1)
        for region in np.flatnonzero(~taken & (pulses >= fewest)):
            if _VALLEY * (peak := density[regions == region].max()) > level:
                modes[regions == region] = len(peaks)
                peaks.append(peak)
        if taken.any():  # new cells go to the nearest mode of their region
            nearest = tuple(ndimage.distance_transform_edt(modes == 0, None, False, True))
            owner = modes[nearest]
            fringe = above & (regions == regions[nearest]) & (level > _FOOT * np.take(peaks, owner))
            modes[fringe] = owner[fringe]
    return modes
