"""The loops over rows.

A test sums ``weights`` times some ``columns`` of ``Z``, each standardized by its two lines of
``frame``: a center and an inverse spread. With its bias that is a row's margin, and a row with a
positive one goes right. A row far from the center has its margin damped, which leaves its side as
it is but keeps it from steering the fit.
"""

import math

import numpy as np

from gridsift.common.compiled import REORDER, helper, kernel
from gridsift.learners.multivariate.sample import Singles
from gridsift.model.columns import Floats, Ints

LEVELS = 128
FAR = 2.0
"""In spreads: where damping sets in."""
CLIP = 6.0
"""In spreads: the most that a column outside the sum can show."""
PAST_MIDDLE = 0.5001
"""A cut lies here in its gap, so that rounding cannot decide the side of a value in the middle."""


@kernel(fastmath=REORDER)
def margins(
    Z: Singles, rows: Ints, columns: Ints, frame: Singles, weights: Floats, bias: float
) -> Floats:
    """Two lines: each row's margin, which is NaN if it lacks a term, and its damping factor."""
    out = np.empty((2, len(rows)))
    for i in range(len(rows)):
        out[0, i], out[1, i] = bias, 0.0
    size = 0
    for t in range(len(columns)):
        if weights[t] != 0:
            size += 1
            j, center, inverse, weight = np.uint64(columns[t]), frame[0, t], frame[1, t], weights[t]
            for i in range(len(rows)):
                value = (np.float64(Z[np.uint64(rows[i]), j]) - center) * inverse
                out[0, i] += weight * value
                out[1, i] += value * value
    for i in range(len(rows)):
        out[1, i] = 1 / math.sqrt(1 + out[1, i] / (FAR * FAR * size + 1e-9))
    return out


@kernel(fastmath=REORDER)
def design(
    Z: Singles,
    rows: Ints,
    columns: Ints,
    frame: Singles,
    lines: Floats,
    wishes: Floats,
    least: float,
) -> Singles:
    """The least-squares problem of one Newton step in a weighted logistic regression.

    ``lines`` has the margins, the dampings and the chances of going right. A row wants to go right
    if its wish is positive, as much as the wish is large. Rows that pull less than ``least`` take
    turns to stand for each other. The result has the columns, the bias's, and the target.
    """
    width, size, owed = len(columns), 0, 0.5 * least
    out = np.empty((len(rows), width + 2), dtype=np.float32)
    clip = np.float32(CLIP)
    for i in range(len(rows)):
        sign = 1.0 if wishes[i] > 0 else -1.0
        astray = 1 - lines[2, i] if wishes[i] > 0 else lines[2, i]
        pull = abs(wishes[i]) * astray
        if not pull > 0:
            continue
        if pull < least:
            owed += pull
            if owed < least:
                continue
            owed, pull = owed - least, least
        # The true curvature vanishes on the wrong side, and a step would overshoot.
        bend = max(1 - astray, 0.3)
        root, damping = np.float32(math.sqrt(pull * bend)), np.float32(lines[1, i])
        row = np.uint64(rows[i])
        for t in range(width):
            value = (Z[row, np.uint64(columns[t])] - frame[0, t]) * frame[1, t] * damping
            value = value if value == value else np.float32(0)
            value = value if value < clip else clip
            out[size, t] = root * (value if value > -clip else -clip)
        out[size, width] = root * damping
        out[size, width + 1] = root * (lines[0, i] * lines[1, i] + sign / bend)
        size += 1
    return out[:size]


