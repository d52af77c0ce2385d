"""CIM/E in its two vocabularies: the state estimator's dump, and the model export.

The dump connects devices by ``nd``; its ``node`` is the solver's. The export connects by ``node``.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.files.text import decode
from gridsift.grid.devices import BREAKERS, FEEDERS, SWITCHES, Device, Kind, Reactive
from gridsift.grid.ledger import Level
from gridsift.grid.readers.builder import End, GridBuilder, Station, voltage
from gridsift.grid.readers.e_language import ETable, read_tables
from gridsift.grid.readers.files import GridFile

# Switches and busbars come first in both: they settle the level of the nodes that others share.
_DUMP: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "bus": ("busbar", ("nd",)),
    "breaker": ("breaker", ("i_nd", "j_nd")),
    "disconnector": ("disconnector", ("i_nd", "j_nd")),
    "load": ("load", ("nd",)),
    "compensator_p": ("shunt", ("nd",)),
    "compensator_s": ("series", ("i_nd", "j_nd")),
    "unit": ("generator", ("nd",)),
    "converter": ("line", ("n_acnode",)),
    "transformer": ("transformer", ("i_nd", "k_nd", "j_nd")),
    "acline": ("line", ("i_nd", "j_nd")),
}
_EXPORT: dict[str, Kind] = {
    "busbarsection": "busbar",
    "breaker": "breaker",
    "loadbreakswitch": "load_switch",
    "fuse": "fuse",
    "disconnector": "disconnector",
    "grounddisconnector": "earthing_switch",
    "synchronousmachine": "generator",
    "load": "load",
    "energyconsumer": "load",
    "enddevice": "load",
    "shuntcompensator": "shunt",
    "staticvarcompensator": "shunt",
    "seriescompensator": "series",
    "aclinedot": "line",
    "aclineend": "line",
    "transformerwinding": "transformer",
}
_USUAL_TABLES: dict[Kind, tuple[str, str]] = {
    "busbar": ("Bus", "BusbarSection"),
    "breaker": ("Breaker", "Breaker"),
    "disconnector": ("Disconnector", "Disconnector"),
    "line": ("ACline", "ACLineDot"),
    "transformer": ("Transformer", "TransformerWinding"),
    "load": ("Load", "Load"),
    "generator": ("Unit", "SynchronousMachine"),
    "shunt": ("Compensator_P", "ShuntCompensator"),
}
"""What a whole file has, if only as an empty table: in a dump, and in an export."""
_OWNERS = {"line": "aclinesegment", "transformer": "powertransformer"}
_NAMED = ("substation", "voltagelevel", "basevoltage", "bay", *_OWNERS.values())
_WIRING = ("nd", "i_nd", "j_nd", "k_nd", "i_node", "j_node", "n_acnode")
_COLUMNS = {
    *("name", "mrid", "uri", "nomkv", "volt", "i_vol", "k_vol", "j_vol"),
    *_WIRING,
    *_NAMED,
}
_NOTHING = ("", "-1", "0")
_PLACE_COLUMNS = ("substation", "voltagelevel", "basevoltage")
_KV = re.compile(r"(?i)(?:^|[/.])(\d+(?:\.\d+)?)\s*kV")
_NOMINAL_KV = (6, 10, 20, 35, 66, 110, 220, 330, 500, 750, 1000)

Record = dict[str, str]


class CimeModel:
    """A dump is whole in one file. The tables of an export may be spread over several."""

    def __init__(self, builder: GridBuilder, encoding: str | None) -> None:
        self.builder, self.encoding = builder, encoding
        self.export: list[ETable] = []

    def read(self, source: GridFile) -> None:
        text, _ = decode(source.whole(), self.encoding, source.name)
        known = {*_DUMP, *_EXPORT, *_NAMED, "e"}
        tables = list(read_tables(text, source.name, known, _COLUMNS, _WIRING))
        del text
        if not any(table.rows for table in tables):
            message = Text("Not used, as they hold no equipment: {names}.", names=source.name)
            self.builder.findings.append(Finding("other_profiles", message))
        if any({"nd", "i_nd"} & set(table.columns) for table in tables):
            _add_dump(tables, self.builder)
            self._check_whole(tables, Counter(), is_dump=True)
        else:
            self.export += tables

    def finish(self) -> None:
        """Add the export's tables to the builder."""
        if any(table.rows for table in self.export):
            export = _Export(self.export, self.builder)
            dangling = export.dangling_references()
            export.add_devices()
            self._check_whole(self.export, dangling, is_dump=False)
        self.export = []

    def _check_whole(self, tables: Sequence[ETable], dangling: Counter[str], is_dump: bool) -> None:
        """Report tables that were not read, and the signs of a file cut between two tables."""
        file, findings = tables[0].source, self.builder.findings
        known = {title: kind for title, (kind, _) in _DUMP.items()} if is_dump else _EXPORT
        for table in tables:
            if table.name not in known and table.rows and set(_WIRING) & set(table.columns):
                self.builder.unknown[table.name] += [r.get("name", "") for r in table.records()]
        present = {known.get(table.name) for table in tables}
        absent = {k: titles[not is_dump] for k, titles in _USUAL_TABLES.items() if k not in present}
        switchgear = [title for kind, title in absent.items() if kind not in FEEDERS]
        unclosed = absent and tables[-1].name != "e"
        if unclosed and not switchgear and (n := _open_bays(self.builder.devices)):
            message = Text(
                "{file} has no table {names}, and bays lead to nodes that hold no device ({n}). "
                "The file may be cut short: check that it is whole.",
                file=file,
                names=listing(absent.values()),
                n=n,
            )
            # Many a whole model has spare bays, and no generators or shunts.
            serious = bool(absent.keys() - {"generator", "shunt"})
            findings.append(Finding("absent_tables", message, serious=serious))
        elif unclosed or switchgear:
            message = Text(
                "{file} has no table {names}. Check that the file is whole.",
                file=file,
                names=listing(switchgear or absent.values()),
            )
            findings.append(Finding("absent_tables", message, serious=bool(switchgear)))
        if dangling:
            message = Text(
                "{file} has references that lead nowhere: {counts}. "
                "The file may be cut short: check that it is whole.",
                file=file,
                counts=listing((f"{title} {n}" for title, n in dangling.items()), quoted=False),
            )
            findings.append(Finding("dangling_references", message, serious=True))


