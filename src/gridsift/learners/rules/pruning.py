"""Dropping the conditions that gain rows only by chance.

The search counts errors, at one price everywhere. But where classes are mixed half and half, chance
alone lets a condition put many rows right. Such a condition hardly changes the rules' class shares.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
from scipy.special import xlogy

from gridsift.core.types import Floats, Ints, Mask
from gridsift.learners.rules.drafts import BinTest, Draft, DraftRule
from gridsift.learners.rules.search import Search

_PATIENCE = 1.5  # in conditions: chance rules prop each other up, so the first to go may cost

Tests = Sequence[tuple[BinTest, ...]]
"""Each rule's tests, without the ELSE."""
Passes = dict[BinTest, Mask]
_ALL = slice(None)


def pruned(search: Search, draft: Draft, nats: float) -> Draft:
    """Drop tests and rules while each condition adds less than ``nats`` to the log-likelihood."""
    passes = {test: search.passes(test) for test in draft.tests}

    def length(rules: Tests, counts: Floats) -> float:
        return round(_misfit(counts) / nats + sum(map(len, rules)), 6)

    rules: Tests = [rule.tests for rule in draft.rules[:-1]]
    best = rules
    now = least = length(rules, _counts(search, _answering(search, rules, passes)[0], len(rules)))
    while rules and now < least + _PATIENCE:
        tried = ((length(*each), each[0]) for each in _shorter(search, rules, passes))
        now, rules = min(tried, key=lambda each: each[0])
        if now <= least:
            least, best = now, rules
    labels = _counts(search, _answering(search, best, passes)[0], len(best)).argmax(axis=1).tolist()
    return Draft([DraftRule(*rule) for rule in zip(labels, [*best, ()], strict=True)])


def misfit(search: Search, draft: Draft, n_rows: int) -> float:
    """Minus the log-likelihood of the first rows' classes, by the class shares of their rules."""
    rules = [rule.tests for rule in draft.rules[:-1]]
    first, _ = _answering(search, rules, {test: search.passes(test) for test in draft.tests})
    return _misfit(_counts(search, first, len(rules), slice(n_rows)))


def _misfit(counts: Floats) -> float:
    totals = counts.sum(axis=1)
    return float(xlogy(totals, totals).sum() - xlogy(counts, counts).sum())


def _shorter(search: Search, rules: Tests, passes: Passes) -> Iterator[tuple[Tests, Floats]]:
    """The list without all that follows a rule, without one rule, or without one test.

    Each comes with its `_counts`, for which only the rows that go to another rule are read.
    """
    n, (first, second) = len(rules), _answering(search, rules, passes)
    counts = _counts(search, first, n)
    for r, tests in enumerate(rules):
        yield rules[:r], np.vstack([counts[:r], counts[r:].sum(axis=0)])
        without = counts + _counts(search, second, n, np.flatnonzero(first == r))
        without[r] = 0
        yield [*rules[:r], *rules[r + 1 :]], without
        later = first > r
        for k in range(len(tests) if len(tests) > 1 else 0):
            rest = tests[:k] + tests[k + 1 :]
            rows = reduce(np.logical_and, map(passes.__getitem__, rest), later)
            moved = _counts(search, first, n, np.flatnonzero(rows))
            moved[r] = -moved.sum(axis=0)
            yield [*rules[:r], rest, *rules[r + 1 :]], np.maximum(counts - moved, 0)


def _answering(search: Search, rules: Tests, passes: Passes) -> tuple[Ints, Ints]:
    """The numbers of the first and the second rule that hold for each row."""
    first, second = np.full((2, len(search.weights)), len(rules))
    for r in reversed(range(len(rules))):
        rows = np.flatnonzero(reduce(np.logical_and, map(passes.__getitem__, rules[r])))
        second[rows], first[rows] = first[rows], r
    return first, second


def _counts(search: Search, numbers: Ints, n_rules: int, rows: Ints | slice = _ALL) -> Floats:
    """The weight of each class that these rows bring to each rule, and last to the ELSE."""
    n_classes = search.rows.n_classes
    cells = numbers[rows] * n_classes + search.rows.y[rows]
    counts = np.bincount(cells, search.weights[rows], (n_rules + 1) * n_classes)
    return counts.reshape(-1, n_classes).astype(np.float64)
