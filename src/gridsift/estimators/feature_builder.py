"""Feature building as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from gridsift.data.columns import as_frame
from gridsift.estimators.base import TableEstimator
from gridsift.estimators.parameters import ColumnKeys, seed_of
from gridsift.model.conditions import built_columns
from gridsift.model.formulas import with_built
from gridsift.selection.builder.search import build_features


@dataclass(eq=False, repr=False)
class FeatureBuilder(TransformerMixin, TableEstimator):
    """Append the few new columns that make a tree clearly better, each named by its formula.

    They are ratios (``CH4/H2``), shares (``C2H2/(C2H2+C2H4)``), conditions (``2 < load <= 5``) and
    conjunctions of conditions, which are 1 where they hold and 0 elsewhere. A built value is
    missing where any of its inputs is. 0/0 is 0, and any other number over 0 is that number times
    1e30.

    Parameters
    ----------
    nominal : sequence of names or positions
        Columns of numbers to treat as nominal. Text and categorical columns always are.
    random_state : int, RandomState or None
        Decides the folds in which the candidates are validated.

    Attributes
    ----------
    formulas_ : list of gridsift.model.formulas.Formula
        Empty if none lowers the cross-validated error.
    """

    _: KW_ONLY
    nominal: ColumnKeys = ()
    random_state: Any = 0

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Find the formulas. Rows with one value in ``groups`` stay in one fold."""
        data = self._training_data(X, y, groups=groups)
        self.formulas_ = build_features(data, seed_of(self.random_state))
        return self

    def transform(self, X: Any) -> Any:
        """Return the columns as they are, then the built ones: a frame for a pandas frame."""
        coded = self._coded(X)
        table = with_built(coded, self.formulas_)
        is_pandas = isinstance(X, pd.DataFrame)
        if not is_pandas and not any(column.nominal for column in self.columns_):
            return table
        given = as_frame(X)
        built = pd.DataFrame(table[:, coded.shape[1] :], given.index)
        joined = pd.concat([given, built], axis=1).set_axis(self.get_feature_names_out(), axis=1)
        return joined if is_pandas else joined.to_numpy(object, na_value=None)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        names = self._input_names(input_features)
        pairs = zip(self.columns_, names, strict=True)
        columns = [structs.replace(column, name=name) for column, name in pairs]
        names += [column.name for column in built_columns(columns, self.formulas_)]
        return np.array(names, dtype=object)
