"""A yard's outline: what most of its bays and ties have in common.

Each question is settled by the majority of the bays, so one odd bay changes no outline. It is
left over, as a deviation.
"""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from gridsift.grid.devices import SWITCHES, Yard
from gridsift.grid.yard.cells import Cell, Cells, Zone, find_cells
from gridsift.grid.yard.roles import Busbars, Part, find_parts, ring_junctions, settle_roles


class YardOutline(NamedTuple):
    """The most fundamental come first. `FEATURES` names each, and caps it."""

    selectable_busbars: int = 0
    string_breakers: int = 0
    busbars: int = 0
    transformer_units: int = 0
    line_units: int = 0
    ring: int = 0
    bridge_breakers: int = 0
    outer_bridge: int = 0
    busbar_pairs: int = 0
    shared_busbar: int = 0
    bypass_busbars: int = 0
    section_breakers: int = 0
    section_disconnectors: int = 0
    no_breaker: int = 0


class System(Struct, gc=False):
    """What has one scheme: a connected part, or untied single busbars, or units side by side.

    ``groups`` are the sets of busbars that its bays select among.
    """

    part: Part
    outline: YardOutline
    groups: list[Busbars] = []


class Structure(Struct, gc=False):
    """A yard's largest system, those that are not connected to it, and its loose cells."""

    cells: Cells
    main: System
    others: list[System]
    loose: list[Cell]

    def loose_devices(self) -> list[int]:
        """What is connected to nothing. So is a switch with both its ends on one node."""
        found = {place for cell in self.loose for place in self.cells.devices(cell)}
        return [
            place
            for place, (kind, nodes) in enumerate(self.cells.yard)
            if place in found
            or not nodes
            or (len(nodes) == 2 and kind in SWITCHES and nodes[0] == nodes[1])
        ]


def find_structure(yard: Yard) -> Structure:
    cells = find_cells(yard)
    parts, loose = find_parts(cells.cells)
    if junctions := [zone for part in parts if part.ties for zone in ring_junctions(part)]:
        cells = find_cells(yard, [_corner(cells, zone) for zone in junctions])
        parts, loose = find_parts(cells.cells)
    marked = {node for kind, nodes in yard if kind == "busbar" for node in nodes}
    systems, singles, units = [], [], []
    for part in parts:
        settle_roles(part)
        if not part.busbars or _is_generator_unit(part, marked):
            units.append(part)
        else:
            system = _system(part)
            systems.append(system)
            if not (part.ties or part.strings or part.bypass_busbars or system.groups):
                singles.append(systems.pop())
    if singles and all(_is_line_unit(system.part) for system in singles):
        units += [system.part for system in singles]
    elif len(singles) > 1:
        together = _together([system.part for system in singles])
        systems.append(System(together, _plain_outline(together)))
    else:
        systems += singles
    largest = max((len(part.busbars) for part in parts), default=0)
    # Untied busbars count one by one: they make no larger yard than a tied one.
    systems.sort(key=lambda s: (_size(s.part, largest), s.outline), reverse=True)
    if systems:  # beside busbars, a winding by itself has lost its bay
        loose += [unit.cells[0] for unit in units if unit.feeders == "T" and not unit.breakers]
        units = [unit for unit in units if unit.feeders != "T" or unit.breakers]
    if units or not systems:
        fed = [unit.feeders for unit in units if "T" in unit.feeders]
        outline = YardOutline(transformer_units=len(fed), line_units=sum("L" in f for f in fed))
        systems.append(System(_together(units), outline))
    return Structure(cells, systems[0], systems[1:], loose)


def _size(part: Part, largest: int) -> tuple[int, ...]:
    tied = bool(part.ties or part.strings or part.bypass_busbars)
    busbars = len(part.busbars) + len(part.bypass_busbars)
    return busbars if tied else min(busbars, largest, 2), part.breakers, len(part.feeders)


def _corner(cells: Cells, zone: Zone) -> int:
    """The node of a junction where its ways meet, or else where its feeder is."""

    def ways(node: int) -> tuple[int, int]:
        here = cells.at[node]
        return sum(cells.yard[place][0] in SWITCHES for place in here), len(here)

    return max(zone.nodes, key=ways)


def _together(parts: list[Part]) -> Part:
    whole = Part()
    for part in parts:
        whole.busbars |= part.busbars
        whole.cells += part.cells
        whole.bays += part.bays
        whole.meshes += part.meshes
        whole.feeders += part.feeders
        whole.breakers += part.breakers
    return whole


def _is_line_unit(part: Part) -> bool:
    """Some models have a busbar object between a line and its transformer."""
    return len(part.bays) == 2 and part.breakers < 2 and {"L", "T"} <= set(part.feeders)


def _is_generator_unit(part: Part, marked: set[int]) -> bool:
    """Generators that share a transformer meet at a node, which is no busbar."""
    n_busbars = len(part.busbars) + len(part.bypass_busbars)
    if n_busbars > 1 or "G" not in part.feeders or "L" in part.feeders:
        return False
    bare = any(bay.serves == "T" and not bay.breakers for bay in part.bays)
    return bare and marked.isdisjoint(part.busbars)


def _plain_outline(part: Part) -> YardOutline:
    return YardOutline(
        selectable_busbars=1,
        busbars=len(part.busbars),
        bypass_busbars=len(part.bypass_busbars),
        no_breaker=not part.breakers,
    )


