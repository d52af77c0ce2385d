"""A yard as chains of devices in series, which end at busbars, at junctions, or at nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count

from gridsift.grid.devices import FEEDERS, Yard


@dataclass(eq=False, slots=True)
class Chain:
    """``devices`` are places in the yard, from ``start`` to ``end``.

    An earthing switch stands among them where its node lies. A feeder is first or last.
    """

    start: int
    end: int
    devices: list[int]

    def away_from(self, node: int) -> tuple[int, list[int]]:
        """The other end, and the devices on the way there."""
        return (self.end, self.devices) if node == self.start else (self.start, self.devices[::-1])

    def halves(self, at: int, junction: int) -> list["Chain"]:
        return [
            Chain(self.start, junction, self.devices[:at]),
            Chain(junction, self.end, self.devices[at:]),
        ]


def find_chains(yard: Yard, busbars: Collection[int]) -> tuple[list[Chain], Iterator[int]]:
    """The chains, and unused node numbers. A feeder stands in one chain for each of its nodes."""
    fresh = count(-1, -1)
    ways: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    links = count()
    earthing: dict[int, list[int]] = defaultdict(list)

    def link(place: int, first: int, second: int) -> None:
        number = next(links)
        ways[first].append((number, place, second))
        ways[second].append((number, place, first))

    for place, (kind, nodes) in enumerate(yard):
        if kind == "earthing_switch" and len(nodes) == 1:
            earthing[nodes[0]].append(place)
        elif kind in FEEDERS and kind != "series":
            for node in nodes or [next(fresh)]:
                link(place, node, next(fresh))
        elif kind != "busbar":
            ends = (*nodes, next(fresh), next(fresh))
            link(place, ends[0], ends[1])
    chains = []
    for node in [n for n in earthing if n in busbars or n not in ways]:
        chains.append(Chain(node, next(fresh), earthing.pop(node)))

    walked: set[int] = set()
    stops = {node for node, own in ways.items() if len(own) != 2 or node in busbars}
    # What is left after the stops' chains are closed loops, which may start anywhere.
    for start in sorted(ways, key=lambda node: (node not in busbars, node not in stops)):
        for number, place, node in ways[start]:
            if number not in walked:
                devices = [*earthing.pop(start, ()), place, *earthing.pop(node, ())]
                walked.add(number)
                while node not in stops and node != start:
                    first, second = ways[node]
                    number, place, node = second if first[0] == number else first
                    devices += [place, *earthing.pop(node, ())]
                    walked.add(number)
                chains.append(Chain(start, node, devices))
    return chains, fresh
