"""Growing trees on bootstrap samples, by the Gini index, until no leaf can be split.

Weights are whole numbers, so sums are exact and a class that has left a node weighs exactly 0.
Indices are unsigned where it counts, which spares numba's test for negative ones.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy import uint64 as u64
from numpy.typing import NDArray

from gridsift.common.compiled import helper, kernel
from gridsift.model.columns import Floats, Ints
from gridsift.model.forest import LEAF, MISSING, MIX, SPLIT, WHOLE, Bins, Bytes, Trees, Words
from gridsift.model.forest_walk import Flags

Seeds = NDArray[np.uint64]

intrinsic: Callable[[Any], Any] = extending.intrinsic

_DEPTH = 40  # the smaller child grows first, so that at most log2(rows) nodes wait


class Sample(NamedTuple):
    """The rows that trees are drawn from.

    Attributes
    ----------
    y : (rows,) classes.
    weights : (rows,) positive whole numbers, with the class weights in them.
    vote_weights : (classes,) taken out of a mixed leaf's shares, since the forest puts them in.
    tolerated : (classes,) a node that a class leads is a leaf if the others weigh no more.
    units : (rows,) numbers below ``n_units``. The rows of a unit are drawn together.
    min_rows : a node with fewer distinct rows is a leaf.
    """

    y: Words
    weights: Ints
    vote_weights: Floats
    tolerated: Ints
    units: Words
    n_units: int
    min_rows: int


class _Work(NamedTuple):
    """Room for growing one tree."""

    state: Seeds  # (1,) of the random numbers
    draws: Words  # (units,) how often each was drawn
    weights: Ints  # (rows,) times their draws
    rows: Words  # (2, rows) a node's rows are a stretch of one, its children's of the other
    columns: Ints  # shuffled as they are tried
    histogram: Ints  # (classes, bins) all 0 between uses
    occupied: Bytes  # (bins,) likewise
    bins: Bytes  # MISSING, then the occupied bins
    running: Ints  # (bins + 1, classes) the present classes' weights up to each of those
    present: Words  # the classes in the node
    totals: Ints  # their weights
    left: Ints  # their weights in the first child of the best split
    waiting: Ints  # (depth, 4) a node, the side of ``rows``, and the stretch there
    waiting_totals: Ints  # (depth, classes)
    words: Words  # nodes in the order of their making
    links: Words  # their first children
    tally: Floats  # (slots, classes) in-bag rows
    scores: Floats  # (slots + classes,)


def grow_trees(
    bins: Bins, sample: Sample, n_tried: int, seeds: Seeds
) -> tuple[Trees, Flags, Floats]:
    """Grow a tree from each seed, trying ``n_tried`` columns at each node.

    Returns
    -------
    trees
    out_of_bag : (trees, rows) the rows that each tree never saw.
    gains : (trees, columns) the Gini impurity that each column's splits removed.
    """
    (n_columns, n_rows), n_trees = bins.codes.shape, len(seeds)
    n_classes, n_slots = len(sample.vote_weights), bins.firsts[-1]
    work = _Work(
        state=np.empty(1, np.uint64),
        draws=np.empty(sample.n_units, np.uint32),
        weights=np.empty(n_rows, np.intp),
        rows=np.empty((2, n_rows), np.uint32),
        columns=np.empty(n_columns, np.intp),
        histogram=np.zeros((n_classes, 264), np.intp),  # padded to spread over the cache
        occupied=np.zeros(256, np.uint8),
        bins=np.full(257, MISSING, np.uint8),
        running=np.zeros((257, n_classes), np.intp),
        present=np.empty(n_classes, np.uint32),
        totals=np.empty(n_classes, np.intp),
        left=np.empty(n_classes, np.intp),
        waiting=np.empty((_DEPTH, 4), np.intp),
        waiting_totals=np.empty((_DEPTH, n_classes), np.intp),
        words=np.empty(2 * n_rows, np.uint32),
        links=np.empty(2 * n_rows, np.uint32),
        tally=np.empty((n_slots, n_classes)),
        scores=np.empty(n_slots + n_classes),
    )
    nodes, starts = np.empty(2 * n_rows * n_trees, np.uint32), np.zeros(n_trees + 1, np.intp)
    trees = Trees(nodes, starts, np.empty((n_trees, n_slots), np.uint8))
    out_of_bag, gains = np.empty((n_trees, n_rows), np.bool_), np.zeros((n_trees, n_columns))
    _grow_trees(bins, sample, n_tried, seeds, work, trees, out_of_bag, gains)
    return trees._replace(nodes=nodes[: starts[-1]].copy()), out_of_bag, gains


@intrinsic
def _take_flags(_: Any, flags: Any, start: Any) -> Any:
    """Clear 64 bytes, and return a word with a bit for each that was set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        were_set = builder.icmp_unsigned("!=", builder.load(place, align=1), vector(None))
        builder.store(vector(None), place, align=1)
        return builder.bitcast(were_set, ir.IntType(64))

    return types.uint64(flags, types.intp), generate


