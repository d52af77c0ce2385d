"""Scores of answers on test rows."""

import math

import numpy as np
from msgspec import Struct

from gridsift.model.columns import Floats, Ints
from gridsift.prepare.dataset import unit_numbers

THRESHOLDS = (*(step / 20 for step in range(20)), 0.99)
_Z = 1.96


class Score(Struct, omit_defaults=True):
    """A model's accuracy with its 95% interval, and the mean of its classes' recalls.

    ``leaves`` is a tree's mean number of rules. ``verdict_accuracy`` is the share of groups, such
    as recordings, whose mean probabilities name their class.
    """

    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]
    leaves: float | None = None
    verdict_accuracy: float | None = None


class ThresholdRow(Struct):
    """What is left when answers less probable than ``threshold`` are withheld.

    ``answered`` is a share of the rows, and ``accuracy`` a share of those. For each class,
    ``misses`` counts its rows that got another answer, ``false_alarms`` the other rows that got it,
    and ``withheld`` its rows that got none.
    """

    threshold: float
    answered: float
    accuracy: float | None
    misses: list[int]
    false_alarms: list[int]
    withheld: list[int]


def score(y: Ints, predicted: Ints, units: Ints | None = None) -> Score:
    right = predicted == y
    return Score(
        accuracy=float(right.mean()),
        balanced_accuracy=float(recalls(y, predicted)[0].mean()),
        interval=_wilson(float(right.mean()), _effective_rows(right.astype(np.float64), units)),
    )


def recalls(y: Ints, predicted: Ints) -> tuple[Floats, Ints]:
    """The recall of each class that has rows, and the number of its rows."""
    counts = np.bincount(y)
    return np.bincount(y, predicted == y)[counts > 0] / counts[counts > 0], counts[counts > 0]


def lead_over_chance(y: Ints, predicted: Ints, units: Ints | None = None) -> float:
    """How many standard errors the recalls lie above those of answers that ignore the row."""
    recall, counts = recalls(y, predicted)
    given = np.bincount(predicted, minlength=y.max() + 1)[np.unique(y)] / len(y)
    # With few rows one lucky answer is no rarity, however seldom the class is given.
    variance = np.maximum(given * (1 - given), np.minimum(1 / counts, 0.25)) / counts
    repeats = len(y) / _effective_rows((predicted == y).astype(np.float64), units)
    return float((recall - given).sum() / math.sqrt(repeats * variance.sum()))


def confusion(y: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Rows by actual class x predicted class."""
    return np.bincount(y * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, -1)


def threshold_table(y: Ints, probabilities: Floats) -> list[ThresholdRow]:
    n_classes = probabilities.shape[1]
    predicted, sureness = probabilities.argmax(axis=1), probabilities.max(axis=1)
    rows = []
    for threshold in THRESHOLDS:
        answered = sureness >= threshold
        table = confusion(y[answered], predicted[answered], n_classes)
        right = table.diagonal()
        rows.append(
            ThresholdRow(
                threshold=threshold,
                answered=float(answered.mean()),
                accuracy=float(right.sum() / table.sum()) if answered.any() else None,
                misses=(table.sum(axis=1) - right).tolist(),
                false_alarms=(table.sum(axis=0) - right).tolist(),
                withheld=np.bincount(y[~answered], minlength=n_classes).tolist(),
            )
        )
    return rows


def verdicts(y: Ints, probabilities: Floats, units: Ints) -> np.typing.NDArray[np.bool_]:
    """For each unit, whether its mean probabilities name the class of most of its rows."""
    numbers = unit_numbers(units, len(y))
    summed = [np.bincount(numbers, column) for column in probabilities.T]
    actual = [np.bincount(numbers, y == k) for k in range(probabilities.shape[1])]
    return np.argmax(summed, axis=0) == np.argmax(actual, axis=0)


def _effective_rows(right: Floats, units: Ints | None) -> float:
    """How many independent rows would give a mean this sure. A unit's rows err together."""
    if units is None:
        return len(right)
    numbers = unit_numbers(units, len(right))
    sizes = np.bincount(numbers)
    between = (np.bincount(numbers, right - right.mean()) ** 2).sum()
    # A few units that agree prove little, so one more is imagined that is half wrong.
    between += (sizes.mean() - 1) ** 2 / 4
    fewest = len(right) ** 2 / (sizes**2).sum()  # if a unit's rows always erred together
    effective = right.var() * len(right) ** 2 / between if between else fewest
    return float(np.clip(effective, fewest, len(right)))


def _wilson(share: float, n: float) -> tuple[float, float]:
    middle = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return min(max(middle - half, 0.0), share), max(min(middle + half, 1.0), share)
