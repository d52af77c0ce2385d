"""A grid model as a tree of stations, voltage levels, bays and devices, and its connections."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.grid.devices import BREAKERS, FEEDERS, KINDS, Device, Kind
from gridsift.grid.yard.cells import find_cells

if TYPE_CHECKING:
    from gridsift.grid.yard.survey import YardSurvey


@dataclass(eq=False)
class Level:
    """One voltage level of one station. ``yard`` holds each device's kind and its nodes here."""

    id: str
    substation: str
    nominal_kv: float | None
    devices: list[Device] = field(default_factory=list, repr=False)
    yard: list[tuple[Kind, tuple[int, ...]]] = field(default_factory=list, repr=False)

    def bays(self) -> list[tuple[str, list[Device]]]:
        """Each bay's name and devices. Those in no bay, such as busbars, come under ``""``.

        Where the model names no bay, a bay is what hangs together once the busbars are taken
        out, and is called after its feeders, or else its breaker.
        """
        cells = find_cells(self.yard)
        cell_of = {
            node: number
            for number, cell in enumerate(cells.cells)
            for zone in cell.zones
            for node in zone.nodes
        }
        groups: dict[str | int | tuple[int, ...], list[Device]] = defaultdict(list)
        for device, (kind, nodes) in zip(self.devices, self.yard, strict=True):
            inside = [cell_of[node] for node in nodes if node in cell_of]
            if device.bay or kind == "busbar" or not nodes:
                groups[device.bay].append(device)
            else:
                groups[inside[0] if inside else nodes if len(nodes) > 1 else ""].append(device)
        return [
            (key if isinstance(key, str) else _bay_name(devices), devices)
            for key, devices in groups.items()
        ]


@dataclass(eq=False, repr=False)
class Grid:
    """A node-breaker model: its ledger, and queries on its connections.

    A query takes a `Device`, or a device's id or name. Switch states play no part.

    Attributes
    ----------
    levels : every voltage level, by station and then from the highest voltage down.
    devices : every device once, also those that are in no level.
    findings : what the reader has to tell, such as devices that have no nodes.
    """

    levels: list[Level]
    devices: list[Device]
    findings: list[Finding]
    _survey: "YardSurvey | None" = field(default=None, init=False)

    def __repr__(self) -> str:
        sizes = len(self.stations), len(self.levels), len(self.devices)
        return "<Grid: {} stations, {} voltage levels, {} devices>".format(*sizes)

    @cached_property
    def stations(self) -> dict[str, list[Level]]:
        """Each station's voltage levels, by the station's name."""
        stations = defaultdict(list)
        for level in self.levels:
            stations[level.substation].append(level)
        return dict(stations)

    def survey(self, n_jobs: int = 1) -> "YardSurvey":
        """The structural analysis of each level. It is made once, for all recognisers."""
        from gridsift.grid.yard.survey import YardSurvey  # a ledger needs none of its imports

        self._survey = self._survey or YardSurvey([level.yard for level in self.levels], n_jobs)
        return self._survey

    def ledger(self) -> dict[str, Any]:
        """The tree of stations, levels, bays and devices as plain data, with counts by kind."""
        return {
            "counts": count_kinds(self.devices),
            "devices_without_nodes": count_kinds(d for d in self.devices if not d.nodes),
            "stations": [
                {
                    "name": name,
                    "counts": count_kinds({d for level in levels for d in level.devices}),
                    "levels": [_level_entry(level) for level in levels],
                }
                for name, levels in self.stations.items()
            ],
        }

    def device(self, key: Device | str) -> Device:
        """The device with this id, or else the only one with this name."""
        if isinstance(key, Device):
            return key
        found = self._by_id.get(key) or [device for device in self.devices if device.name == key]
        if not found:
            raise InputError("The model has no device with the id or name '{key}'.", key=key)
        if len(found) > 1:
            choices = listing(f"{device.kind} {device.id}" for device in found)
            raise InputError(
                "'{key}' could be {choices}. Give its id, or the Device itself.",
                key=key,
                choices=choices,
            )
        return found[0]

    def neighbors(self, device: Device | str) -> list[Device]:
        """The devices that share a node with this one."""
        return [other for other, _ in self._search(self.device(device), lambda _: False)]

    def reachable(self, device: Device | str, kind: Kind) -> list[Device]:
        """The devices of a kind that this one reaches without crossing a breaker, nearest first.

        The search passes disconnectors, lines and transformers: it covers a protection zone.
        """
        if kind not in KINDS:
            raise InputError(
                "'{kind}' is no kind of device. Use {kinds}.",
                kind=kind,
                kinds=listing(KINDS, len(KINDS)),
            )
        reached = self._search(self.device(device), lambda other: other.kind not in BREAKERS)
        return [other for other, _ in reached if other.kind == kind]

    def path(self, start: Device | str, end: Device | str) -> list[Device]:
        """A shortest chain of devices from ``start`` to ``end``; empty if there is none."""
        first, last = self.device(start), self.device(end)
        before = {first: first}
        for device, previous in self._search(first, lambda _: True):
            if last in before:
                break
            before[device] = previous
        if last not in before:
            return []
        chain = [last]
        while chain[-1] != first:
            chain.append(before[chain[-1]])
        return chain[::-1]

    def _search(
        self, start: Device, passes: Callable[[Device], bool]
    ) -> Iterator[tuple[Device, Device]]:
        """Yield each device reached, breadth first, with the one that it was reached from."""
        seen, pending = {start}, deque([start])
        while pending:
            device = pending.popleft()
            for other in (other for node in device.nodes for other in self._at_node[node]):
                if other not in seen:
                    seen.add(other)
                    yield other, device
                    if passes(other):
                        pending.append(other)

    @cached_property
    def _at_node(self) -> dict[int, list[Device]]:
        at_node = defaultdict(list)
        for device in self.devices:
            for node in device.nodes:
                at_node[node].append(device)
        return at_node

    @cached_property
    def _by_id(self) -> dict[str, list[Device]]:
        by_id = defaultdict(list)
        for device in self.devices:
            by_id[device.id].append(device)
        return by_id


def count_kinds(devices: Iterable[Device]) -> dict[Kind, int]:
    """How many devices there are of each kind that occurs."""
    counts = Counter(device.kind for device in devices)
    return {kind: counts[kind] for kind in KINDS if counts[kind]}


def counts_in_words(counts: Mapping[Kind, int]) -> Text:
    words = (Text("{kind} {n}", kind=KINDS[kind], n=n) for kind, n in counts.items())
    return listing(words, len(KINDS), quoted=False)


def _level_entry(level: Level) -> dict[str, Any]:
    return {
        "level_id": level.id,
        "nominal_kv": level.nominal_kv,
        "counts": count_kinds(level.devices),
        "bays": [
            {
                "name": name,
                "counts": count_kinds(devices),
                "devices": [{"id": d.id, "name": d.name, "kind": d.kind} for d in devices],
            }
            for name, devices in level.bays()
        ],
    }


def _bay_name(devices: list[Device]) -> str:
    feeders = [device for device in devices if device.kind in FEEDERS]
    breakers = [device for device in devices if device.kind in BREAKERS]
    return " + ".join(sorted(device.name for device in feeders or breakers[:1] or devices[:1]))
