"""The best test of a few quantities, from a tally by bin of the rows that it wins and loses."""

import numpy as np
from numpy import uint64 as u64

from gridsift.core.compiled import helper
from gridsift.core.types import Ints
from gridsift.learners.rules.bits import count_bits, lowest_bit
from gridsift.learners.rules.workspace import BINS, TRIED, Bins, Kinds, Table, Words

_FEW_VALUES = 12  # a set of all but one of them still fits on a line
_FINE = 4096.0  # a tally counts in such parts of a weight, so that weights can be scaled down
_SPARSEST = 32  # a sample has a few rows of every word


@helper(allocates=False)
def cost_of(kinds: Kinds, quantity: int, bins: int) -> float:
    """What a test costs, in plain conditions."""
    kind, named = kinds[quantity], count_bits(bins)
    if (kind.n_bins <= _FEW_VALUES) & (2 * named > kind.n_bins):
        named = kind.n_bins - named
    cost: float = kind.cost + kind.value_cost * (named - 1)
    return cost


@helper(allocates=False)
def tally_rows(
    rows: Words, skip: int, factor: float, bins: Bins, weights: Table, tried: Ints, tally: Table
) -> float:
    """Add ``factor`` times the weights of some rows to their bins, and return their total.

    After each row that is read, ``skip`` are passed over, and it stands for them. One pass serves
    all the ``tried`` quantities, so that no sum waits for the one before it.
    """
    every = skip + 1 if skip < _SPARSEST else _SPARSEST
    sample = ~u64(0) // u64((1 << every) - 1) << u64(tried[0] % every)
    times, total = int(_FINE * factor * 64 / count_bits(sample)), 0
    lines = tried[0], tried[1], tried[2], tried[3], tried[4]
    for w in range(len(rows)):
        word = rows[w] & sample
        while word:
            row = u64(64 * w) + lowest_bit(word)
            word &= word - u64(1)
            stake = weights[row] * times
            total += stake
            for k in range(TRIED):
                tally[u64(64 * k) + bins[u64(lines[k]), row]] += stake
    return total / _FINE


@helper(allocates=False)
def best_test(kinds: Kinds, tried: Ints, tally: Table, price: float) -> tuple[float, int, int]:
    """What the best test gains beyond its price, its quantity and its bins. Clears the tally."""
    best, best_quantity, best_bins = -np.inf, 0, 0
    for k in range(TRIED):
        quantity, line = tried[k], tally[64 * k :]
        kind = kinds[quantity]
        if kind.value_cost:
            held, bins = _best_set(line, kind.n_bins, int(_FINE * price * kind.value_cost))
        else:
            held, bins = _best_cut(line, kind.n_bins)
        gain = held / _FINE - price * cost_of(kinds, quantity, bins)
        if gain > best:
            best, best_quantity, best_bins = gain, quantity, bins
    for b in range(len(tally)):
        tally[b] = 0
    return best, best_quantity, best_bins


@helper(allocates=False)
def _best_set(tally: Table, n_bins: int, toll: int) -> tuple[int, int]:
    """The nominal values that hold the most, and how much, given that each name has a ``toll``.

    Of a few values, it may be those that fail that count as named. At least one passes and one
    fails. The last of `BINS` stands for all the rare values, and never passes.
    """
    top, bottom, total, n_named = 0, 1, 0, n_bins - (n_bins == BINS)
    for b in range(n_named):
        total += tally[b]
        top, bottom = b if tally[b] > tally[top] else top, b if tally[b] < tally[bottom] else bottom
    named, unnamed, passing, failing = 0, total, 0, 0
    for b in range(n_named - 1, -1, -1):
        passes = (b == top) | (tally[b] > toll) & (b != bottom)
        fails = (b == bottom) | (tally[b] < -toll) & (b != top)
        named, passing = named + tally[b] * passes, 2 * passing + passes
        unnamed, failing = unnamed - tally[b] * fails, 2 * failing + fails
    tolls = toll * (count_bits(passing) - count_bits(failing))
    if (n_bins > _FEW_VALUES) | (named - tolls >= unnamed):
        return named, passing
    return unnamed, (1 << n_bins) - 1 - failing


@helper(allocates=False)
def _best_cut(tally: Table, n_bins: int) -> tuple[int, int]:
    """The bins on one side of a cut that hold the most, and how much that is.

    Of equal cuts it takes the narrowest, which leaves the most rows to later rules.
    """
    # The running total counts its bin down in its last six bits, which spares a branch.
    total, most, least = 64, -(1 << 62), 1 << 62
    for b in range(n_bins - 1):
        total += 64 * tally[u64(b)] - 1
        most, least = total if total > most else most, total if total < least else least
    above = (total >> 6) + tally[n_bins - 1] - (least >> 6)
    if most >> 6 >= above:
        return most >> 6, (2 << (~most & 63)) - 1
    return above, (1 << n_bins - 1 - (~least & 63)) - 1 << (~least & 63) + 1