@intrinsic
def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.intp(types.uint64), generate


@helper(_nrt=False)
def _below(state: Seeds, limit: int) -> Any:
    """A random whole number from 0 up to the limit, by SplitMix64."""
    state[0] += u64(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ state[0] >> u64(30)) * u64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> u64(27)) * u64(0x94D049BB133111EB)
    return np.uint32((mixed >> u64(32)) * u64(limit) >> u64(32))


@helper(_nrt=False)
def _draw(sample: Sample, work: _Work, out_of_bag: Flags) -> int:
    """Draw a bootstrap sample of units, and return its number of distinct rows."""
    for unit in range(sample.n_units):
        work.draws[unit] = 0
    for _ in range(sample.n_units):
        work.draws[_below(work.state, sample.n_units)] += 1
    for label in range(len(work.totals)):
        work.waiting_totals[0, label] = 0
    count = 0
    for row in range(len(sample.y)):
        weight = sample.weights[row] * work.draws[sample.units[row]]
        work.weights[row] = weight
        work.waiting_totals[0, sample.y[row]] += weight
        work.rows[0, u64(count)] = row
        out_of_bag[row] = weight == 0
        count += weight > 0
    return count


@helper(_nrt=False)
def _order_values(bins: Bins, k: int, y: Words, count: int, work: _Work, order: Bytes) -> None:
    """Give bins to the values of an unordered column, from the in-bag rows alone.

    Values with like classes get near bins. But if a chi-square test finds no link to the classes,
    the order is random: one fitted to chance would let a column of many values win every split.
    """
    first, last, n_classes = bins.firsts[k], bins.firsts[k + 1] - 1, len(work.totals)
    tally, scores, totals = work.tally, work.scores, work.totals
    for label in range(n_classes):
        totals[label] = 0
        scores[last + label] = _below(work.state, 1 << 20)
        for slot in range(first, last + 1):
            tally[slot, label] = 0
    known = 0
    for i in range(count):
        row = work.rows[0, i]
        tally[bins.slots[k, row], y[row]] += 1
        totals[y[row]] += bins.slots[k, row] != last
        known += bins.slots[k, row] != last

    chi_square, n_seen, n_present, low, high = -float(known), 0, 0, np.inf, -np.inf
    for label in range(n_classes):
        n_present += totals[label] > 0
    for slot in range(first, last):
        size = squares = score = 0.0
        for label in range(n_classes):
            if tally[slot, label]:
                size += tally[slot, label]
                squares += tally[slot, label] ** 2 / totals[label]
                score += tally[slot, label] * scores[last + label]
        scores[slot] = score / size if size else -1.0
        if size:
            chi_square += known * squares / size
            n_seen += 1
            low = scores[slot] if scores[slot] < low else low
            high = scores[slot] if scores[slot] > high else high
    freedom = (n_seen - 1) * (n_present - 1)
    linked = high > low and chi_square > freedom + 3 * np.sqrt(2.0 * freedom)

    order[last] = MISSING
    for slot in range(first, last):
        if scores[slot] < 0:
            order[slot] = MISSING
        elif linked:  # with some play, so that equal values can still be told apart
            order[slot] = int(247 * (scores[slot] - low) / (high - low)) + _below(work.state, 8)
        else:
            order[slot] = _below(work.state, MISSING)
    column = bins.unordered[k]
    for i in range(count):
        row = work.rows[0, i]
        bins.codes[column, row] = order[bins.slots[k, row]]


