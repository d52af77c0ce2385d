"""CGMES 2.4 and 3, and other CIM models in RDF/XML."""

import re
from collections import Counter, defaultdict
from functools import cache

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.grid.devices import SWITCHES, Kind
from gridsift.grid.ledger import Level
from gridsift.grid.readers.builder import (
    End,
    GridBuilder,
    Station,
    plain_id,
    reactive_of,
    two_versions,
    voltage,
)
from gridsift.grid.readers.files import GridFile
from gridsift.grid.yard.disjoint_sets import DisjointSets

_CLASSES: dict[Kind, str] = {
    "busbar": "BusbarSection",
    "breaker": "Breaker DisconnectingCircuitBreaker Recloser ProtectedSwitch",
    "load_switch": "LoadBreakSwitch",
    "fuse": "Fuse",
    "disconnector": "Disconnector Switch Jumper Sectionaliser Cut",
    "earthing_switch": "GroundDisconnector",
    "line": "ACLineSegment EquivalentBranch CsConverter VsConverter",
    "transformer": "PowerTransformer",
    "generator": "SynchronousMachine ExternalNetworkInjection EnergySource "
    "PowerElectronicsConnection",
    "load": "EnergyConsumer ConformLoad NonConformLoad StationSupply AsynchronousMachine "
    "EquivalentInjection Load",
    "shunt": "LinearShuntCompensator NonlinearShuntCompensator ShuntCompensator "
    "StaticVarCompensator EquivalentShunt Compensator",
    "series": "SeriesCompensator",
}
_KINDS = {name: kind for kind, names in _CLASSES.items() for name in names.split()}
_READ = {
    *_KINDS,
    *("Terminal", "ConnectivityNode", "Bay", "VoltageLevel", "Substation", "BaseVoltage"),
    "TransformerWinding",
}
_PROPERTIES = {
    *("name", "nominalVoltage", "BaseVoltage", "ConductingEquipment", "ConnectivityNode"),
    *("EquipmentContainer", "ConnectivityNodeContainer", "VoltageLevel", "Substation"),
    *("PowerTransformer", "bPerSection", "x"),
}
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_PROFILE = re.compile(rb"Model\.profile>([^<]+)</")
# CGMES gives kilovolts, and other CIM profiles volts. No file says which.
_MOST_KV = 1500
# Standard low voltages. The second kind are common in kilovolts too.
_LOW_VOLTS = {208, 277, 415, 440, 480, 600, 660, 690}
_VOLTS_OR_KV = {110, 115, 120, 127, 220, 230, 240, 380, 400, 1000}

Place = tuple[str | None, Station, float | None]
"""A voltage level's own id, its station and its voltage."""


