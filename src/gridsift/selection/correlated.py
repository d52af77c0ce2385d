"""Columns that say nearly the same thing, and so hide each other's importance."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from gridsift.core.types import Floats, Ints
from gridsift.data.dataset import Dataset
from gridsift.data.ranks import mid_ranks
from gridsift.model.forest import unordered_values

CLOSE = 0.9
"""The least rank correlation, of either sign, between any two columns of a group."""

_MOST_ROWS = 50_000  # they give a correlation to within 0.01
_FEWEST_ROWS = 8  # with fewer, unrelated columns are often this close by chance
_AT_ONCE = 1000  # columns whose correlations take 8 MB; those of 20,000 would take 3 GB


class RankCorrelations:
    """Spearman's correlation of any pair of columns, over the rows that have both.

    A nominal column of over two values has 1 with any that divides the rows in the same way, and
    otherwise 0. So has a constant column with all others. A long table is sampled.
    """

    def __init__(self, data: Dataset) -> None:
        if len(data.y) > _MOST_ROWS:
            data = data.take(np.random.default_rng(0).choice(len(data.y), _MOST_ROWS, False))
        unordered = np.flatnonzero(unordered_values(data.columns))
        ranks = np.reshape([mid_ranks(cells) for cells in data.X.T], data.X.T.shape)
        ranks[unordered] = 0
        self._known = ~np.isnan(ranks)
        self._counts = self._known.sum(axis=1)
        means = np.nansum(ranks, axis=1) / self._counts.clip(1)
        self._ranks = np.where(self._known, ranks - means[:, None], 0)
        self._squares = np.einsum("ij,ij->i", self._ranks, self._ranks)

        self._first_alike = np.arange(len(ranks))
        firsts: dict[bytes, int] = {}
        for j in unordered.tolist():
            pattern = pd.factorize(data.X[:, j])[0]
            if pattern.max() > 0:
                self._first_alike[j] = firsts.setdefault(pattern.tobytes(), j)

    def among(self, columns: Sequence[int]) -> Floats:
        return self.between(np.array(columns, np.intp), np.array(columns, np.intp))

    def between(self, some: Ints, others: Ints) -> Floats:
        """The matrix ``some`` x ``others``."""
        ours, theirs = self._ranks[some], self._ranks[others]
        products = ours @ theirs.T
        our_squares, their_squares = self._squares[some, None], self._squares[others]
        if (self._counts[np.append(some, others)] < ours.shape[1]).any():
            we_know, they_know = (self._known[each].astype(float) for each in (some, others))
            shared = (we_know @ they_know.T).clip(1)
            our_sums, their_sums = ours @ they_know.T, we_know @ theirs.T
            our_squares = ours**2 @ they_know.T - our_sums**2 / shared
            their_squares = we_know @ theirs.T**2 - their_sums**2 / shared
            products -= our_sums * their_sums / shared
            # Columns that are seldom known together cannot stand in for each other.
            larger = np.maximum.outer(self._counts[some], self._counts[others])
            products[shared < np.maximum(_FEWEST_ROWS, larger / 2)] = 0
        for squares in our_squares, their_squares:  # ranks that vary give 0.5 or more
            products /= np.sqrt(np.where(squares > 0.01, squares, np.inf))
        products[self._first_alike[some, None] == self._first_alike[others]] = 1
        return products.clip(-1, 1, out=products)


def correlated_groups(
    data: Dataset, correlations: RankCorrelations | None = None
) -> list[tuple[int, ...]]:
    """Group the columns so that every pair in a group is `CLOSE`. Lone columns are left out.

    ``correlations`` spares ranking the rows again. Groups and their members come in the order of
    their names, which also decide between equal distances.
    """
    if len(data.y) < _FEWEST_ROWS:
        return []
    correlations = correlations or RankCorrelations(data)
    names = [column.name for column in data.columns]
    groups: list[Ints] = []
    for chain in _chains(correlations, np.argsort(names, kind="stable")):
        for part in filter(lambda part: len(part) > 1, _parts(chain)):
            distances = (1 - np.abs(correlations.between(part, part))).round(9)
            tree = linkage(squareform(distances, checks=False), "complete")
            groups += _sets(part, fcluster(tree, round(1 - CLOSE, 9), "distance"))
    return sorted((tuple(group.tolist()) for group in groups), key=lambda group: names[group[0]])


def _chains(correlations: RankCorrelations, columns: Ints) -> Iterator[Ints]:
    """The sets of columns that close pairs connect. No group reaches beyond one."""
    labels = np.arange(len(columns))
    for some, others in combinations_with_replacement(_parts(columns), 2):
        close = np.abs(correlations.between(some, others)) >= CLOSE
        for i in np.flatnonzero(close.any(axis=1)):
            linked = labels[others[close[i]]]
            if (linked != (label := labels[some[i]])).any():
                labels[np.isin(labels, linked)] = label
    return _sets(columns, labels[columns])


def _parts(columns: Ints) -> list[Ints]:
    return [columns[start : start + _AT_ONCE] for start in range(0, len(columns), _AT_ONCE)]


def _sets(columns: Ints, labels: Ints) -> Iterator[Ints]:
    """The columns of each label that several have."""
    return (columns[labels == label] for label in np.flatnonzero(np.bincount(labels) > 1))
