"""The multivariate tree as a scikit-learn classifier."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from gridsift.estimators.parameters import ClassWeight, ColumnKeys, Count
from gridsift.estimators.tree import TreeClassifier
from gridsift.learners.multivariate.algorithm import Directions, fit_multivariate
from gridsift.model.rounding import shorten


@dataclass(eq=False, repr=False)
class MultivariateTreeClassifier(TreeClassifier):
    """A small tree whose tests may weigh several columns, as in ``0.82*rise_time - W <= 4.1``.

    It takes nominal columns and missing values, chooses its own size, and tests a single column
    where more terms gain too little.

    Parameters
    ----------
    directions : {"all", "pca"}
        ``"pca"`` tries single columns and the principal components of each node's rows. ``"all"``
        tries single columns, balances and directions that separate the classes, and refines the
        whole tree.
    max_terms : int
        The most columns in one test.
    max_leaves : int or None
        A cap on the rules.
    class_weight : dict, "balanced" or None
    nominal : sequence of names or positions
        Columns of numbers to treat as nominal. Text and categorical columns always are.

    Attributes
    ----------
    tree_ : gridsift.model.tree.Tree
        In the columns' own units, with as few digits as keep every training row on its path.
    classes_ : ndarray of shape (classes,)
    """

    directions: Directions = "all"
    _: KW_ONLY
    max_terms: Count = 6
    max_leaves: Count | None = None
    class_weight: ClassWeight = None
    nominal: ColumnKeys = ()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow, refine and prune the tree. A ``sample_weight`` of 2 equals a repeated row."""
        data = self._training_data(X, y, sample_weight)
        tree = fit_multivariate(
            data,
            directions=self.directions,
            max_terms=int(self.max_terms),
            max_leaves=self.max_leaves,
        )
        self.tree_ = shorten(tree, data.X)
        return self
