"""What each cell does: it is a bay, a tie or a string, and belongs to one connected part."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import Literal

from msgspec import Struct, field

from gridsift.grid.yard.cells import Cell, Zone
from gridsift.grid.yard.disjoint_sets import DisjointSets

Busbars = frozenset[int]
_NONE: Busbars = frozenset()


class Bay(Struct, gc=False):
    """A way out of the yard. A spare one has no feeders.

    ``bypass`` is the busbars that it reaches beyond its breaker. ``form`` tells a bay that has a
    breaker to each of its busbars (``double``), one whose outlet it shares with another bay
    (``shorted``), and one that hangs from a tie (``tapped``).
    """

    cell: Cell
    busbars: Busbars
    feeders: str
    breakers: int
    bypass: Busbars = _NONE
    form: Literal["plain", "double", "shorted", "tapped"] = "plain"

    @property
    def kind(self) -> str:
        """The letter of its chief feeder."""
        return min(self.feeders, key="TLlGCS".index, default="")

    @property
    def serves(self) -> str:
        """The same, with a load taken for a line, as many lines are modelled."""
        return self.kind.replace("l", "L")


class Run(Struct, gc=False):
    """Breakers in series between busbars, with the feeders at each junction between them."""

    cell: Cell
    first: Busbars
    second: Busbars
    breakers: int
    junctions: tuple[str, ...] = ()

    @property
    def pairs(self) -> set[Busbars]:
        """The pairs of busbars that it can join."""
        return {frozenset((a, b)) for a in self.first for b in self.second if a != b}


class Part(Struct, gc=False):
    """A connected piece of a yard.

    ``ties`` join working busbars, by no breaker or by several. ``strings`` have feeders between
    their breakers, or room for them. ``meshes`` are the cells of no such form.
    """

    busbars: set[int] = field(default_factory=set)
    bypass_busbars: set[int] = field(default_factory=set)
    cells: list[Cell] = field(default_factory=list)
    bays: list[Bay] = field(default_factory=list)
    ties: list[Run] = field(default_factory=list)
    strings: list[Run] = field(default_factory=list)
    meshes: list[Cell] = field(default_factory=list)
    feeders: str = ""
    breakers: int = 0


def find_parts(cells: list[Cell]) -> tuple[list[Part], list[Cell]]:
    """The parts of a yard, and its loose cells, which join no feeder to anything.

    A disconnector that ends at nothing, such as a voltage transformer's, is in neither.
    """
    joined: DisjointSets[int] = DisjointSets()
    placed, units, loose, reaches = [], [], [], set()
    for cell in cells:
        busbars, feeders = _NONE, ""
        for zone in cell.zones:
            busbars |= zone.busbars
            feeders += zone.feeders
        if not busbars and ("T" in feeders or len(feeders) > 1):
            units.append(Part(cells=[cell], feeders=feeders, breakers=len(cell.breakers)))
        elif not busbars:
            loose.append(cell)
        elif feeders or len(busbars) > 1 or cell.breakers:
            placed.append((cell, busbars, feeders))
            reaches.add(busbars)
    for first, *others in reaches:
        for other in others:
            joined.join(first, other)
    parts: dict[int, Part] = defaultdict(Part)
    root = {busbars: joined.find(min(busbars)) for busbars in reaches}
    for cell, busbars, feeders in placed:
        part = parts[root[busbars]]
        part.busbars |= busbars
        part.cells.append(cell)
        part.feeders += feeders
        part.breakers += len(cell.breakers) or cell.selects_by_load_switch
        _add_cell(part, cell, feeders)
    return [*parts.values(), *units], loose


def settle_roles(part: Part) -> None:
    """Tell strings from ties and bays, and bypass busbars from working ones, by the whole part."""
    if len(part.busbars) > 1 or part.ties:
        _settle_strings(part)
        _settle_bypasses(part)


def ring_junctions(part: Part) -> list[Zone]:
    """The corners without a busbar object, if the part is one loop of breakers. Ask unsettled."""
    junctions = [feeders for run in part.ties for feeders in run.junctions]
    if not junctions or len(part.ties) != len(part.busbars):
        return []
    ends = Counter(end for run in part.ties for end in (run.first, run.second))
    fed = {bay.busbars for bay in part.bays if bay.feeders.strip("C")}
    if len(part.ties) == 2 and all(run.junctions for run in part.ties):
        # Two strings' busbars have no feeder, or only transformers.
        on_busbars = {bay.serves for bay in part.bays}
        if len(fed) < 2 or (len(junctions) > 2 and "L" not in on_busbars):
            return []
    is_ring = (
        ends == {frozenset([busbar]): 2 for busbar in part.busbars}
        and all(run.breakers for run in part.ties)
        and not any(bay.breakers and bay.feeders.strip("C") for bay in part.bays)
        and junctions.count("") + len(ends.keys() - fed) < 2
    )
    return [z for run in part.ties for z in run.cell.zones if not z.busbars] if is_ring else []


def _add_cell(part: Part, cell: Cell, feeders: str) -> None:
    zones, n_breakers = cell.zones, len(cell.breakers)
    touching = [place for place, zone in enumerate(zones) if zone.busbars]
    if len(touching) == 1:
        place = touching[0]
        root = zones[place]
        across = cell.breakers.count((place, place))  # a disconnector bridges these
        if len(zones) == 1 and not feeders and len(root.busbars) > 1:
            ends = combinations([frozenset([busbar]) for busbar in root.busbars], 2)
            part.ties += [Run(cell, first, second, across) for first, second in ends]
        else:
            own = (across if root.feeders else n_breakers) or int(cell.selects_by_load_switch)
            bypass = root.busbars if across else _NONE
            part.bays.append(Bay(cell, root.busbars, feeders, own, bypass))
        return

    beyond, carried = _fold(cell)
    spine = [place for place in beyond if beyond[place] or zones[place].busbars]
    n_breakers = sum(map(len, beyond.values())) // 2
    center = max(spine, key=lambda place: len(beyond[place]))
    is_star = len(beyond[center]) == n_breakers == len(spine) - 1 > 1 and all(
        place == center or zones[place].busbars for place in spine
    )
    is_path = len(touching) == 2 and all(len(beyond[p]) == 2 - (p in touching) for p in spine)

    def add_tapped(places: Iterable[int]) -> None:
        for place in filter(carried.__getitem__, places):
            zone = zones[place]
            own = int(not zone.feeders)
            part.bays.append(Bay(cell, zone.busbars, carried[place], own, _NONE, "tapped"))

    if is_star and _are_shorted(cell, beyond[center], center):
        feeder, bypass = min(carried[center], default=""), zones[center].busbars  # whose is lost
        for place in beyond[center]:
            part.bays.append(Bay(cell, zones[place].busbars, feeder, 1, bypass, "shorted"))
        add_tapped(beyond[center])
    elif is_star and not is_path:
        reached = _NONE.union(*(zones[place].busbars for place in beyond[center]))
        bypass = zones[center].busbars
        part.bays.append(Bay(cell, reached, carried[center], n_breakers, bypass, "double"))
    elif is_path:
        first, second = sorted(touching, key=lambda place: bool(carried[place]))
        junctions = tuple(carried[place] for place in spine if place not in touching)
        near, far = zones[first].busbars, zones[second].busbars
        if carried[second] and not carried[first] and not any(junctions):
            part.bays.append(Bay(cell, near, carried[second], n_breakers, far))
        else:
            part.ties.append(Run(cell, near, far, n_breakers, junctions))
            add_tapped(touching)
    else:
        part.meshes.append(cell)


def _fold(cell: Cell) -> tuple[dict[int, list[int]], list[str]]:
    """Fold each branch that reaches no busbar into the zone that it hangs from.

    Returns each zone's remaining neighbours, and all the feeders that it now carries.
    """
    beyond: dict[int, list[int]] = {place: [] for place in range(len(cell.zones))}
    for first, second in cell.breakers:
        if first != second:
            beyond[first].append(second)
            beyond[second].append(first)
    carried = [zone.feeders for zone in cell.zones]
    ends = list(beyond)
    for place in ends:
        if len(beyond[place]) == 1 and not cell.zones[place].busbars:
            parent = beyond[place].pop()
            beyond[parent].remove(place)
            carried[parent] += carried[place]
            ends.append(parent)
    return beyond, carried


def _are_shorted(cell: Cell, ends: list[int], center: int) -> bool:
    """Whether breakers that meet are bays whose outlets are joined, and serve no one feeder."""
    first, second, *others = (cell.zones[place].busbars for place in ends)
    feeders = cell.zones[center].feeders
    if len(feeders) < 2:
        return not feeders and first == second
    return bool(others or first & second) or feeders.count("L") + feeders.count("l") > 1


def _settle_strings(part: Part) -> None:
    """Runs of breakers are strings if they hold most of the feeders.

    Among more bays, two breakers with a feeder between them are a bay too, and without one a tie.
    """
    runs = [run for run in part.ties if run.breakers > 1]
    if not runs:
        return
    bays = [bay for bay in part.bays if bay.breakers and (bay.feeders or not part.feeders)]
    parallel = Counter(run.first | run.second for run in runs)
    places = sum(run.breakers - 1 for run in runs)
    if max(run.breakers for run in runs) > 2:
        are_strings = places >= len(bays)
    else:
        # A transformer often has two breakers, or feeds two sections, beside plainer lines.
        only_transformers = all(run.junctions == ("T",) for run in runs)
        lines = sum(bay.serves == "L" for bay in part.bays)
        selecting = sum(len(bay.busbars) > 1 for bay in bays)
        outvoted = places < len(bays) or places <= selecting or (only_transformers and lines > 1)
        are_strings = max(parallel.values()) > 1 and not outvoted
    part.ties = [run for run in part.ties if run.breakers < 2]
    for run in runs:
        fed = any(run.junctions)
        if are_strings and (fed or run.breakers > 2 or parallel[run.first | run.second] > 1):
            part.strings.append(run)
        elif run.breakers > 2:
            part.meshes.append(run.cell)
        elif fed:
            part.bays.append(
                Bay(run.cell, run.first | run.second, run.junctions[0], 2, form="double")
            )
        else:
            part.ties.append(run)


def _settle_bypasses(part: Part) -> None:
    """A bypass busbar is met on the feeder side of bays, and hardly has bays of its own."""
    own: Counter[int] = Counter()
    met: Counter[int] = Counter()
    for bay in part.bays:
        if bay.breakers or len(bay.busbars) > 1:
            own.update(bay.busbars)
        if bay.bypass:
            met.update(bay.bypass - bay.busbars)
    for string in part.strings:
        own.update(string.first | string.second)

    # Without its feeder, a bypassed bay looks like a tie. Only their number tells.
    def weight(busbars: Busbars) -> tuple[int, ...]:
        direct = sum(bay.busbars == busbars for bay in part.bays)
        tied = sum(busbars in (tie.first, tie.second) for tie in part.ties)
        return sum(own[b] - met[b] for b in busbars), len(busbars), -tied, direct, min(busbars)

    parallel = Counter(frozenset((tie.first, tie.second)) for tie in part.ties if tie.breakers)
    repeated = [sorted(ends, key=weight) for ends, n in parallel.items() if n > 1 and len(ends) > 1]
    for _, near in repeated:
        own.update(near if len(near) > 1 else ())
    for far, near in repeated:
        twin_couplers = parallel[frozenset((far, near))] == 2 and len(near) == 1
        if not twin_couplers and not any(own[busbar] for busbar in far):
            met.update(far - near)

    bypass = {busbar for busbar, number in met.items() if number > 2 * own[busbar]}
    breaker_fed = {b for tie in part.ties if tie.breakers for b in tie.first | tie.second}
    if met.total() == 1 and not bypass & breaker_fed:  # one disconnector makes no bypass
        bypass = set()
    further = (tie.first | tie.second for tie in part.ties if not tie.breakers)
    bypass |= {b for ends in further if ends & bypass for b in ends if not own[b]}
    if bypass == part.busbars:
        bypass = set()
    for bay in part.bays:
        stray = bay.bypass and not bay.bypass & (bypass | bay.busbars)
        if stray and bay.cell.selects_by_load_switch:
            bay.busbars, bay.bypass = bay.busbars | bay.bypass, _NONE
        elif stray:  # a feeder tapped off a tie
            part.ties.append(Run(bay.cell, bay.busbars, bay.bypass, bay.breakers))
            bay.busbars, bay.breakers, bay.bypass, bay.form = bay.bypass, 0, _NONE, "tapped"
        bay.bypass &= bypass | bay.busbars
    if bypass:
        part.busbars -= bypass
        part.bypass_busbars = bypass
        fed_from = set()
        for tie in part.ties:
            tie.first, tie.second = tie.first - bypass, tie.second - bypass
            if tie.breakers and bool(tie.first) != bool(tie.second):
                if (near := tie.first | tie.second) in fed_from:  # one is the bypass breaker
                    part.bays.append(Bay(tie.cell, near, "", 1, frozenset(bypass)))
                fed_from.add(near)
        for bay in part.bays:
            bay.busbars -= bypass
