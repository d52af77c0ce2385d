"""Simulated annealing of a whole rule list, on the arrays of `workspace`.

A step takes one rule in hand, out of the list or new, and puts it back with tests dropped or
added, or in another place. An added test is the best of all cuts of a few quantities. Only the
rows whose answer hangs on the rule are read for that, and bit sets find them. The loss that a
step may risk is drawn first, so that most steps are given up early.
"""

import math
from typing import Any, cast

import numpy as np
from numpy import uint64 as u64

from gridsift.core.compiled import helper, kernel
from gridsift.core.types import Floats, Ints
from gridsift.learners.rules.bits import count_bits, narrow, weigh
from gridsift.learners.rules.cuts import best_test, cost_of, tally_rows
from gridsift.learners.rules.workspace import (
    CLASS,
    LENGTH,
    TESTS,
    TRIED,
    Board,
    Kinds,
    Limits,
    Table,
    Words,
    Work,
)

OVERDRAFT = 2  # conditions beyond the limit, so that a better rule can come before a worse goes
_SAMPLE = 96  # rows to win, and as many to lose, show whether a test is worth reading them all
_DOUBT = 1.5  # a sample may make a test's loss seem this many times as large
# The changes, with their shares of the steps. A third more or less of any did as well.
_NEW, _DROP, _SWAP, _MOVE, _REPLACE, _RECUT = np.cumsum([0.22, 0.08, 0.03, 0.28, 0.23, 0.1])
# To numba each plain constant is a type of its own, for which it would compile a helper again.
_ZERO, _NONE = cast(tuple[int, int], (np.int64(0), np.int64(-1)))


@helper(allocates=False)
def _chance(state: Words) -> float:
    """A random number from 0 up to 1, by a linear congruence."""
    state[0] = state[0] * u64(6364136223846793005) + u64(1442695040888963407)
    chance: float = (state[0] >> u64(11)) / (1 << 53)
    return chance


@helper(allocates=False)
def _copy_rule(source: Table, target: Table) -> bool:
    """Returns whether its tests were not those of the ``target``."""
    k, changed = 0, False
    while k < TESTS + 2 * source[LENGTH]:
        changed |= (source[k] != target[k]) & (k != CLASS)
        target[k] = source[k]
        k += 1
    return changed


@helper(allocates=False)
def _pick(table: Table, n_rules: int, rule: Table, y: Ints, right: Words, state: Words) -> Any:
    """Choose a change to a list that has ``n_rules`` before its ELSE, and take its rule in hand.

    Returns the rule that goes, if any; the rule before which the one in hand comes; the class of
    the ELSE; how many tests may be added; and a quantity to try for the first, if any.
    """
    move, coin = _chance(state) * (n_rules > 0), _chance(state)
    gone = place = int(_chance(state) * (n_rules + (move < _NEW)))
    elsewhere = int(_chance(state) * (n_rules + 1))
    _copy_rule(table[place], rule)
    fallback, n_dropped, n_tests, hinted = table[n_rules, CLASS], 0, 1, False
    if move < _NEW:  # from some tests of an old rule, for the class of a row that is wrong now
        gone, n_dropped, n_tests = -1, int(math.log(1 - _chance(state)) / math.log(0.6)), len(rule)
        place = elsewhere if coin < 0.3 else place
        for _ in range(100):
            row = int(_chance(state) * len(y))
            rule[CLASS] = y[row]
            if not right[row >> 6] >> u64(row & 63) & u64(1):
                break
    elif move < _DROP:
        n_dropped, n_tests = len(rule), 0
    elif move < _SWAP:  # its class and the ELSE's change places
        rule[CLASS], fallback = fallback, rule[CLASS]
        place, n_dropped, n_tests, hinted = n_rules, len(rule), len(rule), True
    elif move < _MOVE:
        place, n_dropped, n_tests = elsewhere, int(2 * coin), int(2 * coin)
    elif move < _REPLACE:
        n_dropped, n_tests = 1 + (coin > 0.75), 1 + (coin > 0.5)
    elif move < _RECUT:
        n_dropped, hinted = 1, True
    hint = -1
    while n_dropped * rule[LENGTH]:
        dropped = TESTS + 2 * int(_chance(state) * rule[LENGTH])
        n_dropped, hint = n_dropped - 1, rule[dropped] if hinted else -1
        rule[LENGTH] -= 1
        last = TESTS + 2 * rule[LENGTH]
        rule[dropped], rule[dropped + 1] = rule[last], rule[last + 1]
    room = (len(rule) - TESTS) // 2 - rule[LENGTH]
    return gone, place, fallback, n_tests if n_tests < room else room, hint