def _system(part: Part) -> System:
    outline = _plain_outline(part)
    if part.strings:
        return System(part, outline._replace(string_breakers=_string_length(part)))
    if len(part.busbars) < 2:
        return System(part, outline)
    if groups := _groups(part):
        width, covered = max(map(len, groups)), set().union(*groups)
        pairs = len(groups) if width == 2 else 0
        shared = pairs == 2 and len(covered) == 3
        outline = outline._replace(
            selectable_busbars=width, busbar_pairs=pairs, shared_busbar=shared
        )
        return System(part, outline, groups)
    if part.bypass_busbars:
        return System(part, outline)
    by_breaker = {pair for tie in part.ties if tie.breakers for pair in tie.pairs}
    by_disconnector = {pair for tie in part.ties for pair in tie.pairs} - by_breaker
    if not by_breaker:
        return System(part, outline._replace(section_disconnectors=len(by_disconnector)))
    outline = outline._replace(section_breakers=len(by_breaker))
    if _is_ring(part, by_breaker, by_disconnector):
        return System(part, outline._replace(ring=1))
    if len(by_breaker) == len(part.busbars) - 1 < 3 and (side := _bridge_side(part)):
        outline = outline._replace(bridge_breakers=len(by_breaker), outer_bridge=side == "T")
    return System(part, outline)


def _string_length(part: Part) -> int:
    """Incomplete strings are common, so one whole string of three is enough.

    A longer kind must be more than half as many as the next shorter.
    """
    counts = Counter(string.breakers for string in part.strings)
    longer = [n for n in counts if n > 3 and 2 * counts[n] > counts[n - 1] + counts[3] * (n > 4)]
    return max(longer, default=min(max(counts), 3))


def _groups(part: Part) -> list[Busbars]:
    """The sets of busbars that bays select among, if at least half of the bays do."""
    bays = [b for b in part.bays if b.form != "double" and (b.feeders or not part.feeders)]
    bays = bays or [bay for bay in part.bays if bay.form != "double"]
    selecting = sum(len(bay.busbars) > 1 for bay in bays)
    # A feeder without a breaker says less: it may be an equivalent, put on any one busbar.
    fixed = sum(1 if bay.breakers else 0.5 for bay in bays if len(bay.busbars) == 1)
    if not selecting or selecting < fixed:
        return []
    wide = 2 * sum(len(bay.busbars) > 2 for bay in bays) >= selecting
    counts = Counter(b.busbars for b in part.bays if b.form != "double" and len(b.busbars) > 1)

    def weight(group: Busbars) -> tuple[int, ...]:
        couplers = sum(tie.breakers for tie in part.ties if group in tie.pairs)
        return counts[group], couplers, sum(len(bay.busbars & group) for bay in part.bays)

    candidates = [group for group in counts if (len(group) > 2) == wide]
    if len(candidates) > 1:
        candidates.sort(key=weight, reverse=True)
    # A group that adds no busbar is an odd bay's, which reaches across two others.
    groups = list(candidates)
    for group in reversed(candidates):
        if group <= set().union(*(other for other in groups if other != group)):
            groups.remove(group)
    return groups if wide else _with_idle_pairs(part, groups, counts)


def _with_idle_pairs(part: Part, groups: list[Busbars], counts: Counter[Busbars]) -> list[Busbars]:
    """Two further sections that continue a pair are a pair too, though no bay selects them.

    One bay that selects between a section and its continuation is then odd, and makes no pair.
    """
    tied = {pair for tie in part.ties for pair in tie.pairs}
    coupled = {pair for tie in part.ties if tie.breakers for pair in tie.pairs}
    pending = list(groups)
    while pending:
        if (group := pending.pop(0)) not in groups:
            continue
        odd = [g for g in groups if g != group and counts[g] == 1 and g & group]
        free = part.busbars.difference(*(g for g in groups if g not in odd))
        near, far = ({b for b in free if frozenset((b, end)) in tied} for end in group)
        both = [frozenset((a, b)) for a in near for b in far if a != b]
        # One section tie may be missing, where the two have their coupler.
        idle = free.difference(*odd)
        one = [pair for pair in coupled if pair <= idle and pair & (near | far)]
        for pair in sorted(both or one, key=sorted)[:1]:
            displaced = [g for g in odd if g & pair]
            if len(displaced) < 2:
                groups = [*(g for g in groups if g not in displaced), pair]
                pending.append(pair)
    return groups


def _is_ring(part: Part, by_breaker: set[Busbars], by_disconnector: set[Busbars]) -> bool:
    """One loop of ties, whose corners' feeders have no breaker. Shunts have theirs."""
    ends = Counter(busbar for pair in by_breaker | by_disconnector for busbar in pair)
    if ends != dict.fromkeys(part.busbars, 2) or len(by_disconnector) > (len(by_breaker) > 2):
        return False
    own = [bay.breakers > 0 for bay in part.bays if bay.feeders.strip("C") or not part.feeders]
    return not any(own) or (sum(own) == 1 and len(own) >= len(part.busbars))


def _bridge_side(part: Part) -> str:
    """In a bridge, which kind of feeder has the breakers: ``L`` or ``T``.

    Each corner has at most a line and a transformer, and the other kind has no breakers.
    """
    fed = [bay for bay in part.bays if bay.feeders]
    places = {(bay.busbars, bay.serves) for bay in fed if len(bay.busbars) == 1}
    kinds = {(bay.serves, bay.breakers > 0) for bay in fed}
    if not len(part.busbars) < len(places) == len(fed):
        return ""
    if kinds == {("L", True), ("T", False)}:
        return "L"
    # With loads for all its lines, it would be a plain low-voltage board.
    return "T" if kinds == {("L", False), ("T", True)} and "L" in part.feeders else ""