def _open_bays(devices: Sequence[Device]) -> int:
    """How many breakers lead to nothing, directly or through one disconnector."""
    uses = Counter(n for d in devices if d.kind != "earthing_switch" for n in d.nodes)
    switches = [d for d in devices if d.kind in SWITCHES]
    dead = {node for d in switches if any(uses[n] == 1 for n in d.nodes) for node in d.nodes}
    ends = {node for node in dead if uses[node] < 3}
    return sum(d.kind in BREAKERS and not ends.isdisjoint(d.nodes) for d in switches)


def _add_dump(tables: Sequence[ETable], builder: GridBuilder) -> None:
    source = tables[0].source
    level_of: dict[str, Level] = {}
    no_node = _no_node(tables, ("i_nd", "j_nd"), lambda row: _station_and_kv(row.get("name", "")))

    @cache
    def level_at(station: str, kv: float | None) -> Level:
        return builder.level(None, Station(station, station), kv, source)

    numbers: dict[str, int] = defaultdict(builder.new_node)
    for title, (kind, columns) in _DUMP.items():
        needed = ["name", *(column for column in columns if column not in ("k_nd", "n_acnode"))]
        bases = [f"{column[0]}_vol" if kind == "transformer" else "volt" for column in columns]
        wanted = ["name", *columns, *bases]
        rows = chain(*(table.take(wanted) for table in _tables_of(tables, title, needed)))
        for name, *values in rows:
            station, named_kv = _station_and_kv(name)
            ends = []
            for node, base in zip(values, values[len(columns) :], strict=False):
                if base and not base.replace(".", "", 1).lstrip("-").isdigit():
                    raise InputError(
                        "{file}, table {table}: '{name}' has the voltage '{kv}'. "
                        "If its name holds a space, put the name in single quotes.",
                        file=source,
                        table=title,
                        name=name,
                        kv=base,
                    )
                kv, level = _nominal(base) or named_kv, level_of.get(node)
                if kind in SWITCHES or (level is None and kv and kind != "line"):
                    level = level_at(station, kv)
                if node not in no_node:
                    ends.append((level, numbers[node]))
                    if level:
                        level_of.setdefault(node, level)
            unwired: list[End] = [(level if kind != "line" else None, None)]
            builder.add(
                name, name.rpartition("/")[2], kind, ends or unwired, "", _reactive(kind, name)
            )


