"""What the selectors share: keeping columns of any kind, and telling which were kept."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gridsift.core.errors import InputError
from gridsift.core.types import Ints, Mask
from gridsift.data.columns import collected
from gridsift.estimators.base import TableEstimator


class TableSelector(SelectorMixin, TableEstimator):
    """A selector whose ``fit`` ends by calling `_keep`.

    Attributes
    ----------
    support_ : (columns,) whether each column is selected.
    """

    n_features_to_select: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def transform(self, X: Any) -> Any:
        """Return the selected columns as they are: of a frame a frame, and otherwise an array."""
        X = collected(X)
        self._coded(X)
        if not self.support_.any():
            warnings.warn(
                "No column was selected: none tells the classes apart. To keep the best ones "
                "anyway, set n_features_to_select.",
                stacklevel=2,
            )
        if not hasattr(X, "columns"):
            cells = np.asarray(X)
            has_text = cells.dtype.kind == "U" and isinstance(X, list)  # keep numbers as numbers
            X = np.array(X, dtype=object) if has_text else cells
        kept = self.get_support(indices=True).tolist()
        if hasattr(X, "column_names"):  # an Arrow table
            return X.select(kept)
        return X.iloc[:, kept] if isinstance(X, pd.DataFrame) else X[:, kept]

    def _wanted_size(self) -> int | None:
        """``n_features_to_select``, checked against the training columns."""
        size = self.n_features_to_select
        if size is not None and size > self.n_features_in_:
            raise InputError(
                "n_features_to_select is {size}, but X has {n} feature(s).",
                size=size,
                n=self.n_features_in_,
            )
        return size

    def _keep(self, columns: Ints | list[int] | tuple[int, ...]) -> None:
        self.support_ = np.isin(np.arange(self.n_features_in_), columns)

    def _get_support_mask(self) -> Mask:
        """The hook that `SelectorMixin` documents for subclasses. It has no public name."""
        check_is_fitted(self)
        return self.support_
