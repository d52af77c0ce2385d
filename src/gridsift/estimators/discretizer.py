"""The entropy discretizer as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from gridsift.core.types import Floats
from gridsift.data.columns import as_text
from gridsift.estimators.base import TableEstimator
from gridsift.estimators.parameters import ColumnKeys
from gridsift.learners.discretized.intervals import fit_intervals


@dataclass(eq=False, repr=False)
class ClassProbabilityDiscretizer(TransformerMixin, TableEstimator):
    """Replace each value by the class probabilities of its interval.

    Each numeric column is cut by entropy, with the MDL stop. A nominal value is its own interval.
    A missing or unseen value gets the probabilities of all training rows. The output has a column
    for each input column and class, named as in ``P(arcing | C2H2)``.

    Parameters
    ----------
    nominal : sequence of names or positions
        Columns of numbers to treat as nominal. Text and categorical columns always are.

    Attributes
    ----------
    cut_points_ : list of ndarray
        Each column's cuts in its own units; none for a nominal column. An interval holds its
        upper end.
    probabilities_ : list of ndarray of shape (intervals, classes)
    classes_ : ndarray of shape (classes,)
    """

    _: KW_ONLY
    nominal: ColumnKeys = ()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Find the intervals. A ``sample_weight`` of 2 equals a repeated row."""
        self._intervals = fit_intervals(self._training_data(X, y, sample_weight))
        self.cut_points_ = [np.empty(0) if i.cuts is None else i.cuts for i in self._intervals]
        self.probabilities_ = [intervals.shares[:-1] for intervals in self._intervals]
        return self

    def transform(self, X: Any) -> Floats:
        """Return rows x (columns x classes), with each column's classes side by side."""
        coded = self._coded(X)
        pairs = zip(self._intervals, coded.T, strict=True)
        return np.hstack([intervals.apply(cells) for intervals, cells in pairs])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        names = self._input_names(input_features)
        outputs = [f"P({as_text(label)} | {name})" for name in names for label in self.classes_]
        return np.array(outputs, dtype=object)