@helper(_nrt=False, forceinline=True)
def _fill_histogram(codes: Bytes, y: Words, rows: Words, work: _Work) -> int:
    """Sum a node's weights by class and bin. List the occupied bins, and return their number."""
    for i in range(len(rows)):
        row = rows[i]
        code = codes[row]
        work.histogram[y[row], code] += work.weights[row]
        work.occupied[code] = 1
    count = 0
    for start in range(0, 256, 64):
        flags = _take_flags(work.occupied, start)
        while flags:
            count += 1
            work.bins[u64(count)] = start + _lowest_bit(flags)
            flags &= flags - u64(1)
    return count


@helper(_nrt=False, forceinline=True)
def _best_cut(
    work: _Work, first: int, count: int, n_present: int, total: float, keep: int
) -> tuple[float, int]:
    """Find the best cut among the listed bins, and clear the histogram unless told to keep it.

    Returns its purity, the sum over both children of squared class weights over the child's weight,
    and the number of bins before it.
    """
    best, place = 0.0, 0
    for i in range(count):
        code = work.bins[u64(first + i)]
        size = left_squares = right_squares = 0.0
        for k in range(n_present):
            weight = work.histogram[work.present[k], code]
            work.histogram[work.present[k], code] = weight * keep
            weight += work.running[i, k]
            work.running[u64(i + 1), k] = weight
            left, right = float(weight), float(work.totals[k] - weight)
            size += left
            left_squares += left * left
            right_squares += right * right
        # After the last bin this is 0 / 0, which is greater than nothing.
        purity = (left_squares * (total - size) + right_squares * size) / (size * (total - size))
        place = i + 1 if purity > best else place
        best = purity if purity > best else best
    return best, place


@helper(_nrt=False, forceinline=True)
def _best_split(
    codes: Bytes, y: Words, rows: Words, n_present: int, n_tried: int, work: _Work
) -> tuple[int, float]:
    """Return the content of a node's best split, or -1 if there is none, and its gain."""
    total = squares = 0.0
    for k in range(n_present):
        total += work.totals[k]
        squares += float(work.totals[k]) ** 2
    split, best, columns = -1, 0.0, work.columns
    for tried in range(len(columns)):
        if split >= 0 and (tried >= n_tried or best >= total):
            break
        pick = tried + _below(work.state, len(columns) - tried)
        column = columns[pick]
        columns[pick], columns[tried] = columns[tried], column
        count = _fill_histogram(codes[column], y, rows, work)
        lacking = work.bins[count] == MISSING
        for shift in range(int(lacking), -1, -1):  # missing values first, then last
            purity, place = _best_cut(work, 1 - shift, count, n_present, total, shift)
            if purity > best:
                best, size = purity, 0
                for k in range(n_present):
                    work.left[k] = work.running[place, k]
                    size += work.left[k]
                below = (work.bins[place - shift] + shift) & 255
                above = work.bins[place - shift + 1] + shift
                limit = (below + above - 1) // 2
                if lacking and (below == 0 if shift else above == MISSING):
                    limit = 0 if shift else MISSING - 1  # this test asks only whether it is known
                follows = int(not lacking and 2 * size > total)  # missing values join the most
                split = column << 9 | (shift + follows) << 8 | limit + follows
    return split, best - squares / total


@helper(_nrt=False, forceinline=True)
def _partition(codes: Bytes, split: int, rows: Words, into: Words) -> int:
    """Put the first child's rows at the front and the second's at the back; count the first."""
    shift, limit = split >> 8 & 1, split & 255
    front, back = 0, len(rows) - 1
    for i in range(len(rows)):
        row = rows[i]
        second = (codes[row] + shift) & 255 > limit
        into[u64(front)] = into[u64(back)] = row
        front += 1 - second
        back -= second
    return front


