"""Trying a way to search on units that it has not seen."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridsift.core.types import Floats, Mask
from gridsift.data.dataset import Dataset
from gridsift.data.splitting import inner_folds
from gridsift.learners.rules.drafts import Draft
from gridsift.learners.rules.pruning import pruned
from gridsift.learners.rules.search import Search, Shape
from gridsift.learners.rules.sums import with_sums
from gridsift.learners.rules.thresholds import roughly_answer


class Price(NamedTuple):
    """What a condition must gain: in weight put right, and in log-likelihood."""

    weight: float
    nats: float

    def times(self, factor: float) -> "Price":
        return Price(self.weight * factor, self.nats * factor)


class Trials:
    """Short searches on inner folds. Each way says which held-out rows it got right."""

    def __init__(self, rows: Dataset, shape: Shape, seed: int) -> None:
        self._rows, self._shape, self._seed = rows, shape, seed
        self._folds = inner_folds(rows, seed)
        self._tried: dict[tuple[Price, bool], tuple[list[Draft], Mask]] = {}

    def right(self, price: Price, sums: bool = False) -> Mask:
        return self._try(price, sums)[1]

    def finds_rules(self, price: Price) -> bool:
        return all(draft.tests for draft in self._try(price, False)[0])

    def lead(self, right: Mask, other: Mask) -> float:
        """By how many standard errors one set of answers beats another on the held-out units."""
        gains = self._tested * (right.astype(int) - other)
        by_unit = np.bincount(self._rows.units, gains)
        return round(float(by_unit.sum() / (np.sqrt(by_unit @ by_unit) or 1)), 9)

    def swing(self, held_out: Mask, trained: Mask) -> float:
        """The rows that fare otherwise when trained on, as a share of the held-out errors."""
        return float(self._tested @ (held_out != trained) / (self._tested @ ~held_out or 1))

    @cached_property
    def _tested(self) -> Floats:
        """The weight of each row that some fold holds out, and 0 for the others."""
        weights = np.zeros(len(self._rows.y))
        for _, test in self._folds:
            weights[test] = self._rows.weights[test]
        return weights

    @cached_property
    def _searches(self) -> list[Search]:
        return [
            Search(self._rows.for_training(train), self._shape, self._seed)
            for train, _ in self._folds
        ]

    def _try(self, price: Price, sums: bool) -> tuple[list[Draft], Mask]:
        if (price, sums) not in self._tried:
            rows, drafts, right = self._rows, [], np.zeros(len(self._rows.y), bool)
            effort = 1 / max(len(self._folds), 3)  # in all, no more than one full search
            for k, ((_, test), search) in enumerate(zip(self._folds, self._searches, strict=True)):
                if sums:
                    draft = with_sums(search, self._try(price, False)[0][k], price.weight, effort)
                else:
                    draft = search.anneal(price.weight, effort)
                drafts.append(pruned(search, draft, price.nats))
                right[test] = roughly_answer(drafts[k], search, rows.X[test]) == rows.y[test]
            self._tried[price, sums] = drafts, right
        return self._tried[price, sums]
