"""One table's rows laid out for the kernels, and the lists that are found on them."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset
from gridsift.learners.rules.binning import Binned, Binner, row_sets
from gridsift.learners.rules.drafts import BinTest, Draft, DraftRule, Passing, deciding
from gridsift.learners.rules.kernels import OVERDRAFT, anneal
from gridsift.learners.rules.quantities import Quantity, ratios_among
from gridsift.learners.rules.workspace import CLASS, KIND, LENGTH, TESTS, Board, Limits, Table, Work

DEFAULT_CONDITIONS = 30
_MOST_COLUMNS = 200  # of a wider table, the most promising are searched
_STEPS = 10_000  # of a search at effort 1; four times as many gave no better lists
_HOT, _COLD = 1.5, 0.06  # the loss, in conditions, that the first and the last step risk
_DRAWS = 1000  # of each kind of quantity, shuffled: a test tries a few that stand together
_WEIGHT_BITS = 36  # of all rows together, which leaves the kernels room to scale them
_RATIO_COST = 1.4  # in plain conditions: a ratio has more to read, and more to choose from
_TIE_BREAK = 1e-7  # of lists that are equally right, the one on the more promising quantities wins
_TERM_FEE = 0.2  # for each column in a sum's definition; low, since sums are also tried on folds


@dataclass(frozen=True)
class Shape:
    """What a list may look like. The ELSE counts as one of its rules."""

    max_conditions: int = DEFAULT_CONDITIONS
    max_rules: int | None = None
    max_length: int = 3
    max_sums: int = 3
    ratios: bool = True


class Search:
    """Finds lists on rows that lack no value.

    Attributes
    ----------
    binned : gives a quantity's bins.
    columns : the columns that can be tested, as quantities, the most promising first.
    numeric : the numbers of those that are numeric.
    plain : the columns and their ratios, which every search may test.
    """

    def __init__(self, rows: Dataset, shape: Shape, seed: int) -> None:
        self.rows, self.shape, self.weights = rows, shape, rows.weights
        self.seed = seed
        self._grain = 2.0 ** (math.frexp(self.weights.sum())[1] - _WEIGHT_BITS)
        self.binned = Binner(rows)
        columns = self._testable([Quantity((j,)) for j in range(len(rows.columns))])
        self.columns = sorted(columns, key=lambda q: -self.binned(q).promise)[:_MOST_COLUMNS]
        self.numeric = [q.columns[0] for q in self.columns if self.binned(q).ordered]
        ratios = ratios_among(rows.X, self.numeric) if shape.ratios else []
        self.plain = self.columns + self._testable(ratios)

    def without_ratios(self) -> Self:
        other = copy(self)
        other.shape, other.plain = replace(self.shape, ratios=False), self.columns
        return other

    def guess(self) -> Draft:
        """The list that is only an ELSE."""
        return Draft([DraftRule(int(np.bincount(self.rows.y, self.weights).argmax()))])

    def anneal(
        self,
        price: float,
        effort: float,
        start: Draft | None = None,
        sums: Sequence[Quantity] = (),
        heat: float = 1,
        max_conditions: int | None = None,
    ) -> Draft:
        """The best list that is met on the way from ``start``, with ``sums`` on offer too."""
        start = start or self.guess()
        if not self.plain:
            return start
        shape = self.shape
        most = min(max_conditions or shape.max_conditions, len(self.weights))
        longest = min(shape.max_length, len(self.weights))
        limits = Limits(
            int(most), int(shape.max_rules or most + 1), int(shape.max_sums), price / self._grain
        )
        quantities = list(dict.fromkeys([*self.plain, *start.quantities, *self._testable(sums)]))
        room = max(most, len(start.tests)) + OVERDRAFT + longest + 1
        tables = np.zeros((3, room, TESTS + 2 * longest), np.int64)
        _write(start, quantities, tables[1])
        steps = effort * _STEPS * np.clip(most / DEFAULT_CONDITIONS, 1, 10)
        heats = np.geomspace(_HOT * heat, _COLD, 1 + int(steps))
        board = self._board(quantities)
        work = Work.of(board, tables[0], self.seed)
        merit = anneal(board, limits, heats, tables, len(start.rules) - 1, work)
        return Draft(_read(tables[2], quantities), merit * self._grain)

    def passes(self, test: BinTest) -> Mask:
        return self.binned(test.quantity).passes(test.bins)

    def passing(self, draft: Draft) -> list[list[Mask]]:
        return [list(map(self.passes, rule.tests)) for rule in draft.rules]

    def answers(self, draft: Draft) -> Ints:
        return draft.answers(self.passing(draft), np.arange(len(self.weights)))

    def stakes(self, draft: Draft, passing: Passing, r: int, k: int) -> tuple[Ints, Floats]:
        """The rows that test ``k`` of rule ``r`` puts right or wrong, and the gain of passing."""
        rows = deciding(passing, r, k)
        otherwise, y = draft.answers(passing, rows, r + 1), self.rows.y[rows]
        signs = (y == draft.rules[r].label).astype(int) - (y == otherwise)
        return rows[signs != 0], (signs * self.weights[rows])[signs != 0]

    def _testable(self, quantities: Sequence[Quantity]) -> list[Quantity]:
        return [quantity for quantity in quantities if self.binned(quantity).n_bins > 1]

    def _board(self, quantities: Sequence[Quantity]) -> Board:
        binned = [self.binned(quantity) for quantity in quantities]
        kinds = np.array([2 if q.is_sum else 1 if q.quotient else 0 for q in quantities])
        # Columns, ratios and sums are each drawn as often, and no quantity is given up.
        shares = np.sqrt([each.promise + 1e-12 for each in binned])
        shares += shares.mean() / 2
        shares /= np.bincount(kinds, shares)[kinds]
        draws = np.arange(len(binned)).repeat(np.ceil(_DRAWS * shares).astype(int))
        return Board(
            bins=np.array([each.bins for each in binned]),
            below=np.array([each.below for each in binned]),
            kinds=np.array(list(map(_kind, quantities, binned)), KIND),
            draws=np.random.default_rng(self.seed).permutation(draws),
            y=self.rows.y,
            weights=(self.weights / self._grain).round().astype(np.int64),
            classes=row_sets(self.rows.y == np.arange(self.rows.n_classes)[:, None]),
        )


def _kind(quantity: Quantity, binned: Binned) -> tuple[int, float, float, float]:
    """One more value out of 20 in a nominal set costs as much as a condition."""
    cost = (_RATIO_COST if quantity.quotient else 1) - _TIE_BREAK * binned.promise
    value_cost = 0 if binned.ordered else math.log(binned.n_bins, 20)
    return binned.n_bins, cost, value_cost, _TERM_FEE * len(quantity.columns) * quantity.is_sum


def _write(draft: Draft, quantities: Sequence[Quantity], table: Table) -> None:
    numbers = {quantity: number for number, quantity in enumerate(quantities)}
    for line, rule in zip(table, draft.rules, strict=False):
        tests = [cell for test in rule.tests for cell in (numbers[test.quantity], test.bins)]
        line[: TESTS + len(tests)] = rule.label, len(rule.tests), *tests


def _read(table: Table, quantities: Sequence[Quantity]) -> list[DraftRule]:
    rules = []
    for line in table[: table[:, LENGTH].argmin() + 1].tolist():
        places = range(TESTS, TESTS + 2 * line[LENGTH], 2)
        tests = tuple(BinTest(quantities[line[k]], line[k + 1]) for k in places)
        rules.append(DraftRule(line[CLASS], tests))
    return rules
