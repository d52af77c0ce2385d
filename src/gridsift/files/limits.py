"""The largest tables that gridsift reads: a refusal is better than running out of memory."""

from gridsift.core.errors import InputError
from gridsift.core.language import Text

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 30_000_000  # a workbook's cell takes ten times the memory of a CSV file's
MAX_BYTES = 2_000_000_000  # of a file that is read whole
MAX_TEXT_BYTES = 25 * MAX_CELLS  # room for every digit of a float
MAX_UNPACKED_BYTES = 1_000_000_000


def check_limit(source: Text | str, amount: int, limit: int, things: Text) -> None:
    if amount > limit:
        raise InputError(
            "{source} has {amount:,} {things}; the limit is {limit:,}. Save a part of the table.",
            source=source,
            amount=amount,
            things=things,
            limit=limit,
        )


def check_shape(source: Text | str, rows: int, columns: int) -> None:
    check_limit(source, rows, MAX_ROWS, Text("rows"))
    check_limit(source, columns, MAX_COLUMNS, Text("columns"))
    check_limit(source, rows * columns, MAX_CELLS, Text("cells"))
