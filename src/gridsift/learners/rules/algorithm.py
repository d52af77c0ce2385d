"""Finding a rule list: its price, whether sums and a teacher help, and its other lengths."""

from dataclasses import replace

import numpy as np

from gridsift.core.parallel import single_threaded_blas
from gridsift.data.dataset import Dataset
from gridsift.learners.fitted import Fitted
from gridsift.learners.rules import evidence
from gridsift.learners.rules.drafts import Draft
from gridsift.learners.rules.pruning import misfit, pruned
from gridsift.learners.rules.search import Search, Shape
from gridsift.learners.rules.sums import with_sums
from gridsift.learners.rules.teacher import Teacher
from gridsift.learners.rules.thresholds import finish
from gridsift.learners.rules.trials import Price, Trials

LENGTHS = 5, 10, 20, 30
"""The caps on conditions for which a fit also has lists."""

# What a list must gain over one without, in conditions, for each ratio and for each sum.
# Those that gain less mostly join columns that have no bearing on each other.
_RATIO_GAIN, _SUM_GAIN = 0.3, 1.5
_SURE_SUM_GAIN = 10  # on over a thousand independent rows, this much needs no trial
# Fewer units cannot show that a forest knows better, and more steady a list by themselves.
_FEWEST_TAUGHT, _MOST_TAUGHT = 100, 1000
_STEADY = 1 / 3  # true rules under noise swing by about 0.25, and lists worth teaching by 0.45 to 1
_TAUGHT_PRICE = 1.5  # imagined rows outweigh the real ones, so this is far lower for each row
_TAUGHT_LENGTH = 2.5  # times the untaught one; a longer list only copies what the forest memorized
# Leads on held-out rows, in standard errors. Sums are harder to read, and a teacher is not.
_SUMS_LEAD, _TEACHER_LEAD = 1.0, 0.5
_UNITS_LEAD = 1.5  # the best of five prices leads by about one through luck alone


def fit_rule_list(data: Dataset, shape: Shape, seed: int, n_jobs: int | None = 1) -> Fitted:
    """Find the list. Its ``other_sizes`` go on from the same search, to each of `LENGTHS`."""
    with single_threaded_blas():
        search, draft, price = _find(data, shape, seed, n_jobs)
    fitted = finish(draft, search, data)
    n_conditions = len(draft.tests)
    held_back = n_conditions + shape.max_length > shape.max_conditions

    def at_most(length: int) -> Fitted:
        if length < n_conditions or (length > shape.max_conditions and held_back):
            return finish(search.anneal(price, 0.4, draft, max_conditions=length), search, data)
        return fitted

    lengths = sorted({*LENGTHS, shape.max_conditions})
    return replace(fitted, other_sizes=lambda: {length: at_most(length) for length in lengths})


def _find(
    data: Dataset, shape: Shape, seed: int, n_jobs: int | None
) -> tuple[Search, Draft, float]:
    """The best draft, with the search and the price that it was found on."""
    rows = evidence.searched_rows(data, seed)
    search, trials = Search(rows, shape, seed), Trials(rows, shape, seed)
    draft, price = _priced(search)
    if data.has_units:
        price = _price_for_units(rows, trials, price)
    small = rows.n_units <= _MOST_TAUGHT and len(rows.y) <= 3 * _MOST_TAUGHT
    effort = 0.6 if small else 1.2
    draft = search.anneal(price.weight, effort, draft)

    if draft.ratios:
        simpler = search.without_ratios()
        plain = simpler.anneal(price.weight, effort / 3, draft.without_ratios(), heat=0.6)
        if draft.merit - plain.merit < _RATIO_GAIN * len(draft.ratios) * price.weight:
            search, draft, trials = simpler, plain, Trials(rows, simpler.shape, seed)

    if shape.max_sums and (summed := with_sums(search, draft, price.weight, 1)).sums:
        gain = (summed.merit - draft.merit) / len(summed.sums) / price.weight
        beyond_doubt = gain > _SURE_SUM_GAIN and not (small or data.has_units)
        if beyond_doubt or (gain > _SUM_GAIN and _sums_lead(trials, price) > _SUMS_LEAD):
            draft = summed
    draft = pruned(search, draft, price.nats)

    if small and draft.tests and rows.n_units >= _FEWEST_TAUGHT:
        held_out = trials.right(price, sums=bool(draft.sums))
        if trials.swing(held_out, search.answers(draft) == rows.y) > _STEADY:
            teacher = Teacher(rows, search.columns + draft.ratios, seed, n_jobs)
            if trials.lead(teacher.answers == rows.y, held_out) > _TEACHER_LEAD:
                return _taught(teacher, search, draft, price)
    return search, draft, price.weight


def _sums_lead(trials: Trials, price: Price) -> float:
    return trials.lead(trials.right(price, sums=True), trials.right(price))


def _taught(
    teacher: Teacher, search: Search, untaught: Draft, price: Price
) -> tuple[Search, Draft, float]:
    """Search anew on the lesson. The real rows have said how long a list, and whether sums.

    They also have the last word: the new list may fit them worse only by what luck gave the old.
    """
    n_rows, n_conditions = len(search.weights), len(untaught.tests)
    most = min(search.shape.max_conditions, int(_TAUGHT_LENGTH * n_conditions))
    lesson = Search(teacher.lesson(), replace(search.shape, max_conditions=most), search.seed)
    weight = _TAUGHT_PRICE * price.weight
    draft = lesson.anneal(weight, 0.3 if untaught.sums else 0.8, sums=untaught.sums)
    if untaught.sums:
        draft = max(draft, with_sums(lesson, draft, weight, 0.6), key=lambda each: each.merit)
    loss = misfit(lesson, draft, n_rows) - misfit(search, untaught, n_rows)
    if loss > n_conditions * price.nats:
        return search, untaught, price.weight
    return lesson, draft, weight


def _priced(search: Search) -> tuple[Draft, Price]:
    """A rough list without sums, and the price of a condition that its errors call for.

    A list that was too cheap has learned noise and hides errors, so the price may rise again.
    """
    rows, draft = search.rows, search.guess()
    price, nats = 1.5 * evidence.least_price(rows), evidence.nats(rows, len(search.plain))
    for _ in range(4):
        draft = search.anneal(price, 0.2, draft)
        before, price = price, evidence.price(rows, search.answers(draft), nats)
        if price < 1.2 * before:
            break
    return draft, Price(price, nats + evidence.luck(rows))


def _price_for_units(rows: Dataset, trials: Trials, price: Price) -> Price:
    """The highest price that held-out units do not speak against.

    It lies between that for independent rows and that for units that each count as one row, but
    always leaves a typical class worth a rule.
    """
    totals = np.bincount(rows.y, rows.weights)
    top = min(evidence.design_effect(rows), np.median(totals[totals > 0]) / 2 / price.nats)
    if top < 1.5:
        return price
    prices = [price.times(f) for f in np.geomspace(top, 1, min(2 + int(np.log(top)), 5)).tolist()]
    # A guess is right or wrong on whole units, so nothing would clearly beat an empty list.
    prices = [*filter(trials.finds_rules, prices[:-1]), prices[-1]]
    best = max(map(trials.right, prices), key=lambda right: rows.weights @ right)
    return next(each for each in prices if trials.lead(best, trials.right(each)) <= _UNITS_LEAD)
