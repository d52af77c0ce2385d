"""Shapes at the edges of lanes, tiles and batches. Bounds checking shows any stray index."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier

import gridsift
from gridsift.learners.logistic.ridge import fit_logistic

CLASSIFIERS = [
    gridsift.C45Classifier(),
    gridsift.ForestClassifier(5, random_state=0),
    gridsift.MultivariateTreeClassifier(),
    gridsift.NetworkClassifier(random_state=0),
    gridsift.RuleListClassifier(),
]
each_classifier = pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda c: type(c).__name__)
each_shape = pytest.mark.parametrize(
    ("n_rows", "n_columns", "n_classes"),
    [(1, 1, 1), (2, 7, 2), (15, 1, 2), (16, 15, 3), (17, 16, 2), (65, 33, 16), (257, 7, 17)],
)


def odd_table(n_rows, n_columns, n_classes):
    """With uneven weights, and a class that has none if there are three or more."""
    random, y = np.random.default_rng(n_rows), np.arange(n_rows) % n_classes
    kinds = [
        lambda: y + random.normal(size=n_rows),
        lambda: np.where(random.random(n_rows) < 0.5, y, np.nan),
        lambda: np.full(n_rows, np.nan),
        lambda: np.ones(n_rows),
        lambda: np.full(n_rows, "same"),
        lambda: np.where(random.random(n_rows) < 0.8, (y % 3).astype(str), None),
        lambda: random.integers(5000, size=n_rows).astype(str),
    ]
    X = pd.DataFrame({f"x{j}": kinds[j % len(kinds)]() for j in range(n_columns)})
    return X, y, 10 ** random.uniform(-6, 3, n_rows) * (y != 2)


def assert_sound(predict_proba, X):
    answers = predict_proba(X)
    assert answers.sum(axis=1) == pytest.approx(1)
    assert predict_proba(X[-1:]) == pytest.approx(answers[-1:])


@each_classifier
@each_shape
def test_any_shape_is_answered(classifier, n_rows, n_columns, n_classes):
    X, y, weights = odd_table(n_rows, n_columns, n_classes)
    assert_sound(clone(classifier).fit(X, y, weights).predict_proba, X)


@each_shape
def test_logistic_regression_answers_any_shape(n_rows, n_columns, n_classes):
    data = gridsift.C45Classifier()._training_data(*odd_table(n_rows, n_columns, n_classes))
    assert_sound(fit_logistic(data).predict_proba, data.X)


@pytest.mark.parametrize("hidden", [(1,), (15, 16), (16, 17, 5)])
def test_layers_may_have_any_width(hidden):
    X, y, weights = odd_table(65, 7, 16)
    assert_sound(gridsift.NetworkClassifier(hidden=hidden).fit(X, y, weights).predict_proba, X)


def three_classes():
    X = np.random.default_rng(0).normal(size=(256, 3))
    return X, (X[:, 0] + X[:, 1] > 0).astype(int) + (X[:, 2] > 1)


@each_classifier
def test_weights_that_cannot_be_counts_act_by_their_ratios(classifier):
    X, y = three_classes()
    weights = np.tile([0.5, 1.5], 128)
    expected = clone(classifier).fit(X, y, weights).predict_proba(X)
    for factor in 2.0**-1030, 2.0**-40, 1 / 256, 2.0**100, 2.0**1020:
        assert clone(classifier).fit(X, y, weights * factor).predict_proba(X) == pytest.approx(
            expected
        )


def test_c45_can_be_boosted():
    boosted = AdaBoostClassifier(gridsift.C45Classifier(), n_estimators=3).fit(*three_classes())
    assert boosted.score(*three_classes()) > 0.95
