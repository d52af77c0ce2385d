"""From a draft to the fitted list, with round thresholds that keep clear of the training values."""

from functools import reduce

import numpy as np

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset
from gridsift.learners.fitted import Fitted
from gridsift.learners.rules.drafts import BinTest, Draft, DraftRule, Passing, deciding
from gridsift.learners.rules.quantities import RESOLUTION
from gridsift.learners.rules.search import Search
from gridsift.model.formulas import with_built
from gridsift.model.rounding import shortest_between
from gridsift.model.rule_list import RuleList
from gridsift.model.split import Split

_SLACK = 0.25  # of a real row: imagined ones lie so densely that they would leave no short number

Gap = tuple[float, float]
Place = tuple[int, int]
"""A test's rule, and its number in that rule."""


def finish(draft: Draft, search: Search, data: Dataset) -> Fitted:
    """Give each test its threshold, and count all the rows of ``data``."""
    cuts, passing = _round_cuts(draft, search, data)
    if len((paying := _paying(draft, passing, data)).rules) < len(draft.rules):
        return finish(paying, search, data)
    built = tuple(quantity.quotient for quantity in draft.quantities if quantity.quotient)

    def split(test: BinTest, cut: float | None) -> Split:
        columns, weights = test.quantity.columns, test.quantity.weights
        if cut is None:
            passes = _passes(test, search, np.arange(data.n_values[columns[0]], dtype=float), None)
            return Split(columns, weights, (), tuple(passes.astype(int).tolist()))
        if quotient := test.quantity.quotient:
            columns, weights = (len(data.columns) + built.index(quotient),), (1.0,)
        return Split(columns, weights, (cut,), (1, 0) if test.passes_low else (0, 1))

    splits = [
        [split(test, cuts.get((r, k))) for k, test in enumerate(rule.tests)]
        for r, rule in enumerate(draft.rules[:-1])
    ]
    X = with_built(data.X, built)
    return Fitted(RuleList.counted(splits, X, data.y, data.weights, data.class_weights), built)


def roughly_answer(draft: Draft, search: Search, X: Floats) -> Ints:
    """Answer new rows that lack no value, with each cut halfway between its bins."""

    def passes(test: BinTest) -> Mask:
        cut = sum(_between_bins(test, search)) / 2 if search.binned(test.quantity).ordered else None
        return _passes(test, search, test.quantity.values(X), cut)

    passing = [list(map(passes, rule.tests)) for rule in draft.rules]
    return draft.answers(passing, np.arange(len(X)))


def _passes(test: BinTest, search: Search, values: Floats, cut: float | None) -> Mask:
    if cut is not None:
        return values <= cut if test.passes_low else values > cut
    binned = search.binned(test.quantity)
    return np.isin(values, binned.values[binned.passes(test.bins)])


def _round_cuts(draft: Draft, search: Search, data: Dataset) -> tuple[dict[Place, float], Passing]:
    """Settle which of all the rows each rule takes, and only then look for short numbers.

    So a column's unit, which decides what is short, cannot move a row to another rule.
    """
    n_rows = max(data.row_weights.sum(), len(data.y))
    gaps = _best_gaps(draft, search, _SLACK * search.weights.sum() / n_rows)
    values = {quantity: quantity.values(data.X) for quantity in draft.quantities}
    cuts = {place: sum(gap) / 2 for place, gap in gaps.items()}
    passing = [
        [_passes(t, search, values[t.quantity], cuts.get((r, k))) for k, t in enumerate(rule.tests)]
        for r, rule in enumerate(draft.rules)
    ]
    for rounding in (False, True):
        for (r, k), gap in gaps.items():
            tests = draft.rules[r].tests
            unsettled = [passing[r][i] | np.isnan(values[t.quantity]) for i, t in enumerate(tests)]
            cells = values[tests[k].quantity]
            near = cells[deciding([*passing[:r], unsettled], r, k)]
            if rounding:
                cuts[r, k] = _short(_around(cuts[r, k], gap, near), cells)
            else:
                cuts[r, k] = sum(_widest(gap, near)) / 2
            passing[r][k] = _passes(tests[k], search, cells, cuts[r, k])
    return cuts, passing


