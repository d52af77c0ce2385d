"""The tree while it is being fitted: binary, changeable, and in the sample's units."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridsift.learners.multivariate import kernels
from gridsift.learners.multivariate.knobs import K
from gridsift.learners.multivariate.sample import Singles
from gridsift.model.columns import Floats, Ints


class Sum:
    def __init__(self, pool: Ints, terms: Floats, bias: float) -> None:
        self.pool, self.terms, self.bias = pool, terms, float(bias)
        used = terms[2].nonzero()[0]
        self.columns, self._used = pool[used], terms.take(used, axis=1)
        self.size = len(used)

    def with_weights(self, weights: Floats, bias: float) -> "Sum":
        terms = self.terms.copy()
        terms[2] = weights
        return Sum(self.pool, terms, bias)

    def damped(self, Z: Singles, rows: Ints) -> Floats:
        far = 1 / (K.tau**2 * max(self.size, 1))
        return kernels.margins(Z, rows, self.columns, self._used, self.bias, far)

    def margins(self, Z: Singles, rows: Ints) -> Floats:
        return self.damped(Z, rows)[0]

    def values(self, Z: Singles, rows: Ints) -> Floats:
        return kernels.margins(Z, rows, self.columns, self._used, self.bias, 0.0)[0]

    def improved(self, Z, rows, lines, prices, ridge, max_terms) -> "Sum":
        design = kernels.design(Z, rows, self.pool, self.terms, lines)
        gram = (design.T @ design).astype(np.float64)
        weights = self.terms[2].copy()
        bias = kernels.choose_terms(gram, weights, prices, ridge, max_terms)
        return self.with_weights(weights, bias) if weights.any() else self


@dataclass(frozen=True)
class Subset:
    column: int
    goes_right: NDArray[np.bool_]
    size: float = 1

    def margins(self, Z: Singles, rows: Ints) -> Floats:
        codes = np.nan_to_num(Z[rows, self.column], nan=-1).astype(np.intp)
        return np.append(np.where(self.goes_right, 30.0, -30.0), np.nan)[codes]


Test = Sum | Subset


@dataclass(eq=False)
class Fork:
    counts: Floats
    test: Test | None = None
    children: tuple["Fork", ...] = ()
    prices: Floats | None = None

    @property
    def errors(self) -> float:
        return self.counts.sum() - self.counts.max()

    @property
    def right_share(self) -> float:
        left, right = (child.counts.sum() + 1e-9 for child in self.children)
        return right / (left + right)

    def walk(self) -> Iterator["Fork"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def become(self, other: "Fork") -> None:
        self.test, self.children, self.prices = other.test, other.children, other.prices

    def sides(self, Z: Singles, rows: Ints) -> Floats:
        margins = self.test.margins(Z, rows)
        right = (margins > 0).astype(np.float64)
        if (lacking := np.isnan(margins)).any():
            right[lacking] = self.right_share
        return right

    def divide(self, Z: Singles, rows: Ints, weights: Floats):
        right = self.sides(Z, rows)
        for child, parts in zip(self.children, (1 - right, right), strict=True):
            going = (parts > 0).nonzero()[0]
            yield child, rows[going], (weights * parts)[going]
