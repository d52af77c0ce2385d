"""Textbook yards, wired switch by switch. They owe nothing to the generator."""

from itertools import count, pairwise

FEEDERS = {"L": "line", "T": "transformer", "G": "generator", "l": "load", "C": "shunt"}
SWITCHES = {"D": "disconnector", "B": "breaker", "K": "load_switch", "F": "fuse", "X": "series"}


class Wirer:
    """``objects``, ``earthed`` and ``metered`` are ways to model one and the same yard."""

    def __init__(self, objects=True, earthed=False, metered=False):
        self.yard, self.node = [], count().__next__
        self.objects, self.earthed, self.metered = objects, earthed, metered

    def buses(self, n, objects=True):
        nodes = [self.node() for _ in range(n)]
        for node in nodes:
            if objects and self.objects:
                self.yard.append(("busbar", (node,)))
            if self.metered:  # a voltage transformer's disconnector
                self.chain(node, "D")
        return nodes

    def chain(self, start, switches, end=None):
        for j, letter in enumerate(switches, start=1):
            far = end if j == len(switches) and end is not None else self.node()
            self.yard.append((SWITCHES[letter], (start, far)))
            if self.earthed:
                self.yard.append(("earthing_switch", (far,)))
            start = far
        return start

    def bay(self, buses, feeder, switches="DBD", bypass=None):
        """Returns its outlet. With several ``buses``, its first switch is one selector to each."""
        first, *others = buses if isinstance(buses, list) else [buses]
        middle = self.chain(first, switches[:1])
        for other in others:
            self.chain(other, switches[:1], middle)
        outlet = self.chain(middle, switches[1:])
        if bypass is not None:
            self.chain(outlet, "D", middle if bypass == "own" else bypass)
        self.yard += [(FEEDERS[letter], (outlet,)) for letter in feeder]
        if self.metered and feeder == "L":
            self.chain(outlet, "D")
        return outlet

    def string(self, first, second, feeders, outlet="D"):
        for feeder in feeders:
            first = self.chain(first, "DBD")
            self.bay(first, feeder.strip("."), outlet * (feeder != "."))
        self.chain(first, "DBD", second)


def bridge(w, inner, jumper="", lines="11", transformers="11"):
    corners = w.buses(len(lines))
    for pair in pairwise(corners):
        w.chain(pair[0], "DBD", pair[1])
    of_line, of_transformer = ("DBD", "D") if inner else ("D", "DBD")
    outlets = {
        "L": [w.bay(c, "L", of_line) for c, has in zip(corners, lines, strict=True) if int(has)],
        "T": [
            w.bay(c, "T", of_transformer)
            for c, has in zip(corners, transformers, strict=True)
            if int(has)
        ],
        "corners": corners,
    }
    if jumper:
        w.chain(outlets[jumper][0], "DD", outlets[jumper][-1])


def ring(w, n, marked):
    corners = [w.buses(1, j in marked)[0] for j in range(n)]
    for j, corner in enumerate(corners):
        w.chain(corner, "DBD", corners[j - 1])
        w.bay(corner, "LT"[j % 2], "D")


def strings(w, forms, on_busbars="", outlet="D"):
    a, b = w.buses(2)
    for form in forms.split():
        w.string(a, b, form, outlet)
    for bus in (a, b) if on_busbars else ():
        w.bay(bus, on_busbars[0], on_busbars[1:])


def double_bus(w, pairs="ab", ties="", lines=4, across="", double=0, bypass=""):
    bus = dict(zip("abcdef", w.buses(len(set(pairs) - {" "})), strict=False))
    transfer = w.buses(1)[0] if bypass else None
    for pair in ([bus[letter] for letter in pair] for pair in pairs.split()):
        if bypass not in ("coupler", "feeds"):
            w.chain(pair[0], "DBD", pair[1])
        for feeder in "L" * lines + "TT" * (not double):
            w.bay(
                pair,
                feeder,
                bypass="own" if feeder in across else transfer if feeder == "L" else None,
            )
        for _ in range(double):
            w.string(pair[0], pair[1], "T")
    for first, second in ties.split():
        w.chain(bus[first], "DBD", bus[second])
    if bypass in ("own", "feeds"):
        w.chain(w.bay([bus["a"], bus["b"]], "", "DB"), "D", transfer)
    if bypass == "feeds":  # the bypass breaker doubles as the coupler
        w.chain(transfer, "D", bus["a"])
    if bypass == "coupler":
        far = w.bay(bus["a"], "", "DB")
        w.chain(far, "D", bus["b"])
        w.chain(far, "D", transfer)


def board(w, n, ties, branches="", switches="B", tie="BD"):
    bus = dict(zip("abcdefgh", w.buses(n), strict=False))
    for letter, node in bus.items():
        for feeder in "lllllC" + "T" * (letter not in branches):
            w.bay(node, feeder, switches)
    for first, second in ties.split():
        w.chain(bus[first], tie, bus[second])
    for group in branches.split():
        winding = w.bay(bus[group[0]], "T", switches)
        for letter in group[1:]:
            w.chain(bus[letter], switches, winding)


