"""Slow and obvious twins of the forest's kernels."""

import numpy as np

from gridsift.model.forest_nodes import LEAF, MISSING, MIX, SPLIT, WHOLE


def draws(seed, n_units):
    """How often SplitMix64 draws each unit."""
    counts, state, full = np.zeros(n_units, dtype=int), int(seed), 2**64
    for _ in range(n_units):
        state = (state + 0x9E3779B97F4A7C15) % full
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % full
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % full
        counts[(mixed >> 32) * n_units >> 32] += 1
    return counts.clip(max=7)


def tree_view(trees, tree, bins):
    """A tree as nested (kind, content, children), and the bins that it sees, columns x rows."""
    words = trees.nodes[trees.starts[tree] : trees.starts[tree + 1]].tolist()
    nodes = [(word & 3, word >> 2, []) for word in words]
    unclaimed = iter(nodes[1:])
    for kind, _, children in nodes:
        if kind != LEAF:
            children += [next(unclaimed), next(unclaimed)]
    codes = bins.codes.astype(int)
    codes[bins.unordered] = trees.orders[tree][bins.slots]
    return nodes[0], codes


def goes_second(content, cells):
    return (cells[content >> 14] + (content >> 13 & 1)) % 8192 > content & 8191


def vote(node, cells, n_classes):
    kind, content, children = node
    if kind == SPLIT:
        return vote(children[int(goes_second(content, cells))], cells, n_classes)
    if kind == MIX:
        first, second = (vote(child, cells, n_classes) for child in children)
        return first * content / WHOLE + second * (1 - content / WHOLE)
    return np.eye(n_classes)[content]


def purity(y, weights, second):
    sides = (np.bincount(y[side], weights[side]) for side in (second, ~second))
    return sum((totals**2).sum() / totals.sum() for totals in sides)


def bands(cells):
    """Up to 63 even stretches of the known bins."""
    known = cells[cells != MISSING]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    scale = 63 * 65536 // max(high + 1 - low, 63)
    return np.where(cells == MISSING, MISSING, (cells - low) * scale // 65536)


def best_purity(codes, y, weights):
    """Over every column, band and side for missing values; None if nothing divides the rows."""
    tests = (
        np.where(cells == MISSING, missing_second, cells > limit)
        for cells in map(bands, codes)
        for limit in set(cells)
        for missing_second in (False, True)
    )
    return max((purity(y, weights, test) for test in tests if 0 < test.mean() < 1), default=None)