class CgmesModel:
    """Pools the objects of all files, since they refer to one another."""

    def __init__(self, builder: GridBuilder) -> None:
        self.builder = builder
        self.objects: dict[str, dict[str, str]] = defaultdict(dict)
        self._other_classes: dict[str, str] = {}
        self._passed_over: list[str] = []
        self._voltages: dict[str, set[float | None]] = defaultdict(set)

    def read(self, source: GridFile) -> None:
        profiles = b" ".join(_PROFILE.findall(source.head))
        has_equipment = not profiles or b"Equipment" in profiles or b"EQ" in profiles
        bases, used = [], False
        for element in source.elements("RDF") if has_equipment else ():
            id = _reference(element.get(f"{_RDF}ID") or element.get(f"{_RDF}about") or "")
            title = _local_name(element.tag)
            if title == "DifferenceModel":
                raise InputError(
                    "{file} is a difference model, which gridsift cannot apply. "
                    "Export the whole model after the change.",
                    file=source.name,
                )
            if not id or title not in _READ:
                self._other_classes[id] = title
                continue
            fields, used = self.objects[id], True
            fields.setdefault("class", title)
            for child in element:
                if (name := _local_name(child.tag)) in _PROPERTIES:
                    target = child.get(f"{_RDF}resource")
                    fields[name] = _reference(target) if target else (child.text or "").strip()
                    if name == "EquipmentContainer" and _KINDS.get(title) in SWITCHES:
                        self._check_one_version(id, fields, source.name)
            if title == "BaseVoltage":
                bases.append(fields)
        values = [voltage(base.get("nominalVoltage")) or 0 for base in bases]
        if _are_volts(values):
            for base in bases:
                base["in_volts"] = "yes"
        if not used:
            self._passed_over.append(source.name)

    def finish(self) -> None:
        """Add what was read to the builder."""
        nodes_of: dict[str, list[str]] = defaultdict(list)
        for terminal in self._all("Terminal").values():
            owner = terminal.get("ConductingEquipment", "")
            if node := terminal.get("ConnectivityNode"):
                nodes_of[self._field(owner, "PowerTransformer") or owner].append(node)
        devices = {id: kind for id, f in self.objects.items() if (kind := _KINDS.get(f["class"]))}
        place_of, merged = self._place_nodes(devices, nodes_of)

        @cache
        def level(place: Place | None) -> Level | None:
            return place and self.builder.level(*merged.get(place, place), "CGMES")

        for id in self._all("VoltageLevel"):
            level(self._place(id))
        for id, kind in devices.items():
            container = self._field(id, "EquipmentContainer")
            home = self._place(container, id)
            places = [place_of.get(node) for node in nodes_of[id]]
            if kind in SWITCHES:  # both ends count in one level, wherever the far one lies
                one = home if home in places else next(filter(None, places), home)
                places = [one] * len(places)
            ends = zip(map(level, places), map(self.builder.node, nodes_of[id]), strict=True)
            in_bay = self._field(container, "class") == "Bay"
            bay = self._name(container) if in_bay else ""
            reactive = reactive_of(self._field(id, "bPerSection"), self._field(id, "x"))
            reactive = reactive if kind in ("shunt", "series") else ""
            wiring: list[End] = list(ends) or [(level(home), None)]
            self.builder.add(id, self._name(id), kind, wiring, bay, reactive)
        for id, nodes in nodes_of.items():
            if (title := self._other_classes.get(id, "?")) == "Ground":
                self.builder.grounds.update(map(self.builder.node, nodes))
            elif id not in devices and title != "Junction":
                self.builder.unknown[title].append(id)
        self._note_gaps()

    def _note_gaps(self) -> None:
        if self._passed_over:
            names = listing(self._passed_over, 3)
            message = Text("Not used, as they hold no equipment: {names}.", names=names)
            self.builder.findings.append(Finding("other_profiles", message))
        if lacking := sum(self._place_of_level(id)[2] is None for id in self._all("VoltageLevel")):
            message = Text(
                "{n} voltage levels have no base voltage. Add the boundary or common file.",
                n=lacking,
            )
            self.builder.findings.append(Finding("no_base_voltage", message))

    def _check_one_version(self, id: str, switch: dict[str, str], source: str) -> None:
        if (first := switch.setdefault("source", source)) != source:
            raise two_versions(id, first, source)

    def _place_nodes(
        self, devices: dict[str, Kind], nodes_of: dict[str, list[str]]
    ) -> tuple[dict[str, Place], dict[Place, Place]]:
        """Each node's level, and the levels that are really part of another."""
        place_of = {}
        for id, fields in self._all("ConnectivityNode").items():
            if place := self._place(fields.get("ConnectivityNodeContainer", "")):
                place_of[id] = place
        switches = [id for id, kind in devices.items() if kind in SWITCHES or kind == "busbar"]
        joined: DisjointSets[str] = DisjointSets()
        for id in switches:
            for node in nodes_of[id]:
                joined.join(nodes_of[id][0], node)
        # A node held by a station or a line lies where its switches do.
        homes = [(id, self._place(self._field(id, "EquipmentContainer"), id)) for id in switches]
        known = {joined.find(nodes_of[id][0]): home for id, home in homes if home and nodes_of[id]}
        for id, home in homes:
            for node in nodes_of[id]:
                if node not in place_of and (place := home or known.get(joined.find(node))):
                    place_of[node] = place

        # Some exporters give each node a level of its own. Switches join those into one yard,
        # which is called after its busiest node.
        sizes = Counter(place_of.values())
        uses = Counter(node for nodes in nodes_of.values() for node in nodes)
        merged: dict[Place, Place] = {}
        for group in joined.groups():
            if all(node in place_of and sizes[place_of[node]] == 1 for node in group):
                busiest = max(group, key=lambda node: (uses[node], node))
                merged |= {place_of[node]: place_of[busiest] for node in group}
        return place_of, merged

    def _place(self, container: str, device: str = "") -> Place | None:
        """The level that a container stands for. In a bare station, a device's voltage tells."""
        if self._field(container, "class") == "Bay":
            bay = self.objects[container]
            container = bay.get("VoltageLevel") or bay.get("Substation", "")
        match self._field(container, "class"):
            case "VoltageLevel":
                return self._place_of_level(container)
            case "Substation" if device:
                return None, self._station(container), self._kv(device) or self._only_kv(container)
        return None

    def _place_of_level(self, id: str) -> Place:
        return id, self._station(self._field(id, "Substation") or id), self._kv(id)

    def _only_kv(self, station: str) -> float | None:
        """The voltage of a station whose devices name just one."""
        if not self._voltages:
            for id, fields in self.objects.items():
                self._voltages[fields.get("EquipmentContainer", "")].add(self._kv(id))
        named = self._voltages[station] - {None}
        return named.pop() if len(named) == 1 else None

    def _kv(self, id: str) -> float | None:
        base = self._field(id, "BaseVoltage")
        value = voltage(self._field(base, "nominalVoltage"))
        in_volts = value and (value > _MOST_KV or self._field(base, "in_volts"))
        return value / 1000 if value and in_volts else value

    def _station(self, id: str) -> Station:
        return Station(id, self._name(id))

    def _name(self, id: str) -> str:
        return self._field(id, "name") or id

    def _field(self, id: str, name: str) -> str:
        return self.objects[id].get(name, "") if id in self.objects else ""

    def _all(self, name: str) -> dict[str, dict[str, str]]:
        return {id: fields for id, fields in self.objects.items() if fields["class"] == name}


def _are_volts(voltages: list[float]) -> bool:
    """Whether one file's base voltages are in volts. In volts, none would be below 100."""
    stated = set(voltages) - {0}
    if max(stated, default=0) > _MOST_KV:
        return min(stated) >= 100
    # Some grids have 440 kV or 660 kV, but beside others, such as 138 kV, that are no low voltage.
    return bool(stated & _LOW_VOLTS) and stated <= _LOW_VOLTS | _VOLTS_OR_KV


def _reference(text: str) -> str:
    return plain_id(text.rpartition("#")[2])


@cache
def _local_name(tag: object) -> str:
    """``Terminal.ConnectivityNode`` gives ``ConnectivityNode``, in any edition's namespace."""
    return str(tag).rpartition("}")[2].rpartition(".")[2].removeprefix("MemberOf_")
