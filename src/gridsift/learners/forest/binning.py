"""Columns as small whole numbers. Bins depend on ranks alone, so a change of units changes none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gridsift.core.errors import InputError
from gridsift.core.types import Floats, Ints
from gridsift.data.dataset import Dataset
from gridsift.model.forest import unordered_values
from gridsift.model.forest_nodes import MAX_COLUMNS, MISSING, Bins
from gridsift.model.forest_walk import to_bins

HALFWAY = 0.5 + 1e-6  # so that a value right between two others does not fall as rounding has it
_N_CUTS = MISSING - 1
# Bins narrow toward both ends of a column, where rare faults lie.
_SHARES = (1 - np.cos(np.pi * np.arange(1, MISSING) / MISSING)) / 2


@dataclass(frozen=True)
class BinnedDataset:
    """A `Dataset` ready for a forest.

    ``cuts`` and ``n_values`` are those of `Forest`, and ``tops`` has each bin's greatest value.
    """

    bins: Bins
    cuts: list[Floats]
    tops: list[Floats]
    n_values: list[int]
    y: Ints
    row_weights: Floats
    class_weights: Floats
    units: Ints

    @property
    def weights(self) -> Floats:
        """Each row's weight in a fit."""
        return self.row_weights * self.class_weights[self.y]

    def select(self, columns: Sequence[int] | Ints) -> Self:
        """Keep these columns, in this order."""
        kept = np.asarray(columns, dtype=np.intp)
        n_values = [self.n_values[j] for j in kept]
        unordered = np.flatnonzero(n_values)
        before = np.searchsorted(self.bins.unordered, kept[unordered])
        firsts = np.append(0, np.diff(self.bins.firsts)[before].cumsum())
        slots = self.bins.slots[before] + (firsts[:-1] - self.bins.firsts[before])[:, None]
        bins = Bins(self.bins.codes[kept], unordered, firsts, slots.astype(np.uint32))
        cuts, tops = [self.cuts[j] for j in kept], [self.tops[j] for j in kept]
        return replace(self, bins=bins, cuts=cuts, tops=tops, n_values=n_values)


def bin_columns(data: Dataset) -> BinnedDataset:
    """Cut each numeric column into at most 8,191 bins, without a look at the classes."""
    if len(data.columns) > MAX_COLUMNS:
        raise InputError("A forest takes at most {n:,} columns. Leave some out.", n=MAX_COLUMNS)
    n_values = unordered_values(data.columns)
    divided = [
        _divide(cells[:0] if unordered else cells)
        for cells, unordered in zip(data.X.T, n_values, strict=True)
    ]
    cuts, tops = [cuts for cuts, _ in divided], [tops for _, tops in divided]
    bins = to_bins(data.X, cuts, n_values)
    y = np.array(data.y, dtype=np.intp)
    return BinnedDataset(
        bins, cuts, tops, n_values, y, data.row_weights, data.class_weights, data.units
    )


def _divide(cells: Floats) -> tuple[Floats, Floats]:
    """A column's cuts, and the greatest value in each bin."""
    values = np.sort(cells[~np.isnan(cells)])
    ends = np.flatnonzero(values[1:] > values[:-1])
    if len(ends) > _N_CUTS:
        # A common value counts as one bin's worth of rows, or it would use up the others' cuts.
        counts = np.minimum(np.diff(ends, prepend=-1), len(ends) / MISSING + 1).cumsum()
        places = np.searchsorted(counts, _SHARES * counts[-1])
        steps = np.arange(_N_CUTS)  # cuts that coincide move on to the next free places
        ends = ends[np.maximum.accumulate(places - steps).clip(max=len(ends) - _N_CUTS) + steps]
    below, above = values[ends], values[ends + 1]
    cuts = below * (1 - HALFWAY) + above * HALFWAY
    return np.where((below <= cuts) & (cuts < above), cuts, below), np.append(below, values[-1:])
