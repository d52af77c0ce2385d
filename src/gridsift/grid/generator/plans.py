"""How each built-in scheme is laid out, in the notation of cells (see ``yard.cells``)."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations, pairwise
from random import Random
from string import ascii_lowercase

from gridsift.grid.yard.cells import Cell, Zone

Plan = list[str]
_BYPASS, _SECOND_BYPASS = "z", "y"


def parse_cells(text: str) -> list[Cell]:
    """Read chains such as ``a-b 4*ab-:L``. A busbar's number is its letter's place."""
    cells = []
    for word in text.split():
        times, _, chain = word.rpartition("*")
        for _ in range(int(times or 1)):
            zones = []
            for zone in chain.split("-"):
                letters, _, feeders = zone.strip(".").partition(":")
                zones.append(Zone(frozenset(map(ascii_lowercase.index, letters)), feeders))
            cells.append(Cell(zones, list(pairwise(range(len(zones))))))
    return cells


def any_feeder(rng: Random) -> str:
    return rng.choice("LLLLLLTTTlllGC")


def _bays(rng: Random, busbars: str, fewest: int = 1) -> Plan:
    """Small yards are the most common, and the easiest to mistake."""
    number = fewest + int(rng.expovariate(1 / rng.choice([1, 2, 6])))
    return [f"{busbars}-:{any_feeder(rng)}" for _ in range(min(number, 24))]


def _tie(rng: Random, first: str, second: str, by_disconnector: float = 0) -> str:
    if rng.random() < by_disconnector:
        return first + second
    return f"{first}-.-{second}" if rng.random() < 0.08 else f"{first}-{second}"


def _single_bus(rng: Random, busbar: str = "a") -> Plan:
    """One busbar. Beside its first breaker, feeders often have none."""
    if rng.random() < 0.2:  # nearly a line-transformer unit
        forms = ["-:L", ":L", "-:T", ":T", "-:l", ":l", "-:G", ":G", "-.", ":C"]
        return [
            busbar + bay
            for bay in [rng.choice(["-:L", "-:T"]), *rng.choices(forms, k=rng.randint(1, 2))]
        ]
    first, *others = _bays(rng, busbar)
    bare = rng.choice([0, 0, 0.3, 0.7, 1])
    return [first, *(bay.replace("-", "") if rng.random() < bare else bay for bay in others)]


def _separate(rng: Random) -> Plan:
    busbars = "abcd"[: rng.choice([2, 2, 3, 4])]
    if rng.random() < 0.1:
        return _two_branches(rng, busbars[: len(busbars) // 2 * 2])
    return [bay for busbar in busbars for bay in _single_bus(rng, busbar)]


def _two_branches(rng: Random, busbars: str) -> Plan:
    """A medium-voltage board whose transformers each feed two sections."""
    pairs = zip(busbars[::2], busbars[1::2], strict=True)
    feeders = [f"{rng.randint(2, 8)}*{busbar}-:{rng.choice('llL')}" for busbar in busbars]
    return [*(f"{first}-:T-{second}" for first, second in pairs), *feeders]


def _nearly_a_bridge(rng: Random, busbars: str) -> Plan:
    """The bays of a bridge, with a change or two: small real yards are often this close."""
    line, transformer = rng.choice([("-", ""), ("", "-")] * 3 + [("-", "-"), ("", "")])
    lines, transformers = list(rng.choice(["LT"] * 6 + ["lT", "Ll", "LG", "GT"]))
    bays = [
        bay for b in busbars for bay in (f"{b}{line}:{lines}", f"{b}{transformer}:{transformers}")
    ]
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        bay = bays.pop(rng.randrange(len(bays)))
        switched = bay.replace("-", "") if "-" in bay else bay.replace(":", "-:")
        other = bay[:-1] + any_feeder(rng)
        bays += rng.choice([[bay, bay], [bay, other], [switched], [other], [], [bay, switched]])
    return bays


def _sectioned(rng: Random, breakers: bool) -> Plan:
    if breakers and rng.random() < 0.06:
        sections, ties = rng.choice(
            [("abcd", "b-c"), ("abcd", "b-c d-a"), ("abcdef", "b-c d-e f-a")]
        )
        return _two_branches(rng, sections) + ties.split()
    busbars = ascii_lowercase[: rng.choice([2, 2, 2, 2, 3, 3, 3, 4, 5, 6, 8])]
    mixed = rng.choice([0, 0, 0.6]) if breakers else 1
    pairs = list(pairwise(busbars))
    closed = len(busbars) > 2 and rng.random() < 0.2
    pairs += [(busbars[-1], "a")] if closed else []
    rng.shuffle(pairs)
    plan = [_tie(rng, *pairs[0], 1 - breakers), *(_tie(rng, *pair, mixed) for pair in pairs[1:])]

    if not closed and rng.random() < 0.08:  # a low-voltage board, its feeders lumped into loads
        return plan + [bay for b in busbars for bay in (f"{b}-:T", f"{b}:{rng.choice('lllG')}")]
    if not closed and len(busbars) < 4 and rng.random() < 0.65:
        return plan + _nearly_a_bridge(rng, busbars)
    empty = rng.sample(busbars, rng.choice([0, 0, rng.randrange(len(busbars))]))
    section = _bays if closed or rng.random() < 0.6 else _single_bus
    bays = [bay for busbar in busbars if busbar not in empty for bay in section(rng, busbar)]
    if len(bays) > 3 and rng.random() < 0.2:  # a feeder that two sections share
        forms = ["{}{}-:T", "{}{}-:l", "{}-:T-{}", "{}-:l-{}"]
        number = rng.randint(1, min(len(bays) // 4, 3))
        for form in rng.choices(forms + ["{}-:L-:L-{}"] * (number == 1), k=number):
            bays.append(form.format(*rng.choice(pairs)))
    return plan + bays


def _along(before: str, after: str) -> list[tuple[str, str]]:
    """The busbars that are sectionalised between two neighbouring groups."""
    return [(a, b) for a, b in zip(before, after, strict=True) if a != b]


def _selecting(rng: Random, groups: Sequence[str]) -> Plan:
    """Groups of busbars in a row. The bays of each select among its busbars."""
    by_disconnector, coupled = rng.choice([0, 0, 0.5, 1]), rng.choice([1, 1, 1, 1, 0.5, 0])
    plan = []
    for group in groups:
        plan += _bays(rng, group, fewest=2 if len(groups) == 1 else rng.randint(1, 3))
        if len(group) > 2 and rng.random() < 0.4:
            plan.append(f"{group[:-1]}-{group[1:]}")
        else:
            pairs = [pair for pair in combinations(group, 2) if rng.random() < coupled]
            plan += [_tie(rng, *pair, 0.05) for pair in pairs * rng.choice([1] * 9 + [2])]
    for before, after in pairwise(groups):
        ties = _along(before, after)
        if len(ties) > 1 and rng.random() < 0.1:
            ties.pop()
        plan += [_tie(rng, *tie, by_disconnector) for tie in ties]
    return plan


def _with_variants(rng: Random, base: Callable[[Random], Plan]) -> Plan:
    """A double bus may have disconnectors across its breakers, or double-breaker transformers."""
    plan, variant = base(rng), rng.random()
    if variant < 0.08:
        kinds = rng.choice(["L", "T", "LT", "LTlGC"])
        bays = [j for j, cell in enumerate(plan) if cell[2:4] == "-:" and cell[-1] in kinds]
        for j in bays:
            plan[j] = plan[j].replace("-:", f"-{plan[j][:2]}:")
    elif variant < 0.16:
        plan += ["a-:T-b"] * rng.randint(1, 2)
    return plan


def _single_sectioned(rng: Random) -> Plan:
    plan = _selecting(rng, ["ab", "ac"])
    if len(plan) > 6 and rng.random() < 0.1:  # a bay that selects between the two sections
        plan.append(f"bc-:{any_feeder(rng)}")
    return plan


def _double_sectioned(rng: Random) -> Plan:
    plan = _selecting(rng, ["ab", "cd"])
    if len(plan) > 8 and rng.random() < 0.15:  # a bay or a coupler that reaches across
        plan.append(rng.choice(["ad-:L", "bc-:T", "ab-cd", "ac-bd"]))
    return plan


def _multi_sectioned(rng: Random) -> Plan:
    rows = ["ab cd ef"] * 5 + ["ab cd ef gh"] * 2 + ["ab cd ef gh ij", "ab cd ed", "ab ac ad"]
    groups = rng.choice(rows).split()
    plan = _selecting(rng, groups)
    if "cd ef" in " ".join(groups) and rng.random() < 0.15:  # a pair that has no bays yet
        unused = f"{rng.choice(groups)}-:"
        return [cell for cell in plan if not cell.startswith(unused)]
    return plan


def _triple(rng: Random) -> Plan:
    groups = rng.choice(["abc"] * 4 + ["abcd", "abc def", "abc def", "abc abd", "abc def ghi"])
    plan = _selecting(rng, groups.split())
    if len(plan) > 6 and rng.random() < 0.3:
        plan += [f"{pair}-:L" for pair in rng.sample(["ab", "ac", "bc"], rng.randint(1, 2))]
    return plan


def _bypassed(rng: Random, base: Callable[[Random], Plan]) -> Plan:
    """Add a bypass busbar, which often only some bays reach, and a way to feed it."""
    plan = base(rng)
    bays = [j for j, cell in enumerate(plan) if cell.count("-") == 1 and "-:" in cell]
    reaching = len(bays) if rng.random() < 0.4 else rng.randint(min(2, len(bays)), len(bays))
    groups = sorted({plan[j].partition("-")[0] for j in bays})
    split = len(groups) > 1 and rng.random() < 0.2
    for j in rng.sample(bays, reaching):
        own = _SECOND_BYPASS if split and plan[j].startswith(groups[-1]) else _BYPASS
        plan[j] = plan[j].replace("-:", f"-{own}:")
    if any(_SECOND_BYPASS in cell for cell in plan):
        plan.append(rng.choice([_BYPASS + _SECOND_BYPASS, f"{groups[-1]}-{_SECOND_BYPASS}"]))
    way = rng.random()
    if way < 0.3 and "a-b" in plan:  # the coupler or the section breaker doubles for it
        doubling = ["ab-bz"] * 2 if "ab" in groups else ["az-bz", "a-bz"]
        plan[plan.index("a-b")] = rng.choice([*doubling, "a-b az"])
    elif way < 0.95:
        plan.append(f"{groups[0]}-{_BYPASS}")
    return plan + ([f"{_BYPASS}:T"] if rng.random() < 0.1 else [])


def _sections_with_breakers(rng: Random) -> Plan:
    busbars = "abcdef"[: rng.choice([2, 2, 2, 2, 2, 3, 3, 4, 4, 5, 6])]
    ties = [_tie(rng, *pair, 0.1) for pair in pairwise(busbars)]
    return ties + [bay for busbar in busbars for bay in _bays(rng, busbar)]


def _strings(rng: Random, length: int) -> Plan:
    """Strings of ``length`` breakers. At least one is whole, and the others often are not."""
    number = rng.choice([2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 11])
    if length == 3 and rng.random() < 0.04:  # the first stage of building
        return [
            f"a-:{any_feeder(rng)}-:{any_feeder(rng)}-b",
            *rng.sample(["a:T", "b-:C"], rng.randint(0, 1)),
        ]
    whole = rng.choice([1, 0.7, 0.4, 0.1]) if length > 2 else 1
    lengths = [length if rng.random() < whole else rng.randrange(2, length) for _ in range(number)]
    certain = 1 + number // 3 if length > 3 else 1
    lengths[:certain] = [length] * certain
    if length == 3 and lengths.count(3) > 3 and rng.random() < 0.1:
        lengths[-1] = 4
    ends = ["ab"] * len(lengths)
    plan = []
    if number > 3 and rng.random() < 0.25:
        groups = rng.choice(["ab cd", "ab cd", "ab ad", "ab cd ed", "ab cd ef"]).split()
        ends = [groups[j % len(groups)] for j in range(number)]
        plan += [_tie(rng, *tie, 0.3) for pair in pairwise(groups) for tie in _along(*pair)]
    for pair, breakers in zip(ends, lengths, strict=True):
        first, second = list(pair)
        plan.append(
            "-".join([first, *(f":{any_feeder(rng)}" for _ in range(breakers - 1)), second])
        )
    if rng.random() < 0.4:
        forms = ["a:T", "b:T", "a:C", "b:C", "a-:T", "b-:L", "a-:C", "b-:C", "ab-:T", "a-b", "a:l"]
        most = min(4, sum(lengths) - len(lengths))
        plan += rng.choices([*forms, "a-:L-:T"], k=rng.randint(1, most))
    return plan


def _ring(rng: Random) -> Plan:
    corners = ascii_lowercase[: rng.choice([3, 3, 4, 4, 4, 5, 5, 6, 6, 8])]
    plan = [f"{first}-{second}" for first, second in pairwise(corners + "a")]
    feeders = [f"{corner}:{rng.choice('LLLTTlG')}" for corner in corners]
    oddity = rng.random()
    if oddity < 0.15:
        feeders[0] = "a"
    elif oddity < 0.3:
        feeders.append(f"a:{any_feeder(rng)}")
    elif oddity < 0.45:
        feeders.append(rng.choice(["a-:C", "a-.", "a-."]))
    return plan + feeders


def _bridge(rng: Random, inner: bool, corners: str) -> Plan:
    lines, transformers = list(corners), list(corners)
    if len(corners) > 2:
        (lines if rng.random() < 0.75 else transformers).remove("b")
    elif rng.random() < 0.1:  # the first stage of building
        rng.choice([lines, transformers]).pop()
    line, transformer = ("-", "") if inner else ("", "-")
    plan = [f"{first}-{second}" for first, second in pairwise(corners)]
    plan += [f"{corner}{transformer}:T" for corner in transformers]
    # With loads for both its lines, an outer bridge would be a plain low-voltage board.
    kinds = [rng.choice("LLLl" if inner or number else "L") for number in range(len(lines))]
    return plan + [f"{corner}{line}:{kind}" for corner, kind in zip(lines, kinds, strict=True)]


def _units(rng: Random, forms: Sequence[str]) -> Plan:
    forms = rng.sample(forms, rng.choice([1, 1, 2]))
    number = rng.choice([1, 1, 2, 2, 2, 3, 4, 6])
    return [rng.choice(forms).replace("a", busbar) for busbar in ascii_lowercase[:number]]


def _line_units(rng: Random) -> Plan:
    if rng.random() < 0.25:  # some models give each chain a busbar object
        return _units(rng, ["a-:L a:T", "a:L a-:T", "a:L a:T"])
    return _units(rng, [":L-:T"] * 6 + [":LT", ":LT", ":LC-:T", ":L-:Tl"])


def _generator_units(rng: Random) -> Plan:
    if rng.random() < 0.1:  # generators that share a transformer; their node is given no object
        return ["a:T", *["a-:G"] * rng.randint(2, 4)]
    return _units(rng, _UNITS)


_UNITS = [":T-:G", ":T-:l", ":T-.", ":T-:Gl", ":Tl-:G", ":T-:C", ":GT", ":GTl", ":Tl", ":T"]

PLANS: dict[str, Callable[[Random], Plan]] = {
    "single_bus": _single_bus,
    "single_bus_sect": partial(_sectioned, breakers=True),
    "single_bus_sect_disconnector": partial(_sectioned, breakers=False),
    "separate_single_buses": _separate,
    "single_bus_bypass": partial(_bypassed, base=lambda rng: _bays(rng, "a", 2)),
    "single_bus_sect_bypass": partial(_bypassed, base=_sections_with_breakers),
    "double_bus": partial(_with_variants, base=partial(_selecting, groups=["ab"])),
    "double_bus_single_sect": partial(_with_variants, base=_single_sectioned),
    "double_bus_double_sect": partial(_with_variants, base=_double_sectioned),
    "double_bus_multi_sect": _multi_sectioned,
    "double_bus_bypass": partial(_bypassed, base=partial(_selecting, groups=["ab"])),
    "double_bus_single_sect_bypass": partial(_bypassed, base=_single_sectioned),
    "triple_bus_or_more": _triple,
    "breaker_and_half": partial(_strings, length=3),
    "four_thirds": partial(_strings, length=4),
    "double_breaker": partial(_strings, length=2),
    "ring": _ring,
    "inner_bridge": partial(_bridge, inner=True, corners="ab"),
    "outer_bridge": partial(_bridge, inner=False, corners="ab"),
    "extended_bridge": lambda rng: _bridge(rng, rng.random() < 0.6, "abc"),
    "line_transformer_unit": _line_units,
    "unit_no_busbar": _generator_units,
}
