"""The network as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from gridsift.core.types import Floats
from gridsift.data.repeats import merge_copies
from gridsift.estimators.base import TableClassifier
from gridsift.estimators.parameters import ClassWeight, ColumnKeys, Count, Positive, seed_of
from gridsift.learners.network.training import MAX_EPOCHS, fit_network


@dataclass(eq=False, repr=False)
class NetworkClassifier(TableClassifier):
    """A back-propagation network that scales its own inputs and stops by itself.

    Parameters
    ----------
    hidden : sequence of int
        The width of each hidden ReLU layer.
    learning_rate : float
        Adam's step size.
    max_epochs : int
    early_stopping : bool
        Whether to stop once the loss no longer falls, and keep the best epoch. From about 1,500
        rows, the loss is that of a held-out tenth.
    class_weight : dict, "balanced" or None
    nominal : sequence of names or positions
        Columns of numbers to treat as nominal. Text and categorical columns always are.
    random_state : int, RandomState or None

    Attributes
    ----------
    network_ : gridsift.model.network.Network
    loss_curve_, validation_curve_ : list of float
        The mean log-loss in each epoch, of the training rows and of any held-out rows.
    n_iter_, best_epoch_ : int
        The epochs that ran, and the one whose weights were kept.
    converged_ : bool
        Whether the loss stopped falling before ``max_epochs``.
    classes_ : ndarray of shape (classes,)
    """

    hidden: Sequence[Count] | Count = (32,)
    _: KW_ONLY
    learning_rate: Positive = 0.005
    max_epochs: Count = MAX_EPOCHS
    early_stopping: bool = True
    class_weight: ClassWeight = None
    nominal: ColumnKeys = ()
    random_state: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train the network."""
        data = merge_copies(self._training_data(X, y, sample_weight))
        trained = fit_network(
            data,
            hidden=np.ravel(self.hidden).tolist(),
            learning_rate=float(self.learning_rate),
            max_epochs=self.max_epochs,
            seed=seed_of(self.random_state),
            early_stopping=self.early_stopping,
        )
        self.network_ = trained.network
        self.loss_curve_, self.validation_curve_ = trained.loss_curve, trained.validation_curve
        self.n_iter_, self.best_epoch_ = len(trained.loss_curve), trained.epochs
        self.converged_ = trained.converged
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability, rows x classes, in the order of ``classes_``."""
        coded = self._coded(X)
        return self.network_.predict_proba(coded)
