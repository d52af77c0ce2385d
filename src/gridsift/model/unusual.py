"""Noticing new rows that are unlike those that a model learned from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from msgspec import Struct
from numpy.typing import NDArray

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text, listing
from gridsift.core.types import Floats, Ints, Label
from gridsift.data.columns import Column, as_text
from gridsift.files.attrs import attached_units
from gridsift.files.units import FRACTION, unit_of
from gridsift.model.rule_list import RuleList


class Range(Struct, frozen=True, array_like=True):
    """The least, the median and the greatest training value of a numeric column."""

    low: float
    median: float
    high: float

    @classmethod
    def of(cls, values: Floats) -> Self | None:
        known = values[~np.isnan(values)]
        return cls(*np.quantile(known, [0, 0.5, 1]).tolist()) if len(known) else None

    def far(self, values: Floats) -> NDArray[np.bool_]:
        """Beyond the range by its own width, or a tenth of a range that keeps clear of zero."""
        width = self.high - self.low
        far = (values < self.low - width) | (values > self.high + width)
        nearest = max(self.low, -self.high)
        if nearest > 0.05 * abs(self.median):
            far |= np.abs(values) < nearest / 10
        return far

    def shrunk(self, values: Floats) -> bool:
        """Whether a whole column is so small that only another unit explains it."""
        sizes = np.abs(values[~np.isnan(values) & (values != 0)])
        return len(sizes) >= 10 and bool(np.quantile(sizes, 0.75) < abs(self.median) / 50)


def refuse_percent(
    cells: pd.DataFrame, columns: Sequence[Column], ranges: Sequence[Range | None]
) -> None:
    """Refuse ``5%``, which is 0.05, where a model that knows no unit seems to have learned 5."""
    units = attached_units(cells)
    for column, seen in zip(columns, ranges, strict=True):
        in_hundreds = seen and not column.unit and abs(seen.median) > 2  # 200% is seldom usual
        if seen and in_hundreds and unit_of(column.name, units) == FRACTION:
            raise InputError(
                "Column '{name}' is in percent, and 5% is read as 0.05, but the model learned "
                "from numbers around {median:g}. Study the table again, or take the % signs off.",
                name=column.name,
                median=seen.median,
            )


@dataclass(frozen=True)
class Remark:
    """What is unusual about some rows. ``which`` is each one's place among the ``notes``."""

    rows: NDArray[np.bool_]
    notes: Sequence[Text]
    finding: Finding | None = None
    which: Ints | int = 0

    def said(self, lang: Language) -> NDArray[np.object_] | str:
        return np.array([note.say(lang) for note in self.notes], dtype=object)[self.which]


def remarks(
    column: Column, seen: Range | None, cells: pd.Series, coded: Floats
) -> Iterator[Remark]:
    name, missing = column.name, cells.isna().to_numpy()
    if missing.any():
        yield Remark(missing, [Text("{name} is missing", name=name)])

    unseen = np.isnan(coded) & ~missing
    if unseen.any():
        which, values = pd.factorize(np.array([as_text(c) for c in cells[unseen]], dtype=object))
        message = Text.plural(
            "In {n:,} row, '{name}' has a value that training never saw, which counts as "
            "missing: {values}.",
            "In {n:,} rows, '{name}' has a value that training never saw, which counts as "
            "missing: {values}.",
            len(which),
            name=name,
            values=listing(values),
        )
        notes = [Text("{name} has the unseen value '{value}'", name=name, value=v) for v in values]
        yield Remark(unseen, notes, Finding("unseen_value", message, (name,), True), which)

    if seen is not None:
        far = ~missing if seen.shrunk(coded) else seen.far(coded)
        if far.any():
            message = Text.plural(
                "In {n:,} row, '{name}' is far from its training range ({low:.4g} .. {high:.4g}, "
                "median {median:.4g}). Is its unit the same?",
                "In {n:,} rows, '{name}' is far from its training range ({low:.4g} .. {high:.4g}, "
                "median {median:.4g}). Is its unit the same?",
                int(far.sum()),
                name=name,
                low=seen.low,
                high=seen.high,
                median=seen.median,
            )
            note = Text("{name} is far outside the training range", name=name)
            yield Remark(far, [note], Finding("out_of_range", message, (name,), True))


def unchecked_rules(
    rules: RuleList, classes: Sequence[Label], X: Floats, answers: Ints
) -> Iterator[Remark]:
    """Name the rules that a row might have met, but for a value that it lacks.

    It is a finding where such a rule has another class than the row's answer.
    """
    if not np.isnan(X).any():
        return
    doubts = np.zeros((len(X), rules.n_rules), dtype=bool)
    for i, trial in enumerate(rules.trials(X)):
        doubts[trial.doubtful, i] = True
    rows = np.asarray(doubts.any(axis=1))
    if not rows.any():
        return

    labels = rules.rule_classes()
    names = np.array(
        [
            Text("rule {rule} ({label})", rule=i + 1, label=as_text(classes[k]))
            for i, k in enumerate(labels)
        ]
    )
    packed = np.packbits(doubts[rows], axis=1)  # as bytes, rows sort many times faster
    _, firsts, which = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    notes = [
        Text("{rules} could not be checked", rules=listing(names[some], len(names), quoted=False))
        for some in doubts[rows][firsts]
    ]
    slipped, finding = doubts & (labels != answers[:, None]), None
    if slipped.any():
        message = Text.plural(
            "In {n:,} row, a missing or unseen value leaves it open whether the answer holds: "
            "{rules} could not be checked.",
            "In {n:,} rows, a missing or unseen value leaves it open whether the answer holds: "
            "{rules} could not be checked.",
            int(slipped.any(axis=1).sum()),
            rules=listing(names[slipped.any(axis=0)], quoted=False),
        )
        finding = Finding("unchecked_rule", message, (), True)
    yield Remark(rows, notes, finding, which)


def uncovered_rows(rows: NDArray[np.bool_]) -> Iterator[Remark]:
    if rows.any():
        message = Text.plural(
            "No rule holds for {n:,} row, so it has no answer. A last ELSE would give one.",
            "No rule holds for {n:,} rows, so they have no answer. A last ELSE would give one.",
            int(rows.sum()),
        )
        yield Remark(rows, [Text("no rule holds")], Finding("no_rule", message, (), True))
