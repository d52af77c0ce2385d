"""Today's method beside the model, on the same rows."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec import Struct
from scipy.special import bdtr

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.core.types import Ints, Label, Mask
from gridsift.data.columns import as_text
from gridsift.files.names import find_column, folded, matches
from gridsift.model.model import Model, load_model
from gridsift.model.rules_file import EXAMPLES, model_path
from gridsift.model.written import NO_ANSWER
from gridsift.study.scores import score


class Compared(Struct):
    """A method's score. A row that it leaves ``unanswered`` counts as wrong.

    ``only_model`` and ``only_method`` count the rows that just one of the two gets right, and
    ``p_value`` is the chance of so uneven a split if they were equally good.
    """

    name: str
    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]
    unanswered: int
    only_model: int
    only_method: int
    p_value: float


def find_method(name: str, columns: Iterable[str], source: Text | str) -> str | Model:
    """What ``--compare`` names: a column of verdicts, or else a model's file."""
    if matches(columns := list(columns), name):
        return find_column(columns, name, source)
    if model_path(name).exists():
        return load_model(name)
    raise InputError(
        "--compare {name} is no file, and no column of {source}. Give a column of verdicts, a "
        "rules file, or one of the examples {examples}.",
        name=name,
        source=source,
        examples=listing(sorted(path.stem for path in EXAMPLES.iterdir())),
    )


def method_files(names: Iterable[str]) -> list[Path]:
    return [Path(name) for name in names if Path(name).is_file()]


def answers_of(model: Model, cells: pd.DataFrame) -> pd.Series:
    applied = model.applied_to(cells)
    return pd.Series(applied.labels(applied.decisions.classes), index=cells.index, dtype=object)


def number_labels(labels: pd.Series, classes: Sequence[Label]) -> tuple[Ints, list[str]]:
    """Each label's place among the classes and then the other labels, which are returned too.

    A blank is `NO_ANSWER`. Letter case, width and the spelling of a number do not matter.
    """
    names = [as_text(label) for label in classes]
    places, distinct = pd.factorize(labels)
    keys = {_key(name): k for k, name in enumerate(names)}
    numbers = []
    for text in map(as_text, distinct.tolist()):
        if text.strip() and keys.setdefault(_key(text), len(names)) == len(names):
            names.append(text)
        numbers.append(names.index(text) if text in names else keys.get(_key(text), NO_ANSWER))
    return np.array([*numbers, NO_ANSWER])[places], names[len(classes) :]


def _key(text: str) -> str:
    try:
        return repr(float(text))
    except ValueError:
        return folded(text)


def compare_methods(
    verdicts: dict[str, pd.Series], classes: Sequence[Label], y: Ints, ours: Ints, units: Ints
) -> tuple[list[Compared], list[Finding]]:
    """Score each method's ``verdicts``, and test them against ``ours``."""
    compared, findings = [], []
    for name, labels in verdicts.items():
        theirs, foreign = number_labels(labels, classes)
        scored, (model, method) = score(y, theirs, units), (ours == y, theirs == y)
        compared.append(
            Compared(
                name=name,
                accuracy=scored.accuracy,
                balanced_accuracy=scored.balanced_accuracy,
                interval=scored.interval,
                unanswered=int((theirs == NO_ANSWER).sum()),
                only_model=int((model & ~method).sum()),
                only_method=int((method & ~model).sum()),
                p_value=paired_test(model, method, units),
            )
        )
        if foreign:
            n = int((theirs >= len(classes)).sum())
            message = Text.plural(
                "In {n:,} row, {method} answers {names}, which the table never has, so that counts "
                "as wrong. If these are other names of its classes, rename them.",
                "In {n:,} rows, {method} answers {names}, which the table never has, so that "
                "counts as wrong. If these are other names of its classes, rename them.",
                n,
                method=name,
                names=listing(foreign),
            )
            findings.append(Finding("foreign_verdicts", message, serious=n > len(y) / 10))
    return compared, findings


def paired_test(one: Mask, other: Mask, units: Ints) -> float:
    """McNemar's test, two-sided, of two methods' right answers.

    It is exact for single rows. A unit's rows err together, so there each unit's lead counts as one
    piece of evidence, in the normal approximation.
    """
    leads = np.bincount(units, one.astype(np.float64) - other)
    if np.abs(leads).max() > 1:
        return math.erfc(abs(leads.sum()) / math.sqrt(2 * (leads**2).sum()))
    won, lost = int((leads > 0).sum()), int((leads < 0).sum())
    return min(2 * float(bdtr(min(won, lost), won + lost, 0.5)), 1.0) if won != lost else 1.0
