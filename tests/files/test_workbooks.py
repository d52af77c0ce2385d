"""What a sheet holds beside its values."""

import zipfile
from datetime import time, timedelta

import openpyxl
import pytest
import xlwt
from pandas.testing import assert_frame_equal

from gridsift.files.table import load_table, read_table
from tests.files.reading import columns, kinds, told
from tests.shared import SHARED, needs_shared

ROWS = [["x", "y", "c"], [1, 5, "a"], [2, 6, "b"], [3, 7, "a"]]


def rewritten(path, *replacements):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            for old, new in replacements:
                data = data.replace(old, new)
            archive.writestr(name, data)
    return path


def test_hidden_rows_and_columns_of_the_chosen_sheet_are_told_of(workbook):
    path = workbook(shown=ROWS, filtered=ROWS)
    book = openpyxl.load_workbook(path)
    for row in 3, 9:
        book["filtered"].row_dimensions[row].hidden = True
    book["filtered"].column_dimensions["B"].hidden = True
    book.save(path)
    assert kinds(load_table(path, sheet="shown")) == []
    table = load_table(path, sheet="filtered")
    assert table.frame.shape == (3, 3)
    assert "are read too (1 in all): 3." in told(table)
    assert "Hidden columns are read too: B." in told(table)


def test_hidden_rows_and_columns_of_an_old_workbook_are_told_of(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("油样")
    for i, row in enumerate(ROWS):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    sheet.row(2).hidden = sheet.col(1).hidden = True
    book.save(tmp_path / "old.xls")
    table = load_table(tmp_path / "old.xls")
    assert columns(table) == {"x": [1, 2, 3], "y": [5, 6, 7], "c": ["a", "b", "a"]}
    assert "are read too (1 in all): 3." in told(table)
    assert "Hidden columns are read too: B." in told(table)


@pytest.mark.parametrize(
    ("saved", "value", "kind"),
    [(b"", None, ["uncalculated"]), (b"0", None, ["uncalculated"]), (b"8", 8, [])],
)
def test_formulas_without_a_result(workbook, saved, value, kind):
    path = workbook(s=[*ROWS, [4, "=A5*2", "b"]])
    result = b"<v>%b</v>" % saved
    table = load_table(rewritten(path, (b"<v></v>", result), (b"<v/>", result), (b"<v />", result)))
    assert (columns(table)["y"], kinds(table)) == ([5, 6, 7, value], kind)
    assert ("B5" in told(table)) == bool(kind)


def test_a_formula_whose_result_is_empty_text(workbook):
    path = workbook(s=[*ROWS, [4, '=""', "b"]])
    assert kinds(load_table(rewritten(path, (b'r="B5"', b'r="B5" t="str"')))) == []


def test_open_document(tmp_path):
    def cell(value, attribute=""):
        start = f'<table:table-cell office:value-type="string" {attribute}>'
        return f"{start}<text:p>{value}</text:p></table:table-cell>"

    def row(*cells, attribute=""):
        return f"<table:table-row {attribute}>{''.join(cells)}</table:table-row>"

    twice, covered = 'table:number-columns-repeated="2"', "<table:covered-table-cell/>"
    rows = [
        row("<table:table-cell/>", attribute='table:number-rows-repeated="2"'),
        row(*map(cell, "xyc")),
        row(cell(1, twice), cell("a", 'table:number-rows-spanned="2"')),
        row(cell(2, twice), covered, attribute='table:visibility="filter"'),
        row(cell(3), '<table:table-cell table:formula="of:=1"/>', cell("b")),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="s">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    table = load_table(tmp_path / "t.ods")
    assert columns(table) == {"x": [1, 2, 3], "y": [1, 2, None], "c": ["a", "a", "b"]}
    assert "(1 in all): 5." in told(table)
    assert "(1 in all): B6." in told(table)


def test_durations_are_seconds_in_a_workbook_and_in_its_csv(workbook, load):
    lengths = [timedelta(hours=26.5), timedelta(seconds=61.5), "n/a"]
    book = load_table(workbook(s=[["outage", "at"], *([each, time(8, 15)] for each in lengths)]))
    text = load(book.as_typed().to_csv(index=False))
    assert book.as_typed()["outage"].tolist() == ["26:30:00", "0:01:01.5", "n/a"]
    assert columns(book) == columns(text) == {"outage": [95400, 61.5, None], "at": ["08:15:00"] * 3}
    assert columns(load("x,c\n4:06:00,a\n0:30,b\n", numeric=["x"]))["x"] == [14760, 1800]
    pandas = "x,c\n1 days 02:30:00,a\n-1 days +23:59:00,b\n"
    assert columns(load(pandas))["x"] == [95400, -60]


@needs_shared
@pytest.mark.parametrize("names", [("merged.ods", "merged.xlsx"), ("percent.csv", "percent.xlsx")])
def test_one_table_in_two_formats(names):
    one, other = (read_table(SHARED / "inputs" / "files" / name) for name in names)
    assert_frame_equal(one, other, rtol=1e-15)
    assert one.notna().to_numpy().all()
