"""Rows laid out for the kernels, and the derivatives of their log-loss."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from gridsift.core.types import Floats, Ints, Mask, Singles
from gridsift.learners.logistic.kernels import TILE, Labels, evaluate

_FARTHEST = 1e12  # standard deviations; a test row further out would overflow float32
_CELLS_AT_ONCE = 1 << 19  # bounds the temporary array behind a Hessian
_DAMPING = 1e-5  # of the Hessian's diagonal: about 100 times float32's rounding


@dataclass(frozen=True)
class LogisticProblem:
    """Labelled rows, padded with rows of no weight to whole tiles.

    Attributes
    ----------
    tiles : (tiles, features, TILE). Feature 0 is the intercept's 1.
    labels : (tiles, TILE) class numbers, or -1 for a test row of a class that training lacks.
    weights : (tiles, TILE), scaled to a mean of 1 over the rows, and then 0 for the label -1.
    """

    tiles: Singles
    labels: Labels
    weights: Singles
    n_rows: int
    n_classes: int

    @classmethod
    def of(cls, Z: Floats, y: Ints, weights: Floats, n_classes: int) -> Self:
        """Lay out the standardized rows x columns ``Z``."""
        n_rows, n_tiles = len(y), -(-len(y) // TILE)
        features = np.zeros((1 + Z.shape[1], n_tiles * TILE), np.float32)
        features[0] = 1
        np.clip(Z.T, -_FARTHEST, _FARTHEST, out=features[1:, :n_rows])
        tiles = np.ascontiguousarray(features.reshape(-1, n_tiles, TILE).swapaxes(0, 1))
        labels, shares = np.zeros((n_tiles, TILE), np.int32), np.zeros((n_tiles, TILE), np.float32)
        labels.ravel()[:n_rows] = y
        shares.ravel()[:n_rows] = np.where(y < 0, 0, weights / weights.mean())
        return cls(tiles, labels, shares, n_rows, n_classes)

    @property
    def n_features(self) -> int:
        return self.tiles.shape[1]

    def select(self, features: Ints) -> Self:
        return replace(self, tiles=self.tiles.take(features, axis=1))

    def null_model(self) -> Floats:
        """The best coefficients, classes x features, that use the intercept alone."""
        logs = np.log(np.bincount(self.labels.ravel(), self.weights.ravel(), self.n_classes))
        coef = np.zeros((self.n_classes, self.n_features))
        coef[:, 0] = logs - logs.mean()
        return coef

    def score(self, coef: Floats) -> tuple[float, float]:
        """The summed log-loss, and the weight of the rows predicted right."""
        return self._evaluate(coef, np.empty(0))[:2]

    def gradient(self, coef: Floats) -> tuple[float, Floats]:
        """The summed log-loss, and its gradient."""
        gradient = np.empty(coef.shape)
        return self._evaluate(coef, gradient)[0], gradient

    def curvature(self, coef: Floats, most_rows: int) -> "Curvature":
        """The rows that shape the Hessian at ``coef``, or an importance sample of them.

        A sample changes the number of Newton steps, and not the optimum. Rows are drawn
        systematically, in proportion to their share of the Hessian's trace.
        """
        proba = self._evaluate(coef, np.empty(0), len(self.tiles))[2]
        rows, weights = np.arange(self.n_rows), self.weights.ravel()[: self.n_rows]
        if self.n_rows > most_rows:
            variance = 1 + _DAMPING - np.einsum("tki,tki->ti", proba, proba)
            norms = np.einsum("tji,tji->ti", self.tiles, self.tiles)
            trace = (self.weights * variance * norms).ravel()[: self.n_rows].astype(np.float64)
            inclusion = np.minimum(trace * (most_rows / trace.sum()), 1)
            rows = np.flatnonzero(np.diff(np.floor(inclusion.cumsum()), prepend=0))
            weights = (weights[rows] / inclusion[rows]).astype(np.float32)
        return Curvature(_take_rows(self.tiles, rows), _take_rows(proba, rows), weights)

    def _evaluate(
        self, coef: Floats, gradient: Floats, kept_tiles: int = 0
    ) -> tuple[float, float, Singles]:
        proba = np.empty((kept_tiles, self.n_classes, TILE), np.float32)
        rows = self.tiles, self.labels, self.weights
        work = np.empty((self.n_classes, TILE), np.float32)
        loss, right = evaluate(*rows, coef.ravel(), gradient.ravel(), proba, work)
        return loss, right, proba


class Curvature:
    """The Hessian of the summed log-loss at one point, in whichever part is asked for.

    ``features`` is features x rows, and ``proba`` classes x rows.
    """

    def __init__(self, features: Singles, proba: Singles, weights: Singles) -> None:
        others = (1 - np.eye(len(proba), dtype=np.float32)) @ proba  # 1 - p, without cancellation
        self._features = features
        self._within = np.sqrt(weights * proba * others)
        self._between = np.sqrt(weights) * proba

    def diagonal(self) -> Singles:
        """Classes x features."""
        return _damped(self._within**2 @ (self._features**2).T)

    def block(self, k: int, features: Mask | slice = slice(None)) -> Singles:
        """The square part that belongs to some features of one class."""
        scaled = self._features[features] * self._within[k]
        block: Singles = scaled @ scaled.T
        block.flat[:: len(block) + 1] = _damped(block.diagonal())
        return block

    def among(self, chosen: Mask) -> Singles:
        """The square part that belongs to the ``chosen`` of classes x features."""
        classes, features = np.nonzero(chosen)
        hessian = np.zeros((len(classes), len(classes)), np.float32)
        step = max(2 * TILE, _CELLS_AT_ONCE // len(classes))
        for start in range(0, self._features.shape[1], step):
            scaled = self._features[features, start : start + step]
            scaled *= self._between[classes, start : start + step]
            hessian -= scaled @ scaled.T
        for k, (start, stop) in enumerate(pairwise([0, *chosen.sum(axis=1).cumsum()])):
            hessian[start:stop, start:stop] = self.block(k, chosen[k])
        return hessian


def _damped(diagonal: Singles) -> Singles:
    """Raise a Hessian's diagonal past float32's error, so that it stays positive definite."""
    return diagonal * np.float32(1 + _DAMPING) + np.float32(1e-9)


def _take_rows(tiles: Singles, rows: Ints) -> Singles:
    return tiles.swapaxes(0, 1).reshape(tiles.shape[1], -1).take(rows, axis=1)
