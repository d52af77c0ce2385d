"""Columns that pay only in a ratio or a balance, which a forest by itself would drop."""

from collections.abc import Sequence

import numpy as np

from gridsift.core.types import Floats
from gridsift.data.dataset import Dataset
from gridsift.learners.rules.directions import Directions
from gridsift.selection.builder.search import build_features
from gridsift.selection.judge import Judge, Subset

_MOST_IN_BALANCES = 12  # of the leading columns


def with_partners(
    judge: Judge, chosen: Subset, pinned: Subset, leading: Sequence[int], most: int
) -> Subset:
    """Add the columns of each formula that helps, and drop those that the formulas make needless.

    A ratio has already passed a test on held-out rows, so any gain is enough for it. A balance has
    not, and must gain clearly.
    """
    data = judge.data
    quotients = build_features(data, judge.seed, only_quotients=True)
    formulas = [(set(each.inputs), each.compute(data.X)) for each in quotients]
    formulas += _balances(data, leading)
    if all(needed <= set(chosen) for needed, _ in formulas):
        return chosen
    enriched = judge.with_columns([values for _, values in formulas])
    offered = list(enumerate((needed for needed, _ in formulas), start=len(data.columns)))
    inputs = dict(offered[: len(quotients)])

    def with_built(columns: set[int]) -> Subset:
        return (*sorted(columns), *(j for j, needed in inputs.items() if needed <= columns))

    kept = set(chosen)
    for j, needed in offered[len(quotients) :]:
        if not enriched.keeps_up(with_built(kept), (*sorted(kept | needed), j)):
            inputs[j] = needed
    for needed in inputs.values():
        wider = kept | needed
        best = enriched.best([with_built(kept), with_built(wider)])
        if best == with_built(kept):
            continue
        in_formulas = (each for each in inputs.values() if each <= wider)
        for j in sorted(wider.difference(pinned, *in_formulas)):
            if enriched.keeps_up(with_built(wider - {j}), best):
                wider = wider - {j}
        kept = wider if len(wider) <= most else kept
    return tuple(sorted(kept))


def _balances(data: Dataset, leading: Sequence[int]) -> list[tuple[set[int], Floats]]:
    """Sums such as ``Ia + Ib + Ic`` that are all but constant in one class, with their values."""
    numeric = [j for j in leading if not data.columns[j].nominal][:_MOST_IN_BALANCES]
    complete = data.take(np.flatnonzero(~np.isnan(data.X[:, numeric]).any(axis=1)))
    varied = [j for j in numeric if len(np.unique(complete.X[:, j])) > len(complete.y) ** 0.5 > 3]
    if len(varied) < 2:
        return []
    found = dict.fromkeys(Directions(complete, varied, price=0).balances())
    return [(set(each.columns), each.values(data.X)) for each in found]
