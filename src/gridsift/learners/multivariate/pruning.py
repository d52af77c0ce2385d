"""Cost-complexity pruning, by the training errors of the hard tree.

A test's *price* is the errors that it could mend by chance alone: more where more rows stay on its
wrong side, and more if it has more terms. It is never below one row. The factors are empirical.
"""

import math
from typing import Any

import numpy as np

from gridsift.core.compiled import helper, kernel
from gridsift.core.types import Floats, Mask, Singles
from gridsift.learners.multivariate.nodes import FRAME, Nodes, margin_of
from gridsift.learners.multivariate.tree import MOST_LEVELS, GrowingTree
from gridsift.learners.records import Records, record_type
from gridsift.learners.tree_size import cap_leaves
from gridsift.model.tree import Node, Split, Tree

_BASE_PRICE = 0.35  # in rows
_NOISE_PRICE = 0.7  # in standard deviations of the weight on a test's wrong side
_TERM_PRICE = 0.14  # of the test's price, for each nat of choice among the columns
_NOMINAL_CHOICES = 10  # a nominal test is priced like a sum that chose among so many columns
_TIE = 1e-6  # costs this close differ only by rounding

_VISIT = record_type(
    row=np.uint32,
    y=np.uint32,
    above=np.uint64,  # its place in the stack at the parent
    weight=float,
    right=float,  # the part of it that goes there
    wrong=(float, 2),  # the part that is wrong on the left, and on the right
)
"""A row at a node."""


def prune(tree: GrowingTree, strictness: float) -> float:
    """Prune at ``strictness`` times the usual prices. Return the cost: errors and prices."""
    sample, n_rows = tree.sample, len(tree.sample.y)
    tree.nodes["size"] = sizes(tree.nodes, sample.pool_size)
    stack, path = np.empty(MOST_LEVELS * n_rows, _VISIT), np.zeros(MOST_LEVELS, FRAME)
    top, rows = stack[:n_rows], np.arange(n_rows)
    top["row"], top["above"], top["y"], top["weight"] = rows, rows, sample.y, sample.weights
    path["end"][1], path["done"][0] = n_rows, 1  # the root is its own parent, and its left child
    _prune(
        tree.nodes, tree.goes_right, sample.Z, tree.counts, sample.class_weights,
        float(strictness), stack, path, np.empty((MOST_LEVELS, 2)),
    )  # fmt: skip
    tree.drop_unreached()
    return float(tree.nodes["errors"][0] + tree.nodes["prices"][0])


def sizes(tests: Nodes, pool_size: int) -> Floats:
    """What each test's price is multiplied by. Two further nominal values count as a term."""
    by_terms = math.log(max(pool_size, 1)) * (tests["n_terms"] - 1)
    by_values = math.log(_NOMINAL_CHOICES) * tests["extra_values"] / 2
    return np.asarray(1 + _TERM_PRICE * (by_terms + by_values))


def cap(tree: GrowingTree, max_leaves: int) -> None:
    """Keep the subtree of at most ``max_leaves`` leaves that makes the fewest errors."""
    if tree.is_leaf.sum() <= max_leaves:
        return
    any_test, children = Split((0,), (1.0,), (0.0,), (0, 1)), tree.nodes["children"].tolist()

    def outline(index: int) -> tuple[Node, list[int]]:
        counts, below = tree.counts[index].tolist(), [*filter(None, children[index])]
        return Node(tuple(counts), sum(counts), any_test if below else None), below

    pending = [0]
    for kept in cap_leaves(Tree.unfold(0, outline), max_leaves).nodes:
        index = pending.pop()
        if kept.split:
            pending += reversed(children[index])
        else:
            tree.nodes["children"][index] = tree.nodes["n_terms"][index] = 0
    tree.drop_unreached()


