"""The compiled pass over a soft tree.

In a soft tree a row goes right with a probability that rises with its margin. Its *reach* at a
node is the probability of getting there, and its *chance* that of a correct answer from there on.
To raise the sum of ``log(chance + floor)`` over the rows, a pass poses a weighted regression at
each node, whose solution is a Newton step. A higher floor bounds the loss of rows that stay wrong,
and so comes closer to counting errors.

A row far from a node's center has its margin damped. That leaves its side as it is, but keeps a
long tail from steering the fit.
"""

import math

import numpy as np
from numpy import float32 as f32

from gridsift.core.compiled import kernel
from gridsift.core.types import Floats, Ints, Mask, Singles
from gridsift.learners.multivariate.nodes import Nodes, margin_of
from gridsift.learners.records import Records, record_type

FAR = 2.0
"""In spreads: where damping sets in."""
LEAST_REACH = 0.02  # a row is not followed below this, so that it visits few nodes
LEAST_GRADIENT = 0.02  # rows with less are sampled
_CERTAIN = f32(30)  # a margin; the odds of a greater one would give slow subnormal products
NEWTON_ROWS = 2000  # about the most in one step: ample for a few terms

CASE = record_type(
    row=np.uint32,
    y=np.uint32,
    weight=f32,
    last_chance=f32,  # at the root in the last pass: it stands in for the rest of the tree
    reach=f32,
    above=np.uint32,  # its place in the stack at the parent
    margin=f32,  # damped, or NaN if it lacks a term
    damping=f32,
    right=f32,  # the probability of going there
    chances=(f32, 2),  # on the left, and on the right
    gradient=f32,
)
"""A row at a node."""

DRAWN = record_type(row=np.uint32, scale=f32, constant=f32, target=f32)
"""A row of a regression. The last two are multiplied by ``scale``, the root of its weight."""


@kernel(allocates=False, fastmath={"contract", "arcp"})
def soft_pass(
    nodes: Nodes, goes_right: Mask, Z: Singles, bounds: Ints, stack: Records, path: Records,
    floor: np.float32, shares: Singles, counts: Floats, spans: Ints, drawn: Records,
) -> None:  # fmt: skip
    """Add the cases to ``counts``, and pose each node's regression.

    Parameters
    ----------
    bounds : the cases between two of them in ``stack`` begin at the node of that number.
    shares : (nodes, classes) the chance of each class at a node that a row is not followed below.
    spans : (nodes, 2) where each regression lies in ``drawn``.
    """
    n_drawn, one = 0, f32(1)
    for root in range(len(bounds) - 1):
        level, frame = 0, path[0]
        frame["node"], frame["done"] = root, 0
        frame["start"], frame["end"] = bounds[root], bounds[root + 1]
        while level >= 0:
            frame = path[level]
            index, done, start = frame["node"], frame["done"], frame["start"]
            node, cases = nodes[index], stack[start : frame["end"]]
            if done == 0:
                near = f32(1 / (FAR * FAR * node["n_terms"] + 1e-9))
                sharpness = f32(1e30 if node["fixed"] else 1)
                for case in cases:
                    case["margin"], case["damping"] = margin_of(node, goes_right, Z, case["row"])
                for case in cases:
                    case["damping"] = damping = one / math.sqrt(one + case["damping"] * near)
                    case["margin"] = margin = case["margin"] * damping
                    power = abs(margin * sharpness)
                    odds = f32(math.exp(-power if power < _CERTAIN else -_CERTAIN))
                    right = (one if margin > 0 else odds) / (one + odds)
                    case["right"] = right if margin == margin else f32(node["right_share"])
            if done < 2:
                child, below = node["children"][done], path[level + 1]
                top = below["start"] = frame["end"] if level else bounds[-1]
                for place, case in enumerate(cases):
                    reach = case["reach"] * abs(f32(1 - done) - case["right"])
                    stack[np.uint64(top)] = case
                    going = stack[np.uint64(top)]
                    going["reach"], going["above"] = reach, start + place
                    case["chances"][done] = shares[child, case["y"]]  # unless it is followed
                    top += reach > LEAST_REACH
                frame["done"] += 1
                if nodes[child]["children"][0]:
                    below["node"], below["end"], below["done"] = child, top, 0
                    level += 1
                    continue
                for case in stack[below["start"] : top]:
                    counts[child, case["y"]] += case["weight"] * case["reach"]
                continue

            first, second = node["children"][0], node["children"][1]
            for k in range(counts.shape[1]):
                counts[index, k] = counts[first, k] + counts[second, k]
            level, total = level - 1, 0.0
            side = path[level]["done"] - 1
            for case in cases:
                # Only the difference between the children matters, so many rows weigh 0.
                right, reach, on_left = case["right"], case["reach"], case["chances"][0]
                gain = case["chances"][1] - on_left
                chance = on_left + right * gain
                whole = floor + reach * chance + (one - reach) * case["last_chance"]
                slope = reach * gain * right * (one - right) * (one + floor) / whole
                known = case["margin"] == case["margin"]
                case["gradient"] = case["weight"] * slope if known else f32(0)
                total += abs(case["gradient"])
                if level < 0:
                    case["last_chance"] = chance
                else:
                    stack[case["above"]]["chances"][side] = chance
            if node["fixed"]:
                continue

            # Rows of small gradient are drawn in proportion to it, and weighted up to match.
            least = total / NEWTON_ROWS if total > LEAST_GRADIENT * NEWTON_ROWS else LEAST_GRADIENT
            spans[index, 0], accrued = n_drawn, least / 2
            for case in cases:
                size = abs(case["gradient"])
                accrued += least if size > least else size
                if accrued >= least:
                    # The true curvature vanishes on the wrong side, and a step would overshoot.
                    sign = 1.0 if case["gradient"] > 0 else -1.0
                    curvature = 0.5 + sign * (case["right"] - 0.5)
                    curvature = curvature if curvature > 0.3 else 0.3
                    scale = math.sqrt(curvature * (size if size > least else least))
                    row = drawn[n_drawn]
                    row["row"], row["scale"] = case["row"], scale
                    row["constant"] = scale * case["damping"]
                    row["target"] = scale * (case["margin"] + sign / curvature)
                    accrued, n_drawn = accrued - least, n_drawn + 1
            spans[index, 1] = n_drawn
