"""The random forest as a scikit-learn classifier."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import Meta

from gridsift.core.types import Floats
from gridsift.data.repeats import merge_copies
from gridsift.estimators.base import TableClassifier
from gridsift.estimators.parameters import ClassWeight, ColumnKeys, Count, seed_of
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import grow_forest


@dataclass(eq=False, repr=False)
class ForestClassifier(TableClassifier):
    """A random forest, with nominal columns, missing values and out-of-bag importance.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    max_features : int or "sqrt"
        The columns tried at each node.
    min_rows : int
        A node with fewer distinct rows is not split. More than 2 gives smaller, smoother trees.
    class_weight : dict, "balanced" or None
        It weighs both the rows and the trees' votes.
    nominal : sequence of names or positions
        Columns of numbers to treat as nominal. Text and categorical columns always are.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads to grow with; -1 for all cores. The result is the same for any number.

    Attributes
    ----------
    forest_ : gridsift.model.forest.Forest
    oob_score_ : float
        The weighted accuracy of the trees on rows that they never saw.
    permutation_importances_ : ndarray of shape (columns,)
        The out-of-bag accuracy that a tree loses, on average, when the column is permuted.
    permutation_intervals_ : ndarray of shape (columns, 2)
        Its 95% interval.
    feature_importances_ : ndarray of shape (columns,)
        Each column's share of the Gini impurity that splits removed.
    classes_ : ndarray of shape (classes,)
    """

    n_estimators: Count = 500
    _: KW_ONLY
    max_features: Count | Literal["sqrt"] = "sqrt"
    min_rows: Annotated[int, Meta(ge=2)] = 2
    class_weight: ClassWeight = None
    nominal: ColumnKeys = ()
    random_state: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Grow the forest.

        ``groups`` names each row's unit, such as its transformer. Trees then draw whole units, so
        that the out-of-bag results hold for new ones.
        """
        data = merge_copies(self._training_data(X, y, sample_weight, groups))
        grown = grow_forest(
            bin_columns(data),
            self.n_estimators,
            seed_of(self.random_state),
            importance=True,
            keep_trees=True,
            n_tried=None if self.max_features == "sqrt" else int(self.max_features),
            min_rows=self.min_rows,
            n_jobs=self.n_jobs,
        )
        assert grown.forest is not None
        assert grown.importance is not None
        self.forest_ = grown.forest
        self.oob_score_ = grown.accuracy
        self.feature_importances_ = grown.impurity
        self.permutation_importances_ = grown.importance.mean
        self.permutation_intervals_ = np.column_stack([grown.importance.low, grown.importance.high])
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's share of the votes, rows x classes, in the order of ``classes_``."""
        coded = self._coded(X)
        return self.forest_.predict_proba(coded)
