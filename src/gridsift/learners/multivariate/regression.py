"""Solving the regressions that a soft pass poses, and choosing their terms stepwise."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from gridsift.core.compiled import REORDER, kernel
from gridsift.core.types import Floats, Ints, Singles
from gridsift.learners.multivariate.nodes import Nodes
from gridsift.learners.records import Records

CLIP = 6.0
"""In spreads: the most that a value can show in a regression."""
LANES = 32
"""A design's lines are filled up with zeros to a multiple of this, so no loop ends one by one."""


class Penalty(NamedTuple):
    """A sum's regularization: each term's price in nats, a ridge, and a cap on its terms."""

    term: float
    ridge: float
    max_terms: int


@kernel(allocates=False, fastmath=REORDER)
def fill_grams(
    nodes: Nodes, Z: Singles, spans: Ints, drawn: Records, design: Singles, grams: Floats
) -> None:
    """The products of each node's pool, its constant term and its target. See `soft_pass`.

    ``design`` has a line for each of those, and one for the limits of the values.
    """
    width = len(design) - 3
    constants, targets, limits = design[width], design[width + 1], design[width + 2]
    for index in range(len(nodes)):
        node, rows = nodes[index], drawn[spans[index, 0] : spans[index, 1]]
        padded = range((len(rows) + LANES - 1) // LANES * LANES)
        for i in padded:
            row, real = rows[i if i < len(rows) else 0], f32(i < len(rows))
            constants[i], targets[i] = row["constant"] * real, row["target"] * real
            limits[i] = row["scale"] * f32(CLIP)
        for t in range(width):
            line, column = design[t], node["columns"][t]
            center, inverse = node["centers"][t], node["inverse_spreads"][t]
            for i, row in enumerate(rows):
                line[i] = Z[row["row"], column]
            for i in padded:
                value, limit = (line[i] - center) * inverse * constants[i], limits[i]
                value = value if value == value else f32(0)
                value = value if value < limit else limit
                line[i] = value if value > -limit else -limit
        for t in range(width + 2):
            for other in range(t + 1):
                product = f32(0)
                for i in padded:
                    product += design[t, i] * design[other, i]
                grams[index, t, other] = grams[index, other, t] = product


@kernel(allocates=False)
def choose_terms(nodes: Nodes, grams: Floats, price: float, ridge: float, most: int) -> None:
    """Solve for each node's new weights, adding and dropping one term at a time.

    The sweep operator takes a column into the regression, where its diagonal is negative, or out.
    """
    width = grams.shape[1] - 2
    pool, lines, target = range(width), range(width + 2), np.uint64(width + 1)
    for index in range(len(nodes)):
        node, gram = nodes[index], grams[index]
        if gram[width, width] == 0:
            continue
        for j in range(width + 1):
            gram[j, j] += 1e-5 * gram[j, j] + ridge * (1.0 if j < width else 1e-3)
        size, added = -1, -1
        # The terms at hand and the constant come first. Then steps that add and drop take turns.
        for step in range(-node["n_terms"] - 1, 4 * most + 4):
            sign = -1 if step > 0 and step % 2 else 1
            k = width if step >= -1 else np.int64(node["terms"][-step - 2])
            if step >= 0:
                k, best = -1, -np.inf
                for j in pool:
                    gain = gram[j, target] * gram[j, target] / gram[j, j] / 2
                    gain -= sign * (price + (0.0 if node["weights"][j] else node["entry_costs"][j]))
                    if sign * gram[j, j] > 0 and gain > best:
                        k, best = j, gain
                # A second term is always tried, or it could never be replaced.
                forced = size < 2 if sign > 0 else size > most
                k = k if forced or (best > 0 and 0 < size + sign <= most + 1) else -1
                added = k if sign > 0 else added
            if k >= 0:
                size, at, pivot = size + sign, np.uint64(k), gram[k, k]
                for i in lines:
                    factor = gram[i, at] / pivot if i != k else 0.0
                    for j in lines:
                        gram[i, j] -= factor * gram[at, j]
                    gram[i, at] = factor * sign if i != k else pivot
                for j in lines:
                    gram[at, j] = gram[j, at]
                gram[at, at] = -1 / pivot
            if sign < 0 and k == added and size <= most:
                break
        n_terms = 0
        for j in pool:
            if gram[j, j] < 0 and gram[j, target]:
                node["terms"][n_terms] = j
                n_terms += 1
        if n_terms:
            node["n_terms"], node["bias"] = n_terms, gram[width, target]
            for j in pool:
                node["weights"][j] = gram[j, target] if gram[j, j] < 0 else 0.0
