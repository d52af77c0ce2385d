"""Growing a forest in batches of trees, and summing what their out-of-bag rows tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import isqrt
from typing import Any

import numpy as np

from gridsift.core.parallel import run_tasks
from gridsift.core.types import Floats
from gridsift.learners.forest.binning import BinnedDataset
from gridsift.learners.forest.bootstrap import MOST_DRAWS, Seeds
from gridsift.learners.forest.growth import TrainingRows, grow_trees
from gridsift.learners.forest.importance import Importance, Losses, plan_permutations
from gridsift.learners.forest.permutation import PermutationPlan
from gridsift.model.forest import Forest
from gridsift.model.forest_nodes import Bins, Trees
from gridsift.model.forest_walk import count_votes

_ROWS_IN_A_BATCH = 300_000  # rows x trees: enough work to hide the cost of a task
_FEWEST_ROWS = 20  # a rarer class would spread its leaves over much of the table
_HEAVIEST = (2**31 - 1) // MOST_DRAWS  # all rows together, so that a tree's sums fit in 32 bits


@dataclass(frozen=True)
class Grown:
    """What growing a forest gives.

    Attributes
    ----------
    votes : (rows, classes) the votes of the trees that never saw a row, as the forest weighs them.
        All are 0 for a row that every tree saw.
    accuracy : the weighted share of right answers among the rows that have votes, or 0 if none has.
    impurity : (columns,) each column's share of the Gini impurity that splits removed.
    importance, group_importance : by column and by group, if they were asked for.
    forest : the trees, if they were kept.
    """

    votes: Floats
    accuracy: float
    impurity: Floats
    importance: Importance | None
    group_importance: Importance | None
    forest: Forest | None


class GrowingForest:
    """A random forest on bootstraps of whole units, which can be grown further.

    A tree depends only on the seed and on its number.

    Parameters
    ----------
    importance : whether to measure permutation importance.
    groups : sets of columns whose importance is also measured together.
    n_tried : the columns tried at each node; by default the square root of their number.
    min_rows : a node with fewer distinct in-bag rows is a leaf, whose classes share its vote.
    """

    def __init__(
        self,
        binned: BinnedDataset,
        seed: int,
        *,
        importance: bool = False,
        groups: Sequence[Sequence[int]] = (),
        keep_trees: bool = False,
        n_tried: int | None = None,
        min_rows: int = 2,
    ) -> None:
        n_columns, n_rows = binned.bins.codes.shape
        sample, self._random = _training_rows(binned, min_rows), np.random.default_rng(seed)
        plan = None
        if importance:
            [random] = self._random.spawn(1)
            plan = plan_permutations(
                binned.y, binned.weights, sample.units, n_columns, groups, random
            )
        n_tried = int(n_tried or isqrt(n_columns))
        self._grow_batch = partial(_grow_batch, binned.bins, sample, n_tried, plan, keep_trees)
        self._binned, self._vote_weights = binned, sample.vote_weights
        self.n_trees = 0
        self._votes = np.zeros((n_rows, len(binned.class_weights)))
        self._impurity = np.zeros(n_columns)
        self._losses: Losses | None = None
        self._kept: list[Trees] = []

    def grow_to(self, n_trees: int, n_jobs: int | None = 1) -> Grown:
        """Add trees until there are so many. The result is the same for any ``n_jobs``."""
        seeds = self._random.integers(1 << 64, size=max(n_trees - self.n_trees, 0), dtype=np.uint64)
        self.n_trees += len(seeds)
        size = min(max(_ROWS_IN_A_BATCH // len(self._votes), 4), 64)
        batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
        for votes, gains, losses, trees in run_tasks(self._grow_batch, batches, n_jobs):
            self._votes += votes
            self._impurity += gains
            if losses:
                self._losses = self._losses + losses if self._losses else losses
            if trees:
                self._kept.append(trees)
        return self._grown()

    def _grown(self) -> Grown:
        binned, n_columns = self._binned, len(self._impurity)
        votes = self._votes * self._vote_weights
        measured = self._losses.importance() if self._losses else None
        return Grown(
            votes=votes,
            accuracy=_accuracy(votes, binned),
            impurity=self._impurity / (self._impurity.sum() or 1),
            importance=measured[:n_columns] if measured else None,
            group_importance=measured[n_columns:] if measured else None,
            forest=_packed(binned, self._vote_weights, self._kept) if self._kept else None,
        )


def grow_forest(
    binned: BinnedDataset, n_trees: int, seed: int, *, n_jobs: int | None = 1, **options: Any
) -> Grown:
    """Grow a forest at one go. The options are those of `GrowingForest`."""
    return GrowingForest(binned, seed, **options).grow_to(n_trees, n_jobs)


def _accuracy(votes: Floats, binned: BinnedDataset) -> float:
    answers = votes.argmax(axis=1)
    tested = binned.weights * (votes[np.arange(len(votes)), answers] > 0)
    return float((tested * (answers == binned.y)).sum() / (tested.sum() or 1))


def _training_rows(binned: BinnedDataset, min_rows: int) -> TrainingRows:
    """Weights alone hardly move a tree whose leaves are pure, so class weights act twice more.

    A class's leaves tolerate other rows up to the extra weight of one of its own, which widens
    them; and its votes count by the root of its weight. Either alone leaves rare classes missed.
    """
    y, weights = binned.y, binned.weights
    scale = (_HEAVIEST - len(y)) / weights.sum()  # rounding adds at most 1 to each
    sizes = np.bincount(y, minlength=len(binned.class_weights))
    lightest, heaviest = (end(binned.class_weights[sizes > 0]) for end in (np.min, np.max))
    extra = (binned.class_weights - lightest) * np.bincount(y, binned.row_weights, len(sizes))
    return TrainingRows(
        tops=np.concatenate([[], *binned.tops]),
        firsts=np.cumsum([0, *map(len, binned.tops)]),
        y=y.astype(np.uint32),
        weights=np.rint(weights * scale).clip(1).astype(np.intp),
        vote_weights=np.sqrt(binned.class_weights / heaviest).clip(1e-50, 1),
        tolerated=(extra * scale / sizes.clip(_FEWEST_ROWS)).astype(np.intp),
        units=binned.units.astype(np.uint32),
        n_units=int(binned.units.max()) + 1,
        min_rows=int(min_rows),
    )


def _grow_batch(
    bins: Bins,
    sample: TrainingRows,
    n_tried: int,
    plan: PermutationPlan | None,
    keep_trees: bool,
    seeds: Seeds,
) -> tuple[Floats, Floats, Losses | None, Trees | None]:
    if len(bins.unordered) or not bins.codes.flags.writeable:
        bins = bins._replace(codes=bins.codes.copy())
    trees, out_of_bag, gains = grow_trees(bins, sample, n_tried, seeds)
    gains = gains.clip(0)
    shares = gains / gains.sum(axis=1, keepdims=True).clip(1e-300)
    n_rows, n_classes = len(sample.y), len(sample.vote_weights)
    if plan:
        votes, starts = np.zeros((n_rows, n_classes)), (seeds % np.uint64(n_rows)).astype(np.intp)
        losses = Losses.of(trees, bins, out_of_bag, plan, starts, votes)
    else:
        votes, losses = count_votes(trees, bins, n_classes, out_of_bag), None
    return votes, shares.sum(axis=0), losses, trees if keep_trees else None


def _packed(binned: BinnedDataset, vote_weights: Floats, batches: list[Trees]) -> Forest:
    return Forest(
        cuts=[cuts.astype("<f8").tobytes() for cuts in binned.cuts],
        n_values=binned.n_values,
        vote_weights=vote_weights.tolist(),
        sizes=[size for trees in batches for size in np.diff(trees.starts).tolist()],
        nodes=b"".join(trees.nodes.astype("<u4", copy=False).data for trees in batches),
        orders=b"".join(trees.orders.astype("<u2").tobytes() for trees in batches),
    )
