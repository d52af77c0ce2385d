"""Fitting a study's models on the selected columns, and choosing among them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gridsift.core.types import Floats
from gridsift.data.dataset import SAMPLE_ROWS, Dataset, effective_count
from gridsift.data.splitting import inner_folds
from gridsift.learners.fitted import Fitted
from gridsift.learners.models import LEARNERS, TREES, fit_model
from gridsift.model.formulas import Formula
from gridsift.model.tree import Node, Tree
from gridsift.selection.builder.search import build_features, with_features
from gridsift.study.settings import Settings

_ROWS_TO_COMPARE = 3000, 15_000  # a fifth of the most tells trees apart to within a point
_ROWS_OF_A_UNIT = 10  # a unit's rows err together, so further ones add little to a comparison
_MOST_ERROR = 0.02  # on few rows a standard error is so wide that any tree would tie
_PRICE_OF_READING = 0.03  # the accuracy that a page of rules is worth
_ROWS_FOR_A_LEAD = 150  # on fewer, a clear lead would be some 10 points, and mostly luck
_LUCK_OF_A_TERM = 2.5  # in units answered rightly; at most 3.3 on 14 public tables
_CLEARLY = 1.65  # standard errors: a one-sided test at 5%


class Models:
    """The models of one set of training rows. Each is fitted once, when it is asked for."""

    def __init__(
        self,
        data: Dataset,
        settings: Settings,
        n_jobs: int = 1,
        built: tuple[Formula, ...] | None = None,
    ) -> None:
        self.data, self._settings, self._n_jobs, self._given = data, settings, n_jobs, built
        self._fits: dict[str, Fitted] = {}
        self._tried: dict[str, list[tuple[ArrayLike, float, int]]] = {}

    def __getitem__(self, model: str) -> Fitted:
        """Fit what a ``--model`` value comes to. With no columns, each can only guess."""
        name = self.learner(model)
        if name not in self._fits:
            self._fits[name] = self._fit(name) if self.data.columns else guess(self.data)
        return self._fits[name]

    def compared(self, model: str) -> Fitted:
        """The same for a comparison. All but the model to be saved learn from a sample."""
        name = self.learner(model)
        saved = name == self.learner(self._settings.model)
        return (self if saved or len(self.data.y) <= SAMPLE_ROWS else self._sampled)[name]

    def learner(self, model: str) -> str:
        """The learner that a ``--model`` value comes to on these rows."""
        if model == "auto":
            return self._best_tree if self._needs_tree else "rules"
        return self._best_tree if model == "tree" else model

    def _fit(self, name: str) -> Fitted:
        if not LEARNERS[name].takes_built:
            return fit_model(name, self.data, self._settings, self._n_jobs)
        built = self._built
        fitted = fit_model(name, with_features(self.data, built), self._settings, self._n_jobs)

        def other_sizes() -> dict[float, Fitted]:
            return {key: replace(each, built=built) for key, each in fitted.other_sizes().items()}

        return replace(fitted, built=built, other_sizes=other_sizes)

    @cached_property
    def _sampled(self) -> "Models":
        sample = self.data.sample(self._settings.seed)
        return Models(sample, self._settings, self._n_jobs, self._built)

    @cached_property
    def _built(self) -> tuple[Formula, ...]:
        if self._given is not None:
            return self._given
        return tuple(build_features(self.data, self._settings.seed))

    @cached_property
    def _needs_tree(self) -> bool:
        """Whether the list gives up too much. Whoever bounds its length has asked for a list."""
        if len(self.data.y) < _ROWS_FOR_A_LEAD or self._settings.max_conditions or not self._inner:
            return False
        best = max(self._trial(name, 1).right.sum() for name in TREES)
        if best - self._promise_of_rules() <= _PRICE_OF_READING:  # this spares fitting another list
            return False
        for n_folds in range(1, len(self._inner) + 1):
            rules = self._trial("rules", n_folds)
            if max(self._trial(n, n_folds).lead_over(rules)[0] for n in TREES) <= _PRICE_OF_READING:
                return False
        lead, error = self._trial(self._best_tree).lead_over(rules)
        return lead - _CLEARLY * error > _PRICE_OF_READING

    def _promise_of_rules(self) -> float:
        """The list's score on its own rows, less what so many terms gain there by luck."""
        data, fitted = self.data, self["rules"]
        weights = self._class_weights[data.y]
        right = weights @ (fitted.predict_proba(data.X).argmax(axis=1) == data.y) / weights.sum()
        luck = _LUCK_OF_A_TERM * (fitted.count_terms(len(data.columns)) or 0)
        return float(right) - luck / effective_count(np.bincount(data.units, weights))

    @cached_property
    def _class_weights(self) -> Floats:
        """Plain and balanced accuracy both count, or a model could win by dropping a rare class."""
        return self.data.class_weights + self.data.balanced().class_weights

    @cached_property
    def _best_tree(self) -> str:
        """The tree that does best on rows held out of these, or the shortest that ties with it."""
        if not self._inner:
            return TREES[0]
        trials = {name: self._trial(name) for name in TREES}
        best = max(trials.values(), key=lambda trial: trial.right.sum())

        def ties(trial: _Trial) -> bool:
            """Within one standard error of the best; or up to two, for a far shorter tree."""
            lead, error = best.lead_over(trial)
            shorter = min(max(best.terms / max(trial.terms, 1), 1), 2)
            return lead <= min(error, _MOST_ERROR) * shorter + 1e-12

        return min((name for name in TREES if ties(trials[name])), key=lambda n: trials[n].terms)

    @cached_property
    def _inner(self) -> list[tuple["Models", Dataset]]:
        """For each fold inside these rows, its models and its test rows."""
        settings = self._settings
        about = np.clip(_ROWS_OF_A_UNIT * self.data.n_units, *_ROWS_TO_COMPARE)
        data = self.data.sample(settings.seed, int(about))
        return [
            (Models(data.for_training(train), settings, self._n_jobs, self._built), data.take(test))
            for train, test in (inner_folds(data, settings.seed) if data.columns else ())
        ]

    def _trial(self, name: str, n_folds: int | None = None) -> "_Trial":
        """A learner on the first inner folds, or on all. Each fold is answered once."""
        inner, tried = self._inner[:n_folds], self._tried.setdefault(name, [])
        for models, test in inner[len(tried) :]:
            fitted, weights = models[name], self._class_weights[test.y]
            answers = fitted.predict_proba(test.X).argmax(axis=1)
            right = np.bincount(test.units, (answers == test.y) * weights)
            tried.append((right, weights.sum(), fitted.count_terms(test.X.shape[1]) or 0))
        rights, totals, terms = zip(*tried[:n_folds], strict=True)
        return _Trial(np.concatenate(rights) / sum(totals), sum(terms))


@dataclass(frozen=True)
class _Trial:
    """A model on held-out rows: each unit's part of its score, and the terms that it prints."""

    right: Floats
    terms: int

    def lead_over(self, other: "_Trial") -> tuple[float, float]:
        """The difference of the scores, and its standard error."""
        differences = self.right - other.right
        return float(differences.sum()), math.sqrt((differences**2).sum())


def guess(data: Dataset) -> Fitted:
    """The tree of one leaf, which always answers with the commonest class."""
    counts = np.bincount(data.y, data.row_weights, data.n_classes)
    return Fitted(Tree([Node(tuple(counts.tolist()), float(counts.sum()))]))
