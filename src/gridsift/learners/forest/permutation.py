"""The kernel of permutation importance: what each tree loses when columns are permuted.

A row takes the permuted values from a *donor* row. Its path changes only below the first node that
sends the donor the other way, so one walk finds those nodes for all sets of columns, and only the
*detours* that start there are walked again.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from gridsift.core.compiled import helper, kernel
from gridsift.core.lanes import (
    LANES,
    append,
    first_lanes,
    i64,
    load,
    spread,
    store,
    take,
    where,
)
from gridsift.core.types import Floats, Ints, Mask
from gridsift.model.forest_nodes import BITS, MIX, SPLIT, WHOLE, Bins, Codes, Trees, Words
from gridsift.model.forest_walk import (
    Queues,
    bin_unordered,
    cast_votes,
    close_children,
    empty_links,
    goes_second,
    link_nodes,
    open_children,
    skip_children,
)

_MOST_ROWS = 1 << 15  # in a block, so that what is kept for them stays in the cache
_MOST_DETOURS = 1 << 22  # rows x sets in a block; it bounds the memory


class PermutationPlan(NamedTuple):
    """What to permute, and how to sum the losses.

    Attributes
    ----------
    sets : (layers, columns) the set that each column belongs to, or ``n_sets`` for none. The
        columns of a set are permuted together.
    y, weights : (rows,) each row's class and weight.
    parts : (rows,) the part, below ``n_parts``, in which each row's losses are summed.
    donors : (2 * rows,) a shuffled list of rows, twice. Each tree reads it from its own start.
    """

    sets: Words
    n_sets: int
    y: Ints
    weights: Floats
    parts: Ints
    n_parts: int
    donors: Words


class _Block(NamedTuple):
    """Room for a block of ``1 << bits`` out-of-bag rows, which are known by their place in it.

    A detour is the number ``set << bits | place``.
    """

    bits: int
    sources: Words  # (2, places) the row, and its donor
    parted: Words  # ``side << bits | place``, where a node sends the donor to the other side
    begun: Mask  # by detour; all False between blocks
    ended: Words  # (2, detours) each that has reached a leaf, and that leaf
    right: Floats  # (places,) the share of its own leaf's vote that goes to each row's class

    @classmethod
    def of(cls, bits: int, n_sets: int, n_detours: int) -> "_Block":
        return cls(
            bits=bits,
            sources=np.zeros((2, 1 << bits), np.uint32),
            parted=np.empty((1 << bits) + LANES, np.uint32),
            begun=np.zeros(n_sets << bits, np.bool_),
            ended=np.empty((2, n_detours + LANES), np.uint32),
            right=np.empty(1 << bits),
        )


def count_losses(
    trees: Trees, bins: Bins, out_of_bag: Mask, plan: PermutationPlan, starts: Ints, votes: Floats
) -> tuple[Floats, Floats]:
    """Sum the weight of right answers that is lost when a set's values come from a donor row.

    ``out_of_bag`` is trees x rows, and ``starts`` (trees,) where each tree begins among the donors.
    Returns the sums as parts x sets, and as trees x sets. The rows' own answers, which are found
    on the way, are added to ``votes``.
    """
    by_part = np.zeros((plan.n_parts, plan.n_sets))
    by_tree = np.zeros((len(starts), plan.n_sets))
    bits = min(len(plan.y), _MOST_ROWS, _MOST_DETOURS // plan.n_sets).bit_length() - 1
    links = empty_links(trees)
    most = min(plan.n_sets, len(plan.sets) * len(links)) << bits
    block = _Block.of(bits, plan.n_sets, most)
    own, detours = Queues.of(len(links), 1 << bits), Queues.of(len(links), most)
    _permute(
        trees, bins, out_of_bag, plan, starts, links, block, own, detours, votes, by_part, by_tree
    )
    return by_part, by_tree


@helper(allocates=False)
def _share_of(label: int, nodes: Words, links: Words, node: Any) -> float:
    """The share of a leaf's vote that goes to one class."""
    rest = 1.0
    while nodes[node] & MIX:
        share = rest * (nodes[node] >> 2) / WHOLE
        if nodes[links[node]] >> 2 == label:
            return share
        node, rest = np.uint32(links[node] + 1), rest - share
    return rest * (nodes[node] >> 2 == label)