def _paying(draft: Draft, passing: Passing, data: Dataset) -> Draft:
    """Without the rules that put no real row right: they came from imagined or filled ones."""
    left, whole, taken = np.ones(len(data.y), bool), np.ones(len(data.y), bool), []
    for rule, tests in zip(draft.rules, passing, strict=True):
        rows = reduce(np.logical_and, tests, left)
        # A row that an earlier rule could not judge may belong to it, and says nothing of this one.
        taken.append(rows & whole if (rows & whole).any() else rows)
        left, may_hold = left & ~rows, left.copy()
        for test, passes in zip(rule.tests, tests, strict=True):
            may_hold &= passes | np.isnan(test.quantity.values(data.X))
        whole &= ~may_hold | rows
    last = max(r for r, rows in enumerate(taken) if rows.any())
    kept, weights = [DraftRule(draft.rules[last].label)], data.weights
    right = data.y == kept[0].label
    for r in reversed(range(last)):
        members = data.y == draft.rules[r].label
        if weights[taken[r] & members].sum() > weights[taken[r] & right].sum():
            kept.insert(0, draft.rules[r])
            right = np.where(reduce(np.logical_and, passing[r]), members, right)
    return Draft(kept)


def _best_gaps(draft: Draft, search: Search, slack: float) -> dict[Place, Gap]:
    """For each numeric test, the two values between which it is best cut, bins or no bins.

    Cuts that lose no more than ``slack`` against the best count as equal to it.
    """
    passing, gaps = search.passing(draft), {}
    for r, rule in enumerate(draft.rules):
        for k, test in enumerate(rule.tests):
            binned = search.binned(test.quantity)
            if not binned.ordered:
                continue
            rows, gains = search.stakes(draft, passing, r, k)
            order = binned.values[rows].argsort()
            values = binned.values[rows[order]]
            apart = values[:-1] + test.quantity.resolution * np.abs(values[:-1].clip(max=1e300))
            if len(places := np.flatnonzero(values[1:] > apart)):
                merits = gains[order].cumsum()[places] * (1 if test.passes_low else -1)
                best = np.flatnonzero(merits >= merits.max() - 1e-9 * slack)
                middle, worse = best[len(best) // 2], np.flatnonzero(merits < merits.max() - slack)
                first = worse[worse < middle].max(initial=-1) + 1
                last = worse[worse > middle].min(initial=len(places)) - 1
                gaps[r, k] = _finite(values[places[first]], values[places[last] + 1])
            else:
                gaps[r, k] = _between_bins(test, search)
            passing[r][k] = _passes(test, search, binned.values, sum(gaps[r, k]) / 2)
    return gaps


def _between_bins(test: BinTest, search: Search) -> Gap:
    binned = search.binned(test.quantity)
    below = binned.passes(test.bins) == test.passes_low
    return _finite(binned.values[below].max(), binned.values[~below].min())


def _finite(low: float, high: float) -> Gap:
    """Ratios over zero are infinite, and the cut before them goes not far beyond the others."""
    return float(low), float(high if high < np.inf else 3 * low or 1)


def _widest(gap: Gap, values: Floats) -> Gap:
    """The part of a gap that holds none of the values, and is widest and most central."""
    low, high = gap
    ends = np.concatenate([[low], np.sort(values[(values > low) & (values < high)]), [high]])
    shares = (ends - low) / (high - low)
    middles = (shares[1:] + shares[:-1]) / 2
    best = (np.diff(shares) * (1 - np.abs(middles - 0.501))).argmax()  # off centre, to break ties
    return float(ends[best]), float(ends[best + 1])


def _around(cut: float, gap: Gap, values: Floats) -> Gap:
    """The part of a gap around a cut that holds none of the values."""
    below, above = values[values <= cut], values[values > cut]
    return float(below.max(initial=gap[0])), float(above.min(initial=gap[1]))


def _short(gap: Gap, values: Floats) -> float:
    """A short number well inside a gap. It avoids all values, even of rows that never meet it."""
    for low, high in gap, _widest(gap, values):
        margin = (high - low) / 5
        cut = shortest_between(low + margin, high - margin, (low + high) / 2)
        if not (np.abs(values - cut) <= RESOLUTION * abs(cut)).any():
            break
    return cut
