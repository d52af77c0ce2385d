"""XIIDM, the XML format of PowSyBl.

lxml finds an attribute sooner if its name is given as bytes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.grid.devices import Device, Kind
from gridsift.grid.ledger import Level
from gridsift.grid.readers.builder import End, GridBuilder, Station, reactive_of, voltage
from gridsift.grid.readers.files import GridFile
from gridsift.grid.yard.disjoint_sets import DisjointSets

_SWITCHES: dict[str, Kind] = {
    "BREAKER": "breaker",
    "DISCONNECTOR": "disconnector",
    "LOAD_BREAK_SWITCH": "load_switch",
}
_INJECTIONS: dict[str, Kind] = {
    "busbarSection": "busbar",
    "generator": "generator",
    "battery": "generator",
    "load": "load",
    "shunt": "shunt",
    "shuntCompensator": "shunt",
    "staticVarCompensator": "shunt",
    "danglingLine": "line",
    "boundaryLine": "line",
    "vscConverterStation": "line",
    "lccConverterStation": "line",
    "voltageSourceConverter": "line",
    "lineCommutatedConverter": "line",
}
_BRANCHES: dict[str, Kind] = {
    "line": "line",
    "tieLine": "line",
    "twoWindingsTransformer": "transformer",
    "threeWindingsTransformer": "transformer",
}
_SIDES = [(b"voltageLevelId%d" % side, b"node%d" % side) for side in (1, 2, 3)]

_Nodes = dict[str | None, int | None]
"""One level's node numbers, as numbers of the whole grid."""


def read_xiidm(source: GridFile, builder: GridBuilder) -> None:
    """Add a file's levels and devices. Those of a bus-breaker level get no nodes."""
    levels: dict[str, tuple[Level, _Nodes]] = {}
    branches = []
    made_up: list[str] = []
    for tag, element in _members(source.elements("network")):
        get = element.get
        if tag == "voltageLevel":
            levels[get(b"id")] = _read_level(element, builder, source.name, made_up)
        elif sides := [(at, get(node)) for level, node in _SIDES if (at := get(level))]:
            branches.append((get(b"id", ""), _name(element), tag, sides))
    for id, name, tag, sides in branches:
        ends: list[End] = [(levels[at][0], levels[at][1][n]) for at, n in sides if at in levels]
        if tag in _BRANCHES:
            builder.add(id, name, _BRANCHES[tag], ends)
        else:
            builder.unknown[tag].append(name)
    if made_up:
        message = Text(
            "Switches that PowSyBl made up for disconnected terminals are read as wires ({n}): "
            "{names}.",
            n=len(made_up),
            names=listing(made_up, 3),
        )
        builder.findings.append(Finding("fictitious_switches", message))


def _members(elements: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """The elements and their tags, with substations and subnetworks opened."""
    for element in elements:
        if (tag := _tag(element)) in ("substation", "network"):
            yield from _members(element)
        elif tag not in ("extension", "property"):
            yield tag, element


def _read_level(
    element: Any, builder: GridBuilder, source: str, made_up: list[str]
) -> tuple[Level, _Nodes]:
    home = element.getparent() if _tag(element.getparent()) == "substation" else element
    station = Station(home.get(b"id", ""), _name(home))
    level = builder.level(element.get(b"id"), station, voltage(element.get(b"nominalV")), source)
    nodes: _Nodes = defaultdict(builder.new_node, {None: None})
    space = element.tag.removesuffix("voltageLevel")

    # RTE flags real bays as fictitious too, so the flag alone makes no switch a wire.
    switches, wires = [], list(element.iter(f"{space}internalConnection"))
    for switch in element.iter(f"{space}switch"):
        if (id := switch.get(b"id", "")).endswith("_SW_fict"):
            made_up.append(id)
            wires.append(switch)
        else:
            switches.append((id, switch))
    wired: DisjointSets[str] = DisjointSets()
    for wire in wires:
        wired.join(wire.get(b"node1"), wire.get(b"node2"))
    for key in list(wired):
        nodes[key] = nodes[wired.find(key)]

    for id, switch in switches:
        get = switch.get
        if (kind := _SWITCHES.get(get(b"kind"))) is None:
            raise InputError(
                "{file}, line {line}: a switch of the unknown kind '{kind}'. "
                "Export the model again.",
                file=source,
                line=switch.sourceline,
                kind=get(b"kind"),
            )
        first, second = nodes[get(b"node1")], nodes[get(b"node2")]
        ends = () if first is None or second is None else (first, second)
        builder.add_within(level, Device(id, get(b"name") or id, kind, ends))
    for child in [*element.iter(f"{space}busbarSection"), *element]:
        first, second = nodes[child.get(b"node") or child.get(b"node1")], nodes[child.get(b"node2")]
        ends_here = (() if first is None else (first,)) + (() if second is None else (second,))
        if kind := _INJECTIONS.get(tag := _tag(child)):
            reactive = reactive_of(_susceptance(child)) if kind == "shunt" else ""
            id = child.get(b"id", "")
            device = Device(id, child.get(b"name") or id, kind, ends_here, "", reactive)
            builder.add_within(level, device)
        elif tag == "ground":
            builder.grounds.update(ends_here)
        elif ends_here:
            builder.unknown[tag].append(_name(child))
    return level, nodes


def _susceptance(shunt: Any) -> str:
    stated = (part.get(b"bPerSection") or part.get(b"b") for part in shunt.iter())
    return next(filter(None, stated), "")


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _name(element: Any) -> str:
    return element.get(b"name") or element.get(b"id", "")
