"""Choosing columns by a forest's out-of-bag permutation importance."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from gridsift.data.repeats import merge_copies
from gridsift.estimators.parameters import ClassWeight, ColumnKeys, Count, seed_of
from gridsift.estimators.selector import TableSelector
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import grow_forest
from gridsift.learners.forest.importance import Importance, beyond_chance
from gridsift.selection.correlated import correlated_groups


@dataclass(eq=False, repr=False)
class ForestSelector(TableSelector):
    """Keep the columns whose permutation costs a random forest out-of-bag accuracy.

    Parameters
    ----------
    threshold : float or None
        Keep the columns whose importance is above this. By default, keep those whose importance is
        beyond chance for a table of this width, and the best of any correlated group whose is.
    n_features_to_select : int or None
        Keep this many, the most important first; with a ``threshold``, at most this many.
    n_estimators, class_weight, nominal, random_state, n_jobs
        As in `ForestClassifier`.

    Attributes
    ----------
    importances_ : DataFrame
        By column: the ``importance``, ``low`` and ``high`` of its 95% interval, and ``impurity``.
    group_importances_ : DataFrame
        The ``features`` of each correlated group, and ``importance``, ``low`` and ``high`` when
        they are permuted together.
    permutation_importances_, feature_importances_, oob_score_
        As in `ForestClassifier`.
    """

    threshold: float | None = None
    _: KW_ONLY
    n_features_to_select: Count | None = None
    n_estimators: Count = 500
    class_weight: ClassWeight = None
    nominal: ColumnKeys = ()
    random_state: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Measure the importance and select. ``groups`` is as in `ForestClassifier.fit`."""
        data = merge_copies(self._training_data(X, y, sample_weight, groups))
        size, correlated = self._wanted_size(), correlated_groups(data)
        grown = grow_forest(
            bin_columns(data),
            self.n_estimators,
            seed_of(self.random_state),
            importance=True,
            groups=correlated,
            n_jobs=self.n_jobs,
        )
        alone, together = grown.importance, grown.group_importance
        assert alone is not None
        assert together is not None

        names = self._column_names()
        members = [tuple(names[j] for j in group) for group in correlated]
        self.importances_ = pd.DataFrame({**_table(alone), "impurity": grown.impurity}, names)
        self.group_importances_ = pd.DataFrame({"features": members, **_table(together)})
        self.permutation_importances_, self.feature_importances_ = alone.mean, grown.impurity
        self.oob_score_ = grown.accuracy

        ranked = np.argsort(-alone.mean, kind="stable")
        if self.threshold is not None:
            self._keep(ranked[alone.mean[ranked] > self.threshold][:size])
        else:
            self._keep(ranked[:size] if size else beyond_chance(alone, together, correlated))
        return self


def _table(importance: Importance) -> dict[str, Any]:
    return {"importance": importance.mean, "low": importance.low, "high": importance.high}
