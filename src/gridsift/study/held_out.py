"""The folds' answers on their test rows, pooled. Every score and every doubt comes from them."""

from collections.abc import Sequence

import numpy as np

from gridsift.core.types import Floats, Ints
from gridsift.data.dataset import Dataset, number_units
from gridsift.study.experiments import Performance
from gridsift.study.scores import Score, score
from gridsift.study.validation import Tested


class HeldOut:
    """All test ``rows``, fold after fold, with their classes ``y`` and their ``units``."""

    def __init__(self, data: Dataset, folds: Sequence[Tested]) -> None:
        self.folds = folds
        self.rows = np.concatenate([fold.rows for fold in folds])
        self.y, self.units = data.y[self.rows], number_units(data.units[self.rows])
        self.sureness: Floats = np.concatenate([fold.sureness for fold in folds])
        self._commonest = np.bincount(data.y).argmax()

    def answers(self, model: str) -> Ints:
        """A model that no fold tried answers as ``majority`` does, with the commonest class.

        That is the whole table's. Each fold's own would be too low a yardstick, since a class is
        rarer in training wherever it is tested.
        """
        if model not in self.folds[0].outcomes:
            return np.full(len(self.y), self._commonest)
        return np.concatenate([fold.outcomes[model].answers for fold in self.folds], dtype=np.intp)

    def score(self, model: str, with_verdicts: bool = False) -> Score:
        scored, first = score(self.y, self.answers(model), self.units), self.folds[0]
        if model in first.outcomes:
            pooled = _pooled([fold.outcomes[model] for fold in self.folds])
            scored.leaves, scored.terms = pooled.rules, pooled.terms
        if with_verdicts and model in first.verdicts:
            right = np.concatenate([fold.verdicts[model] for fold in self.folds])
            scored.verdict_accuracy = float(right.mean())
        elif with_verdicts and model in first.outcomes:  # each unit is one row
            scored.verdict_accuracy = scored.accuracy
        elif with_verdicts:
            shares = np.bincount(self.units, self.y == self._commonest) / np.bincount(self.units)
            scored.verdict_accuracy = float(np.mean(shares >= 0.5))
        return scored

    def experiment(self, name: str) -> list[tuple[float, Score, Performance]]:
        """For each setting in rising order, the score and mean sizes over the folds that ran it."""
        folds = [fold for fold in self.folds if name in fold.experiments]
        if not folds:
            return []
        y, rows = np.concatenate([fold.experiment_y for fold in folds]), []
        for setting in sorted(folds[0].experiments[name]):
            pooled = _pooled([fold.experiments[name][setting] for fold in folds])
            rows.append((setting, score(y, pooled.answers.astype(np.intp)), pooled))
        return rows


def _pooled(outcomes: Sequence[Performance]) -> Performance:
    answers, *sizes = zip(*outcomes, strict=True)
    means = (None if None in size else float(np.mean(size)) for size in sizes)
    return Performance(np.concatenate(answers), *means)
