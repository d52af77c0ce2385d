"""One pass of mini-batch Adam over the rows, in float32.

A layer's weights are outputs x (inputs + 1): the last input is always 1, and carries the bias.
Activations are units x batch, so that every loop runs along the batch. All layers share flat
arrays, since a list of arrays would compile once for each depth.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from gridsift.core.compiled import helper, kernel
from gridsift.core.types import Floats, Ints, Singles
from gridsift.learners.exponential import exp

_BETA_1, _BETA_2 = 0.9, 0.999  # Adam's published defaults
_AVERAGING = 0.98  # the stored weights are an average over about 50 steps
_WORST_LOSS = f32(5)  # of one row in a reported loss, or outliers would decide when to stop
_TINY = f32(1e-15)  # what is smaller becomes 0, before it reaches the slow subnormal numbers


class NetworkRows(NamedTuple):
    """``inputs`` (rows, columns + 1) ends with a column of ones; ``weights`` have a mean of 1."""

    inputs: Singles
    y: Ints
    weights: Singles


class _Net(NamedTuple):
    widths: Ints  # the inputs, then each layer's outputs
    starts: Ints  # where each layer begins in the weights
    batch: Singles  # (batch, inputs + 1)
    activations: Singles  # (layers, widest + 1, batch) each layer's outputs
    errors: Singles  # the loss's gradient in those
    scratch: Singles  # (2, batch)
    gradient: Singles
    moments: Singles  # (2, weights)


class Adam:
    """A network in training. What it gives out is a running average of its recent weights."""

    def __init__(self, widths: Sequence[int], batch_size: int, random: np.random.Generator) -> None:
        layers = []
        for n_in, n_out in pairwise(widths):
            bound = np.sqrt(6 / (n_in + n_out))  # Glorot's initialization
            layers.append(random.uniform(-bound, bound, n_out * (n_in + 1)))
        self.weights = np.concatenate(layers).astype(f32)
        self.average = self.weights.copy()
        self.steps = 0
        activations = np.ones((len(layers), max(widths[1:]) + 1, batch_size), f32)
        self._net = _Net(
            widths=np.array(widths, dtype=np.intp),
            starts=np.cumsum([0, *map(len, layers)]),
            batch=np.zeros((batch_size, widths[0] + 1), f32),
            activations=activations,
            errors=np.zeros_like(activations),
            scratch=np.zeros((2, batch_size), f32),
            gradient=np.zeros_like(self.weights),
            moments=np.zeros((2, len(self.weights)), f32),
        )

    def learn(self, rows: NetworkRows, order: Ints, rate: float, decay: float) -> float:
        """Take a step for each batch of these rows, and return their mean loss on the way."""
        loss = _pass(rows, order, self._net, self.weights, self.average, self.steps, rate, decay)
        self.steps += -(-len(order) // len(self._net.batch))
        return loss

    def loss(self, rows: NetworkRows, order: Ints) -> float:
        """The mean loss of the averaged weights on these rows."""
        return _pass(rows, order, self._net, self.average, self.average, 0, 0.0, 0.0)

    def layers(self) -> list[Floats]:
        """A copy of the averaged weights, layer by layer."""
        flat = np.split(self.average.astype(np.float64), self._net.starts[1:-1])
        return [part.reshape(n, -1) for part, n in zip(flat, self._net.widths[1:], strict=True)]


@helper(allocates=False)
def _score(
    rows: NetworkRows, chosen: Ints, outputs: Singles, errors: Singles, scratch: Singles
) -> float:
    """Return a batch's summed log-loss, and set its gradient in the outputs."""
    n_classes, size = outputs.shape
    top, total = scratch[0], scratch[1]
    for i in range(size):
        top[i], total[i] = outputs[0, i], 0
    for k in range(n_classes):
        for i in range(size):
            top[i] = outputs[k, i] if outputs[k, i] > top[i] else top[i]
    for k in range(n_classes):
        for i in range(size):
            errors[k, i] = exp(outputs[k, i] - top[i])
            total[i] += errors[k, i]
    loss = 0.0
    for i in range(len(chosen)):
        label, weight = rows.y[chosen[i]], rows.weights[chosen[i]]
        row_loss = np.log(total[i]) + top[i] - outputs[label, i]
        loss += weight * (_WORST_LOSS if row_loss > _WORST_LOSS else row_loss)
        errors[label, i] -= total[i]
        total[i] = weight / (total[i] * f32(size))
    for k in range(n_classes):
        for i in range(size):
            errors[k, i] *= total[i] if i < len(chosen) else f32(0)
    return loss


