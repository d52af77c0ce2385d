"""The whole job on one set of training rows: in a fold to be tested, and on all rows to be kept.

Nothing here sees a test row before it has finished learning.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import grow_forest
from gridsift.learners.network.training import fit_network
from gridsift.model.columns import Floats, Ints
from gridsift.model.tree import Tree
from gridsift.prepare.dataset import Dataset
from gridsift.selection.l1_path import l1_path
from gridsift.study.choice import FEWEST_TO_TEST, Choice, sizes_to_try
from gridsift.study.folds import Fold, among, sample
from gridsift.study.judge import Judge, Subset
from gridsift.study.models import Fitted, Workshop
from gridsift.study.rankings import SHORTLIST, Rankings, rank_columns
from gridsift.study.settings import TREES, Settings

METHODS = (*TREES, "logistic", "forest", "network")
CONFIDENCES = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
_COMPONENT_COUNTS = (1, 2, 3, 4, 5, 6, 7, 10)
_GIVEN_AWAY = 0.98

Answers = np.typing.NDArray[np.uint8]


@dataclass(frozen=True)
class Job:
    """What every trial starts from. ``grouped`` says that the units are more than repeats."""

    data: Dataset
    units: Ints | None
    grouped: bool
    pinned: Subset
    settings: Settings
    n_jobs: int


@dataclass
class Tested:
    """A fold's choice of columns, and its answers on its test ``rows``.

    ``probabilities`` are the saved model's, and those of all where there are groups to give
    verdicts on. ``leaves`` and ``answers`` are by model; the other tables are by their setting.
    """

    rows: Ints
    columns: Subset = ()
    answers: dict[str, Answers] = field(default_factory=dict)
    probabilities: dict[str, Floats] = field(default_factory=dict)
    leaves: dict[str, int] = field(default_factory=dict)
    by_size: dict[int, Answers] = field(default_factory=dict)
    by_confidence: dict[float, tuple[Answers, int]] = field(default_factory=dict)
    by_components: dict[int, tuple[Answers, int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Final:
    """What all rows gave. ``shuffled`` is a forest's score when groups are not kept whole."""

    columns: Subset
    method: str
    fitted: Fitted
    loss_curve: list[float]
    rankings: Rankings | None
    giveaways: list[int]
    shuffled: float | None


def try_fold(job: Job, fold: Fold, with_components: bool) -> Tested:
    train, test = fold
    data, units, X = job.data.take(train), among(job.units, train), job.data.take(test).X
    data = data.balanced() if job.settings.balance else data
    tested = Tested(test)

    def record(name: str, probabilities: Floats) -> None:
        tested.answers[name] = _answers(probabilities)
        if job.grouped or name == job.settings.model:
            tested.probabilities[name] = probabilities

    shares = np.bincount(data.y, minlength=data.n_classes) / len(train)
    for name in "majority", "forest_all_columns":
        record(name, np.tile(shares, (len(test), 1)))
    if data.columns:
        rankings, judge, choice = _select(job, data, units)
        assert rankings.grown.forest
        record("forest_all_columns", rankings.grown.forest.predict_proba(X))
        tested.columns = choice.columns
        for size in {*sizes_to_try(min(len(data.columns), SHORTLIST)), len(data.columns)}:
            subset = choice.of_size(size)
            forest = judge.grow(subset, keep_trees=True).forest
            assert forest
            tested.by_size[size] = _answers(forest.predict_proba(X[:, subset]))
        del rankings, judge, choice
        if with_components:
            tested.by_components = _try_components(data, units, X, job.settings)

    data, X = data.select(tested.columns), X[:, tested.columns]
    workshop = Workshop(data, units, job.settings, job.n_jobs)
    best_tree = workshop.best_tree()
    for method in METHODS:
        fitted = workshop.fit(method)
        probabilities = fitted.predict_proba(X)
        for name in (method, "tree") if method == best_tree else (method,):
            record(name, probabilities)
            if method in TREES:
                tested.leaves[name] = _leaves(fitted)
    tested.by_confidence[job.settings.confidence] = tested.answers["c45"], tested.leaves["c45"]
    for confidence in set(CONFIDENCES) - {job.settings.confidence}:
        fitted = workshop.c45(confidence)
        tested.by_confidence[confidence] = _answers(fitted.predict_proba(X)), _leaves(fitted)
    return tested


def finish(job: Job) -> Final:
    data, settings = job.data, job.settings
    columns: Subset = ()
    rankings, giveaways, shuffled = None, [], None
    if data.columns:
        some, _ = sample(data, None, settings.seed)
        rankings, judge, choice = _select(job, data, job.units)
        rankings = replace(rankings, grown=replace(rankings.grown, forest=None))
        if len(data.columns) <= SHORTLIST:  # a ranking needs only the start; the chart shows all
            rankings = replace(rankings, path=l1_path(some))
        columns = choice.columns
        leading = rankings.orders["forest"][:8] if len(data.y) >= FEWEST_TO_TEST else []
        giveaways = [j for j in leading if judge.merit((j,)).scores.min() >= _GIVEN_AWAY]
        if job.grouped:
            votes = grow_forest(bin_columns(some), settings.trees, settings.seed).votes
            shuffled = float(np.mean(votes.argmax(axis=1) == some.y))

    workshop = Workshop(data.select(columns), job.units, settings, job.n_jobs)
    method = workshop.best_tree() if settings.model == "tree" else settings.model
    loss_curve = workshop.network.loss_curve if method == "network" and columns else []
    return Final(columns, method, workshop.fit(method), loss_curve, rankings, giveaways, shuffled)


def _select(job: Job, data: Dataset, units: Ints | None) -> tuple[Rankings, Judge, Choice]:
    data, units = sample(data, units, job.settings.seed)
    rankings = rank_columns(data, units, job.pinned, job.settings, job.n_jobs)
    judge = Judge(data, units, job.settings.seed)
    return rankings, judge, Choice(judge, rankings, job.pinned, job.settings.max_columns)


def _try_components(
    data: Dataset, units: Ints | None, X: Floats, settings: Settings
) -> dict[int, tuple[Answers, int]]:
    data, units = sample(data, units, settings.seed)
    tried = {}
    for count in _COMPONENT_COUNTS:
        if count <= np.maximum(data.n_values, 1).sum():
            trained = fit_network(
                data, scale=settings.scale, pca=count, seed=settings.seed, units=units
            )
            tried[count] = _answers(trained.network.predict_proba(X)), trained.epochs
    return tried


def _answers(probabilities: Floats) -> Answers:
    return probabilities.argmax(axis=1).astype(np.uint8)


def _leaves(fitted: Fitted) -> int:
    assert isinstance(fitted.classifier, Tree)
    return len(fitted.classifier.leaves)
