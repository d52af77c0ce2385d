"""What one cell may mean, taken alone. Its column and its file then settle it."""

import re
from collections.abc import Iterable
from datetime import timedelta
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gridsift.core.types import Floats
from gridsift.files.csv_output import unguarded

TEXT = pd.StringDtype(na_value=np.nan)
"""pandas 3's ``str``. Under that name, pandas 2 would turn an empty cell into 'nan'."""
NEVER_A_VALUE = frozenset(
    {"", "?", "？", "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
)
_NO_NUMBER = re.compile(
    r"n[./]?a\.?|<na>|-?nan|nat|null|none|[-—―]+|[/\\.?]|#(div/0|n/?[av]|[a-z]+[!?])!?", re.I
)
_NOT_DETECTED = re.compile(r"n[./]?d\.?|bdl|< ?(lod|loq|m?dl)|not detected|未检出|未检测到", re.I)
FRACTIONAL = re.compile(r"\d[.,]\d")
_DIGITS = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_INFINITE = re.compile(r"[+-]?(inf|infinity|∞|1\.#inf)", re.I)
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d{4}[-/][01]\d|\d{4}年\d\d?月(\d\d?日)?"
    r"|\d\d?([-/.])\d\d?\4\d{4}|\d\d?/\d\d?/\d\d"
    r"|\d\d?[- ][a-z]{3,9}[- ]\d\d(\d\d)?|[a-z]{3,9} \d\d?, \d{4})"
    r"([ T]+\d\d?:\d\d.*)?",
    re.I,
)

# Not NFKC, which would turn 10² into 102.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–。’µ\u2126\u00a0\u2009\u202f\u3000", "--.'μΩ    "
)
_NUMBER = re.compile(
    r"(?P<below><=?|≤)? *(?P<sign>[+-]?)(?P<digits>[.,]?[0-9](?>(?:[0-9.,']| (?=[0-9]))*))"
    r"(?P<exponent>[eE][+-]?[0-9]+)? *"
    r"(?P<unit>(?:[^\W\d_²³]|[°%‰℃℉㎀-㏟])(?:[^\W\d_]|[/·.%°℃^() ]|[23](?!\d)){0,11})?"
)
_UNIT = re.compile(
    r"([pnuμmcdkKMG]?([VvAWΩFHCSsglLJNT]|VA|[vV]ar|Wh|Hz|[oO]hms?|m[23²³]?|Pa|bar|mol)"
    r"|pp[mb]v?|dB\w*|p\.?u\.?|deg\w*|rad|rpm|min|h|d|t|K|°[CF]?|[%‰℃℉㎀-㏟]"
    r"|[千毫微兆]?[伏安瓦欧米克升秒]|度|年|天|小时|分钟|次)([/·].+)?"
)


def _notation(decimal: str, groups: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{groups}])\d{{3}}(\1\d{{3}})*"
    return re.compile(rf"(?:\d*|{grouped})(?:{decimal})?")


_NOTATIONS = {".": _notation(r"\.\d*", ", '"), ",": _notation(r",\d+", ". '")}
_UNGROUP = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_PLAIN_DIGITS = {".": r"[0-9]+\.?[0-9]*|\.[0-9]+", ",": "[0-9]+|[0-9]*,[0-9]+", None: "[0-9]+"}
PLAIN_NUMBER = {
    mark: re.compile(rf" *[+-]?({digits})([eE][+-]?0?[0-9][0-9]?)? *")
    for mark, digits in _PLAIN_DIGITS.items()
}
"""By decimal mark, if the file's is known: a number that needs no closer look."""


class Kind(Enum):
    EMPTY = auto()
    NO_NUMBER = auto()  # a missing value among numbers, but a label among labels
    NOT_DETECTED = auto()
    NUMBER = auto()
    DATE = auto()
    WORD = auto()


class TypedNumber(NamedTuple):
    """A number as typed. ``values`` has its value under each decimal mark that fits it."""

    values: dict[str, float]
    unit: str = ""
    below: bool = False


def clean(text: str) -> str:
    """A name or a label without what its author cannot see."""
    if not text.isascii():
        text = normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
        text = text.replace("\u00a0", " ")
    return unguarded(text.strip()).strip()


def plain(text: str) -> str:
    """Text with ordinary digits, signs and spaces in place of full-width and typeset ones."""
    return text if text.isascii() else text.translate(_PLAIN)


def spelled(cell: object) -> str:
    """A cell of a workbook or a typed file, as a CSV file would have it."""
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
        return f"-{clock}" if cell.days < 0 else clock
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)


@lru_cache(maxsize=8192)
def typed_number(text: str) -> TypedNumber | None:
    """Read a clean cell as a number. One such as ``1..5`` has no values."""
    text = plain(text)
    if _INFINITE.fullmatch(text):
        return TypedNumber(dict.fromkeys(".,", float("inf")))
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    below, sign, digits, exponent, unit = match.groups("")
    values = {
        mark: float(sign + digits.translate(_UNGROUP[mark]) + exponent)
        for mark, notation in _NOTATIONS.items()
        if (fit := notation.fullmatch(digits)) and not (exponent and fit[1])
    }
    return TypedNumber(values, unit, bool(below))


def plain_numbers(cells: pd.Series | pd.Index, decimal: str | None) -> Floats:
    """The values of floats and of plain numbers with that decimal mark, and NaN for the rest."""
    if cells.dtype != TEXT:  # a workbook's floats and text
        mixed = cells.to_numpy(object)
        is_text = np.array([isinstance(cell, str) for cell in mixed], bool)
        values = np.where(is_text, np.nan, mixed).astype(np.float64)
        values[is_text] = plain_numbers(pd.Index(mixed[is_text], TEXT), decimal)
        return values
    texts = pa.array(cells.array)
    fits = pc.match_substring_regex(texts, f"^{PLAIN_NUMBER[decimal].pattern}$")
    digits = pc.ascii_trim(pc.if_else(fits, texts, None), " +")
    digits = pc.replace_substring(digits, ",", ".") if decimal == "," else digits
    return np.array(digits.cast(pa.float64()))


@lru_cache(maxsize=8192)
def kind(text: str) -> Kind:
    """What a clean cell looks like."""
    if text in NEVER_A_VALUE:
        return Kind.NO_NUMBER if text else Kind.EMPTY
    if _DIGITS.fullmatch(text):  # most cells, and cheap to tell
        return Kind.NUMBER
    text = plain(text)
    if _DATE.fullmatch(text):
        return Kind.DATE
    if typed_number(text):
        return Kind.NUMBER
    if _NO_NUMBER.fullmatch(text):
        return Kind.NO_NUMBER
    return Kind.NOT_DETECTED if _NOT_DETECTED.fullmatch(text) else Kind.WORD


def is_unit(text: str) -> bool:
    """Whether this is a unit that engineers commonly use."""
    return bool(_UNIT.fullmatch(plain(text)))


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: ``1,5`` proves one, and ``1,500`` none."""
    marks: set[str] = set()
    for text in texts:
        if any(mark in text for mark in marks) and _DIGITS.fullmatch(text):
            continue  # it can tell nothing new
        if (number := typed_number(text)) and len(number.values) == 1:
            marks.update(number.values)
    return marks
