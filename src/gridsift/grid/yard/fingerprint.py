"""A short word for how a yard is wired. Names, order, numbering and switch states play no part."""

from collections.abc import Sequence
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from gridsift.grid.devices import KINDS, Yard

Colors = NDArray[np.uint64]
_ROUNDS = 16  # each device learns of all that lie this many devices away: a string has 13
_AT_ONCE = 500  # yards, whose arrays fit in the processor's cache
_KIND_COLORS = {kind: crc32(kind.encode()) for kind in KINDS}


def fingerprints(yards: Sequence[Yard]) -> list[str]:
    """Colour refinement (Weisfeiler and Leman), on many yards at once.

    Users' tables keep these words, so they must be the same in every release.
    """
    batches = (yards[at : at + _AT_ONCE] for at in range(0, len(yards), _AT_ONCE))
    # The letter keeps a spreadsheet from reading a number.
    return [f"w{total >> 16:012x}" for batch in batches for total in _refined(batch).tolist()]


def _refined(yards: Sequence[Yard]) -> Colors:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    devices = [device for yard in yards for device in yard]
    yard_of = np.repeat(np.arange(len(yards)), [len(yard) for yard in yards])
    wiring = [nodes for _, nodes in devices]
    owners = np.repeat(np.arange(len(devices)), np.fromiter(map(len, wiring), np.intp))
    ends = np.fromiter(chain.from_iterable(wiring), np.int64)
    nodes, ends = np.unique(yard_of[owners] << 32 | ends, return_inverse=True)

    # Refinement cannot tell one ring of six from two of three. The size of each piece does.
    size = len(devices) + len(nodes)
    links = coo_array((np.ones(len(ends)), (owners, len(devices) + ends)), (size, size))
    pieces = connected_components(links, directed=False)[1][: len(devices)]
    kinds = np.array([_KIND_COLORS[kind] for kind, _ in devices], dtype=np.uint64)
    colors = _mixed(_mixed(kinds) + np.bincount(pieces)[pieces].astype(np.uint64))
    for _ in range(_ROUNDS):
        at_nodes = _mixed(_sums(colors[owners], ends, len(nodes)))
        colors = _mixed(colors + _sums(at_nodes[ends], owners, len(devices)))
    return _sums(colors, yard_of, len(yards))


def _sums(colors: Colors, groups: NDArray[np.int64], n_groups: int) -> Colors:
    sums = np.zeros(n_groups, dtype=np.uint64)
    np.add.at(sums, groups, colors)
    return sums


def _mixed(x: Colors) -> Colors:
    """The finalizer of SplitMix64."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
