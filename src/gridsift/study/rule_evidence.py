"""What stands behind each saved rule: how its rows fared when held out, and where they lie."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import LEARNED_ROWS, sample_rows
from gridsift.model.conditions import Condition
from gridsift.model.formulas import NEAR_ZERO, with_built
from gridsift.model.model import Model
from gridsift.model.rule_list import Readable
from gridsift.study.held_out import HeldOut
from gridsift.study.preparation import Prepared

PAGE_LINES = 31
"""The conditions that a printed page has room to picture, and a last ELSE."""

_MOST_RULES = 500  # nobody reads on beyond these
_BINS, _LEAST_BINS = 30, 3
_TAIL = 0.02  # the share of each side's rows that its last bin collects
_LOG_SPAN = 30  # on a linear axis, values 30 times below the largest would share one bin


class Histogram(Struct, omit_defaults=True):
    """The rows that one condition decides on: they reach its rule, and meet all its others.

    Each bin has rows of the rule's ``own`` class and of ``other`` classes, and the condition
    ``holds`` for all of them or for none. A bin lies between two ``edges``, closed on the right,
    and the outer ones take all that is beyond; or it is one of the nominal ``codes``.
    """

    own: list[int]
    other: list[int]
    holds: list[bool]
    edges: list[float] | None = None
    logarithmic: bool = False
    codes: list[int] | None = None


class RuleEvidence(Struct):
    """The saved rules have seen all rows, so a rule's own answers would flatter it.

    ``accuracy`` is that of the folds' models on the ``tested`` rows that this rule takes, each
    answered by a model that did not see it. Those models may be right with other classes, so it is
    capped at the share of the rows that have this rule's. The main rules have a histogram for each
    condition.
    """

    rule: int
    tested: int
    accuracy: float | None
    histograms: list[Histogram]


def rule_evidence(prepared: Prepared, model: Model, held_out: HeldOut) -> list[RuleEvidence]:
    """The evidence for the rules with most rows, in the rules' order."""
    if not isinstance(model.classifier, Readable) or model.classifier.n_rules == 1:
        return []
    data = prepared.data.select([prepared.names.index(name) for name in model.column_names])
    X, rules = with_built(data.X, model.built), model.rules()
    taken_by = model.classifier.rule_numbers(X)
    labels = np.array([-1, *(model.classes.index(rule.label) for rule in rules)])
    by_rule, size = taken_by[held_out.rows], len(labels)
    answers = np.bincount(by_rule, minlength=size)
    hits = np.minimum(
        np.bincount(by_rule, held_out.answers(prepared.settings.model) == held_out.y, size),
        np.bincount(by_rule, labels[by_rule] == held_out.y, size),
    )

    learned = sample_rows(data.y, LEARNED_ROWS, prepared.settings.seed)  # the rows that rules count
    found: list[RuleEvidence] = []
    room = PAGE_LINES
    for rule in sorted(rules, key=lambda rule: -rule.rows)[:_MOST_RULES]:
        n, histograms = rule.id, []
        room -= len(rule.conditions) or 1
        if room >= 0 or not found:
            reach = learned[taken_by[learned] >= (n if rules.ordered else 0)]
            own = data.y[reach] == labels[n]
            histograms = _histograms(rule.conditions, X[reach], own)
        accuracy = float(hits[n] / answers[n]) if answers[n] else None
        found.append(RuleEvidence(n, int(answers[n]), accuracy, histograms))
    return sorted(found, key=lambda evidence: evidence.rule)


def _histograms(conditions: Sequence[Condition], X: Floats, own: Mask) -> list[Histogram]:
    values = [condition.values(X) for condition in conditions]
    holds = [condition.admits(v) for condition, v in zip(conditions, values, strict=True)]
    n_met = np.sum(holds, axis=0)
    return [
        _histogram(condition, value[rows], own[rows])
        for condition, value, met in zip(conditions, values, holds, strict=True)
        for rows in [(n_met - met == len(conditions) - 1) & ~np.isnan(value)]
    ]


def _histogram(condition: Condition, values: Floats, own: Mask) -> Histogram:
    def counted(bins: Ints, size: int) -> tuple[list[int], list[int]]:
        ours, others = (np.bincount(bins[rows], minlength=size) for rows in (own, ~own))
        return ours.tolist(), others.tolist()

    if condition.intervals:
        edges, logarithmic = _edges(values, np.unique(condition.intervals))
        bins, holds = edges[1:-1].searchsorted(values), condition.admits(edges[1:])
        return Histogram(*counted(bins, len(holds)), holds.tolist(), edges.tolist(), logarithmic)
    codes, bins, sizes = np.unique(values, return_inverse=True, return_counts=True)
    holds, commonest = condition.admits(codes), np.argsort(-sizes, kind="stable")[:_BINS]
    shown = sorted(commonest, key=lambda i: not holds[i])
    ours, others = ([side[i] for i in shown] for side in counted(bins, len(codes)))
    return Histogram(ours, others, holds[shown].tolist(), codes=codes[shown].astype(int).tolist())


def _edges(values: Floats, ends: Floats) -> tuple[Floats, bool]:
    """Even steps, linear or logarithmic, over the bulk of the rows. Every cut is an edge."""
    cuts = ends[np.isfinite(ends)]
    values = values[np.abs(values) < NEAR_ZERO**-0.5]  # a ratio over 0 is off every scale
    below, above = values[values < cuts[0]], values[values > cuts[-1]]
    step = max(cuts[-1] - cuts[0], np.abs(cuts).max()) / 2 or 1.0  # for a side without rows
    low = np.quantile(below, _TAIL) if len(below) else cuts[0] - step
    high = np.quantile(above, 1 - _TAIL) if len(above) else cuts[-1] + step

    least = np.quantile(below[below > 0], _TAIL) if (below > 0).any() else cuts[0] / 2
    logarithmic = low >= 0 and high > _LOG_SPAN * least
    stops = np.array([least if logarithmic else low, *cuts, high])
    widths = np.diff(np.log(stops) if logarithmic else stops)
    sizes = np.maximum(np.round(_BINS * widths / widths.sum()), _LEAST_BINS).astype(int)
    space = np.geomspace if logarithmic else np.linspace
    parts = [space(a, b, n + 1)[1:] for (a, b), n in zip(pairwise(stops), sizes, strict=True)]
    return np.concatenate([stops[:1], *parts]), bool(logarithmic)
