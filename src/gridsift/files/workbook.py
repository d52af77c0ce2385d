"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta
from functools import partial
from string import ascii_uppercase

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.files.cells import clean, spelled
from gridsift.files.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_limit
from gridsift.files.markup import Cell, Markup, column_letters, column_number, read_markup
from gridsift.files.names import matches
from gridsift.files.sheet import TOP_CELLS, TOP_ROWS, Body, Origin, Sheet

_FILLED_CELL = re.compile(rb' r="([A-Z]+[0-9]+)"[^>/]*+>')
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    KeyError,
    SyntaxError,
)


class SeveralSheetsError(InputError):
    """More than one sheet has a table, and none was chosen."""


class Worksheet(Sheet):
    """The sheet called ``name``, or the only one with a table.

    Its cells are floats, durations or text.
    """

    def __init__(self, data: bytes, source: str, name: str | None) -> None:
        try:
            if data.startswith(b"PK"):
                _check_size(data, source)
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            sheet = _choose(book, source, name)
            check_limit(source, sheet.height * sheet.width, MAX_SHEET_CELLS, Text("cells"))
            markup = read_markup(data, sheet.name)
            self._cells = _cells(sheet, markup).dropna(how="all")
        except InputError:
            raise
        except BaseException as error:
            # A fault in calamine's own code arrives as a PanicException, which is no Exception.
            if not isinstance(error, (*_DAMAGE, ValueError)) and "Panic" not in repr(type(error)):
                raise
            raise InputError(
                "{source} does not open as a workbook ({error}).\n"
                "Unpack it if it is an archive; else save it again from Excel, without a password.",
                source=source,
                error=error,
            ) from None
        named = Text("{source}, sheet '{sheet}'", source=source, sheet=sheet.name)
        self.origin = Origin(source if name is None else named)
        self.findings = list(_unseen(self._cells, markup))
        head = self._cells.head(min(TOP_ROWS, 10 + TOP_CELLS // max(self._cells.shape[1], 1)))
        rows = zip(head.index, head.to_numpy(object, na_value=""), strict=True)
        texts = ((line, [clean(spelled(cell)) for cell in row]) for line, row in rows)
        self.top = {line: row for line, row in texts if any(row)}

    def body(self, first_line: int, text: Collection[int], decimal: str | None) -> Body:
        return Body(self._cells.loc[first_line:].infer_objects())


def _choose(book: CalamineWorkbook, source: str, name: str | None) -> CalamineSheet:
    if name is not None:
        found = matches(book.sheet_names, name)
        if not found and name.isdecimal() and int(name):
            found = book.sheet_names[int(name) - 1 : int(name)]
        if not found:
            raise InputError(
                "{source} has no sheet '{name}', only {names}.",
                source=source,
                name=name,
                names=listing(book.sheet_names),
            )
        return _load(book, found[0])
    sheets = [
        _load(book, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if not tables:
        raise InputError("{source} is empty: no sheet that is shown has a table.", source=source)
    if len(tables) > 1:
        names = listing(sheet.name for sheet in tables)
        raise SeveralSheetsError(
            Text(
                "{source} has data in the sheets {names}. Choose one with --sheet.",
                source=source,
                names=names,
            )
        )
    return tables[0]


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _cells(sheet: CalamineSheet, markup: Markup) -> pd.DataFrame:
    rows = sheet.to_python(preserve_errors=True)
    cells = np.array(
        [[cell if type(cell) is float else _plain(cell) for cell in row] for row in rows], object
    ).reshape(sheet.height, sheet.width)
    top, left = sheet.start or (0, 0)
    for row, column in markup.uncalculated:
        if 0 <= row - top < sheet.height and 0 <= column - left < sheet.width:
            cells[row - top, column - left] = np.nan
    for (first, column), (last, _) in _merged(sheet, markup):
        # A cell that is merged down over several rows holds for them all.
        if 0 <= first - top < sheet.height and 0 <= column - left < sheet.width:
            cells[first - top : last - top + 1, column - left] = cells[first - top, column - left]
    lines, columns = range(top + 1, top + 1 + sheet.height), range(left, left + sheet.width)
    return pd.DataFrame(cells, lines, columns, dtype=object).reindex(columns=range(columns.stop))


def _merged(sheet: CalamineSheet, markup: Markup) -> list[tuple[Cell, Cell]]:
    try:
        return sheet.merged_cell_ranges
    except CalamineError:  # OpenDocument
        return markup.merged


def _unseen(cells: pd.DataFrame, markup: Markup) -> Iterator[Finding]:
    """Where what is read differs from what the sheet shows."""
    hidden = np.zeros(max(cells.index, default=0), bool)
    for rows in markup.hidden_rows:
        hidden[rows.start : rows.stop] = True
    if lines := [line for line in cells.index if hidden[line - 1]]:
        message = Text(
            "Rows that are hidden or filtered out are read too ({n} in all): {rows}. To leave them "
            "out, delete them.",
            n=len(lines),
            rows=listing(lines, 5, quoted=False),
        )
        yield Finding("hidden_rows", message)
    hidden_columns = (j for j in cells if any(j in columns for columns in markup.hidden_columns))
    if letters := [column_letters(j + 1) for j in hidden_columns if cells[j].notna().any()]:
        message = Text(
            "Hidden columns are read too: {columns}.", columns=listing(letters, quoted=False)
        )
        yield Finding("hidden_columns", message)
    if markup.uncalculated:
        addresses = (
            f"{column_letters(column + 1)}{row + 1}" for row, column in markup.uncalculated
        )
        message = Text(
            "Formulas with no saved result are read as missing ({n} in all): {cells}. To have "
            "them calculated, open the file in Excel and save it.",
            n=len(markup.uncalculated),
            cells=listing(addresses, 5, quoted=False),
        )
        yield Finding("uncalculated", message)


def _plain(cell: object) -> float | timedelta | str:
    if isinstance(cell, timedelta):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int):
        return float(cell)
    return cell.value if isinstance(cell, CellError) else str(cell) or np.nan


def _check_size(data: bytes, source: str) -> None:
    """calamine fills the whole rectangle around a sheet's cells, and aborts if memory runs out."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(source, unpacked, MAX_UNPACKED_BYTES, Text("bytes when unpacked"))
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as stream:
                    _check_extent(iter(partial(stream.read, 1 << 22), b""), source)


def _check_extent(blocks: Iterable[bytes], source: str) -> None:
    rows = columns = 0
    last_column = end = b""
    for block in blocks:
        addresses = b" ".join(_FILLED_CELL.findall(end + block))
        end = block[-200:]
        if not addresses:
            continue
        letters = set(addresses.translate(None, b"0123456789").split())
        last_column = max(last_column, *letters, key=lambda name: (len(name), name))
        columns = column_number(last_column)
        rows = max(rows, int(addresses.rpartition(b" ")[2].lstrip(ascii_uppercase.encode())))
        if rows * columns > MAX_SHEET_CELLS:
            raise InputError(
                "{source} has a sheet that reaches {cell}; the limit is {limit:,} cells. Delete "
                "stray cells, or save the table as CSV.",
                source=source,
                cell=f"{last_column.decode()}{rows}",
                limit=MAX_SHEET_CELLS,
            )
