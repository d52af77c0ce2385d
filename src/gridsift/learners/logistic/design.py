"""From a dataset to the solver's features, and from its coefficients back to the table."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset
from gridsift.data.scaler import Scaler
from gridsift.data.scaling_methods import ScalingMethod
from gridsift.learners.logistic.problem import LogisticProblem
from gridsift.learners.logistic.wild_values import fit_tame_scaler

_CONSTANT = 1e-12  # a scaled column's deviation that is only rounding
_NEVER = -1000.0  # the intercept of a class with no rows: its probability is exactly 0


@dataclass(frozen=True)
class Design:
    """The solver's view of training rows: the scaler's outputs, each at variance 1.

    Standardizing once more keeps float32 accurate under any scaling. The ridge makes up for it.

    Attributes
    ----------
    mean, deviation : (outputs,) of the scaler's outputs. A constant's deviation is infinite.
    present : (classes,) whether a class has rows. The solver knows only those that do.
    ridge : (1 + outputs,) the penalty that equals scikit-learn's ``C=1`` on the scaler's outputs.
    """

    scaler: Scaler
    mean: Floats
    deviation: Floats
    present: Mask
    ridge: Floats

    @classmethod
    def learn(cls, data: Dataset, scale: ScalingMethod = "standard") -> tuple[Self, Floats]:
        """Return the design of these rows, and their standardized rows x outputs."""
        weights = data.weights
        scaler = fit_tame_scaler(data, scale)
        Z, shares = scaler.apply(data.X), weights / weights.sum()
        mean = shares @ Z
        Z -= mean
        deviation = np.sqrt(np.einsum("i,ij,ij->j", shares, Z, Z))
        deviation[deviation < _CONSTANT] = np.inf
        Z /= deviation
        present = np.bincount(data.y, weights, data.n_classes) > 0
        # Two classes share one vector in scikit-learn; here each has half of it.
        strength = (2 if present.sum() == 2 else 1) / weights.mean()
        ridge = strength * np.append(0, np.where(np.isinf(deviation), 1, deviation**-2))
        return cls(scaler, mean, deviation, present, ridge), Z

    def standardize(self, X: Floats) -> Floats:
        return (self.scaler.apply(X) - self.mean) / self.deviation

    def problem(self, Z: Floats, data: Dataset) -> LogisticProblem:
        """Lay out standardized columns with the classes and weights of ``data``."""
        numbers = np.where(self.present, self.present.cumsum() - 1, -1)
        return LogisticProblem.of(Z, numbers[data.y], data.weights, int(self.present.sum()))

    @property
    def sources(self) -> Ints:
        """The input column of each output."""
        return np.array(self.scaler.sources, dtype=np.intp)

    def for_all_classes(self, coef: Floats) -> tuple[Floats, Floats]:
        """Split (..., present classes, features) into all classes' weights and intercepts."""
        full = np.zeros((*coef.shape[:-2], len(self.present), coef.shape[-1]))
        full[..., 0] = _NEVER
        full[..., self.present, :] = coef
        return full[..., 1:], full[..., 0]
