"""A list while it is searched: its tests are sets of bins, and have no thresholds yet."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from gridsift.core.types import Ints, Mask
from gridsift.learners.rules.quantities import Quantity

Passing = Sequence[Sequence[Mask]]
"""For each rule, the rows that pass each of its tests."""


class BinTest(NamedTuple):
    """A quantity, and as bits those of its bins that pass."""

    quantity: Quantity
    bins: int

    @property
    def passes_low(self) -> bool:
        """Whether a numeric test is ``<=`` and not ``>``."""
        return bool(self.bins & 1)


class DraftRule(NamedTuple):
    label: int
    tests: tuple[BinTest, ...] = ()


class Draft(NamedTuple):
    """Rules with the ELSE last, and the weight that they answer rightly less their price."""

    rules: Sequence[DraftRule]
    merit: float = -np.inf

    @property
    def tests(self) -> list[BinTest]:
        return [test for rule in self.rules for test in rule.tests]

    @property
    def quantities(self) -> list[Quantity]:
        return list(dict.fromkeys(test.quantity for test in self.tests))

    @property
    def sums(self) -> list[Quantity]:
        return [quantity for quantity in self.quantities if quantity.is_sum]

    @property
    def ratios(self) -> list[Quantity]:
        return [quantity for quantity in self.quantities if quantity.quotient]

    def without_ratios(self) -> "Draft":
        """With only the other tests, and only the rules that have some."""
        rules = [
            rule._replace(tests=tuple(test for test in rule.tests if not test.quantity.quotient))
            for rule in self.rules
        ]
        return Draft([*(rule for rule in rules if rule.tests), rules[-1]])

    def answers(self, passing: Passing, rows: Ints, first: int = 0) -> Ints:
        """What the rules from the ``first`` on answer for some rows."""
        found = np.full(len(rows), self.rules[-1].label)
        for r in reversed(range(first, len(self.rules) - 1)):
            found[reduce(np.logical_and, passing[r])[rows]] = self.rules[r].label
        return found


def deciding(passing: Passing, r: int, k: int) -> Ints:
    """The rows that rule ``r`` takes if they pass its test ``k``."""
    rows = np.ones_like(passing[r][k])
    for tests in passing[:r]:
        rows &= ~reduce(np.logical_and, tests)
    for test in (*passing[r][:k], *passing[r][k + 1 :]):
        rows &= test
    return np.flatnonzero(rows)