@helper(_nrt=False, forceinline=True)
def _make_leaf(node: int, n_nodes: int, n_present: int, vote_weights: Floats, work: _Work) -> int:
    """Write a leaf, or a chain of mixes. Return the new number of nodes."""
    for k in range(n_present - 1):
        rest = 0.0
        for other in range(k, n_present):
            rest += work.totals[other] / vote_weights[work.present[other]]
        share = work.totals[k] / vote_weights[work.present[k]] / rest
        work.words[node], work.links[node] = int(share * WHOLE) << 2 | MIX, n_nodes
        work.words[n_nodes] = work.present[k] << 2 | LEAF
        node, n_nodes = n_nodes + 1, n_nodes + 2
    work.words[node] = work.present[n_present - 1] << 2 | LEAF
    return n_nodes


@helper(_nrt=False)
def _grow_tree(
    codes: Bytes, sample: Sample, count: int, n_tried: int, work: _Work, gains: Floats
) -> None:
    waiting, waiting_totals = work.waiting, work.waiting_totals
    waiting[0, 0], waiting[0, 1], waiting[0, 2], waiting[0, 3] = 0, 0, 0, count
    top = 0
    n_nodes: Any = np.intp(1)  # as a literal, it would compile each helper twice
    while top >= 0:
        node, side, start, end = waiting[top, 0], waiting[top, 1], waiting[top, 2], waiting[top, 3]
        n_present: Any = np.intp(0)
        total = most = tolerated = 0
        for label in range(len(work.totals)):
            weight = waiting_totals[top, label]
            work.present[n_present], work.totals[n_present] = label, weight
            n_present += weight > 0
            total += weight
            tolerated = sample.tolerated[label] if weight > most else tolerated
            most = weight if weight > most else most
        rows, split, gain = work.rows[side][start:end], -1, 0.0
        if total - most > tolerated and end - start >= sample.min_rows:
            split, gain = _best_split(codes, sample.y, rows, n_present, n_tried, work)
        if split < 0:
            n_nodes = _make_leaf(node, n_nodes, n_present, sample.vote_weights, work)
            top -= 1
            continue

        gains[split >> 9] += gain
        work.words[node], work.links[node] = split << 2 | SPLIT, n_nodes
        middle = start + _partition(codes[split >> 9], split, rows, work.rows[1 - side][start:end])
        first = top + (middle - start < end - middle)
        second = 2 * top + 1 - first
        waiting[first, 0], waiting[first, 2], waiting[first, 3] = n_nodes, start, middle
        waiting[second, 0], waiting[second, 2], waiting[second, 3] = n_nodes + 1, middle, end
        waiting[first, 1] = waiting[second, 1] = 1 - side
        for label in range(len(work.totals)):
            waiting_totals[top + 1, label] = 0
        for k in range(n_present):
            waiting_totals[first, work.present[k]] = work.left[k]
            waiting_totals[second, work.present[k]] = work.totals[k] - work.left[k]
        top, n_nodes = top + 1, n_nodes + 2


@helper(_nrt=False)
def _write_breadth_first(work: _Work, nodes: Words) -> int:
    """``nodes`` is its own queue: it holds a node's number until its turn, and then its word."""
    nodes[0], done, count = 0, 0, 1
    while done < count:
        node = nodes[done]
        nodes[done] = work.words[node]
        done += 1
        if work.words[node] & 3 != LEAF:
            nodes[count], nodes[count + 1] = work.links[node], work.links[node] + 1
            count += 2
    return count


@kernel(_nrt=False)
def _grow_trees(
    bins: Bins,
    sample: Sample,
    n_tried: int,
    seeds: Seeds,
    work: _Work,
    trees: Trees,
    out_of_bag: Flags,
    gains: Floats,
) -> None:
    for tree in range(len(seeds)):
        work.state[0] = seeds[tree]
        for column in range(len(work.columns)):
            work.columns[column] = column
        count = _draw(sample, work, out_of_bag[tree])
        for k in range(len(bins.unordered)):
            _order_values(bins, k, sample.y, count, work, trees.orders[tree])
        _grow_tree(bins.codes, sample, count, n_tried, work, gains[tree])
        start = trees.starts[tree]
        trees.starts[tree + 1] = start + _write_breadth_first(work, trees.nodes[start:])
