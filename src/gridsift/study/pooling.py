"""Pooling the folds' answers on their test rows into a study's scores and tables."""

from collections.abc import Sequence

import numpy as np

from gridsift.model.columns import Floats, Ints, as_text
from gridsift.study import result
from gridsift.study.folds import among
from gridsift.study.judge import Subset
from gridsift.study.problem import Problem
from gridsift.study.scores import Score, score, verdicts
from gridsift.study.trial import METHODS, Answers, Tested

_MOST_MISTAKES = 20
_MOST_VALUES = 12


class Pool:
    """All test ``rows``, fold after fold, with their classes ``y`` and their ``units``."""

    def __init__(self, problem: Problem, folds: Sequence[Tested]) -> None:
        self._problem, self._folds = problem, folds
        self.rows = np.concatenate([fold.rows for fold in folds])
        self.y, self.units = problem.data.y[self.rows], among(problem.units, self.rows)

    def answers(self, model: str) -> Ints:
        return np.concatenate([fold.answers[model] for fold in self._folds], dtype=np.intp)

    def probabilities(self, model: str) -> Floats:
        return np.concatenate([fold.probabilities[model] for fold in self._folds])

    def scores(self) -> dict[str, Score]:
        scores = {}
        for model in "tree", *METHODS, "majority", "forest_all_columns":
            scores[model] = scored = score(self.y, self.answers(model), self.units)
            if model in self._folds[0].leaves:
                scored.leaves = float(np.mean([fold.leaves[model] for fold in self._folds]))
            if self._problem.group and self.units is not None:
                right = verdicts(self.y, self.probabilities(model), self.units)
                scored.verdict_accuracy = float(right.mean())
        return scores

    def sizes(self) -> list[result.SizeRow]:
        rows = []
        for size in sorted(self._folds[0].by_size):
            answers = np.concatenate([fold.by_size[size] for fold in self._folds], dtype=np.intp)
            scored = score(self.y, answers)
            rows.append(result.SizeRow(size, scored.accuracy, scored.balanced_accuracy))
        return rows

    def pruning(self) -> list[result.PruningRow]:
        tried = [fold.by_confidence for fold in self._folds]
        return [
            result.PruningRow(confidence, *self._means([table[confidence] for table in tried]))
            for confidence in sorted(tried[0])
        ]

    def components(self) -> list[result.ComponentRow]:
        tried = [fold.by_components for fold in self._folds if fold.by_components]
        return [
            result.ComponentRow(count, *self._means([table[count] for table in tried]))
            for count in (tried[0] if tried else ())
        ]

    def mistakes(self, model: str, selected: Subset) -> list[result.Mistake]:
        """The rows that were most confidently wrong, with their values in the selected columns."""
        data, labels = self._problem.data, [as_text(label) for label in self._problem.classes]
        predicted, sureness = self.answers(model), self.probabilities(model).max(axis=1)
        wrong = np.flatnonzero(predicted != self.y)
        worst = wrong[np.lexsort((self.rows[wrong], -sureness[wrong].round(9)))[:_MOST_MISTAKES]]

        def cell(row: int, j: int) -> float | str | None:
            value, values = float(data.X[row, j]), data.columns[j].values
            return None if np.isnan(value) else value if values is None else values[int(value)]

        return [
            result.Mistake(
                row=name if isinstance(name, int) else str(name),
                actual=labels[self.y[i]],
                predicted=labels[predicted[i]],
                probability=float(sureness[i]),
                values={
                    data.columns[j].name: cell(self.rows[i], j) for j in selected[:_MOST_VALUES]
                },
            )
            for i, name in zip(worst, self._problem.frame.index[self.rows[worst]], strict=True)
        ]

    def _means(self, trials: Sequence[tuple[Answers, int]]) -> tuple[float, float]:
        """The accuracy over the first folds' answers, and the mean of the number beside them."""
        answers = np.concatenate([answers for answers, _ in trials])
        accuracy = np.mean(answers == self.y[: len(answers)])
        return float(accuracy), float(np.mean([number for _, number in trials]))
