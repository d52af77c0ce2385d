"""One yard, written in each format that gridsift reads."""

from gridsift.grid.sample import write_cime

_CIM = {
    "busbar": "BusbarSection",
    "breaker": "Breaker",
    "disconnector": "Disconnector",
    "earthing_switch": "GroundDisconnector",
    "line": "ACLineSegment",
    "transformer": "PowerTransformer",
    "generator": "SynchronousMachine",
    "load": "EnergyConsumer",
    "shunt": "LinearShuntCompensator",
}
_DUMP = {
    "busbar": ("Bus", "nd"),
    "line": ("ACline", "I_nd J_nd"),
    "generator": ("Unit", "nd"),
    "transformer": ("Transformer", "I_nd K_nd J_nd"),
    "load": ("Load", "nd"),
    "shunt": ("Compensator_P", "nd"),
    "breaker": ("Breaker", "I_nd J_nd"),
    "disconnector": ("Disconnector", "I_nd J_nd"),
}


def export(path, yard, closed=True):
    write_cime(path, [("North", 220, yard)])


def dump(path, yard, closed=True):
    lines = ["<! Entity=x time='20240101_00:00:00' !>"]
    for kind, (title, columns) in _DUMP.items():
        volt = "I_Vol" if kind == "transformer" else "volt"
        lines += [f"<{title}::x type=全数>", f"@ id name {volt} off {columns} describe", "// 序号"]
        for n, (own, nodes) in enumerate(yard):
            if own == kind:
                ends = [*(str(node + 1) for node in nodes), "-1", "-1", "-1"][
                    : len(columns.split())
                ]
                name = f"某省.北站.某省.北站/220kV.{n}设备"
                lines.append(f"# {n} {name} 242 {int(closed)} {' '.join(ends)} 北站 {n}")
        lines.append(f"</{title}::x>")
    path.write_bytes("\n".join(lines).encode("gbk"))


def rdf(*objects):
    """Each object is its class, its id, and properties. One that starts with # is a reference."""
    text = ""
    for title, id, properties in objects:
        text += f'<cim:{title} rdf:ID="_{id}">'
        for name, value in properties.items():
            text += (
                f'<cim:X.{name} rdf:resource="#_{value[1:]}"/>'
                if value.startswith("#")
                else f"<cim:X.{name}>{value}</cim:X.{name}>"
            )
        text += f"</cim:{title}>\n"
    spaces = 'xmlns:cim="urn:cim#" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
    return f'<?xml version="1.0"?>\n<rdf:RDF {spaces}>\n{text}</rdf:RDF>\n'


def cgmes(path, yard, closed=True):
    objects = [
        ("Substation", "s", {"name": "North"}),
        ("BaseVoltage", "kv", {"nominalVoltage": "220"}),
        ("VoltageLevel", "level", {"Substation": "#s", "BaseVoltage": "#kv"}),
        ("Bay", "bay", {"name": "Bay 1", "VoltageLevel": "#level"}),
    ]
    for node in {node for _, nodes in yard for node in nodes}:
        objects.append(("ConnectivityNode", f"n{node}", {"ConnectivityNodeContainer": "#level"}))
    for n, (kind, nodes) in enumerate(yard):
        home = "#bay" if kind == "breaker" else "#level"
        objects.append((_CIM[kind], f"d{n}", {"EquipmentContainer": home, "open": str(not closed)}))
        for node in nodes:
            ends = {"ConductingEquipment": f"#d{n}", "ConnectivityNode": f"#n{node}"}
            objects.append(("Terminal", f"t{n}-{node}", ends))
    path.write_text(rdf(*objects), encoding="utf-8")


def xiidm(path, yard, closed=True):
    """Each feeder stands behind an internal connection."""
    inside = beside = outside = ""
    for n, (kind, nodes) in enumerate(yard):
        if kind in ("breaker", "disconnector"):
            ends = "".join(f' node{side}="{node}"' for side, node in enumerate(nodes, start=1))
            inside += f'<i:switch id="d{n}" kind="{kind.upper()}" open="{not closed}"{ends}/>\n'
        elif kind == "busbar":
            inside += f'<i:busbarSection id="d{n}" node="{nodes[0]}"/>\n'
        elif kind != "earthing_switch":
            far = 10_000 + n
            inside += f'<i:internalConnection node1="{nodes[0]}" node2="{far}"/>\n'
            if kind in ("line", "transformer"):
                tag = "line" if kind == "line" else "twoWindingsTransformer"
                outside += f'<i:{tag} id="d{n}" voltageLevelId2="level" node2="{far}"/>\n'
            else:
                beside += f'<i:{kind} id="d{n}" node="{far}"/>\n'
    path.write_text(
        '<i:network xmlns:i="http://www.powsybl.org/schema/iidm/1_12" id="x">\n'
        '<i:substation id="North"><i:voltageLevel id="level" nominalV="220.0">\n'
        f"<i:nodeBreakerTopology>{inside}</i:nodeBreakerTopology>{beside}"
        f"</i:voltageLevel></i:substation>{outside}</i:network>",
        encoding="utf-8",
    )


WRITERS = [export, dump, cgmes, xiidm]
