"""A voltage level's single-line diagram, as the data that ``templates/wiring/wiring.js`` draws.

It is schematic: earthing switches and switch states are left out, and a zone's disconnectors go
to its breakers first, and then to its feeders.
"""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from gridsift.grid.devices import FEEDERS
from gridsift.grid.ledger import Level
from gridsift.grid.yard.cells import Zone, find_cells
from gridsift.report.wiring.arrangement import COLUMN, Band, Placed, arrange, free_row

_STEP = 22  # the length of a switch
_ROW = 20  # between busbars that stand together
_REACH = 34  # from the busbars to where a bay's disconnectors meet
_BREAKER = 3 * _STEP + 8
_OVERHANG = 18
_UP, _DOWN = -1, 1


def single_line_diagram(level: Level) -> dict[str, Any]:
    """Describe a level's diagram.

    Returns
    -------
    dict
        ``wires`` is an SVG path. ``busbars`` has each one's left x, right x, y and name.
        ``symbols`` has words of a letter, x, y and quarter turns: a feeder's letter, ``B`` for a
        breaker, ``D`` for a disconnector or ``o`` for a joint. ``names`` follows the feeders.
    """
    sheet = _Sheet(level)
    sheet.draw()
    return {
        "wires": "".join(sheet.wires),
        "busbars": sheet.busbars,
        "symbols": " ".join(sheet.symbols),
        "names": sheet.names,
    }


