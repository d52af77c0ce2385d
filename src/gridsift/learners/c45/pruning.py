"""The kernel of C4.5's error-based pruning.

A node's rows are a range of a stack, and its children's lie above them.
"""

import math
from typing import Any

import numpy as np

from gridsift.core.compiled import helper, kernel
from gridsift.core.types import Floats, Ints
from gridsift.learners.c45.growing import TINY
from gridsift.learners.records import Records, record_type

VISIT = record_type(row=np.uint32, y=np.uint32, weight=float)
"""A row at a node."""
TASK = record_type(step=int, node=int, start=int, end=int, top=int)
"""What is to be done with a node and a range of rows. The stack is free from ``top`` on."""

# A node is counted, and its children pruned. Then its heaviest child is tried on all its rows, and
# then it is decided.
_COUNT, _COMPARE, _TRY, _DECIDE = range(4)

_SLACK = 0.1  # as in J48: the smaller tree wins unless its estimated errors are this much higher


@kernel(allocates=False)
def prune(
    cells: Floats, n_values: Ints, nodes: Records, counts: Floats, confidence: float, z: float,
    complete: bool, stack: Records, tasks: Records, branches: Records,
) -> bool:  # fmt: skip
    """Fill ``counts``, and prune unless ``z`` is NaN. Return whether the stack was long enough.

    Each node's ``errors`` become the estimate for its leaves.

    Parameters
    ----------
    counts : (nodes + 1, classes) the last line is for work.
    z : the normal quantile of ``1 - confidence``.
    complete : whether no value is missing.
    tasks : the first is to count the root.
    """
    n_tasks, raised, heaviest = 1, 0.0, 0
    while n_tasks:
        n_tasks -= 1
        task = tasks[n_tasks]
        step, index, top = task["step"], task["node"], task["top"]
        node, visits = nodes[index], stack[task["start"] : task["end"]]
        is_leaf, first = node["column"] < 0, node["child"]
        own = counts[len(nodes) if step == _TRY else index]

        if step == _COUNT or (step == _TRY and is_leaf):
            for k in range(len(own)):
                own[k] = counts[index, k] if step == _TRY and complete else 0.0
            for visit in visits:
                own[visit["y"]] += visit["weight"]
        as_leaf = _estimated_errors(own, confidence, z) if is_leaf or step == _DECIDE else 0.0

        if is_leaf and step == _TRY:
            raised += as_leaf
        elif is_leaf:
            node["errors"] = as_leaf
        elif step == _COMPARE:
            node["errors"], raised, most = 0.0, 0.0, 0.0
            for index in range(first, first + node["n_children"]):
                node["errors"] += nodes[index]["errors"]
                weight = 0.0
                for count in counts[index]:
                    weight += count
                if weight >= most - TINY:
                    heaviest, most = index, weight
            trial, task["step"], n_tasks = tasks[n_tasks + 1], _DECIDE, n_tasks + 2
            trial["step"], trial["node"], trial["top"] = _TRY, heaviest, top
            trial["start"], trial["end"] = task["start"], task["end"]
            if complete:  # the child's own rows would go where they went, so its counts stand in
                start, child = nodes[first]["start"], nodes[heaviest]
                for i in range(child["start"] - start):
                    stack[child["end"] - 1 - i] = stack[child["start"] - 1 - i]
                trial["start"] = start + child["end"] - child["start"]
                trial["end"] = trial["top"] = nodes[first + node["n_children"] - 1]["end"]
        elif step == _DECIDE:
            if as_leaf <= (raised if raised < node["errors"] else node["errors"]) + _SLACK + TINY:
                node["column"], node["errors"] = -1, as_leaf
            elif raised <= node["errors"] + _SLACK + TINY:
                nodes[index], task["step"], n_tasks = nodes[heaviest], _COUNT, n_tasks + 1
                node["start"], node["end"] = task["start"], task["end"]
        else:
            sides = branches[: node["n_children"]]
            nominal = n_values[node["column"]] > 0
            end = _divide(cells[node["column"]], nominal, node["cut"], visits, sides, stack, top)
            if end > len(stack):
                return False
            if step == _COUNT and z == z:
                task["step"], n_tasks = _COMPARE, n_tasks + 1
            for b, side in enumerate(sides):
                below, n_tasks = tasks[n_tasks], n_tasks + 1
                below["step"], below["node"], below["top"] = step, first + b, end
                below["start"], below["end"], top = top, side["place"], np.int64(side["place"])
                if step == _COUNT:
                    nodes[first + b]["start"], nodes[first + b]["end"] = below["start"], top
    return True


@helper(allocates=False)
def _estimated_errors(counts: Floats, confidence: float, z: float) -> float:
    """The errors that a leaf is expected to make, at the top of their confidence interval."""
    n = heaviest = 0.0
    for count in counts:
        n, heaviest = n + count, count if count > heaviest else heaviest
    if n < TINY:
        return 0.0
    errors = n - heaviest
    whole = errors if errors > 1 else 1.0
    h = whole + 0.5
    if h >= n:
        bound = n if n > whole else whole
    else:  # Wilson's bound, with a correction for continuity
        bound = n * (h + z * z / 2 + z * math.sqrt(h * (1 - h / n) + z * z / 4)) / (n + z * z)
    if errors >= 1:
        return bound
    if_no_error = n * (1 - confidence ** (1 / n))
    return if_no_error + errors * (bound - if_no_error)


@helper(allocates=False)
def _divide(
    values: Floats, nominal: bool, cut: float, visits: Records, sides: Any, stack: Records, top: int
) -> int:
    """Put the rows on the stack by branch, if they fit, and return its new top.

    Each branch's ``place`` is then where its rows end.
    """
    for side in sides:
        side["size"], side["weight"] = 0, 0.0
    n_lacking, known = 0, 0.0
    for visit in visits:
        value = values[visit["row"]]
        if math.isnan(value):
            n_lacking += 1
        else:
            side = sides[np.uint32(int(value) if nominal else value > cut)]
            side["size"], side["weight"] = side["size"] + 1, side["weight"] + visit["weight"]
            known += visit["weight"]
    for side in sides:
        side["place"], side["weight"] = top, side["weight"] / known if known else 1 / len(sides)
        top += side["size"] + (n_lacking if side["weight"] else 0)
    if top > len(stack):
        return top

    for visit in visits:
        value = values[visit["row"]]
        if not math.isnan(value):
            side = sides[np.uint32(int(value) if nominal else value > cut)]
            stack[side["place"]] = visit
            side["place"] += np.uint64(1)
            continue
        for side in sides:
            if side["weight"]:
                stack[side["place"]] = visit
                stack[side["place"]]["weight"] *= side["weight"]
                side["place"] += np.uint64(1)
    return top