@kernel()
def choose_terms(gram: Floats, weights: Floats, prices: Floats, ridge: float, most: int) -> float:
    """Solve `design`'s problem with a few terms, adding and dropping one at a time.

    It starts from the terms in ``weights``, overwrites them, and returns the bias. A term stays if
    it saves its price, in nats.
    """
    width = len(weights)
    target, size = width + 1, -1
    for j in range(width + 1):
        gram[j, j] += 1e-5 * gram[j, j] + (ridge if j < width else 1e-3 * ridge)
    for j in range(width + 1):
        if j == width or weights[j] != 0:
            _sweep(gram, j)
            size += 1
    for _ in range(2 * most + 2):
        changed = -1
        for sign in range(1, -2, -2):
            best, best_gain = -1, -np.inf
            for j in range(width):
                gain = gram[j, target] * gram[j, target] / gram[j, j] / 2 - sign * prices[j]
                if sign * gram[j, j] > 0 and gain > best_gain:
                    best, best_gain = j, gain
            needed = size == 0 if sign > 0 else size > most
            if best >= 0 and (needed or (best_gain > 0 and size + sign > 0)):
                _sweep(gram, best)
                size += sign
                changed = -1 if changed == best else best
        if changed < 0:
            break
    for j in range(width):
        weights[j] = gram[j, target] if gram[j, j] < 0 else 0.0
    return gram[width, target]


@helper(fastmath=REORDER)
def _sweep(gram: Floats, k: int) -> None:
    """Take a column into the regression, or out again. One that is in has a negative diagonal."""
    pivot = gram[k, k]
    for i in range(len(gram)):
        if i != k:
            factor = gram[i, k] / pivot
            for j in range(len(gram)):
                gram[i, j] -= factor * gram[k, j]
            gram[i, k] = factor if pivot > 0 else -factor
    for j in range(len(gram)):
        gram[k, j] = gram[j, k]
    gram[k, k] = -1 / pivot


@kernel()
def best_cuts(values: Singles, y: Ints, weights: Floats, n_classes: int) -> Floats:
    """Two lines: what the best cut in each line of ``values`` gains in nats, and that cut.

    Values should be standardized: they are counted in levels that are finest around 0. A line with
    no cut gains exactly 0. Missing values gain nothing.
    """
    out = np.empty((2, len(values)))
    counts = np.empty((LEVELS + 1, n_classes))
    sides = np.empty((3, n_classes))  # the weight on the left, on the right, and their n log n
    ends = np.empty((2, LEVELS + 1))
    for line in range(len(values)):
        for b in range(LEVELS + 1):
            ends[0, b], ends[1, b] = np.inf, -np.inf
            for k in range(n_classes):
                counts[b, k] = 0.0
        for i in range(len(y)):
            value = np.float64(values[line, i])
            level = (LEVELS - 1) / 2 * (1 + value / (1.5 + abs(value))) + 0.25
            at = np.uint64(level if value == value else LEVELS)
            counts[at, np.uint64(y[i])] += weights[i]
            ends[0, at] = value if value < ends[0, at] else ends[0, at]
            ends[1, at] = value if value > ends[1, at] else ends[1, at]
        left = right = inner = best = cut = below = 0.0
        for k in range(n_classes):
            total = 0.0
            for b in range(LEVELS):
                total += counts[b, k]
            sides[0, k], sides[1, k], sides[2, k] = 0.0, total, _n_log_n(total)
            right += total
            inner += sides[2, k]
        whole = _n_log_n(right) - inner
        for b in range(LEVELS):
            if ends[0, b] == np.inf:
                continue
            gain = whole + inner - _n_log_n(left) - _n_log_n(right) + 1e-6
            if left > 0 and gain > best + 1e-7:
                best, cut = gain, below + PAST_MIDDLE * (ends[0, b] - below)
            below = ends[1, b]
            for k in range(n_classes):
                moved = counts[b, k]
                if moved > 0:
                    left, right = left + moved, right - moved
                    sides[0, k], sides[1, k] = sides[0, k] + moved, sides[1, k] - moved
                    term = _n_log_n(sides[0, k]) + _n_log_n(sides[1, k])
                    inner += term - sides[2, k]
                    sides[2, k] = term
        out[0, line], out[1, line] = best, cut
    return out


@helper()
def _n_log_n(weight: float) -> float:
    return weight * math.log(weight) if weight > 0 else 0.0
