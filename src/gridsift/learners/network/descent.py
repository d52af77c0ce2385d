"""One pass of mini-batch Adam over the rows, in float32.

A layer's weights are (inputs + 1) x outputs: the last input is always 1, and carries the bias.
Signals are batch x units, so that every loop runs along the units, on lanes. A library's matrix
product would spend longer on packing matrices this small than on multiplying them. All matrices
lie in one *memory*, each filled up with zeros to whole lanes.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from gridsift.core.compiled import helper, kernel
from gridsift.core.lanes import (
    LANES,
    count_from,
    load,
    multiply_add,
    spread,
    store,
    sum_of,
    where,
)
from gridsift.core.types import Floats, Ints, Singles
from gridsift.learners.exponential import exp, log
from gridsift.learners.records import Records, record_type

_BETA_1, _BETA_2 = 0.9, 0.999  # Adam's published defaults
_AVERAGING = 0.98  # the stored weights are an average over about 50 steps
_WORST_LOSS = f32(5)  # of one row in a reported loss, or outliers would decide when to stop
_TINY = f32(1e-15)  # what is smaller becomes 0, before it reaches the slow subnormal numbers
_AT_ONCE = 6  # lines of a product: so many sums keep the processor busy, and fit its registers

# The memory begins with these, each as long as all weights. ``_TURNED`` has them transposed.
_WEIGHTS, _AVERAGE, _GRADIENT, _MEANS, _SQUARES, _TURNED = range(6)

_LEVEL = record_type(
    width=int,  # its units
    stride=int,  # of its signals and errors
    signals=int,  # where they begin in the memory
    errors=int,  # the loss's gradient in the signals
    weights=int,  # where those that lead here begin among all weights, with a stride of ``span``
    span=int,  # the width in whole lanes
)
"""The inputs, or a layer's outputs."""


class NetworkRows(NamedTuple):
    """``inputs`` (rows, columns + 1) ends with a column of ones; ``weights`` have a mean of 1."""

    inputs: Singles
    y: Ints
    weights: Singles


