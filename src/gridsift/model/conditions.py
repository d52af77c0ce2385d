"""The conditions of rules, and the one printer that words them for people and for programs."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from gridsift.core.language import Language, Text
from gridsift.core.types import Floats, Mask
from gridsift.data.columns import BuiltColumn, Column
from gridsift.model.formulas import TRUTH_VALUES, Conjunction, Formula, Quotient
from gridsift.model.split import Split

Sum = tuple[tuple[int, ...], tuple[float, ...]]
"""Columns, and their weights."""

OTHER = ""
"""Among a nominal column's values in written rules, it stands for all that they do not name."""


def just_below(limit: float) -> float:
    """The cut of ``x >= limit``. It leaves room for rounding, so that 0.3/3 is at least 0.1."""
    return limit - max(abs(limit) * 2.0**-50, 1e-300)


def included_limit(cut: float) -> float | None:
    """The limit that a cut lies `just_below`, if it is such a cut."""
    return next((n for n in (0.0, float(f"{cut:.14g}")) if just_below(n) == cut), None)


class Condition(Struct, frozen=True, gc=False):
    """A weighted sum lies in one of ``intervals``, or a nominal column has one of ``codes``.

    An interval is ``low < sum <= high``, and either end may be infinite.
    """

    columns: tuple[int, ...]
    weights: tuple[float, ...]
    intervals: tuple[tuple[float, float], ...] = ()
    codes: tuple[int, ...] = ()

    @classmethod
    def of_branch(cls, split: Split, branch: int) -> Self:
        if not split.cuts:
            codes = [code for code, taken in enumerate(split.branches) if taken == branch]
            return cls(split.columns, split.weights, codes=tuple(codes))
        ends = (-math.inf, *split.cuts, math.inf)
        intervals: list[tuple[float, float]] = []
        for slot, taken in enumerate(split.branches):
            if taken == branch:
                goes_on = slot and split.branches[slot - 1] == branch
                intervals.append((intervals.pop()[0] if goes_on else ends[slot], ends[slot + 1]))
        return cls(split.columns, split.weights, tuple(intervals))

    def __and__(self, other: Self) -> Self:
        """Merge two conditions on the same sum or column."""
        overlaps = [
            (max(a, c), min(b, d))
            for a, b in self.intervals
            for c, d in other.intervals
            if a < d and c < b
        ]
        codes = self.codes and tuple(code for code in self.codes if code in other.codes)
        return type(self)(self.columns, self.weights, tuple(overlaps), codes)

    @property
    def subject(self) -> Sum:
        return self.columns, self.weights

    def values(self, X: Floats) -> Floats:
        """Each row's value of the column or the sum."""
        return Split(self.columns, self.weights, (), ()).value(X)

    def admits(self, values: Floats) -> Mask:
        holds = np.isin(values, self.codes)
        for low, high in self.intervals:
            holds |= (low < values) & (values <= high)
        return holds

    def parts(self, n_measured: int, built: Sequence[Formula]) -> list[Self]:
        """The tests of a conjunction that is said to hold; or just this condition."""
        if self.codes == (1,) and built and self.columns[0] >= n_measured:
            formula = built[self.columns[0] - n_measured]
            assert isinstance(formula, Conjunction)
            return [self.of_branch(test, 1) for test in formula.tests]
        return [self]


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """One condition for each column or sum, in the order that they first appear."""
    return tuple(merge_into({}, conditions).values())


def merge_into(
    by_subject: dict[Sum, Condition], conditions: Iterable[Condition]
) -> dict[Sum, Condition]:
    for condition in conditions:
        earlier = by_subject.get(subject := condition.subject)
        by_subject[subject] = earlier & condition if earlier else condition
    return by_subject


def sums_in(rules: Iterable[Sequence[Condition]]) -> list[Sum]:
    """The sums of several columns that rules test, in the order that they first appear."""
    return list(dict.fromkeys(c.subject for rule in rules for c in rule if len(c.columns) > 1))


def count_terms(
    rules: Sequence[Sequence[Condition]], n_measured: int, built: Sequence[Formula]
) -> int:
    """How long rules are to read: each printed name of a column or of a sum is a term.

    A ratio is two. A sum is one wherever it is tested, and its definition is counted once.
    """
    spelled = {j: len(formula.inputs) for j, formula in enumerate(built, start=n_measured)}
    definitions = sum(1 + sum(spelled.get(j, 1) for j in columns) for columns, _ in sums_in(rules))
    return definitions + sum(
        (spelled.get(c.columns[0], 1) if len(c.columns) == 1 else 1) * (len(c.intervals) or 1)
        for rule in rules
        for c in rule
    )


