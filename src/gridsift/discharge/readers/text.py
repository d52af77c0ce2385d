"""Text exports of oscilloscopes, and plain columns of values."""

import csv
import io
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.core.types import Floats
from gridsift.discharge.pulse_list import PulseList
from gridsift.discharge.readers.capture import Capture, Channel, bring_into_range
from gridsift.discharge.readers.columns import channels_of, is_axis
from gridsift.discharge.readers.doubts import refuse_nameless_list, refuse_thousands
from gridsift.discharge.readers.formats import companion, workbook_text
from gridsift.discharge.readers.phase_resolved import FEWEST_PHASES, as_list, as_pattern, list_roles
from gridsift.discharge.readers.sample_block import SampleBlock, bad_line, cells, find_sample_block
from gridsift.discharge.readers.units import (
    VOLTS,
    as_number,
    is_number,
    key,
    names_time,
    split_unit,
    stated_interval,
)
from gridsift.files.sheet import Origin
from gridsift.files.text import decode
from gridsift.model.extraction import PulseSettings

_MOST_CHANNELS = 16  # more columns than this, with no names, are an array
_SHORT_TEXT = 2**17  # characters, which NumPy has parsed before pandas has set up its columns
_LENGTH_KEYS = ("recordlength", "segmentsize", "points")


def read_text(
    path: Path, source: str, given: PulseSettings, stored: PulseSettings
) -> Capture | PulseList:
    return _read(
        _plain_text(path, source), _companion_settings(path, source), source, given, stored
    )


def read_workbook(
    path: Path, source: str, given: PulseSettings, stored: PulseSettings
) -> PulseList:
    """A workbook beside recordings is more often a log than a waveform, so none is read as one."""
    text = workbook_text(path, source)
    if not isinstance(found := _read(text, [], source, given, stored), PulseList):
        raise InputError(
            "{source} holds no pulse list or matrix. If it is a waveform, save it as CSV.",
            source=source,
        )
    return found


def _read(
    text: str,
    other_settings: list[tuple[str, str]],
    source: str,
    given: PulseSettings,
    stored: PulseSettings,
) -> Capture | PulseList:
    names = re.split(r"[,;\t]", text.strip().rpartition("\n")[2]) if len(text) < 5000 else []
    if empty := as_list([np.empty(0)] * len(names), [name.strip('"') for name in names], source):
        return empty  # a header alone: the instrument found no pulse
    block = find_sample_block(text, source)
    table = _numbers(text, block, source)
    settings = block.settings() + other_settings
    stated = {key(name): value for name, value in reversed(settings)}
    findings = bring_into_range(table.T, source) + _unread_end(text, block, source)
    findings += _unread_start(table, block, source)

    unit = stated.get("verticalunits", "").casefold()
    labels = block.labels()
    interval = stated_interval(settings)
    if listed := _phase_resolved(table, block, not interval, source, given, stored):
        is_matrix = table.shape[1] >= FEWEST_PHASES and not list_roles(labels)
        refuse_thousands(text[block.start : block.stop], block, table, is_matrix, source)
        return replace(listed, findings=(*listed.findings, *findings))
    nameless = not any(labels) or all(map(is_number, labels))
    if nameless and not (
        interval or given.channel or "waveform" in (given.pattern, stored.pattern)
    ):
        refuse_nameless_list(table, bool(given.rate or stored.rate), source)
    if nameless and table.shape[1] > _MOST_CHANNELS and not is_axis(table[:, 0], ""):
        array = Channel(np.ascontiguousarray(table), interval, bare=True)
        return Capture({"1": array}, True, findings)

    if nameless and table.shape[1] == 2 and "source" in stated:
        labels = ["", stated["source"]]

    def place(row: int) -> Text:
        return Origin(source, is_text=True).at(_line_of(text, block, row))

    channels = channels_of(list(table.T), labels, interval, place)
    if not channels:
        raise InputError(
            "{source} has a time or counter column, but no signal. Save a channel.", source=source
        )
    if VOLTS.get(unit, 1) != 1 and not any(split_unit(label)[1] in VOLTS for label in labels):
        channels = {n: replace(c, samples=c.samples * VOLTS[unit]) for n, c in channels.items()}
    count = _whole(stated.get("fastframecount") or stated.get("segments"))
    length = _whole(next((stated[name] for name in _LENGTH_KEYS if name in stated), None))
    channels = _in_segments(channels, block, count, length, nameless)
    return Capture(channels, True, findings + _shortfall(channels, length * max(count, 1), source))


