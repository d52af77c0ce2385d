"""Choosing the fewest columns that do about as well as any.

The methods often disagree. So each proposes subsets, and one judge compares them.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from gridsift.learners.forest.importance import beyond_chance
from gridsift.study.judge import Judge, Subset
from gridsift.study.rankings import Rankings

FEWEST_TO_TEST = 30
"""With fewer rows, not even a real effect could be told from chance, so that is not asked."""
_FEWEST_GROUPS = 8
_WIDE_MARGIN = 0.4  # of the way from chance to perfect, which few groups seldom reach by luck
_PATIENCE = 2
_CLEAR_LEAD = 3.0


def sizes_to_try(most: int) -> Iterator[int]:
    """Every small size, and then ever wider steps."""
    size = 1
    while size < most:
        yield size
        size += 1 if size < 8 else 2 if size < 16 else size // 2
    yield most


class Choice:
    """The best subset that was found at each size, and the ``columns`` that were chosen."""

    def __init__(
        self, judge: Judge, rankings: Rankings, pinned: Subset, max_columns: int | None
    ) -> None:
        self._judge, self._rankings, self._pinned = judge, rankings, pinned
        self._orders = [[rankings.original[j] for j in order] for order in rankings.orders.values()]
        self._all = tuple(sorted({*rankings.original, *pinned}))
        self._by_size = self._search(min(max_columns or len(self._all), len(self._all)))
        best = judge.merit(self._best(self._by_size.values()))
        smallest = next(s for s in self._by_size.values() if judge.merit(s).close_to(best))
        trimmed = self._trimmed(smallest)
        self._by_size[len(trimmed)] = trimmed
        self.columns = trimmed if self._beats_guessing(trimmed) else pinned

    def of_size(self, size: int) -> Subset:
        """The best subset of a size; if none was sought, a smaller one filled by importance."""
        start = self._by_size.get(max((n for n in self._by_size if n <= size), default=0), ())
        return _filled(start, self._rankings.orders["forest"], size)

    def _search(self, most: int) -> dict[int, Subset]:
        merit, found = self._judge.merit, {}
        last, leader, idle = self._pinned, None, 0
        for size in sorted({max(size, len(self._pinned)) for size in sizes_to_try(most)}):
            # A method's own first columns, or the best so far with that method's next ones.
            starts = dict.fromkeys([last, self._pinned])
            proposals = (
                _filled(s, chain(o, self._all), size) for s in starts for o in self._orders
            )
            found[size] = last = self._best(proposals)
            if leader and leader.close_to(merit(last)) and leader.close_to(merit(self._all)):
                idle += 1
            else:
                leader, idle = merit(self._best(found.values())), 0
            if idle == _PATIENCE:
                break
        if most == len(self._all):
            found[most] = self._all
        return found

    def _best(self, subsets: Iterable[Subset]) -> Subset:
        return max(subsets, key=lambda subset: self._judge.merit(subset).total)

    def _trimmed(self, subset: Subset) -> Subset:
        """Drop, weakest first, each column that is not missed or that the forest has no use for."""
        merit = self._judge.merit
        best = merit(self._best(self._by_size.values()))
        importance = self._judge.grow(subset, importance=True).importance
        assert importance
        # These were picked from many, so luck goes further than for one column named beforehand.
        doubtful = importance.mean <= importance.margin(0.025 / len(self._all))
        useless = doubtful & (importance.mean < importance.mean.max() / 7)
        kept = subset
        for place in np.argsort(importance.mean, kind="stable")[:16]:
            rest = tuple(j for j in kept if j != subset[place])
            droppable = rest and subset[place] not in self._pinned
            if droppable and (useless[place] or merit(rest).close_to(best)):
                kept = rest
        return kept

    def _beats_guessing(self, subset: Subset) -> bool:
        grown, groups = self._rankings.grown, self._rankings.groups
        assert grown.importance
        assert grown.group_importance
        # The best of many subsets looks good by luck alone, so it must lead by more.
        luck = math.sqrt(2 * math.log(math.comb(len(self._all), len(subset))))
        judge = self._judge
        n_units = len(judge.data.y if judge.units is None else np.unique(judge.units))
        return (
            len(judge.data.y) < FEWEST_TO_TEST
            or n_units < _FEWEST_GROUPS
            or (n_units < FEWEST_TO_TEST and judge.margin(self._all) > _WIDE_MARGIN)
            or len(beyond_chance(grown.importance, grown.group_importance, groups)) > 0
            or judge.lead(self._all) > _CLEAR_LEAD
            or judge.lead(subset) > _CLEAR_LEAD + luck
        )


def _filled(start: Subset, order: Iterable[int], size: int) -> Subset:
    return tuple(sorted(islice(dict.fromkeys(chain(start, order)), size)))
