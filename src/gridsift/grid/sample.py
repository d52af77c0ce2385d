"""Generated yards as a CIM/E model export."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from random import Random

from gridsift.grid.devices import KINDS, Kind, Yard
from gridsift.grid.generator.plans import parse_cells
from gridsift.grid.generator.switchgear import build_yard
from gridsift.grid.generator.yards import generate_yards
from gridsift.grid.schemes import SCHEMES

NamedYard = tuple[str, float, Yard]
"""A station's name, a nominal voltage in kV, and the yard there."""

_TABLES: dict[Kind, str] = {
    "busbar": "BusbarSection",
    "breaker": "Breaker",
    "load_switch": "LoadBreakSwitch",
    "fuse": "Fuse",
    "disconnector": "Disconnector",
    "earthing_switch": "GroundDisconnector",
    "line": "ACLineDot",
    "transformer": "TransformerWinding",
    "generator": "SynchronousMachine",
    "load": "Load",
    "shunt": "ShuntCompensator",
    "series": "SeriesCompensator",
}
_TWO_ENDS = ("breaker", "load_switch", "fuse", "disconnector", "series")
_USUAL_KV = {
    500: ("breaker_and_half", "four_thirds", "double_breaker", "ring"),
    220: tuple(scheme for scheme in SCHEMES if "double_bus" in scheme or "triple" in scheme),
    35: ("single_bus", "separate_single_buses", "single_bus_sect_disconnector", "unit_no_busbar"),
}
# No built-in scheme: a double bus in two sections, with a bypass busbar.
_TO_TEACH = "a-b c-d a-c b-d ab-z cd-z {}*ab-z:L ab-z:T {}*cd-z:L cd-z:T"


def write_sample_grid(path: str | PathLike[str], seed: int = 0) -> None:
    """Write a small model with two yards of each built-in scheme.

    Four more, ``New1/330`` to ``New4/330``, have a scheme that is there to be taught.
    """
    levels: list[NamedYard] = []
    counts: Counter[int] = Counter()
    for scheme in SCHEMES:
        kv = next((kv for kv, schemes in _USUAL_KV.items() if scheme in schemes), 110)
        for yard in generate_yards(scheme, 2, seed + 1):  # the recogniser learned from seed 0
            counts[kv] += 1
            levels.append((f"Station{counts[kv]:02}", kv, yard))
    rng = Random(seed)
    for number in range(1, 5):
        cells = parse_cells(_TO_TEACH.format(number + 1, rng.randint(2, 4)))
        levels.append((f"New{number}", 330, build_yard(cells, rng, textbook=True)))
    write_cime(path, levels)


def write_cime(path: str | PathLike[str], levels: Iterable[NamedYard]) -> None:
    """Write yards as a model export in UTF-8. A level's id is ``<station>/<kV>``."""
    tables: dict[str, list[str]] = defaultdict(list)
    stations: dict[str, int] = {}
    voltages: dict[float, int] = {}
    first_node = n_devices = 1
    for name, kv, yard in levels:
        station = stations.setdefault(name, len(stations) + 1)
        base = voltages.setdefault(kv, len(voltages) + 1)
        level = f"'{name}/{kv:g}'"
        tables["VoltageLevel"].append(f"{level} {kv:g}kV {station} {base}")
        counts: Counter[Kind] = Counter()
        for kind, nodes in yard:
            counts[kind] += 1
            n_devices += 1
            ends = [*(str(first_node + node) for node in nodes), "NULL", "NULL"]
            wiring = " ".join(ends[: 2 if kind in _TWO_ENDS else 1])
            tables[_TABLES[kind]].append(f"{n_devices} {kind}{counts[kind]} {wiring} {level}")
        first_node += 1 + max((node for _, nodes in yard for node in nodes), default=0)
    tables["Substation"] = [f"{number} '{name}'" for name, number in stations.items()]
    tables["BaseVoltage"] = [f"{number} {kv:g}kV {kv:g}" for kv, number in voltages.items()]

    columns = {"BaseVoltage": " nomkV", "Substation": "", "VoltageLevel": " Substation BaseVoltage"}
    for kind in KINDS:
        columns[_TABLES[kind]] = f" I_node{' J_node' * (kind in _TWO_ENDS)} VoltageLevel"
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        file.write("<! Entity=Sample Code=UTF-8 type=simulated !>\n<E>\n")
        for title, more in columns.items():
            file.write(f"<{title}::Sample>\n@ Num mRID name{more}\n")
            file.writelines(f"# {n} {row}\n" for n, row in enumerate(tables[title], start=1))
            file.write(f"</{title}::Sample>\n")
        file.write("</E>\n")
