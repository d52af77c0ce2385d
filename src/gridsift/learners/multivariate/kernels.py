"""The loops over rows.

A sum is held as ``terms``, 3 x columns: each column's center and inverse spread among the node's
rows, and its weight.
"""

import math

import numpy as np

from gridsift.common.compiled import REORDER, helper, kernel
from gridsift.learners.multivariate.sample import Singles
from gridsift.model.columns import Floats, Ints

LEVELS = 128
CLIP = 6.0


@kernel(fastmath=REORDER)
def margins(
    Z: Singles, rows: Ints, columns: Ints, terms: Floats, bias: float, far: float
) -> Floats:
    """Each row's sum, and its damping."""
    out = np.empty((2, len(rows)))
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        total, squares = bias, 0.0
        for t in range(len(columns)):
            value = (Z[row, np.uint64(columns[t])] - terms[0, t]) * terms[1, t]
            total += terms[2, t] * value
            squares += value * value
        out[0, i], out[1, i] = total, squares
    for i in range(len(rows)):
        out[1, i] = 1 / math.sqrt(1 + out[1, i] * far)
        out[0, i] *= out[1, i]
    return out


@kernel(fastmath=REORDER)
def design(Z: Singles, rows: Ints, columns: Ints, terms: Floats, lines: Floats) -> Singles:
    """lines: margin, damping, signed care."""
    width = len(columns)
    out = np.empty((len(rows), width + 2), dtype=np.float32)
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        margin, damping, care = lines[0, i], lines[1, i], lines[2, i]
        sign = 1.0 if care > 0 else -1.0
        wrong = 1 / (1 + math.exp(sign * margin))
        curvature = wrong * max(1 - wrong, 0.3) + 1e-9
        root = math.sqrt(abs(care) * curvature)
        for t in range(width):
            value = (Z[row, np.uint64(columns[t])] - terms[0, t]) * terms[1, t] * damping
            out[i, t] = root * min(max(value, -CLIP), CLIP) if value == value else 0.0
        out[i, width] = root * damping
        out[i, width + 1] = root * (margin + sign * wrong / curvature)
    return out


@helper(fastmath=REORDER)
def _sweep(gram: Floats, k: int, sign: float) -> None:
    pivot = gram[k, k]
    for i in range(len(gram)):
        if i != k:
            factor = gram[i, k] / pivot
            for j in range(len(gram)):
                gram[i, j] -= factor * gram[k, j]
            gram[i, k] = sign * factor
    for j in range(len(gram)):
        gram[k, j] = gram[j, k]
    gram[k, k] = -1 / pivot


@kernel()
def choose_terms(gram: Floats, weights: Floats, prices: Floats, ridge: float, most: int) -> float:
    """Stepwise ridge regression."""
    width = len(weights)
    target, size = width + 1, 0
    for j in range(width):
        gram[j, j] += ridge + 1e-5 * gram[j, j]
    gram[width, width] += 1e-3 * ridge
    for j in range(width + 1):
        if j == width or weights[j] != 0:
            _sweep(gram, j, 1.0)
            size += j < width
    for _ in range(2 * most + 2):
        changed = -1
        for sign in (1.0, -1.0):
            best, best_gain = -1, -np.inf
            for j in range(width):
                if sign * gram[j, j] > 0:
                    gain = gram[j, target] ** 2 / gram[j, j] / 2 - sign * prices[j]
                    if gain > best_gain:
                        best, best_gain = j, gain
            needed = size == 0 if sign > 0 else size > most
            if best >= 0 and (needed or (best_gain > 0 and size + sign > 0)):
                _sweep(gram, best, sign)
                size += int(sign)
                changed = -1 if changed == best else best
        if changed < 0:
            break
    for j in range(width):
        weights[j] = gram[j, target] if gram[j, j] < 0 else 0.0
    return gram[width, target]


@kernel()
def best_cuts(values: Singles, y: Ints, weights: Floats, n_classes: int) -> Floats:
    """For each line of values: the gain in nats, and the cut."""
    out = np.zeros((2, len(values)))
    counts = np.zeros((LEVELS + 1, n_classes))
    sides = np.zeros((4, n_classes))
    ends = np.zeros((2, LEVELS + 1))
    levels = np.empty(len(y), dtype=np.uint32)
    for line in range(len(values)):
        for i in range(len(y)):
            value = values[line, i]
            level = (LEVELS - 1) / 2 * (1 + value / (1.5 + abs(value))) + 0.25
            levels[i] = np.uint32(level if value == value else LEVELS)
        for b in range(LEVELS):
            ends[0, b], ends[1, b] = np.inf, -np.inf
        for i in range(len(y)):
            at = levels[i]
            counts[at, np.uint64(y[i])] += weights[i]
            ends[0, at] = min(ends[0, at], values[line, i])
            ends[1, at] = max(ends[1, at], values[line, i])
        left = right = inner = 0.0
        for k in range(n_classes):
            total = 0.0
            for b in range(LEVELS):
                total += counts[b, k]
            sides[0, k], sides[1, k], sides[2, k] = 0.0, total, total * math.log(total + 1e-300)
            right += total
            inner += sides[2, k]
        whole, below = right * math.log(right + 1e-300) - inner, -np.inf
        for b in range(LEVELS):
            if ends[0, b] == np.inf:
                continue
            if left > 0 and right > 1e-9:
                gain = whole + inner - left * math.log(left) - right * math.log(right)
                if gain > out[0, line] + 1e-9 or out[0, line] == 0:
                    out[0, line] = max(gain, 1e-9)
                    out[1, line] = below + 0.5001 * (ends[0, b] - below)
            below = ends[1, b]
            for k in range(n_classes):
                moved = counts[b, k]
                if moved > 0:
                    counts[b, k] = 0
                    left, right = left + moved, right - moved
                    low, high = sides[0, k] + moved, max(sides[1, k] - moved, 1e-300)
                    term = low * math.log(low) + high * math.log(high)
                    inner += term - sides[2, k]
                    sides[0, k], sides[1, k], sides[2, k] = low, high, term
    return out
