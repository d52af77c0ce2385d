"""Where the table lies among a file's cells: titles, header, units, rows, totals and notes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import median_high

from gridsift.common.errors import InputError, listing
from gridsift.common.messages import Finding, Text
from gridsift.files.cells import Kind, is_unit, kind, quantity
from gridsift.files.names import folded
from gridsift.files.sheet import Sheet

Row = Sequence[str]

_VALUES = (Kind.NUMBER, Kind.NOT_DETECTED, Kind.DATE)
_REMARK = re.compile(r"(#|//|%) |```|.*[:：]$")


@dataclass
class Layout:
    """What the top of a file tells.

    ``header`` is empty if there is none. ``measured`` are the columns of numbers or dates.
    """

    header: list[str]
    first_line: int
    measured: set[int]
    findings: list[Finding] = field(default_factory=list)


class _Pattern:
    """What the rows of data look like, learned from the lower half of the top."""

    def __init__(self, rows: Sequence[Row]) -> None:
        wide = [row for row in rows if _filled(row) > 1] or rows
        lower = wide[len(wide) // 2 :]
        self.filled = median_high(map(_filled, lower))
        votes: Counter[int] = Counter()
        for row in lower[-30:]:
            for j, cell in enumerate(row):
                votes[j] += (kind(cell) in _VALUES) - (kind(cell) is Kind.WORD)
        self.measured = {j for j, vote in votes.items() if vote > 0}
        # Each distinct row counts once, because joined files repeat their header.
        self.counts = Counter(place for row in set(map(tuple, rows)) for place in enumerate(row))

    def is_wide(self, row: Row) -> bool:
        return 4 * _filled(row) >= 3 * self.filled

    def tally(self, row: Row) -> tuple[int, int]:
        """How many words and how many values stand where values belong."""
        kinds = [kind(cell) for j, cell in enumerate(row) if j in self.measured]
        return kinds.count(Kind.WORD), sum(map(kinds.count, _VALUES))

    def recurring(self, row: Row) -> int:
        """How many of a row's labels stand in the same column of another row."""
        return sum(
            kind(cell) is Kind.WORD and j not in self.measured and self.counts[j, cell] > 1
            for j, cell in enumerate(row)
        )

    def is_heading(self, row: Row) -> bool:
        words, values = self.tally(row)
        if self.measured:
            return words > values
        return 2 * self.recurring(row) <= _filled(row)


def find_layout(sheet: Sheet, expected: Collection[str] = ()) -> Layout:
    """Find the header and the first row of data. The header may have the ``expected`` names."""
    lines, rows = list(sheet.top), [_without_remark_sign(row) for row in sheet.top.values()]
    if not rows:
        raise InputError(f"{sheet.origin.name} is empty. Check that it was saved whole.")
    pattern = _Pattern(rows)
    at = _find_header(lines, rows, pattern, {folded(name) for name in expected})
    header: list[str] = []
    if at is None:
        start = above = _first_data(rows, pattern)
        findings = [_no_header(lines[start])]
    else:
        header, above, start = _join_headings(lines, rows, at, pattern)
        findings = [_second_heading(line, sheet.top[line]) for line in lines[at + 1 : start]]
    if start == len(rows):
        raise InputError(f"{sheet.origin.name} has a header but no rows. Was it saved whole?")
    if above:
        findings.insert(0, _titles(lines[above]))
    return Layout(header, lines[start], pattern.measured, findings)


def _find_header(
    lines: Sequence[int], rows: Sequence[Row], pattern: _Pattern, expected: set[str]
) -> int | None:
    """The first full row of names before any full row of data."""
    partial = None
    for i, row in enumerate(rows):
        if _is_remark(row) or (_filled(row) == 1 < pattern.filled and row[0]):
            continue
        if pattern.is_wide(row) and _is_preamble(lines, rows, i, pattern):
            continue
        if pattern.is_heading(row) or _is_numbered_header(row, rows, pattern, expected):
            if pattern.is_wide(row):
                return i
            partial = i
        elif pattern.is_wide(row):
            break
    return partial


