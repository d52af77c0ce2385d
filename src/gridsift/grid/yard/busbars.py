"""Busbars that a model has no object for: a node that many bays share is one."""

from collections import Counter
from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from gridsift.grid.yard.disjoint_sets import DisjointSets
from gridsift.grid.yard.switches import Around, Links, follow, links_around

_MANY_WAYS = 5  # a bay has at most three selectors and a breaker


class _Branch(NamedTuple):
    """Switches in series: the node where they end, and whether one of them is a breaker."""

    end: int
    breaks: bool


def unmarked_busbars(marked: set[int], links: Links, feeders: Mapping[int, str]) -> set[int]:
    """The nodes that are busbars by their connections alone."""
    around = links_around(links)
    parts: DisjointSets[int] = DisjointSets()
    for first, second, _ in links.values():
        parts.join(first, second)
    fed, switched = _fold_stubs(around, marked, feeders)
    hubs = {
        node
        for node, ways in around.items()
        if node not in marked and (len(ways) > 2 or len(ways) + switched[node] >= _MANY_WAYS)
    }
    stops = hubs | marked

    def branch(hub: int, link: int) -> _Branch:
        end, chain = follow(around, hub, link, stops.__contains__)
        return _Branch(end, any(links[number][2] for number in chain))

    branches = {hub: _unbridged(hub, [branch(hub, n) for n in around[hub]]) for hub in hubs}
    selectors = _selectors(branches, marked)

    found = set()
    for part in parts.groups():
        candidates = hubs.intersection(part) - selectors
        if marked.isdisjoint(part):
            found |= candidates
            degrees = [len(around[node]) for node in part if around[node]]
            excess = sum(degrees) // 2 - len(degrees)
            # A chain has fewer links than nodes, and one loop has as many.
            simple = excess < 0 or (excess == 0 and len(candidates) < 2)
            if simple and all(len(around[hub]) < 4 for hub in candidates):
                found |= _corners(part, around, fed, candidates)
            continue
        # Beside marked busbars, a hub is more often a branching bay, or feeder ends shorted
        # together. It is a busbar if several bays lead from it back to the others.
        for hub in candidates:
            returning = sum(
                end in selectors or (breaks and end in marked) for end, breaks in branches[hub]
            )
            if returning > 2 and fed[hub] < 2:
                found.add(hub)
    return found


def _fold_stubs(
    around: Around, marked: set[int], feeders: Mapping[int, str]
) -> tuple[Counter[int], Counter[int]]:
    """Remove disconnectors that lead to no breaker.

    Returns each node's feeders, counting those beyond such disconnectors, and how many of its
    own removed disconnectors led to a feeder.
    """
    fed = Counter({node: len(letters) for node, letters in feeders.items()})
    switched: Counter[int] = Counter()
    ends = list(around)
    while ends:  # in rounds, so that the order of the devices cannot matter
        stubs = [
            (node, *next(iter(around[node].items())))
            for node in set(ends)
            if len(around[node]) == 1 and node not in marked and switched[node] < _MANY_WAYS - 1
        ]
        ends = []
        for node, link, (other, breaks) in stubs:
            if not breaks and link in around[other]:
                del around[node][link], around[other][link]
                switched[other] += fed[node] > 0
                fed[other] += fed.pop(node, 0)
                ends.append(other)
    return fed, switched


def _unbridged(hub: int, branches: list[_Branch]) -> list[_Branch]:
    """A breaker and a disconnector across it are one way, though they form a loop."""
    loop = _Branch(hub, True)
    kept = [one for one in branches if one.breaks or _Branch(one.end, True) not in branches]
    return [one for one in kept if one != loop] + [loop] * (kept.count(loop) // 2)


def _selectors(branches: dict[int, list[_Branch]], marked: set[int]) -> set[int]:
    """The hubs where a bay's disconnectors to several busbars meet its one breaker."""

    def rank(node: int) -> tuple[float, bool]:
        if node in marked:
            return inf, True
        own = branches.get(node, [])
        return len(own), any(breaks and end in branches for end, breaks in own)

    ranks = {node: rank(node) for node in {*branches, *marked}}
    return {
        hub
        for hub, own in branches.items()
        if len(own) > 2
        and sum(breaks for _, breaks in own) == 1
        and all(breaks or ranks.get(end, (0, False)) > ranks[hub] for end, breaks in own)
    }


def _corners(part: list[int], around: Around, fed: Counter[int], hubs: set[int]) -> set[int]:
    """In a chain or a loop of breakers, the nodes that take the busbars' place."""
    zones: DisjointSets[int] = DisjointSets()
    for node in part:
        zones.join(node, node)
        for other, breaks in around[node].values():
            if not breaks:
                zones.join(node, other)
    beyond, tap = {}, {}
    for zone in zones.groups():
        far = [zones.find(other) for n in zone for other, breaks in around[n].values() if breaks]
        if far and hubs.isdisjoint(zone):
            beyond[zones.find(zone[0])] = far
            tap[zones.find(zone[0])] = max(zone, key=lambda node: (fed[node], len(around[node])))
    between = {zone for zone, far in beyond.items() if len(far) == 2 and zone not in far}
    if not hubs and len(between) == len(beyond) > 2:
        # A loop's two opposite junctions without a feeder are the busbars of its two strings.
        bare = {zone for zone in between if not fed[tap[zone]]}
        apart = len(bare) == 2 and all(bare.isdisjoint(beyond[zone]) for zone in bare)
        return {tap[zone] for zone in (bare if apart else between)}
    corners = {tap[zone] for zone in between if fed[tap[zone]]}
    known = corners | hubs
    if len(known) == len(between) - len(corners) == 1 and all(map(fed.get, known)):
        return {tap[zone] for zone in between}  # a bridge whose second corner has no feeder yet
    return corners
