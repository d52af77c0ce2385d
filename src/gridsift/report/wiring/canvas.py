"""The grid that a single-line diagram is drawn on.

Columns and rows are numbered generously while it is drawn, and closed up at the end. Only then do
the busbars get their rows, since that depends on how far each reaches.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gridsift.report.wiring.arrangement import Band

UP, ACROSS, DOWN = -1, 0, 1
_FAR = 10**6
_MIDDLE: dict[Band, int] = {"bypass": -4 * _FAR, "upper": 0, "lower": 4 * _FAR}
OUTSIDE = 8 * _FAR
"""Rows this far from the middle lie beyond all bays."""


class Diagram(NamedTuple):
    """All coordinates are columns and rows, counted from the top left.

    Attributes
    ----------
    wires : ``x1, y1, x2, y2``. Two join where one ends on the other.
    busbars : ``x1, x2, y``, and then the places in the yard of its objects; none if it is inferred.
    symbols : ``place, x, y, way``. A switch cuts its wire, a feeder ends it, pointing `UP` or
        `DOWN`, and an earthing switch branches off it.
    dots : ``x, y`` of each joint that is no plain corner.
    """

    wires: list[tuple[int, ...]]
    busbars: list[tuple[int, ...]]
    symbols: list[tuple[int, ...]]
    dots: list[tuple[int, ...]]


def edge(band: Band, way: int) -> int:
    """The row just above or below a band of busbars."""
    return _MIDDLE[band] + way * _FAR


class Canvas:
    """Junctions lie on even rows, and the symbols of vertical wires on odd ones."""

    def __init__(self, bands: Mapping[int, Band], n_devices: int) -> None:
        self.wires: list[tuple[float, int, float, int]] = []
        self.symbols: list[tuple[int, float, int, int]] = []
        self.dots: list[tuple[float, int]] = []
        self._bands = bands
        self._legs: list[tuple[int, float, int]] = []
        self._section_ties: list[tuple[int, int, float, Sequence[int]]] = []
        self._spans: dict[int, list[float]] = {busbar: [] for busbar in bands}
        self._columns = self._inserted = 0
        self._step = 0.1 / (n_devices + 1)  # all inserted columns fit between two others

    def column(self) -> float:
        """A new column on the right."""
        self._columns += 1
        return self._columns

    def left_of(self, x: float) -> float:
        """A new column before this one, and before all that were put there earlier."""
        self._inserted += 1
        return x - self._inserted * self._step

    def stack(self, x: float, y: int, way: int, devices: Sequence[int]) -> int:
        """Put symbols one after another from row ``y`` on, and return the row after them."""
        self.symbols += [(p, x, y + way * (2 * j + 1), way) for j, p in enumerate(devices)]
        return y + way * 2 * len(devices)

    def leg(self, busbar: int, x: float, y: int, devices: Sequence[int] = ()) -> None:
        """A wire from a busbar to row ``y``. Its devices stand next to the busbar's band."""
        way = UP if y < _MIDDLE[self._bands[busbar]] else DOWN
        self.stack(x, edge(self._bands[busbar], way), way, devices)
        self._legs.append((busbar, x, y))
        self._spans[busbar].append(x)

    def junction(self, taps: list[float], y: int) -> None:
        """Join the vertical wires that end in these columns of a row."""
        left, right = min(taps), max(taps)
        if left < right:
            self.wires.append((left, y, right, y))
            self.dots += [
                (x, y) for x in dict.fromkeys(taps) if left < x < right or taps.count(x) > 1
            ]

    def section_tie(self, left: int, right: int, devices: Sequence[int]) -> None:
        """Devices in line, between the end of one busbar and the start of the next."""
        self._section_ties.append((left, right, x := self.column(), devices))
        self._columns += len(devices) + 1
        self._spans[left].append(x)
        self._spans[right].append(self._columns)

    def link(self, x1: float, x2: float, y: int, devices: Sequence[int]) -> None:
        """A horizontal wire from left to right, with its devices in the middle."""
        middle, step = max(x1, (x1 + x2) // 2), self._step / (4 * len(devices) + 4)
        self.wires.append((x1, y, x2, y))
        self.symbols += [(p, middle + j * step, y, ACROSS) for j, p in enumerate(devices, start=1)]

    def finished(self, objects: Mapping[int, list[int]]) -> Diagram:
        follows = {right: left for left, right, *_ in self._section_ties}
        for busbar, xs in self._spans.items():  # a column for its name, or for some length
            xs += [] if xs else [self.column()]
            if busbar not in follows or len(xs) == 1:
                xs.append(min(xs) + self._step / 4 * (1 if busbar in follows else -1))
        rows = self._busbar_rows(follows)
        for left, _, x, devices in self._section_ties:
            self.wires.append((x, rows[left], x + len(devices) + 1, rows[left]))
            self.symbols += [(p, x + j, rows[left], ACROSS) for j, p in enumerate(devices, start=1)]
        self.wires += [(x, rows[busbar], x, y) for busbar, x, y in self._legs]
        self.dots += [(x, rows[busbar]) for busbar, x, _ in self._legs]
        bars = [(min(xs), max(xs), rows[b], objects[b]) for b, xs in self._spans.items()]

        xs_used = {x for wire in self.wires for x in wire[::2]}
        xs_used.update((x for bar in bars for x in bar[:2]), (x for _, x, _, _ in self.symbols))
        ys_used = {y for wire in self.wires for y in wire[1::2]}
        ys_used.update(rows.values(), (y for _, _, y, _ in self.symbols))
        # Names stand in the row above what lies across.
        ys_used.update(y - 1 for y in rows.values())
        ys_used.update(y - 1 for _, _, y, way in self.symbols if way == ACROSS)
        column = {x: j for j, x in enumerate(sorted(xs_used))}
        row = {y: j for j, y in enumerate(sorted(ys_used))}
        return Diagram(
            [(column[x1], row[y1], column[x2], row[y2]) for x1, y1, x2, y2 in self.wires],
            [(column[x1], column[x2], row[y], *places) for x1, x2, y, places in bars],
            [(place, column[x], row[y], way) for place, x, y, way in self.symbols],
            [(column[x], row[y]) for x, y in self.dots],
        )

    def _busbar_rows(self, follows: dict[int, int]) -> dict[int, int]:
        """Each busbar takes the first row of its band that is free along all its sections."""
        spans, runs = self._spans, dict[int, list[int]]()
        for busbar in sorted(spans, key=lambda busbar: min(spans[busbar])):
            runs[busbar] = runs[follows[busbar]] if busbar in follows else []
            runs[busbar].append(busbar)
        rows: dict[int, int] = {}
        used: dict[Band, list[float]] = defaultdict(list)
        for run in (run for busbar, run in runs.items() if busbar == run[0]):
            band, start = self._bands[run[0]], min(spans[run[0]])
            free = next((j for j, end in enumerate(used[band]) if end < start), len(used[band]))
            used[band][free : free + 1] = [max(spans[run[-1]])]
            rows |= dict.fromkeys(run, _MIDDLE[band] + 2 * free)
        return rows
