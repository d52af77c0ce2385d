"""The class column: which rows have a class, and whether it holds classes at all."""

import numpy as np
import pandas as pd

from gridsift.common.errors import InputError, listing
from gridsift.model.columns import Ints, Label, as_text, holds_numbers

MAX_CLASSES = 200
_FEW_CLASSES = 20


def read_classes(frame: pd.DataFrame, target: str, source: str) -> tuple[list[Label], Ints]:
    """Return the sorted labels, and each row's place among them, or -1 if it has no class."""
    places, distinct = pd.factorize(frame[target])
    labels = [_label(value) for value in distinct.tolist()]
    if len(set(map(type, labels))) > 1 and not holds_numbers(pd.Series(labels)):
        labels = [as_text(label) for label in labels]
    classes = sorted({label for label in labels if as_text(label).strip()}, key=_order)
    place_of = {label: place for place, label in enumerate(classes)}
    y = np.array([*(place_of.get(label, -1) for label in labels), -1])[places]

    if len(classes) < 2:
        holds = f"only the class {listing(classes)}" if classes else "no classes"
        raise InputError(f"{source}: column '{target}' has {holds}. {_advice(frame, target)}")
    n_rows = int(np.count_nonzero(y >= 0))
    if _is_continuous(classes, n_rows):
        raise InputError(
            f"{source}: column '{target}' has {len(classes)} different values in {n_rows} rows, so "
            f"it is a continuous measurement or a name, not a class.\n{_advice(frame, target)}"
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{source}: column '{target}' has {len(classes)} classes; the limit is {MAX_CLASSES}.\n"
            + _advice(frame, target)
        )
    return classes, y


def _label(value: object) -> Label:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    return value if isinstance(value, str | int | float) else as_text(value)


def _number(label: Label) -> float:
    try:
        return float(label)
    except ValueError:
        return np.nan


def _order(label: Label) -> tuple[float, str]:
    """Numbers by size, even when they were read as text; then words by code point."""
    number = _number(label)
    return (number if np.isfinite(number) else np.inf), as_text(label)


def _is_continuous(classes: list[Label], n_rows: int) -> bool:
    numbers = np.array([_number(label) for label in classes])
    numbers = numbers[np.isfinite(numbers)]
    rows_each = n_rows / len(classes)
    if len(numbers) < len(classes) / 2:
        return rows_each == 1 if len(classes) <= _FEW_CLASSES else rows_each < 2
    if (numbers % 1 != 0).any():
        return len(classes) > _FEW_CLASSES or rows_each < 2
    return rows_each < (10 if len(classes) > _FEW_CLASSES else 1.5)


def _advice(frame: pd.DataFrame, target: str) -> str:
    top = frame.drop(columns=target).head(100_000)
    counts = top.nunique()
    likely = counts[counts.between(2, min(50, len(top) // 2))].index
    words_first = sorted(likely, key=lambda name: holds_numbers(top[name]))
    hint = f", such as {listing(words_first, 4)}" if words_first else ""
    return f"Name the column of classes with --target{hint}."
