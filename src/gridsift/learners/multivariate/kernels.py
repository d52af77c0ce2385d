"""Seeking the cut of highest information gain, in many lines and nodes at once."""

import math

import numpy as np

from gridsift.core.compiled import helper, kernel
from gridsift.core.types import Floats, Ints, Singles
from gridsift.learners.records import Records, record_type

LEVELS = 128  # histogram bins: refining or polishing makes a cut exact later
PAST_MIDDLE = 0.5001
"""A cut lies here in its gap, so that rounding cannot decide the side of a value in the middle."""

_LEVEL = record_type(least=np.float32, greatest=np.float32)
_CLASS = record_type(left=float, right=float, term=float)
"""A class's weight on each side of a cut, and the sum of their n log n."""


def best_cuts(values: Singles, y: Ints, weights: Floats, n_classes: int) -> Floats:
    """Two lines: what the best cut in each line of ``values`` gains in nats, and that cut.

    Values should be standardized: they are counted in levels that are finest around 0. A line with
    no cut gains exactly 0. Missing values gain nothing.
    """
    return cuts_by_node(values, y, weights, np.array([0, len(y)]), np.array([n_classes]))[..., 0]


def cuts_by_node(
    values: Singles, y: Ints, weights: Floats, bounds: Ints, n_classes: Ints
) -> Floats:
    """`best_cuts` for the rows between each two ``bounds``, which have so many classes each.

    The result is 2 x lines x nodes.
    """
    out, most = np.empty((2, len(values), len(n_classes))), n_classes.max(initial=0)
    work = np.zeros((LEVELS + 1, most)), np.zeros(LEVELS + 1, _LEVEL), np.zeros(most, _CLASS)
    work[1]["least"], work[1]["greatest"] = np.inf, -np.inf
    _seek(np.ascontiguousarray(values), y, weights, bounds, n_classes, *work, out)
    return out


@kernel(allocates=False)
def _seek(
    values: Singles, y: Ints, weights: Floats, bounds: Ints, n_classes: Ints, counts: Floats,
    levels: Records, classes: Records, out: Floats,
) -> None:  # fmt: skip
    """``counts`` is levels x classes. The last level takes the missing values."""
    for node in range(len(n_classes)):
        rows, own = (
            range(np.uint64(bounds[node]), np.uint64(bounds[node + 1])),
            classes[: n_classes[node]],
        )
        for line in range(len(values)):
            for i in rows:
                value, k, weight = values[line, i], np.uint64(y[i]), weights[i]
                place = (LEVELS - 1) / 2 * (1 + value / (1.5 + abs(value))) + 0.25
                at = np.uint32(place if value == value else LEVELS)
                counts[at, k] += weight
                own[k]["right"] += weight if value == value else 0.0
                level = levels[at]
                level["least"] = value if value < level["least"] else level["least"]
                level["greatest"] = value if value > level["greatest"] else level["greatest"]
            left = right = inner = best = cut = below = 0.0
            for each in own:
                each["term"] = _n_log_n(each["right"])
                right, inner = right + each["right"], inner + each["term"]
            whole = _n_log_n(right) - inner
            for b in range(LEVELS):
                level = levels[b]
                if level["least"] == np.inf:
                    continue
                gain = whole + inner - _n_log_n(left) - _n_log_n(right) + 1e-6
                if left > 0 and gain > best + 1e-7:
                    best, cut = gain, below + PAST_MIDDLE * (level["least"] - below)
                below, level["least"], level["greatest"] = level["greatest"], np.inf, -np.inf
                for label, each in enumerate(own):
                    moved = counts[b, label]
                    if moved > 0:
                        left, right, counts[b, label] = left + moved, right - moved, 0.0
                        each["left"], each["right"] = each["left"] + moved, each["right"] - moved
                        term = _n_log_n(each["left"]) + _n_log_n(each["right"])
                        inner, each["term"] = inner + term - each["term"], term
            for each in own:
                each["left"] = each["right"] = 0.0
            out[0, line, node], out[1, line, node] = best, cut


@helper(allocates=False)
def _n_log_n(weight: float) -> float:
    return weight * math.log(weight) if weight > 0 else 0.0
