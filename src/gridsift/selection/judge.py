"""The one judge of column subsets: a small forest's out-of-bag answers, which see interactions.

Most subsets lose by far. So each first runs a heat with a few trees, and its forest is grown in
full only if the heat leaves the matter open.
"""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from gridsift.core.types import Floats, Ints
from gridsift.data.columns import BuiltColumn
from gridsift.data.dataset import Dataset
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import GrowingForest, Grown
from gridsift.learners.forest.importance import Importance
from gridsift.model.forest import Forest

Subset = tuple[int, ...]

_MOST_ROWS = 12_000
_ROWS_TIMES_TREES = 140_000  # of a full forest; a heat has a quarter
_FINALISTS = 2
# A heat's own luck is about half a tolerance, so a lag outside these is not overturned.
_OPEN_LAGS = 0.0, 2.5
_RECENT = 8  # forests that stay ready to grow on: each holds rows x classes of votes
_MOST_IN_LEAF = 40
_NO_PRICE = 1e-5  # a few copies of rows make units, but no column could gain by them
_FEWEST_IN_CLASS = 5  # a smaller class's recall is too much a matter of luck


@dataclass(frozen=True)
class Merit:
    """A subset's plain and balanced accuracy, and how far each may fall and still be as good.

    ``right`` counts each unit's right answers among its ``rows``. ``scores`` are the accuracies
    less what luck with whole units may have given: their standard error, and each column's
    `Judge.price`.
    """

    accuracies: Floats
    scores: Floats
    tolerances: Floats
    right: Floats
    rows: Ints

    @property
    def total(self) -> float:
        return round(float(self.scores.sum()), 12)

    def lag(self, best: "Merit") -> float:
        """How far this falls behind, in tolerances, which grow where a unit's rows err together."""
        allowed = best.tolerances + _error_of_units(best.right - self.right, self.rows)
        return float(((best.scores - self.scores) / allowed).max())

    def close_to(self, best: "Merit") -> bool:
        return self.lag(best) <= 1


def _error_of_units(counts: Floats, rows: Ints) -> float:
    """The standard error of a mean over units, less what single rows would have."""
    deviations = counts - rows * counts.sum() / rows.sum()
    return math.sqrt((deviations**2 * (1 - 1 / rows)).sum()) / rows.sum()


