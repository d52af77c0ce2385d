"""Columns that cannot be features. The classes play no part in this, so it leaks nothing."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridsift.common.messages import Text
from gridsift.files.names import words_of
from gridsift.model.columns import holds_numbers

MAX_VALUES = 1000
_FEW_VALUES = 20
_FEWEST_COUNTED = 10
_NUMBERING = re.compile(r"\b(id|sn|serial|serial (no|number))$|序号$|编号$|流水号$")
_ORDERING = re.compile(r"\b(no|nr|number|index|row)$|^(time|timestamp|时间|时间戳)$")


@dataclass(frozen=True)
class Reason:
    """Why a column is left out. ``words`` completes "It is left out: ..."."""

    kind: str
    words: Text


IGNORED = Reason("ignored", Text("it was named in --ignore", "已由 --ignore 指定"))
GROUP = Reason("group", Text("it names the unit that a row belongs to", "它标明各行所属的单元"))
EMPTY = Reason("empty", Text("it has no values", "该列没有任何值"))
CONSTANT = Reason("constant", Text("it is constant", "该列取值恒定"))
SERIAL = Reason("serial", Text("it counts the rows, like a serial number", "它是行的序号"))
DATE = Reason("date", Text("it holds dates or times", "该列是日期或时间"))
TEXT = Reason(
    "text",
    Text("it holds names or free text that seldom repeat", "该列是很少重复的名称或自由文本"),
)


def holds_dates(cells: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(cells)
    return kind.startswith(("date", "time", "period"))


def screen(cells: pd.Series, nominal: bool) -> Reason | None:
    known = cells.dropna()
    if known.empty:
        return EMPTY
    if holds_numbers(known) and not nominal:
        values = known.to_numpy(dtype=np.float64)
        if values.min() == values.max():
            return CONSTANT
        return SERIAL if _counts_rows(values) or is_called_serial(known) else None
    if holds_dates(known):
        return DATE
    distinct = known.astype(str).nunique() if known.dtype == object else known.nunique()
    if distinct == 1:
        return CONSTANT
    if distinct == len(known) or distinct > min(max(len(known) / 2, _FEW_VALUES), MAX_VALUES):
        return TEXT
    return None


def _counts_rows(values: np.typing.NDArray[np.float64]) -> bool:
    """Whole numbers in even steps, though rows may have been shuffled or a few deleted."""
    if (values % 1 != 0).any():
        return False
    steps = np.diff(np.sort(values))
    if len(values) < _FEWEST_COUNTED:  # so few may well be measurements, unless they are 1, 2, 3...
        return len(values) > 4 and bool((np.diff(values) == 1).all())
    in_order = abs(np.sign(np.diff(values)).sum()) == len(steps)
    return steps.min() > 0 and np.mean(steps == steps.min()) >= (0.5 if in_order else 0.7)


def is_called_serial(cells: pd.Series) -> bool:
    """Numbers in uneven steps, which only the column's name tells from a measurement."""
    words, values = words_of(str(cells.name)), cells.dropna().to_numpy(np.float64)
    if len(values) < _FEWEST_COUNTED:
        return False
    if _NUMBERING.search(words) and not (values % 1).any():
        return len(np.unique(values)) > 0.95 * len(values)
    return bool(_ORDERING.search(words) and (np.diff(values) > 0).all())
