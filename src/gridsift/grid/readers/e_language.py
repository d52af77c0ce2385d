"""The syntax of CIM/E (the E language): its three table layouts, in the 2013 and 2019 editions."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from gridsift.core.errors import InputError
from gridsift.core.language import Text

_EMPTY = dict.fromkeys(["-", "''", '""', "NULL", "null", "Null"], "")
_REMARKS = ("describe", "description", "desc")
_FREE_TEXT = (*_REMARKS, "name", "pathname")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_TOKEN = re.compile(r"""//.*|<!--.*?-->|(?:'[^']*')+(?=[ \t]|$)|(?:"[^"]*")+(?=[ \t]|$)|[^ \t]+""")
_SPECIAL = re.compile(r"""//|<!--|"|'[^' \t]|(?<!')'[ \t]""")
# A value that needs no second look: it is empty, is in plain quotes, or is a plain word.
_VALUE = (
    rf"(?:(?:{'|'.join(_EMPTY)})(?=[ \t\r\n])"
    r"""|'?+((?<=')[^'\r\n]++(?=')|(?<!')[^\s'"/<\x1a][^ \t\r\n\x1a]*+)'?+)"""
)
_SKIPPED = r"""(?:'[^'\r\n]*+'|[^\s'"/<\x1a][^ \t\r\n\x1a]*+)"""
_END = r"[ \t]*+(?:\r\n?|\n)"
_TAG = re.compile(r"<(/?)\s*([^\s:<>/]+)([^<>]*)>")
_WRAPPED = re.compile(r"<(@@|@#|@|#)>(.*?)(?:</\1>.*)?")
_ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*('[^']*'|"[^"]*"|[^\s/]+)""")


