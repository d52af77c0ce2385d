"""Testing the procedure on rows that it has not seen."""

from dataclasses import dataclass, field, replace

import numpy as np

from gridsift.core.errors import InputError
from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import LEARNED_ROWS, Dataset, count_distinct, sample_rows
from gridsift.data.splitting import Fold, hold_out, make_folds
from gridsift.learners.fitted import Fitted
from gridsift.selection.judge import Subset
from gridsift.study import experiments
from gridsift.study.experiments import Performance
from gridsift.study.models import Models
from gridsift.study.procedure import learn
from gridsift.study.scores import verdicts
from gridsift.study.settings import MODELS, Settings
from gridsift.study.weights import UNWEIGHTED, verdict_weights

_FEW_UNITS = 5
_ROWS_FOR_EXPERIMENTS = 20_000  # of each fold; they tell a chart's points to a tenth of a point


@dataclass
class Tested:
    """A fold's choice of columns, and how its models did on its test ``rows``.

    Attributes
    ----------
    outcomes, verdicts : by model; the latter says of each unit whether its verdict is right.
    verdict_weights : those of `Model`, from the training rows.
    sureness : the probability of each answer of the model that is to be saved.
    chances : that model's probability of every class, rows x classes.
    experiments : by experiment, and then by the setting that it varies.
    experiment_y : the classes of the rows that the experiments answer: all, or a sample.
    """

    rows: Ints
    columns: Subset
    outcomes: dict[str, Performance] = field(default_factory=dict)
    verdicts: dict[str, Mask] = field(default_factory=dict)
    verdict_weights: Floats = field(default_factory=lambda: np.empty(0))
    sureness: Floats = field(default_factory=lambda: np.empty(0))
    chances: Floats = field(default_factory=lambda: np.empty((0, 0)))
    experiments: dict[str, dict[float, Performance]] = field(default_factory=dict)
    experiment_y: Ints = field(default_factory=lambda: np.empty(0, np.intp))


def split(data: Dataset, copies: Ints | None, settings: Settings, seed: int) -> list[Fold]:
    """The folds that the settings ask for. No training row is a copy of a test row."""
    if settings.holdout:
        folds = [hold_out(data, settings.holdout, seed)]
    else:
        folds = make_folds(data, settings.folds, seed)
    if copies is None:
        return folds
    # A reading that most units share, such as that of an idle machine, is nobody's copy.
    holders = count_distinct(data.units, copies)
    copied = (holders <= max(_FEW_UNITS, data.n_units / 2))[copies]
    folds = [
        Fold(train[~(copied[train] & np.isin(copies[train], copies[test]))], test)
        for train, test in folds
    ]
    if not all(len(train) for train, _ in folds):
        raise InputError(
            "The groups repeat each other's rows, so none is left to train on. "
            "Remove the copies, or check --group."
        )
    return folds


def try_fold(
    data: Dataset,
    fold: Fold,
    settings: Settings,
    n_jobs: int,
    *,
    compare: bool = False,
    components: bool = False,
) -> Tested:
    """Learn from the training rows, and only then answer the test rows.

    ``compare`` adds the other models and the experiments, and ``components`` the slowest of those.
    """
    learned_from = fold.train[sample_rows(data.y[fold.train], LEARNED_ROWS, settings.seed)]
    training = data.for_training(learned_from)
    learned, test = learn(training, settings, n_jobs), _as_new(data.take(fold.test), training)
    tested, X = Tested(fold.test, learned.columns), test.X[:, learned.columns]
    tested.verdict_weights = verdict_weights(training, settings.balance)

    def record(model: str, fitted: Fitted, X: Floats) -> None:
        weighted = fitted.predict_proba(X)
        tested.outcomes[model] = Performance.of(fitted, weighted, X.shape[1])
        if data.has_units:
            tested.verdicts[model] = verdicts(test.y, weighted * tested.verdict_weights, test.units)
        if model == settings.model:
            decided = fitted.decide(X, learned.models.data.class_weights)
            tested.sureness, tested.chances = decided.sureness, decided.probabilities

    for model in MODELS if compare else [settings.model]:
        record(model, learned.models.compared(model), X)
    if compare and (choice := learned.choice):
        assert choice.rankings.grown.forest
        record("forest_all_columns", Fitted(choice.rankings.grown.forest), test.X)
        if settings.weight:
            plain = replace(learned.models.data, class_weights=np.ones(data.n_classes))
            record(UNWEIGHTED, Models(plain, settings, n_jobs)[settings.model], X)
        rows = sample_rows(test.y, _ROWS_FOR_EXPERIMENTS, settings.seed, rare=0)
        test, X = test.take(rows), X[rows]
        tested.experiment_y = test.y
        tested.experiments["columns"] = experiments.by_columns(choice, test.X)
        tested.experiments["confidence"] = experiments.by_size(learned.models.compared("c45"), X)
        tested.experiments["conditions"] = experiments.by_size(learned.models.compared("rules"), X)
        if components:
            tested.experiments |= experiments.by_selector(choice, test.X)
            tested.experiments["components"] = experiments.by_components(training, test.X, settings)
    return tested


def _as_new(test: Dataset, training: Dataset) -> Dataset:
    """Blank the nominal values that training lacks: to a saved model they would be unseen."""
    for j in np.flatnonzero(test.n_values):
        test.X[~np.isin(test.X[:, j], training.X[:, j]), j] = np.nan
    return test
