"""A yard, cut at its busbars into cells.

Earthing switches are dropped. Each piece that hangs together without the busbars is a *cell*.
Within it, nodes joined by disconnectors form a *zone*, and breakers link the zones.

Cells are written like ``ab-c:L``: letters are the busbars that a zone reaches, ``-`` is a breaker,
``:L`` lists the zone's feeders (see ``FEEDERS``), and ``.`` is an empty zone.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from gridsift.grid.devices import BREAKERS, FEEDERS, SWITCHES, Yard
from gridsift.grid.yard.busbars import unmarked_busbars
from gridsift.grid.yard.switches import Links, find_jumpers, selecting_load_switches


class Zone(Struct, gc=False):
    """The busbars reached without a breaker, the feeders' letters, and the yard's nodes inside."""

    busbars: frozenset[int]
    feeders: str = ""
    nodes: tuple[int, ...] = ()


class Cell(Struct, gc=False):
    """Zones, and for each breaker the places of the two zones that it links.

    A cell without nodes of its own is one ``device`` on the busbars, by its place in the yard.
    """

    zones: list[Zone]
    breakers: list[tuple[int, int]]
    device: int | None = None
    selects_by_load_switch: bool = False


@dataclass
class Cells:
    """The busbars' nodes, the cells between them, and the devices of each jumper."""

    yard: Yard
    busbars: set[int]
    cells: list[Cell]
    jumpers: list[list[int]]

    def devices(self, cell: Cell) -> list[int]:
        """The places in the yard of a cell's switches and feeders."""
        if cell.device is not None:
            return [cell.device]
        inside = {place for zone in cell.zones for node in zone.nodes for place in self.at[node]}
        return sorted(inside.difference(*self.jumpers))

    @cached_property
    def at(self) -> dict[int, list[int]]:
        """The devices at each node, earthing switches aside."""
        at = defaultdict(list)
        for place, (kind, nodes) in enumerate(self.yard):
            for node in nodes if kind != "earthing_switch" else ():
                at[node].append(place)
        return at


def find_cells(yard: Yard, corners: Collection[int] = ()) -> Cells:
    """Cut a yard at its busbars, including those without an object, and at a ring's ``corners``."""
    busbars, load_switches = set(corners), set()
    links: Links = {}
    feeders: dict[int, str] = defaultdict(str)
    taps: list[tuple[int, int]] = []
    for place, (kind, nodes) in enumerate(yard):
        if kind in SWITCHES or (kind == "series" and len(nodes) == 2):
            if kind == "load_switch":
                load_switches.add(place)
            if len(nodes) == 1:  # its other end is loose
                links[place] = nodes[0], -1 - place, kind in BREAKERS
            elif nodes and nodes[0] != nodes[1]:
                links[place] = nodes[0], nodes[1], kind in BREAKERS
        elif kind == "busbar":
            busbars.update(nodes)
        elif kind != "earthing_switch":
            for node in nodes:
                feeders[node] += FEEDERS[kind]
                taps.append((node, place))

    selecting = {}
    if load_switches and len(busbars) > 1:
        selecting = selecting_load_switches(links, load_switches, busbars, feeders)
        links |= {n: (*links[n][:2], False) for switches in selecting.values() for n in switches}
    cells, doubtful = _cut(busbars, links, feeders)
    shared = any(len(zone.feeders) > 1 for cell in cells for zone in cell.zones)
    jumpers = find_jumpers(links, busbars, feeders) if shared else []
    for place in (place for jumper in jumpers for place in jumper):
        del links[place]
    more = unmarked_busbars(busbars, links, feeders) if doubtful else set()
    if more or jumpers:
        busbars |= more
        cells, _ = _cut(busbars, links, feeders)
    for cell in cells if selecting else ():
        cell.selects_by_load_switch = any(n in selecting for z in cell.zones for n in z.nodes)
    for node, place in taps:
        if node in busbars:
            cells.append(Cell([Zone(frozenset([node]), FEEDERS[yard[place][0]])], [], place))
    return Cells(yard, busbars, cells, jumpers)


def _cut(busbars: set[int], links: Links, feeders: dict[int, str]) -> tuple[list[Cell], bool]:
    """The cells that have a switch or a node, and whether one of them may hide a busbar."""
    cells = []
    around: dict[int, list[tuple[int, bool]]] = {n: [] for n in feeders if n not in busbars}
    for device, (first, second, breaks) in links.items():
        if first not in busbars:
            around.setdefault(first, []).append((second, breaks))
        if second not in busbars:
            around.setdefault(second, []).append((first, breaks))
        elif first in busbars and breaks:
            ends = [Zone(frozenset([first])), Zone(frozenset([second]))]
            cells.append(Cell(ends, [(0, 1)], device))
        elif first in busbars:
            cells.append(Cell([Zone(frozenset([first, second]))], [], device))

    doubtful = False
    zone_of: dict[int, int] = {}
    for start in around:
        if start in zone_of:
            continue
        zones: list[Zone] = []
        breakers, inner, touches, seeds = [], [], [], [start]
        for seed in seeds:
            if seed in zone_of:
                continue
            zone_of[seed] = place = len(zones)
            nodes, letters = [seed], ""
            reached: list[int] = []
            direct: list[int] = []
            for node in nodes:
                if node in feeders:
                    letters += feeders[node]
                for other, breaks in around[node]:
                    if other in busbars:
                        (direct if breaks else reached).append(other)
                    elif breaks:
                        seeds.append(other)
                        if node < other:
                            inner.append((node, other))
                    elif other not in zone_of:
                        zone_of[other] = place
                        nodes.append(other)
            zones.append(Zone(frozenset(reached), letters, tuple(nodes)))
            for busbar in direct:  # a breaker that sits on the busbar itself
                breakers.append((len(zones), place))
                zones.append(Zone(frozenset([busbar])))
            touches += reached + direct
        breakers += [(zone_of[first], zone_of[second]) for first, second in inner]
        cells.append(Cell(zones, breakers))
        doubtful = doubtful or (
            len(touches) > len(set(touches)) + 1 if touches else len(zone_of) > 2
        )
    return cells, doubtful
