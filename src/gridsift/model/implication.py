"""Dropping the conditions of a rule that its others imply."""

import math
from collections.abc import Collection, Iterable

import numpy as np
from msgspec.structs import replace

from gridsift.core.types import Floats
from gridsift.model.conditions import Condition, Sum

_ROUNDING = 1e-12  # a few thousand times the error of one float, and below any printed digit


def independent(sums: Collection[Sum]) -> bool:
    """Whether none of these distinct sums is a blend of others. Then no bound implies another."""
    if all(len(columns) == 1 for columns, _ in sums):
        return True
    weights = _weights(sums)
    if len(weights) > weights.shape[1]:
        return False
    return bool(np.linalg.svd(_balanced(weights), compute_uv=False)[-1] > math.sqrt(_ROUNDING))


def without_implied(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """Drop each bound that follows from the rest, such as ``a + b > 1`` beside ``a, b > 1``.

    The conditions must be merged. The rule then holds for exactly the same rows: what implies a
    bound must mention all of its columns, so none of them can be missing.
    """
    bounded = [c for c in conditions if len(c.intervals) == 1]
    if independent([c.subject for c in bounded]):
        return conditions
    # Longer sums come first, so that of two ways to say the same the shorter one stays.
    bounds = [
        (condition, end)
        for condition in sorted(bounded, key=lambda c: -len(c.columns))
        for end in (0, 1)
        if math.isfinite(condition.intervals[0][end])
    ]
    # Each is ``weights @ x <= limit``, or ``<`` if it is a lower end that was turned round.
    strict = np.array([end == 0 for _, end in bounds])
    limits = [condition.intervals[0][end] for condition, end in bounds]
    system = np.column_stack([_weights(c.subject for c, _ in bounds), limits])
    system[strict] *= -1

    left: dict[Sum, Condition | None] = {condition.subject: condition for condition in conditions}
    for place in _implied(_balanced(system), strict.astype(np.float64)):
        condition, end = bounds[place]
        low, high = (left[condition.subject] or condition).intervals[0]
        ends = (low, math.inf) if end else (-math.inf, high)
        says_nothing = ends == (-math.inf, math.inf)
        left[condition.subject] = None if says_nothing else replace(condition, intervals=(ends,))
    return tuple(filter(None, left.values()))


def _weights(sums: Iterable[Sum]) -> Floats:
    """Sums x the columns that they use."""
    terms = [list(zip(*each, strict=True)) for each in sums]
    columns = sorted({j for each in terms for j, _ in each})
    lines = [dict.fromkeys(columns, 0.0) for _ in terms]
    for line, each in zip(lines, terms, strict=True):
        for j, weight in each:
            line[j] += weight
    return np.array([list(line.values()) for line in lines])


def _balanced(system: Floats) -> Floats:
    """Put columns in different units, and lines at different scales, on an equal footing."""
    for axis in (0, 1, 0):
        sizes = np.abs(system).max(axis=axis, keepdims=True)
        system = system / np.where(sizes > 0, sizes, 1)
    return system


def _implied(system: Floats, strict: Floats) -> list[int]:
    """The lines that follow from those that are left, taken in turn.

    By Farkas' lemma, a bound follows if others, times factors that are not negative, add up to its
    weights, and to no more than its limit.
    """
    from scipy.optimize import nnls

    others = np.vstack([system, np.eye(system.shape[1])[-1]]).T.copy()  # the last is a slack
    strict, sizes = np.append(strict, 1), np.abs(system[:, :-1]).max(axis=1)
    implied = []
    for place, bound in enumerate(system):
        others[:, place] = 0
        factors, misfit = nnls(others, bound, maxiter=1000)
        if misfit <= _ROUNDING * sizes[place] and (
            not strict[place] or factors @ strict > _ROUNDING
        ):
            implied.append(place)
        else:
            others[:, place] = bound
    return implied
