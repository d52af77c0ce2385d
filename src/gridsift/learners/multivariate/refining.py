"""Improving all tests together."""

import numpy as np

from gridsift.learners.multivariate.knobs import K
from gridsift.learners.multivariate.nodes import Sum


def refine(fit, root, floors):
    sample = fit.sample
    rows = np.arange(len(sample.y))
    chances = np.full(len(rows), 0.7)
    for floor in floors:
        chances = _visit(fit, root, rows, np.ones(len(rows)), chances, floor)


def _shares(node):
    counts = (node.counts + 0.1) ** (1 if node.children else K.leafpow)
    return counts / counts.sum()


def _visit(fit, node, rows, reach, chances, floor):
    sample = fit.sample
    y, weights = sample.y[rows], sample.weights[rows] * reach
    if not node.children:
        node.counts = np.bincount(y, weights * reach**K.hard, sample.n_classes)
        return _shares(node)[y]
    test = node.test
    lines = (
        test.damped(sample.Z, rows) if isinstance(test, Sum) else test.margins(sample.Z, rows)[None]
    )
    right = 0.5 + 0.5 * np.tanh(lines[0] / 2)
    if (lacking := np.isnan(right)).any():
        right[lacking] = node.right_share
    below = []
    for child, part in zip(node.children, (1 - right, right)):
        onward = reach * part
        going = (onward > K.eps).nonzero()[0]
        values = _shares(child)[y]
        values[going] = _visit(fit, child, rows[going], onward[going], chances, floor)
        below.append(values)
    node.counts = node.children[0].counts + node.children[1].counts
    gain = below[1] - below[0]
    value = below[0] + right * gain
    if isinstance(test, Sum):
        total = reach * value + (1 - reach) * chances[rows]
        agree = np.where(gain > 0, right, 1 - right)
        care = weights * gain * agree * (1 + floor) / (total + floor)
        keep = ((np.abs(care) * (1 - agree) > 0.002) & ~lacking).nonzero()[0]
        if len(keep) > 1:
            lines = np.vstack([lines.take(keep, axis=1), care[keep]])
            node.test = test.improved(
                sample.Z, rows[keep], lines, node.prices, K.ridge, fit.max_terms
            )
    return value
