"""Logistic regression under a ridge: quasi-Newton steps from a Hessian that is seldom renewed."""

import numpy as np

from gridsift.core.parallel import single_threaded_blas
from gridsift.core.types import Floats, Mask
from gridsift.data.dataset import Dataset
from gridsift.data.scaling_methods import ScalingMethod
from gridsift.learners.logistic.design import Design
from gridsift.learners.logistic.kernels import Descent, descend
from gridsift.learners.logistic.problem import LogisticProblem
from gridsift.model.network import Layer, Network

_TOLERANCE = 1e-10  # per row: the fall in loss that is not worth another step
_STALLED = 1e-8  # per row: a new Hessian that gains less has met the limit of float32
_LARGEST_BLOCK = 700  # coefficients whose Hessian is inverted as one, at a cubic cost
_ROWS_PER_COEFFICIENT = 30  # in the sample for a Hessian; it bears on speed alone
_MOST_HESSIANS = 60  # a safety stop


def fit_logistic(data: Dataset, scale: ScalingMethod = "standard") -> Network:
    """Fit scikit-learn's default logistic regression (``C=1``) on scaled columns.

    A class with no rows gets probability 0.
    """
    with single_threaded_blas():
        design, Z = Design.learn(data, scale)
        coef = solve(design.problem(Z, data), design.ridge)
    weights, intercepts = design.for_all_classes(coef)
    weights = weights / design.deviation
    return Network(design.scaler, [Layer.of(weights, intercepts - weights @ design.mean)])


def solve(
    problem: LogisticProblem,
    ridge: Floats,
    start: Floats | None = None,
    tolerance: float = _TOLERANCE,
) -> Floats:
    """Minimize the summed log-loss plus ``ridge / 2`` times each squared coefficient.

    ``ridge`` has one number for each feature. The result, like ``start``, is classes x features
    and sums to zero over the classes.
    """
    coef = problem.null_model() if start is None else start.copy()
    everything = np.ones(problem.n_features, np.bool_)
    objective = np.inf
    for _ in range(_MOST_HESSIANS):
        inverse = inverse_hessian(problem, ridge, coef)
        if _descend(problem, ridge, inverse, coef, everything, tolerance):
            break
        before, objective = objective, problem.score(coef)[0] + (ridge * coef**2).sum() / 2
        if before - objective < _STALLED * problem.n_rows:
            break
    return coef


def solve_without(
    problem: LogisticProblem, ridge: Floats, optimum: Floats, inverse: Floats, kept: Mask
) -> Floats:
    """Solve again with only the ``kept`` features, given the `inverse_hessian` at the optimum.

    The quadratic model around the optimum gives both the start and the smaller inverse.
    """
    n_blocks, size, _ = inverse.shape
    free = np.tile(kept, problem.n_classes).reshape(n_blocks, size)
    coef: Floats = optimum.reshape(n_blocks, size, 1)
    if size > 1:
        gone = np.flatnonzero(~free[0])
        across = inverse[:, gone]
        response = across.swapaxes(1, 2) @ np.linalg.inv(across[:, :, gone])
        coef, inverse = coef - response @ coef[:, gone], inverse - response @ across
    else:
        inverse = inverse.copy()
    inverse[~free] = 0
    coef = coef.reshape(optimum.shape)
    coef = (coef - coef.mean(axis=0)) * kept
    if not _descend(problem, ridge, inverse, coef, kept, _TOLERANCE):
        features = np.flatnonzero(kept)
        coef[:, kept] = solve(problem.select(features), ridge[kept], coef[:, kept])
    return coef


def inverse_hessian(problem: LogisticProblem, ridge: Floats, coef: Floats) -> Floats:
    """Invert as much of the Hessian as is cheap: all of it, each class's block, or its diagonal.

    Returns the diagonal blocks, (blocks, size, size).
    """
    size = _block_size(problem)
    curvature = problem.curvature(coef, _sample_size(size))
    if size == coef.size:
        blocks = curvature.among(np.ones(coef.shape, np.bool_))[None]
    elif size > 1:
        blocks = np.array([curvature.block(k) for k in range(problem.n_classes)])
    else:
        blocks = curvature.diagonal().reshape(-1, 1, 1)
    hessian = blocks.astype(np.float64)
    np.einsum("bii->bi", hessian)[:] += np.tile(ridge, problem.n_classes).reshape(-1, size)
    return np.asarray(np.linalg.inv(hessian), np.float64)


def _block_size(problem: LogisticProblem) -> int:
    sizes = (problem.n_classes * problem.n_features, problem.n_features, 1)
    return next(size for size in sizes if size <= _LARGEST_BLOCK)


def _sample_size(block_size: int) -> int:
    return max(2000, _ROWS_PER_COEFFICIENT * block_size)


def _descend(
    problem: LogisticProblem,
    ridge: Floats,
    inverse: Floats,
    coef: Floats,
    kept: Mask,
    tolerance: float,
) -> bool:
    """Step, in place, until that has cost about as much as a new Hessian would."""
    size, n_rows, n_classes = inverse.shape[1], problem.n_rows, problem.n_classes
    # Rough operation counts for each coefficient, with fixed overheads. They bear on speed alone.
    hessian_cost = size * (min(n_rows, _sample_size(size)) + 4 * size) + 3e7 / coef.size
    max_steps = 10 + int(hessian_cost / (4 * n_rows + 16 * size + 2000))
    return descend(
        problem.tiles,
        problem.labels,
        problem.weights,
        np.tile(ridge, n_classes),
        inverse,
        coef.ravel(),
        np.tile(kept, n_classes),
        tolerance * n_rows,
        min(max_steps, 50) if size > 1 else 100,
        Descent.of(n_classes, coef.size),
    )