class Adam:
    """A network in training. What it gives out is a running average of its recent weights."""

    def __init__(self, widths: Sequence[int], batch_size: int, random: np.random.Generator) -> None:
        self._levels = levels = np.zeros(len(widths), _LEVEL)
        levels["width"] = widths
        levels["span"], levels["stride"] = (_filled(levels["width"] + n, LANES) for n in (0, 1))
        lines = _filled(levels["width"][:-1] + 1, _AT_ONCE)  # or as many as turning them needs
        ends = np.cumsum(np.maximum(lines, levels["span"][:-1]) * levels["span"][1:])
        levels["weights"][2:], self._n_weights = ends[:-1], int(ends[-1])
        sizes = _filled(batch_size, _AT_ONCE) * levels["stride"]
        levels["signals"] = (_TURNED + 1) * self._n_weights + sizes.cumsum() - sizes
        levels["errors"] = levels["signals"] + sizes.sum()
        self._memory = np.zeros(levels["errors"][-1] + sizes[-1], f32)
        self._by_class = np.zeros((widths[-1] + 2, _filled(batch_size, LANES)), f32)
        self._batch_size, self._steps = batch_size, 0
        for weights, average in zip(self._views(_WEIGHTS), self._views(_AVERAGE), strict=True):
            bound = np.sqrt(6 / (sum(weights.shape) - 1))  # Glorot's initialization
            weights[:] = average[:] = random.uniform(-bound, bound, weights.shape)

    def learn(self, rows: NetworkRows, order: Ints, rate: float, decay: float) -> float:
        """Take a step for each batch of these rows, and return their mean loss on the way."""
        loss = self._run(rows, order, rate, decay)
        self._steps += -(-len(order) // self._batch_size)
        return loss

    def loss(self, rows: NetworkRows, order: Ints) -> float:
        """The mean loss of the averaged weights on these rows."""
        return self._run(rows, order, 0.0, 0.0)

    def layers(self) -> list[Floats]:
        """A copy of the averaged weights: for each layer, outputs x (inputs + 1)."""
        return [view.astype(np.float64) for view in self._views(_AVERAGE)]

    def _views(self, part: int) -> list[Singles]:
        views = []
        for below, above in pairwise(self._levels):
            start, shape = part * self._n_weights + above["weights"], (-1, above["span"])
            lines = self._memory[start : start + (below["width"] + 1) * above["span"]]
            views.append(lines.reshape(shape)[:, : above["width"]].T)
        return views

    def _run(self, rows: NetworkRows, order: Ints, rate: float, decay: float) -> float:
        return _pass(
            rows.inputs, rows.y, rows.weights, order, self._memory, self._levels, self._by_class,
            self._n_weights, self._batch_size, self._steps, rate, decay,
        )  # fmt: skip


def _filled(size: Any, unit: int) -> Any:
    return -(-size // unit) * unit


@kernel(allocates=False)
def _pass(
    inputs: Singles, y: Ints, weights: Singles, order: Ints, memory: Singles, levels: Records,
    by_class: Singles, n_weights: int, size: int, step: int, rate: float, decay: float,
) -> float:  # fmt: skip
    """Return the rows' mean loss, and learn from them. At a rate of 0, try the averaged weights."""
    first, last, one = levels[0], levels[len(levels) - 1], np.intp(1)
    used = (_WEIGHTS if rate else _AVERAGE) * n_weights
    loss = total_weight = 0.0
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        n = len(chosen)
        for i, row in enumerate(chosen):
            line, source = memory[first["signals"] + i * first["stride"] :], inputs[u64(row)]
            for j in range(len(source)):
                line[j] = source[j]
            by_class[-2, i], by_class[-1, i] = y[u64(row)], weights[u64(row)]
            total_weight += weights[u64(row)]
        for depth in range(1, len(levels)):
            below, here = levels[depth - 1], levels[depth]
            signals = below["signals"], below["stride"], one
            right, out = (used + here["weights"], here["span"]), (here["signals"], here["stride"])
            _multiply(memory, signals, right, out, n, below["width"] + 1, here["span"])
            for i in range(n if depth < len(levels) - 1 else 0):
                begin = here["signals"] + i * here["stride"]
                for at in range(begin, begin + here["span"], LANES):
                    store(memory, at, where(load(memory, at) > 0, load(memory, at), 0))
                memory[u64(begin + here["width"])] = 1
        loss += _score(memory, last, by_class, n, size)
        if rate == 0:
            continue

        for depth in range(len(levels) - 1, 0, -1):
            below, here = levels[depth - 1], levels[depth]
            signals = below["signals"], one, below["stride"]
            right = here["errors"], here["stride"]
            out = _GRADIENT * n_weights + here["weights"], here["span"]
            _multiply(memory, signals, right, out, below["width"] + 1, n, here["span"])
            if depth == 1:
                break
            turned = _TURNED * n_weights + here["weights"]
            for k in range(here["width"]):
                for j in range(below["width"]):
                    weight = memory[u64(here["weights"] + j * here["span"] + k)]
                    memory[u64(turned + k * below["span"] + j)] = weight
            errors, out = (here["errors"], here["stride"], one), (below["errors"], below["stride"])
            _multiply(memory, errors, (turned, below["span"]), out, n, here["width"], below["span"])
            for at in range(0, n * below["stride"], LANES):
                active, error = load(memory, below["signals"] + at) > 0, below["errors"] + at
                store(memory, error, where(active, load(memory, error), 0))
        step += 1
        _step(memory, n_weights, step, rate, decay)
    return loss / total_weight


@helper(allocates=False)
def _multiply(
    memory: Singles, left: tuple[Any, Any, Any], right: tuple[Any, Any], out: tuple[Any, Any],
    n_lines: int, n_terms: int, span: int,
) -> None:  # fmt: skip
    """``out = left @ right``. Each is a start and a stride, and ``left`` has one for each axis."""
    start, down, across = left
    for line in range(0, n_lines, _AT_ONCE):
        for column in range(0, span, LANES):
            a = b = c = d = e = f = spread(0.0)
            for term in range(n_terms):
                at = start + line * down + term * across
                lanes = load(memory, right[0] + term * right[1] + column)
                a = multiply_add(lanes, memory[u64(at)], a)
                b = multiply_add(lanes, memory[u64(at + down)], b)
                c = multiply_add(lanes, memory[u64(at + 2 * down)], c)
                d = multiply_add(lanes, memory[u64(at + 3 * down)], d)
                e = multiply_add(lanes, memory[u64(at + 4 * down)], e)
                f = multiply_add(lanes, memory[u64(at + 5 * down)], f)
            at = out[0] + line * out[1] + column
            for k, sums in enumerate((a, b, c, d, e, f)):
                store(memory, at + k * out[1], sums)


@helper(allocates=False)
def _score(memory: Singles, level: Any, by_class: Singles, n: int, size: int) -> float:
    """Return the summed log-loss of ``n`` rows, and set the errors of their outputs.

    Classes are few, so here the lanes are rows. ``by_class`` has a line to work in for each class,
    and then the rows' labels and weights.
    """
    n_classes, stride, loss = level["width"], by_class.shape[1], 0.0
    for i in range(n):
        for k in range(n_classes):
            by_class[k, i] = memory[u64(level["signals"] + i * level["stride"] + k)]
    for i in range(0, n, LANES):
        label = load(by_class, n_classes * stride + i)
        weight = where(count_from(i) < n, load(by_class, (n_classes + 1) * stride + i), 0)
        top, own, total = spread(-np.inf), spread(0.0), spread(0.0)
        for k in range(n_classes):
            output = load(by_class, k * stride + i)
            top, own = where(output > top, output, top), where(label == k, output, own)
        for k in range(n_classes):
            odds = exp(load(by_class, k * stride + i) - top)
            store(by_class, k * stride + i, odds)
            total = total + odds
        losses = log(total) + top - own
        loss += sum_of(weight * where(losses > _WORST_LOSS, spread(_WORST_LOSS), losses))
        for k in range(n_classes):
            share = load(by_class, k * stride + i) / total
            store(by_class, k * stride + i, where(label == k, share - 1, share) * weight / size)
    for i in range(n):
        for k in range(n_classes):
            memory[u64(level["errors"] + i * level["stride"] + k)] = by_class[k, i]
    return loss


@helper(allocates=False)
def _step(memory: Singles, n: int, step: int, rate: float, decay: float) -> None:
    weights, average = memory[_WEIGHTS * n :], memory[_AVERAGE * n :]
    gradient, means, squares = memory[_GRADIENT * n :], memory[_MEANS * n :], memory[_SQUARES * n :]
    size = f32(rate * math.sqrt(1 - _BETA_2 ** float(step)) / (1 - _BETA_1 ** float(step)))
    blend = f32((1 - _AVERAGING) / (1 - _AVERAGING ** float(step)))
    for i in range(n):
        slope = gradient[i] + f32(decay) * weights[i]
        mean = means[i] + f32(1 - _BETA_1) * (slope - means[i])
        square = squares[i] + f32(1 - _BETA_2) * (slope * slope + _TINY - squares[i])
        weight = weights[i] - size * mean / math.sqrt(square)
        blended = average[i] + blend * (weight - average[i])
        squares[i] = square
        means[i] = mean if abs(mean) > _TINY else f32(0)
        weights[i] = weight if abs(weight) > _TINY else f32(0)
        average[i] = blended if abs(blended) > _TINY else f32(0)
