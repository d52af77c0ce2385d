"""Growing trees on bootstrap samples, until no leaf can be split.

A tree grows a level at a time, in the order in which it is stored. A node's rows and its classes
wait in `Queues`.
"""

from math import copysign
from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from gridsift.core.compiled import helper, kernel
from gridsift.core.lanes import (
    LANES,
    any_of,
    append,
    first_lanes,
    greatest,
    i64,
    least,
    load,
    spread,
    where,
)
from gridsift.core.types import Floats, Ints, Mask
from gridsift.learners.forest.binning import HALFWAY
from gridsift.learners.forest.bootstrap import Draws, Seeds, draw_rows, order_values
from gridsift.learners.forest.splits import (
    BANDS,
    LABEL,
    PLACE,
    ROW,
    SUMS,
    TOTAL,
    WEIGHT,
    Search,
    best_split,
)
from gridsift.model.forest_nodes import (
    BITS,
    LEAF,
    MISSING,
    MIX,
    SPLIT,
    WHOLE,
    Bins,
    Codes,
    Trees,
    Words,
)
from gridsift.model.forest_walk import (
    Queues,
    bin_unordered,
    close_children,
    goes_second,
    open_children,
    skip_children,
)


class TrainingRows(NamedTuple):
    """The rows that trees are drawn from.

    Attributes
    ----------
    tops, firsts : each bin's greatest value, column after column, and where each column begins.
    y : (rows,) classes.
    weights : (rows,) positive whole numbers, with the class weights in them.
    vote_weights : (classes,) taken out of a mixed leaf's shares, since the forest puts them in.
    tolerated : (classes,) a node that a class leads is a leaf if the others weigh no more.
    units : (rows,) numbers below ``n_units``. The rows of a unit are drawn together.
    min_rows : a node with fewer distinct rows is a leaf.
    """

    tops: Floats
    firsts: Ints
    y: Words
    weights: Ints
    vote_weights: Floats
    tolerated: Ints
    units: Words
    n_units: int
    min_rows: int


def grow_trees(
    bins: Bins, sample: TrainingRows, n_tried: int, seeds: Seeds
) -> tuple[Trees, Mask, Floats]:
    """Grow a tree from each seed, trying ``n_tried`` columns at each node.

    Returns
    -------
    trees
    out_of_bag : (trees, rows) the rows that each tree never saw.
    gains : (trees, columns) the Gini impurity that each column's splits removed.
    """
    (n_columns, n_rows), n_trees, n_classes = bins.codes.shape, len(seeds), len(sample.tolerated)
    draws = draw_rows(sample.units, sample.n_units, seeds)
    nodes, starts = np.empty(2 * n_rows * n_trees, np.uint32), np.zeros(n_trees + 1, np.intp)
    trees = Trees(nodes, starts, order_values(bins, sample.y, n_classes, draws, seeds))
    rows, classes = (
        Queues.of(2 * n_rows, n_rows, 3),
        Queues.of(2 * n_rows, max(n_rows, n_classes), 2),
    )
    search, gains = Search.of(n_columns, n_rows, n_classes), np.zeros((n_trees, n_columns))
    _grow_trees(bins, sample, n_tried, seeds, draws, rows, classes, search, trees, gains)
    return trees._replace(nodes=nodes[: starts[-1]].copy()), draws == 0, gains


@helper(allocates=False, inline="always")
def _plant(sample: TrainingRows, draws: Draws, rows: Queues, classes: Queues) -> None:
    """Queue the root's rows and classes."""
    by_row, by_class, count, n_present = rows.items, classes.items, u64(0), u64(0)
    for label in range(len(sample.tolerated)):
        by_class[TOTAL, label] = 0
    for row in range(len(draws)):
        weight, own = sample.weights[row] * draws[row], sample.y[row]
        by_row[ROW, count], by_row[WEIGHT, count], by_row[PLACE, count] = row, weight, own * BANDS
        by_class[TOTAL, own] += weight
        count += u64(weight > 0)
    for label in range(len(sample.tolerated)):
        by_class[LABEL, n_present], by_class[TOTAL, n_present] = label, by_class[TOTAL, label]
        n_present += u64(by_class[TOTAL, label] > 0)
    rows.spans[0, 1], classes.spans[0, 1] = count, n_present


@helper(allocates=False, forceinline=True)
def _weigh(classes: Queues, node: int, tolerated: Ints) -> tuple[int, float, bool]:
    """A node's weight and impurity, and whether its leading class tolerates the others."""
    total = most = allowed = pairs = 0
    for k in range(classes.spans[node, 0], classes.spans[node, 1]):
        weight, extra = classes.items[TOTAL, u64(k)], tolerated[classes.items[LABEL, u64(k)]]
        pairs, total = pairs + weight * total, total + weight
        allowed, most = extra if weight > most else allowed, weight if weight > most else most
    return total, pairs / total, total - most <= allowed


@helper(allocates=False, forceinline=True)
def _first_share(classes: Queues, node: int, vote_weights: Floats) -> float:
    """The share of a leaf's vote that its first class has."""
    share = total = 0.0
    for k in range(classes.spans[node, 1] - 1, classes.spans[node, 0] - 1, -1):
        share = classes.items[TOTAL, u64(k)] / vote_weights[classes.items[LABEL, u64(k)]]
        total += share
    return share / total