@dataclass
class ETable:
    """The objects of one class. Names are in lower case, and an empty value is ``""``."""

    name: str
    source: str
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[str, ...]] = field(default_factory=list)

    def records(self) -> Iterator[dict[str, str]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def take(self, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Remove each row, to save memory, and yield its values. An absent column is empty."""
        place = {column: j for j, column in enumerate(self.columns)}
        pick = itemgetter(*(place.get(column, -1) for column in columns))
        self.rows.reverse()
        while self.rows:
            yield pick((*self.rows.pop(), ""))


class _Block:
    """A table between its opening and closing tags."""

    def __init__(self, title: str, source: str, wanted: Collection[str] | None) -> None:
        self.title, self.source, self.wanted = title, source, wanted
        self.layout = ""
        self.header: list[str] = []
        self.rows: list[tuple[str, ...]] = []
        self._once: dict[str, str] = {}  # many values recur, and one copy of each will do
        self.plain_row: re.Pattern[str] | None = None

    def set_header(self, layout: str, text: str, line: int) -> None:
        if self.layout:
            raise self.error(line, Text("a second header. The table before it is not closed"))
        self.header = [name.lstrip("*").lower() for name in _values(text)]
        # One exporter marks ordinary tables with @@ too.
        self.layout = "@" if layout == "@@" and len(self.header) != 3 else layout
        last = "".join(_values(text)[-1:]).lower()
        self.ends_in_text = last in _FREE_TEXT or last.startswith("*")  # or in a list of ids
        self.kept = [j for j, name in enumerate(self.header) if self._wants(name)]
        self.pick = itemgetter(*self.kept, 0, 0)  # always a tuple
        if self.layout == "@" and self.header:
            values = (_VALUE if self._wants(name) else _SKIPPED for name in self.header)
            self.plain_row = re.compile(r"[ \t]*+#[ \t]*+" + r"[ \t]++".join(values) + _END)

    def add_plain_rows(self, text: str, at: int) -> tuple[int, int]:
        """A quicker `add_row`, for the usual rows from ``at`` on. Returns their end and number."""
        before = len(self.rows)
        while self.plain_row and (row := self.plain_row.match(text, at)):
            self._keep(row.groups(""))
            at = row.end()
        return at, len(self.rows) - before

    def add_row(self, text: str, line: int) -> None:
        if not self.header:
            raise self.error(line, Text("a row before the header line that starts with @"))
        values = _values(text)
        if self.layout != "@":
            if len(values) < 3:
                raise self.error(line, Text("a row needs a number, an attribute and a value"))
            self._keep([*map(_plain, values)])
            return
        if len(values) != len(self.header):
            values = self._fitted(values, text, line)
        self._keep([*map(_plain, self.pick(values)[:-2])])

    def _keep(self, values: Sequence[str]) -> None:
        self.rows.append((*map(self._once.setdefault, values, values),))

    def table(self, line: int) -> ETable:
        name = self.title.lower()
        if self.layout == "@":
            return ETable(name, self.source, [self.header[j] for j in self.kept], self.rows)
        objects: list[dict[str, str]] = []
        for _, attribute, *values in self.rows:
            attribute = attribute.lstrip("*").lower()
            if self.layout == "@#":
                objects = objects or [{} for _ in values]
                if len(values) != len(objects):
                    raise self.error(
                        line, Text("'{name}' has not one value for each object", name=attribute)
                    )
                for record, value in zip(objects, values, strict=True):
                    record[attribute] = value
            else:
                if not objects or attribute in objects[-1]:
                    objects.append({})
                objects[-1][attribute] = " ".join(values)
        columns = list(filter(self._wants, dict.fromkeys(key for obj in objects for key in obj)))
        rows = [tuple(record.get(column, "") for column in columns) for record in objects]
        return ETable(name, self.source, columns, rows)

    def error(self, line: int, problem: Text) -> InputError:
        return _damaged(
            self.source, line, Text("table {name}: {problem}", name=self.title, problem=problem)
        )

    def _wants(self, column: str) -> bool:
        return self.wanted is None or column in self.wanted

    def _fitted(self, values: list[str], text: str, line: int) -> list[str]:
        """Mend a row whose values hold bare spaces, where that can be done without a guess."""
        width = len(self.header)
        for cells in (text.removeprefix("\t").split("\t"), text.strip().split("\t")):
            if len(cells) == width:
                return [cell.strip() for cell in cells]
        if len(values) > width and self.ends_in_text:
            return [*values[: width - 1], " ".join(values[width - 1 :])]
        if len(values) == width - 1 and self.header[-1] in _REMARKS:
            return [*values, ""]
        raise self.error(line, Text("{n} values for {width} columns", n=len(values), width=width))


def read_tables(
    text: str,
    source: str,
    classes: Collection[str] | None = None,
    columns: Collection[str] | None = None,
    wiring: Collection[str] = (),
) -> Iterator[ETable]:
    """Yield the tables of these ``classes``, with these ``columns`` (lower case; default all).

    A table of another class is yielded too if it has one of the columns ``wiring``. A file that
    ends inside any table is refused. The class ``e`` asks for an empty table at the closing root.
    """
    block: _Block | None = None
    reading = in_root = in_comment = False
    at = n_lines = number = 0
    while at < len(text) and (match := _LINE.match(text, at)):
        at, n_lines = match.end(), n_lines + 1
        if not (line := match[0].strip(" \r\n\t\x1a")):
            continue
        number = n_lines
        if in_comment or line.startswith("<!--"):
            in_comment = "-->" not in line
            continue
        if line[0] == "<" and (wrapped := _WRAPPED.fullmatch(line)):
            line = f"{wrapped[1]} {wrapped[2].strip()}"
        if line[0] in "#@":
            if block is None:
                raise _damaged(source, number, Text("a row outside any table"))
            if reading and line[0] == "#":
                block.add_row(line[1:], number)
                at, more = block.add_plain_rows(text, at)
                number = n_lines = n_lines + more
            elif line[0] == "@":
                layout = line[:2] if line[:2] in ("@@", "@#") else "@"
                header = line[len(layout) :]
                reading = reading or any(name in wiring for name in header.lower().split())
                if reading:
                    block.set_header(layout, header, number)
        elif line[0] == "<" and not line.startswith("<!"):
            tag = _TAG.match(line)
            closing, title, rest = tag.groups() if tag else ("", "", "")
            if block and closing and title.lower() == block.title.lower():
                if reading:
                    yield block.table(number)
                block = None
            elif block:
                if reading:  # other classes may hold free text, or tables of their own
                    raise block.error(number, Text("the table is not closed, or is cut short here"))
            elif not tag:
                raise _damaged(source, number, Text("a tag is cut short"))
            elif title == "E":
                in_root = not closing
                if closing and classes and "e" in classes:
                    yield ETable("e", source)
            elif not closing:
                reading = ":=" not in rest and (classes is None or title.lower() in classes)
                if not rest.endswith("/"):
                    block = _Block(title, source, columns)
                elif reading:
                    pairs = {key.lower(): _plain(value) for key, value in _ATTRIBUTE.findall(rest)}
                    yield ETable(title.lower(), source, list(pairs), [tuple(pairs.values())])
        elif block and reading and line[0] not in "/%$:*<":
            raise block.error(number, Text("a row must start with #"))
    if block:
        raise block.error(number, Text("the file is cut short, before the table's closing tag"))
    if in_root or in_comment:
        raise _damaged(source, number, Text("the file is cut short"))


def _damaged(file: str, line: int, problem: Text) -> InputError:
    return InputError(
        "{file}, line {line}, {problem}. Export or copy the file again.",
        file=file,
        line=line,
        problem=problem,
    )


def _values(text: str) -> list[str]:
    if not _SPECIAL.search(text):
        return [value for value in text.replace("\t", " ").split(" ") if value]
    return [token for token in _TOKEN.findall(text) if not token.startswith(("//", "<!--"))]


def _plain(value: str) -> str:
    if len(value) > 2 and value[0] == value[-1] and value[0] in "'\"":
        return value[1:-1].replace(2 * value[0], value[0])
    return _EMPTY.get(value, value)
