"""The order of a single-line diagram from left to right, and the band of each busbar.

Busbars are horizontal. Sections of one busbar form a *rail*, and stand end to end. Rails that
bays select among stand close together, and those at the far end of strings stand lower down.
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations
from statistics import fmean
from typing import Literal

from gridsift.grid.yard.roles import Part
from gridsift.grid.yard.structure import Structure, System

Band = Literal["bypass", "upper", "lower"]


class Arrangement:
    """Each busbar's ``band``, the number of its ``rail``, and its ``position`` along the page."""

    def __init__(self, structure: Structure, busbars: Collection[int]) -> None:
        self.band: dict[int, Band] = dict.fromkeys(busbars, "upper")
        self.rail: dict[int, int] = {}
        self.position: dict[int, float] = {}
        self._partners: set[frozenset[int]] = set()
        for system in (structure.main, *structure.others):
            self._place(system)
        for busbar in sorted(set(busbars) - self.position.keys()):
            self.rail[busbar], self.position[busbar] = len(self.rail), self.end

    @property
    def end(self) -> float:
        """A position to the right of all busbars."""
        return max(self.position.values(), default=-1) + 1

    def between(self, busbars: Collection[int]) -> float:
        """Where a bay or a tie on these busbars goes. Of partners, the longer rail decides."""
        if len(busbars) == 1:
            return self.position[min(busbars)]
        deciding = [b for b in busbars if self.band[b] != "bypass"] or busbars
        return fmean(
            self.position[b]
            for b in deciding
            if not any(
                self.rail[other] < self.rail[b] and frozenset((b, other)) in self._partners
                for other in deciding
            )
        )

    def _place(self, system: System) -> None:
        part = system.part
        opposite = {pair for string in part.strings for pair in string.pairs}
        beside = {frozenset(pair) for group in system.groups for pair in combinations(group, 2)}
        self._partners |= (partners := opposite | beside)
        for rail in _rails(part, partners):
            known = {b: [o for o in self.position if frozenset((b, o)) in partners] for b in rail}
            spots = {b: fmean(map(self.position.__getitem__, os)) for b, os in known.items() if os}
            if list(spots.values()) > list(reversed(spots.values())):
                rail.reverse()
            facing = [o for b in rail for o in known[b] if frozenset((b, o)) in opposite]
            if facing and self.band[facing[0]] == "upper":
                self.band.update(dict.fromkeys(rail, "lower"))
            anchor = next((spots[b] - j for j, b in enumerate(rail) if b in spots), self.end)
            self.rail.update(dict.fromkeys(rail, len(self.rail)))
            self.position |= {b: spots.get(b, anchor + j) for j, b in enumerate(rail)}
        served: dict[int, list[float]] = defaultdict(list)
        for bay in part.bays:
            for busbar in bay.bypass:
                served[busbar] += map(self.position.__getitem__, bay.busbars)
        for busbar in sorted(part.bypass_busbars):
            self.band[busbar], self.rail[busbar] = "bypass", len(self.rail)
            self.position[busbar] = fmean(served[busbar] or [self.end - 1])


def _rails(part: Part, partners: set[frozenset[int]]) -> list[list[int]]:
    """Chain the tied busbars, but never two that stand side by side. The longest come first."""
    rails = {busbar: [busbar] for busbar in sorted(part.busbars)}
    ties = [
        sorted(*tie.pairs)
        for tie in sorted(part.ties, key=lambda t: t.breakers)
        if len(tie.pairs) == 1
    ]
    shared = [sorted(bay.busbars) for bay in part.bays if len(bay.busbars) == 2]
    for first, second in (*shared, *ties) if not partners else ties:
        left, right = rails[first], rails[second]
        at_ends = first in (left[0], left[-1]) and second in (right[0], right[-1])
        apart = all(frozenset((a, b)) not in partners for a in left for b in right)
        if left is not right and at_ends and apart:
            joined = left[:: 1 if left[-1] == first else -1]
            joined += right[:: 1 if right[0] == second else -1]
            rails.update(dict.fromkeys(joined, joined))
    return sorted((rail for b, rail in rails.items() if b == rail[0]), key=len, reverse=True)
