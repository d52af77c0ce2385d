"""What a study promised of its model, so that new rows can be held against it."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from msgspec import Meta, Struct

from gridsift.core.types import Floats, Ints
from gridsift.data.columns import Column

Share = Annotated[float, Meta(ge=0, le=1)]
DECILES = np.arange(1, 10) / 10
_SKETCHED = 256  # checksums enough to tell a share within a few points
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, as in Knuth's hashing


class Sketch(Struct, frozen=True, forbid_unknown_fields=True):
    """The least 32-bit ``checksums`` of the training rows, which are a fair sample of them.

    ``repeated`` is the share of those rows that equal another: as many new ones will by chance.
    """

    checksums: tuple[Annotated[int, Meta(ge=0, lt=2**32)], ...]
    repeated: Share

    @classmethod
    def of(cls, X: Floats) -> Self:
        distinct, counts = np.unique(_checksums(X), return_counts=True)
        return cls(tuple(distinct[:_SKETCHED].tolist()), float(counts[counts > 1].sum() / len(X)))

    def seen(self, X: Floats) -> tuple[int, int]:
        """Of the distinct new rows that it can judge, how many training had, and their number.

        A common reading is in both tables by chance, and must not count for each row that has it.
        """
        new = np.unique(_checksums(X))
        if len(self.checksums) == _SKETCHED:
            new = new[new <= max(self.checksums)]
        return int(np.isin(new, self.checksums).sum()), len(new)


class Promise(Struct, frozen=True, forbid_unknown_fields=True):
    """The score on test rows, and the table that it holds for.

    That had ``rows`` rows, of which those with one value of ``group`` were not independent.
    ``spreads`` has each column's `spread`.
    """

    accuracy: Share
    balanced_accuracy: Share
    interval: tuple[Share, Share]
    rows: Annotated[int, Meta(ge=1)]
    group: str | None
    spreads: tuple[tuple[float, ...], ...]
    sketch: Sketch

    def fits(self, columns: Sequence[Column]) -> bool:
        sizes = [len(column.values or DECILES) for column in columns]
        return len(sizes) == len(self.spreads) and all(
            len(own) in (0, size) for own, size in zip(self.spreads, sizes, strict=True)
        )


def spread(column: Column, coded: Floats) -> tuple[float, ...]:
    """A numeric column's deciles, or the share of each of a nominal one's values."""
    known = coded[~np.isnan(coded)]
    if not len(known):
        return ()
    if column.values is None:
        return tuple(np.quantile(known, DECILES).tolist())
    counts = np.bincount(known.astype(np.intp), minlength=len(column.values))
    return tuple((counts / len(known)).tolist())


def _checksums(X: Floats) -> Ints:
    """Stored models depend on these, so they must never change."""
    mixed = np.zeros(len(X), dtype=np.uint64)
    for column in X.T:
        bits = (np.where(np.isnan(column), np.inf, column) + 0.0).view(np.uint64)  # -0 is 0
        mixed = (mixed ^ bits ^ (bits >> 32)) * _MIXER
        mixed ^= mixed >> 29
    return ((mixed * _MIXER) >> 32).astype(np.intp)
