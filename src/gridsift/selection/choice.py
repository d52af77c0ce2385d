"""Choosing the fewest columns that do about as well as any.

The methods often disagree. So each proposes subsets, and one judge compares them.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd

from gridsift.selection.judge import Judge, Subset
from gridsift.selection.partners import with_partners
from gridsift.selection.rankings import Rankings

_PATIENCE = 2  # sizes in a row that bring no gain
_GIVEN_AWAY = 0.98  # hardly any measurement does so well alone, in plain and balanced accuracy
_NEARLY_GIVEN_AWAY = 0.9  # in a heat
_MOST_TRIED = 8  # columns to try as giveaways, and as stand-ins for one column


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
        self.judge, self.rankings, self._pinned = judge, rankings, pinned
        self._orders = [[rankings.original[j] for j in order] for order in rankings.orders.values()]
        self._all = tuple(sorted({*rankings.original, *pinned}))
        most = min(max_columns or len(self._all), len(self._all))
        self._by_size = self._search(most)
        best = self._leader(self._by_size.values())
        smallest = next(s for s in self._by_size.values() if judge.keeps_up(s, best))
        trimmed = self._trimmed(smallest, best)
        self._by_size[len(trimmed)] = trimmed
        self.columns = with_partners(judge, trimmed, pinned, rankings.orders["forest"], most)

    def of_size(self, size: int) -> Subset:
        """The best subset of a size; if none was sought, a smaller one filled by importance."""
        start = self._by_size.get(max((n for n in self._by_size if n <= size), default=0), ())
        return _filled(start, self.rankings.orders["forest"], size)

    def stand_ins(self) -> dict[int, Subset]:
        """For a chosen column, the columns like it that do about as well in its place."""
        keeps_up, found = self.judge.keeps_up, {}
        for group in self.rankings.groups:
            unused = [k for k in group if k not in self.columns][:_MOST_TRIED]
            for j in sorted({*group} & {*self.columns}):
                swapped = {k: tuple(sorted({*self.columns, k} - {j})) for k in unused}
                found[j] = tuple(k for k in unused if keeps_up(swapped[k], self.columns))
        return {j: others for j, others in found.items() if others}

    def giveaways(self) -> list[Subset]:
        """The columns that all but name the class: each by itself, or else the chosen flags."""
        judge = self.judge

        def gives_away(subset: Subset) -> bool:
            near = subset and judge.heat(subset).accuracies.min() >= _NEARLY_GIVEN_AWAY
            return bool(near and judge.merit(subset).accuracies.min() >= _GIVEN_AWAY)

        alone = [(j,) for j in self.rankings.orders["forest"][:_MOST_TRIED] if gives_away((j,))]
        flags = tuple(j for j in self.columns if pd.Series(judge.data.X[:, j]).nunique() == 2)
        return [*alone] or [flags] * gives_away(flags)

    def _search(self, most: int) -> dict[int, Subset]:
        merit, found = self.judge.merit, {}
        last, leader, idle = self._pinned, None, 0
        for size in sorted({max(size, len(self._pinned)) for size in sizes_to_try(most)}):
            # A method's own first columns, or the best so far with that method's next ones.
            starts = dict.fromkeys([last, self._pinned])
            proposals = (
                _filled(s, chain(o, self._all), size) for s in starts for o in self._orders
            )
            found[size] = last = self.judge.best(proposals)
            if leader and leader.close_to(merit(last)) and leader.close_to(merit(self._all)):
                idle += 1
            else:
                leader, idle = merit(self._leader(found.values())), 0
            if idle == _PATIENCE:
                break
        if most == len(self._all):
            found[most] = self._all
        return found

    def _leader(self, subsets: Iterable[Subset]) -> Subset:
        return max(subsets, key=lambda subset: self.judge.merit(subset).total)

    def _trimmed(self, subset: Subset, best: Subset) -> Subset:
        """Drop, weakest first, each column that is not missed or that the forest has no use for."""
        importance = self.judge.importance(subset)
        # These were picked from many, so luck goes further than for one column named beforehand.
        doubtful = importance.mean <= importance.margin(0.025 / len(self._all))
        useless = doubtful & (importance.mean < importance.mean.max() / 7)
        kept = subset
        for place in np.argsort(importance.mean, kind="stable")[:16]:
            rest = tuple(j for j in kept if j != subset[place])
            droppable = rest and subset[place] not in self._pinned
            if droppable and (useless[place] or self.judge.keeps_up(rest, best)):
                kept = rest
        return kept


def _filled(start: Subset, order: Iterable[int], size: int) -> Subset:
    return tuple(sorted(islice(dict.fromkeys(chain(start, order)), size)))
