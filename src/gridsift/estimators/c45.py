"""C4.5 as a scikit-learn classifier."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Self

from msgspec import Meta

from gridsift.estimators.parameters import ClassWeight, ColumnKeys, Count, Positive
from gridsift.estimators.tree import TreeClassifier
from gridsift.learners.c45.algorithm import SplitCriterion, grow_c45
from gridsift.learners.options import DEFAULT_CONFIDENCE
from gridsift.model.rounding import shorten_cuts


@dataclass(eq=False, repr=False)
class C45Classifier(TreeClassifier):
    """Quinlan's C4.5 decision tree, with nominal columns and missing values.

    Parameters
    ----------
    criterion : {"gain_ratio", "gain"}
        ``"gain"`` is ID3's plain information gain, which favors columns with many values.
    prune : bool
        Whether to prune by estimated errors, raising subtrees where that helps.
    confidence : float in (0, 0.5]
        A lower confidence prunes harder.
    min_rows : float
        The least weight in at least two branches of a test.
    min_gain : float
        The least gain of a test, in bits.
    max_depth, max_leaves : int or None
        Caps on the tests in a path, and on the rules.
    class_weight : dict, "balanced" or None
    nominal : sequence of names or positions
        Columns of numbers to treat as nominal. Text and categorical columns always are.

    Attributes
    ----------
    tree_ : gridsift.model.tree.Tree
    classes_ : ndarray of shape (classes,)
    """

    criterion: SplitCriterion = "gain_ratio"
    _: KW_ONLY
    prune: bool = True
    confidence: Annotated[float, Meta(gt=0, le=0.5)] = DEFAULT_CONFIDENCE
    min_rows: Positive = 2
    min_gain: Annotated[float, Meta(ge=0)] = 0.0
    max_depth: Count | None = None
    max_leaves: Count | None = None
    class_weight: ClassWeight = None
    nominal: ColumnKeys = ()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree. A ``sample_weight`` of 2 equals a repeated row."""
        data = self._training_data(X, y, sample_weight)
        grown = grow_c45(
            data,
            criterion=self.criterion,
            min_rows=self.min_rows,
            min_gain=self.min_gain,
            max_depth=self.max_depth,
            max_leaves=self.max_leaves,
        )
        self.tree_ = shorten_cuts(grown.pruned(self.confidence if self.prune else None), data.X)
        return self
