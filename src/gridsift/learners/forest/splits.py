"""Finding a node's best split, by the Gini index.

A node divides the range of bins that its rows cover into 63 even *bands*, and cuts between two
of those. Splits are so found quickly, and grow finer with depth until they part single bins.
Missing values have the band 0 to themselves.

Weights are whole numbers, so sums are exact and a class that has left a node weighs exactly 0.
A node's *impurity* is its weight times half its Gini index: the products of the weights of all
pairs of classes, summed, over its weight. That takes no difference, so float32 is exact enough.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from gridsift.core.compiled import helper
from gridsift.core.lanes import (
    LANES,
    any_of,
    as_floats,
    count_from,
    first_lanes,
    greatest,
    i64,
    least,
    load,
    running_sums,
    spread,
    store,
    take,
    where,
)
from gridsift.learners.forest.bootstrap import FOR_COLUMNS, random_below
from gridsift.model.forest_nodes import BITS, MISSING, Codes, Words
from gridsift.model.forest_walk import Queues

BANDS = 64
SUMS = LANES + BANDS  # a class's running sums follow lanes of 0

# The lists in the queues of rows, and in those of classes. A row's place is its class times BANDS.
ROW, WEIGHT, PLACE = range(3)
LABEL, TOTAL = range(2)


class Search(NamedTuple):
    """Room for the search. What the best column gave stays in one half while the other is used."""

    columns: Words  # shuffled as they are tried
    cells: Codes  # (2, rows) the node's bins in one column
    places: Words  # (rows,) where each of those falls in the histogram
    histogram: Words  # classes x bands, all 0 between uses; then room for lanes that hold no row
    sums: Words  # (2, 2, classes x SUMS) by shift, the node's classes' weights up to each band

    @classmethod
    def of(cls, n_columns: int, n_rows: int, n_classes: int) -> "Search":
        return cls(
            columns=np.empty(n_columns, np.uint32),
            cells=np.empty((2, n_rows + LANES), np.uint16),
            places=np.empty(n_rows + LANES, np.uint32),
            histogram=np.zeros(n_classes * BANDS + LANES, np.uint32),
            sums=np.zeros(4 * n_classes * SUMS, np.uint32),
        )


@helper(allocates=False, forceinline=True)
def _read_column(
    codes: Codes, column: int, rows: Words, start: int, count: int, cells: Codes, at: int
) -> tuple[int, int, int]:
    """Copy a node's bins. Return the least known one, their range's width, and if any lack."""
    lows, highs, lacking = spread(MISSING), spread(0), False
    for i in range(0, count, LANES):
        some, inside = (
            take(codes, column * codes.shape[1], load(rows, start + i)),
            first_lanes(count - i),
        )
        store(cells, at + i, some)
        known = inside & (some < MISSING)
        lows, highs = (
            where(known & (some < lows), some, lows),
            where(known & (some > highs), some, highs),
        )
        lacking |= any_of(inside ^ known)
    low = i64(least(lows))
    return low, greatest(highs) + 1 - low, i64(lacking)


@helper(allocates=False, forceinline=True)
def _fill_histogram(
    rows: Words, start: int, count: int, at: int, low: int, scale: int, search: Search
) -> None:
    """Sum weights by class and band. A known bin's is ``1 + ((bin - low) * scale >> 16)``."""
    _, cells, places, histogram, _ = search
    outside = count_from(len(histogram) - LANES)
    for i in range(0, count, LANES):
        some = load(cells, at + i)
        bands = where(some < MISSING, ((some - low) * scale >> 16) + 1, 0)
        by_class = load(rows, PLACE * rows.shape[1] + start + i)
        store(places, i, where(first_lanes(count - i), by_class + bands, outside))
    # Near rows are alike and would wait for each other's sum, so four stretches take turns.
    stretch = (count + LANES - 1 & -LANES) >> 2
    for i in range(0, stretch, LANES // 4):
        for lane in range(LANES):  # whole lanes spare a branch that is hard to foresee
            row = i + (lane >> 2) + (lane & 3) * stretch
            histogram[places[u64(row)]] += rows[WEIGHT, u64(start + row)]


@helper(allocates=False, forceinline=True)
def _cut_impurities(
    classes: Words, first: int, last: int, band: int, shift: int, keep: int, at: int, search: Search
) -> Any:
    """The children's impurity for a cut after each of 16 bands; NaN where a child is empty.

    Missing values go first if ``shift`` is 1. The histogram is cleared unless ``keep`` is 1.
    """
    histogram, sums, counted = search.histogram, search.sums, count_from(band + shift) > 0
    size = pairs = other_size = other_pairs = spread(0.0)
    for k in range(first, last):
        place = classes[LABEL, u64(k)] * BANDS + band
        weights = load(histogram, place)
        store(histogram, place, weights & -keep)
        weights = running_sums(where(counted, weights, 0)) + sums[u64(at - 1)]
        store(sums, at, weights)
        one, other = as_floats(weights), as_floats(spread(classes[TOTAL, u64(k)]) - weights)
        pairs, other_pairs = pairs + one * size, other_pairs + other * other_size
        size, other_size, at = size + one, other_size + other, at + SUMS
    return pairs / size + other_pairs / other_size


@helper(allocates=False, inline="always")
def best_split(
    codes: Codes, rows: Queues, classes: Queues, node: int, n_tried: int, seed: Any, search: Search
) -> tuple[int, float, int, int]:
    """Try ``n_tried`` columns, and more until one divides the node.

    Returns the content of the best split, or -1 if there is none; the children's impurity; where
    its column's bins are in ``search.cells``; and its first class's weight in ``search.sums``.
    """
    columns, start = search.columns, rows.spans[node, 0]
    count, first, last = rows.spans[node, 1] - start, classes.spans[node, 0], classes.spans[node, 1]
    split, best, kept, left = -1, np.inf, 1, 0
    for tried in range(len(columns)):
        if split >= 0 and (tried >= n_tried or best == 0):
            break
        number = FOR_COLUMNS + node * len(columns) + tried
        pick = u64(tried + random_below(len(columns) - tried, seed, number))
        column, half = i64(columns[pick]), 1 - kept
        columns[pick], columns[tried] = columns[tried], column
        at = half * search.cells.shape[1]
        low, width, lacking = _read_column(
            codes, column, rows.items, start, count, search.cells, at
        )
        if width + lacking < 2:
            continue
        n_bands = width if width < BANDS else BANDS - 1
        scale = (n_bands << 16) // width
        _fill_histogram(rows.items, start, count, at, low, scale, search)
        for shift in range(lacking + 1):
            base = (2 * half + shift) * (len(search.sums) >> 2) + LANES
            lowest, cuts = spread(np.inf), spread(0)
            for band in range(0, n_bands + 1, LANES):
                found = _cut_impurities(
                    classes.items, first, last, band, shift, lacking - shift, base + band, search
                )
                cuts = where(found < lowest, count_from(band), cuts)
                lowest = where(found < lowest, found, lowest)
            impurity = least(lowest)
            if impurity < best:
                cut = least(where(lowest == impurity, cuts, BANDS))
                limit = low + ((cut << 16) - 1) // scale
                limit = limit if limit < MISSING else MISSING - 1
                split = ((column << 1 | shift) << BITS) + limit + shift
                best, kept, left = impurity, half, base + cut
    return split, best, kept * search.cells.shape[1], left
