"""The diagrams as the page stores them. Levels that are listed alike are drawn once."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from gridsift.grid.bulk import map_yards
from gridsift.grid.devices import Device, Yard, anonymous
from gridsift.grid.ledger import Level
from gridsift.report.wiring.diagram import single_line_diagram


class Drawing(NamedTuple):
    """A diagram as JSON. It numbers its devices anew: ``places`` has each one's in the yard."""

    json: str
    places: list[int]


def draw_levels(levels: Sequence[Level], n_jobs: int) -> list[Drawing]:
    distinct: dict[bytes, int] = {}
    numbers = [distinct.setdefault(_packed(level), len(distinct)) for level in levels]
    drawings = map_yards(_drawing, list(distinct), n_jobs)
    return [drawings[number] for number in numbers]


def _packed(level: Level) -> bytes:
    """All that a drawing depends on, in a form that is quick to compare and to send."""
    return msgspec.msgpack.encode((anonymous(level.yard), list(map(_symbol, level.devices))))


def _symbol(device: Device) -> str:
    if device.kind == "earthing_switch" and len(device.nodes) > 1:
        return "disconnector"
    return f"{device.kind} {device.reactive}" if device.reactive else device.kind


def _drawing(packed: bytes) -> Drawing:
    yard, shapes = msgspec.msgpack.decode(packed, type=tuple[Yard, list[str]])
    wires, busbars, symbols, dots = single_line_diagram(yard)
    drawn = [*(place for bar in busbars for place in bar[3:]), *(symbol[0] for symbol in symbols)]
    number = {place: n for n, place in enumerate(dict.fromkeys(drawn))}
    parts = {
        "wires": wires,
        "busbars": [(*bar[:3], *(number[place] for place in bar[3:])) for bar in busbars],
        "symbols": [(number[place], x, y, way, shapes[place]) for place, x, y, way in symbols],
        "dots": dots,
    }
    return Drawing(msgspec.json.encode(parts).decode(), list(number))
