"""The measurements as ranks, on which rows are compared, so that no unit or wild cell matters."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset
from gridsift.data.ranks import mid_ranks

_MOST_COLUMNS = 32  # enough to tell whether two rows are alike


@dataclass(frozen=True)
class Ranks:
    """Numeric columns of more than two values.

    Attributes
    ----------
    shares : rows x columns, the ranks from 0 to 1, and 0.5 where a cell is not ``known``.
    means : what `residuals` takes out: each row's kind, with the kinds' means by column.
    """

    names: list[str]
    shares: Floats
    known: Mask
    means: tuple[tuple[Ints, Floats], ...]

    @classmethod
    def of(cls, data: Dataset) -> Self:
        numeric = np.random.default_rng(0).permutation(np.flatnonzero(data.n_values == 0))
        shares = np.empty((len(data.y), min(len(numeric), _MOST_COLUMNS)), order="F")
        names: list[str] = []
        for j in numeric.tolist():
            if len(names) == _MOST_COLUMNS:
                break
            ranks = mid_ranks(data.X[:, j])
            if ((ranks > np.fmin.reduce(ranks)) & (ranks < np.fmax.reduce(ranks))).any():
                shares[:, len(names)] = ranks / np.count_nonzero(~np.isnan(ranks))
                names.append(data.columns[j].name)
        shares = shares[:, : len(names)]
        known, means = ~np.isnan(shares), _means(shares.T, data.y)
        shares[~known] = 0.5
        return cls(names, shares, known, ((data.y, means),))

    def residuals(self, rows: Ints | slice, columns: slice = slice(None)) -> Floats:
        """The shares less their class's mean: rows of one class are meant to be alike."""
        by_class, *others = (means[:, columns][kinds[rows]] for kinds, means in self.means)
        own = np.where(self.known[rows, columns], self.shares[rows, columns] - by_class, 0)
        return own - sum(others)

    def within(self, kinds: Ints) -> Self:
        """The same, with each kind's mean taken out of the residuals too."""
        columns = (slice(j, j + 1) for j in range(len(self.names)))
        means = _means((self.residuals(slice(None), j).ravel() for j in columns), kinds)
        return replace(self, means=(*self.means, (kinds, means)))


def _means(columns: Iterable[Floats], kinds: Ints) -> Floats:
    """Kinds x columns, of the known cells. One column at a time spares a long table's copies."""
    means = [
        np.bincount(kinds, np.nan_to_num(cells)) / np.bincount(kinds, ~np.isnan(cells)).clip(1)
        for cells in columns
    ]
    return np.reshape(means, (-1, kinds.max() + 1)).T
