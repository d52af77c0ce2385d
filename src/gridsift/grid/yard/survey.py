"""All that the structural analysis says of some yards. It needs no recogniser."""

from collections.abc import Sequence
from typing import NamedTuple

from gridsift.core.language import Text
from gridsift.grid.bulk import map_yards, no_garbage_collection
from gridsift.grid.devices import FEEDERS, SWITCHES, Yard
from gridsift.grid.yard.deviations import Deviation, find_deviations
from gridsift.grid.yard.features import N_OUTLINE, as_table, deciding, feature_row
from gridsift.grid.yard.fingerprint import fingerprints
from gridsift.grid.yard.structure import Structure, YardOutline, find_structure

_EMPTY = Text("Too incomplete to tell: no busbar or feeder is connected")
_UNCONNECTED = Text("Too incomplete to tell: most switches or feeders are connected to nothing")


class _Surveyed(NamedTuple):
    features: list[int]
    deviations: list[Deviation]
    deviating: float
    incomplete: Text | None


class YardSurvey:
    """Each attribute has an entry for each yard.

    Attributes
    ----------
    features : yards x ``KEYS``.
    outlines : as rules see them.
    deviating : the share of its busbars, bays, ties and strings that do not fit.
    incomplete : why it has too little to be named, if so.
    """

    @no_garbage_collection()
    def __init__(self, yards: Sequence[Yard], n_jobs: int = 1) -> None:
        self.yards, self.fingerprints = yards, fingerprints(yards)
        first: dict[str, int] = {}
        twins = [first.setdefault(key, i) for i, key in enumerate(self.fingerprints)]

        def of_these(places: list[int]) -> dict[int, _Surveyed]:
            found = map_yards(_surveyed, [yards[i] for i in places], n_jobs)
            return dict(zip(places, found, strict=True))

        # One twin stands for all, unless there are deviating devices to name.
        own = of_these(list(first.values()))
        own |= of_these([i for i, twin in enumerate(twins) if i != twin and own[twin].deviations])
        surveyed = [own.get(i) or own[twin] for i, twin in enumerate(twins)]
        self.features = as_table([one.features for one in surveyed])
        self.deviations = [one.deviations for one in surveyed]
        self.deviating = [one.deviating for one in surveyed]
        self.incomplete = [one.incomplete for one in surveyed]
        capped = deciding(self.features[:, :N_OUTLINE]).astype(int)
        self.outlines = list(map(YardOutline._make, capped.tolist()))


def _surveyed(yard: Yard) -> _Surveyed:
    structure = find_structure(yard)
    found, part = find_deviations(structure), structure.main.part
    apart = sum(one.reason in ("loose", "second_yard", "jumper") for one in found)
    share = min(len(found) / max(len(part.cells) + len(part.busbars) + apart, 1), 1)
    return _Surveyed(feature_row(structure), found, share, _incomplete(structure, found))


def _incomplete(structure: Structure, deviations: list[Deviation]) -> Text | None:
    if not structure.main.part.cells:
        return _EMPTY
    if not deviations or deviations[-1].reason != "loose":
        return None
    kinds: list[str] = [kind for kind, _ in structure.cells.yard]
    loose = [kinds[place] for place in deviations[-1].devices]

    def counts(wanted: Sequence[str]) -> tuple[int, int]:
        n = sum(map(loose.count, wanted))
        return n, sum(map(kinds.count, wanted)) - n

    switches, wired_switches = counts([*SWITCHES])
    feeders, wired_feeders = counts([kind for kind in FEEDERS if kind != "transformer"])
    # Spare switches without nodes are common, so they may outnumber the others by some way.
    wired_feeders += kinds.count("transformer")
    too_many = switches > 2 * wired_switches + max(wired_feeders, 1) or feeders > wired_feeders
    return _UNCONNECTED if too_many else None
