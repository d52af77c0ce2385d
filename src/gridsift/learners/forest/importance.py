"""Out-of-bag permutation importance, and how sure it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from gridsift.core.types import Floats, Ints, Mask
from gridsift.learners.forest.permutation import PermutationPlan, count_losses
from gridsift.model.forest_nodes import Bins, Trees, Words

_MOST_PARTS = 128  # batches of units for the standard error, which so many give to about 6%
_FALSE_ALARMS = 0.01  # the share of tables of pure noise from which a column may be selected


@dataclass(frozen=True)
class Importance:
    """The share of right out-of-bag answers that a tree loses when values are permuted.

    Attributes
    ----------
    mean, error : one for each column or group: the loss and its standard error.
    freedom : the error's degrees of freedom.
    """

    mean: Floats
    error: Floats
    freedom: int

    def __getitem__(self, which: slice) -> "Importance":
        return Importance(self.mean[which], self.error[which], self.freedom)

    def margin(self, tail: float = 0.025) -> Floats:
        """The half-width of the t interval that leaves out this probability on each side."""
        return self.error * stdtrit(self.freedom, 1 - tail)

    @property
    def low(self) -> Floats:
        """The lower end of the 95% interval."""
        return np.maximum(self.mean - self.margin(), -1)

    @property
    def high(self) -> Floats:
        """The upper end of the 95% interval."""
        return np.minimum(self.mean + self.margin(), 1)


@dataclass(frozen=True)
class Losses:
    """Sums over some trees, from which the importance follows.

    Attributes
    ----------
    by_part : (parts, sets) the weight of answers lost.
    tested : (parts,) the weight of answers given.
    moments : (3, sets) the sums of each tree's lost share to the powers 0, 1 and 2.
    """

    by_part: Floats
    tested: Floats
    moments: Floats

    @classmethod
    def of(
        cls,
        trees: Trees,
        bins: Bins,
        out_of_bag: Mask,
        plan: PermutationPlan,
        starts: Ints,
        votes: Floats,
    ) -> Self:
        """The arguments are those of `count_losses`."""
        by_part, by_tree = count_losses(trees, bins, out_of_bag, plan, starts, votes)
        answers = plan.weights * out_of_bag.sum(axis=0, dtype=np.uint8)
        tested = np.bincount(plan.parts, answers, plan.n_parts).astype(np.float64)
        sizes = np.einsum("tr,r->t", out_of_bag, plan.weights)
        shares = by_tree[sizes > 0] / sizes[sizes > 0, None]
        return cls(by_part, tested, np.array([(shares**power).sum(axis=0) for power in range(3)]))

    def __add__(self, other: "Losses") -> "Losses":
        return Losses(
            self.by_part + other.by_part, self.tested + other.tested, self.moments + other.moments
        )

    def importance(self) -> Importance:
        """The error has two sources: which trees were grown, and which rows were measured.

        More trees shrink only the first. The second is seen in how the parts of the rows differ,
        and counts twice, since a row both tests some trees and trains the others.
        """
        n_parts, total = np.count_nonzero(self.tested), self.tested.sum()
        mean = self.by_part.sum(axis=0) / (total or 1)
        if n_parts < 2:
            return Importance(mean, np.ones_like(mean), 1)
        deviations = (self.by_part - np.outer(self.tested, mean)) / total
        from_rows = (deviations**2).sum(axis=0) * n_parts / (n_parts - 1)
        n_trees, sums, squares = self.moments
        from_trees = (squares - sums**2 / n_trees).clip(0) / (n_trees * (n_trees - 1).clip(1))
        return Importance(mean, np.sqrt(2 * from_rows + from_trees), int(n_parts) - 1)


def beyond_chance(
    alone: Importance, together: Importance, groups: Sequence[Sequence[int]]
) -> list[int]:
    """The columns whose importance is beyond chance, and the best of each group whose is."""
    tail = _FALSE_ALARMS / (len(alone.mean) + len(groups))
    chosen = set(np.flatnonzero(alone.mean > alone.margin(tail)).tolist())
    for group, sure in zip(groups, together.mean > together.margin(tail), strict=True):
        if sure and chosen.isdisjoint(group):
            chosen.add(max(group, key=alone.mean.__getitem__))
    return sorted(chosen)


def plan_permutations(
    y: Ints,
    weights: Floats,
    units: Words,
    n_columns: int,
    groups: Sequence[Sequence[int]],
    random: np.random.Generator,
) -> PermutationPlan:
    """Plan to permute each column, then each group. Donors are drawn in proportion to weight."""
    n_rows, n_units = len(y), int(units.max()) + 1
    weights = weights / weights.mean()
    marks = np.arange(n_rows) + 0.5
    donors = random.permutation(np.searchsorted(weights.cumsum(), marks)).astype(np.uint32)
    n_parts = min(n_units, _MOST_PARTS)
    parts = (random.permutation(n_units) % n_parts)[units]

    n_sets = n_columns + len(groups)
    layers = [np.arange(n_columns)]
    for number, group in enumerate(map(list, groups), start=n_columns):
        if (layers[-1][group] != n_sets).any():  # sets that overlap need walks of their own
            layers.append(np.full(n_columns, n_sets))
        layers[-1][group] = number
    sets = np.array(layers, dtype=np.uint32)
    return PermutationPlan(sets, n_sets, y, weights, parts, n_parts, np.tile(donors, 2))
