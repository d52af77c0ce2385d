"""The compiled loops of logistic regression.

Rows come in ``tiles`` of shape (tiles, features, TILE), so that the loops over rows run on
lanes and stay in the cache; ``labels`` and ``weights`` are (tiles, TILE). A tile is worked in
float32, and sums over tiles are float64. ``coef`` is classes x features, flattened.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from gridsift.core.compiled import REORDER, helper, kernel
from gridsift.core.lanes import (
    LANES,
    load,
    multiply_add,
    spread,
    store,
    sum_of,
    where,
)
from gridsift.core.types import Floats, Mask, Singles
from gridsift.learners.exponential import exp, log

Labels = NDArray[np.int32]

TILE = 256  # rows whose logits stay in the first-level cache
LOSS_NOISE = 1e-6  # of the loss: what float32 cannot tell apart
_MEMORY = 24  # L-BFGS's stored pairs
_FEATURES_AT_ONCE = 16  # a tile's rows of more would push each other out of the cache


class Descent(NamedTuple):
    """Room for `descend`. A *slope* is a gradient, followed by its product with the inverse."""

    work: Singles  # for `evaluate`
    no_proba: Singles
    moves: Floats  # (memory, size) the last steps
    changes: Floats  # (memory, 2 x size) of the slope, in each of those
    curvatures: Floats  # (memory,)
    alphas: Floats  # (memory,)
    slope: Floats  # (2 x size,)
    before: Floats  # the last slope
    step: Floats  # (size,)

    @classmethod
    def of(cls, n_classes: int, size: int) -> "Descent":
        return cls(
            work=np.empty((n_classes, TILE), np.float32),
            no_proba=np.empty((0, n_classes, TILE), np.float32),
            moves=np.empty((_MEMORY, size)),
            changes=np.empty((_MEMORY, 2 * size)),
            curvatures=np.empty(_MEMORY),
            alphas=np.empty(_MEMORY),
            slope=np.empty(2 * size),
            before=np.zeros(2 * size),
            step=np.zeros(size),
        )


@helper(allocates=False, inline="always")
def _multiply(coef: Floats, tile: Singles, logits: Singles) -> None:
    """Set ``logits`` to ``coef @ tile``. Four sums at a time keep the processor busy."""
    n, size = tile.shape
    for first in range(0, n, _FEATURES_AT_ONCE):
        end = first + _FEATURES_AT_ONCE if first + _FEATURES_AT_ONCE < n else n
        for at in range(0, len(logits) * size, 4 * LANES):
            a = b = c = d = spread(0.0)
            if first:
                a, b = load(logits, at), load(logits, at + LANES)
                c, d = load(logits, at + 2 * LANES), load(logits, at + 3 * LANES)
            for j in range(first, end):
                factor, rows = coef[u64(at // TILE * n + j)], j * TILE + at % TILE
                if factor:
                    a = multiply_add(load(tile, rows), factor, a)
                    b = multiply_add(load(tile, rows + LANES), factor, b)
                    c = multiply_add(load(tile, rows + 2 * LANES), factor, c)
                    d = multiply_add(load(tile, rows + 3 * LANES), factor, d)
            store(logits, at, a)
            store(logits, at + LANES, b)
            store(logits, at + 2 * LANES, c)
            store(logits, at + 3 * LANES, d)


@helper(allocates=False, inline="always")
def _correlate(residuals: Singles, tile: Singles, gradient: Floats) -> None:
    """Add ``residuals @ tile.T`` to ``gradient``, two features by two classes at a time."""
    (n, size), n_classes = tile.shape, len(residuals)
    for j in range(0, n, 2):
        for k in range(0, n_classes, 2):
            other_j, other_k = j + (j + 1 < n), k + (k + 1 < n_classes)  # or the last once more
            a = b = c = d = spread(0.0)
            for i in range(0, size, LANES):
                one, other = load(tile, j * TILE + i), load(tile, other_j * TILE + i)
                first, second = load(residuals, k * TILE + i), load(residuals, other_k * TILE + i)
                a, b = multiply_add(first, one, a), multiply_add(first, other, b)
                c, d = multiply_add(second, one, c), multiply_add(second, other, d)
            gradient[u64(other_k * n + other_j)] += sum_of(d) * (other_k > k and other_j > j)
            gradient[u64(other_k * n + j)] += sum_of(c) * (other_k > k)
            gradient[u64(k * n + other_j)] += sum_of(b) * (other_j > j)
            gradient[u64(k * n + j)] += sum_of(a)


@kernel(allocates=False)
def evaluate(
    tiles: Singles,
    labels: Labels,
    weights: Singles,
    coef: Floats,
    gradient: Floats,
    proba: Singles,
    work: Singles,
) -> tuple[float, float]:
    """Return the summed log-loss and the weight of the rows predicted right.

    Fills ``gradient``, unless that is empty, and likewise ``proba``, (tiles, classes, TILE).
    ``work`` is (classes, TILE), and holds a tile's logits, then its odds, then its residuals.
    """
    for c in range(len(gradient)):
        gradient[c] = 0.0
    loss = right = 0.0
    for t in range(len(tiles)):
        tile = tiles[t]
        _multiply(coef, tile, work)
        for i in range(0, tiles.shape[2], LANES):
            label, weight = load(labels, t * TILE + i), load(weights, t * TILE + i)
            top, answer = spread(-np.inf), spread(0)
            for k in range(len(work)):
                logit = load(work, k * TILE + i)
                top, answer = where(logit > top, logit, top), where(logit > top, spread(k), answer)
            own = others = total = spread(0.0)
            for k in range(len(work)):
                logit = load(work, k * TILE + i) - top
                odds = exp(logit)
                store(work, k * TILE + i, odds)
                own, others = (
                    where(label == k, logit, own),
                    where(label == k, others, others + odds),
                )
                total = total + odds
            loss += sum_of(weight * (log(total) - own))
            right += sum_of(where(answer == label, weight, 0))
            share = spread(1.0) / total
            for k in range(len(work)):
                odds = load(work, k * TILE + i)
                if len(proba):
                    store(proba, (t * len(work) + k) * TILE + i, odds * share)
                # The other classes' share is 1 - p without the cancellation.
                store(work, k * TILE + i, weight * share * where(label == k, others * -1, odds))
        if len(gradient):
            _correlate(work, tile, gradient)
    return loss, right


@helper(allocates=False, fastmath=REORDER)
def _dot(a: Floats, b: Floats) -> float:
    """Here and in `_add`, the second array may be the longer."""
    total = 0.0
    for c in range(len(a)):
        total += a[c] * b[c]
    return total


@helper(allocates=False, fastmath=REORDER)
def _add(target: Floats, factor: float, source: Floats) -> None:
    for c in range(len(target)):
        target[c] += factor * source[c]


@helper(allocates=False, inline="always")
def _precondition(inverse: Floats, vector: Floats, n_features: int, out: Floats) -> None:
    """Multiply by a block-diagonal matrix, less the common shift, which the softmax ignores."""
    size = inverse.shape[1]
    for b in range(len(inverse)):
        for r in range(size):
            out[b * size + r] = _dot(inverse[b, r], vector[b * size :])
    for j in range(n_features):
        shift = 0.0
        for c in range(j, len(out), n_features):
            shift += out[c] * n_features / len(out)
        for c in range(j, len(out), n_features):
            out[c] -= shift


@kernel(allocates=False, fastmath=REORDER)
def descend(
    tiles: Singles,
    labels: Labels,
    weights: Singles,
    ridge: Floats,
    inverse: Floats,
    coef: Floats,
    free: Mask,
    tolerance: float,
    max_steps: int,
    room: Descent,
) -> bool:
    """Move ``coef`` toward the least log-loss plus ridge; return whether it converged.

    This is L-BFGS that starts from ``inverse``, the (blocks, size, size) inverse of a Hessian
    taken nearby, which is zero where ``coef`` is not ``free``. It has converged when the Newton
    decrement is below ``tolerance``.
    """
    work, no_proba, moves, changes, curvatures, alphas, slope, before, step = room
    gradient, scaled = slope[: len(coef)], slope[len(coef) :]
    objective, decrement, length, gamma, known = np.inf, 0.0, 0.0, 1.0, 0
    for count in range(max_steps + 1):
        for _ in range(40):
            value = evaluate(tiles, labels, weights, coef, gradient, no_proba, work)[0]
            for c in range(len(coef)):
                gradient[c] = gradient[c] + ridge[c] * coef[c] if free[c] else 0.0
                value += 0.5 * ridge[c] * coef[c] * coef[c]
            if count == 0 or value <= objective * (1 + LOSS_NOISE) + tolerance:
                break
            # Backtrack by quadratic interpolation.
            kept = 0.5 * decrement * length / (value - objective + decrement * length)
            shorter = length * (kept if kept > 0.1 else 0.1)
            _add(coef, length - shorter, step)
            length = shorter
        objective, slot = value, known % _MEMORY

        _precondition(inverse, gradient, tiles.shape[1], scaled)
        change = changes[slot]
        for c in range(len(slope)):
            change[c], before[c] = slope[c] - before[c], slope[c]
        curvature = scaled_square = 0.0
        for c in range(len(step)):
            moves[slot, c] = -length * step[c]
            curvature += moves[slot, c] * change[c]
            scaled_square += change[c] * change[u64(len(step) + c)]
        curvatures[slot], known = curvature, known + 1 if curvature > 0 else 0
        gamma = curvature / scaled_square if known else gamma

        oldest = known - _MEMORY if known > _MEMORY else 0
        for age in range(known - 1, oldest - 1, -1):
            slot = age % _MEMORY
            alphas[slot] = _dot(moves[slot], gradient) / curvatures[slot]
            _add(slope, -alphas[slot], changes[slot])
        for c in range(len(step)):
            step[c] = gamma * scaled[c]
        for age in range(oldest, known):
            slot = age % _MEMORY
            _add(step, alphas[slot] - _dot(step, changes[slot]) / curvatures[slot], moves[slot])

        decrement, length = _dot(step, before), 1.0
        converged = abs(decrement) < tolerance
        if not converged and (count == max_steps or not decrement > 0):
            break
        _add(coef, -1.0, step)
        if converged:
            return True
    return False


@kernel(allocates=False, fastmath=REORDER)
def shrink(
    hessian: Singles,
    gradient: Singles,
    penalties: Floats,
    coef: Floats,
    tolerance: float,
    max_sweeps: int,
) -> None:
    """Minimize a quadratic model plus L1 ``penalties`` by coordinate descent, in place.

    ``gradient`` is the model's at ``coef``, and is kept so. The sweeps end when no coordinate is
    further than ``tolerance`` from its optimality condition.
    """
    for _ in range(max_sweeps):
        worst = 0.0
        for c in range(len(coef)):
            unpenalized = hessian[c, c] * coef[c] - gradient[c]
            excess = abs(unpenalized) - penalties[c]
            shrunk = excess if unpenalized > 0 else -excess
            move = (shrunk / hessian[c, c] if excess > 0 else 0) - coef[c]
            error = abs(move) * hessian[c, c]
            worst = error if error > worst else worst
            if error > 0.25 * tolerance or (excess <= 0 and move != 0):
                coef[c] += move
                factor = np.float32(move)
                for other in range(len(coef)):
                    gradient[other] += factor * hessian[c, other]
        if worst <= tolerance:
            break
