"""Excel workbooks. Text is always written as text, so no cell of a user's can become a formula."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
from rich.cells import cell_len
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from gridsift.core.errors import InputError
from gridsift.files.limits import MAX_SHEET_CELLS
from gridsift.files.output import new_file

HEADING = {"bold": True, "bg_color": "#EAF3FA", "bottom": 1}
_MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_384  # of a sheet, below its heading
_WIDEST, _ROWS_FOR_WIDTHS = 70, 200
_ROWS_AT_ONCE = 2000  # as Python's objects, which take ten times the memory


@contextmanager
def new_workbook(path: Path, in_memory: bool = True) -> Iterator[Workbook]:
    """A workbook that is written in place when the block ends. Its bytes never vary.

    If it is not kept ``in_memory``, its rows must come in order, and wait in files beside it.
    """
    buffer = io.BytesIO()
    spooled = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    book = Workbook(buffer, {"in_memory": True} if in_memory else spooled)
    book.set_properties({"created": datetime(2000, 1, 1)})
    yield book
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, such as that of a full disk
    path.write_bytes(buffer.getbuffer())


def add_table(book: Workbook, title: str, rows: Iterable[Sequence[Any]]) -> Worksheet:
    """Add a sheet of these rows, the first of which is its heading."""
    sheet, heading = book.add_worksheet(title), book.add_format(HEADING)
    day, moment = (book.add_format({"num_format": "yyyy-mm-dd" + t}) for t in ("", " hh:mm:ss"))
    top = list(islice(rest := iter(rows), _ROWS_FOR_WIDTHS))
    for j, name in enumerate(top[0]):
        write_text(sheet, 0, j, str(name), heading)
        width = max(cell_len(_shown(row[j])) for row in top)
        sheet.set_column(j, j, min(max(width + 2, 9), _WIDEST))
    for i, row in enumerate(chain(top[1:], rest), start=1):
        for j, cell in enumerate(row):
            if isinstance(cell, bool):
                sheet.write_boolean(i, j, cell)
            elif isinstance(cell, str):
                write_text(sheet, i, j, cell)
            elif pd.isna(cell):
                continue
            elif isinstance(cell, date):
                sheet.write_datetime(i, j, cell, moment if isinstance(cell, datetime) else day)
            else:
                sheet.write_number(i, j, cell)
    sheet.freeze_panes(1, 0)
    return sheet


def write_text(sheet: Worksheet, row: int, column: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *filter(None, [style]))
    elif text:
        sheet.write_string(row, column, text, style)


def write_tables(tables: Mapping[str, Sequence[Sequence[Any]]], path: Path) -> None:
    with new_workbook(path) as book:
        for title, rows in tables.items():
            add_table(book, title, rows)


def save_frames(
    frames: Mapping[str, pd.DataFrame], out: Path, *, overwrite: bool, inputs: Sequence[Path]
) -> None:
    """Write a command's tables, whole or not at all."""
    for frame in frames.values():
        if (
            len(frame) > _MOST_ROWS
            or frame.shape[1] > _MOST_COLUMNS
            or frame.size > MAX_SHEET_CELLS
        ):
            raise InputError(
                "{out}: the table is too large for a sheet. End --out in .csv.", out=out
            )
    with (
        new_file(out, overwrite=overwrite, inputs=inputs) as file,
        new_workbook(file, in_memory=False) as book,
    ):
        for title, frame in frames.items():
            rows = zip(*(_cells(cells) for _, cells in frame.items()), strict=True)
            add_table(book, title, chain([list(frame.columns)], rows))


def _cells(cells: pd.Series) -> Iterator[Any]:
    starts = range(0, len(cells), _ROWS_AT_ONCE)
    return chain.from_iterable(cells.iloc[at : at + _ROWS_AT_ONCE].tolist() for at in starts)


def _shown(cell: Any) -> str:
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)