@helper(allocates=False)
def _follow(
    table: Table, change: Any, covers: Words, classes: Words, right: Words, reaching: Words
) -> None:
    """Find the rows that a list gets right without the rule that goes, and that reach a place."""
    n_rules, gone, place, fallback = change
    for w in range(len(reaching)):
        reaching[w] = ~u64(0)
    for r in range(n_rules, -1, -1):
        if r != gone:
            cover, members = covers[r], classes[table[r, CLASS] if r < n_rules else fallback]
            for w in range(len(right)):
                right[w] ^= (right[w] ^ members[w]) & cover[w]
            for w in range(len(reaching) if r < place else 0):
                reaching[w] &= ~cover[w]


@helper(allocates=False, inline="always")  # as a call, its helpers are optimized once more
def _grow(board: Board, work: Work, n_tests: int, hint: int, price: float, least: float) -> float:
    """Add up to so many tests to the rule in hand, and keep as many of them as pay.

    Returns the weight that the list gains with it, or minus infinity unless that exceeds the price
    of the rule's tests by ``least``. A rule that has no tests and may get none takes no rows.
    """
    rule, tried, tally, weights = work.rule, work.tried, work.tally, board.weights
    taken, right, without, ideal = work.reaching, work.right, work.without, work.ideal
    members, won, lost = board.classes[rule[CLASS]], work.won, work.lost
    longest, length, best, best_length = rule[LENGTH] + n_tests, 0, -np.inf, 0
    while True:
        while length < rule[LENGTH]:
            quantity, bins = rule[TESTS + 2 * length], rule[TESTS + 2 * length + 1]
            narrow(taken, board.below[quantity], bins)
            least += price * cost_of(board.kinds, quantity, bins)
            length += 1
        n_won = n_lost = _ZERO
        for w in range(len(taken)):
            changed = taken[w] & -u64(longest > 0) & (members[w] ^ without[w])
            wins, losses = changed & members[w], changed & without[w]
            won[w], lost[w], ideal[w] = wins, losses, without[w] | wins
            n_won, n_lost = n_won + count_bits(wins), n_lost + count_bits(losses)

        # At best, further tests spare all the rows that it loses and keep all that it wins.
        ceiling = 1.0 * weigh(ideal, right, weights, np.inf)
        ceiling -= weigh(right, ideal, weights, ceiling - least)
        if (length > 0) | (longest == 0):
            gain = ceiling - weigh(lost, won, weights, ceiling - least)
            if gain >= least:
                best, best_length, least = gain, length, gain + 1
        if (length == longest) | (n_won == 0) | (ceiling - price < least):
            break

        first = int(_chance(work.state) * (len(board.draws) - TRIED))
        for k in range(TRIED):
            tried[k] = board.draws[first + k]
        if hint >= 0:
            tried[0], hint = hint, -1
        # Before the last test, losses count for less, since a further test may still spare them.
        is_last = length + 1 == longest
        mercy = math.exp(_chance(work.state) * math.log(n_won / (n_won + n_lost)) * (1 - is_last))
        skip_won, skip_lost = n_won // _SAMPLE, n_lost // _SAMPLE
        while True:
            at_stake = tally_rows(won, skip_won, 1.0, board.bins, weights, tried, tally)
            tally_rows(lost, skip_lost, -mercy, board.bins, weights, tried, tally)
            gain, quantity, bins = best_test(board.kinds, tried, tally, price)
            hopeless = is_last & (at_stake - gain > _DOUBT * (ceiling - least))
            if hopeless | (not is_last) | (skip_won + skip_lost == 0):
                break
            skip_won = skip_lost = 0
        if hopeless:
            break
        rule[TESTS + 2 * length], rule[TESTS + 2 * length + 1] = quantity, bins
        rule[LENGTH] += 1
    rule[LENGTH] = best_length
    return best


@helper(allocates=False)
def _splice(source: Table, gone: int, place: int, rule: Table, target: Table) -> int:
    """Copy a list without the rule that goes, and with another before a place. Count its rules."""
    r, n = 0, 0
    while True:
        if r == place:
            line, place = rule, -1
        else:
            line, r = source[r], r + 1
            if r - 1 == gone:
                continue
        _copy_rule(line, target[n])
        if line[LENGTH] == 0:
            return n
        n += 1


