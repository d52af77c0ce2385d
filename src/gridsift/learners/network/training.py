"""Training a network on scaled columns or their principal components, and knowing when to stop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gridsift.core.errors import InputError
from gridsift.core.parallel import single_threaded_blas
from gridsift.core.types import Floats, Ints
from gridsift.data.dataset import Dataset
from gridsift.data.pca import Components, fit_pca
from gridsift.data.scaler import Scaler
from gridsift.data.scaling import fit_scaler
from gridsift.data.scaling_methods import ScalingMethod
from gridsift.data.splitting import hold_out
from gridsift.learners.network.descent import Adam, NetworkRows
from gridsift.model.network import Layer, Network

MAX_EPOCHS = 500

_L2_PENALTY = 0.2  # the penalty on squared weights, against the summed loss of all rows
_RATE, _RATE_INPUTS = 0.02, 32  # averaging the weights takes out the noise of so high a rate
_BATCH, _HELD_OUT = 200, 0.1  # as in scikit-learn's MLPClassifier
_FEWEST_HELD, _MOST_HELD = 150, 20_000  # fewer give too noisy a loss, and more only cost time
_FEWEST_HELD_UNITS = 5  # the rows of a unit err together, so units are what counts
_PATIENCE_STEPS = 600  # without progress: many times the span of the average
_PATIENCE_REACH = 6  # or as many steps as could move a weight so far
_LEAST_PATIENCE, _MOST_PATIENCE = 3, 50  # epochs
# A loss counts as better once it has fallen by this share. A training loss creeps down for ever.
_HELD_PROGRESS, _TRAINING_PROGRESS = 0.001, 0.025
_SMALL_LOSS = 0.1  # added in, so that a loss near 0 need not keep on halving


@dataclass(frozen=True)
class Trained:
    """A trained network and how it got there.

    Attributes
    ----------
    network : with any components folded into its first layer.
    components : the principal components that it was trained on, if any.
    loss_curve : the training rows' mean log-loss in each epoch.
    validation_curve : the held-out rows' after each epoch; empty if none were held out.
    epochs : the epoch whose weights were kept.
    converged : whether the loss stopped falling before ``max_epochs``.
    """

    network: Network
    components: Components | None
    loss_curve: list[float]
    validation_curve: list[float]
    epochs: int
    converged: bool


@dataclass(frozen=True)
class Inputs:
    """What a network is trained on: ``Z`` has the scaled columns, or else their ``components``."""

    scaler: Scaler
    components: Components | None
    Z: Floats

    @classmethod
    def of(cls, data: Dataset, scale: ScalingMethod, pca: int | float | None) -> Self:
        """``pca`` is a count of principal components, or a share of variance."""
        with single_threaded_blas():
            scaler = fit_scaler(data.X, data.columns, scale, data.row_weights)
            Z = scaler.apply(data.X)
            if pca is None:
                return cls(scaler, None, Z)
            components = fit_pca(Z, pca, data.row_weights, resistant=scale == "robust")
            return cls(scaler, components, components.apply(Z))

    def first(self, count: int) -> Self:
        """Only so many of the components."""
        assert self.components
        fewer = replace(self.components, loadings=self.components.loadings[:count])
        return replace(self, components=fewer, Z=self.Z[:, :count])


def fit_network(
    data: Dataset, *, scale: ScalingMethod = "auto", pca: int | float | None = None, **options: Any
) -> Trained:
    """Scale the columns and train on them. The options are those of `train_network`."""
    return train_network(data, Inputs.of(data, scale, pca), **options)


def train_network(
    data: Dataset,
    given: Inputs,
    *,
    hidden: Sequence[int] = (32,),
    learning_rate: float | None = None,
    max_epochs: int = MAX_EPOCHS,
    seed: int = 0,
    early_stopping: bool = True,
) -> Trained:
    """Train a network of ReLU layers with Adam.

    Parameters
    ----------
    hidden : the width of each hidden layer.
    learning_rate : by default 0.02, and less where a unit has over 32 inputs, whose steps add up.
    early_stopping : whether to stop once the loss no longer falls: that of a held-out tenth of the
        rows or, where those would be too few, that of the training rows.
    """
    with single_threaded_blas():
        components = given.components
        whitening = _half_whitening(components) if components else np.ones(1)
        inputs = np.ones((len(data.y), given.Z.shape[1] + 1), dtype=np.float32)
        (given.Z * whitening).clip(-1e9, 1e9, out=inputs[:, :-1])
        weights = data.weights
        rows = NetworkRows(
            inputs, np.array(data.y, np.intp), (weights / weights.mean()).astype("f4")
        )

        random = np.random.default_rng(seed)
        held = _held_out(data, seed) if early_stopping else np.empty(0, dtype=np.intp)
        training = np.delete(np.arange(len(inputs)), held)
        n_batches = max(-(-len(training) // _BATCH), min(len(training) // 16, 4))
        widths = [inputs.shape[1] - 1, *hidden, data.n_classes]
        adam = Adam(widths, -(-len(training) // n_batches), random)
        rate = learning_rate or _RATE * min(1, _RATE_INPUTS / max(widths[:-1])) ** 0.5
        patience = _patience(rate, n_batches)
        progress = _HELD_PROGRESS if len(held) else _TRAINING_PROGRESS

        losses: list[float] = []
        held_losses: list[float] = []
        best, kept, layers = np.inf, 0, []
        for epoch in range(1, max_epochs + 1):
            random.shuffle(training)
            losses.append(adam.learn(rows, training, rate, _L2_PENALTY / len(training)))
            if len(held):
                held_losses.append(adam.loss(rows, held))
            loss = (held_losses or losses)[-1]
            if not np.isfinite(loss):
                raise InputError("Training diverged. Lower the learning rate, {rate:g}.", rate=rate)
            if best - loss > progress * (loss + _SMALL_LOSS) or not early_stopping:
                best, kept, layers = loss, epoch, adam.layers()
            elif epoch - kept >= patience:
                break
        converged = len(losses) - kept >= patience
        if not len(held):  # with no validation rows, the last epoch is the best known
            kept, layers = len(losses), adam.layers()

    stored = [(layer[:, :-1], layer[:, -1]) for layer in layers]
    if components:
        first = (stored[0][0] * whitening) @ components.loadings
        stored[0] = first, stored[0][1] - first @ components.mean
    network = Network(given.scaler, [Layer.of(*layer) for layer in stored])
    return Trained(network, components, losses, held_losses, kept, converged)


def _patience(rate: float, n_batches: int) -> int:
    """The epochs to wait for progress. Longer steps show sooner whether more is to be had."""
    steps = min(_PATIENCE_STEPS, _PATIENCE_REACH / rate)
    return min(max(int(steps) // n_batches, _LEAST_PATIENCE), _MOST_PATIENCE)


def _half_whitening(components: Components) -> Floats:
    """Bring the components halfway to an equal spread.

    Small ones may carry the classes, and would be slow to learn from; but many are only noise.
    """
    variances = components.variances[: components.n_components]
    return np.where(variances > 0, variances * variances.mean(), np.inf) ** -0.25


def _held_out(data: Dataset, seed: int) -> Ints:
    """The validation rows, or none if they would be too few or take too much from training."""
    share = min(_HELD_OUT, _MOST_HELD / len(data.y))
    if share * data.n_units < _FEWEST_HELD_UNITS:
        return np.empty(0, dtype=np.intp)
    held = hold_out(data, share, seed).test
    return held if _FEWEST_HELD <= len(held) <= 3 * _HELD_OUT * len(data.y) else held[:0]
