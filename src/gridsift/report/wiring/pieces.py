"""A yard's chains, gathered into the pieces that a diagram draws one after another."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from gridsift.grid.devices import BREAKERS, SWITCHES, Yard
from gridsift.grid.yard.disjoint_sets import DisjointSets
from gridsift.report.wiring.arrangement import Arrangement
from gridsift.report.wiring.canvas import DOWN, UP
from gridsift.report.wiring.chains import Chain

_IN_TIES = SWITCHES | {"earthing_switch"}


@dataclass(eq=False, slots=True)
class Piece:
    """Chains that hang together without the busbars, and the ``way`` that they grow from them.

    A piece without chains is where a link across the page leaves its one busbar.
    """

    chains: list[Chain]
    busbars: list[int]
    position: float
    way: int = DOWN
    junctions: dict[int, list[Chain]] = field(default_factory=dict)


def find_pieces(
    yard: Yard, chains: list[Chain], jumpers: list[list[int]], plan: Arrangement
) -> tuple[list[Piece], list[Chain]]:
    """The pieces from left to right, and the links that pass above or below them all.

    Those are the jumpers, and a tie that closes a ring.
    """
    uses = Counter(end for chain in chains for end in (chain.start, chain.end))

    def is_jumper(chain: Chain) -> bool:
        switches = {place for place in chain.devices if yard[place][0] != "earthing_switch"}
        return min(uses[chain.start], uses[chain.end]) > 2 and switches in map(set, jumpers)

    links, pieces = [], []
    joined: DisjointSets[int] = DisjointSets()
    kept: list[tuple[Chain, list[int]]] = []
    for chain in chains:
        ends = chain.start, chain.end
        inner = [end for end in ends if end not in plan.band]
        if jumpers and len(inner) == 2 and is_jumper(chain):
            links.append(chain)
        elif not inner and _closes_a_ring(*ends, plan):
            links.append(chain)
            left, right = sorted(ends, key=plan.position.__getitem__)
            pieces.append(Piece([], [left], plan.position[left] - 0.4))
            pieces.append(Piece([], [right], plan.position[right] + 0.4))
        else:
            kept.append((chain, inner))
            if len(inner) == 2:
                joined.join(*inner)
    members: dict[object, list[Chain]] = defaultdict(list)
    for chain, inner in kept:
        members[joined.find(inner[0]) if inner else chain].append(chain)

    rank, far_right = {}, plan.end
    has_lower = "lower" in plan.band.values()
    for own in members.values():
        nodes = {end for chain in own for end in (chain.start, chain.end)}
        busbars = sorted(nodes & plan.band.keys(), key=lambda b: (plan.position[b], b))
        kinds = {yard[place][0] for chain in own for place in chain.devices}
        bands = {plan.band[busbar] for busbar in busbars}
        is_supply = bool(kinds & {"transformer", "generator"}) and "load" not in kinds
        is_tie = len(busbars) > 1 and kinds <= _IN_TIES
        hangs = bool(busbars) and (is_supply or is_tie) and not has_lower and "bypass" not in bands
        way = DOWN if "lower" in bands or hangs else UP
        piece = Piece(own, busbars, plan.between(busbars) if busbars else far_right, way)
        pieces.append(piece)
        rank[piece] = 1 if is_supply else 2 if is_tie else 0
    pieces.sort(key=lambda piece: (piece.position, rank.get(piece, 0)))
    return pieces, links


def give_junctions(piece: Piece, yard: Yard, links: list[Chain], fresh: Iterator[int]) -> None:
    """Divide chains so that each has a junction at one end at least, and two different ends."""
    ends = sorted([end for chain in (*piece.chains, *links) for end in (chain.start, chain.end)])
    junctions = {end for end, after in pairwise(ends) if end == after}.difference(piece.busbars)
    for whole in piece.chains:
        parts = [whole]
        if whole.start == whole.end or junctions.isdisjoint((whole.start, whole.end)):
            kinds = [yard[place][0] for place in whole.devices]
            if whole.end in piece.busbars or whole.start == whole.end:
                at = next((j + 1 for j, kind in enumerate(kinds) if kind in BREAKERS), 1)
            elif whole.start in piece.busbars:
                at = 0
            else:
                at = 1 if kinds[0] == "transformer" or len(kinds) == 1 else len(kinds) - 1
            junctions.add(middle := next(fresh))
            parts = whole.halves(at, middle)
        for chain in parts:
            for end in (chain.start, chain.end):
                if end in junctions:
                    piece.junctions.setdefault(end, []).append(chain)


def _closes_a_ring(first: int, second: int, plan: Arrangement) -> bool:
    far = abs(plan.position[first] - plan.position[second]) > 1
    return far and plan.rail[first] == plan.rail[second] and plan.band[first] == "upper"