@helper(allocates=False, forceinline=True)
def _send_rows(
    split: int, codes: Codes, node: int, child: int, own: Queues, sources: Words, parted: Words
) -> int:
    """Send a node's rows to its children. Return the number that part from their donors."""
    first, second = open_children(own, node, child)
    column, size = (split >> BITS + 1) * codes.shape[1], sources.shape[1]
    end, n_parted = own.spans[node, 1], i64(0)
    for i in range(own.spans[node, 0], end, LANES):
        inside = first_lanes(end - i)
        places = load(own.items, i) & size - 1
        goes = inside & goes_second(split, take(codes, column, take(sources, 0, places)))
        donor_goes = inside & goes_second(split, take(codes, column, take(sources, size, places)))
        first = append(own.items, first, places, inside ^ goes)
        second = append(own.items, second, places, goes)
        n_parted = append(parted, n_parted, where(goes, places, places | size), goes ^ donor_goes)
    close_children(own, child, first, second)
    return n_parted


@helper(allocates=False, forceinline=True)
def _send_detours(
    split: int,
    codes: Codes,
    node: int,
    child: int,
    detours: Queues,
    n_parted: int,
    sets: Words,
    n_sets: int,
    block: _Block,
) -> None:
    """Send a node's detours to its children, and begin those that have not begun before."""
    (bits, sources, parted, begun, _, _), items = block, detours.items
    first, second = open_children(detours, node, child)
    column, size, end = split >> BITS + 1, 1 << bits, detours.spans[node, 1]
    for i in range(detours.spans[node, 0], end, LANES):
        some, inside = load(items, i), first_lanes(end - i)
        places = some & size - 1
        for layer in range(len(sets)):
            places = where(some >> bits == sets[layer, u64(column)], places | size, places)
        cells = take(codes, column * codes.shape[1], take(sources, 0, places))
        goes = inside & goes_second(split, cells)
        first, second = append(items, first, some, inside ^ goes), append(items, second, some, goes)
    for layer in range(len(sets)):
        permuted = sets[layer, u64(column)]
        for i in range(n_parted if permuted < n_sets else 0):
            detour, side = u64(permuted << bits | parted[i] & size - 1), parted[i] >> bits
            items[0, u64(first)] = items[0, u64(second)] = detour
            new, begun[detour] = 1 - begun[detour], True
            first, second = first + (new & ~side), second + (new & side)
    close_children(detours, child, first, second)


@kernel(allocates=False)
def _permute(
    trees: Trees,
    bins: Bins,
    out_of_bag: Mask,
    plan: PermutationPlan,
    starts: Ints,
    links: Words,
    block: _Block,
    own: Queues,
    detours: Queues,
    votes: Floats,
    by_part: Floats,
    by_tree: Floats,
) -> None:
    bits, sources, parted, begun, ended, right = block
    for tree in range(len(starts)):
        nodes = trees.nodes[trees.starts[tree] : trees.starts[tree + 1]]
        link_nodes(nodes, links)
        bin_unordered(bins, trees.orders, tree)
        next_row = 0
        while next_row < len(plan.y):
            count = n_ended = 0
            while count < len(right) and next_row < len(plan.y):
                sources[0, u64(count)], own.items[0, u64(count)] = next_row, count
                sources[1, u64(count)] = plan.donors[u64(starts[tree] + next_row)]
                count, next_row = count + out_of_bag[tree, u64(next_row)], next_row + 1
            own.spans[0, 1] = count
            for node in range(len(nodes)):
                split, child = i64(nodes[node] >> 2), i64(links[node])
                if not nodes[node] & SPLIT:
                    start, end = detours.spans[node, 0], detours.spans[node, 1]
                    for i in range(start, end, LANES):
                        store(ended, n_ended + i - start, load(detours.items, i))
                        store(ended, n_ended + i - start + ended.shape[1], spread(node))
                    n_ended += end - start
                    start, end = own.spans[node, 0], own.spans[node, 1]
                    for i in range(start, end):  # the places give way to their rows
                        at = own.items[0, u64(i)]
                        own.items[0, u64(i)] = sources[0, at]
                        right[at] = _share_of(plan.y[sources[0, at]], nodes, links, np.uint32(node))
                    cast_votes(nodes, links, node, own.items, start, end, votes)
                if nodes[node] & MIX:
                    skip_children(own, node, child)
                    skip_children(detours, node, child)
                elif nodes[node] & SPLIT:
                    n_parted = _send_rows(split, bins.codes, node, child, own, sources, parted)
                    _send_detours(
                        split,
                        bins.codes,
                        node,
                        child,
                        detours,
                        n_parted,
                        plan.sets,
                        plan.n_sets,
                        block,
                    )
            for i in range(n_ended):
                begun[ended[0, i]] = False
                permuted, place = u64(ended[0, i] >> bits), u64(ended[0, i] & len(right) - 1)
                row = sources[0, place]
                still = _share_of(plan.y[row], nodes, links, ended[1, i])
                loss = plan.weights[row] * (right[place] - still)
                by_part[u64(plan.parts[row]), permuted] += loss
                by_tree[tree, permuted] += loss
