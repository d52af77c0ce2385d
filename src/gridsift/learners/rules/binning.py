"""A quantity's values as a few bins, between which the search tries its cuts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridsift.core.compiled import kernel
from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset
from gridsift.learners.rules.quantities import Quantity
from gridsift.learners.rules.workspace import BINS, Bins, Words


@dataclass(frozen=True)
class Binned:
    """A quantity's value and bin in each row. ``promise`` is how much one test can tell."""

    values: Floats
    bins: Bins
    n_bins: int
    ordered: bool
    promise: float

    @cached_property
    def below(self) -> Words:
        """The rows in the bins below each one, and last all rows: (BINS + 1) x words."""
        return row_sets(self.bins < np.arange(BINS + 1, dtype=np.uint8)[:, None])

    def passes(self, bins: int) -> Mask:
        """The rows in a set of bins, which is given as bits."""
        if self.ordered:
            count = bins.bit_count()
            return self.bins < count if bins & 1 else self.bins >= self.n_bins - count
        return (bins >> np.arange(BINS) & 1).astype(bool).take(self.bins)


class Binner:
    """Bins any quantity of these rows, each only once."""

    def __init__(self, rows: Dataset) -> None:
        self._rows, self._weights = rows, rows.weights
        counts = np.bincount(rows.y)
        self._shares = 1 / (counts.clip(1) * np.count_nonzero(counts))
        self._known: dict[Quantity, Binned] = {}

    def __call__(self, quantity: Quantity) -> Binned:
        if quantity not in self._known:
            self._known[quantity] = _bin(quantity, self._rows, self._weights, self._shares)
        return self._known[quantity]


def _bin(quantity: Quantity, data: Dataset, weights: Floats, shares: Floats) -> Binned:
    values = quantity.values(data.X)
    ordered = not data.columns[quantity.columns[0]].nominal
    if ordered:
        bins, masses = np.empty(len(values), np.uint8), np.zeros(len(values))
        n_bins = _fill_bins(
            values, values.argsort(), data.y, shares, quantity.resolution, masses, bins
        )
    else:  # the rarest values share the last bin
        codes = values.astype(np.intp)
        ranks = np.argsort(-np.bincount(codes, data.row_weights), kind="stable").argsort()
        bins = ranks.clip(max=BINS - 1).astype(np.uint8)[codes]
        n_bins = int(bins.max()) + 1
    cells = np.zeros((data.n_classes + 1, n_bins))
    promise = round(_promise(bins, data.y, weights, ordered, cells), 9)
    return Binned(values, bins, n_bins, ordered, promise)


def row_sets(masks: Mask) -> Words:
    """Each line of ``masks`` as bits. Row 0 is the lowest, and the last word is filled with 0."""
    packed = np.packbits(masks, axis=1, bitorder="little")
    sets = np.zeros((len(masks), -(-masks.shape[1] // 64)), "<u8")
    sets.view(np.uint8)[:, : packed.shape[1]] = packed
    return sets.astype(np.uint64, copy=False)


@kernel(allocates=False)
def _fill_bins(
    values: Floats,
    order: Ints,
    y: Ints,
    shares: Floats,
    resolution: float,
    masses: Floats,
    bins: Bins,
) -> int:
    """Divide the rows, which ``order`` sorts by their values, into bins; return how many.

    Cuts fall only where the class changes. They are spread half by the number of such places, and
    half by the rows on either side, each with its class's share: so the edge of a long run or of a
    rare class is not passed over. ``masses`` is empty room for that.
    """
    n_places, last, start, mixed = 0, 0, 0, False
    passed, passed_at_last, passed_at_start = 0.0, 0.0, 0.0
    for i in range(1, len(order)):
        low, high = values[order[i - 1]], values[order[i]]
        changes = y[order[i - 1]] != y[order[i]]
        passed += shares[y[order[i - 1]]]
        if high > low + resolution * abs(low):
            is_place = changes or mixed
            start, passed_at_start, mixed = i, passed, False
        else:  # equal values of several classes have a place on each side
            is_place = mixed = mixed or changes
        if is_place and start > last:
            masses[last] += passed_at_start - passed_at_last
            masses[start] += passed_at_start - passed_at_last
            n_places, last, passed_at_last = n_places + 1, start, passed_at_start
    masses[last] += 1 - passed_at_last
    total, level, b = 0.0, 0, 0
    for i in range(len(order)):
        if i and masses[i]:
            total += (0.5 / n_places + 0.25 * masses[i]) * (BINS - 1)
            if n_places < BINS or int(total + 0.499) > level:
                level, b = int(total + 0.499), b + 1
        bins[order[i]] = b
    return b + 1


@kernel(allocates=False)
def _promise(bins: Bins, y: Ints, weights: Floats, ordered: bool, cells: Floats) -> float:
    """Each class's highest squared correlation with a cut, or with a nominal value, summed.

    ``cells`` is empty room for the weight in each bin: of each class, and last of all classes.
    """
    total, promise = 0.0, 0.0
    for row in range(len(bins)):
        cells[y[row], bins[row]] += weights[row]
        cells[-1, bins[row]] += weights[row]
        total += weights[row]
    for c in range(len(cells) - 1):
        share, inside, size, best = 0.0, 0.0, 0.0, 0.0
        for b in range(cells.shape[1]):
            share += cells[c, b]
        share /= total
        for b in range(cells.shape[1]):
            inside = inside * ordered + cells[c, b] / total
            size = size * ordered + cells[-1, b] / total
            spread = share * (1 - share) * size * (1 - size)
            excess = inside - share * size
            fit = excess * excess / (abs(spread) + 1e-12)
            best = fit if fit > best else best
        promise += best
    return promise
