"""The estimators' base classes, which turn scikit-learn's inputs into a `Dataset`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gridsift.core.errors import InputError
from gridsift.core.language import listing
from gridsift.core.types import Floats
from gridsift.data.columns import as_frame, collected, encode, learn_columns
from gridsift.data.dataset import Dataset
from gridsift.estimators.parameters import ColumnKeys, check_parameters

_FEWEST_ROWS = 2  # weights of a smaller sum are shares, such as boosting gives
_MOST_ROWS = 1e15  # about the most that a float can count


class TableEstimator(BaseEstimator):
    """An estimator that learns from classes, and takes nominal columns and missing values.

    A subclass is a dataclass of its parameters, with scikit-learn's own equality and ``repr``.
    ``fit`` checks each parameter against its annotation.
    """

    nominal: ColumnKeys

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.target_tags.required = True
        return tags

    def _training_data(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Dataset:
        """Check the input, learn ``columns_`` and ``classes_``, and drop rows of no weight."""
        check_parameters(self)
        X = collected(X)
        frame = _checked_frame(X)
        validate_data(self, X, y, skip_check_array=True)
        labels = column_or_1d(y, warn=True)
        units = np.arange(len(labels)) if groups is None else column_or_1d(groups)
        check_consistent_length(frame, labels)
        if len(units) != len(labels):
            raise InputError("groups must name a unit for each row.")
        codes, self.classes_ = pd.factorize(labels, sort=True)
        if (codes < 0).any() or (labels.dtype.kind == "f" and np.isinf(labels).any()):
            raise InputError("y contains NaN or infinity: leave out the rows that have no class.")
        check_classification_targets(self.classes_[:2] if labels.dtype == object else labels)

        row_weights = _checked_weights(sample_weight, len(labels))
        class_weights = np.ones(len(self.classes_))
        class_weight = getattr(self, "class_weight", None)
        if class_weight not in (None, "balanced"):
            class_weights = compute_class_weight(class_weight, classes=self.classes_, y=labels)
        if not (np.isfinite(class_weights) & (class_weights >= 0)).all():
            raise InputError("class_weight must hold finite numbers, none of them negative.")
        counted = row_weights * class_weights[codes] > 0
        if not counted.any():
            raise InputError("Every row's weight is zero.")
        if not counted.all():
            frame, codes, row_weights = frame[counted], codes[counted], row_weights[counted]

        names = self._column_names()
        nominal = {names[j] for j in self._positions(self.nominal)}
        self.columns_, coded = learn_columns(frame.set_axis(names, axis=1), nominal)
        data = Dataset.unweighted(coded, codes, self.columns_, len(self.classes_))
        data = replace(data, row_weights=row_weights, class_weights=class_weights)
        data = data.with_units(units[counted])
        return data.balanced() if class_weight == "balanced" else data

    def _coded(self, X: Any) -> Floats:
        """Check new rows against the training columns, and code them."""
        check_is_fitted(self)
        X = collected(X)
        frame = _checked_frame(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return encode(frame, self.columns_)

    def _column_names(self) -> list[str]:
        default = (f"x{j}" for j in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", default))

    def _input_names(self, input_features: Any) -> list[str]:
        """The names that ``get_feature_names_out`` starts from, checked as scikit-learn does."""
        return list(OneToOneFeatureMixin.get_feature_names_out(self, input_features))

    def _positions(self, keys: ColumnKeys) -> list[int]:
        names = self._column_names()
        known = {key: j for j, name in enumerate(names) for key in (j, name)}
        keys = [keys] if isinstance(keys, str) else [] if keys is None else keys
        if unknown := [key for key in keys if key not in known]:
            raise InputError(
                "No column {unknown}. The columns are {names}.",
                unknown=listing(unknown),
                names=listing(names),
            )
        return [known[key] for key in keys]


class TableClassifier(ClassifierMixin, TableEstimator):
    """A classifier whose answer is its most probable class."""

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability, rows x classes, in the order of ``classes_``."""
        raise NotImplementedError

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


def _checked_frame(X: Any) -> pd.DataFrame:
    if not hasattr(X, "columns") and not np.ma.is_masked(X):  # check_array drops a mask
        rows = np.array(X, dtype=object) if isinstance(X, list) else X  # or numbers become text
        X = check_array(rows, dtype=None, ensure_all_finite=False)
    frame = as_frame(X)
    if frame.empty:
        raise InputError("X has the shape {shape}: it needs a row and a column.", shape=frame.shape)
    return frame


def _checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    """Weights count rows. Where they cannot, only their ratios hold, and they get a mean of 1."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64, copy=True)
    if weights.shape != (n_rows,) or (weights < 0).any():
        raise InputError("sample_weight must be {n} numbers, none of them negative.", n=n_rows)
    if weights.max() > _MOST_ROWS or 0 < weights.sum() < _FEWEST_ROWS:
        weights /= weights.max()  # first, or their sum could overflow
        weights /= weights[weights > 0].mean()
    return weights
