"""What chance decides before a tree grows: its rows, and the order of each nominal column."""

from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from gridsift.core.compiled import helper, kernel
from gridsift.core.lanes import i64
from gridsift.core.types import Floats
from gridsift.model.forest_nodes import MISSING, Bins, Codes, Words

Seeds = NDArray[np.uint64]
Draws = NDArray[np.uint8]

MOST_DRAWS = 7  # it bounds a tree's weight; one unit in 100,000 would be drawn more often
# A tree takes random numbers for each purpose from a stretch of its own.
_FOR_UNITS, _FOR_ORDERS, FOR_COLUMNS = 1, 1 << 40, 1 << 41
_JITTER = 256  # bins, by which values with the same classes can still be told apart


def draw_rows(units: Words, n_units: int, seeds: Seeds) -> Draws:
    """How often each tree draws each row, trees x rows, in a bootstrap sample of the units."""
    draws = np.empty((len(seeds), len(units)), np.uint8)
    _draw(units, seeds, np.empty(n_units, np.uint8), draws)
    return draws


def order_values(bins: Bins, y: Words, n_classes: int, draws: Draws, seeds: Seeds) -> Codes:
    """Give bins to the values of the unordered columns, trees x slots, from in-bag rows alone.

    Values with like classes get near bins. But if a chi-square test finds no link to the classes,
    the order is random: one fitted to chance would let a column of many values win every split.
    """
    orders = np.full((len(seeds), bins.firsts[-1]), MISSING, np.uint16)
    for slots, first, end in zip(bins.slots, bins.firsts, bins.firsts[1:], strict=False):
        tally, scores = np.empty((end - first, n_classes)), np.empty(end - first)
        _order(slots, first, y, draws, seeds, tally, scores, np.empty((2, n_classes)), orders)
    return orders


@helper(allocates=False)
def random_below(limit: int, seed: Any, number: int) -> Any:
    """A seed's random number of this number, from 0 up to the limit, by SplitMix64."""
    mixed = seed + u64(number) * u64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> u64(30)) * u64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> u64(27)) * u64(0x94D049BB133111EB)
    return np.uint32((mixed >> u64(32)) * u64(limit) >> u64(32))


@kernel(allocates=False)
def _draw(units: Words, seeds: Seeds, counts: Draws, draws: Draws) -> None:
    for tree in range(len(seeds)):
        seed = seeds[tree]
        for unit in range(len(counts)):
            counts[unit] = 0
        for number in range(len(counts)):
            counts[random_below(len(counts), seed, _FOR_UNITS + number)] += 1
        for row in range(len(units)):
            count = counts[units[row]]
            draws[tree, row] = count if count < MOST_DRAWS else MOST_DRAWS


@kernel(allocates=False)
def _order(
    slots: Words,
    first: int,
    y: Words,
    draws: Draws,
    seeds: Seeds,
    tally: Floats,
    scores: Floats,
    by_class: Floats,
    orders: Codes,
) -> None:
    """A value's score is the mean over its rows of a random number for each class."""
    n_values, n_classes = len(tally) - 1, tally.shape[1]
    totals, marks = by_class[0], by_class[1]
    numbers = _FOR_ORDERS + first * (n_classes + 1)
    for tree in range(len(seeds)):
        for value in range(n_values + 1):
            for label in range(n_classes):
                tally[value, label] = 0
        for row in range(len(y)):
            tally[u64(slots[row] - first), y[row]] += draws[tree, row] > 0
        known, n_present = 0.0, 0
        for label in range(n_classes):
            total = 0.0
            for value in range(n_values):
                total += tally[value, label]
            totals[label] = total
            marks[label] = random_below(i64(1 << 20), seeds[tree], numbers + n_values + label)
            known, n_present = known + total, n_present + (total > 0)

        chi_square, n_seen, low, high = -known, 0, np.inf, -np.inf
        for value in range(n_values):
            size = squares = score = 0.0
            for label in range(n_classes):
                count = tally[value, label]
                if count:
                    size += count
                    squares += count * count / totals[label]
                    score += count * marks[label]
            scores[value] = score = score / size if size else -1.0
            if size:
                chi_square += known * squares / size
                n_seen += 1
                low, high = score if score < low else low, score if score > high else high
        freedom = (n_seen - 1) * (n_present - 1)
        # Three standard deviations above the mean of the chi-square distribution.
        linked = high > low and chi_square > freedom + 3 * np.sqrt(2.0 * freedom)
        for value in range(n_values):
            if scores[value] >= 0:
                place = (scores[value] - low) / (high - low) * (MISSING - _JITTER) if linked else 0
                chance = random_below(_JITTER if linked else MISSING, seeds[tree], numbers + value)
                orders[tree, first + value] = i64(place) + chance
