"""Logistic regression under a falling L1 penalty: proximal Newton steps on a working set."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridsift.learners.logistic.kernels import LOSS_NOISE, Mask, shrink
from gridsift.learners.logistic.problem import Problem
from gridsift.model.columns import Floats

TOLERANCE = 0.005  # of the penalty: how far a gradient may be from its optimality condition
_NEAR = 0.8  # of the penalty: a gradient this large may soon bring its coefficient in
_SLOW = 0.5  # a step that leaves more of the error than this calls for a new Hessian
_ROWS_PER_COEFFICIENT = 20
_MOST_STEPS = 100
_MOST_SWEEPS = 2000


class Solution(NamedTuple):
    """The optimum at one penalty.

    Attributes
    ----------
    coef, gradient : (classes, features). The gradient is the mean log-loss's.
    loss : the mean log-loss.
    violation : the largest error in the optimality conditions, as a share of the penalty.
    """

    coef: Floats
    gradient: Floats
    loss: float
    violation: float


def largest_penalty(problem: Problem) -> float:
    """The least penalty at which every coefficient but the intercepts is zero."""
    coef = problem.null_model()
    gradient = problem.gradient(coef, np.ones(coef.shape, np.bool_))[1]
    return float(np.abs(gradient[:, 1:]).max(initial=0)) / problem.n_rows


def follow_path(problem: Problem, penalties: Floats, usable: Mask) -> Iterator[Solution]:
    """Minimize the mean log-loss plus each penalty times the sum of absolute coefficients.

    ``penalties`` fall geometrically from `largest_penalty`. Only the ``usable`` features enter.
    """
    solver = _Solver(problem, usable)
    before = last = problem.null_model()
    for penalty in penalties:
        # Go on as the last step went, but let no coefficient change its sign.
        guess = 2 * last - before
        guess[:, 1:] *= guess[:, 1:] * last[:, 1:] > 0
        solution = solver.solve(penalty * problem.n_rows, guess)
        before, last = last, solution.coef
        if problem.n_classes == 2:  # any split of the difference is optimal: give the even one
            solution = solution._replace(coef=last - last.mean(axis=0))
        yield solution


class _Solver:
    """Keeps a Hessian, among the coefficients in or near the model, from penalty to penalty."""

    def __init__(self, problem: Problem, usable: Mask) -> None:
        self.problem = problem
        self.allowed = np.tile(usable, (problem.n_classes, 1))
        self.allowed[0] &= problem.n_classes > 2  # of two classes, one is enough
        self.penalized = np.tile(np.arange(problem.n_features) > 0, (problem.n_classes, 1))
        self.working = np.zeros_like(self.allowed)
        self.hessian = np.zeros((0, 0), np.float32)

    def solve(self, penalty: float, coef: Floats) -> Solution:
        """Find the optimum for a penalty on the summed log-loss."""
        penalties = np.where(self.penalized, penalty, 0.0)
        loss, gradient = self.problem.gradient(coef, self.allowed)
        errors, previous = _errors(coef, gradient, penalties) * self.allowed, np.inf
        for _ in range(_MOST_STEPS):
            error = errors.max()
            if error <= TOLERANCE * penalty:
                break
            if (
                error > _SLOW * previous
                or errors[~self.working].max(initial=0) > TOLERANCE * penalty
            ):
                self._renew(coef, np.abs(gradient) >= _NEAR * penalties)
            coef, loss, gradient = self._step(coef, loss, gradient, penalties, error)
            errors, previous = _errors(coef, gradient, penalties) * self.allowed, error
        n_rows = self.problem.n_rows
        return Solution(coef, gradient / n_rows, loss / n_rows, errors.max() / penalty)

    def _renew(self, coef: Floats, near: Mask) -> None:
        self.working = self.allowed & (near | (coef != 0))
        most_rows = max(2000, _ROWS_PER_COEFFICIENT * int(self.working.sum()))
        self.hessian = self.problem.curvature(coef, most_rows).among(self.working)

    def _step(
        self, coef: Floats, loss: float, gradient: Floats, penalties: Floats, error: float
    ) -> tuple[Floats, float, Floats]:
        working = self.working
        start, weights = coef[working], penalties[working]
        end, slope = start.copy(), gradient[working].astype(np.float32)
        precision = max(0.3 * TOLERANCE * penalties[0, -1], 0.03 * error)
        shrink(self.hessian, slope, weights, end, precision, _MOST_SWEEPS)
        ceiling = (loss + weights @ np.abs(start)) * (1 + LOSS_NOISE)
        coef = coef.copy()
        for _ in range(20):
            coef[working] = end
            loss, gradient = self.problem.gradient(coef, self.allowed)
            if loss + weights @ np.abs(end) <= ceiling:
                break
            end = (start + end) / 2
        return coef, loss, gradient


def _errors(coef: Floats, gradient: Floats, penalties: Floats) -> Floats:
    """How far each coefficient's gradient is from its optimality condition."""
    return np.where(
        coef == 0, np.abs(gradient) - penalties, np.abs(gradient + np.sign(coef) * penalties)
    ).clip(0)
