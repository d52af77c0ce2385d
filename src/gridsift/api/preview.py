"""How a user's data is read, in brief, so that they can settle its options before any work."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.data.columns import as_text, holds_numbers
from gridsift.discharge.training import holds_pulses, never_features
from gridsift.files.labels import label_findings
from gridsift.files.names import matches
from gridsift.files.table import load_table
from gridsift.model.model import Model
from gridsift.study.screening import GROUP, as_numbers, screen
from gridsift.study.target import holds_classes

_ROWS, _CELL_LENGTH = 10, 60
_MOST_CLASSES = 50  # more labels than this are no target that a person would weigh by hand
_MOST_OPENED = 12
_TRACE_POINTS, _TRACE_SAMPLES = 200, 2_000_000


class ColumnPreview(Struct):
    """``classes`` counts its labels, if it could be the target."""

    name: str
    numeric: bool
    cells: list[str]
    missing: int
    left_out: Text | None
    classes: dict[str, int] | None


class RecordingPreview(Struct):
    """The first recording of a class. ``trace`` has lows and highs in turn, between -1 and 1."""

    label: str | None
    name: str
    reading: Text
    trace: list[float]


class Preview(Struct):
    """What there is to tell of the data, and the ``fault`` that ended the reading, if any.

    ``needed`` has each column of a model, and the table's column of that name.
    """

    size: Text | None = None
    fault: Text | None = None
    findings: list[Finding] = []
    sheets: list[str] = []
    columns: list[ColumnPreview] = []
    target: str | None = None
    needed: dict[str, str | None] = {}
    classes: dict[str, int] = {}
    recordings: list[RecordingPreview] = []
    counts: list[tuple[Text, int]] = []


def preview_table(
    path: Path, model: Model | None, nominal: Sequence[str], **reading: Any
) -> Preview:
    """Read a table as a study would, or as a ``model`` would."""
    sheets = _sheet_names(path)
    try:
        table = load_table(path, text=nominal, target=-1, **reading)
    except InputError as error:
        return Preview(fault=error.message, sheets=sheets)
    frame, names = table.frame, list(table.frame.columns)
    declared = _no_features(frame)
    columns = [_column(frame[name], name == names[-1], declared.get(name)) for name in names]
    # A last column that holds no classes gives way to the last one that has them in words.
    worded = (c.name for c in reversed(columns) if c.classes and not c.numeric)
    target = names[-1] if columns[-1].classes else next(worded, names[-1])
    if model:
        target = next(iter(matches(names, model.target)), target)
    typos = label_findings(frame[target]) if columns[names.index(target)].classes else []
    return Preview(
        size=Text("{rows:,} rows and {columns:,} columns", rows=len(frame), columns=len(names)),
        findings=[*table.findings, *typos],
        sheets=sheets,
        columns=columns,
        target=target,
        needed={n: next(iter(matches(names, n)), None) for n in model.column_names}
        if model
        else {},
    )


def preview_recordings(path: Path, model: Model | None, options: dict[str, Any]) -> Preview:
    """Count the recordings of each class, and open the first of each."""
    from gridsift.discharge.folders import find_recordings
    from gridsift.discharge.pulse_list import PulseList
    from gridsift.discharge.readers import open_recording
    from gridsift.discharge.settings import settings_from

    given = settings_from(options)
    stored = model.extraction.settings if model and model.extraction else settings_from({})
    files, findings = find_recordings([path])
    labels = pd.Series([file.label for file in files], dtype=object)
    shown, faults = [], []
    for file in (files[i] for i in labels.drop_duplicates().index[:_MOST_OPENED]):
        try:
            found = open_recording(file.path, file.name, given, stored)
        except InputError as error:
            faults.append(error.message)
            continue
        findings += found.findings
        if isinstance(found, PulseList):
            reading, trace = (
                Text("A list or a pattern, with {n:,} entries", n=len(found.degrees)),
                [],
            )
        else:
            reading = Text(
                "{segments:,} x {samples:,} samples at {rate}{channel}",
                segments=found.samples.shape[0],
                samples=found.samples.shape[1],
                rate=_rate(found.rate),
                channel=Text(", channel {name}", name=found.channel) if found.channel else "",
            )
            trace = _envelope(found.samples[0, :_TRACE_SAMPLES])
        shown.append(RecordingPreview(file.label, file.name, reading, trace))
    return Preview(
        size=Text.plural("{n:,} recording", "{n:,} recordings", len(files)),
        fault=next(iter(faults), None),
        findings=list(dict.fromkeys(findings)),
        classes=labels.value_counts(sort=False).to_dict(),
        recordings=shown,
    )


def preview_grid(path: Path, encoding: str | None) -> Preview:
    from gridsift.grid.devices import KINDS
    from gridsift.grid.ledger import count_kinds
    from gridsift.grid.readers import read_grid

    grid = read_grid(path, encoding=encoding)
    return Preview(
        size=Text(
            "{stations:,} stations with {levels:,} voltage levels",
            stations=len(grid.stations),
            levels=len(grid.levels),
        ),
        findings=list(grid.findings),
        counts=[(KINDS[kind], n) for kind, n in count_kinds(grid.devices).items()],
    )


def _sheet_names(path: Path) -> list[str]:
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(CalamineError, OSError), path.open("rb") as file:  # the reader names the fault
        if file.read(2) in (b"PK", b"\xd0\xcf"):
            file.seek(0)
            return CalamineWorkbook.from_filelike(file).sheet_names
    return []


def _no_features(frame: pd.DataFrame) -> dict[str, Text]:
    """What a study knows of a table that ``gridsift pulses`` wrote."""
    return never_features(frame) | {"recording": GROUP.words} if holds_pulses(frame) else {}


def _column(cells: pd.Series, read_as_labels: bool, left_out: Text | None) -> ColumnPreview:
    values = as_numbers(cells) if read_as_labels else cells
    has_classes = 1 < cells.nunique() <= _MOST_CLASSES and holds_classes(cells)
    reason = screen(values)
    return ColumnPreview(
        name=str(cells.name),
        numeric=holds_numbers(values),
        cells=[_cell(cell) for cell in cells.iloc[:_ROWS].tolist()],
        missing=len(cells) - int(cells.count()),
        left_out=left_out or (reason.words if reason else None),
        classes={as_text(k): n for k, n in cells.value_counts().items()} if has_classes else None,
    )


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.7g}" if isinstance(value, float) else as_text(value)[:_CELL_LENGTH]


def _rate(hertz: float) -> str:
    power = min(max(int(np.log10(hertz) // 3), 0), 3)
    return f"{hertz / 1000**power:.6g} {['', 'k', 'M', 'G'][power]}S/s"


def _envelope(samples: Any) -> list[float]:
    volts = np.nan_to_num(np.asarray(samples, np.float64), posinf=0, neginf=0)
    parts = np.array_split(volts - np.median(volts), min(_TRACE_POINTS, len(volts)))
    ends = np.array([(part.min(), part.max()) for part in parts]).ravel()
    return (ends / (np.abs(ends).max() or 1)).round(3).tolist()