@helper(allocates=False, forceinline=True)
def _divide_classes(classes: Queues, node: int, child: int, sums: Words, at: int) -> int:
    """Give the first child the weights in ``sums``, or if ``at`` is 0, the first class alone.

    The second gets the rest. Returns the first's weight.
    """
    first, second = open_children(classes, node, child)
    items, start, size = classes.items, classes.spans[node, 0], 0
    for k in range(classes.spans[node, 1] - start):
        label, weight = items[LABEL, u64(start + k)], items[TOTAL, u64(start + k)]
        part = sums[u64(at + k * SUMS)] if at else weight * (k == 0)
        items[LABEL, u64(first)], items[TOTAL, u64(first)] = label, part
        items[LABEL, u64(second)], items[TOTAL, u64(second)] = label, weight - part
        first, second, size = first + (part > 0), second + (part < weight), size + i64(part)
    close_children(classes, child, first, second)
    return size


@helper(allocates=False, forceinline=True)
def _divide_rows(
    rows: Queues, node: int, child: int, split: int, cells: Codes, at: int
) -> tuple[int, int, bool]:
    """Send a node's rows to its children, by their bins in ``cells``.

    Returns the known bins next to the cut, or -1 and MISSING for none; and if any are missing.
    """
    first, second = open_children(rows, node, child)
    items, start, end = rows.items, rows.spans[node, 0], rows.spans[node, 1]
    belows, aboves, lacking = spread(-1), spread(MISSING), False
    for i in range(start, end, LANES):
        some, inside = load(cells, at + i - start), first_lanes(end - i)
        goes, known = inside & goes_second(split, some), inside & (some < MISSING)
        stays, here, there = inside ^ goes, first, second
        for each in range(3):
            offset = each * items.shape[1]
            moved = load(items, offset + i)
            first = append(items, offset + here, moved, stays) - offset
            second = append(items, offset + there, moved, goes) - offset
        belows = where(stays & known & (some > belows), some, belows)
        aboves = where(goes & (some < aboves), some, aboves)
        lacking |= any_of(inside ^ known)
    close_children(rows, child, first, second)
    return greatest(belows), least(aboves), lacking


@helper(allocates=False, forceinline=True)
def _centered(split: int, below: int, above: int, tops: Floats, firsts: Ints) -> int:
    """Move a split's limit halfway between the values on both sides, for rows that fall between."""
    column, shift = u64(split >> BITS + 1), split >> BITS & 1
    first = firsts[column]
    if below < 0 or above == MISSING:  # it asks only whether a value is known
        limit = -1 if shift else MISSING - 1
    elif first == firsts[column + u64(1)]:  # the column has no order
        limit = below + above >> 1
    else:
        halfway = tops[u64(first + below)] * (1 - HALFWAY) + tops[u64(first + above)] * HALFWAY
        limit, length = below, above - below
        while length > 1:
            half = length >> 1  # a comparison would become a branch, which is wrong half the time
            limit += half * i64(0.5 + copysign(0.5, halfway - tops[u64(first + limit + half)]))
            length -= half
    return split & ~MISSING | limit + shift


@kernel(allocates=False)
def _grow_trees(
    bins: Bins,
    sample: TrainingRows,
    n_tried: int,
    seeds: Seeds,
    draws: Draws,
    rows: Queues,
    classes: Queues,
    search: Search,
    trees: Trees,
    gains: Floats,
) -> None:
    for tree in range(len(seeds)):
        bin_unordered(bins, trees.orders, tree)
        for column in range(len(search.columns)):
            search.columns[column] = column
        _plant(sample, draws[tree], rows, classes)
        nodes, child = trees.nodes[trees.starts[tree] :], i64(1)
        for node in range(len(nodes)):
            if node == child:
                break
            if classes.spans[node, 1] - classes.spans[node, 0] <= 1:
                nodes[node] = classes.items[LABEL, u64(classes.spans[node, 0])] << 2 | LEAF
                continue
            total, impurity, settled = _weigh(classes, node, sample.tolerated)
            split, after, cells, sums = i64(-1), 0.0, i64(0), i64(0)
            if not settled and rows.spans[node, 1] - rows.spans[node, 0] >= sample.min_rows:
                split, after, cells, sums = best_split(
                    bins.codes, rows, classes, node, n_tried, seeds[tree], search
                )
            size = _divide_classes(classes, node, child, search.sums, sums)
            if split < 0:
                skip_children(rows, node, child)
                nodes[node] = (
                    i64(_first_share(classes, node, sample.vote_weights) * WHOLE) << 2 | MIX
                )
            else:
                gains[tree, u64(split >> BITS + 1)] += 2 * (impurity - after)
                below, above, lacking = _divide_rows(rows, node, child, split, search.cells, cells)
                # Missing values that the node has not met will join the greater child.
                split |= (2 * size > total and not lacking) << BITS
                nodes[node] = (
                    _centered(split, below, above, sample.tops, sample.firsts) << 2 | SPLIT
                )
            child += 2
        trees.starts[tree + 1] = trees.starts[tree] + child
