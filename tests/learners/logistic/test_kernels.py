import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_softmax

from gridsift.learners.logistic.kernels import Descent, descend, shrink
from gridsift.learners.logistic.problem import LogisticProblem


def rows(n_rows, n_columns, n_classes):
    random = np.random.default_rng(0)
    Z, y = random.normal(size=(n_rows, n_columns)), random.integers(n_classes, size=n_rows)
    weights = random.uniform(0.5, 2, n_rows)
    coef = random.normal(size=(n_classes, 1 + n_columns))
    naive = np.column_stack([np.ones(n_rows), Z]), y, weights / weights.mean()
    return LogisticProblem.of(Z, y, weights, n_classes), naive, coef


def naive_evaluate(coef, features, y, weights):
    logs = log_softmax(features @ coef.T, axis=1)
    truth = np.eye(len(coef))[y]
    gradient = ((np.exp(logs) - truth).T * weights) @ features
    return -weights @ (logs * truth).sum(axis=1), gradient, weights @ (logs.argmax(axis=1) == y)


def naive_hessian(coef, features, _, weights):
    proba = np.exp(log_softmax(features @ coef.T, axis=1))
    return sum(
        weight * np.kron(np.diag(p) - np.outer(p, p), np.outer(z, z))
        for weight, p, z in zip(weights, proba, features, strict=True)
    )


@pytest.mark.parametrize("shape", [(1, 0, 2), (256, 3, 2), (257, 6, 3), (700, 9, 26)])
@pytest.mark.parametrize("size", [0, 1, 100])
def test_loss_gradient_and_accuracy_match_their_twin(shape, size):
    problem, naive, coef = rows(*shape)
    loss, gradient, right = naive_evaluate(coef * size, *naive)
    assert problem.score(coef * size) == pytest.approx((loss, right), rel=1e-6, abs=1e-6)
    assert_allclose(problem.gradient(coef * size)[1], gradient, atol=2e-4)


def test_every_part_of_the_hessian_matches_its_twin():
    problem, naive, coef = rows(300, 4, 3)
    hessian, curvature, chosen = naive_hessian(coef, *naive), problem.curvature(coef, 300), coef > 0
    places = np.flatnonzero(chosen)
    assert_allclose(curvature.among(chosen), hessian[np.ix_(places, places)], atol=2e-3)
    assert_allclose(curvature.block(1), hessian[5:10, 5:10], atol=2e-3)
    assert_allclose(curvature.diagonal().ravel(), hessian.diagonal(), atol=2e-3)


def test_a_sample_stands_for_the_whole_hessian():
    problem, _, coef = rows(20_000, 4, 3)
    sampled, whole = (problem.curvature(coef, most).diagonal() for most in (2000, 20_000))
    assert_allclose(sampled, whole, rtol=0.15)


def test_descend_finds_the_optimum_among_the_free_coefficients():
    problem, naive, coef = rows(300, 4, 3)
    free, ridge = np.tile([True, True, False, True, True], 3), np.tile([0.0, 1, 1, 5, 9], 3)

    def objective(flat):
        loss, gradient, _ = naive_evaluate(flat.reshape(coef.shape), *naive)
        return loss + ridge @ flat**2 / 2, (gradient.ravel() + ridge * flat) * free

    found, arrays = np.zeros(15), (problem.tiles, problem.labels, problem.weights)
    assert descend(
        *arrays, ridge, (free * 1.0).reshape(15, 1, 1), found, free, 1e-9, 100, Descent.of(3, 15)
    )
    assert_allclose(found, minimize(objective, np.zeros(15), jac=True).x, atol=1e-4)


def test_shrink_matches_proximal_gradient_steps():
    random = np.random.default_rng(0)
    A, slope = random.normal(size=(40, 8)), 10 * random.normal(size=8)
    hessian, penalties, expected = A.T @ A, np.append(0, np.full(7, 6.0)), np.zeros(8)
    for _ in range(2000):
        moved = expected - 0.005 * (slope + hessian @ expected)
        expected = np.sign(moved) * (np.abs(moved) - 0.005 * penalties).clip(0)
    found = np.zeros(8)
    shrink(hessian.astype(np.float32), slope.astype(np.float32), penalties, found, 1e-5, 1000)
    assert 1 < np.count_nonzero(found) == np.count_nonzero(expected) < 8
    assert_allclose(found, expected, atol=1e-5)