def _station_and_kv(name: str) -> tuple[str, float | None]:
    """Read a name such as ``Province.North.Province.North/330kV.3342``."""
    path, slash, rest = name.partition("/")
    kv = _KV.search(rest if slash else name)
    if not slash:
        path = name[: kv.start()] if kv else name.rpartition(".")[0]
    return _station(path), _nominal(kv[1]) if kv else None


@lru_cache(2**14)
def _station(path: str) -> str:
    parts = path.split(".")
    twice = (n for n in range(len(parts) // 2, 0, -1) if parts[-n:] == parts[-2 * n : -n])
    return ".".join(parts[: len(parts) - next(twice, 0)])


def _reactive(kind: Kind, name: str) -> Reactive:
    """The signs of ratings differ between systems. The names do not."""
    if kind not in ("shunt", "series"):
        return ""
    own = name.rpartition("/")[2]
    if "电容" in own or "串补" in own:
        return "capacitor"
    return "reactor" if re.search("电抗|[高低并串]抗", own) else ""


@lru_cache
def _nominal(base: str) -> float | None:
    """A base voltage lies up to a tenth above the nominal one: 242 kV stands for 220."""
    if not (base_kv := voltage(base)):
        return None
    return next((float(kv) for kv in _NOMINAL_KV if kv <= base_kv <= 1.101 * kv), base_kv)


class _Export:
    def __init__(self, tables: Sequence[ETable], builder: GridBuilder) -> None:
        self.tables, self.builder = tables, builder
        self.named = {
            title: {_id(row): row for t in _tables_of(tables, title, []) for row in t.records()}
            for title in _NAMED
        }
        self.levels: dict[str | tuple[str, str], Level] = {}
        self.level_of: dict[str, Level | None] = {}
        self.station_of: dict[Level | None, str] = {}
        # Some systems count nodes afresh in each station.
        self.nodes_in: dict[str | None, dict[str, int]] = defaultdict(
            lambda: defaultdict(builder.new_node)
        )
        self.rewired: list[str] = []
        self.no_node = _no_node(
            tables, ("i_node", "j_node"), lambda row: tuple(map(row.get, _PLACE_COLUMNS))
        )

    def add_devices(self) -> None:
        """Move the devices from the tables to the builder."""
        for id in self.named["voltagelevel"]:
            self._level(_reference(id), "", "")
        for title, kind in _EXPORT.items():
            if kind in _OWNERS:
                self._add_branches(title, kind)
                continue
            for id, name, _, bay, level, nodes in self._rows(title, kind):
                device = Device(id, name or id, kind, nodes, bay, _reactive(kind, name or id))
                self.builder.add_within(level, device)
        if self.rewired:
            message = Text(
                "Devices stand twice under one id with other nodes, and only their first row is "
                "read ({n}): {names}.",
                n=len(self.rewired),
                names=listing(self.rewired, 3),
            )
            self.builder.findings.append(Finding("repeated_ids", message, serious=True))

    def dangling_references(self) -> Counter[str]:
        """By class, how many objects are referred to and absent, or lack their ends."""
        absent: Counter[str] = Counter()
        for title, objects in self.named.items():
            wanted = {
                row[place]
                for table in self.tables
                if table.name in (*_EXPORT, "voltagelevel") and title in table.columns
                for place in [table.columns.index(title)]
                for row in table.rows
            }
            absent[title] = len(wanted - objects.keys() - {*_NOTHING})
            if title in _OWNERS.values() and objects and not wanted:
                absent[title] = len(objects)
        return +absent

    def _add_branches(self, title: str, kind: Kind) -> None:
        """A line or a transformer has a row for each of its ends."""
        names: dict[str, tuple[str, str]] = {}
        ends: dict[str, list[End]] = defaultdict(list)
        for own_id, name, owner, bay, level, nodes in self._rows(title, kind):
            id = own_id if owner in _NOTHING else owner
            names[id] = self._name(_OWNERS[kind], id) or name or id, bay
            ends[id].append((level, nodes[0] if nodes else None))
        for id, (name, bay) in names.items():
            self.builder.add(id, name, kind, ends.pop(id), bay)

    def _rows(
        self, title: str, kind: Kind
    ) -> Iterator[tuple[str, str, str, str, Level | None, tuple[int, ...]]]:
        """The id, name, owner, bay, level and nodes in each row of a class."""
        wiring = ["i_node", "j_node"] if kind in SWITCHES or kind == "series" else ["i_node"]
        columns = ["mrid", "uri", "name", _OWNERS.get(kind, ""), "bay", *_PLACE_COLUMNS, *wiring]
        tables = _tables_of(self.tables, title, wiring)
        seen: dict[str, tuple[str, ...]] = {}
        for number, row in enumerate(chain(*(table.take(columns) for table in tables)), start=1):
            mrid, uri, name, owner, bay, station, level_id, base = row[:8]
            wired = row[8:]
            id = mrid or uri or f"{title}-{number}"
            if (first := seen.setdefault(id, wired)) is not wired:  # neighbouring regions overlap
                if first != wired:
                    self.rewired.append(name or id)
                continue
            keys = [key for key in wired if key not in self.no_node]
            if level_id in _NOTHING:
                level = self._level_at(keys, station) or self._level("", station, base)
            else:
                level = self.levels.get(level_id) or self._level(level_id, station, base)
            for key in keys if level else ():
                self.level_of[key] = level
            nodes = (*map(self.nodes_in[self.station_of.get(level)].__getitem__, keys),)
            bay = "" if bay in _NOTHING else self._name("bay", bay) or bay
            yield id, name, owner, bay, level, nodes

    def _level_at(self, keys: list[str], station: str) -> Level | None:
        """The level that these nodes are known to lie in, unless it is another station's."""
        level = next(filter(None, map(self.level_of.get, keys)), None)
        return level if station in _NOTHING or station == self.station_of.get(level) else None

    def _level(self, id: str, station: str, base_id: str) -> Level | None:
        key = id or (station, base_id)
        if key not in self.levels:
            own = self.named["voltagelevel"].get(id, {}) if id else {}
            station = _reference(own.get("substation", "")) or _reference(station)
            if not (id or station):
                return None
            base_id = _reference(own.get("basevoltage", "")) or _reference(base_id)
            base = self.named["basevoltage"].get(base_id, {})
            named = _KV.search(base.get("name", "")) or _KV.search(own.get("name", ""))
            kv = voltage(named[1]) if named else _nominal(base.get("nomkv", ""))
            home = Station(station or id, self._name("substation", station) or station or id)
            self.levels[key] = self.builder.level(id, home, kv, "CIM/E")
            self.station_of[self.levels[key]] = home.id
        return self.levels[key]

    def _name(self, title: str, id: str) -> str:
        return self.named.get(title, {}).get(id, {}).get("name", "") if id else ""


def _no_node(
    tables: Sequence[ETable], ends: tuple[str, str], place: Callable[[Record], Hashable]
) -> Sequence[str]:
    """The values that stand for no node. 0 is a node if just one level's switches meet there."""
    places = set()
    for table in tables:
        if table.name in ("breaker", "disconnector") and set(ends) <= set(table.columns):
            first, second = map(table.columns.index, ends)
            for row in table.rows:
                if row[first] == row[second] == "0":
                    return _NOTHING
                if "0" in (row[first], row[second]):
                    places.add(place(dict(zip(table.columns, row, strict=True))))
    return _NOTHING[:2] if len(places) == 1 else _NOTHING


def _tables_of(tables: Sequence[ETable], title: str, needed: Sequence[str]) -> Iterator[ETable]:
    for table in tables:
        if table.name == title and table.rows:
            if absent := [column for column in needed if column not in table.columns]:
                raise InputError(
                    "{file}, table {table}: no column {names}. A node-breaker "
                    "model is needed: export it with its physical node numbers.",
                    file=table.source,
                    table=title,
                    names=listing(absent),
                )
            yield table


def _id(row: Record) -> str:
    return row.get("mrid") or row.get("uri", "")


def _reference(value: str) -> str:
    return "" if value in _NOTHING else value
