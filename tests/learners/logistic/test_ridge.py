from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from gridsift.learners.logistic import ridge
from gridsift.learners.logistic.design import Design
from gridsift.learners.logistic.ridge import fit_logistic
from tests.linear_tables import awkward, dataset, shifted, with_text


def assert_as_scikit_learn(data, scale="standard"):
    network = fit_logistic(data, scale)
    network.check(data.columns, data.n_classes)
    Z = network.scaler.apply(data.X)
    peer = LogisticRegression(solver="newton-cg", tol=1e-9).fit(Z, data.y, data.weights)
    expected = np.zeros((len(Z), data.n_classes))
    expected[:, peer.classes_] = peer.predict_proba(Z)
    assert_allclose(network.predict_proba(data.X), expected, atol=2e-4)


@pytest.mark.parametrize("shape", [(300, 6, 2), (300, 6, 3), (520, 30, 26), (60, 800, 3)])
def test_it_fits_scikit_learns_default_objective(shape):
    assert_as_scikit_learn(dataset(*shifted(*shape)))


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust", "uniform", "normal"])
def test_text_gaps_and_weights_under_every_scaling(scale):
    data = dataset(*with_text())
    assert_as_scikit_learn(replace(data, row_weights=1.0 + np.arange(240) % 5).balanced(), scale)


def test_awkward_rows_and_separable_classes():
    assert_as_scikit_learn(awkward())
    X, y = shifted()
    assert_as_scikit_learn(dataset(X.assign(x0=y), y))


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
@pytest.mark.parametrize(
    "wild", [[1e4], [-9.9e37], [9999999] * 20, [-1e9, 1e6, 2e6, 3e6, 4e6, 1e15]]
)
def test_wild_values_do_not_hide_their_column(scale, wild):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3))).add_prefix("x")
    y = X.x1 > 0
    X.loc[: len(wild) - 1, "x1"], X.loc[399, "x1"] = wild, np.nan
    data = dataset(X, y)
    network = fit_logistic(data, scale)
    network.check(data.columns, data.n_classes)
    assert np.mean(network.predict_proba(data.X).argmax(axis=1) == data.y) > 0.85


def test_a_long_tail_or_a_flag_is_not_wild():
    gas = np.random.default_rng(0).lognormal(sigma=3, size=400)
    data = dataset(pd.DataFrame({"gas": gas, "flag": 1e6 * (np.arange(400) == 0)}), gas > 1)
    assert not fit_logistic(data).scaler.curves


def test_with_no_columns_it_gives_the_class_shares():
    data = awkward().select([])
    assert_allclose(fit_logistic(data).predict_proba(data.X)[0] * 17, [1, 2, 0, 6, 8], rtol=1e-5)


def test_a_single_class_is_certain():
    data = awkward().take(np.arange(9, 17))
    assert (fit_logistic(data).predict_proba(data.X) == [0, 0, 0, 0, 1]).all()


@pytest.mark.parametrize("largest_block", [700, 7, 1])
def test_dropping_features_gives_the_fit_without_them(monkeypatch, largest_block):
    monkeypatch.setattr(ridge, "_LARGEST_BLOCK", largest_block)
    data = dataset(*shifted())
    design, Z = Design.learn(data)
    problem, kept = design.problem(Z, data), np.array([1, 0, 1, 1, 0, 1, 1], bool)
    optimum = ridge.solve(problem, design.ridge)
    inverse = ridge.inverse_hessian(problem, design.ridge, optimum)
    coef = ridge.solve_without(problem, design.ridge, optimum, inverse, kept)
    afresh = ridge.solve(problem.select(np.flatnonzero(kept)), design.ridge[kept])
    assert not coef[:, ~kept].any()
    assert_allclose(coef[:, kept], afresh, atol=2e-4)
