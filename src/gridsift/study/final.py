"""The procedure on all rows: the model to keep, and what its columns say of each other."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import UNSET

from gridsift.data.dataset import LEARNED_ROWS, Dataset
from gridsift.learners.fitted import Fitted
from gridsift.model.formulas import with_built
from gridsift.model.model import Model
from gridsift.model.promise import Promise, Sketch, spread
from gridsift.model.rounding import shorten, shorten_formula
from gridsift.model.tree import Tree
from gridsift.model.unusual import Range
from gridsift.selection.judge import Subset
from gridsift.selection.rankings import Rankings
from gridsift.study.models import guess
from gridsift.study.preparation import Prepared
from gridsift.study.procedure import learn
from gridsift.study.scores import Score
from gridsift.study.settings import Settings
from gridsift.study.weights import verdict_weights


@dataclass(frozen=True)
class Final:
    """``stand_ins`` and ``giveaways`` are those of `Choice`."""

    columns: Subset
    method: str
    fitted: Fitted
    rankings: Rankings | None
    stand_ins: dict[int, Subset]
    giveaways: list[Subset]

    def as_guess(self, data: Dataset) -> "Final":
        """What is kept if the procedure does not beat guessing."""
        return Final((), "majority", guess(data), self.rankings, {}, [])

    def as_model(self, prepared: Prepared, score: Score) -> Model:
        data = prepared.data.select(self.columns)
        classifier, built = self.fitted.classifier, self.fitted.built
        if isinstance(classifier, Tree):
            X = data.sample(prepared.settings.seed, LEARNED_ROWS).X
            built = tuple(shorten_formula(formula, X) for formula in built)
            classifier = shorten(classifier, with_built(X, built))
        weighted = self.method != "majority" and (data.class_weights != 1).any()
        in_verdict = verdict_weights(data, prepared.settings.balance).round(6)
        voting = self.method != "majority" and prepared.has_verdicts and (in_verdict != 1).any()
        return Model(
            method=self.method,
            target=prepared.target,
            classes=tuple(prepared.classes),
            columns=tuple(data.columns),
            ranges=tuple(
                None if column.nominal else Range.of(values)
                for column, values in zip(data.columns, np.transpose(data.X), strict=True)
            ),
            built=built,
            classifier=classifier,
            class_weights=tuple(data.class_weights.tolist()) if weighted else UNSET,
            verdict_weights=tuple(in_verdict.clip(1e-6).tolist()) if voting else UNSET,
            extraction=prepared.intake.extraction,
            promise=Promise(
                accuracy=score.accuracy,
                balanced_accuracy=score.balanced_accuracy,
                interval=score.interval,
                rows=len(data.y),
                group=prepared.dependence.group,
                spreads=tuple(map(spread, data.columns, np.transpose(data.X))),
                sketch=Sketch.of(data.X),
            ),
            grades=prepared.settings.grades or UNSET,
        )


def learn_final(data: Dataset, settings: Settings, n_jobs: int) -> Final:
    learned = learn(data.sample(settings.seed, LEARNED_ROWS), settings, n_jobs, final=True)
    method, choice = learned.models.learner(settings.model), learned.choice
    fitted = replace(learned.models[method], other_sizes=dict)
    if choice is None:
        return Final((), method, fitted, None, {}, [])
    return Final(
        choice.columns, method, fitted, choice.rankings, choice.stand_ins(), choice.giveaways()
    )