class Judge:
    def __init__(self, data: Dataset, seed: int) -> None:
        self.data = data.sample(seed, _MOST_ROWS)
        self.seed = seed
        self._binned = bin_columns(self.data)
        self._counts = np.bincount(self.data.y, minlength=data.n_classes)
        self._sizes = np.bincount(self.data.units)
        self._heat_trees, self._full_trees = (
            min(max(_ROWS_TIMES_TREES // part // len(self.data.y), fewest), 200)
            for part, fewest in ((4, 12), (1, 40))
        )
        # A cached method would keep the data alive.
        self._prices: dict[int, float] = {}
        self._heats: dict[Subset, tuple[Merit, Forest]] = {}
        self._merits: dict[Subset, Merit] = {}
        self._growing: dict[Subset, GrowingForest] = {}

    def with_columns(self, built: Sequence[Floats]) -> Self:
        """A judge of the same rows and these further columns, who knows the verdicts so far."""
        wider, X = copy(self), np.vstack([self.data.X.T, *built]).T
        columns = [*self.data.columns, *[BuiltColumn("")] * len(built)]
        wider.data = replace(self.data, X=X, columns=columns)
        wider._binned = bin_columns(wider.data)
        wider._prices, wider._heats = dict(self._prices), dict(self._heats)
        wider._merits, wider._growing = dict(self._merits), {}
        return wider

    def best(self, subsets: Iterable[Subset]) -> Subset:
        """The best of the subsets, and the first of equals."""
        heats = {subset: self.heat(subset) for subset in subsets}
        leading = sorted(heats, key=lambda subset: -heats[subset].total)[:_FINALISTS]
        close = [subset for subset in leading if heats[subset].close_to(heats[leading[0]])]
        return max((each for each in heats if each in close), key=lambda s: self.merit(s).total)

    def keeps_up(self, subset: Subset, best: Subset) -> bool:
        """Whether a subset does about as well as another, or better."""
        lag, (low, high) = self.heat(subset).lag(self.heat(best)), _OPEN_LAGS
        if low <= lag <= high or {subset, best} <= self._merits.keys():
            return self.merit(subset).close_to(self.merit(best))
        return lag < low

    def heat(self, subset: Subset) -> Merit:
        """A first, rough merit. It is lower than the full one, so heats compare only with heats."""
        if subset not in self._heats:
            self._growing = dict(list(self._growing.items())[1 - _RECENT :])
            self._growing[subset] = self._start(subset, keep_trees=True)
            grown = self._growing[subset].grow_to(self._heat_trees)
            assert grown.forest
            self._heats[subset] = self._merit(subset, grown), grown.forest
        return self._heats[subset][0]

    def small_forest(self, subset: Subset) -> Forest:
        """The heat's trees. They suffice for new rows, which all of them answer and not a third."""
        self.heat(subset)
        return self._heats[subset][1]

    def merit(self, subset: Subset) -> Merit:
        if subset not in self._merits:
            self.heat(subset)
            growing = self._growing.pop(subset, None) or self._start(subset)
            self._merits[subset] = self._merit(subset, growing.grow_to(self._full_trees))
        return self._merits[subset]

    def importance(self, subset: Subset) -> Importance:
        measured = self._start(subset, importance=True).grow_to(self._full_trees).importance
        assert measured
        return measured

    def _start(self, subset: Subset, **options: Any) -> GrowingForest:
        # Full-grown trees on a column or two only echo the nearest row, and any noise helps them.
        in_class = len(self.data.y) / np.count_nonzero(self._counts)
        rarest = self._counts[self._counts >= _FEWEST_IN_CLASS].min(initial=_MOST_IN_LEAF)
        min_rows = max(2, round(min(math.sqrt(in_class), rarest) / math.sqrt(len(subset))))
        binned, n_tried = self._binned.select(subset), math.ceil(math.sqrt(len(subset)))
        return GrowingForest(binned, self.seed, min_rows=min_rows, n_tried=n_tried, **options)

    def price(self, column: int) -> float:
        """The accuracy that a column must gain if it tells units apart, as drifting noise does.

        By luck it can then get a whole unit right. So it costs one unit's share of the rows, times
        the share of its variance within the classes that lies between the units.
        """
        data, sizes = self.data, self._sizes
        share = float(sizes @ (sizes - 1)) / len(data.y) ** 2
        if share < _NO_PRICE:
            return 0.0
        ranks = pd.Series(data.X[:, column]).rank(na_option="top")
        in_class, in_unit = (
            float(((ranks - ranks.groupby(by).transform("mean")) ** 2).sum() / max(freedom, 1))
            for by, freedom in (
                (data.y, len(ranks) - data.n_classes),
                (data.units * data.n_classes + data.y, len(ranks) - data.n_units),
            )
        )
        between = max(1 - in_unit / in_class, 0) if in_class else 0
        return between * share

    def _merit(self, subset: Subset, grown: Grown) -> Merit:
        self._prices |= {j: self.price(j) for j in subset if j not in self._prices}
        price = sum(self._prices[j] for j in subset)
        y, weights, votes = self.data.y, self.data.weights, grown.votes * self._restored
        right = votes.argmax(axis=1) == y
        accuracy = float(weights @ right / weights.sum())

        # Balanced accuracy takes the answers as if all classes were equally common.
        totals = (self._counts * self.data.class_weights).clip(1e-300)
        evenly_right = (votes / np.maximum(totals, totals.max() / 100)).argmax(axis=1) == y
        judged = self._counts >= max(min(_FEWEST_IN_CLASS, np.sort(self._counts)[-2]), 1)
        counts = self._counts[judged]
        recalls = np.bincount(y, evenly_right, self.data.n_classes)[judged] / counts
        likely = (recalls * counts + 1) / (counts + 2)  # ten of ten is not certainty
        variances = accuracy * (1 - accuracy) / len(y), np.mean(likely * (1 - likely) / counts)
        errors = np.sqrt(np.array(variances).clip(0) / [1, len(counts)])
        # Two standard errors, held between half a point and one point; but never less than one.
        tolerances = np.maximum((2 * errors).clip(0.005, 0.01), errors)
        by_unit = np.bincount(self.data.units, evenly_right).astype(np.float64)
        accuracies = np.array([accuracy, recalls.mean()])
        return Merit(
            accuracies,
            accuracies - price - _error_of_units(by_unit, self._sizes),
            tolerances,
            by_unit,
            self._sizes,
        )

    @cached_property
    def _restored(self) -> Floats:
        """For each row and class, the factor that makes up for its unit's absence from the bag.

        Out of bag, a large unit's own class is short of all its rows, and gets too few votes.
        """
        own = np.zeros((self.data.n_units, self.data.n_classes))
        np.add.at(own, (self.data.units, self.data.y), 1)
        return (self._counts / (self._counts - (own - 1).clip(0)).clip(1))[self.data.units]
