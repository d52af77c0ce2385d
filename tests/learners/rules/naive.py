"""Slow and obvious twins of the rule list's kernels."""

from itertools import combinations, product

import numpy as np


def answers(rules, bins):
    """``rules`` are (label, [(quantity, bins as bits)]), and ``bins`` are by quantity."""
    n_rows = len(next(iter(bins.values())))
    return np.array(
        [
            next(
                label
                for label, tests in rules
                if all(passing >> int(bins[quantity][row]) & 1 for quantity, passing in tests)
            )
            for row in range(n_rows)
        ]
    )


def cost(rules, n_values):
    """``n_values`` has the number of bins of each nominal quantity."""
    tests = [test for _, tests in rules for test in tests]
    total = sum(0.2 * len(q.columns) for q in {q for q, _ in tests} if q.is_sum)
    for quantity, passing in tests:
        total += 1.4 if quantity.quotient else 1
        if quantity in n_values:
            named = min(passing.bit_count(), n_values[quantity] - passing.bit_count())
            total += np.log(n_values[quantity]) / np.log(20) * (named - 1)
    return total


def merit(rules, bins, n_values, y, weights, price):
    return weights @ (answers(rules, bins) == y) - price * cost(rules, n_values)


def all_tests(n_bins, nominal):
    everything = (1 << n_bins) - 1
    if nominal:
        return list(range(1, everything))
    lower = [(2 << cut) - 1 for cut in range(n_bins - 1)]
    return lower + [everything - bins for bins in lower]


def best_merit(bins, n_values, y, weights, price):
    """Of all lists with at most two conditions."""
    tests = [(q, each) for q in bins for each in all_tests(int(bins[q].max()) + 1, q in n_values)]
    passes = {
        test: np.array([test[1] >> int(b) & 1 for b in bins[test[0]]], bool) for test in tests
    }

    def right(*parts):
        return sum(np.bincount(y[part], weights[part], 1).max() for part in parts)

    merits = [right(np.ones(len(y), bool))]
    for a, b in product(tests, tests):
        p, q = passes[a], passes[b]
        merits.append(right(p, ~p) - price * cost([(0, [a])], n_values))
        two = max(right(p & q, ~(p & q)), right(p, ~p & q, ~p & ~q))
        merits.append(two - price * cost([(0, [a, b])], n_values))
    return max(merits)


def pruned(rules, bins, y, weights, nats):
    """``rules`` are each rule's tests, without the ELSE."""

    def length(rules):
        numbers = answers([*enumerate(rules), (len(rules), ())], bins)
        cells = np.zeros((len(rules) + 1, y.max() + 1))
        np.add.at(cells, (numbers, y), weights)
        likelihood = weights @ np.log(cells[numbers, y] / cells.sum(axis=1)[numbers])
        return round(sum(map(len, rules)) - likelihood / nats, 6)

    def shorter(rules):
        for r, tests in enumerate(rules):
            yield rules[:r]
            for kept in [(), *combinations(tests, len(tests) - 1)]:
                yield rules[:r] + [kept] * bool(kept) + rules[r + 1 :]

    best = rules
    while rules and length(rules) < length(best) + 1.5:
        rules = min(shorter(rules), key=length)
        best = min(rules, best, key=length)
    return best
