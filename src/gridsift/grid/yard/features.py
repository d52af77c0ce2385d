"""The numbers that describe a yard's main system. They depend on the structure alone.

Its *outline* settles the scheme, and the tree learns from that. Its *details* may vary within a
scheme, and only a rule that a user has taught tests them. The other counts are just listed.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gridsift.core.language import Text
from gridsift.core.types import Floats
from gridsift.data.columns import Column
from gridsift.grid.devices import Yard
from gridsift.grid.yard.deviations import quirk
from gridsift.grid.yard.structure import Structure, YardOutline, find_structure

FEATURE_SET = 2
"""Raise this when any feature's value changes: older recognisers then learn their tree again."""


class Feature(NamedTuple):
    """Beyond ``cap``, a higher value is only more of the same: no rule turns on a yard's size."""

    name: Text
    cap: int = 1


FEATURES = {
    "selectable_busbars": Feature(Text("busbars that a bay can select"), 3),
    "string_breakers": Feature(Text("breakers in a whole string"), 6),
    "busbars": Feature(Text("working busbars"), 2),
    "transformer_units": Feature(Text("transformers without a busbar")),
    "line_units": Feature(Text("line-transformer chains")),
    "ring": Feature(Text("rings of breakers")),
    "bridge_breakers": Feature(Text("bridge breakers"), 2),
    "outer_bridge": Feature(Text("bridges with breakers on the transformers")),
    "busbar_pairs": Feature(Text("pairs of sections that bays select between"), 3),
    "shared_busbar": Feature(Text("busbars that both pairs share")),
    "bypass_busbars": Feature(Text("bypass busbars")),
    "section_breakers": Feature(Text("breaker ties of a plain single bus")),
    "section_disconnectors": Feature(Text("ties of a plain single bus that has no breaker tie")),
    "no_breaker": Feature(Text("busbar systems without any breaker")),
    "further_busbars": Feature(Text("working busbars beyond two"), 10),
    "closed_loops": Feature(Text("closed loops of sections")),
    "incomplete_strings": Feature(Text("incomplete strings")),
    "fixed_bays": Feature(Text("bays that lack a selector")),
    "bays_without_breaker": Feature(Text("bays without a breaker")),
    "bridged_bays": Feature(Text("bays with a disconnector across the breaker")),
    "double_breaker_bays": Feature(Text("bays with a breaker to each busbar")),
    "jumpers": Feature(Text("jumpers")),
}
"""Those that rules may test: the fields of `YardOutline`, and then the details."""
N_OUTLINE = len(YardOutline._fields)
COLUMNS = tuple(Column(key) for key in FEATURES)
KEYS = [
    *FEATURES,
    *("strings", "couplers", "breakers", "disconnectors", "feeders", "lines", "transformers"),
    *("generators", "loads", "shunts", "spare_bays", "branched_bays", "bypassed_bays"),
    *("unmarked_busbars", "separate_parts"),
]
CAPS = np.array([feature.cap for feature in FEATURES.values()])


def deciding(features: Floats) -> Floats:
    """The leading columns of yards x ``KEYS``, as rules see them."""
    tested = features[:, : len(CAPS)]
    return np.minimum(tested, CAPS[: tested.shape[1]])


def feature_table(yards: Iterable[Yard]) -> Floats:
    """Yards x ``KEYS``."""
    return as_table([feature_row(find_structure(yard)) for yard in yards])


def as_table(rows: list[list[int]]) -> Floats:
    return np.array(rows, dtype=np.float64, order="F").reshape(-1, len(KEYS))


def feature_row(structure: Structure) -> list[int]:
    """One yard's value of each of ``KEYS``."""
    system, yard = structure.main, structure.cells.yard
    part, outline, groups = system.part, system.outline, system.groups
    quirks = list(map(quirk, part.bays))
    tied = {pair for tie in part.ties for pair in tie.pairs}
    couplers = (tie for tie in part.ties if any(p <= g for p in tie.pairs for g in groups))
    marked = {node for kind, nodes in yard if kind == "busbar" for node in nodes}
    return [
        *outline,
        max(outline.busbars - 2, 0),
        0 if groups else max(len(tied) - len(part.busbars) + 1, 0) * bool(tied),
        sum(string.breakers < outline.string_breakers for string in part.strings),
        sum(len(bay.busbars) < outline.selectable_busbars for bay in part.bays) if groups else 0,
        *(quirks.count("no_breaker"), quirks.count("bridged"), quirks.count("double")),
        len(structure.cells.jumpers),
        len(part.strings),
        sum(tie.breakers > 0 for tie in couplers),
        part.breakers,
        [kind for kind, _ in yard].count("disconnector"),
        len(part.feeders),
        *map(part.feeders.count, "LTGlC"),
        sum(not bay.feeders for bay in part.bays),
        sum(bay.breakers > 1 for bay in part.bays),
        sum(bool(bay.bypass - bay.busbars) for bay in part.bays),
        len(structure.cells.busbars - marked),
        1 + len(structure.others),
    ]
