"""Binning rows, and sending them through a forest's trees.

All rows go down a tree together, a level at a time. A split reads its one column for its rows, and
adds each to the queue of first or of second children. No branch depends on a row, and no node waits
for the one before it. Indices are unsigned where it counts, which spares a test for negative ones.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from gridsift.core.compiled import helper, kernel
from gridsift.core.lanes import LANES, append, first_lanes, i64, load, take
from gridsift.core.types import Floats, Ints, Mask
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

_BLOCK = 256  # values whose search stays in the first-level cache


class Queues(NamedTuple):
    """What waits at the nodes of a tree, such as rows.

    Attributes
    ----------
    items : (lists, 4 x room) four queues for each list, of which two are read while two are
        written. Lanes read past a node's end, so a list holds nothing but 0 and items.
    spans : (nodes, 2) where each node's items begin and end.
    """

    items: Words
    spans: Ints

    @classmethod
    def of(cls, n_nodes: int, n_items: int, n_lists: int = 1) -> "Queues":
        items = np.zeros((n_lists, 4 * (n_items + LANES)), np.uint32)
        return cls(items, np.zeros((n_nodes, 2), np.intp))


def to_bins(X: Floats, cuts: Sequence[Floats], n_values: Sequence[int]) -> Bins:
    """Put each cell of a coded table in its bin, or if its column is unordered, in its slot."""
    cells = np.require(X.T, np.float64, ["C", "W"])
    depth = max(map(len, cuts), default=0).bit_length()
    table = np.full((len(cells), 1 << depth), np.inf)
    for padded, column_cuts in zip(table, cuts, strict=True):
        padded[: len(column_cuts)] = column_cuts
    codes = np.empty(cells.shape, dtype=np.uint16)
    _bin(cells, table, depth, codes)
    unordered = np.flatnonzero(n_values)
    sizes = np.array(n_values, dtype=np.intp)[unordered]
    firsts = np.append(0, np.cumsum(sizes + 1))
    slots = np.fmin(cells[unordered], sizes[:, None]) + firsts[:-1, None]
    return Bins(codes, unordered, firsts, slots.astype(np.uint32, order="C"))


def count_votes(trees: Trees, bins: Bins, n_classes: int, voting: Mask | None = None) -> Floats:
    """Sum the votes, rows x classes, of all trees or where ``voting`` (trees x rows) is set."""
    n_rows = bins.codes.shape[1]
    voting = np.ones((1, n_rows), dtype=np.bool_) if voting is None else voting
    votes = np.zeros((n_rows, n_classes))
    links = empty_links(trees)
    _vote(trees, bins, voting, links, Queues.of(len(links), n_rows), votes)
    return votes


def empty_links(trees: Trees) -> Words:
    """Room for the first child of each node of a tree."""
    return np.empty(np.diff(trees.starts).max(), dtype=np.uint32)


@kernel(allocates=False)
def _bin(cells: Floats, cuts: Floats, depth: int, codes: Codes) -> None:
    """A binary search, in which a block of rows takes each step together."""
    for column in range(len(cells)):
        for start in range(0, cells.shape[1], _BLOCK):
            values, bins = cells[column][start : start + _BLOCK], codes[column][start:]
            for i in range(len(values)):
                bins[i] = 0
            for power in range(depth - 1, -1, -1):
                for i in range(len(values)):
                    bins[i] += (values[i] > cuts[column, u64(bins[i] + (1 << power) - 1)]) << power
            for i in range(len(values)):
                bins[i] = MISSING if np.isnan(values[i]) else bins[i]


@helper(allocates=False)
def bin_unordered(bins: Bins, orders: Codes, tree: int) -> None:
    for k in range(len(bins.unordered)):
        column = u64(bins.unordered[k])
        for row in range(bins.slots.shape[1]):
            bins.codes[column, row] = orders[tree, bins.slots[k, row]]


@helper(allocates=False)
def link_nodes(nodes: Words, links: Words) -> None:
    child = 1
    for node in range(len(nodes)):
        links[node] = child
        child += 2 * (nodes[node] & 3 != LEAF)


@helper(allocates=False)
def open_children(queues: Queues, node: int, child: int) -> tuple[int, int]:
    """Return where the items of a node's children begin: after the last, or on a new level."""
    spans, middle = queues.spans, queues.items.shape[1] >> 1
    first, second = spans[u64(child - 2 if child > 1 else 0), 1], spans[u64(child - 1), 1]
    if (first < middle) == (spans[u64(node), 0] < middle):
        first = middle * (first < middle)
        second = first + (middle >> 1)
    spans[u64(child), 0], spans[u64(child + 1), 0] = first, second
    return first, second


@helper(allocates=False)
def close_children(queues: Queues, child: int, first: int, second: int) -> None:
    queues.spans[u64(child), 1], queues.spans[u64(child + 1), 1] = first, second


@helper(allocates=False)
def skip_children(queues: Queues, node: int, child: int) -> None:
    """Give a node's children no items."""
    first, second = open_children(queues, node, child)
    close_children(queues, child, first, second)


@helper(allocates=False)
def goes_second(split: int, codes: Any) -> Any:
    return codes + (split >> BITS & 1) & MISSING > split & MISSING


@helper(allocates=False, forceinline=True)
def cast_votes(
    nodes: Words, links: Words, leaf: int, rows: Words, start: int, end: int, votes: Floats
) -> None:
    """Add a leaf's vote to those of ``rows[0, start:end]``."""
    at, rest, more = u64(leaf), 1.0, end > start
    while more:
        more = nodes[at] & 3 == MIX
        share = rest * (nodes[at] >> 2) / WHOLE if more else rest
        label = u64(nodes[u64(links[at]) if more else at] >> 2)
        for i in range(start, end):
            votes[rows[0, u64(i)], label] += share
        at, rest = u64(links[at] + 1), rest - share


@kernel(allocates=False)
def _vote(
    trees: Trees, bins: Bins, voting: Mask, links: Words, rows: Queues, votes: Floats
) -> None:
    items, spans = rows
    for tree in range(len(trees.orders)):
        nodes = trees.nodes[trees.starts[tree] : trees.starts[tree + 1]]
        link_nodes(nodes, links)
        bin_unordered(bins, trees.orders, tree)
        wanted, count = voting[tree % len(voting)], 0
        for row in range(len(votes)):
            items[0, u64(count)] = row
            count += wanted[row]
        spans[0, 1] = count
        for node in range(len(nodes)):
            start, end, child = spans[node, 0], spans[node, 1], i64(links[node])
            if nodes[node] & SPLIT:
                first, second = open_children(rows, node, child)
                split = i64(nodes[node] >> 2)
                column = (split >> BITS + 1) * len(votes)
                for i in range(start, end, LANES):
                    some, inside = load(items, i), first_lanes(end - i)
                    goes = inside & goes_second(split, take(bins.codes, column, some))
                    first = append(items, first, some, inside ^ goes)
                    second = append(items, second, some, goes)
                close_children(rows, child, first, second)
                continue
            if nodes[node] & MIX:
                skip_children(rows, node, child)
            cast_votes(nodes, links, node, items, start, end, votes)
