"""Scoring a saved model on labelled rows, against what its study promised."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.columns import as_text
from gridsift.data.dataset import number_units
from gridsift.model.model import Model
from gridsift.model.promise import Sketch
from gridsift.model.rule_list import Readable
from gridsift.model.unusual import Range
from gridsift.model.written import NO_ANSWER, WrittenList
from gridsift.study import findings
from gridsift.study.agreement import Agreement, agreement
from gridsift.study.comparison import Compared, compare_methods, number_labels
from gridsift.study.drift import Drift, drifts
from gridsift.study.scores import Score, confusion, score, verdicts
from gridsift.study.target import MAX_CLASSES

_WORTH_SAYING = 0.02  # a smaller fall in accuracy changes no decision, however sure it is
_RULED_OUT = 0.1  # a model holds only if the rows rule out a fall of this size
_MANY_SEEN = 0.2  # fewer training rows among the new ones lift a score by a point or two at most
_SOME_SEEN, _NEARLY_ALL = 0.05, 0.9  # shares of the new rows, and of the training rows

Standing = Literal["holds", "fallen", "unclear"]


@dataclass(frozen=True)
class Cases:
    """Labelled rows. All have the same index, which names the rows.

    Attributes
    ----------
    cells, labels : the model's columns, and the true classes.
    verdicts : the answers of each method that is compared.
    groups : the rows' recordings or other units, if they have any.
    """

    source: Text
    cells: pd.DataFrame
    labels: pd.Series
    verdicts: dict[str, pd.Series]
    groups: pd.Series | None = None
    findings: Sequence[Finding] = field(default_factory=list)
    sha256: str = ""


class Promised(Struct):
    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]


class RuleCheck(Struct):
    """A rule on the new rows that it answers by itself.

    ``before`` is the share that it had right in training. ``instead`` is the commonest class of the
    rows that it has wrong, with ``instead_rows`` of them.
    """

    id: int
    rows: int
    right: int
    before: float | None
    instead: str | None
    instead_rows: int


class Scored(Struct, kw_only=True):
    """An evaluation's numbers.

    ``classes`` has the model's, and then those that only the table has. ``confusion`` is actual x
    predicted, without each class's ``unanswered`` rows, which count as wrong. ``rules`` has the
    worst first.
    """

    format: int = 1
    rows: int
    target: str
    standing: Standing | None
    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]
    promised: Promised | None
    group: str | None
    verdict_accuracy: float | None
    classes: dict[str, int]
    unknown_classes: list[str]
    confusion: list[list[int]]
    unanswered: list[int]
    agreement: Agreement
    rules: list[RuleCheck]
    columns: list[Drift]
    compared: list[Compared]
    findings: list[Finding]


def evaluate_cases(model: Model, cases: Cases) -> tuple[Scored, Model]:
    """Return the scores, and the model: if it was a rules file, with these rows counted."""
    target = str(cases.labels.name)
    numbers, others = number_labels(cases.labels, model.classes)
    names, kept = [*map(as_text, model.classes), *others], numbers != NO_ANSWER
    cells, y = cases.cells[kept], numbers[kept]
    _check_classes(model, cases, y, others)

    applied = model.applied_to(cells)
    X, (answers, chances) = applied.X, applied.decisions
    units = np.arange(len(y)) if cases.groups is None else number_units(cases.groups[kept])
    scored, answered = score(y, answers, units), answers != NO_ANSWER
    theirs = {name: labels[kept] for name, labels in cases.verdicts.items()}
    compared, remarks = compare_methods(theirs, names, y, answers, units)
    promise = model.promise
    promised = (
        Promised(promise.accuracy, promise.balanced_accuracy, promise.interval) if promise else None
    )
    seen = _seen_before(promise.sketch, X[:, : len(model.columns)]) if promise else []
    standing = _standing(scored, promised) if promised else None
    unknown = _unknown_classes(model, y)
    by_unit = None
    if units.max() + 1 < len(y):
        # A first column of no votes wins where a unit has no answer at all.
        votes = np.pad(applied.votes * model.weights_in_a_verdict, ((0, 0), (1, len(others))))
        by_unit = float(verdicts(y + 1, votes, units).mean())

    result = Scored(
        rows=len(y),
        target=target,
        standing=None if seen and standing != "fallen" else standing,
        accuracy=scored.accuracy,
        balanced_accuracy=scored.balanced_accuracy,
        interval=scored.interval,
        promised=promised,
        group=None if cases.groups is None else str(cases.groups.name),
        verdict_accuracy=by_unit,
        classes=dict(zip(names, np.bincount(y, minlength=len(names)).tolist(), strict=True)),
        unknown_classes=[names[k] for k in unknown],
        confusion=confusion(y[answered], answers[answered], len(names)).tolist(),
        unanswered=np.bincount(y[~answered], minlength=len(names)).tolist(),
        agreement=agreement(y, answers, len(names), chances),
        rules=_checked_rules(model, X, y, names),
        columns=drifts(model, X, int(units.max()) + 1),
        compared=compared,
        findings=[
            *seen,
            *_unknown_finding([names[k] for k in unknown], np.isin(y, unknown), answers == y),
            *remarks,
            *cases.findings,
            *findings.no_class(cases.labels.index[~kept], target),
            *applied.findings,
        ],
    )
    return result, _counted(model, target, others, X, y) if model.uncounted else model


def _check_classes(model: Model, cases: Cases, y: Ints, others: list[str]) -> None:
    if not (y < len(model.classes)).any():
        raise InputError(
            "{source}: column '{name}' has none of the model's classes, {ours}. It has {theirs}. "
            "Check --target, or rename the classes in the rules file.",
            source=cases.source,
            name=cases.labels.name,
            ours=listing(model.classes, 4),
            theirs=listing(others, 4) if others else Text("only blanks"),
        )
    if len(others) > MAX_CLASSES:
        raise InputError(
            "{source}: column '{name}' has {n:,} different values, so it holds no classes. "
            "Check --target.",
            source=cases.source,
            name=cases.labels.name,
            n=len(others),
        )


def _standing(now: Score, then: Promised) -> Standing:
    """Both scores are uncertain. The interval of their difference is Newcombe's."""
    change = now.accuracy - then.accuracy
    best = change + math.hypot(now.interval[1] - now.accuracy, then.accuracy - then.interval[0])
    worst = change - math.hypot(now.accuracy - now.interval[0], then.interval[1] - then.accuracy)
    if best < 0 and change < -_WORTH_SAYING:
        return "fallen"
    return "holds" if worst > -_RULED_OUT else "unclear"