def bypassed(w, n, breaker="own"):
    *sections, transfer = w.buses(n + 1)
    for section in sections:
        for feeder in "LLLT":
            w.bay(section, feeder, bypass=transfer if feeder == "L" else None)
    if breaker == "own":
        w.chain(sections[0], "DBD", transfer)
        for first, second in pairwise(sections):
            w.chain(first, "DBD", second)
    else:  # the section breaker doubles as the bypass breaker
        near = w.chain(sections[0], "D")
        far = w.chain(near, "B")
        w.chain(far, "D", sections[1])
        for side in (near, far):
            w.chain(side, "D", transfer)
        if breaker == "bridged":
            w.chain(sections[0], "D", sections[1])


def single(w, *bays):
    (bus,) = w.buses(1)
    for feeder, *switches in bays:
        w.bay(bus, feeder, "".join(switches))


def units(w, *chains):
    for first, *switches, last in chains:
        w.yard.append((FEEDERS[first], (start := w.node(),)))
        w.bay(start, last, "".join(switches))


def shared_transformer(w, n):
    w.yard.append(("transformer", (node := w.node(),)))
    for _ in range(n):
        w.bay(node, "G", "DB")


def selected_by_load_switches(w):
    pair = w.buses(2)
    w.chain(pair[0], "DBD", pair[1])
    for feeder in "LLT":
        w.bay(pair, feeder, "KB" if feeder == "L" else "K")


YARDS = [
    *(
        ("inner_bridge" if inner else "outer_bridge", bridge, (inner, jumper))
        for inner in (True, False)
        for jumper in ("", "L", "T", "corners")
    ),
    ("inner_bridge", bridge, (True, "", "11", "10")),
    ("outer_bridge", bridge, (False, "", "10", "11")),
    ("extended_bridge", bridge, (True, "", "101", "111")),
    ("extended_bridge", bridge, (True, "L", "101", "111")),
    ("extended_bridge", bridge, (False, "", "111", "101")),
    ("extended_bridge", bridge, (False, "T", "101", "111")),
    *(
        ("ring", ring, (n, marked))
        for n in (3, 4, 5, 6)
        for marked in (range(n), [0], [0, 1], [0, 2])
    ),
    ("ring", ring, (6, [0, 3])),
    ("ring", ring, (4, [1, 3])),
    *(("breaker_and_half", strings, (f,)) for f in ("LT TL", "LT L", "LT LT L. T", "LL " * 8)),
    ("breaker_and_half", strings, ("LT LT", "", "")),
    ("breaker_and_half", strings, ("LL LL LL", "TD")),
    ("breaker_and_half", strings, ("LT LT LL", "TDBD")),
    ("breaker_and_half", strings, ("LT LT", "CDB")),
    ("four_thirds", strings, ("LTL LTL",)),
    ("four_thirds", strings, ("LTL LTL LT",)),
    ("double_breaker", strings, ("L L T",)),
    ("double_breaker", strings, ("L L L L", "TD")),
    *(("double_bus", double_bus, ("ab", "", lines)) for lines in (1, 2, 12)),
    *(("double_bus", double_bus, ("ab", "", 4, across)) for across in ("L", "T", "LT")),
    *(("double_bus", double_bus, ("ab", "", lines, "", n)) for lines in (2, 6) for n in (1, 2, 3)),
    *(
        ("double_bus_bypass", double_bus, ("ab", "", n, "", 0, way))
        for n in (2, 8)
        for way in ("own", "feeds", "coupler")
    ),
    ("double_bus_single_sect", double_bus, ("ab ac", "bc")),
    ("double_bus_single_sect", double_bus, ("ab ac", "bc", 4, "LT")),
    ("double_bus_single_sect_bypass", double_bus, ("ab ac", "bc", 3, "", 0, "own")),
    ("double_bus_double_sect", double_bus, ("ab cd", "ac bd")),
    ("double_bus_double_sect", double_bus, ("ab cd", "ac bd", 3, "", 1)),
    ("double_bus_multi_sect", double_bus, ("ab cd ef", "ac bd ce df")),
    ("double_bus", selected_by_load_switches, ()),
    ("single_bus_sect", board, (4, "ab bc cd da")),
    ("single_bus_sect", board, (4, "ab bc cd", "", "DBD", "DBXD")),
    ("single_bus_sect", board, (4, "ab cd", "bc")),
    ("single_bus_sect", board, (4, "bc da", "ab cd")),
    ("single_bus_sect", board, (2, "ab", "ab ab")),
    ("single_bus_sect_disconnector", board, (2, "ab", "", "DBD", "DD")),
    ("separate_single_buses", board, (2, "")),
    ("separate_single_buses", board, (2, "", "ab", "BX")),
    ("separate_single_buses", board, (4, "", "ab cd")),
    ("separate_single_buses", board, (3, "", "abc")),
    ("single_bus_bypass", bypassed, (1,)),
    *(("single_bus_sect_bypass", bypassed, (2, way)) for way in ("own", "shared", "bridged")),
    ("single_bus", single, ("LK", "LK", "TKF")),
    ("single_bus", single, ("LK", "LK", "LK", "lB", "TK")),
    ("single_bus", single, ("LDBD", "LDBD", "TD")),
    ("single_bus", single, ("LD", "TDBD", "TDBD")),
    ("line_transformer_unit", units, ("LDBDT",)),
    ("line_transformer_unit", units, ("LDT", "LDBT", "LKFT")),
    ("unit_no_busbar", units, ("GBDT", "GT")),
    ("unit_no_busbar", shared_transformer, (2,)),
    ("unit_no_busbar", shared_transformer, (4,)),
]


def wired(build, arguments, **style):
    wirer = Wirer(**style)
    build(wirer, *arguments)
    return wirer.yard
