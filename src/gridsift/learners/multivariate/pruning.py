"""Removing what does not pay."""

import numpy as np

from gridsift.learners.multivariate.growing import View
from gridsift.learners.multivariate.knobs import K
from gridsift.learners.multivariate.nodes import Fork, Sum


def _mistakes(sample, node, rows):
    if not node.children:
        return (sample.y[rows] != node.counts.argmax()).astype(np.float64)
    right, wrong = node.sides(sample.Z, rows), np.zeros(len(rows))
    for child, parts in zip(node.children, (1 - right, right)):
        going = (parts > 0).nonzero()[0]
        if len(going):
            wrong[going] += parts[going] * _mistakes(sample, child, rows[going])
    return wrong


def _size(test):
    return 1 + K.tp * (test.size - 1)


def prune(fit, node, rows, weights, price, polish=False):
    """Returns each row's mistake, and the size."""
    sample = fit.sample
    node.counts = sample.counts(rows, weights)
    if node.children and node.errors > price:
        right = node.sides(sample.Z, rows)
        wrongs, sizes = [], []
        for child, parts in zip(node.children, (1 - right, right)):
            going, others = (parts > 0).nonzero()[0], (parts == 0).nonzero()[0]
            wrong = np.empty(len(rows))
            wrong[going], size = prune(
                fit, child, rows[going], (weights * parts)[going], price, polish
            )
            wrong[others] = _mistakes(sample, child, rows[others])
            wrongs.append(wrong)
            sizes.append(size)
        gain = wrongs[0] - wrongs[1]
        if polish and (care := gain.nonzero()[0]).size > 1:
            _polish(fit, node, rows[care], (gain * weights)[care], price)
            right = node.sides(sample.Z, rows)
        wrongs.append(wrongs[0] - right * gain)
        sizes.append(sum(sizes) + _size(node.test))
        costs = [weights @ wrong + price * size for wrong, size in zip(wrongs, sizes)]
        best = int(np.argmin(costs))
        if costs[best] < node.errors - 1e-9:
            if best == 2:
                return wrongs[2], sizes[2]
            node.become(node.children[best])
            return prune(fit, node, rows, weights, price)
    node.become(Fork(node.counts))
    return _mistakes(sample, node, rows), 0.0


def _recut(test, Z, rows, gain):
    values = test.values(Z, rows)
    order = np.argsort(values)[: np.count_nonzero(values == values)]
    values, lost = values[order], gain[order].cumsum()[:-1]
    places = (values[1:] > values[:-1]).nonzero()[0]
    if not len(places):
        return test
    cuts = values[places] + 0.5001 * (values[places + 1] - values[places])
    best = np.argmin(lost[places] + 1e-6 * np.abs(np.tanh(cuts)))
    return test.with_weights(test.terms[2], test.bias - cuts[best])


def _polish(fit, node, rows, gain, price):
    sample = fit.sample
    options = [(node.test, 0.0)]
    if isinstance(node.test, Sum):
        options.append(
            (
                _recut(node.test, sample.Z, rows, gain),
                K.polish * price if node.test.size > 1 else -1e-6,
            )
        )
    step = 1 + len(rows) // 2048
    view = View(
        sample, rows[::step].copy(), (gain[::step] > 0).astype(np.intp), np.abs(gain[::step]), 2
    )
    for _, test in view.single():
        if gain @ np.nan_to_num(test.values(sample.Z, rows) > 0) < gain @ (
            test.values(sample.Z, rows) <= 0
        ):
            test = test.with_weights(-test.terms[2], -test.bias)
        options.append((_recut(test, sample.Z, rows, gain), K.single * price))
    options += [(test, K.single * price) for _, test in view.subset(np.sign(gain[::step]))]
    costs = []
    for test, toll in options:
        node.test = test
        costs.append(price * _size(test) + toll - gain @ node.sides(sample.Z, rows))
    best = int(np.argmin(costs))
    node.test = options[best][0]
    if isinstance(node.test, Sum) and best and node.test.pool is view.blank.pool:
        node.prices = K.term * fit.dearness[view.blank.pool] + 0.3 * view.lacking[view.places]
