"""The weights of classes: those that a user gives, what they cost, and those of a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct

from gridsift.core.errors import InputError
from gridsift.core.language import listing
from gridsift.core.types import Floats, Ints, Label
from gridsift.data.columns import as_text
from gridsift.data.dataset import Dataset
from gridsift.files.names import matches
from gridsift.study.scores import confusion, misses_and_false_alarms

UNWEIGHTED = "unweighted"
"""Among a fold's models, the saved kind fitted on the same columns without the weights."""


class Errors(Struct):
    """A model's accuracy on test rows, and its misses and false alarms by class."""

    accuracy: float
    misses: list[int]
    false_alarms: list[int]


class Weighting(Struct):
    """Each class's weight, and the errors with the weights and without."""

    weights: list[float]
    weighted: Errors
    unweighted: Errors


def class_weights(weights: Mapping[str, float], classes: Sequence[Label]) -> list[float]:
    names = [as_text(label) for label in classes]
    found = dict.fromkeys(names, 1.0)
    for name, weight in weights.items():
        if len(meant := matches(names, name)) != 1:
            raise InputError(
                "--weight: there is no class '{name}'. The classes are {classes}.",
                name=name,
                classes=listing(names, 12),
            )
        found[meant[0]] = weight
    return list(found.values())


def weighted(data: Dataset, weights: Sequence[float]) -> Dataset:
    """The rows keep their total weight, on which pruning and penalties depend."""
    given = np.array(weights)
    return replace(data, class_weights=given / given[data.y].mean())


def verdict_weights(data: Dataset, balanced: bool) -> Floats:
    """What turns each class's share of the rows into its share of the units.

    A class that gives few pulses to a recording is rare among the rows, and gets few votes, though
    it is as common among the recordings as any. A ``balanced`` model favours no class already.
    """
    rows = np.bincount(data.y, minlength=data.n_classes)
    units = np.bincount(data.y, 1 / np.bincount(data.units)[data.units], data.n_classes)
    ratios = units / rows.clip(1) * len(data.y) / data.n_units
    return np.ones(data.n_classes) if balanced else np.where(rows > 0, ratios, 1)


def errors_of(y: Ints, answers: Ints, n_classes: int) -> Errors:
    table = confusion(y, answers, n_classes)
    return Errors(float(np.mean(answers == y)), *misses_and_false_alarms(table))
