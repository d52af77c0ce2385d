"""A list with named sums: which sums the search is offered, and how they are fitted anew."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gridsift.learners.rules.directions import Directions, Side
from gridsift.learners.rules.drafts import BinTest, Draft
from gridsift.learners.rules.evidence import confusion
from gridsift.learners.rules.quantities import Quantity
from gridsift.learners.rules.search import Search

_OFFERS = 4  # of each kind at a time
_ROUNDS = 2  # of fitting the sums anew, at full effort


def with_sums(search: Search, guide: Draft, price: float, effort: float) -> Draft:
    """Search anew, with sums on offer where the ``guide`` goes wrong.

    The list and its sums then take turns: each sum is fitted to the rows that hang on it, and the
    list is mended around it.
    """
    if len(search.numeric) < 2:
        return guide
    directions = Directions(search.rows, search.numeric, price)
    sides = [*_confused_classes(search, guide, price), *_weak_tests(search, guide, price)]
    balances = list(directions.balances())
    offer = [*guide.sums, *balances]
    offer += [found for side in sides if (found := directions.parting([side]))]
    if not offer:
        return guide
    # A balance pays only between two cuts, so other sums would take all the places before it.
    start = search.anneal(price, effort / 8, sums=balances) if balances else None
    best = draft = search.anneal(price, effort * (3 / 8 if start else 1 / 2), start, offer)
    for _ in range(math.ceil(_ROUNDS * effort)):
        if not draft.sums:
            break
        sides = _weak_tests(search, draft, price)
        offer += [found for side in sides if (found := directions.parting([side]))]
        start = _refitted(search, draft, directions, balances)
        draft = search.anneal(price, effort / 4, start, offer, heat=0.5)
        best = max(best, draft, key=lambda each: each.merit)
        if best.merit < guide.merit:
            break
    return best


def _confused_classes(search: Search, draft: Draft, price: float) -> Iterator[Side]:
    """The rows of each pair of classes that a list confuses most."""
    y, weights, cells = search.rows.y, search.weights, confusion(search.rows, search.answers(draft))
    pairs = np.triu(cells + cells.T, 1)
    for pair in np.argsort(-pairs.ravel(), kind="stable")[:_OFFERS]:
        a, b = divmod(pair, len(pairs))
        if pairs[a, b] > price:
            rows = np.flatnonzero((y == a) | (y == b))
            yield rows, np.where(y == a, weights, -weights)[rows]


def _weak_tests(search: Search, draft: Draft, price: float) -> list[Side]:
    """The rows that hang on each of the plain tests that get the most wrong."""
    passing, weak = search.passing(draft), []
    for r, rule in enumerate(draft.rules):
        for k, test in enumerate(rule.tests):
            if not test.quantity.is_sum:
                rows, gains = search.stakes(draft, passing, r, k)
                lost = np.abs(gains[passing[r][k][rows] != (gains > 0)]).sum()
                if lost > 2 * price:
                    weak.append((lost, (rows, gains)))
    return [side for _, side in sorted(weak, key=lambda each: -each[0])[:_OFFERS]]


def _refitted(
    search: Search, draft: Draft, directions: Directions, kept: Sequence[Quantity]
) -> Draft:
    """The list with each sum but the ``kept`` fitted to the rows whose answer hangs on it."""
    passing = search.passing(draft)
    sides = {old: list[Side]() for old in draft.sums if old not in kept}
    for r, rule in enumerate(draft.rules):
        for k, test in enumerate(rule.tests):
            if test.quantity in sides:
                rows, gains = search.stakes(draft, passing, r, k)
                sides[test.quantity].append((rows, -gains if test.passes_low else gains))
    new = {old: directions.parting(sides[old]) for old in sides}
    return Draft(
        [
            rule._replace(tests=tuple(_moved(search, t, new.get(t.quantity)) for t in rule.tests))
            for rule in draft.rules
        ]
    )


def _moved(search: Search, test: BinTest, quantity: Quantity | None) -> BinTest:
    """The test of another quantity, if there is one, that passes most nearly the same rows."""
    if quantity is None or (binned := search.binned(quantity)).n_bins < 2:
        return test
    passes = search.passes(test)
    agreeing = np.bincount(binned.bins, np.where(passes, 1, -1)).cumsum()
    below, above = agreeing[:-1], agreeing[-1] - agreeing[:-1]
    if below.max() >= above.max():
        return BinTest(quantity, (2 << int(below.argmax())) - 1)
    return BinTest(quantity, (1 << binned.n_bins) - (2 << int(above.argmax())))