def _phase_resolved(
    table: Floats,
    block: SampleBlock,
    untimed: bool,
    source: str,
    given: PulseSettings,
    stored: PulseSettings,
) -> PulseList | None:
    """The list or the pattern in a table. A bad first row must not pass for its header."""
    rows = [
        (line, [row[c] for c in block.columns])
        for line, row in list(enumerate(block.header, start=1))[-5:]
        if any(row) and len(row) > block.columns[-1]
    ]
    line, last = rows[-1] if rows else (0, [])
    broken = bad_line(source, line, Text("a sample is missing, or is not a number"))
    labels = block.labels()
    if len(rows) > 1 and list_roles(names := rows[-2][1]) and not list_roles(last):
        if any(map(is_number, last)):
            raise broken
        pairs = zip(names, (unit.strip("()[]-") for unit in last), strict=True)
        labels = [name if name.endswith((")", "]")) else f"{name} ({unit})" for name, unit in pairs]
    if not (given.channel or given.phase_channel) and list_roles(labels):
        return as_list(list(table.T), labels, source)
    for row in () if given.channel or given.phase_channel else block.header[-5:]:
        roles = list_roles(row)
        if roles and not {roles["phase"][0], roles["amplitude"][0]} <= set(block.columns):
            raise InputError(
                "{source} is a pulse list, but its phases or amplitudes are not all plain numbers. "
                "Mend it, or save it again.",
                source=source,
            )
    # A scope's time column has a name that says so, and a matrix's first column has not.
    if not untimed or names_time(labels[0]):
        return None
    pattern, numbers = as_pattern(table, labels, source, given, stored), [*filter(is_number, last)]
    if pattern and len(set(numbers)) < len(numbers):  # a scale repeats no value
        raise broken
    return pattern


def _plain_text(path: Path, source: str) -> str:
    damaged = InputError(
        "{source} is damaged, or is not text. Save it again as CSV.", source=source
    )
    try:
        text = decode(path.read_bytes(), None, source)[0]
    except InputError:  # its cure, --encoding, is for tables
        raise damaged from None
    if not text.isascii():
        text = normalize("NFKC", text).replace("∞", "inf").replace("−", "-")
    # Elsewhere, a CR before LF is just white space.
    if "\r" in text and re.search(r"\r[^\r\n]", text[:100_000]):
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in (text := text.rstrip("\0\x1a")):
        raise damaged
    return text if text.endswith("\n") else text + "\n"


def _numbers(text: str, block: SampleBlock, source: str) -> Floats:
    """The table as rows x columns. A gap would shift every later sample, so none is allowed."""
    body = text[block.start : block.stop]
    try:
        table = _parsed(body, block)
        if not np.isnan(table).any() and (block.columns != [0] or block.separator not in body):
            return table
    except (ValueError, csv.Error):
        pass
    return _numbers_by_line(body, block, source)


def _parsed(body: str, block: SampleBlock) -> Floats:
    if len(body) < _SHORT_TEXT and block.decimal == ".":
        separator = block.separator.strip(" ") or None
        return np.loadtxt(
            body.split("\n"), comments=None, delimiter=separator, usecols=block.columns, ndmin=2
        )
    return pd.read_csv(
        io.BytesIO(body.encode()),
        sep=r"\s+" if block.separator == " " else block.separator,
        decimal=block.decimal,
        header=None,
        names=range(block.columns[-1] + 1),
        usecols=block.columns,
        index_col=False,
        dtype=np.float64,
        skipinitialspace=True,
    ).to_numpy(copy=True)


