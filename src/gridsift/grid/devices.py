"""The kinds of device that a grid model holds, and the anonymous graph of one voltage level."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Literal

from msgspec import Struct

from gridsift.core.language import Text

Kind = Literal[
    "busbar",
    "breaker",
    "load_switch",
    "fuse",
    "disconnector",
    "earthing_switch",
    "line",
    "transformer",
    "generator",
    "load",
    "shunt",
    "series",
]
"""Recogniser files store these words: add to them, and never rename one."""

KINDS: dict[Kind, Text] = {
    "busbar": Text("busbars"),
    "breaker": Text("breakers"),
    "load_switch": Text("load switches"),
    "fuse": Text("fuses"),
    "disconnector": Text("disconnectors"),
    "earthing_switch": Text("earthing switches"),
    "line": Text("lines"),
    "transformer": Text("transformers"),
    "generator": Text("generators"),
    "load": Text("loads"),
    "shunt": Text("shunts"),
    "series": Text("series devices"),
}
BREAKERS = frozenset({"breaker", "load_switch", "fuse"})
"""What can break a current has a breaker's place in a scheme."""
SWITCHES = BREAKERS | {"disconnector"}
FEEDERS: dict[Kind, str] = {
    "line": "L",
    "transformer": "T",
    "generator": "G",
    "load": "l",
    "shunt": "C",
    "series": "S",
}
"""What a bay leads to, and its letter in the notation of cells."""

Reactive = Literal["", "reactor", "capacitor"]
Yard = Sequence[tuple[Kind, tuple[int, ...]]]
"""One voltage level without names or switch states: each device's kind, and its nodes there."""


class Device(Struct, frozen=True, gc=False):
    """A piece of equipment. Devices that share a node number are connected.

    A line or a transformer is one device, with nodes in several voltage levels. ``bay`` is the
    name of the bay that the model puts it in, if any. ``reactive`` tells a shunt's or a series
    device's nature, where the model does.
    """

    id: str
    name: str
    kind: Kind
    nodes: tuple[int, ...]
    bay: str = ""
    reactive: Reactive = ""


def anonymous(yard: Yard) -> Yard:
    """Number the nodes from 0, so that nothing of the model's own numbering is left."""
    number = defaultdict[int, int](count().__next__).__getitem__
    return [(kind, (*map(number, nodes),)) for kind, nodes in yard]
