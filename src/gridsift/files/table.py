"""The one reader of tables: CSV and other text, workbooks, ARFF and Parquet."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.files.arff import is_arff, read_arff
from gridsift.files.attrs import attach_findings, attach_units, attached_units
from gridsift.files.cells import TEXT, clean, decimal_marks, spelled
from gridsift.files.columns import ColumnReader, are_codes
from gridsift.files.csv_output import unguarded
from gridsift.files.delimited import Delimited
from gridsift.files.layout import find_layout, name_columns
from gridsift.files.names import find_needed, matches
from gridsift.files.parquet import read_parquet
from gridsift.files.rows import data_rows, is_blank
from gridsift.files.saved import SavedFile
from gridsift.files.sheet import Body, Origin, Sheet
from gridsift.files.sheet_cells import sheet_cells
from gridsift.files.text import SavedText
from gridsift.files.units import convert, power_between
from gridsift.files.workbook import Worksheet

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!")
_OTHER_TEXT = re.compile(r'\s*(<[?!]|<html|<table|%PDF|\{\s*"|\[\s*[{\[])', re.I)
_START_BYTES = 1 << 18  # past the remarks that open an ARFF file


@dataclass(frozen=True)
class Table:
    """A table as read from a file.

    Attributes
    ----------
    frame : numbers as float64 or int64, labels as str, dates as datetime64; names are unique.
        Its ``attrs`` have the units.
    findings : what the user should know of how the file was read.
    lines : (rows,) each row's line in the file, or its row in the sheet, counted from 1.
    names : those of all the file's columns, whether ``frame`` has them or not.
    row_of_units : what such a row below the header says of each column.
    """

    frame: pd.DataFrame
    findings: list[Finding]
    lines: NDArray[np.intp]
    path: Path
    names: list[str]
    _opened: "_Opened" = field(repr=False)
    _cells: Callable[[Sequence[str]], pd.DataFrame] = field(repr=False)
    _reader: ColumnReader = field(repr=False)
    row_of_units: dict[str, str]

    @cached_property
    def sha256(self) -> str:
        """The checksum of the bytes that were read."""
        with self._opened.file.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def as_typed(self, names: Sequence[str] | None = None) -> pd.DataFrame:
        """These columns of the file, or all, as the text that was typed, in ``frame``'s rows."""
        names = self.names if names is None else names
        columns = (
            {name: _typed(cells) for name, cells in self._cells(names).items()} if names else {}
        )
        return pd.DataFrame(columns, self.frame.index, copy=False)

    def for_a_sheet(self) -> pd.DataFrame:
        """Like `as_typed`, but with numbers and dates where the file has those."""
        columns = {
            name: sheet_cells(cells, _typed(cells), self.frame.get(name), self._reader)
            for name, cells in self._cells(self.names).items()
        }
        return pd.DataFrame(columns, self.frame.index, copy=False)


