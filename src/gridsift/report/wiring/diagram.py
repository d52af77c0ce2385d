"""A voltage level's single-line diagram, with every device and connection that the model has.

Each chain of devices is a vertical wire, and each junction a horizontal one. A piece grows away
from its busbars depth first, and only a junction's first onward chain shares its column. So no two
wires can overlap, whatever the yard; they can only cross. ``templates/wiring/diagram.js`` fits the
sizes of the columns and rows to the names.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec import Struct

from gridsift.grid.devices import BREAKERS, FEEDERS, Yard
from gridsift.grid.yard.structure import find_structure
from gridsift.report.wiring.arrangement import Arrangement, Band
from gridsift.report.wiring.canvas import DOWN, OUTSIDE, UP, Canvas, Diagram, edge
from gridsift.report.wiring.chains import Chain, find_chains
from gridsift.report.wiring.pieces import Piece, find_pieces, give_junctions

_OUTLETS = FEEDERS.keys() - {"series"}
_BANDS: list[Band] = ["bypass", "lower", "upper"]  # a piece stands on the last of its own


@dataclass
class _Link:
    """A chain that passes above or below all bays, in a ``row`` of its own."""

    chain: Chain
    row: int
    columns: dict[int, float] = field(default_factory=dict)

    def awaits(self, node: int) -> bool:
        return node in (self.chain.start, self.chain.end) and node not in self.columns


class _Way(Struct, gc=False):
    """A chain as seen from a junction, and the ``kinds`` of its devices."""

    chain: Chain
    end: int
    devices: list[int]
    kinds: set[str]


def single_line_diagram(yard: Yard) -> Diagram:
    structure = find_structure(yard)
    objects: dict[int, list[int]] = {node: [] for node in structure.cells.busbars}
    chains, fresh = find_chains(yard, objects)
    for place, (kind, nodes) in enumerate(yard):
        for node in (nodes or [next(fresh)]) if kind == "busbar" else ():
            objects.setdefault(node, []).append(place)
    plan = Arrangement(structure, objects)
    pieces, crossing = find_pieces(yard, chains, structure.cells.jumpers, plan)
    in_line = _section_ties(pieces, plan)
    for piece in (piece for piece in pieces if piece not in in_line):
        give_junctions(piece, yard, crossing, fresh)
    above = {node for piece in pieces if piece.way == UP for node in piece.junctions}
    links = [
        _Link(chain, (UP if above >= {chain.start, chain.end} else DOWN) * (OUTSIDE - 4 * j))
        for j, chain in enumerate(crossing)
    ]

    canvas = Canvas(plan.band, len(yard))
    for piece in pieces:
        if piece in in_line:
            left, right = piece.busbars
            canvas.section_tie(left, right, piece.chains[0].away_from(left)[1])
        elif piece.chains:
            _Growth(piece, yard, plan, links, canvas).draw()
        else:
            (busbar,) = piece.busbars
            link = next(link for link in links if link.awaits(busbar))
            link.columns[busbar] = x = canvas.column()
            canvas.leg(busbar, x, link.row)
    for link in links:
        (left, x1), (_, x2) = sorted(link.columns.items(), key=lambda end: end[1])
        canvas.link(x1, x2, link.row, link.chain.away_from(left)[1])
    return canvas.finished(objects)


def _section_ties(pieces: list[Piece], plan: Arrangement) -> set[Piece]:
    """The plain ties at which one busbar ends and another of its band begins."""
    last = {busbar: piece for piece in pieces for busbar in piece.busbars}
    first = {busbar: piece for piece in reversed(pieces) for busbar in piece.busbars}
    ties = ((p, p.busbars) for p in pieces if len(p.chains) == 1 and len(p.busbars) == 2)
    return {p for p, (a, b) in ties if p is last[a] is first[b] and plan.band[a] == plan.band[b]}


class _Growth:
    """One piece, as it is drawn. It stands on its ``home`` busbars, which are of one band."""

    def __init__(
        self, piece: Piece, yard: Yard, plan: Arrangement, links: list[_Link], canvas: Canvas
    ) -> None:
        self.piece, self.yard, self.plan, self.links, self.canvas = piece, yard, plan, links, canvas
        self.bands = {plan.band[busbar] for busbar in piece.busbars}
        base = max(self.bands, key=_BANDS.index) if self.bands else "upper"
        self.home = {busbar for busbar in piece.busbars if plan.band[busbar] == base}
        self.foot = edge(base, piece.way) if self.home else 0
        self.is_string = {"upper", "lower"} <= self.bands
        self.rows: dict[int, int] = {}
        self.taps: dict[int, list[float]] = defaultdict(list)
        self.drawn: set[Chain] = set()
        self.ways = {
            node: [_Way(c, *c.away_from(node), {yard[p][0] for p in c.devices}) for c in chains]
            for node, chains in piece.junctions.items()
        }
        self.root, *others = self.ways
        if others:
            self.root = max(self.ways, key=self._as_root)
        self.spine = self._spine() if self.is_string else set()

    def draw(self) -> None:
        canvas = self.canvas
        pending = self._junction(self.root, canvas.column(), None)
        while pending:
            parent, way, shared = pending.pop()
            if way.chain in self.drawn:
                continue
            self.drawn.add(way.chain)
            self.taps[parent].append(x := shared or canvas.column())
            if way.end in self.piece.junctions:
                pending += self._junction(way.end, x, (self.rows[parent], way.devices))
            elif way.end in self.plan.band:
                canvas.leg(way.end, x, self.rows[parent], way.devices[::-1])
            else:
                self._outlet(parent, x, way.devices)
        for node, y in self.rows.items():
            for link in self.links:
                if link.awaits(node):
                    link.columns[node] = x = canvas.left_of(self.taps[node][0])
                    canvas.wires.append((x, y, x, link.row))
                    self.taps[node].append(x)
            canvas.junction(self.taps[node], y)

    def _junction(
        self, node: int, x: float, arrival: tuple[int, list[int]] | None
    ) -> list[tuple[int, _Way, float | None]]:
        """Place a junction beyond all that comes back to it, and return the ways on, last first."""
        canvas, growth = self.canvas, self.piece.way
        ways = [way for way in self.ways[node] if way.chain not in self.drawn]
        back = [way for way in ways if way.end in self.home or way.end in self.rows]
        starts = [(self.rows.get(way.end, self.foot), way.devices) for way in back]
        starts.append(arrival or (self.foot, []))
        y = growth * max(
            growth * row + 2 * max(len(some), row != self.foot) for row, some in starts
        )
        self.rows[node] = y
        if arrival:
            self._wire(x, *arrival, y)
            self.taps[node].append(x)
        elif not self.home:  # without a busbar, it stands on its transformer
            ends = [way for way in ways if way.end not in self.piece.junctions]
            back = sorted(ends, key=lambda way: "transformer" not in way.kinds)[:1]
        back.sort(key=lambda w: (self.plan.position.get(w.end, 0), bool(w.kinds & BREAKERS), w.end))
        for j, way in enumerate(reversed(back)):
            self.drawn.add(way.chain)
            self.taps[node].append(at := canvas.left_of(x) if arrival or j else x)
            if way.end in self.home:
                canvas.leg(way.end, at, y, way.devices[::-1])
            elif way.end in self.rows:
                self._wire(at, self.rows[way.end], way.devices[::-1], y)
                self.taps[way.end].append(at)
            else:
                canvas.wires.append((at, y, at, self._end(at, y, -growth, way.devices)))
        onward = [way for way in ways if way.chain not in self.drawn]
        if len(onward) > 1:
            onward.sort(key=self._aside)
        return [(node, way, None if j else x) for j, way in enumerate(onward)][::-1]

    def _outlet(self, junction: int, x: float, devices: list[int]) -> None:
        """A chain that leads nowhere else. A feeder is taken out past what lies in its way."""
        canvas, way, y = self.canvas, self.piece.way, self.rows[junction]
        start, beyond = y, None
        if self._feeds(devices):
            if self.is_string:  # the first feeder leaves upwards, unless it is a lone transformer
                is_lone = (
                    len(self.piece.junctions) == 1 and self.yard[devices[-1]][0] == "transformer"
                )
                way = UP if junction == self.root and not is_lone else DOWN
                start = edge("upper" if way == UP else "lower", way)
            elif way == UP and "upper" in self.bands and "bypass" in self.plan.band.values():
                beyond = edge("bypass", UP)
            for link in self.links if len(devices) == 1 else ():
                if link.awaits(junction) and link.row * way > 0:
                    link.columns[junction], beyond = x, way * (OUTSIDE + 2)
                    canvas.dots.append((x, link.row))
        if beyond:
            canvas.stack(x, start, way, devices[:-1])
            start, devices = beyond, devices[-1:]
        canvas.wires.append((x, y, x, self._end(x, start, way, devices)))

    def _end(self, x: float, y: int, way: int, devices: list[int]) -> int:
        """Stack a chain's devices. Returns where its wire ends: at its feeder, or in the open."""
        after = self.canvas.stack(x, y, way, devices)
        return after - way if self._feeds(devices) else after if devices else y + 2 * way

    def _wire(self, x: float, start: int, devices: list[int], end: int) -> None:
        self.canvas.stack(x, start, self.piece.way, devices)
        self.canvas.wires.append((x, start, x, end))

    def _as_root(self, node: int) -> tuple[int, ...]:
        """Best is where a bay's selectors meet, or else the junction at a transformer."""
        ways = self.ways[node]
        legs = [len(way.devices) for way in ways if way.end in self.home]
        return len(legs), -min(legs, default=0), any("transformer" in w.kinds for w in ways)

    def _aside(self, way: _Way) -> tuple[bool, ...]:
        """Straight on goes a string, or else the way to a breaker or a feeder."""
        return (
            way.end not in self.spine,
            way.end in self.plan.band,
            BREAKERS.isdisjoint(way.kinds),
            not self._feeds(way.devices),
            way.end not in self.piece.junctions,
        )

    def _spine(self) -> set[int]:
        """The busbars, and the junctions on the way between them."""
        spine = {*self.piece.junctions, *self.piece.busbars}
        while branches := [
            node
            for node in spine.intersection(self.piece.junctions)
            if sum(way.end in spine for way in self.ways[node]) < 2
        ]:
            spine.difference_update(branches)
        return spine

    def _feeds(self, devices: list[int]) -> bool:
        return bool(devices) and self.yard[devices[-1]][0] in _OUTLETS