def seen_by_compared(name: str, method: Model, cells: pd.DataFrame) -> list[Finding]:
    """Rules that were edited from a compared model have in effect seen its rows too."""
    if not method.promise:
        return []
    X = method.applied_to(cells).X[:, : len(method.columns)]
    message = Text(
        "{method} learned from many of these rows, so its score is too hopeful, and so is that of "
        "rules edited from it.",
        method=name,
    )
    seen = _seen_before(method.promise.sketch, X)
    return [Finding(each.kind, message, serious=True) for each in seen]


def _seen_before(sketch: Sketch, X: Floats) -> list[Finding]:
    """Rows that the model learned from cannot show that it holds."""
    n_seen, n_judged = sketch.seen(X)
    # A table that holds all the training rows has often been made from them, by oversampling.
    worth_saying = _SOME_SEEN if n_seen > _NEARLY_ALL * len(sketch.checksums) else _MANY_SEEN
    if n_seen <= (sketch.repeated + worth_saying) * n_judged + 2:  # two may agree by luck
        return []
    message = Text(
        "The model learned from about {share:.0%} of these rows, so its score here is too hopeful. "
        "Check it on new rows alone.",
        share=round(n_seen / n_judged, 1),
    )
    return [Finding("training_rows", message, serious=True)]


def _unknown_classes(model: Model, y: Ints) -> list[int]:
    """Counted rules have the classes of their table too, but can give only their own."""
    written = model.classifier if isinstance(model.classifier, WrittenList) else None
    known = written.labels if written else range(len(model.classes))
    return [k for k in np.unique(y).tolist() if k not in known]


def _unknown_finding(names: list[str], rows: Mask, right: Mask) -> list[Finding]:
    if not names or rows.all():
        return []
    message = Text.plural(
        "The model does not know {names}, so {n:,} row must be wrong. On the other rows it has "
        "{accuracy:.1%} right.",
        "The model does not know {names}, so {n:,} rows must be wrong. On the other rows it has "
        "{accuracy:.1%} right.",
        int(rows.sum()),
        names=listing(names),
        accuracy=float(right[~rows].mean()),
    )
    return [Finding("unknown_class", message, serious=True)]


def _checked_rules(model: Model, X: Floats, y: Ints, names: list[str]) -> list[RuleCheck]:
    if not isinstance(classifier := model.classifier, Readable):
        return []
    counts = np.zeros((classifier.n_rules + 1, len(names)), dtype=np.intp)
    np.add.at(counts, (classifier.rule_numbers(X), y), 1)
    checks = []
    for rule, k, own in zip(model.rules(), classifier.rule_classes(), counts[1:], strict=True):
        wrong = np.where(np.arange(len(names)) == k, 0, own)
        checks.append(
            RuleCheck(
                id=rule.id,
                rows=int(own.sum()),
                right=int(own[k]),
                before=rule.right / rule.rows if rule.rows and rule.right is not None else None,
                instead=names[wrong.argmax()] if wrong.any() else None,
                instead_rows=int(wrong.max()),
            )
        )
    # The worst drags the score down most: it lacks the most right rows of an average rule's share.
    usual = sum(check.right for check in checks) / max(sum(check.rows for check in checks), 1)
    return sorted(checks, key=lambda c: (not c.rows, c.right == c.rows, c.right - usual * c.rows))


def _counted(model: Model, target: str, others: list[str], X: Floats, y: Ints) -> Model:
    """It promises nothing: its rules may have been fitted by eye to these very rows."""
    assert isinstance(model.classifier, WrittenList)
    classes = (*model.classes, *others)
    return structs.replace(
        model,
        target=target,
        classes=classes,
        ranges=tuple(None if c.nominal else Range.of(X[:, j]) for j, c in enumerate(model.columns)),
        classifier=model.classifier.with_counts(X, y, len(classes)),
    )
