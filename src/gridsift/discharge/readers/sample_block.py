"""Where the numbers stand in a text export, and what its header says."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count, islice, pairwise

from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.discharge.readers.units import (
    as_number,
    is_number,
    names_time,
    split_unit,
    stated_interval,
)
from gridsift.files.separators import find_separator, split_lines

_NUMBERED = re.compile(r"[+-]?\d+(,\d+(e[+-]?\d+)?)?", re.I)
_SURELY_DECIMAL = re.compile(r"-0,.*|.*,0\d.*|.*,\d+e.*|[^,]*", re.I)
_LINE = re.compile(r"([^\n]*)\n")
_KEY_AND_VALUE = re.compile(r"[#%\s]*([^=:]+?)\s*[=:]+\s*([^=:]+):?")
_NO_GAP = re.compile(r"^[#%]\s|\s(?=[(\[]\w+[)\]])|(?<=Channel) (?=\w\b)")
_NO_NAME = re.compile(r"|[-+\d?].*|nan|n/a|#.*!", re.I)
_SAMPLE_LINES = 60  # enough for the samples to outvote a footer
_HEADER_LINES = 200_000  # a segmented capture lists each of its triggers
_HEADER_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class SampleBlock:
    """The table of numbers in a text: ``text[start:stop]``, below ``first_line`` other lines."""

    separator: str
    decimal: str
    columns: list[int]
    start: int
    stop: int
    first_line: int
    header: list[list[str]]
    beside: list[list[str]]
    """The first rows of the table, which on older Tektronix models hold settings too."""

    def labels(self) -> list[str]:
        """Each column's name with its unit, which may stand in a row of its own."""
        rows = [row for row in self.header if any(row)][-2:]
        cells = [
            [row[c].lstrip("#% ") if c < len(row) else "" for c in self.columns] for row in rows
        ]
        if not rows or len(rows[-1]) <= self.columns[-1] or rows[-1][0].endswith(":"):
            return [""] * len(self.columns)
        names, units = zip(*map(split_unit, cells[-1]), strict=True)
        if len(rows) == 2 and any(units) and not any(names[1:] or names):
            if names[0] and names_time(cells[1][0]):  # "Time,Volt" may stand below any remark
                cells[0][0], cells[1][0] = cells[1][0], ""
            pairs = zip(*cells, strict=True)
            return [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in pairs]
        return cells[-1]

    def doubtful_row(self) -> list[float]:
        """The numbers of the last line of the header, if that may be a sample as well."""
        row = self.header[-1] if self.header else []
        if len(self.columns) < 2 or len(row) <= self.columns[-1]:
            return []
        word, *others = (row[c] for c in self.columns)
        are_channels = all(re.fullmatch("[1-8]", cell) for cell in others)
        return (
            [*map(as_number, others)]
            if _word_and_numbers(word, others) and not are_channels
            else []
        )

    def settings(self) -> list[tuple[str, str]]:
        """Every pair that may be a setting: side by side, in one cell, or one above the other."""
        rows = [row[:40] for row in self.header[:300] + self.beside if any(row)]
        pairs = [pair for row in rows for pair in zip(row, _with_units(row), strict=False)]
        pairs += [(m[1], m[2]) for row in rows for c in row if (m := _KEY_AND_VALUE.fullmatch(c))]
        pairs += [(m[1], m[2]) for row in rows if (m := _KEY_AND_VALUE.fullmatch(" ".join(row)))]
        pairs += [(" ".join(row[:-1]), row[-1]) for row in rows if len(row) == 3]
        above = [row for row in self.header[-300:] if any(row)]
        return pairs + [pair for a, b in pairwise(above) for pair in zip(a, b, strict=False)]