def _numbers_by_line(body: str, block: SampleBlock, source: str) -> Floats:
    """Slower, but it passes over rows of empty cells, and can name the place of a fault."""
    rows = []
    for number, line in enumerate(body.split("\n"), start=block.first_line + 1):
        row = cells(line, block.separator)
        if not any(row):
            continue
        wanted = [row[c] if c < len(row) else "" for c in block.columns]
        if not all(wanted):
            raise bad_line(source, number, Text("a sample is missing"))
        wrong = [cell for cell in wanted if not is_number(cell)]
        if wrong or (block.columns == [0] and any(map(is_number, row[1:]))):
            cell = (wrong or [line])[0][:30]
            raise bad_line(source, number, Text("'{cell}' is not a number", cell=cell))
        rows.append([as_number(cell) for cell in wanted])
    return np.array(rows, dtype=np.float64).reshape(-1, len(block.columns))


def _line_of(text: str, block: SampleBlock, row: int) -> int:
    lines = enumerate(text[block.start : block.stop].split("\n"), start=block.first_line + 1)
    filled = (number for number, line in lines if line.strip(f"{block.separator} \r"))
    return next(islice(filled, row, None), block.first_line + 1)


def _unread_start(table: Floats, block: SampleBlock, source: str) -> list[Finding]:
    """A word and then numbers like the samples may be a setting, or a sample with a bad time."""
    row, samples = block.doubtful_row(), table[:10_000, 1:]
    if not row or not ((samples.min(axis=0) <= row) & (row <= samples.max(axis=0))).all():
        return []
    message = Text(
        "{source}: line {line} starts with a word, so it is read as a heading and not as a sample.",
        source=source,
        line=len(block.header),
    )
    return [Finding("unread_start", message)]


def _unread_end(text: str, block: SampleBlock, source: str) -> list[Finding]:
    if not any(map(str.isdigit, text[block.stop : block.stop + 1000])):
        return []
    message = Text(
        "{source}: from line {line} on, the rows are not whole rows of samples, and are left out.",
        source=source,
        line=text.count("\n", 0, block.stop) + 1,
    )
    return [Finding("unread_end", message)]


def _companion_settings(path: Path, source: str) -> list[tuple[str, str]]:
    if not (other := companion(path)):
        return []
    rows = (line.split(":") for line in _plain_text(other, source).split("\n"))
    return [(row[0].replace("Resolution", "Interval"), row[1]) for row in rows if len(row) > 1]


def _in_segments(
    channels: dict[str, Channel], block: SampleBlock, count: int, length: int, nameless: bool
) -> dict[str, Channel]:
    """Apply what the header says of segments: their count, length and trigger times."""
    first = next(iter(channels.values()))
    # Keysight sets its segments side by side; LeCroy lists them one below the other.
    across = [row[1:] for row in block.header if row and key(row[0]).startswith("timesinceseg")]
    rows = (list(filter(None, row)) for row in block.header)
    down = [row[-1] for row in rows if len(row) > 2 and re.fullmatch(r"#\d+", row[0])]
    listed = [cell for cell in (across[0] if across else down) if is_number(cell)]
    times = np.array([as_number(cell) for cell in listed])
    side_by_side = len(channels) == len(times) > 1 and bool(across)
    if side_by_side or (nameless and len(channels) > _MOST_CHANNELS):
        samples = np.concatenate([channel.samples for channel in channels.values()])
        channels = {"1": replace(first, samples=samples)}
    result = {}
    for name, channel in channels.items():
        samples, triggers = channel.samples, channel.trigger_times
        if count > 1 and samples.shape == (1, count * length):
            samples = samples.reshape(count, length)
        if 1 < len(samples) <= len(times):
            triggers = times[: len(samples)]
        result[name] = Channel(samples, channel.interval, triggers)
    return result


def _shortfall(channels: dict[str, Channel], promised: int, source: str) -> list[Finding]:
    found = next(iter(channels.values())).samples.size
    if found >= promised:
        return []
    message = Text(
        "{source} holds {found:,} of the {promised:,} samples in its header: it may be cut short.",
        source=source,
        found=found,
        promised=promised,
    )
    return [Finding("cut_short", message, serious=True)]


def _whole(cell: str | None) -> int:
    number = as_number(cell) if cell and is_number(cell) else 0
    return int(number) if 0 < number < 1e15 else 0
