"""Giving a tree's numbers as few digits as keep every training row on its path.

A cut keeps clear of the training values. One that lay on a value would send it the other way as
soon as it is stored with other digits, as 0.3 is in single precision.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
from msgspec.structs import replace

from gridsift.core.types import Floats, Ints
from gridsift.model.conditions import Sum
from gridsift.model.formulas import Conjunction, Formula
from gridsift.model.split import Split
from gridsift.model.tree import Tree

Gap = tuple[float, float]

_ALL_DIGITS = 17
_SINGLE = 2.0**-22  # four times the relative error of single precision
_MARGIN = 0.05  # of a gap, at each end
_SUM_ROWS = 5000  # enough to show which values a sum often takes in rows that miss its test
_NEIGHBOURS = sorted(range(-5, 6), key=abs)  # with these, every last digit is tried


def shortest_between(low: float, high: float, near: float) -> float:
    """A number of the fewest digits with ``low <= number < high``, close to ``near``."""
    top = high - 1e-6 * (high - low)  # a value that is `high` but for rounding must stay above
    if low <= 0 < top:
        return 0.0
    # On a grid wider than the gap, at most one number fits, so no coarser one need be tried.
    coarsest = -math.floor(math.log10(high - low)) - 1
    for decimals in range(coarsest, coarsest + _ALL_DIGITS):
        for number in round(near, decimals), round((low + top) / 2, decimals):
            if low <= number < top:
                return number
    return low


def clear_between(low: float, high: float, near: float, values: Floats) -> float:
    """A number of the fewest digits well inside a gap, that none of the sorted ``values`` has."""
    gap, size = high - low, max(abs(low), abs(high))
    margin = min(max(_MARGIN * gap, _SINGLE * size), 0.45 * gap)
    start, end = low + margin, high - margin
    near, coarsest = min(max(near, start), end), -math.floor(math.log10(gap)) - 1
    for decimals in range(coarsest, coarsest + _ALL_DIGITS):
        for steps in _NEIGHBOURS:
            number = round(near + steps * 10.0 ** min(-decimals, 300), decimals) + 0.0
            if start <= number <= end and number < high:
                blur = min(_SINGLE * abs(number), margin / 2)
                if bisect_left(values, number - blur) == bisect_right(values, number + blur):
                    return number
    return low


def shorten_cuts(tree: Tree, X: Floats) -> Tree:
    """Round cuts that are values of ``X`` up to about six digits, passing no other value.

    Unlike `shorten`, this leaves the answers on new rows as good as unchanged.
    """
    ordered = cache(lambda column: np.sort(X[:, column]))
    nodes = list(tree.nodes)
    for index, node in enumerate(nodes):
        if node.split and node.split.cuts:
            values, (cut,) = ordered(node.split.columns[0]), node.split.cuts
            above = float(values[values.searchsorted(cut, "right")])
            cut = cut and shortest_between(cut, min(above, cut + 1e-5 * abs(cut)), cut)
            nodes[index] = replace(node, split=replace(node.split, cuts=(cut,)))
    return Tree(nodes)


def shorten(tree: Tree, X: Floats) -> Tree:
    """Shorten every weight and cut, as far as the rows of ``X`` that reach its test allow."""
    # Tests on one sum keep one set of weights, so that a rule can still merge them.
    by_sum: dict[Sum, dict[int, _Sides]] = defaultdict(dict)
    for index, rows, _ in tree.walk(X):
        split = tree.nodes[index].split
        if split and split.cuts:
            by_sum[split.columns, split.weights][index] = _Sides(split, X, rows)

    nodes, some = list(tree.nodes), np.asfortranarray(X[:: 1 + len(X) // _SUM_ROWS])
    for (columns, exact), tests in by_sum.items():
        weights = exact if exact == (1.0,) else _short_weights(exact, tests.values())
        values = Split(columns, weights, (), ()).value(X if len(columns) == 1 else some)
        for index, sides in tests.items():
            if gaps := sides.gaps(weights):
                short = replace(sides.split, weights=weights, cuts=_cuts_in(gaps, values))
                nodes[index] = replace(nodes[index], split=short)
    return Tree(nodes)


def shorten_formula(formula: Formula, X: Floats) -> Formula:
    """Do as `shorten` does to the cuts of a conjunction, which has the same value in every row."""
    if not isinstance(formula, Conjunction):
        return formula
    tests = []
    for test in formula.tests:
        gaps = test.cuts and _Sides(test, X, np.arange(len(X))).gaps(test.weights)
        tests.append(replace(test, cuts=_cuts_in(gaps, test.value(X))) if gaps else test)
    return Conjunction(tuple(tests))


class _Sides:
    """The rows that a test divides, in the order of its intervals."""

    def __init__(self, split: Split, X: Floats, rows: Ints) -> None:
        values = split.value(X, rows)
        ends = -math.inf, *split.cuts, math.inf
        parts = [rows[(low < values) & (values <= high)] for low, high in pairwise(ends)]
        rows = np.concatenate(parts)
        self.split, self._n_below = split, list(accumulate(map(len, parts[:-1])))
        self._cells = np.array([X[:, j][rows] for j in split.columns]).T

    def gaps(self, weights: tuple[float, ...]) -> list[Gap]:
        """Where each cut must lie to divide the rows alike under new weights, if it can."""
        values = Split(tuple(range(len(weights))), weights, (), ()).value(self._cells)
        gaps = []
        for cut, n_below in zip(self.split.cuts, self._n_below, strict=True):
            leeway = abs(cut) / 10 or 1.0  # for a side that has no rows here
            low = float(values[:n_below].max()) if n_below else cut - leeway
            high = float(values[n_below:].min()) if n_below < len(values) else cut + leeway
            if high - low <= 1e-12 * max(abs(low), abs(high)):  # programs may round otherwise
                return []
            gaps.append((low, high))
        return gaps


def _short_weights(exact: tuple[float, ...], tests: Collection[_Sides]) -> tuple[float, ...]:
    """Round all weights alike as far as they go, then each one further by itself."""

    def rounded(digits: Sequence[int]) -> tuple[float, ...]:
        return tuple([float(f"{weight:.{n}g}") for weight, n in zip(exact, digits, strict=True)])

    @cache
    def keeps_sides(weights: tuple[float, ...]) -> bool:
        return all(sides.gaps(weights) for sides in tests)

    def fits(digits: Sequence[int]) -> bool:
        return keeps_sides(rounded(digits))

    common = next((n for n in range(1, _ALL_DIGITS) if fits([n] * len(exact))), _ALL_DIGITS)
    digits = [common] * len(exact)
    for term in range(len(exact)):
        fewer = (n for n in range(1, common) if fits([*digits[:term], n, *digits[term + 1 :]]))
        digits[term] = next(fewer, common)
    return rounded(digits)


def _cuts_in(gaps: Sequence[Gap], values: Floats) -> tuple[float, ...]:
    """Rising cuts, also where no row lies between two of them."""
    cuts: list[float] = []
    for low, high in gaps:
        low = max([low, *cuts[-1:]])
        inside = np.sort(values.compress((low <= values) & (values <= high)))
        cuts.append(clear_between(low, high, (low + high) / 2, inside))
    return tuple(cuts)
