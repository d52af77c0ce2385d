"""Reading a diagram's connections off its lines, as a person would."""

from collections import Counter, defaultdict
from itertools import pairwise

from gridsift.grid.devices import FEEDERS
from gridsift.grid.yard.disjoint_sets import DisjointSets


def modelled(yard):
    """Each node as the devices that meet there. A loose end is a node of its own."""
    nodes = defaultdict(list)
    for place, (kind, ends) in enumerate(yard):
        wanted = 2 if _cuts(kind, ends) else 1
        for node in [*ends, *(("loose", place, j) for j in range(wanted - len(ends)))]:
            nodes[node].append(place)
    return Counter(tuple(sorted(places)) for places in nodes.values())


def traced(diagram, yard):
    """The same from the drawing alone. Wires that meet or overlap in any unclear way fail."""
    lines = [*diagram.wires, *((x1, y, x2, y) for x1, x2, y, *_ in diagram.busbars)]
    symbols = {(x, y): place for place, x, y, _ in diagram.symbols}
    assert len(symbols) == len(diagram.symbols), "two symbols in one place"
    # Each step between neighbouring points is a bit of wire.
    steps_at, ending = defaultdict(list), set()
    for number, (x1, y1, x2, y2) in enumerate(lines):
        assert (x1 == x2) != (y1 == y2), "a wire is slanted, or has no length"
        xs, ys = range(min(x1, x2), max(x1, x2) + 1), range(min(y1, y2), max(y1, y2) + 1)
        points = [(x, y) for x in xs for y in ys]
        ending |= {points[0], points[-1]}
        for step in pairwise(points):
            for point in step:
                steps_at[point].append((step, number))
    joined, dots = DisjointSets(), set(diagram.dots)
    terminals = []
    for point, here in steps_at.items():
        steps = [step for step, _ in here]
        assert len(set(steps)) == len(steps), "wires overlap"
        if point in symbols:
            place = symbols.pop(point)
            kind, ends = yard[place]
            assert len({number for _, number in here}) == 1, "a wire runs through a symbol"
            assert len(steps) == (1 if kind in FEEDERS and not _cuts(kind, ends) else 2)
            terminals += [(step, place) for step in steps[: 2 if _cuts(kind, ends) else 1]]
            if _cuts(kind, ends):
                continue
        elif len(steps) > 2:
            assert (point in dots) == (point in ending), (
                "a joint lacks its dot, or a crossing has one"
            )
        for step, number in here:
            for other, its in here:
                if its == number or point in ending:
                    joined.join(step, other)
    assert not symbols, "a symbol stands on no wire"
    for x1, _, y, *places in diagram.busbars:
        terminals += [(((x1, y), (x1 + 1, y)), place) for place in places]
    nodes = defaultdict(list)
    for step, place in terminals:
        nodes[joined.find(step)].append(place)
    return Counter(tuple(sorted(places)) for places in nodes.values())


def _cuts(kind, ends):
    """Whether the device lies between two nodes, instead of hanging on one."""
    if kind == "earthing_switch":
        return len(ends) > 1
    return kind != "busbar" and (kind not in FEEDERS or kind == "series")