@helper(allocates=False)
def _measure(table: Table, start: int, end: int, kinds: Kinds, named: Ints) -> Any:
    """The conditions and named sums of some rules, and their cost in plain conditions."""
    n_conditions, n_sums, cost = 0, 0, 0.0
    for r in range(start, end):
        for k in range(table[r, LENGTH]):
            quantity = table[r, TESTS + 2 * k]
            n_conditions += 1
            cost += cost_of(kinds, quantity, table[r, TESTS + 2 * k + 1])
            if kinds[quantity].fee:
                named[n_sums], s = quantity, 0
                while named[s] != quantity:
                    s += 1
                if s == n_sums:
                    n_sums, cost = n_sums + 1, cost + kinds[quantity].fee
    return n_conditions, n_sums, cost


@helper(allocates=False)
def _adopt(trial: Table, present: Table, n_rules: int, below: Words, covers: Words) -> None:
    """Make the list on trial the present one, and find the rows that pass each changed rule."""
    for r in range(n_rules + 1):
        rule, cover = trial[r], covers[r]
        if _copy_rule(rule, present[r]):
            for w in range(len(cover)):
                cover[w] = ~u64(0)
            for k in range(rule[LENGTH]):
                narrow(cover, below[rule[TESTS + 2 * k]], rule[TESTS + 2 * k + 1])


@kernel(allocates=False)
def anneal(
    board: Board, limits: Limits, heats: Floats, tables: Table, n_given: int, work: Work
) -> float:
    """Take a step at each of the ``heats``, and return the best list's merit.

    ``tables`` are empty room for the present list, the list to start from with ``n_given`` rules
    before its ELSE, and room for the best list within the limits. A heat is the loss, in
    conditions, that a step risks. While the list is too long, the price rises, and the risk too.
    """
    present, trial, best, rule = tables[0], tables[1], tables[2], work.rule
    kinds, named, right = board.kinds, work.named, work.right
    n_conditions = n_rules = n_sums = len(trial)  # so that the given list is taken, however long
    n_on_trial, price = n_given, limits.price
    reward, cost, most, gain, risk = 0.0, np.inf, -np.inf, 0.0, 0.0
    for heat in heats:
        if gain > -np.inf:
            size = _measure(trial, _ZERO, n_on_trial, kinds, named)
            allowed = (size[0] <= limits.conditions + OVERDRAFT) | (size[0] <= n_conditions)
            allowed &= (n_on_trial <= limits.rules) | (n_on_trial <= n_rules)
            allowed &= (size[1] <= limits.sums) | (size[1] <= n_sums)
            if allowed & (gain / price + cost - size[2] >= risk):
                _adopt(trial, present, n_on_trial, board.below, work.covers)
                whole = n_on_trial, _NONE, _NONE, trial[n_on_trial, CLASS]
                _follow(present, whole, work.covers, board.classes, right, work.reaching)
                if cost == np.inf:  # the given list; no row is lost yet
                    gain += weigh(right, work.lost, board.weights, np.inf)
                reward, n_rules, (n_conditions, n_sums, cost) = reward + gain, n_on_trial, size
        if (n_conditions > limits.conditions) | (n_rules >= limits.rules) | (n_sums > limits.sums):
            price *= 1.01
        else:
            price = price / 1.01 if price / 1.01 > limits.price else limits.price
            if reward - limits.price * cost > most + 1e-9 * price:
                most = reward - limits.price * cost
                _splice(present, _NONE, _NONE, rule, best)

        risk = heat * math.log(1 - _chance(work.state))
        gone, place, fallback, n_tests, hint = _pick(
            present, n_rules, rule, board.y, right, work.state
        )
        change = n_rules, gone, place, fallback
        _follow(present, change, work.covers, board.classes, work.without, work.reaching)
        refund = _measure(present, gone, gone + (gone >= 0), kinds, named)[2]
        gain = _grow(board, work, n_tests, hint, price, price * (risk - refund))
        if gain > -np.inf:
            n_on_trial = _splice(present, gone, place if rule[LENGTH] else _NONE, rule, trial)
            trial[n_on_trial, CLASS] = fallback
    return most
