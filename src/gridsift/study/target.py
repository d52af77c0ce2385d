"""The class column: which rows have a class, and whether it holds classes at all."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.language import Text, listing, sentences
from gridsift.core.types import Ints, Label
from gridsift.data.columns import as_text, holds_numbers

MAX_CLASSES = 200
_FEW_CLASSES = 20
_FEW_ROWS = 5  # so few cannot tell a class from a measurement


def read_classes(
    frame: pd.DataFrame, target: str, source: Text, grades: Sequence[str] = ()
) -> tuple[list[Label], Ints]:
    """Return the sorted labels, and each row's place among them, or -1 if it has no class.

    ``grades`` are the labels of a target that was cut into grades, in their order.
    """
    places, distinct = pd.factorize(frame[target])
    labels = [_label(value) for value in distinct.tolist()]
    if len(set(map(type, labels))) > 1 and not holds_numbers(pd.Series(labels)):
        labels = [as_text(label) for label in labels]
    classes = sorted({label for label in labels if as_text(label).strip()}, key=_order)
    classes = [grade for grade in grades if grade in classes] or classes
    place_of = {label: place for place, label in enumerate(classes)}
    y = np.array([*(place_of.get(label, -1) for label in labels), -1])[places]

    n_rows = int(np.count_nonzero(y >= 0))
    if not classes:
        fault = Text("it has no classes")
    elif len(classes) == 1:
        fault = Text("it has only the class {label}", label=listing(classes))
    elif n_rows <= _FEW_ROWS and n_rows < 1.5 * len(classes):
        raise InputError(
            "{table} has only {rows} rows, with {n} classes in '{name}'. A study needs several "
            "rows of each class.",
            table=source,
            rows=n_rows,
            n=len(classes),
            name=target,
        )
    elif not grades and _is_continuous(classes, n_rows):
        fault = Text(
            "it has {n} different values in {rows} rows, so it is a continuous measurement or a "
            "name, not a class",
            n=len(classes),
            rows=n_rows,
        )
    elif len(classes) > MAX_CLASSES:
        fault = Text("it has {n} classes; the limit is {most}", n=len(classes), most=MAX_CLASSES)
    else:
        return classes, y
    raise InputError(
        "{table}: column '{name}' cannot be the target: {fault}.\n{advice}",
        table=source,
        name=target,
        fault=fault,
        advice=Text("Check --grades.")
        if grades
        else sentences(_advice(frame, target), _cure(classes, y)),
    )


def holds_classes(cells: pd.Series) -> bool:
    """Whether a column that nobody has named as the target plainly is one."""
    labels = [_label(value) for value in cells.dropna().unique()[: MAX_CLASSES + 1].tolist()]
    few = cells.dtype.kind != "M" and 0 < len(labels) <= MAX_CLASSES
    fractions = any(_number(label) % 1 > 0 for label in labels)
    return few and not fractions and not _is_continuous(labels, cells.count())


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


def _cure(classes: list[Label], y: Ints) -> Text | None:
    """For a measurement, suggest grades of about a third of the rows each."""
    numbers = np.array([_number(label) for label in classes])[y[y >= 0]]
    if len(classes) < 3 or np.isfinite(numbers).mean() < 0.9:
        return None
    thirds = np.quantile(numbers[np.isfinite(numbers)], [1 / 3, 2 / 3])
    limits = dict.fromkeys(as_text(float(f"{limit:.3g}")) for limit in thirds)
    return Text("Or cut it into classes, as with --grades {limits}.", limits=",".join(limits))


def _advice(frame: pd.DataFrame, target: str) -> Text:
    top = frame.drop(columns=target).head(100_000)
    counts = top.nunique()
    likely = counts[counts.between(2, min(50, len(top) // 2))].index
    # Whole numbers with many values are more often a measurement than codes of classes.
    codes = (name for name in likely if counts[name] <= 10 or not holds_numbers(top[name]))
    plain = (name for name in codes if holds_classes(top[name]))
    words_first = sorted(plain, key=lambda name: holds_numbers(top[name]))
    if not words_first:
        return Text("Name the column of classes with --target.")
    return Text(
        "Name the column of classes with --target, such as {names}.", names=listing(words_first, 4)
    )
