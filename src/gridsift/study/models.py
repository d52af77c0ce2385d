"""Fitting each of a study's models on the chosen columns of some training rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridsift.learners.c45.algorithm import GrownTree, grow_c45
from gridsift.learners.discretized import fit_discretized
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import grow_forest
from gridsift.learners.logistic.ridge import fit_logistic
from gridsift.learners.multivariate.algorithm import fit_multivariate
from gridsift.learners.network.training import Trained, fit_network
from gridsift.learners.tree_size import merge_leaves
from gridsift.model.columns import Floats, Ints
from gridsift.model.formulas import Formula, with_built
from gridsift.model.model import Classifier
from gridsift.model.tree import Node, Tree
from gridsift.prepare.dataset import Dataset
from gridsift.selection.builder.search import build_features, with_features
from gridsift.study.folds import among, inner_folds, sample
from gridsift.study.settings import TREES, Settings

_ROWS_TO_COMPARE = 15_000
_MOST_ERROR = 0.02  # on few rows a standard error is so wide that any tree would tie


@dataclass(frozen=True)
class Fitted:
    """A classifier, and the columns that are built for it."""

    classifier: Classifier
    built: tuple[Formula, ...] = ()

    def predict_proba(self, X: Floats) -> Floats:
        return self.classifier.predict_proba(with_built(X, self.built))


@dataclass(frozen=True)
class Workshop:
    """Fits models on ``data``, and does only once the work that several of them share."""

    data: Dataset
    units: Ints | None
    settings: Settings
    n_jobs: int = 1
    formulas: tuple[Formula, ...] | None = None

    def fit(self, method: str) -> Fitted:
        """Fit a ``--model`` choice other than ``tree``. With no columns, each can only guess."""
        data, settings = self.data, self.settings
        if not data.columns:
            return Fitted(guess(data))
        match method:
            case "c45":
                return self.c45(settings.confidence)
            case "multivariate":
                tree = fit_multivariate(
                    self._enriched,
                    max_leaves=settings.max_rules,
                    seed=settings.seed,
                    units=self.units,
                    n_measured=len(data.columns),
                )
                return Fitted(tree, self._built)
            case "discretized":
                tree = fit_discretized(
                    sample(data, None, settings.seed)[0],  # it takes classes x the memory
                    scale=settings.scale,
                    pca=settings.pca,
                    confidence=settings.confidence,
                    max_leaves=settings.max_rules,
                )
                return Fitted(tree)
            case "logistic":
                return Fitted(fit_logistic(data, settings.scale))
            case "network":
                return Fitted(self.network.network)
        data, units = sample(data, self.units, settings.seed)
        grown = grow_forest(
            bin_columns(data),
            settings.trees,
            settings.seed,
            units=units,
            keep_trees=True,
            n_jobs=self.n_jobs,
        )
        assert grown.forest
        return Fitted(grown.forest)

    def c45(self, confidence: float) -> Fitted:
        return Fitted(merge_leaves(self._grown.pruned(confidence)), self._built)

    @cached_property
    def network(self) -> Trained:
        scale, pca, seed = self.settings.scale, self.settings.pca or 1.0, self.settings.seed
        return fit_network(self.data, scale=scale, pca=pca, seed=seed, units=self.units)

    def best_tree(self) -> str:
        """The tree that does best on rows held out of these, or the shortest that ties with it."""
        data, units = sample(self.data, self.units, self.settings.seed, _ROWS_TO_COMPARE)
        folds = inner_folds(data.y, units, self.settings.seed)
        if not folds or not data.columns:
            return TREES[0]
        # Plain and balanced accuracy both count, or a tree could win by dropping a rare class.
        weights = data.weights + data.balanced().weights
        right: dict[str, list[Floats]] = {method: [] for method in TREES}
        length = dict.fromkeys(TREES, 0)
        for train, test in folds:
            inner = replace(
                self, data=data.take(train), units=among(units, train), formulas=self._built
            )
            for method in TREES:
                fitted = inner.fit(method)
                answers = fitted.predict_proba(data.X[test]).argmax(axis=1)
                right[method].append((answers == data.y[test]) * weights[test])
                assert isinstance(fitted.classifier, Tree)
                length[method] += fitted.classifier.n_terms
        tested = np.concatenate([test for _, test in folds])
        together, total = tested if units is None else units[tested], weights[tested].sum()
        shares = {m: np.bincount(together, np.concatenate(right[m])) / total for m in TREES}
        best = max(TREES, key=lambda method: shares[method].sum())

        def ties(method: str) -> bool:
            """Within one standard error of the best; or up to two, for a far shorter tree."""
            differences = shares[best] - shares[method]
            error = min(math.sqrt((differences**2).sum()), _MOST_ERROR)
            shorter = min(max(length[best] / max(length[method], 1), 1), 2)
            return differences.sum() <= error * shorter + 1e-12

        return min(filter(ties, TREES), key=length.__getitem__)

    @cached_property
    def _built(self) -> tuple[Formula, ...]:
        if self.formulas is not None:
            return self.formulas
        if not self.data.columns:
            return ()
        return tuple(build_features(self.data, self.settings.seed, self.units))

    @cached_property
    def _enriched(self) -> Dataset:
        return with_features(self.data, self._built)

    @cached_property
    def _grown(self) -> GrownTree:
        return grow_c45(self._enriched, max_leaves=self.settings.max_rules)


def guess(data: Dataset) -> Tree:
    """The tree of one leaf, which always answers with the heaviest class."""
    counts = np.bincount(data.y, data.weights, data.n_classes)
    return Tree([Node(tuple(counts.tolist()), float(data.row_weights.sum()))])
