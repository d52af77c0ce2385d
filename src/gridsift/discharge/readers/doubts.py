"""Text that could be read in two ways. It is refused with the cure, and never guessed at."""

import re
from collections.abc import Iterable

import numpy as np

from gridsift.core.errors import InputError
from gridsift.core.types import Floats
from gridsift.discharge.readers.columns import is_axis
from gridsift.discharge.readers.sample_block import SampleBlock, cells

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_BELOW_A_THOUSAND = re.compile(r"[+-]?\d{1,3}")
_LINE = re.compile(r"[^\n]+")
_LIST_COLUMNS = range(2, 6)  # a phase and an amplitude, and perhaps a number, a time and a count
_QUARTER_CYCLE, _LARGEST_BYTE = 90, 255
_FILLS_ITS_RANGE = 0.1  # between the quartiles; pulses make a waveform's range far wider


def refuse_thousands(
    body: str, block: SampleBlock, table: Floats, matrix: bool, source: str
) -> None:
    """Counts and codes are whole numbers, which a spreadsheet may have grouped by thousands."""
    marks = {mark for mark in ".," if mark in body and mark != block.separator} | {block.decimal}
    fractional = np.array(block.columns)[(table != table.round()).any(axis=0)].tolist()
    # A matrix is one quantity, but for the scales in its first row and column.
    quantities = [block.columns[1:]] if matrix and fractional else [[c] for c in fractional]

    def cells_of(columns: list[int]) -> Iterable[str]:
        lines = _LINE.finditer(body, body.find("\n") if matrix else 0)
        rows = (cells(line[0], block.separator) for line in lines)
        return (row[c] for row in rows for c in columns if c < len(row) and row[c])

    if any(_is_grouped(cells_of(columns), marks, block.separator) for columns in quantities):
        raise InputError(
            "{source} has points or commas inside numbers, which may part thousands or decimals. "
            "Save it without thousands separators.",
            source=source,
        )


def _is_grouped(numbers: Iterable[str], marks: set[str], separator: str) -> bool:
    """Whether each mark has three digits after it, and something else speaks against decimals.

    That is a smaller number without any, the other mark in the same file, or a mark that is also
    the separator.
    """
    own, bare = set(), False
    for number in numbers:
        if grouped := _GROUPED.fullmatch(number):
            own.add(grouped[1])
        elif _BELOW_A_THOUSAND.fullmatch(number):
            bare = bare or bool(int(number))
        else:
            return False
    return bool(own) and (bare or bool(marks - own) or separator in own)


def refuse_nameless_list(table: Floats, has_rate: bool, source: str) -> None:
    """Without names, nothing says which column of a pulse list is which, or in what unit."""
    if table.shape[1] not in _LIST_COLUMNS or any(map(_is_clock, table.T)):
        return
    if any(_may_be_phases(column, plainly=has_rate) for column in table.T):
        raise InputError(
            "{source} has no names for its columns, and may be a pulse list. If so, add a first "
            "line such as 'Phase (deg),Amplitude (mV)'. If not, give --pattern waveform with "
            "--rate.",
            source=source,
        )


def _is_clock(values: Floats) -> bool:
    """Samples come at even times, and listed pulses do not."""
    return is_axis(values, "") and bool((values != values.round()).any())


def _may_be_phases(values: Floats, plainly: bool) -> bool:
    """Phases jump about within one cycle. ``plainly`` rules out noise with pulses, and bytes."""
    low, high = values.min(), values.max()
    if not (low >= 0 and _QUARTER_CYCLE < high <= 360) or is_axis(values, ""):
        return False
    if np.abs(np.diff(values)).max(initial=0) < (high - low) / 2:
        return False
    are_bytes = high <= _LARGEST_BYTE and (values == values.round()).all()
    fills = np.ptp(np.quantile(values, [0.25, 0.75])) > _FILLS_ITS_RANGE * (high - low)
    return not plainly or bool(fills and not are_bytes)
