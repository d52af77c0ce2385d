"""Rows that follow each other in time: noticing them, and cutting them into blocks."""

import re
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset, effective_count
from gridsift.files.names import words_of
from gridsift.study.dependence.ranks import Ranks

# Likeness is the correlation of a column with itself some rows on. In 17 public tables of
# independent rows it is at most 0.44 at any lag, and 0.22 over the longer lags; in logs, over 0.9.
_ALIKE_IN_MOST, _ALIKE_IN_ONE, _LASTING = 0.45, 0.7, 0.28
_ALIKE_UNDER_A_CLOCK = 0.3  # a clock has already said that the order is one of time
_LAGS = 12  # enough for a log in which several devices take turns
_MOST_ROWS = 100_000
_BLOCKS = 25  # five to a fold, so that the folds can be balanced and split again
_BLOCKS_IN_A_CLASS = 5
_FLICKER = 0.005  # of the rows: an alarm that drops out for less is still one episode
_FEWEST_EPISODES = 2  # one to learn from, and one to test on
_FEWEST_SETTINGS = 16
# A log has every hour of every day, too.
_CALENDAR = re.compile(
    r"\b(minute|hour|(week)?day|dow|week|month|year)\b|小时|星期|月份|^[时日月]$"
)


def has_like_neighbours(data: Dataset, ranks: Ranks, order: Ints, clocked: bool) -> bool:
    """Whether a row resembles the next few, by more than its class or a sorted column explains."""
    order = order[:_MOST_ROWS]
    residuals = ranks.residuals(order)
    varying = residuals.std(axis=0) > 1e-9
    if not varying.any() or len(order) <= 2 * _LAGS:
        return False
    residuals = residuals[:, varying]
    # The variogram: half the mean squared difference of rows that lie so far apart.
    apart = [((residuals[k:] - residuals[:-k]) ** 2).mean(axis=0) / 2 for k in range(1, _LAGS + 1)]
    keys = _sorted_by(ranks.shares[order][:, varying], data.y[order])
    if keys.any() and not clocked:
        # Columns that follow the key change slowly too, but no less from row to row than nearby.
        likeness = (1 - apart[0] / apart[-1].clip(1e-300))[~keys]
        return len(likeness) > 0 and bool(np.median(likeness) > _ALIKE_IN_MOST)
    by_lag = 1 - np.array(apart) / residuals.var(axis=0)
    by_chance = (np.sqrt(2 * np.log(by_lag.size)) + 2) / np.sqrt(len(order))
    return bool(by_lag.max() > by_chance) and bool(
        by_lag.max() > (_ALIKE_UNDER_A_CLOCK if clocked else _ALIKE_IN_ONE)
        or np.median(by_lag[0]) > _ALIKE_IN_MOST
        or by_lag[_LAGS // 2 :].mean(axis=0).max() > _LASTING
    )


def is_sweep(data: Dataset) -> bool:
    """Whether two columns are settings that were tried in every combination, equally often."""
    settings = []
    for column, cells in zip(data.columns, data.X.T, strict=True):
        if column.nominal or _CALENDAR.search(words_of(column.name)):
            continue
        codes, values = pd.factorize(cells, use_na_sentinel=False)
        if len(values) > 2 and _is_even(np.bincount(codes)) and 3 * len(values) <= len(codes):
            settings.append((codes, len(values)))
    return any(
        _FEWEST_SETTINGS <= m * n <= len(a) and _is_even(np.bincount(a * n + b, minlength=m * n))
        for (a, m), (b, n) in combinations(settings[:8], 2)
    )


def cut_blocks(
    y: Ints, ranks: Ranks, order: Ints, times: Floats | None = None
) -> tuple[Ints, list[int]]:
    """Number stretches of consecutive rows, ending each where an episode of a class ends.

    A class of too few episodes has its own cut into blocks, as a table that is sorted by class
    needs. Under a clock that would let one event vouch for itself, so only the commonest class is
    cut, and the others are returned: they cannot be validated.
    """
    y, clocked = y[order], times is not None
    steady = _steadied(y)
    edges = np.flatnonzero(np.diff(steady, prepend=-1, append=-1))
    lengths, classes = np.diff(edges), steady[edges[:-1]]
    jumps = np.zeros(len(y))
    for shares in ranks.shares.T:
        jumps[1:] += np.diff(shares[order]) ** 2
    shortest, starts = len(y) / _BLOCKS, [0]
    for (start, end), k in zip(pairwise(edges.tolist()), classes, strict=True):
        if start - starts[-1] >= shortest or end - start >= shortest:
            starts.append(start)
        few = effective_count(lengths[classes == k]) < _FEWEST_EPISODES
        if few and (not clocked or k == np.bincount(y).argmax()):
            size = min(lengths[classes == k].sum() / _BLOCKS_IN_A_CLASS, shortest)
            starts += _cuts(jumps, start, end, max(size, 2))
    if times is not None and len(np.unique(times)) > _BLOCKS and not np.isnan(times).any():
        starts = np.searchsorted(times[order], times[order][starts]).tolist()  # an instant is whole
    blocks = np.searchsorted(np.unique(starts), np.arange(len(y)), "right") - 1

    counts = [effective_count(np.bincount(blocks[y == k])) for k in range(y.max() + 1)]
    unvalidated = [k for k, count in enumerate(counts) if clocked and count < _FEWEST_EPISODES]
    return blocks[np.argsort(order)], unvalidated


def _sorted_by(shares: Floats, y: Ints) -> Mask:
    """The columns that only rise, or only fall, within each class."""
    by_class = np.argsort(y, kind="stable")
    steps = np.diff(shares[by_class], axis=0)[np.diff(y[by_class]) == 0]
    rises, falls = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    against = np.minimum(rises, falls)  # empty cells may make a few such steps
    return np.asarray(against <= 0.02 * (rises + falls))


def _is_even(counts: Ints) -> bool:
    """Whether nearly all counts are the same. A few runs of a simulation may have failed."""
    usual = np.median(counts)
    return bool(usual > 0 and np.mean(np.abs(counts - usual) <= usual / 20) >= 0.9)


def _steadied(y: Ints) -> Ints:
    """Each row's class, or the one that prevails around it."""
    width = 2 * round(_FLICKER * len(y)) + 1
    steady, best = y.copy(), np.zeros(len(y))
    for k in range(y.max() + 1):
        share = uniform_filter1d((y == k).astype(float), width).round(9)
        steady[share > best] = k
        best = np.maximum(best, share)
    return steady


def _cuts(jumps: Floats, start: int, end: int, size: float) -> list[int]:
    """Cut a stretch into blocks of about this size, each time where the rows change most."""
    n_blocks = round((end - start) / size)
    marks = np.linspace(start, end, n_blocks + 1)[1:-1]
    reach = (end - start) / max(n_blocks, 1) / 3
    windows = (np.arange(int(mark - reach) + 1, int(mark + reach) + 2) for mark in marks)
    return [int(rows[jumps[rows.clip(max=end - 1)].argmax()]) for rows in windows]
