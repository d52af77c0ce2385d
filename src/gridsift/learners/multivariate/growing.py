"""Choosing a first test for a leaf."""

import numpy as np

from gridsift.learners.multivariate import kernels
from gridsift.learners.multivariate.knobs import K
from gridsift.learners.multivariate.nodes import Fork, Subset, Sum

POOL = 32


class View:
    def __init__(self, sample, rows, y, weights, n_classes):
        self.sample, self.rows, self.y, self.weights, self.n_classes = (
            sample,
            rows,
            y,
            weights,
            n_classes,
        )
        cells = np.ascontiguousarray(sample.Z[rows].T)
        self.numeric, self.nominal = (
            (sample.n_values == 0).nonzero()[0],
            sample.n_values.nonzero()[0],
        )
        self.codes = cells[self.nominal]
        values = cells[self.numeric]
        lacking = np.isnan(values)
        self.lacking = lacking @ weights if lacking.any() else np.zeros(len(values))
        first = np.sort(values[:, :: 1 + len(rows) // 256], axis=1)
        known = (first == first).sum(axis=1)
        low, center, high = np.nan_to_num(
            first[np.arange(len(first)), (np.outer([0.16, 0.5, 0.84], known)).astype(int)]
        )
        values -= center[:, None]
        spread = (high - low) / 2
        if (flat := spread == 0).any():
            apart = np.nan_to_num(np.abs(values[flat]))
            spread[flat] = apart.sum(axis=1) / (apart > 0).sum(axis=1).clip(1) / 2
        inverse = 1 / np.where(spread > 1e-12, spread, 1)
        self.values = values * inverse[:, None]
        self.gains, self.cuts = self.best_cuts(self.values)
        self.places = np.sort(np.argsort(-self.gains, kind="stable")[:POOL])
        terms = np.array([center, inverse, 0 * center], dtype=np.float64).take(self.places, axis=1)
        self.blank = Sum(self.numeric[self.places], terms, 0.0)

    def best_cuts(self, values):
        return kernels.best_cuts(values, self.y, self.weights, self.n_classes)

    def single(self):
        if not self.gains.any():
            return []
        best = self.gains[self.places].argmax()
        j = self.places[best]
        sharp = 4.0
        return [
            (
                self.gains[j],
                self.blank.with_weights(sharp * (self.places == j), -sharp * self.cuts[j]),
            )
        ]

    def subset(self, wish):
        if not len(self.nominal):
            return []
        sizes = self.sample.n_values[self.nominal]
        starts = np.r_[0, sizes.cumsum()]
        slots = np.where(np.isnan(self.codes), starts[-1], self.codes + starts[:-1, None]).astype(
            np.intp
        )
        totals, wishes = (
            np.bincount(slots.ravel(), np.tile(w, len(slots)), starts[-1] + 1)
            for w in (self.weights, self.weights * wish)
        )
        means = (
            (wishes + wish @ self.weights / self.weights.sum() * 1e-3) / (totals + 1e-3)
        ).astype(np.float32)
        means[-1] = np.nan
        gains, cuts = self.best_cuts(means[slots])
        extra = (np.add.reduceat(totals[:-1] > 0, starts[:-1], dtype=int) - 2).clip(0)
        scores = np.where(gains > 0, gains - 0.7 * extra, -np.inf)
        j = scores.argmax()
        if not gains[j]:
            return []
        return [
            (
                scores[j],
                Subset(
                    int(self.nominal[j]),
                    means[starts[j] : starts[j + 1]] > cuts[j],
                    1 + extra[j] / 2,
                ),
            )
        ]

    def scored(self, sums):
        if not sums:
            return []
        Z = self.sample.Z
        norms = [np.sqrt(s.terms[2] @ s.terms[2]) for s in sums]
        values = np.array(
            [s.values(Z, self.rows) / n for s, n in zip(sums, norms)], dtype=np.float32
        )
        gains, cuts = self.best_cuts(values)
        return [
            (g - K.gterm * (s.size - 1), s.with_weights(s.terms[2], s.bias - c * n))
            for s, n, g, c in zip(sums, norms, gains, cuts)
            if g
        ]


def grow(fit, node, rows, weights, depth):
    sample = fit.sample
    node.counts = sample.counts(rows, weights)
    if not node.children:
        if depth == 0 or node.errors <= fit.price:
            return
        _split(fit, node, *sample.thinned(rows, weights, K.sample))
        depth -= 1
    if node.children:
        for child, r, w in list(node.divide(sample.Z, rows, weights)):
            grow(fit, child, r, w, depth)


def _split(fit, node, rows, weights):
    sample = fit.sample
    y = sample.y[rows]
    weights = weights * min(1, len(rows) / weights.sum())
    view = View(sample, rows, y, weights, sample.n_classes)
    tests = view.single()
    prices = K.term * fit.dearness[view.blank.pool] + 0.3 * view.lacking[view.places]
    U = np.nan_to_num(view.values[view.places]).clip(-3, 3)
    counts = np.bincount(y, weights, sample.n_classes)
    wishes = _groupings(U, y, weights, counts, tests and tests[0][1].margins(sample.Z, rows) > 0)
    sums = []
    if fit.max_terms > 1 and len(U) > 1:
        centered = (U - (U @ weights / weights.sum())[:, None]) * np.sqrt(weights)
        axes = np.linalg.eigh(centered @ centered.T)[1].T[::-1][: K.pcs if fit.supervised else 6]
        for axis in axes:
            axis[np.argsort(-np.abs(axis))[fit.max_terms :]] = 0
            axis[np.abs(axis) < 0.2 * np.abs(axis).max()] = 0
            sums.append(view.blank.with_weights(4 * axis, 0))
        for wish in wishes if fit.supervised else []:
            test, care = view.blank, wish[y] * weights
            for _ in range(K.gsteps):
                lines = np.vstack([test.damped(sample.Z, rows), care])
                keep = ((lines[0] * np.sign(care) < 6) & (care != 0)).nonzero()[0]
                test = test.improved(
                    sample.Z,
                    rows[keep],
                    lines.take(keep, axis=1),
                    prices * K.gterm / K.term,
                    K.gridge,
                    fit.max_terms,
                )
            if test.size:
                sums.append(test)
    tests += view.scored(sums)
    for wish in wishes:
        tests += view.subset(wish[y])
    if not tests:
        return
    gain, test = max(tests, key=lambda pair: pair[0])
    if gain < K.gcost:
        return
    margins = test.margins(sample.Z, rows)
    node.test, node.prices = test, prices
    node.children = tuple(
        Fork(sample.counts(rows, weights * side)) for side in (margins <= 0, margins > 0)
    )


def _groupings(U, y, weights, counts, right):
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    classes = np.arange(len(counts))
    wishes = [np.where(classes == k, 1.0, -1.0) for k in order[: 1 if len(order) == 2 else K.first]]
    if len(order) > 2:
        wishes.append(1.0 * (classes == order[0]) - (classes == order[1]))
        if len(U):
            wishes.append(
                np.where(np.bincount(y, weights * right, len(counts)) > counts / 2, 1.0, -1.0)
                if len(right)
                else wishes[0]
            )
            means = ((U * weights) @ (y[:, None] == classes)) / counts.clip(1e-9)
            means -= (means @ counts / counts.sum())[:, None]
            wishes.append(
                np.sign(np.linalg.svd(means * np.sqrt(counts), full_matrices=False)[2][0])
            )
    distinct = {
        tuple(wish[order] * (wish[order[0]] or 1)): wish
        for wish in wishes
        if np.ptp(wish[order]) == 2
    }
    return list(distinct.values())