class _Sheet:
    def __init__(self, level: Level) -> None:
        self.wires: list[str] = []
        self.symbols: list[str] = []
        self.names: list[str] = []
        self.busbars: list[tuple[int, int, int, str]] = []
        self.named: dict[tuple[int, str], list[str]] = defaultdict(list)
        for device, (kind, nodes) in zip(level.devices, level.yard, strict=True):
            if kind in FEEDERS or kind == "busbar":
                for node in nodes:
                    self.named[node, FEEDERS.get(kind, "")].append(device.name)

        self.plan = plan = arrange(find_cells(level.yard).cells)
        rows: dict[Band, int] = defaultdict(int)
        for busbar, row in plan.row.items():
            rows[plan.band[busbar]] = max(rows[plan.band[busbar]], row * _ROW)
        longest = max(
            (len(item.spine) - 1 for item in plan.cells if item.form == "string"), default=0
        )
        self.top: dict[Band, int] = {
            "bypass": -2 * _REACH - _BREAKER - rows["bypass"],
            "upper": 0,
            "lower": rows["upper"] + (longest and 2 * _REACH + longest * _BREAKER),
        }
        self.bottom = {band: y + rows[band] for band, y in self.top.items()}
        self.y = {b: self.top[plan.band[b]] + row * _ROW for b, row in plan.row.items()}

    def draw(self) -> None:
        for busbar, (start, end) in self.plan.span.items():
            name = next(iter(self.named[busbar, ""]), "")
            self.busbars.append((start - _OVERHANG, end + _OVERHANG, self.y[busbar], name))
        meshes = [
            item for item in self.plan.cells if item.form == "mesh" and not self._inline(item)
        ]
        used: list[int] = []
        for item in sorted(meshes, key=lambda item: min(item.x.values())):
            self._mesh(item, used)
        wide = [sorted(item.x.values()) for item in meshes]
        for item in self.plan.cells:
            if item.form == "bay":
                x = item.x[item.spine[0]]
                self._bay(item, crossed=any(xs[0] < x < xs[-1] for xs in wide))
            elif item.form == "bypassed":
                self._bypassed(item)
            elif item.form == "string":
                self._string(item)

    def _bay(self, item: Placed, crossed: bool) -> None:
        """Transformers, generators and bays that a bypass busbar would cover hang below."""
        (root,) = item.spine
        zone, x = item.cell.zones[root], item.x[root]
        if not zone.busbars:
            self._unit(item, root, x)
            return
        band = self.plan.band[min(zone.busbars)]
        feeders = {letter for other in item.cell.zones for letter in other.feeders}
        hangs = "bypass" in self.plan.band.values() or (feeders & set("TG") and "l" not in feeders)
        room_below = not crossed and self.top["lower"] == self.bottom["upper"]
        way = _DOWN if band == "lower" or (band == "upper" and hangs and room_below) else _UP
        y = self._reach(zone, x, self.top[band] if way == _UP else self.bottom[band], way)
        self._fan(item, root, None, x, y, way)

    def _unit(self, item: Placed, root: int, x: int) -> None:
        """Without a busbar, the chain rises from its first feeder."""
        zone = item.cell.zones[root]
        if not zone.feeders and not item.cell.breakers:
            self._switches("D", x, 0, _UP)
        elif zone.feeders and (item.cell.breakers or len(zone.feeders) > 1):
            first = "T" if "T" in zone.feeders else zone.feeders[0]
            self._feeder(zone, first, x, 0, _DOWN)
            item.cell.zones[root] = Zone(
                zone.busbars, zone.feeders.replace(first, "", 1), zone.nodes
            )
        self._fan(item, root, None, x, 0, _UP)

    def _bypassed(self, item: Placed) -> None:
        near, far = item.spine
        zones, x = item.cell.zones, item.x[near]
        y = self._reach(zones[near], x, 0, _UP)
        y = self._switches(self._breaker(item, near, far), x, y, _UP)
        if not zones[far].feeders and not item.branches(far):
            self._line(x, y, x, self._reach(zones[far], x, self.bottom["bypass"], _DOWN))
            return
        joint = self._reach(zones[far], x + _OVERHANG - 4, self.top["bypass"], _UP)
        self.wires.append(f"M{x} {y}V{joint}h{_OVERHANG - 4}")
        self._symbol("o", x, joint)
        self._fan(item, far, None, x, joint, _UP)

    def _string(self, item: Placed) -> None:
        zones, spine, x = item.cell.zones, item.spine, item.x[item.spine[0]]
        y, tap = self._reach(zones[spine[0]], x, self.bottom["upper"], _DOWN), x + COLUMN * 2 // 3
        for number, (above, place) in enumerate(pairwise(spine), start=1):
            end = y + _BREAKER
            self._line(
                x, self._switches(self._breaker(item, above, place), x, y + 4, _DOWN), x, end
            )
            self._line(x, y, x, y + 4)
            y = end
            if place != spine[-1] and (zones[place].feeders or item.branches(place)):
                way = _UP if 2 * number < len(spine) else _DOWN
                edge = -8 if way == _UP else self.bottom["lower"] + 8
                self.wires.append(f"M{x} {y}H{tap}V{edge}")
                self._symbol("o", x, y)
                self._fan(item, place, None, tap, edge, way)
                tap += COLUMN * item.width(place)
        self._line(x, y, x, self._reach(zones[spine[-1]], x, self.top["lower"], _UP))

    def _inline(self, item: Placed) -> bool:
        """Draw a tie in the gap between two sections, if it lies in one."""
        zones = [item.cell.zones[place] for place in item.spine]
        ends = [zones[0].busbars, zones[-1].busbars]
        if not (
            len(item.cell.breakers) == len(zones) - 1 == max(map(len, item.around)) < 3
            and sum(len(zone.busbars) for zone in zones) == 2
            and all(len(end) == 1 for end in ends)
            and not any(zone.feeders for zone in zones)
        ):
            return False
        (left,), (right,) = ends
        start, end = item.x[item.spine[0]], item.x[item.spine[-1]]
        gap = self.plan.span[left][1], self.plan.span[right][0]
        if self.y[left] != self.y[right] or gap != (start, end):
            return False
        letters = "D" if item.plain else "B" * len(item.cell.breakers)
        letters = "D" * bool(zones[0].nodes) + letters + "D" * bool(zones[-1].nodes)
        self._across(letters, start + _OVERHANG, end - _OVERHANG, self.y[left])
        return True

    def _mesh(self, item: Placed, used: list[int]) -> None:
        """Any cell at all: each zone is a vertical wire, and each breaker a rung between two."""
        zones, edge = item.cell.zones, self.bottom["lower"]
        depths: dict[int, list[int]] = defaultdict(list)
        for ends in sorted(item.cell.breakers, key=lambda ends: min(item.x[p] for p in ends)):
            left, right = sorted(ends, key=item.x.__getitem__)
            start, end = item.x[left], item.x[right]
            y = edge + _REACH + 10 + _STEP * free_row(used, start, max(end, start + COLUMN))
            letters = "D" if item.plain else self._breaker(item, left, right)
            self._across(letters, start, end if end > start else start + COLUMN - 8, y)
            if left == right:  # a disconnector across the breaker
                self.wires.append(f"M{start + COLUMN - 8} {y}v-10H{start}")
            depths[left].append(y)
            depths[right].append(y)
        for place, x in item.x.items():
            ys = sorted(depths[place])
            start = self._reach(zones[place], x, edge, _DOWN) if zones[place].busbars else ys[0]
            self._line(x, start, x, ys[-1])
            if zones[place].feeders:
                self._symbol("o", x, ys[-1])
                self._fan(item, place, None, x, ys[-1], _DOWN)

    def _reach(self, zone: Zone, x: int, edge: int, way: int) -> int:
        """Join a zone to its busbars, and return the y where it goes on."""
        y, spread = edge + way * _REACH, min(16, 30 // max(len(zone.busbars) - 1, 1))
        busbars = sorted(zone.busbars, key=self.y.__getitem__)
        xs = [x + spread * (2 * j + 1 - len(busbars)) // 2 for j in range(len(busbars))]
        for busbar, leg in zip(busbars, xs, strict=True):
            self._symbol("o", leg, self.y[busbar])
            self._line(leg, self.y[busbar], leg, edge + way * 8)
            end = self._switches("D" * bool(zone.nodes), leg, edge + way * 8, way)
            self._line(leg, end, leg, y)
        self._line(xs[0], y, xs[-1], y)
        return y

    def _fan(self, item: Placed, place: int, parent: int | None, x: int, y: int, way: int) -> None:
        """Draw a zone's feeders and branches side by side."""
        zone, children = item.cell.zones[place], item.branches(place, parent)
        if len(zone.feeders) + len(children) > 1:
            self._line(x, y, x, y := y + way * 8)
        switched = len(zone.nodes) - 1 - len(item.around[place]) >= len(zone.feeders)
        start = last = x
        for letter in zone.feeders:
            self._feeder(zone, letter, x, self._switches("D" * switched, x, y, way), way)
            last, x = x, x + COLUMN
        for child in children:
            end = self._switches(self._breaker(item, place, child), x, y, way)
            self._fan(item, child, place, x, end, way)
            last, x = x, x + COLUMN * item.width(child, place)
        self._line(start, y, last, y)

    def _breaker(self, item: Placed, first: int, second: int) -> str:
        """A breaker, with a disconnector on each side whose zone has one to spare."""
        spare = [len(item.cell.zones[p].nodes) > len(item.around[p]) for p in (first, second)]
        return "D" * spare[0] + "B" + "D" * spare[1]

    def _feeder(self, zone: Zone, letter: str, x: int, y: int, way: int) -> None:
        names = (self.named[node, letter] for node in zone.nodes or zone.busbars)
        self.names.append(next(filter(None, names), [""]).pop())
        self._symbol(letter, x, y, 0 if way == _UP else 2)

    def _switches(self, letters: str, x: int, y: int, way: int) -> int:
        for letter in letters:
            self._symbol(letter, x, y + way * _STEP // 2)
            y += way * _STEP
        return y

    def _across(self, letters: str, start: int, end: int, y: int) -> None:
        x = (start + end - _STEP * len(letters)) // 2
        self._line(start, y, max(x, start), y)
        for letter in letters:
            self._symbol(letter, x + _STEP // 2, y, 1)
            x += _STEP
        self._line(min(x, end), y, end, y)

    def _line(self, x: int, y: int, to_x: int, to_y: int) -> None:
        if to_x != x:
            self.wires.append(f"M{x} {y}H{to_x}")
        elif to_y != y:
            self.wires.append(f"M{x} {y}V{to_y}")

    def _symbol(self, letter: str, x: int, y: int, turns: int = 0) -> None:
        self.symbols.append(f"{letter}{x},{y},{turns}" if turns else f"{letter}{x},{y}")
