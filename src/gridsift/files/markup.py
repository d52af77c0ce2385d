"""What a workbook says of a sheet, and calamine does not pass on."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from zipfile import ZipFile

from lxml import etree

Cell = tuple[int, int]
"""A row and a column, counted from 0."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="[1t])[^>]*?\br="(\d+)"')
_HIDDEN_COLUMNS = re.compile(
    rb'<(?:\w+:)?col (?=[^>]*\bhidden="[1t])(?=[^>]*min="(\d+))[^>]*max="(\d+)'
)
_FORMULA = re.compile(
    rb' r="([A-Z]+)(\d+)"([^>]*+)>\s*<(?:\w+:)?f\b[^>]*+>[^<]*+(?:</(?:\w+:)?f>\s*)?'
    rb"(?:<(?:\w+:)?(v)\b[^>]*+>([^<]*))?"
)


@dataclass
class Markup:
    """``merged`` has first and last cells, and ``uncalculated`` the formulas with no result."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)
    uncalculated: list[Cell] = field(default_factory=list)


def read_markup(data: bytes, sheet: str) -> Markup:
    """That of an ``.xlsx``, ``.xls`` or ``.ods`` file. An ``.xlsb`` file's is empty."""
    if not data.startswith(b"PK"):
        return _old_excel(data, sheet)
    with ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return _excel(archive, sheet)
        if "content.xml" in archive.namelist():
            return _open_document(archive, sheet)
    return Markup()


def column_number(letters: bytes) -> int:
    """Column A is 1."""
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))


def column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(65 + last)


def _excel(archive: ZipFile, sheet: str) -> Markup:
    """Patterns find the few tags that matter several times faster than a parser."""
    xml = b"".join(map(archive.read, _excel_parts(archive, sheet)))
    markup = Markup()
    if b"hidden=" in xml:
        markup.hidden_rows = [range(int(row) - 1, int(row)) for row in _HIDDEN_ROW.findall(xml)]
        markup.hidden_columns = [range(int(a) - 1, int(b)) for a, b in _HIDDEN_COLUMNS.findall(xml)]
    formulas = _FORMULA.findall(xml) if re.search(rb"f[ >/]", xml) else []
    # Some programs save 0 for every result, and ask Excel to calculate when it opens the file.
    zeros = all(formula[-1] == b"0" for formula in formulas)
    zeros &= bool(re.search(rb'fullCalcOnLoad="[1t]', archive.read("xl/workbook.xml")))
    markup.uncalculated = [
        (int(row) - 1, column_number(letters) - 1)
        for letters, row, attributes, saved, result in formulas
        if zeros or not (result.strip() or (saved and b'"str"' in attributes))
    ]
    return markup


def _old_excel(data: bytes, name: str) -> Markup:
    import xlrd  # other formats do without its start-up time

    try:
        options = {"formatting_info": True, "on_demand": True, "logfile": io.StringIO()}
        sheet = xlrd.open_workbook(file_contents=data, **options).sheet_by_name(name)
    except Exception:  # it is stricter than calamine, which has read the cells, and raises anything
        return Markup()
    rows, columns = (
        [range(i, i + 1) for i, facts in lines.items() if facts.hidden]
        for lines in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    return Markup(rows, columns)


def _excel_parts(archive: ZipFile, sheet: str) -> list[str]:
    """The name of the sheet's file in the archive, if it is found."""
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    targets = {link.get("Id"): "/" + link.get("Target", "").lstrip("/") for link in links}
    return [
        name
        for element in _elements(archive, "xl/workbook.xml", "{*}sheet")
        for key, link in element.items()
        if element.get("name") == sheet and key.endswith("}id") and link in targets
        for name in archive.namelist()
        if f"/{name}".endswith(targets[link])
    ]


def _open_document(archive: ZipFile, sheet: str) -> Markup:
    markup, row, column = Markup(), 0, 0
    for element in _elements(archive, "content.xml", f"{_TABLE}table-row", f"{_TABLE}table-column"):
        if any(t.get(f"{_TABLE}name") == sheet for t in element.iterancestors(f"{_TABLE}table")):
            hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
            if element.tag.endswith("column"):
                columns = range(column, column := column + _number(element, "columns-repeated"))
                markup.hidden_columns += [columns] * hidden
            else:
                _mark_cells(element, row, markup)
                rows = range(row, row := row + _number(element, "rows-repeated"))
                markup.hidden_rows += [rows] * hidden
        element.clear()
    return markup


def _mark_cells(cells: etree._Element, row: int, markup: Markup) -> None:
    column = 0
    for cell in cells:
        if (height := _number(cell, "rows-spanned")) > 1:
            markup.merged.append(((row, column), (row + height - 1, column)))
        if cell.get(f"{_TABLE}formula") and not (cell.get(_VALUE_TYPE) or len(cell)):
            markup.uncalculated.append((row, column))
        column += _number(cell, "columns-repeated")


def _number(element: etree._Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _elements(archive: ZipFile, part: str, *tags: str) -> Iterator[etree._Element]:
    with archive.open(part) as stream:
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False, recover=True):
            yield element