class Wording:
    """Words conditions for a reader. Each export overrides what its language spells otherwise."""

    AND, OR, NOT, TRUE, FALSE = "AND", "OR", "NOT", "TRUE", "FALSE"
    AT_MOST, AT_LEAST, TIMES, MINUS = "<=", ">=", "*", "-"
    CHAINS = True  # whether a < x <= b can be said

    def __init__(
        self,
        columns: Sequence[Column],
        built: Sequence[Formula] = (),
        lang: Language = "en",
        sums: Sequence[Sum] = (),
    ) -> None:
        """The ``sums`` go by their names, which `definitions` explains. Others are spelled out."""
        self.columns = columns
        self.built = built
        self.names = dict(zip(sums, self.sum_names(len(sums)), strict=True))
        if lang != "en":
            words = Text("AND"), Text("OR"), Text("NOT"), Text("TRUE")
            self.AND, self.OR, self.NOT, self.TRUE = (word.say(lang) for word in words)

    def sum_names(self, n: int) -> list[str]:
        """S1, S2 and so on, unless columns are named like that."""
        stem = "S"
        while any(re.fullmatch(rf"{stem}\d+", c.name, re.IGNORECASE) for c in self.columns):
            stem = "Sum" if stem == "S" else f"{stem}_"
        return [f"{stem}{number}" for number in range(1, n + 1)]

    def definitions(self) -> dict[str, str]:
        """What each named sum stands for."""
        return {name: self.weighted_sum(*subject) for subject, name in self.names.items()}

    def all_of(self, conditions: Sequence[Condition]) -> str:
        return self.joined([*map(self.condition, conditions)]) if conditions else self.TRUE

    def joined(self, tests: Sequence[str]) -> str:
        return f" {self.AND} ".join(tests)

    def condition(self, condition: Condition) -> str:
        if condition.codes:
            j = condition.columns[0]
            if j >= len(self.columns):
                return self.truth(j, condition.codes)
            values = self.columns[j].values or ()
            if values[condition.codes[0]] == OTHER and len(condition.codes) < len(values):
                return self.other_than(j, sorted({*range(len(values))} - {*condition.codes}))
            return self.one_of(j, condition.codes)
        subject = self.subject(condition.subject)
        return self.any_of([self.interval(subject, *ends) for ends in condition.intervals])

    def subject(self, subject: Sum) -> str:
        return self.names.get(subject) or self.weighted_sum(*subject)

    def any_of(self, choices: Sequence[str]) -> str:
        if len(choices) < 2:
            return choices[0] if choices else self.FALSE
        return "(" + f" {self.OR} ".join(choices) + ")"

    def interval(self, subject: str, low: float, high: float) -> str:
        (start, from_start), (end, short_of_end) = self.limit(low), self.limit(high)
        above = f"{self.AT_LEAST if from_start else '>'} {start}"
        below = f"{'<' if short_of_end else self.AT_MOST} {end}"
        if low == -math.inf or high == math.inf:
            return f"{subject} {below if low == -math.inf else above}"
        if start == end:
            return f"{subject} = {end}"
        if self.CHAINS:
            return f"{start} {self.AT_MOST if from_start else '<'} {subject} {below}"
        return self.joined([f"{subject} {above}", f"{subject} {below}"])

    def limit(self, cut: float) -> tuple[str, bool]:
        """The number to print for a cut, and whether that number itself lies above the cut."""
        included = included_limit(cut) if math.isfinite(cut) else None
        return self.number(cut if included is None else included), included is not None

    def other_than(self, j: int, codes: Sequence[int]) -> str:
        return f"{self.NOT} ({self.one_of(j, codes)})"

    def one_of(self, j: int, codes: Sequence[int]) -> str:
        values = self.values(j, codes)
        if len(values) == 1:
            return f"{self.column(j)} = {values[0]}"
        return f"{self.column(j)} in {{{', '.join(values)}}}"

    def truth(self, j: int, codes: Sequence[int]) -> str:
        term = f"({self.term(j)})"
        return self.any_of([term if code else f"{self.NOT} {term}" for code in codes])

    def weighted_sum(self, columns: Sequence[int], weights: Sequence[float]) -> str:
        text = ""
        for j, weight in zip(columns, weights, strict=True):
            term = self.term(j)
            if abs(weight) != 1:
                operand = term if j < len(self.columns) else f"({term})"
                term = f"{self.number(abs(weight))}{self.TIMES}{operand}"
            sign = self.MINUS if weight < 0 else "+"
            text += f" {sign} {term}" if text else sign.strip("+") + term
        return text

    def term(self, j: int) -> str:
        """A column of the table, or the formula of a built one."""
        if j < len(self.columns):
            return self.column(j)
        formula = self.built[j - len(self.columns)]
        if isinstance(formula, Quotient):
            denominator = [self.column(k) for k in formula.denominator]
            return self.quotient(self.column(formula.numerator), denominator)
        return self.all_of([Condition.of_branch(test, 1) for test in formula.tests])

    def quotient(self, numerator: str, denominator: Sequence[str]) -> str:
        total = "+".join(denominator)
        return f"{numerator}/({total})" if len(denominator) > 1 else f"{numerator}/{total}"

    def column(self, j: int) -> str:
        return self.columns[j].name

    def values(self, j: int, codes: Sequence[int]) -> list[str]:
        return [(self.columns[j].values or ())[code] for code in codes]

    def number(self, number: float) -> str:
        text = repr(float(number)).removesuffix(".0")
        if "e" in text or text.endswith("000000"):
            text = np.format_float_scientific(number, trim="-", exp_digits=1).replace("+", "")
        return text.replace("-", self.MINUS)


def built_columns(columns: Sequence[Column], formulas: Sequence[Formula]) -> list[Column]:
    """The column that each formula makes, named by that formula."""
    wording = Wording(columns, formulas)
    return [
        BuiltColumn(wording.term(j), TRUTH_VALUES if isinstance(formula, Conjunction) else None)
        for j, formula in enumerate(formulas, start=len(columns))
    ]