@helper(allocates=False)
def _step(
    net: _Net, weights: Singles, average: Singles, step: int, rate: float, decay: float
) -> None:
    gradient, means, squares = net.gradient, net.moments[0], net.moments[1]
    size = f32(rate * np.sqrt(1 - _BETA_2 ** float(step)) / (1 - _BETA_1 ** float(step)))
    blend = f32((1 - _AVERAGING) / (1 - _AVERAGING ** float(step)))
    for i in range(len(weights)):
        slope = gradient[i] + f32(decay) * weights[i]
        mean = means[i] + f32(1 - _BETA_1) * (slope - means[i])
        square = squares[i] + f32(1 - _BETA_2) * (slope * slope + _TINY - squares[i])
        weight = weights[i] - size * mean / np.sqrt(square)
        blended = average[i] + blend * (weight - average[i])
        squares[i] = square
        means[i] = mean if abs(mean) > _TINY else f32(0)
        weights[i] = weight if abs(weight) > _TINY else f32(0)
        average[i] = blended if abs(blended) > _TINY else f32(0)


@kernel()
def _pass(
    rows: NetworkRows,
    order: Ints,
    net: _Net,
    weights: Singles,
    average: Singles,
    step: int,
    rate: float,
    decay: float,
) -> float:
    """Return the rows' mean loss, and learn from them unless the rate is 0."""
    widths, batch, activations, errors = net.widths, net.batch, net.activations, net.errors
    starts, size, last = net.starts, len(batch), len(widths) - 2
    loss = weight = 0.0
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        for i in range(len(chosen)):
            row = np.uint64(chosen[i])
            weight += rows.weights[row]
            for j in range(batch.shape[1]):
                batch[i, j] = rows.inputs[row, j]

        for depth in range(last + 1):
            shape = widths[depth + 1], widths[depth] + 1
            layer = weights[starts[depth] : starts[depth + 1]].reshape(shape)
            outputs = activations[depth][: shape[0]]
            if depth:
                np.dot(layer, activations[depth - 1][: shape[1]], outputs)
            else:
                np.dot(layer, batch.T, outputs)
            if depth == last:
                loss += _score(rows, chosen, outputs, errors[last], net.scratch)
                break
            for unit in range(shape[0]):
                for i in range(size):
                    outputs[unit, i] = outputs[unit, i] if outputs[unit, i] > 0 else f32(0)
        if rate == 0:
            continue

        for depth in range(last, -1, -1):
            shape, first, end = (
                (widths[depth + 1], widths[depth] + 1),
                starts[depth],
                starts[depth + 1],
            )
            error, gradient = errors[depth][: shape[0]], net.gradient[first:end].reshape(shape)
            if not depth:
                np.dot(error, batch, gradient)
                break
            below, back = activations[depth - 1][: shape[1]], errors[depth - 1][: shape[1]]
            np.dot(error, below.T, gradient)
            np.dot(weights[first:end].reshape(shape).T, error, back)
            for unit in range(widths[depth]):
                for i in range(size):
                    back[unit, i] *= f32(below[unit, i] > 0)
        step += 1
        _step(net, weights, average, step, rate, decay)
    return loss / weight
