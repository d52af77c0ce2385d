"""Weka's ARFF files, as a frame by line number in which a nominal column is categorical."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.files.cells import TEXT
from gridsift.files.limits import check_shape
from gridsift.files.sheet import Origin

Tokens = list[str]

_START = re.compile(r"(?>(?:\s*+%[^\r\n]*+)*)\s*@relation\s", re.I)
# As in Weka, commas are mere white space. Quotes stay on a token until its role is known.
_TOKEN = re.compile(r"""'(?>(?:\\.|[^\\'])*)'|"(?>(?:\\.|[^\\"])*)"|%.*|[{}]|[^\s,{}]+""", re.ASCII)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC = ("numeric", "real", "integer")
_JAVA_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*")
_DATE_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"}
_DATE_FIELDS |= {java: f"%{c}" for java, c in zip("yMdHhmsSaEDZXz", "YmdHIMSfpajzzZ", strict=True)}


@dataclass(frozen=True)
class _Attribute:
    """``details`` are a nominal attribute's values, or a date's format."""

    name: str
    kind: str
    details: Tokens

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return "0" if self.kind in _NUMERIC else self.details[0] if self.kind == "{" else "?"


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(text: str, source: str) -> pd.DataFrame:
    origin, lines = Origin(source, is_text=True), re.split("\r\n?|\n", text)
    statements = _statements(lines)
    attributes: list[_Attribute] = []
    for line, tokens in statements:
        keyword = tokens[0].lower()
        if keyword == "@data":
            check_shape(source, len(lines) - line - 1, len(attributes))
            break
        if keyword != "@relation":
            attributes.append(_attribute(tokens, origin.at(line)))
    rows = {line: _row(tokens, attributes, origin.at(line)) for line, tokens in statements}
    cells = pd.DataFrame(list(rows.values()), list(rows), range(len(attributes)), dtype=object)
    columns = {j: _column(cells[j], each, origin) for j, each in enumerate(attributes)}
    return pd.DataFrame(columns).set_axis([each.name for each in attributes], axis=1)


def _statements(lines: list[str]) -> Iterator[tuple[int, Tokens]]:
    for line, text in enumerate(lines, start=1):
        tokens = _TOKEN.findall(text)
        if tokens := tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens:
            yield line, tokens


def _attribute(tokens: Tokens, place: Text) -> _Attribute:
    keyword, name, kind, *details = [*tokens, *[""] * (3 - len(tokens))]
    name, kind = _unquoted(name), kind.lower()
    if keyword.lower() != "@attribute":
        raise _fault(place, Text("'{word}' is neither @attribute nor @data", word=keyword[:40]))
    if kind == "{" and len(details) > 1 and details[-1] == "}":
        return _Attribute(name, kind, details[:-1])
    if kind not in (*_NUMERIC, "string", "date"):
        raise _fault(
            place, Text("'{name}' is not numeric, string, date or a list of values", name=name)
        )
    return _Attribute(name, kind, details)


def _row(tokens: Tokens, attributes: list[_Attribute], place: Text) -> Tokens:
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        if pd.to_numeric(tokens[-2], errors="coerce") != 1:
            raise InputError(
                "{place}: the row has the weight {weight}, and gridsift reads no weights from "
                "ARFF. Remove them, or repeat the rows.",
                place=place,
                weight=tokens[-2],
            )
        tokens = tokens[:-3]
    if tokens[0] == "{":
        row, numbers = [each.omitted for each in attributes], tokens[1:-1:2]
        known = all(number.isdecimal() and int(number) < len(row) for number in numbers)
        if tokens[-1] != "}" or len(tokens) % 2 or not known:
            raise _fault(place, Text("a sparse row needs pairs of an attribute's number and value"))
        for number, value in zip(numbers, tokens[2::2], strict=True):
            row[int(number)] = value
        return row
    if len(tokens) != len(attributes):
        fault = Text(
            "{n} attributes are declared, but the row has {values}",
            n=len(attributes),
            values=len(tokens),
        )
        raise _fault(place, fault)
    return tokens


def _column(tokens: pd.Series, attribute: _Attribute, origin: Origin) -> pd.Series:
    codes, distinct = pd.factorize(tokens.mask(tokens == "?"))
    values = texts = pd.Series([_unquoted(token) for token in distinct], dtype=TEXT)
    details, wanted = [_unquoted(token) for token in attribute.details], Text("a number")
    if attribute.kind in _NUMERIC:
        values = texts.map(_number).astype(float)
    elif attribute.kind == "{":
        values, wanted = texts.where(texts.isin(details)), Text("one of its declared values")
    elif attribute.kind == "date":
        values, wanted = _dates(texts, *details[:1]), Text("a date in its declared format")
    if (bad := values.isna() & ((texts.str.lower() != "nan") | (attribute.kind == "{"))).any():
        first = bad.argmax()
        fault = Text(
            "'{name}' has '{cell}', which is not {wanted}",
            name=attribute.name,
            cell=texts[first][:40],
            wanted=wanted,
        )
        raise _fault(origin.at(tokens.index[np.argmax(codes == first)]), fault)
    column = pd.Series(values.array.take(codes, allow_fill=True), tokens.index)
    return column.astype("category") if attribute.kind == "{" else column


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _dates(texts: pd.Series, java_format: str = "") -> pd.Series:
    form = _JAVA_FIELD.sub(_date_field, java_format.replace("%", "%%")) or "ISO8601"
    try:
        return pd.to_datetime(texts, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    except (re.error, ValueError):  # the format itself is faulty
        return pd.Series(pd.NaT, texts.index)


def _date_field(match: re.Match[str]) -> str:
    """A field of Java's date formats as Python's. An unknown one stays, and so fits no date."""
    return match[1] or _DATE_FIELDS.get(match[0]) or _DATE_FIELDS.get(match[2], match[0])


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] != token[-1] or token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _fault(place: Text, cause: Text) -> InputError:
    return InputError("{place}: this is not valid ARFF: {cause}.", place=place, cause=cause)
