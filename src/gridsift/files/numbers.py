"""Columns of numbers as people type them: with separators, units, limits and gaps."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.files.cells import (
    FRACTIONAL,
    Kind,
    TypedNumber,
    clean,
    is_unit,
    kind,
    plain,
    plain_numbers,
    spelled,
    typed_number,
)
from gridsift.files.names import folded
from gridsift.files.sheet import Origin
from gridsift.files.units import FRACTION, shifted

_DECORATED = re.compile(r"[(>≥~≈$€£¥￥=+\- ]*\d[\d., ]*[)\-+*€$ ]*")


class NumberParser:
    """The distinct cells of a column, sorted by what they could mean as numbers.

    Parameters
    ----------
    cells : text, or a workbook's floats and text, by line number.
    missing : the user's words for a missing value.
    decimal : the file's decimal mark if it is known; plain numbers are then read in bulk.
    guessed : whether the column might as well hold labels.
    """

    def __init__(
        self,
        cells: pd.Series,
        origin: Origin,
        missing: Collection[str],
        decimal: str | None,
        *,
        guessed: bool,
    ) -> None:
        self.name, self._lines, self._origin = str(cells.name), cells.index, origin
        self.unit: str | None = None  # known once the column is read
        nominal = Text(', or read it as labels with --nominal "{name}"', name=self.name)
        self._alternative = nominal if guessed else ""
        self._codes, distinct = pd.factorize(cells)
        self._rows = np.bincount(self._codes + 1, minlength=len(distinct) + 1)[1:]
        self._cells, self._decimal = distinct, decimal
        self._values = plain_numbers(distinct, decimal)
        self._plain = np.flatnonzero(~np.isnan(self._values))
        odd = np.flatnonzero(np.isnan(self._values))
        self._texts = dict(zip(odd.tolist(), map(clean, distinct[odd].tolist()), strict=True))
        self._votes: Counter[str] = Counter()
        if decimal:
            self._votes[decimal] = self._count(np.flatnonzero(abs(np.modf(self._values)[0]) > 0))
        self._numbers: dict[int, TypedNumber] = {}
        self._others: dict[Kind, list[int]] = {each: [] for each in Kind}
        words = set(map(folded, missing))
        for i, text in self._texts.items():
            found = Kind.NO_NUMBER if words and folded(text) in words else kind(text)
            if found is Kind.NUMBER and (number := typed_number(text)) and number.values:
                self._numbers[i] = number
                if len(number.values) == 1:
                    self._votes[next(iter(number.values))] += self._rows[i]
            else:
                self._others[found].append(i)
        self._bad = sorted(i for k in (Kind.NUMBER, Kind.DATE, Kind.WORD) for i in self._others[k])

    @property
    def marks(self) -> set[str]:
        """The decimal mark that this column proves, if any."""
        return {mark for mark, votes in self._votes.most_common(1) if votes}

    def is_numeric(self) -> bool:
        """Whether most cells are numbers, well typed or not."""
        exact = [number for number in self._numbers.values() if not number.below]
        if not (exact or self._plain.size):
            return not self._bad  # '<0.1' alone is a limit, but beside '5-10' it is a label
        units = {number.unit for number in self._numbers.values()}
        if not self._plain.size and "" not in units and not self.marks:
            one_word = len(units) == 1 and min(units).isascii()
            if not (one_word or all(map(is_unit, units))):
                return False  # such as 1A, 1B, 2A
        return 2 * self._count(self._words()) <= self._n_filled()

    def text_findings(self) -> list[Finding]:
        """Tell of a column that is read as text, though a fifth or more of it is numbers."""
        numeric = [i for i in self._bad if FRACTIONAL.search(self._text(i))]
        numeric += [i for i, n in self._numbers.items() if not (n.unit or n.below)]
        if 5 * self._count([*numeric, *self._plain]) < self._n_filled():
            return []
        message = Text(
            "Column '{name}' is read as text, because many cells are no numbers: {cells}.",
            name=self.name,
            cells=self._examples(self._bad or list(self._numbers)),
        )
        return [Finding("read_as_text", message, (self.name,))]

    def read(self, file_marks: set[str], separator: str | None) -> tuple[pd.Series, list[Finding]]:
        """The column's numbers, given the decimal marks that the whole file proves."""
        mark, findings = self._choose_mark(file_marks, separator)
        bad = self._bad + [i for i, number in self._numbers.items() if mark not in number.values]
        if self._decimal not in (None, mark):
            bad += [i for i in self._plain.tolist() if str(self._decimal) in self._text(i)]
        if bad:
            raise self._error(
                Text(
                    "holds numbers, but also {cells}.\n"
                    "Correct those cells, or add --missing WORD for a gap{alternative}.",
                    cells=self._examples(sorted(bad)),
                    alternative=self._alternative,
                )
            )
        findings += [*self._drop_unit(), *self._conventions()]
        values = np.append(self._values, np.nan)  # an empty cell's code is -1
        values[self._others[Kind.NOT_DETECTED]] = 0
        for i, number in self._numbers.items():
            value = number.values[mark] / (2 if number.below else 1)
            values[i] = shifted(value, -2) if number.unit == "%" else value
        return pd.Series(values[self._codes], self._lines, name=self.name), findings

    def _choose_mark(
        self, file_marks: set[str], separator: str | None
    ) -> tuple[str, list[Finding]]:
        either = [i for i, number in self._numbers.items() if len(set(number.values.values())) > 1]
        marks = self.marks or file_marks
        if not either:
            return min(self.marks or {self._decimal or "."}), []
        commas = [i for i in either if "," in plain(self._text(i))]
        # Between commas, 1.234 is a decimal unless other columns have decimal commas in quotes.
        contested = separator == "," and not commas and not self.marks and marks == {","}
        if len(marks) == 1 and not contested:
            mark = min(marks)
            doubtful = commas if mark == "." else sorted(set(either) - set(commas))
        else:
            # Semicolons come from Europe, where 950 and 1.200 are likely to be whole numbers.
            mixed = len(either) < len(self._numbers) + len(self._plain)
            if commas or contested or (separator == ";" and mixed):
                raise self._error(
                    Text(
                        "has a mark that may stand for thousands or for decimals, in {cells}.\n"
                        "Save the table without thousands separators and with decimal points, or "
                        "as a workbook with real numbers.",
                        cells=self._examples(commas or either),
                    )
                )
            mark, doubtful = ".", either if separator == ";" else []
        if not doubtful:
            return mark, []
        message = Text(
            "Column '{name}' has numbers such as {cell}, which is read as {value}.",
            name=self.name,
            cell=self._examples(doubtful[:1]),
            value=spelled(self._numbers[doubtful[0]].values[mark]),
        )
        return mark, [Finding("number_format", message, (self.name,))]

    def _drop_unit(self) -> list[Finding]:
        if not any(number.unit for number in self._numbers.values()):
            return []
        places: dict[str, list[int]] = {"": self._plain[self._values[self._plain] != 0].tolist()}
        for i, (values, unit, below) in self._numbers.items():
            if unit or (any(values.values()) and not below):  # zero needs no unit
                # KV is kV, but MV is not mV.
                places.setdefault(unit if unit[:1] in "mM" else folded(unit), []).append(i)
        usual, *rest = sorted(filter(None, places.values()), key=self._count, reverse=True)
        if rest:
            raise self._error(
                Text(
                    "mixes units: beside '{usual}' it has {cells}.\n"
                    "Give all in one unit{alternative}.",
                    usual=self._text(usual[0]),
                    cells=self._examples(sorted(i for group in rest for i in group)),
                    alternative=self._alternative,
                )
            )
        self.unit = next(number.unit for number in self._numbers.values() if number.unit)
        if self.unit == "%":
            self.unit = FRACTION
            message = Text("Column '{name}' is in percent: 5% is read as 0.05.", name=self.name)
            return [Finding("percent", message, (self.name,))]
        message = Text(
            "Column '{name}' has the unit '{unit}' after its numbers; it was dropped.",
            name=self.name,
            unit=self.unit,
        )
        return [Finding("unit_dropped", message, (self.name,))]

    def _conventions(self) -> Iterator[Finding]:
        limits = [i for i, number in self._numbers.items() if number.below]
        for finding, places, value in [
            ("missing_words", self._others[Kind.NO_NUMBER], Text("read as missing")),
            ("not_detected", self._others[Kind.NOT_DETECTED], Text("read as 0")),
            ("below_limit", limits, Text("read as half the limit")),
        ]:
            if places:
                message = Text.plural(
                    "Column '{name}' has {n} cell {read_as}: {cells}.",
                    "Column '{name}' has {n} cells {read_as}: {cells}.",
                    self._count(places),
                    name=self.name,
                    read_as=value,
                    cells=self._examples(places),
                )
                yield Finding(finding, message, (self.name,))

    def _words(self) -> list[int]:
        """The cells that are not even attempts at a number."""
        others = self._others[Kind.WORD] + self._others[Kind.DATE]
        return [i for i in others if not _DECORATED.fullmatch(plain(self._text(i)))]

    def _n_filled(self) -> int:
        gaps = self._others[Kind.EMPTY] + self._others[Kind.NO_NUMBER]
        return int(self._rows.sum()) - self._count(gaps)

    def _count(self, places: ArrayLike) -> int:
        return int(self._rows[np.asarray(places, np.intp)].sum())

    def _text(self, i: int) -> str:
        return self._texts[i] if i in self._texts else clean(spelled(self._cells[i]))

    def _examples(self, places: Sequence[int]) -> Text:
        def example(i: int) -> Text:
            place = self._origin.place(self._lines[np.argmax(self._codes == i)])
            return Text("'{cell}' ({place})", cell=self._text(i)[:40], place=place)

        shown = listing(map(example, places[:3]), quoted=False)
        more = len(places) - 3
        return Text("{cells} and {n} more", cells=shown, n=more) if more > 0 else shown

    def _error(self, fault: Text) -> InputError:
        return InputError(
            "{file}: column '{name}' {fault}", file=self._origin.name, name=self.name, fault=fault
        )
