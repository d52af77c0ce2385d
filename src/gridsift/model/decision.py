"""From a classifier's probabilities to its answers."""

from typing import NamedTuple

import numpy as np

from gridsift.core.types import Floats, Ints
from gridsift.model.counts import rows_per_weight
from gridsift.model.forest import Forest
from gridsift.model.network import Network
from gridsift.model.rule_list import Readable
from gridsift.model.written import WrittenList

Classifier = Readable | WrittenList | Forest | Network

_FOREST_POWER = 0.75
"""Class weights move a forest's votes less than in proportion, since its leaves are nearly pure.

On five tables, the chance that an answer of a rare class is right was off by 4 points on average
with this power, by 10 with 0.5, and by 11 with 1.
"""


class Decisions(NamedTuple):
    """Each row's class, and the true chance of every class, rows x classes.

    Written rules may give a row `NO_ANSWER`, and have NaN for chances that were never counted.
    """

    classes: Ints
    probabilities: Floats

    @property
    def sureness(self) -> Floats:
        """The chance that each answer is right."""
        return self.probabilities[np.arange(len(self.classes)), self.classes]


def decide(weighted: Floats, class_weights: Floats) -> Decisions:
    """Class weights decide the answer, but must not pass for evidence in its probability."""
    plain = weighted / class_weights
    return Decisions(weighted.argmax(axis=1), plain / plain.sum(axis=1, keepdims=True))


def decide_rows(
    classifier: Classifier, X: Floats, class_weights: Floats, votes: Floats | None = None
) -> Decisions:
    """`decide`, made exact for rules: their counts become rows again before they are smoothed.

    ``votes`` are the classifier's on ``X``, if they are at hand.
    """
    if isinstance(classifier, WrittenList):
        return Decisions(*classifier.decide(X))
    weighted = classifier.predict_proba(X) if votes is None else votes
    if (class_weights == 1).all():
        return Decisions(weighted.argmax(axis=1), weighted)
    if isinstance(classifier, Readable):
        plain = classifier.reweighted(rows_per_weight(class_weights))
        return Decisions(weighted.argmax(axis=1), plain.predict_proba(X))
    power = _FOREST_POWER if isinstance(classifier, Forest) else 1.0
    return decide(weighted, class_weights**power)