def read_table(
    path: str | Path,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Sequence[str] = (),
    text: Sequence[str] = (),
    numeric: Sequence[str] = (),
    target: str | int | None = None,
    only: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read a table as it was saved: CSV or other text, Excel, ARFF or Parquet.

    Parameters
    ----------
    path : the file. Its content tells its format.
    encoding : such as ``"gbk"``; by default UTF-8, UTF-16, GBK or cp1252, whichever fits.
    sheet : a workbook's sheet, by name or counted from 1; by default the only one with a table.
    missing : more words that stand for a missing value.
    text, numeric : columns to read as labels, or as numbers, whatever they look like.
    target : the column of classes, or -1 for the last. It is read as labels.
    only : the columns to read; others are left out unseen.

    Names match in any letter case, and those that the table lacks are ignored.

    Returns
    -------
    DataFrame
        Numbers are float64 or int64, labels str and dates datetime64. ``attrs["findings"]`` tells
        how the file was read, in dicts of ``kind``, ``columns``, ``message`` and its
        ``translations``. ``attrs["units"]`` has the unit of each column that names one.

    Raises
    ------
    InputError
        If the file is ambiguous, damaged or too large. The message names the place and the cure.
    """
    table = load_table(
        path, encoding, sheet, missing, text=text, numeric=numeric, target=target, only=only
    )
    attach_findings(table.frame, table.findings)
    return table.frame


def load_table(
    path: str | Path,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Sequence[str] = (),
    earlier: Table | None = None,
    **columns: Any,
) -> Table:
    """Like ``read_table``, with the findings, the rows' places and the cells as typed.

    An ``earlier`` table of the same file spares opening it again, which is slow for a workbook.
    """
    path, request = Path(path).expanduser(), _Request(**columns)
    file = earlier._opened.file if earlier else SavedFile(path)
    try:
        opened = earlier._opened if earlier else _Opened(file, *_open(file, encoding, sheet))
        content, findings = opened.content, list(opened.findings)
        reader = ColumnReader(Origin(str(path)), set(map(clean, _words(missing))), findings)
        if isinstance(content, Sheet):
            reader.findings += content.findings
            cells, words, typed = _table_cells(content, request, reader)
        else:
            if content.empty:
                raise InputError("{path} has no rows. Check that it was saved whole.", path=path)
            names = name_columns(list(map(str, content.columns)), findings)
            cells = content.set_axis(names, axis=1)
            words, typed = {}, cells.get
        names, row_of_units = list(cells.columns), dict(reader.units)
        wanted = cells if request.only is None else cells[list(_among(names, request.only))]
        frame = reader.read(wanted, words, request.nominal(names), _among(names, request.numeric))
    except UnicodeError:
        raise SavedText(file, encoding).fault() from None
    except MemoryError:
        raise InputError(
            "{path} does not fit in memory. Save a part of the table.", path=path
        ) from None
    lines = frame.index.to_numpy(np.intp)
    frame = frame.reset_index(drop=True)
    attach_units(frame, {name: unit for name, unit in reader.units.items() if name in frame})
    return Table(frame, reader.findings, lines, path, names, opened, typed, reader, row_of_units)


def load_needed(
    path: Path, nominal: Mapping[str, bool], units: Mapping[str, str] | None = None, **reading: Any
) -> tuple[Table, pd.DataFrame]:
    """Read the columns that training used, each as it was then: as labels, or in its ``units``.

    Returns the table, and those columns in that order under the file's own spelling of their names.
    """
    text = [name for name in nominal if nominal[name]]
    numeric = [name for name in nominal if not nominal[name]]
    table = load_table(path, text=text, numeric=numeric, only=list(nominal), **reading)
    cells = table.frame[find_needed(table.names, list(nominal), str(path))]
    given = dict(attached_units(cells))
    for name, own in zip(nominal, cells.columns, strict=True):
        wanted = (units or {}).get(name)
        if wanted and own in given and power_between(given[own], wanted) != 0:
            cells[own], finding = convert(cells[own], given[own], wanted, str(path))
            table.findings.append(finding)
            given[own] = wanted
    attach_units(cells, given)
    return table, cells


@dataclass(frozen=True)
class _Opened:
    file: SavedFile
    content: Sheet | pd.DataFrame
    findings: list[Finding]


@dataclass(frozen=True)
class _Request:
    """What the caller said of the columns."""

    text: Sequence[str] = ()
    numeric: Sequence[str] = ()
    target: str | int | None = None
    only: Sequence[str] | None = None

    @cached_property
    def names(self) -> list[str]:
        target = [self.target] if isinstance(self.target, str) else []
        only = () if self.only is None else self.only
        return [*_words(self.text), *_words(self.numeric), *target, *_words(only)]

    def nominal(self, names: list[str]) -> Collection[str]:
        target = names[-1:] if self.target == -1 else [] if self.target is None else [self.target]
        return _among(names, [*_words(self.text), *target])


def _open(
    file: SavedFile, encoding: str | None, sheet: str | None
) -> tuple[Sheet | pd.DataFrame, list[Finding]]:
    head, source = file.head(_START_BYTES), file.name
    if head.startswith(_WORKBOOKS):
        return Worksheet(file.whole(), source, None if sheet is None else str(sheet)), []
    if head.startswith(b"PAR1") and b"\0" in head:
        return read_parquet(file.whole(), source), []
    if head.startswith(_ARCHIVES):
        raise InputError(
            "{source} is an archive. Unpack it, and give the table inside.", source=source
        )
    text = SavedText(file, encoding)
    findings = [] if encoding or text.encoding == "utf-8" else [_encoding(text.encoding)]
    start = next(text.blocks([_START_BYTES])).decode()
    if is_arff(start):
        return read_arff(text.whole(), source), findings
    if _OTHER_TEXT.match(start):
        raise InputError(
            "{source} is HTML, XML, PDF or JSON. Save the table as CSV or .xlsx.", source=source
        )
    return Delimited(text), findings


def _table_cells(
    sheet: Sheet, request: _Request, reader: ColumnReader
) -> tuple[pd.DataFrame, dict[str, pd.Series], Callable[[Sequence[str]], pd.DataFrame]]:
    """The table's cells by name, the words among its numbers, and a way to get cells as text."""
    layout = find_layout(sheet, request.names)
    reader.origin, reader.separator = sheet.origin, sheet.separator
    rows = [row for line, row in sheet.top.items() if line >= layout.first_line]
    top = list(zip_longest(layout.header, *rows, fillvalue=""))
    early = name_columns([column[0] for column in top], [])
    places = {early[j]: j for j in layout.in_order(range(len(top))) if any(top[j])}
    text = {*layout.nominal, *(places[name] for name in request.nominal(list(places)))}
    text |= {j for j, column in enumerate(top) if are_codes(column[1:])}
    reader.marks = decimal_marks(cell for j in layout.measured - text for cell in top[j][1:])
    text |= {j for j, column in enumerate(top) if not reader.are_plain(column[1:])}

    def read_rows() -> tuple[Body, list[Finding]]:
        return data_rows(sheet.body(layout.first_line, text, reader.decimal), layout, sheet.origin)

    body, skipped = read_rows()
    if doubtful := {j for j, own in body.words.items() if not reader.are_plain(own.unique())}:
        del body  # a large table must not be in memory twice
        text |= doubtful
        body, skipped = read_rows()
    cells = body.cells
    reader.findings += layout.findings + skipped
    header = layout.header + [""] * (cells.shape[1] - len(layout.header))
    names = name_columns(header, reader.findings)
    reader.units = {names[j]: unit for j, unit in layout.units.items() if j < len(names)}
    kept = layout.in_order(
        j
        for j in cells
        if header[j] or names[j] in request.names or not is_blank(body.words.get(j, cells[j])).all()
    )
    for j in layout.nominal:
        cells[j] = cells[j].astype("category")
    lines, kept_places = cells.index, {names[j]: j for j in kept}

    def typed(wanted: Sequence[str]) -> pd.DataFrame:
        columns = [kept_places[name] for name in wanted]
        again = sheet.body(layout.first_line, {*text, *columns}, reader.decimal).cells[columns]
        return (again if len(again) == len(lines) else again.loc[lines]).set_axis(wanted, axis=1)

    words = {names[j]: own for j, own in body.words.items()}
    return cells[kept].set_axis(list(kept_places), axis=1), words, typed


def _typed(cells: pd.Series) -> pd.Series:
    if cells.dtype != "str":
        cells = cells.astype(object).map(spelled, na_action="ignore").astype(TEXT)
    cells = cells.fillna("").reset_index(drop=True)
    marked = cells.str.startswith("'")
    return cells.mask(marked, cells[marked].map(unguarded)) if marked.any() else cells


def _among(names: list[str], wanted: Iterable[object]) -> Collection[str]:
    """The names that are wanted, in the table's order."""
    present, wanted = set(names), _words(wanted)
    found = {m for name in wanted for m in ([name] if name in present else matches(names, name))}
    return dict.fromkeys(name for name in names if name in found)


def _words(words: str | Iterable[object]) -> list[str]:
    return [words] if isinstance(words, str) else list(map(str, words))


def _encoding(name: str) -> Finding:
    message = Text(
        "The file was read as {name}. If its text looks wrong, name another with --encoding.",
        name=name,
    )
    return Finding("encoding", message)
