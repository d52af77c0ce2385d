"""The arrays that the search's kernels read and write.

A set of rows is a line of 64-bit words. A list is a table of whole numbers with a line for each
rule: its class, its number of tests, and then each test's quantity and the bins that pass it, as
bits. The list ends at the first rule that has no tests, which is the ELSE.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gridsift.core.types import Ints

Bins = NDArray[np.uint8]
Words = NDArray[np.uint64]
Table = NDArray[np.int64]
Kinds = NDArray[np.void]

BINS = 63
"""The most bins of a quantity, so that a set of them is a positive number."""
CLASS, LENGTH, TESTS = 0, 1, 2
"""Places in a rule's line."""
TRIED = 5
"""The quantities that are tried for each new test."""
KIND = np.dtype([("n_bins", "i8"), ("cost", "f8"), ("value_cost", "f8"), ("fee", "f8")])
"""Of a quantity: its bins, and what it costs in plain conditions.

Each test has the ``cost``, and each further value in a nominal set the ``value_cost``, which is 0
where the bins have an order. A named sum has its ``fee`` once, for its definition.
"""


class Board(NamedTuple):
    """What a list is scored on.

    Attributes
    ----------
    bins : (quantities, rows)
    below : (quantities, BINS + 1, words) the rows in the bins below each one.
    kinds : (quantities,) of `KIND`.
    draws : quantities in a random order. The promising ones are there more often.
    y, weights : (rows,) The weights are whole numbers, which add faster, and exactly.
    classes : (classes, words) the rows of each class.
    """

    bins: Bins
    below: Words
    kinds: Kinds
    draws: Ints
    y: Ints
    weights: Table
    classes: Words


class Limits(NamedTuple):
    """The most conditions, rules and named sums of a list, and the price of a condition."""

    conditions: int
    rules: int
    sums: int
    price: float


class Work(NamedTuple):
    """Room for one search.

    Attributes
    ----------
    covers : (rules, words) the rows that pass each rule of the present list.
    right, without : the rows that this list answers rightly, and would without the rule in hand.
    reaching : the rows that reach the rule in hand, and then those of them that pass it.
    won, lost : the rows that it puts right, and wrong.
    ideal : the rows that would be right if it lost none.
    rule : the rule in hand.
    tried, tally : the quantities for its next test, and for each what 64 bins would gain.
    named : the sums of a list.
    state : (1,) of the random numbers.
    """

    covers: Words
    right: Words
    without: Words
    reaching: Words
    won: Words
    lost: Words
    ideal: Words
    rule: Table
    tried: Table
    tally: Table
    named: Table
    state: Words

    @classmethod
    def of(cls, board: Board, table: Table, seed: int) -> Self:
        (room, width), n_words = table.shape, board.below.shape[2]
        sets = ~np.zeros((room, n_words), np.uint64), *np.zeros((6, n_words), np.uint64)
        lines = (np.zeros(length, np.int64) for length in (width, TRIED, TRIED * 64, room))
        return cls._make([*sets, *lines, np.random.SeedSequence(seed).generate_state(1, np.uint64)])
