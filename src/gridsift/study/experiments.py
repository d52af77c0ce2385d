"""The report's experiments: a fold's answers as one setting varies. No choice rests on them."""

from typing import NamedTuple

import numpy as np

from gridsift.core.types import Floats
from gridsift.data.dataset import Dataset
from gridsift.learners.fitted import Fitted
from gridsift.learners.network.training import Inputs, train_network
from gridsift.model.rule_list import Readable
from gridsift.selection.choice import Choice, sizes_to_try
from gridsift.selection.judge import Subset
from gridsift.selection.rankings import SHORTLIST
from gridsift.study.settings import Settings

Answers = np.typing.NDArray[np.uint8]
_COMPONENT_COUNTS = (1, 2, 3, 4, 5, 6, 7, 10)
_MOST_COLUMNS = 10  # beyond, the selectors hardly differ
_MOST_VALUES = 50  # beyond it, a value's indicator has a fiftieth of a number's variance or less


class Performance(NamedTuple):
    """A model's answers on test rows, and those of its sizes that apply."""

    answers: Answers
    rules: float | None = None
    terms: float | None = None
    epochs: float | None = None

    @classmethod
    def of(cls, fitted: Fitted, probabilities: Floats, n_measured: int) -> "Performance":
        answers, classifier = probabilities.argmax(axis=1).astype(np.uint8), fitted.classifier
        n_rules = classifier.n_rules if isinstance(classifier, Readable) else None
        return cls(answers, n_rules, fitted.count_terms(n_measured))


def by_columns(choice: Choice, X: Floats) -> dict[float, Performance]:
    """The judge's small forest on the best columns of each number."""
    sizes = {*sizes_to_try(min(X.shape[1], SHORTLIST)), X.shape[1]}
    return {size: _judged(choice, choice.of_size(size), X) for size in sizes}


def by_selector(choice: Choice, X: Floats) -> dict[str, dict[float, Performance]]:
    """The same on each selector's own first columns."""
    sizes = list(sizes_to_try(min(X.shape[1], _MOST_COLUMNS)))
    return {
        selector: {size: _judged(choice, tuple(sorted(order[:size])), X) for size in sizes}
        for selector, order in choice.rankings.orders.items()
    }


def by_size(fitted: Fitted, X: Floats) -> dict[float, Performance]:
    """One fit, cut to each of its other sizes."""
    return {setting: _tried(other, X) for setting, other in fitted.other_sizes().items()}


def by_components(data: Dataset, X: Floats, settings: Settings) -> dict[float, Performance]:
    """The network on the first principal components of `columns_for_pca`."""
    columns, outcomes = columns_for_pca(data), dict[float, Performance]()
    data, X = data.sample(settings.seed).select(columns), X[:, columns]
    counts = [count for count in _COMPONENT_COUNTS if count <= np.maximum(data.n_values, 1).sum()]
    if not counts:
        return {}
    inputs = Inputs.of(data, settings.scale, max(counts))
    for count in counts:
        trained = train_network(
            data, inputs.first(count), hidden=settings.hidden, seed=settings.seed
        )
        outcomes[count] = _tried(Fitted(trained.network), X)._replace(epochs=trained.epochs)
    return outcomes


def columns_for_pca(data: Dataset) -> list[int]:
    """All but those of many values, which cost the cube of that number and lead no component."""
    return np.flatnonzero(data.n_values <= _MOST_VALUES).tolist()


def _judged(choice: Choice, subset: Subset, X: Floats) -> Performance:
    return _tried(Fitted(choice.judge.small_forest(subset)), X[:, subset])


def _tried(fitted: Fitted, X: Floats) -> Performance:
    return Performance.of(fitted, fitted.predict_proba(X), X.shape[1])