@kernel(allocates=False)
def _prune(
    nodes: Nodes, goes_right: Mask, Z: Singles, counts: Floats, class_weights: Floats,
    strictness: float, stack: Records, path: Records, pending: Floats,
) -> None:  # fmt: skip
    """From the leaves up, keep each node's test, one child alone, or a leaf: what costs least."""
    level = 1
    while level:
        frame = path[level]
        index, done, start = frame["node"], frame["done"], frame["start"]
        node, visits, own = nodes[index], stack[start : frame["end"]], counts[index]
        if done == 0:
            for k in range(len(own)):
                own[k] = 0.0
            for visit in visits:
                own[visit["y"]] += visit["weight"]
        total = one_row = heaviest = 0.0
        for k, count in enumerate(own):
            total, one_row = total + count, one_row + count * class_weights[k]
            if count > heaviest + 1e-9 or not k:
                node["answer"], heaviest = k, count
        as_leaf = total - heaviest

        if done < 2 and node["children"][0] and as_leaf > 0:
            level, top = level + 1, frame["end"]
            for place, visit in enumerate(visits):
                if done == 0:
                    margin = margin_of(node, goes_right, Z, visit["row"])[0]
                    visit["right"] = margin > 0 if margin == margin else node["right_share"]
                part = abs(1 - done - visit["right"])
                going = stack[np.uint64(top)]
                going["row"], going["y"], going["above"] = visit["row"], visit["y"], start + place
                going["weight"], visit["wrong"][done] = visit["weight"] * part, 0.0
                top += part > 0
            below, frame["done"] = path[level], done + 1
            below["node"], below["done"] = node["children"][done], 0
            below["start"], below["end"] = frame["end"], top
            continue

        stays = False
        if done:
            first, second = node["children"][0], node["children"][1]
            left, right = nodes[first]["prices"], nodes[second]["prices"]  # each child alone
            # With class weights, one row may count as many, and chance moves as many at once.
            below_test, one_row, bar = left + right, one_row / total, np.inf
            errors = noise = 0.0
            # Only wrong rows can gain on the other side. The others can only lose there, so they
            # are tried last, and only while that child alone could still be the best.
            for turn in range(2):
                for visit in visits:
                    if left >= bar and right >= bar:
                        break
                    part, weight = visit["right"], visit["weight"]
                    on_left, on_right = visit["wrong"][0], visit["wrong"][1]
                    wrong = on_left + part * (on_right - on_left)
                    if (wrong > 0) == turn or (left if part else right) >= bar:
                        continue
                    if part * (1 - part) == 0:
                        other = first if part else second
                        there = _mistake(nodes, goes_right, Z, other, visit, pending)
                        on_left, on_right = on_left + part * there, on_right + (1 - part) * there
                    left, right = left + weight * on_left, right + weight * on_right
                    errors += weight * wrong
                    misrouted = abs(wrong - (on_left if on_left < on_right else on_right))
                    noise += weight * misrouted * class_weights[visit["y"]]
                by_chance = _BASE_PRICE * one_row + _NOISE_PRICE * math.sqrt(noise)
                node["price"] = strictness * by_chance
                price = node["price"] * node["size"]
                node["prices"] = below_test + (price if price > one_row else one_row)
                bar = errors + node["prices"] + _TIE
            alone, child = (right, second) if right < left - _TIE else (left, first)
            if alone < bar and alone < as_leaf - _TIE:
                nodes[index], frame["done"] = nodes[child], 0
                continue
            node["errors"], stays = errors, bar < as_leaf
        if not stays:
            node["children"][0] = node["children"][1] = node["n_terms"] = 0
            node["errors"], node["prices"] = as_leaf, 0.0
        level -= 1
        side = path[level]["done"] - 1
        for visit in visits:
            on_left, part = visit["wrong"][0], visit["right"]
            wrong = on_left + part * (visit["wrong"][1] - on_left)
            stack[visit["above"]]["wrong"][side] = wrong if stays else visit["y"] != node["answer"]


@helper(allocates=False)
def _mistake(
    nodes: Nodes, goes_right: Mask, Z: Singles, top: np.uint32, visit: Any, pending: Floats
) -> float:
    """The part of a row that a subtree gets wrong. ``pending`` takes nodes and parts to come."""
    index, part, n_pending, wrong = top, 1.0, 0, 0.0
    while True:
        node = nodes[index]
        if node["children"][0]:
            margin = margin_of(node, goes_right, Z, visit["row"])[0]
            index = node["children"][np.uint64(margin > 0)]
            if margin != margin:
                pending[n_pending, 0] = node["children"][1]
                pending[n_pending, 1] = part * node["right_share"]
                part, n_pending = part - pending[n_pending, 1], n_pending + 1
            continue
        wrong += part * (node["answer"] != visit["y"])
        if not n_pending:
            return wrong
        n_pending -= 1
        index, part = np.uint32(pending[n_pending, 0]), pending[n_pending, 1]
