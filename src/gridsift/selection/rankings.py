"""The three methods' rankings of the columns."""

from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np

from gridsift.data.columns import Column
from gridsift.data.dataset import Dataset
from gridsift.data.splitting import inner_folds
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import GrowingForest, Grown
from gridsift.selection.correlated import RankCorrelations, correlated_groups
from gridsift.selection.judge import Subset
from gridsift.selection.l1_path import N_PENALTIES, L1Path, l1_path
from gridsift.selection.sequential.search import search_columns

SELECTORS = ("l1", "sequential", "forest")
SHORTLIST = 24
"""The most columns that the L1 path and the sequential search put in order."""
_COPY = 0.99999
_FIRST_TREES = 50
# An importance is settled if a doubling of the trees moves it by less than this share of itself,
# or by so little accuracy that the judge could not tell.
_SETTLED, _NEGLIGIBLE = 0.25, 0.002
_MOST_ON_PATH = 2000  # the path's memory is their square, if they are as alike as a spectrum's
_MOST_VALUES = 100  # a rarer value holds under 1% of the rows, yet costs a coefficient


@dataclass(frozen=True)
class Rankings:
    """Column numbers, best first, by method; and what the methods found on the way.

    ``groups`` are interchangeable columns, and ``original`` gives each column the one that it is
    a mere copy of, or itself.
    """

    orders: dict[str, list[int]]
    grown: Grown
    n_trees: int
    path: L1Path
    groups: list[tuple[int, ...]]
    original: list[int]


def rank_columns(
    data: Dataset, pinned: Subset, n_trees: int, seed: int, n_jobs: int, final: bool = False
) -> Rankings:
    """The forest stops short of ``n_trees`` once its ranking is settled, unless it is ``final``.

    The final forest, on all rows, has its importances reported. A fold's has its trees tested.
    """
    correlations = RankCorrelations(data)
    groups = correlated_groups(data, correlations)
    forest = GrowingForest(
        bin_columns(data), seed, importance=True, groups=groups, keep_trees=not final
    )
    grown = forest.grow_to(n_trees, n_jobs) if final else _until_settled(forest, n_trees, n_jobs)
    assert grown.importance
    by_forest = np.lexsort((-grown.impurity, -grown.importance.mean.round(12))).tolist()
    linear = with_common_values(data)
    # A ranking needs only the path's start, in coarse steps. A chart shows all of a narrow table's.
    most = None if final and len(data.columns) <= SHORTLIST else SHORTLIST
    n_penalties = N_PENALTIES if final else N_PENALTIES // 3
    path = l1_path(_screened(linear, by_forest), n_penalties, max_columns=most)
    by_l1 = path.ranking.tolist()

    in_turn = chain(pinned, *zip_longest(by_forest, by_l1))
    shortlist = sorted(list(dict.fromkeys(in_turn))[: max(SHORTLIST, len(pinned))])
    by_search = [j for j in by_forest if j in shortlist]
    if folds := inner_folds(data, seed):
        fixed = [shortlist.index(j) for j in pinned]
        history = search_columns(linear.select(shortlist), folds, pinned=fixed, n_jobs=n_jobs)
        by_search = [shortlist[place] for place in history.ranking]

    orders = dict(zip(SELECTORS, (by_l1, by_search, by_forest), strict=True))
    original = _originals(data, correlations, groups, pinned)
    return Rankings(orders, grown, forest.n_trees, path, groups, original)


def _until_settled(forest: GrowingForest, most: int, n_jobs: int) -> Grown:
    grown = forest.grow_to(min(_FIRST_TREES, most), n_jobs)
    while forest.n_trees < most:
        before, grown = grown.importance, forest.grow_to(min(2 * forest.n_trees, most), n_jobs)
        assert before
        assert grown.importance
        now = grown.importance.mean
        if (np.abs(now - before.mean) <= np.maximum(_SETTLED * now, _NEGLIGIBLE)).all():
            break
    return grown


def with_common_values(data: Dataset) -> Dataset:
    """The data for logistic regression, where a column's rarest values are missing.

    The forest sees them all, so a column that tells only through those is still proposed.
    """
    if not len(many := np.flatnonzero(data.n_values > _MOST_VALUES)):
        return data
    X, columns = data.X.copy(order="F"), list(data.columns)
    for j in many:
        values, known = columns[j].values or (), ~np.isnan(X[:, j])
        codes = X[known, j].astype(np.intp)
        counts = np.bincount(codes, minlength=len(values))
        kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_VALUES])
        X[known, j] = np.where(np.isin(codes, kept), kept.searchsorted(codes), np.nan)
        columns[j] = Column(columns[j].name, tuple(values[code] for code in kept))
    return replace(data, X=X, columns=columns)


def _screened(data: Dataset, by_forest: list[int]) -> Dataset:
    """Blank a wide table's columns, but for the forest's best and those that tell most alone."""
    if len(data.columns) <= _MOST_ON_PATH:
        return data
    alone = l1_path(data, n_penalties=1).ranking.tolist()
    kept = [*by_forest[: _MOST_ON_PATH // 2], *alone[: _MOST_ON_PATH // 2]]
    X = np.zeros_like(data.X)
    X[:, kept] = data.X[:, kept]
    return replace(data, X=X)


def _originals(
    data: Dataset, correlations: RankCorrelations, groups: list[tuple[int, ...]], pinned: Subset
) -> list[int]:
    original = list(range(len(data.columns)))
    for group in groups:
        members = sorted(group, key=lambda j: (j not in pinned, np.isnan(data.X[:, j]).sum()))
        for j, copies in zip(members, abs(correlations.among(members)) >= _COPY, strict=True):
            original[j] = members[copies.argmax()]
    return original
