"""The rule list as a scikit-learn classifier."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Self

from msgspec import Meta
from sklearn.utils.validation import check_is_fitted

from gridsift.core.types import Floats
from gridsift.estimators.base import TableClassifier
from gridsift.estimators.parameters import ClassWeight, ColumnKeys, Count, seed_of
from gridsift.learners.rules.algorithm import fit_rule_list
from gridsift.learners.rules.search import Shape
from gridsift.model.formulas import with_built
from gridsift.model.rule_list import RuleList
from gridsift.model.rules import RuleBase


@dataclass(eq=False, repr=False)
class RuleListClassifier(TableClassifier):
    """A short list of IF, ELSE IF and ELSE rules, of which the first that holds answers.

    A condition is a threshold on a column, on a ratio of two columns or on a named sum, or a set
    of nominal values. The list is searched as a whole, and has no more conditions than pay.

    Parameters
    ----------
    max_conditions : int
        The most conditions in the whole list.
    max_length : int
        The most conditions in one rule.
    max_sums : int
        The most named sums, such as ``S1 = Ia + Ib + Ic``. They are used only where they clearly
        pay on held-out rows.
    ratios : bool
        Whether to try ratios of columns that are never negative, such as ``C2H2/C2H4``.
    random_state : int, RandomState or None
        The same number gives the same list.
    n_jobs : int or None
        Threads for the forest that guides a small table. The list is the same for any number.
    max_rules : int or None
        A cap on the rules, the last ELSE among them.
    class_weight : dict, "balanced" or None
    nominal : sequence of names or positions
        Columns of numbers to treat as nominal. Text and categorical columns always are.

    Attributes
    ----------
    list_ : gridsift.model.rule_list.RuleList
    built_ : tuple of gridsift.model.formulas.Quotient
        The ratios that it tests. They are numbered after the table's own columns.
    n_terms_ : int
        How long it is to read: the names of columns and sums that it prints.
    classes_ : ndarray of shape (classes,)
    """

    max_conditions: Count = 30
    max_length: Count = 3
    max_sums: Annotated[int, Meta(ge=0)] = 3
    ratios: bool = True
    random_state: Any = 0
    n_jobs: int | None = None
    _: KW_ONLY
    max_rules: Count | None = None
    class_weight: ClassWeight = None
    nominal: ColumnKeys = ()

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search for the list. A ``sample_weight`` of 2 equals a repeated row.

        ``groups`` names each row's unit, such as its transformer or its recording. A condition
        must then pay on units that it has not seen.
        """
        data = self._training_data(X, y, sample_weight, groups)
        shape = Shape(
            self.max_conditions, self.max_rules, self.max_length, self.max_sums, self.ratios
        )
        fitted = fit_rule_list(data, shape, seed_of(self.random_state), self.n_jobs)
        assert isinstance(fitted.classifier, RuleList)
        self.list_, self.built_ = fitted.classifier, fitted.built
        self.n_terms_ = self.list_.count_terms(len(self.columns_), self.built_)
        self._class_weights = data.class_weights
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return the class shares of each row's rule, rows x classes.

        A row that lacks a tested value gets a blend of the rules that it could reach.
        """
        coded = self._coded(X)
        return self.list_.predict_proba(with_built(coded, self.built_), smooth=False)

    def rules(self) -> RuleBase:
        """Return the rules in their order. Printing them gives a line for each sum and rule."""
        check_is_fitted(self)
        classes = self.classes_.tolist()
        return RuleBase(
            self.list_, self.columns_, classes, self.built_, class_weights=self._class_weights
        )
