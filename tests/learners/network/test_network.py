from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from gridsift import InputError, NetworkClassifier
from gridsift.data.dataset import Dataset
from gridsift.learners.network.descent import Adam, NetworkRows
from gridsift.learners.network.training import _held_out, fit_network
from tests.shared import needs_shared, real_table
from tests.tables import as_dataset, mixed_table


def naive_epoch(layers, rows, order, size, rate, decay):
    """Adam in float64, from rest. Returns the mean loss and the averaged layers."""
    means, squares, averages = ([0 * layer for layer in layers] for _ in range(3))
    loss = 0
    for step, start in enumerate(range(0, len(order), size), start=1):
        batch = order[start : start + size]
        activations = [rows.inputs[batch].astype(float)]
        for layer in layers[:-1]:
            activations.append(np.c_[(activations[-1] @ layer.T).clip(0), np.ones(len(batch))])
        shares = softmax(activations[-1] @ layers[-1].T, axis=1)
        truth = np.eye(len(layers[-1]))[rows.y[batch]]
        loss -= rows.weights[batch] @ np.log((shares * truth).sum(axis=1))
        error = (shares - truth) * rows.weights[batch, None] / size
        for k in reversed(range(len(layers))):
            slope = error.T @ activations[k] + decay * layers[k]
            error = (error @ layers[k] * (activations[k] > 0))[:, :-1]
            means[k] = 0.9 * means[k] + 0.1 * slope
            squares[k] = 0.999 * squares[k] + 0.001 * slope**2
            spread = np.sqrt(squares[k] / (1 - 0.999**step))
            layers[k] = layers[k] - rate * means[k] / (1 - 0.9**step) / spread
            averages[k] = 0.98 * averages[k] + 0.02 * layers[k]
    return loss / rows.weights[order].sum(), [each / (1 - 0.98**step) for each in averages]


@pytest.mark.parametrize("widths", [(4, 3), (4, 7, 3), (4, 2, 9, 3), (4, 32, 17, 20)])
def test_an_epoch_is_that_of_plain_adam(widths):
    random = np.random.default_rng(0)
    inputs = np.c_[random.normal(size=(110, 4)), np.ones(110)].astype("f4")
    rows = NetworkRows(
        inputs, random.integers(3, size=110), random.uniform(0.5, 1.5, 110).astype("f4")
    )
    descent, order = Adam(widths, 25, random), random.permutation(110)
    loss, layers = naive_epoch(descent.layers(), rows, order, 25, 0.01, 0.01)
    assert descent.learn(rows, order, 0.01, 0.01) == pytest.approx(loss, rel=1e-4)
    for ours, naive, (n_in, n_out) in zip(descent.layers(), layers, pairwise(widths), strict=True):
        assert ours.shape == (n_out, n_in + 1)
        assert ours == pytest.approx(naive, abs=1e-4)
    at_rest = naive_epoch(layers, rows, order, 110, 0, 0.01)[0]
    assert descent.loss(rows, order) == pytest.approx(at_rest, rel=1e-4)


def test_passes_the_estimator_checks():
    check_estimator(NetworkClassifier(), on_skip=None)


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust", "uniform", "normal"])
@pytest.mark.parametrize("pca", [None, 1.0, 99])
def test_the_stored_network_answers_raw_rows(scale, pca):
    data, new = (as_dataset(*mixed_table(300, seed, missing=0.02)) for seed in (0, 1))
    network = fit_network(data, scale=scale, pca=pca, hidden=(4,)).network
    network.check(data.columns, 3)
    assert (network.predict_proba(new.X).argmax(axis=1) == new.y).mean() > 0.65


def test_twenty_rows_are_all_learned_from():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 5) * 1e-9
    network = NetworkClassifier(random_state=0).fit(X, [0, 1, 1, 0] * 5)
    assert network.predict(X[:4]).tolist() == [0, 1, 1, 0]
    assert network.converged_
    assert not network.validation_curve_
    assert network.loss_curve_[-1] < network.loss_curve_[0] / 5


def test_stops_before_it_learns_noise():
    random = np.random.default_rng(0)
    network = NetworkClassifier(random_state=0)
    network.fit(random.normal(size=(2000, 30)), random.integers(2, size=2000))
    assert network.best_epoch_ < 20
    assert network.best_epoch_ < network.n_iter_ == len(network.validation_curve_) < 100


def test_a_long_table_needs_few_epochs():
    X = np.random.default_rng(0).normal(size=(200_000, 2))
    trained = fit_network(as_dataset(pd.DataFrame(X), pd.Series(X[:, 0] + X[:, 1] > X[::-1, 0])))
    assert trained.converged
    assert len(trained.loss_curve) < 15


def test_holds_out_whole_units_and_spares_a_rare_class():
    units = np.repeat(np.arange(200), 10)
    y = units % 2
    y[[3, 1500]] = 2
    data = Dataset.unweighted(np.empty((2000, 0)), y, [], 3).with_units(units)
    for seed in range(20):
        held = _held_out(data, seed)
        assert len(held) == 200 == 10 * len(set(units[held]))
        assert np.bincount(y[held]).tolist() == [100, 100]


def test_balanced_weights_find_a_rare_class():
    y = np.arange(3000) % 30 == 0
    X = np.random.default_rng(0).normal(size=(3000, 1)) + 1.5 * y[:, None]
    assert NetworkClassifier(random_state=0).fit(X, y).predict(X)[y].mean() < 0.3
    balanced = NetworkClassifier(class_weight="balanced", random_state=0).fit(X, y)
    assert balanced.predict(X)[y].mean() > 0.65


@pytest.mark.parametrize("pca", [None, 0.95])
def test_constant_columns_give_the_class_shares(pca):
    data = as_dataset(pd.DataFrame({"kV": [110.0] * 40}), pd.Series([0, 0, 0, 1] * 10))
    shares = fit_network(data, pca=pca).network.predict_proba(data.X)
    assert shares[0] == pytest.approx([0.75, 0.25], abs=0.08)


@pytest.mark.parametrize(
    ("options", "complaint"), [({"hidden": (0,)}, "hidden"), ({"learning_rate": 1e30}, "diverged")]
)
def test_bad_settings_are_named(options, complaint):
    with pytest.raises(InputError, match=complaint):
        NetworkClassifier(**options).fit(*mixed_table())


@needs_shared
def test_dry_bean_on_few_components():
    X, y = real_table("dry-bean")
    for count, wanted in zip(range(2, 8), [0.86, 0.88, 0.89, 0.925, 0.925, 0.925], strict=True):
        scores = []
        for seed in range(3):
            train, test, known, truth = train_test_split(X, y, test_size=0.2, random_state=seed)
            model = make_pipeline(
                StandardScaler(), PCA(count), NetworkClassifier(random_state=seed)
            )
            scores.append(model.fit(train, known).score(test, truth))
        assert np.mean(scores) >= wanted
