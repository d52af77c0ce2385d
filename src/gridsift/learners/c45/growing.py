"""The kernels that grow a C4.5 tree.

A node's rows are a range of the *block*. Its line 0 lists the rows, and each further line lists
them in the order of one numeric column, missing values last. So a column is sorted once. The block
is a stack: a node's children take its place, and more if they share rows that lack a value.
Information is entropy times weight, in bits.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridsift.core.compiled import helper, kernel
from gridsift.core.types import Floats
from gridsift.learners.records import Records, record_type

Block = NDArray[np.uint32]

# Weights and gains this close are equal, as in J48. Neither has a unit.
TINY = 1e-6

NODE = record_type(
    column=int,  # -1 in a leaf
    child=int,  # the first; siblings are neighbors
    n_children=int,
    cut=float,  # the greatest of the node's values that go to the first child
    above=float,  # and the least that go to the second
    errors=float,  # of the leaves below it
    start=int,
    end=int,
    depth=int,
    load=int,  # the rows of all its ancestors' children together
    next=int,  # the node to grow after it and its subtree, or -1
)
COLUMN = record_type(
    place=int,  # a numeric one's line in the block, or a nominal one's first in the tallies
    n_values=int,
    averaged=int,  # whether it counts in the average gain that a test must reach
    gain=float,  # of its best test at the present node, or -1
    split_information=float,
    cut=float,
    above=float,
)
ROW = record_type(y=np.uint32, branch=np.int32, size=float, weight=float)
CLASS = record_type(weight=float, known=float, left=float, term=float)
BRANCH = record_type(size=int, place=np.uint64, weight=float)


class Limits(NamedTuple):
    by_ratio: bool
    min_rows: float
    min_gain: float
    max_depth: int


@kernel(allocates=False)
def grow(
    cells: Floats, columns: Records, nominal: Block, rows: Records, block: Block, weights: Floats,
    limits: Limits, n_log_n: Floats, nodes: Records, classes: Records, branches: Records,
    tallies: Floats, spare: Block,
) -> int:  # fmt: skip
    """Grow below node 0, and return the number of nodes; or 0 if an array is too short.

    Parameters
    ----------
    cells : (columns, rows)
    nominal : the nominal columns that may be tested.
    weights : of the rows in line 0 of the block.
    n_log_n : for each whole weight up to the root's, or empty.
    """
    index, n_nodes = 0, 1
    while index >= 0:
        node = nodes[index]
        start, end, index = node["start"], node["end"], node["next"]
        own = block[0, start:end]
        total = size = heaviest = fractions = 0.0
        for each in classes:
            each["weight"] = 0.0
        for i, number in enumerate(own):
            row = rows[number]
            row["weight"] = weight = weights[start + i]
            each = classes[row["y"]]
            each["weight"] += weight
            heaviest = each["weight"] if each["weight"] > heaviest else heaviest
            total, size, fractions = total + weight, size + row["size"], fractions + weight % 1
        node["column"], node["errors"] = -1, total - heaviest
        too_small = total < 2 * limits.min_rows - TINY or total - heaviest < TINY
        if too_small or node["depth"] >= limits.max_depth:
            continue

        table = n_log_n[: 0 if fractions else len(n_log_n)]
        for j, column in enumerate(columns):
            column["gain"] = -1.0
            if not column["n_values"]:
                ordered = block[column["place"], start:end]
                _score_numeric(cells[j], ordered, rows, classes, size, limits, table, column)
        _score_nominal(cells, columns, nominal, own, rows, limits.min_rows, table, tallies)
        j = _choose(columns, limits)
        if j < 0:
            continue

        column = columns[j]
        sides = branches[: column["n_values"] or 2]
        n_lacking = _assign(cells[j], column, own, rows, sides)
        top = start
        if n_nodes + len(sides) > len(nodes):
            return 0
        node["column"], node["cut"], node["above"] = j, column["cut"], column["above"]
        node["child"], node["n_children"] = n_nodes, len(sides)
        for side in sides:
            child = nodes[n_nodes]
            child["start"], child["depth"], child["next"] = top, node["depth"] + 1, index
            child["load"] = node["load"] + len(own) + n_lacking * (len(sides) - 1)
            child["end"] = top = top + side["size"] + (n_lacking if side["size"] else 0)
            index, n_nodes = n_nodes, n_nodes + 1
        if top > len(weights):
            return 0
        _partition(block, weights, node, nodes, rows, sides, spare)

    for index in range(n_nodes - 1, -1, -1):  # drop the tests that mend no training error
        node, errors = nodes[index], 0.0
        if node["column"] >= 0:
            for b in range(node["n_children"]):
                errors += nodes[node["child"] + b]["errors"]
            if errors >= node["errors"] - 1e-3:  # J48's allowance for rounding
                node["column"] = -1
            node["errors"] = errors
    return n_nodes


@helper(forceinline=True, allocates=False)
def _n_log_n(weight: float, table: Floats) -> float:
    """``table`` has the answer for every weight at this node, or is empty."""
    if len(table):
        return table[np.uint64(int(weight))]
    return weight * math.log2(weight) if weight > TINY else 0.0


@helper(allocates=False)
def _score_numeric(
    values: Floats, ordered: Block, rows: Records, classes: Records, size: float, limits: Limits,
    table: Floats, column: Any,
) -> None:  # fmt: skip
    """Find the cut of highest gain and write it to ``column``, if any qualifies."""
    if values[ordered[0]] == values[ordered[-1]]:
        return
    total = 0.0
    for each in classes:
        each["left"], each["known"] = 0.0, each["weight"]
        total += each["weight"]
    n_known, known = len(ordered), total
    while n_known and math.isnan(values[ordered[n_known - 1]]):
        n_known -= 1
        row = rows[ordered[n_known]]
        classes[row["y"]]["known"] -= row["weight"]
        known, size = known - row["weight"], size - row["size"]
    least = 0.1 * known / len(classes)  # C4.5's least branch of a cut
    least = 25.0 if least > 25 else least
    least = limits.min_rows if least < limits.min_rows else least
    if size < 2 * least - TINY:
        return

    class_sum = 0.0
    for each in classes:
        each["term"] = _n_log_n(each["known"], table)
        class_sum += each["term"]
    before = _n_log_n(known, table) - class_sum
    best, best_sides, left, n_cuts = before, 0.0, 0.0, 0
    row, value = rows[ordered[0]], values[ordered[0]]
    for number in ordered[1:n_known]:
        label, weight, below = row["y"], row["weight"], value
        each, row, value = classes[label], rows[number], values[number]
        each["left"] = in_class = each["left"] + weight
        left += weight
        if known - left < least - TINY:
            break
        if not len(table) and value == below and row["y"] == label:
            continue  # the next row takes the logarithms for both
        term = _n_log_n(in_class, table) + _n_log_n(each["known"] - in_class, table)
        class_sum, each["term"] = class_sum + (term - each["term"]), term
        if left >= least - TINY and below < value:
            n_cuts += 1
            sides = _n_log_n(left, table) + _n_log_n(known - left, table)
            if sides - class_sum < best - TINY * total:
                best, best_sides = sides - class_sum, sides
                column["cut"], column["above"] = below, value
    # Choosing among many cuts costs bits too (Quinlan's MDL correction).
    gain = (before - best - (math.log2(n_cuts) if limits.by_ratio else 0.0)) / total
    if best < before and gain > TINY:
        parts = best_sides + _n_log_n(total - known, table)
        column["gain"], column["split_information"] = gain, (_n_log_n(total, table) - parts) / total


@helper(allocates=False)
def _score_nominal(
    cells: Floats, columns: Records, nominal: Block, own: Block, rows: Records, min_rows: float,
    table: Floats, tallies: Floats,
) -> None:  # fmt: skip
    """Score each nominal column's test, if it qualifies. ``tallies`` is left as zeros.

    A column has a line of them for each value, and then one for missing values.
    """
    for number in own[: len(own) * len(nominal)]:  # by rows, or each sum would await the last
        label, weight = rows[number]["y"], rows[number]["weight"]
        for j in nominal:
            value, column = cells[j, number], columns[j]
            code = int(value) if value == value else column["n_values"]
            tallies[np.uint64(column["place"] + code), label] += weight
    for j in nominal:
        column = columns[j]
        totals = tallies[column["place"] + column["n_values"]]
        known = missing = branch_sum = cell_sum = class_sum = 0.0
        n_large = 0
        for k, count in enumerate(totals):
            missing, totals[k] = missing + count, 0.0
        for v in range(column["n_values"]):
            branch, counts = 0.0, tallies[column["place"] + v]
            for k, count in enumerate(counts):
                if count:
                    branch, cell_sum = branch + count, cell_sum + _n_log_n(count, table)
                    totals[k], counts[k] = totals[k] + count, 0.0
            known, branch_sum = known + branch, branch_sum + _n_log_n(branch, table)
            n_large += branch >= min_rows - TINY
        for k, count in enumerate(totals):
            class_sum, totals[k] = class_sum + _n_log_n(count, table), 0.0
        if n_large >= 2:
            total, gain = (
                known + missing,
                _n_log_n(known, table) - class_sum - branch_sum + cell_sum,
            )
            parts = branch_sum + _n_log_n(missing, table)
            column["gain"] = gain / total if gain > 0 else 0.0
            column["split_information"] = (_n_log_n(total, table) - parts) / total


@helper(allocates=False)
def _choose(columns: Records, limits: Limits) -> int:
    """The column of the best test, or -1. A ratio counts only with at least the average gain."""
    gain_sum, n_tests = 0.0, 0
    for column in columns:
        if column["gain"] >= 0 and column["averaged"]:
            gain_sum, n_tests = gain_sum + column["gain"], n_tests + 1
    average = gain_sum / n_tests - 1e-3 if n_tests else np.inf  # J48's allowance for rounding
    best, best_merit = -1, 0.0
    for j, column in enumerate(columns):
        merit = column["gain"]
        if merit >= limits.min_gain and (merit >= average or not limits.by_ratio):
            merit /= column["split_information"] if limits.by_ratio else 1.0
            if merit > best_merit + TINY:
                best, best_merit = j, merit
    return best


@helper(allocates=False)
def _assign(values: Floats, column: Any, own: Block, rows: Records, sides: Records) -> int:
    """Give each row its branch, or -1, and each branch its share. Return how many have none."""
    for side in sides:
        side["size"], side["weight"] = 0, 0.0
    n_lacking, known = 0, 0.0
    for number in own:
        row, value = rows[number], values[number]
        if math.isnan(value):
            row["branch"], n_lacking = -1, n_lacking + 1
            continue
        row["branch"] = int(value) if column["n_values"] else value > column["cut"]
        side = sides[row["branch"]]
        side["size"], side["weight"] = side["size"] + 1, side["weight"] + row["weight"]
        known += row["weight"]
    for side in sides:
        side["weight"] /= known
    return n_lacking


@helper(allocates=False)
def _partition(
    block: Block, weights: Floats, node: Any, nodes: Records, rows: Records, sides: Records,
    spare: Block,
) -> None:  # fmt: skip
    """Sort a node's rows into its children's ranges, keeping each line's order.

    A row without a branch joins all that have rows, with their share of its weight.
    """
    source = spare[: node["end"] - node["start"]]
    for place in range(len(block)):
        line = block[place]
        for i, number in enumerate(line[node["start"] : node["end"]]):
            source[i] = number
        for b, side in enumerate(sides):
            side["place"] = nodes[node["child"] + b]["start"]
        for number in source:
            branch = rows[number]["branch"]
            if branch >= 0:
                side = sides[np.uint32(branch)]
                line[side["place"]] = number
                side["place"] += np.uint64(1)
                continue
            for side in sides:
                if side["size"]:
                    line[side["place"]] = number
                    side["place"] += np.uint64(1)
    for b, side in enumerate(sides):
        child = nodes[node["child"] + b]
        for i in range(child["start"], child["end"]):
            row = rows[block[0, i]]
            weights[i] = row["weight"] * (side["weight"] if row["branch"] < 0 else 1.0)
