"""A yard, cut at its busbars into cells.

Earthing switches are dropped. Each piece that hangs together without the busbars is a *cell*.
Within it, nodes joined by disconnectors form a *zone*, and breakers link the zones.

Cells are written like ``ab-c:L``: letters are the busbars that a zone reaches, ``-`` is a breaker,
``:L`` lists the zone's feeders (see ``FEEDERS``), and ``.`` is an empty zone.
"""

from collections import defaultdict

from msgspec import Struct

from gridsift.grid.devices import BREAKERS, FEEDERS, Yard
from gridsift.grid.yard.busbars import Link, unmarked_busbars


class Zone(Struct, gc=False):
    """The busbars reached without a breaker, the feeders' letters, and the yard's nodes inside."""

    busbars: frozenset[int]
    feeders: str = ""
    nodes: tuple[int, ...] = ()


class Cell(Struct, gc=False):
    """Zones, and for each breaker the places of the two zones that it links."""

    zones: list[Zone]
    breakers: list[tuple[int, int]]


class Cells(Struct, gc=False):
    """The busbars' nodes, and the cells between them."""

    busbars: set[int]
    cells: list[Cell]


def find_cells(yard: Yard) -> Cells:
    """Cut a yard at its busbars, including those that the model has no object for."""
    busbars: set[int] = set()
    links: list[Link] = []
    feeders: dict[int, str] = defaultdict(str)
    for kind, nodes in yard:
        if kind == "disconnector" or kind in BREAKERS:
            if len(nodes) == 2:
                if nodes[0] != nodes[1]:
                    links.append((nodes[0], nodes[1], kind != "disconnector"))
            elif nodes:  # its other end is loose
                links.append((nodes[0], -1 - len(links), kind != "disconnector"))
        elif kind == "busbar":
            busbars.update(nodes)
        elif kind == "series" and len(nodes) == 2:  # a reactor within a bay or a tie
            links.append((nodes[0], nodes[1], False))
        elif kind != "earthing_switch":
            for node in nodes:
                feeders[node] += FEEDERS[kind]
    cells, doubtful = _cut(busbars, links, feeders)
    if doubtful and (more := unmarked_busbars(busbars, links, feeders)):
        busbars |= more
        cells, _ = _cut(busbars, links, feeders)
    return Cells(busbars, cells)


def _cut(busbars: set[int], links: list[Link], feeders: dict[int, str]) -> tuple[list[Cell], bool]:
    """The cells, and whether one of them may hide a busbar."""
    cells = []
    around: dict[int, list[tuple[int, bool]]] = {n: [] for n in feeders if n not in busbars}
    for first, second, breaks in links:
        if first not in busbars:
            around.setdefault(first, []).append((second, breaks))
        if second not in busbars:
            around.setdefault(second, []).append((first, breaks))
        elif first in busbars and breaks:
            cells.append(Cell([Zone(frozenset([first])), Zone(frozenset([second]))], [(0, 1)]))
        elif first in busbars:
            cells.append(Cell([Zone(frozenset([first, second]))], []))
    for busbar in busbars.intersection(feeders):
        cells += [Cell([Zone(frozenset([busbar]), letter)], []) for letter in feeders[busbar]]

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
