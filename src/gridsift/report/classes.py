"""What the reports of a study and of an evaluation both say of classes and of other methods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gridsift.core.language import Text
from gridsift.report.words import p_text, percent
from gridsift.study.agreement import Agreement
from gridsift.study.comparison import Compared

MOST_CLASSES = 30
"""More classes than this do not fit side by side."""
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class ClassScore:
    """How a class fared on test rows. A share of no rows is None."""

    number: int
    name: str
    rows: int
    recall: float | None
    precision: float | None
    f1: float | None
    auc: float | None


def class_scores(
    names: Sequence[str],
    confusion: Sequence[Sequence[int]],
    agreement: Agreement,
    unanswered: Sequence[int] | int = 0,
) -> list[ClassScore]:
    table = np.array(confusion)
    actual, given = table.sum(axis=1) + unanswered, table.sum(axis=0)
    return [
        ClassScore(
            number=k,
            name=name,
            rows=int(actual[k]),
            recall=table[k, k] / actual[k] if actual[k] else None,
            precision=table[k, k] / given[k] if given[k] else None,
            f1=agreement.f1[k],
            auc=curve.area if curve else None,
        )
        for k, (name, curve) in enumerate(zip(names, agreement.roc, strict=True))
    ]


def verdicts(group: str | None, accuracy: float | None) -> Text | None:
    if accuracy is None:
        return None
    return Text(
        "With one verdict for each {group}, from all of its rows, {right} are right.",
        group=group,
        right=percent(accuracy),
    )


def comparison(method: Compared) -> Text:
    if method.p_value >= _SIGNIFICANT:
        outcome = Text("the difference may be chance")
    elif method.only_model > method.only_method:
        outcome = Text("the model is better")
    else:
        outcome = Text("the model is worse")
    return Text(
        "On the same rows, {method} has {accuracy} right: {outcome} ({p}).",
        method=method.name,
        accuracy=percent(method.accuracy),
        outcome=outcome,
        p=p_text(method.p_value),
    )