def _is_preamble(lines: Sequence[int], rows: Sequence[Row], i: int, pattern: _Pattern) -> bool:
    """Whether a row that is as wide as the table is among details such as ``Rate,1000``."""
    if _filled(rows[i]) > 3 or not pattern.measured:
        return False
    for k in range(i + 1, min(len(rows) // 2 + 1, len(rows) - 1)):
        if lines[k] > lines[k - 1] + 1:  # a blank line, then a new header
            row = rows[k]
            new = not pattern.recurring(row) and list(row) not in map(list, rows[:k])
            return new and pattern.is_wide(row) and all(kind(c) is Kind.WORD for c in row if c)
    return False


def _is_numbered_header(
    row: Row, rows: Sequence[Row], pattern: _Pattern, expected: set[str]
) -> bool:
    """Whether numbers are names, as in ``0,1,2,class`` or ``sample,400,410,420``."""
    if not pattern.is_wide(row) or pattern.recurring(row):
        return False
    if expected and 2 * len(expected & set(map(folded, row))) > len(expected):
        return True
    numbers = _numbers(row)
    words = sum(kind(cell) is Kind.WORD for cell in row)
    if len(numbers) > 1 and list(row[: len(numbers)]) == list(map(str, range(len(numbers)))):
        return words > 0 or (len(numbers) > 2 and sum(list(row) == list(r) for r in rows) == 1)
    if pattern.tally(row)[0]:
        return _rises(numbers)
    # Else the numbers rise as few rows do, and a word stands above labels that repeat.
    others = [other for other in rows if other is not row]
    repeating = all(pattern.recurring(other) for other in others[:5])
    rising = sum(_rises(_numbers(other)) for other in others[:20])
    return len(numbers) > 2 and _rises(numbers) and (repeating or len(numbers) > 8) and rising < 2


def _join_headings(
    lines: Sequence[int], rows: Sequence[Row], at: int, pattern: _Pattern
) -> tuple[list[str], int, int]:
    """The names, and the places of the first row of headings and of the first row of data."""
    header, first, start = list(rows[at]), at, at + 1
    if at and lines[at - 1] + 1 == lines[at] and 1 < _filled(rows[at - 1]) < _filled(header):
        joined = _under(rows[at - 1], header)
        if joined != header and pattern.is_heading(rows[at - 1]):
            header, first = joined, at - 1
    for row in rows[at + 1 : min(at + 4, len(rows) - 1)]:
        words, values = pattern.tally(row)
        filled = [cell for cell in row if kind(cell) not in (Kind.EMPTY, Kind.NO_NUMBER)]
        units = sum(is_unit(cell) or cell[0] in "([（" for cell in filled)
        gaps = any(cell and not name for name, cell in zip(header[1:], row[1:], strict=False))
        if values > (units > 1) * row.count("1") or pattern.recurring(row) > units:
            break
        if not (words > 1 or (words and (units or len(filled) == 1)) or (gaps and not values)):
            break
        if 2 * units < len(filled) and (gaps or len(set(filled)) > len(set(header) - {""})):
            header = _under(header, row)
        start += 1
    return header, first, start


def _under(groups: Row, names: Row) -> list[str]:
    """Names under a row of group names, which fill their gaps and tell their repeats apart."""
    groups = [*groups, *[""] * len(names)][: len(names)]
    spanning: list[str] = list(accumulate(groups, lambda left, group: group or left))
    counts = Counter(names)
    return [
        f"{span} {name}".strip() if name and counts[name] > 1 else name or group
        for name, group, span in zip(names, groups, spanning, strict=True)
    ]


def _first_data(rows: Sequence[Row], pattern: _Pattern) -> int:
    """With no header, the data begin at the first full row, or at sparse ones just above it."""
    full = (i for i, row in enumerate(rows) if pattern.is_wide(row) and not _is_remark(row))
    start = next(full, 0)
    while start and len(above := rows[start - 1]) == len(rows[start]):
        words, values = pattern.tally(above)
        if words or not (values or pattern.recurring(above)):
            break
        start -= 1
    return start


def _without_remark_sign(row: Row) -> Row:
    """NumPy writes its header as ``# x,y`` or ``# x y``."""
    if row[0].startswith("# ") and _filled(row) > 1 and not row[0][2:].startswith("of "):
        return [row[0][2:], *row[1:]]
    return row


def _is_remark(row: Row) -> bool:
    return bool(_REMARK.match(row[0])) and _filled(row) <= 2 and not row[-1].endswith(":")


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _numbers(row: Row) -> list[float]:
    numbers = filter(None, map(quantity, row))
    return [next(iter(number.values.values())) for number in numbers if number.values]


def _rises(numbers: Sequence[float]) -> bool:
    return all(left < right for left, right in pairwise(numbers))


def _titles(line: int) -> Finding:
    message = Text(
        f"The table starts at line {line}; what stands above it was skipped.",
        f"表格从第 {line} 行开始，其上的内容已跳过。",
    )
    return Finding("title_rows", message)


def _no_header(line: int) -> Finding:
    message = Text(
        f"There is no header: line {line} is data, and the columns are column_1, column_2, ...",
        f"没有表头：第 {line} 行是数据，各列依次命名为 column_1、column_2……",
    )
    return Finding("no_header", message)


def _second_heading(line: int, row: Row) -> Finding:
    cells = listing(filter(None, row), 4)
    message = Text(
        f"Line {line} ({cells}) holds units or names, and is no row of data.",
        f"第 {line} 行（{cells}）是单位或列名，不作为数据。",
    )
    return Finding("units_row", message)
