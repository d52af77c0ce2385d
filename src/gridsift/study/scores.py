"""Scores of answers on test rows."""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import effective_count, even_rows, number_units, sample_rows

THRESHOLDS = (*(step / 20 for step in range(20)), 0.99)
_Z = 1.96
_SHUFFLES, _ROWS_TO_SHUFFLE = 2000, 2000
_FIRST_SHUFFLES, _BEYOND_DOUBT = 200, 2  # so many deviations above the luckiest of these settle it
_SHARED_LUCK = 0.2  # in standard deviations of dealing; the honesty benchmark has the rate on noise
_LUCK = 0.028  # lets three recordings of each of two classes show skill, if all are right


class Score(Struct, omit_defaults=True):
    """A model's accuracy with its 95% interval, and the mean of its classes' recalls.

    ``leaves`` is a readable model's mean number of rules, and ``terms`` of the names that they
    print. ``verdict_accuracy`` is the share of groups, such as recordings, whose mean probabilities
    name their class.
    """

    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]
    leaves: float | None = None
    terms: float | None = None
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
        interval=_wilson(float(right.mean()), _effective_rows(right.astype(np.float64), y, units)),
    )


def widened(scored: Score, spread: float) -> Score:
    """Add the ``spread`` of the score over several splits to its interval.

    Where that is large the procedure is unsteady, and the saved model is one more throw of it.
    """
    low, high = np.hypot(np.subtract(scored.interval, scored.accuracy), _Z * spread).tolist()
    interval = max(scored.accuracy - low, 0.0), min(scored.accuracy + high, 1.0)
    return replace(scored, interval=interval)


def recalls(y: Ints, predicted: Ints) -> tuple[Floats, Ints]:
    """The recall of each class that has rows, and the number of its rows."""
    counts = np.bincount(y)
    return np.bincount(y, predicted == y)[counts > 0] / counts[counts > 0], counts[counts > 0]


def beats_guessing(y: Ints, answers: Ints, units: Ints) -> bool:
    """The study's one test of chance: are more answers right than if they were dealt at random?

    ``answers`` is splits x rows. They are dealt unit by unit, since a unit's rows are right or
    wrong together.
    """
    if len(np.unique(y)) < 2:
        return False
    # Where whole units are wrong, dealt answers can be worse still than those of a guess.
    recall, sizes = recalls(np.tile(y, len(answers)), answers.ravel())
    if (answers == y).sum() <= sizes.max() and recall.sum() <= 1:
        return False
    rows = even_rows(number_units(units), 0)
    rows = rows[sample_rows(y[rows], _ROWS_TO_SHUFFLE, 0, rare=100)]
    rows = rows[np.argsort(units[rows], kind="stable")]
    y, answers, units = y[rows], answers.T[rows], number_units(units[rows])
    random, sizes = np.random.default_rng(0), np.bincount(units)
    starts, by_luck = sizes.cumsum() - sizes, np.empty(_SHUFFLES)
    right = (answers == y[:, None]).sum()
    for shuffle in range(_SHUFFLES):
        if shuffle == _FIRST_SHUFFLES:
            so_far = by_luck[:shuffle]
            if right > so_far.max() + _BEYOND_DOUBT * so_far.std() > so_far.max():
                return True
        order = random.permutation(len(sizes))
        # Each unit's answers begin anywhere, or units whose classes come in one order would match.
        turns = random.integers(sizes[order]) - (sizes[order].cumsum() - sizes[order])
        first, size, turn = np.repeat([starts[order], sizes[order], turns], sizes[order], axis=1)
        dealt = answers[first + (np.arange(len(y)) + turn) % size]
        by_luck[shuffle] = (dealt == y[:, None]).sum()
    usual = by_luck.mean()
    # Folds share their training rows, so luck goes further than dealing shows: the wronger the
    # answers, the more.
    right -= (
        _SHARED_LUCK
        * by_luck.std()
        * math.sqrt((answers.size - right) / (answers.size - usual or 1))
    )
    return bool(np.mean(by_luck > right) + np.mean(by_luck == right) / 2 <= _LUCK)


def confusion(y: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Rows by actual class x predicted class."""
    return np.bincount(y * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, -1)


def misses_and_false_alarms(table: Ints) -> tuple[list[int], list[int]]:
    """Both by class, from a `confusion` matrix."""
    right = table.diagonal()
    return (table.sum(axis=1) - right).tolist(), (table.sum(axis=0) - right).tolist()


def threshold_table(
    y: Ints, predicted: Ints, sureness: Floats, n_classes: int, saved: Floats | None = None
) -> list[ThresholdRow]:
    """What each threshold leaves of the answers on test rows, whose probability is ``sureness``.

    The probabilities of one model cluster on a few values, so its folds' models may withhold far
    more or fewer rows. The share answered is therefore that of the ``saved`` model's probabilities,
    and the counts are those of as many of the surest test rows.
    """
    saved = sureness if saved is None else saved
    ties = np.random.default_rng(0).permutation(len(y))
    ranks = np.lexsort((ties, -sureness.round(12))).argsort()
    rows = []
    for threshold in THRESHOLDS:
        share = float(np.mean(saved >= threshold))
        answered = ranks < round(share * len(y))
        table = confusion(y[answered], predicted[answered], n_classes)
        misses, false_alarms = misses_and_false_alarms(table)
        rows.append(
            ThresholdRow(
                threshold=threshold,
                answered=share,
                accuracy=float(table.trace() / table.sum()) if answered.any() else None,
                misses=misses,
                false_alarms=false_alarms,
                withheld=np.bincount(y[~answered], minlength=n_classes).tolist(),
            )
        )
    return rows


def verdicts(y: Ints, probabilities: Floats, units: Ints) -> Mask:
    """For each unit, whether its mean probabilities name the class of most of its rows."""
    numbers = number_units(units)
    summed = [np.bincount(numbers, column) for column in probabilities.T]
    actual = [np.bincount(numbers, y == k) for k in range(probabilities.shape[1])]
    return np.argmax(summed, axis=0) == np.argmax(actual, axis=0)


def _effective_rows(right: Floats, y: Ints, units: Ints | None) -> float:
    """How many independent rows would give a mean this sure. A unit's rows err together."""
    if units is None or np.bincount(units).max() == 1:
        return len(right)
    numbers = number_units(units)
    sizes = np.bincount(numbers)
    between = (np.bincount(numbers, right - right.mean()) ** 2).sum()
    # A few units that agree prove little, so one more is imagined that is half wrong. That is as
    # likely as it is that a unit's rows have one class.
    between += (sizes.mean() - 1) ** 2 / 4 * max(purity(y, numbers), 1 / len(sizes)) ** 2
    fewest = effective_count(sizes)  # if a unit's rows always erred together
    effective = right.var() * len(right) ** 2 / between if between else fewest
    return float(np.clip(effective, fewest, len(right)))


def purity(y: Ints, units: Ints) -> float:
    """The share of the classes' Gini impurity that the units explain."""
    pairs, counts = np.unique(units * (y.max() + 1) + y, return_counts=True)
    within = len(y) - (counts**2 / np.bincount(units)[pairs // (y.max() + 1)]).sum()
    overall = len(y) - (np.bincount(y) ** 2).sum() / len(y)
    return float(1 - within / overall) if overall else 1.0


def _wilson(share: float, n: float) -> tuple[float, float]:
    middle = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return min(max(middle - half, 0.0), share), max(min(middle + half, 1.0), share)
