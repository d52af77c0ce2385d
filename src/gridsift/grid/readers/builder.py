"""What every reader fills in, and the checks that hold for every format."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.grid.devices import SWITCHES, Device, Kind, Reactive
from gridsift.grid.ledger import Grid, Level, count_kinds, counts_in_words

End = tuple[Level | None, int | None]
"""A device's terminal: its voltage level and its node, as far as the model gives them."""


class Station(NamedTuple):
    """Two stations may have one name. Where a format has no ids, the name is the id."""

    id: str
    name: str


class GridBuilder:
    """Collects voltage levels and devices.

    Attributes
    ----------
    grounds : the nodes that the model connects to earth.
    unknown : by class, the names of connected equipment that is of no kind known here.
    """

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.devices: list[Device] = []
        self.grounds: set[int] = set()
        self.unknown: dict[str, list[str]] = defaultdict(list)
        self._levels: dict[Hashable, tuple[Level, Station, str]] = {}
        self._homeless: list[Device] = []
        self.new_node = count().__next__
        self._nodes: dict[Hashable, int] = defaultdict(self.new_node)

    def level(self, own_id: str | None, station: Station, kv: float | None, source: str) -> Level:
        """The level with this id, made if it is new. It must stand in one ``source`` only."""
        id = plain_id(own_id or "")
        key = id or (station.id, kv)
        if key not in self._levels:
            self._levels[key] = Level(id, station.name, kv), station, source
        level, _, first_source = self._levels[key]
        if source != first_source:
            raise two_versions(id or station.name, first_source, source)
        return level

    def node(self, key: Hashable) -> int:
        return self._nodes[key]

    def add(
        self,
        id: str,
        name: str,
        kind: Kind,
        ends: Iterable[End],
        bay: str = "",
        reactive: Reactive = "",
    ) -> None:
        """Add a device to each level that it has an end in."""
        here: dict[Level | None, tuple[int, ...]] = {}
        for level, node in ends:
            here[level] = here.get(level, ()) + (() if node is None else (node,))
        device = Device(id, name, kind, sum(here.values(), ()), bay, reactive)
        self.devices.append(device)
        for level, nodes in here.items():
            if level:
                level.devices.append(device)
                level.yard.append((kind, nodes))
        if not any(here):
            self._homeless.append(device)

    def add_within(self, level: Level | None, device: Device) -> None:
        """A quicker `add`, for a device that lies wholly in one level, or in none."""
        self.devices.append(device)
        if level:
            level.devices.append(device)
            level.yard.append((device.kind, device.nodes))
        else:
            self._homeless.append(device)

    def grid(self, name: str) -> Grid:
        levels = self._named_levels()
        self._settle_earthing(levels)
        if not any(d.kind in SWITCHES and len(d.nodes) == 2 for d in self.devices):
            raise InputError(
                "{file} has no connected breakers or disconnectors. A node-breaker model is "
                "needed: export it with its switches (in CGMES, the EQ profile).",
                file=name,
            )
        self._note_left_out()
        return Grid(levels, self.devices, self.findings)

    def _named_levels(self) -> list[Level]:
        namesakes = Counter(name for _, name in {s for _, s, _ in self._levels.values()})
        for level, station, _ in self._levels.values():
            if namesakes[station.name] > 1:
                level.substation = f"{station.name} ({station.id})"
            kv = f"{level.nominal_kv:g}" if level.nominal_kv else ""
            level.id = level.id or f"{level.substation}/{kv}"
        levels = (level for level, *_ in self._levels.values())
        return sorted(levels, key=lambda one: (one.substation, -(one.nominal_kv or 0), one.id))

    def _settle_earthing(self, levels: list[Level]) -> None:
        """A disconnector to earth is an earthing switch, and earth joins nothing."""
        two_ended = [d for d in self.devices if d.kind == "earthing_switch" and len(d.nodes) > 1]
        if not (self.grounds or two_ended):
            return
        live: set[int] = set()
        for device in self.devices:
            if device.kind != "earthing_switch":
                spared = self.grounds if device.kind == "disconnector" else ()
                live.update(node for node in device.nodes if node not in spared)
        settled = {}
        for d in self.devices:
            if d.kind in ("disconnector", "earthing_switch") and not live.issuperset(d.nodes):
                nodes = tuple(node for node in d.nodes if node in live) or d.nodes[:1]
                settled[d] = replace(d, kind="earthing_switch", nodes=nodes)
        self.devices = [settled.get(device, device) for device in self.devices]
        for level in levels:
            for j, device in enumerate(level.devices):
                if new := settled.get(device):
                    level.devices[j], level.yard[j] = new, (new.kind, new.nodes)

    def _note_left_out(self) -> None:
        if unwired := count_kinds(device for device in self.devices if not device.nodes):
            message = Text(
                "Devices that have no nodes, and so connect to nothing: {counts}.",
                counts=counts_in_words(unwired),
            )
            self.findings.append(Finding("devices_without_nodes", message))
        if homeless := [device.name for device in self._homeless if device.nodes]:
            message = Text(
                "Devices that lie in no voltage level, and so in no diagram ({n}): {names}.",
                n=len(homeless),
                names=listing(homeless, 3),
            )
            self.findings.append(Finding("devices_without_level", message))
        for title, names in self.unknown.items():
            message = Text(
                "Equipment of the unknown class {title} is left out ({n}): {names}. "
                "The schemes of its levels may be wrong.",
                title=title,
                n=len(names),
                names=listing(names, 3),
            )
            self.findings.append(Finding("unknown_equipment", message, serious=True))


def two_versions(id: str, first: str, second: str) -> InputError:
    return InputError(
        "'{id}' is in both {first} and {second}. Give one version of the model at a time.",
        id=id,
        first=first,
        second=second,
    )


def plain_id(text: str) -> str:
    """An id without the marks that RDF puts in front."""
    return text.removeprefix("#").removeprefix("urn:uuid:").removeprefix("_")


def voltage(text: str | None) -> float | None:
    """The positive number that a file gives as a voltage, if it does."""
    return value if 0 < (value := _number(text)) < math.inf else None


def reactive_of(susceptance: str | None = None, reactance: str | None = None) -> Reactive:
    """What the sign of a shunt's susceptance, or of a series device's reactance, makes it."""
    sign = _number(susceptance) - _number(reactance)
    return "capacitor" if sign > 0 else "reactor" if sign < 0 else ""


def _number(text: str | None) -> float:
    try:
        return float(text or 0)
    except ValueError:
        return 0