def find_sample_block(text: str, source: str) -> SampleBlock:
    """Judge by the last lines, which are data, and then seek the first line like them."""
    tail = list(islice(filter(str.strip, _lines_backward(text)), _SAMPLE_LINES))[::-1]
    tail = tail[-3:] if len(tail) > 3 and len(tail[-2]) > 5000 else tail  # a segment a line
    one_column = _has_decimal_commas_only(tail, text[:200].partition("\n")[0])
    separator = ";" if one_column else find_separator([line.strip() for line in tail]) or ","
    if all(line.startswith("\t") for line in tail):  # LabVIEW leaves its time column empty
        separator = "\t"
    rows = [cells(line, separator) for line in tail]
    kinds = Counter(filter(None, numeric := list(map(_numeric, rows))))
    if not kinds:
        raise InputError(
            "{source} has no columns of numbers, so it is no recording.", source=source
        )
    columns = list(max(kinds, key=lambda kind: kinds[kind] * (1 + (0 in kind))))
    data = [row for row, own in zip(rows, numeric, strict=True) if set(columns).issubset(own)]
    comma = any("," in row[c] for row in data if "," in "".join(row) for c in columns)
    # "Points:,2000" is no row of ",0.12"; but further left of the numbers, settings do stand.
    unworded = columns[0] == 1 and not any(r[0][:1].isalpha() for r in rows[-3:] if r)
    header: list[list[str]] = []
    for match in _LINE.finditer(text):
        row = cells(match[1], separator)
        if _is_data(row, columns) and not (unworded and row[0].lstrip("#% ")[:1].isalpha()):
            break
        header.append(row)
        if len(header) > _HEADER_LINES or match.end() > _HEADER_CHARACTERS:
            raise InputError(
                "{source}: no samples in its first {n:,} lines.", source=source, n=len(header)
            )
    start, stop, first_line = match.start(), len(text), len(header)
    _drop_broken_rows(header, columns, data, source)
    for line in _lines_backward(text):
        if _is_data(cells(line, separator), columns):
            break
        stop = text.rfind("\n", 0, stop - 1) + 1
    first_rows = text[start : start + 4000].split("\n")[:30] if columns[0] else []
    beside = [cells(line, separator)[: columns[0]] for line in first_rows]
    return SampleBlock(separator, ".,"[comma], columns, start, stop, first_line, header, beside)


def bad_line(source: str, line: int, fault: Text) -> InputError:
    return InputError(
        "{source}, line {line}: {fault}. Mend the line, or save the recording again.",
        source=source,
        line=line,
        fault=fault,
    )


def _drop_broken_rows(
    header: list[list[str]], columns: list[int], data: list[list[str]], source: str
) -> None:
    """A first row with a bad cell must not pass for the names, and so hide the true units.

    Keysight starts with rows that have a time and no samples; those are only passed over.
    """
    while header and len(columns) > 1 and len(header[-1]) > columns[-1]:
        first, *others = (header[-1][c] for c in columns)
        measured = any(is_number(cell) and not cell.isdigit() for cell in others)
        nameless = measured and _NO_NAME.fullmatch(first)
        if not (is_number(first) or nameless or _is_sample(header, columns, data)):
            return
        if any(others):
            raise bad_line(source, len(header), Text("a sample is missing, or is not a number"))
        header.pop()


def _is_sample(header: list[list[str]], columns: list[int], data: list[list[str]]) -> bool:
    """Whether the header's last row, a word and then numbers, is a sample and no setting."""
    word, *others = (header[-1][c] for c in columns)
    if not _word_and_numbers(word, others):
        return False
    if above := next((row for row in reversed(header[:-1]) if any(row)), None):
        return len(above) > columns[-1] and names_time(above[columns[0]])
    samples = [as_number(row[columns[1]]) for row in data]
    low, high = min(samples), max(samples)
    return not others[0].isdigit() and 2 * low - high <= as_number(others[0]) <= 2 * high - low


def _word_and_numbers(word: str, others: list[str]) -> bool:
    """Whether a row could be a sample whose first cell is spoiled."""
    if not all(map(is_number, others)):
        return False
    return not (names_time(word) or stated_interval([(word, others[0])]))


def _lines_backward(text: str) -> Iterator[str]:
    stop = len(text) - 1
    while stop > 0:
        start = text.rfind("\n", 0, stop) + 1
        yield text[start:stop].rstrip("\r")
        stop = start - 1


def cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [cell.strip('"') for cell in _NO_GAP.sub("", line).split()]
    quoted = (
        split_lines([line.strip() if separator != "\t" else line.rstrip("\r")], separator)
        if '"' in line
        else []
    )
    return list(map(str.strip, quoted[0] if quoted else line.split(separator)))


def _has_decimal_commas_only(lines: list[str], first_line: str) -> bool:
    """Whether lines such as ``-0,012`` are one column of samples, and not two of integers."""
    whole = [line.strip() for line in lines[len(lines) // 2 : -1] or lines]  # the last may be cut
    return (
        all(map(_NUMBERED.fullmatch, whole))
        and any(map(_SURELY_DECIMAL.fullmatch, whole))
        and ("," not in first_line or bool(_NUMBERED.fullmatch(first_line.strip())))
    )


def _numeric(row: list[str]) -> tuple[int, ...]:
    numbers = set(filter(is_number, set(row)))  # a matrix's cells are many, but few differ
    return tuple(compress(count(), map(numbers.__contains__, row)))


def _is_data(row: list[str], columns: list[int]) -> bool:
    return len(row) > columns[-1] and all(is_number(row[c]) for c in columns)


def _with_units(row: list[str]) -> list[str]:
    """The cell after each one, joined to the next where that is a short word, such as ``ns``."""
    return [
        f"{value} {unit}" if re.fullmatch(r"[pnuµμmkMG]?(s|Hz|Sa?/s)", unit) else value
        for value, unit in pairwise([*row[1:], ""])
    ]
