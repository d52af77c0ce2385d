import openpyxl
import pytest

from gridsift.files.table import load_table


@pytest.fixture
def load(tmp_path):
    """Save text or bytes as a file, and read it."""

    def load(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_table(path, **options)

    return load


@pytest.fixture
def workbook(tmp_path):
    """Save sheets, each a list of rows, as a workbook."""

    def save(merge=(), hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
            for cells in merge:
                sheet.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save
