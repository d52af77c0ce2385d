"""Which kind each column is (numbers, dates or labels), and its values."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import filterfalse

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.files.cells import (
    FRACTIONAL,
    NEVER_A_VALUE,
    PLAIN_NUMBER,
    TEXT,
    Kind,
    clean,
    kind,
    plain,
    spelled,
    typed_number,
)
from gridsift.files.dates import read_dates, read_numbered_dates
from gridsift.files.durations import SECONDS, are_durations, in_seconds
from gridsift.files.names import folded
from gridsift.files.numbers import NumberParser
from gridsift.files.sheet import Origin

_SAMPLE = 300  # cells that show a column's kind; a share of them is within 6 points of the truth
_EXACT_DIGITS = 15  # what a float64 keeps
_PLAIN_LABEL = "[A-Za-z一-龥]([ -~一-龥]*[!-~一-龥])?|[0-9]+"  # one that cleaning would not change
_WHOLE = re.compile(r"-?(0|[1-9][0-9]*)(\.0+|\.[0-9]+[eE]\+?[0-9]{1,2})?")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")
_STAND_INS = (Kind.EMPTY, Kind.NO_NUMBER, Kind.NOT_DETECTED)


@dataclass
class ColumnReader:
    """How one file's columns are read.

    ``marks`` are the decimal marks that its top proves, and ``units`` those of its numbers.
    """

    origin: Origin
    missing: Collection[str]
    findings: list[Finding]
    separator: str | None = None
    marks: set[str] = field(default_factory=set)
    units: dict[str, str] = field(default_factory=dict)

    @property
    def decimal(self) -> str | None:
        """The mark that plain numbers are taken to have, if it is sure enough."""
        if self.separator == ",":
            return None if self.marks == {","} else "."
        return min(self.marks) if self.separator and len(self.marks) == 1 else None

    def are_plain(self, texts: Iterable[str]) -> bool:
        """Whether cells are plain numbers, or such as ``n/a`` and ``<0.1`` that stand for one.

        What they mean then does not depend on how the column's other numbers were typed.
        """
        missing = set(map(folded, self.missing))
        for text in map(clean, filterfalse(PLAIN_NUMBER[self.decimal].fullmatch, texts)):
            if folded(text) in missing or kind(text) in _STAND_INS:
                continue
            values, unit, below = typed_number(text) or ({}, "", False)
            if not (below and not unit and self.decimal in values and len({*values.values()}) == 1):
                return False
        return True

    def read(
        self,
        cells: pd.DataFrame,
        words: Mapping[str, pd.Series],
        nominal: Collection[str],
        numeric: Collection[str],
    ) -> pd.DataFrame:
        """Give each column its kind. Those named have theirs already.

        ``words`` has the text that stood in columns of numbers, for which `are_plain` holds.
        """
        columns: dict[str, pd.Series | NumberParser] = {}
        for name, column in cells.items():
            if name in nominal:
                columns[name] = self._labels(column)
            elif name in words:
                columns[name] = self._parser(words[name].rename(name), name in numeric)
            else:
                columns[name] = self._guess(column, name in numeric)
        pending = {name: each for name, each in columns.items() if isinstance(each, NumberParser)}
        marks = self.marks.union(*(parsed.marks for parsed in pending.values()))
        for name, parsed in pending.items():
            numbers, findings = parsed.read(marks, self.separator)
            if name in words:
                numbers = cells[name].fillna(numbers) if numbers.count() else cells[name]
            columns[name] = self._numbers(numbers)
            self.findings += findings
            self.units |= {name: parsed.unit} if parsed.unit else {}
        for name, column in columns.items():
            if isinstance(column, pd.Series) and column.dtype.kind in "if" and name not in numeric:
                columns[name], findings = read_numbered_dates(column)
                self.findings += findings
        return pd.DataFrame(columns, cells.index, copy=False)

    def _parser(self, cells: pd.Series, numeric: bool) -> NumberParser:
        return NumberParser(cells, self.origin, self.missing, self.decimal, guessed=not numeric)

    def _guess(self, cells: pd.Series, numeric: bool) -> pd.Series | NumberParser:
        if cells.dtype.kind in "if":
            return self._numbers(cells)
        filled = cells.dropna() if cells.hasnans else cells
        spread = filled.iloc[:: len(filled) // _SAMPLE + 1].tolist()
        sample = [text for cell in spread if (text := clean(spelled(cell))) not in self.missing]
        if cells.dtype != "category" and are_durations(cells, sample, numeric):
            cells, finding = in_seconds(cells)
            self.findings.append(finding)
            self.units[str(cells.name)] = SECONDS
            return self._parser(cells, numeric)
        if numeric:
            return self._parser(cells if cells.dtype == object else cells.astype(TEXT), numeric)
        if cells.dtype.kind == "M":
            return cells.dt.as_unit("us")
        if cells.dtype == "category":
            return self._labels(cells)
        kinds = Counter(map(kind, sample))
        n_filled = len(sample) - kinds[Kind.EMPTY] - kinds[Kind.NO_NUMBER]
        if 2 * kinds[Kind.DATE] > n_filled and (dated := read_dates(cells)):
            self.findings += dated[1]
            return dated[0]
        if are_codes(sample) and are_codes(clean(spelled(c)) for c in filled.unique().tolist()):
            name, example = str(cells.name), min(filter(str.isdigit, sample))
            message = Text(
                "Column '{name}' holds codes such as '{example}', and is read as text.",
                name=name,
                example=example,
            )
            self.findings.append(Finding("read_as_text", message, (name,)))
            return self._labels(cells)
        words = sum(kind(text) is Kind.WORD and not FRACTIONAL.search(text) for text in sample)
        if words <= 0.9 * n_filled:  # else it is text, and too slow to parse cell by cell
            parsed = self._parser(cells, numeric)
            if parsed.is_numeric():
                return parsed
            self.findings += parsed.text_findings()
        return self._labels(cells)

    def _numbers(self, cells: pd.Series) -> pd.Series:
        """Whole numbers are int64 and others float64, however the file spelled them."""
        if gaps := self._missing_numbers():
            cells = cells.mask(cells.isin(gaps))
        values = cells.to_numpy()
        if values.dtype.kind == "i":
            return cells
        if (infinite := np.isinf(values)).any():
            raise InputError(
                "{place}: column '{name}' is infinite ({n} in all). Correct such cells, or add "
                "--missing inf.",
                place=self.origin.at(cells.index[infinite.argmax()]),
                name=cells.name,
                n=infinite.sum(),
            )
        whole = all(
            (part == np.trunc(part)).all() and (np.abs(part) < 2**53).all()
            for part in (values[:20], values)
        )
        return cells.astype(np.int64) if whole else cells

    def _missing_numbers(self) -> list[float]:
        numbers = [n for n in map(typed_number, self.missing) if n and not (n.unit or n.below)]
        values = [next(iter(number.values.values())) for number in numbers if number.values]
        return [*values, -np.inf] if np.inf in values else values

    def _labels(self, cells: pd.Series) -> pd.Series:
        if cells.dtype == TEXT and cells.head(_SAMPLE).is_unique:  # names, with nothing to save
            codes, distinct = np.arange(len(cells)), pd.Index(cells)
        else:
            codes, distinct = pd.factorize(cells)
        if distinct.dtype != "str":
            distinct = pd.Index([spelled(cell) for cell in distinct.tolist()], dtype=TEXT)
        labels = pd.Series(distinct.array, copy=True)
        odd = ~labels.str.fullmatch(_PLAIN_LABEL, na=True)  # the loop is slow for a million names
        labels.loc[odd] = [self._label(clean(label)) for label in labels[odd].tolist()]
        labels = labels.mask(
            labels.isin({*NEVER_A_VALUE, *self.missing, *map(self._label, self.missing)})
        )
        if all(label.upper() in ("TRUE", "FALSE") for label in labels.dropna()):
            labels = labels.str.upper()
        if cells.dtype == TEXT and labels.array.equals(distinct.array):
            return cells
        return pd.Series(labels.array.take(codes, allow_fill=True), cells.index)

    def _label(self, text: str) -> str:
        """Spell a label that is a number in one way: 1.0 is 1, but 001 and 1.10 stay."""
        number = plain(text)
        if self.decimal == "," and _DECIMAL_COMMA.fullmatch(number):
            number = number.replace(",", ".")
        elif not _WHOLE.fullmatch(number):
            return text
        if "." in number and _WHOLE.fullmatch(number):
            return spelled(float(number)) if "e" in number.lower() else number.partition(".")[0]
        return number


def are_codes(texts: Iterable[str]) -> bool:
    """Whether digits name things, as 001 does, or a number too long for a float."""
    codes = set()
    for text in texts:
        if text.isdigit():
            codes.add(text)
        elif kind(text) not in (Kind.EMPTY, Kind.NO_NUMBER):
            return False
    if not codes:
        return False
    shortest = min(map(len, codes))
    padded = sum(code[0] == "0" for code in codes)
    enough = padded > 1 or 10 * padded > len(codes)  # one leading zero among many is a typing slip
    return shortest > _EXACT_DIGITS or (shortest > 1 and enough)
