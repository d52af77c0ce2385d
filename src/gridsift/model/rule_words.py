"""The words of a rules file. Its printer puts in quotes whatever its parser would misread."""

import json
import re
from collections.abc import Sequence

from gridsift.model.conditions import Wording

_PLAIN_SIGNS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u3000\xa0−–×÷、。≦≧⩽⩾", "  --*/,.≤≥≤≥"
)


def plain(text: str) -> str:
    """Text with the signs of a Chinese keyboard or of print made ASCII, each in its place."""
    return text.translate(_PLAIN_SIGNS)


def _keyword(english: str, chinese: str) -> re.Pattern[str]:
    """Chinese needs no spaces around its words."""
    return re.compile(rf"(?:{english})(?![^\s(\"“:,])|{chinese}", re.IGNORECASE)


IF = _keyword("IF", "若|如果")
THEN = _keyword("THEN", "则为|则|那么")
ELSE = _keyword("ELSE|OTHERWISE", "否则为|否则")
AND = _keyword("AND", "并且|且")
OR = _keyword("OR", "或者|或")
NOT = _keyword("NOT", "不满足")
TRUE = _keyword("TRUE", "任意一行")
FALSE = _keyword("FALSE", "(?!)")
UNIT = _keyword("UNIT OF", "单位:")
IN = re.compile(r"(?:(not\s+)?in|(不)?属于)\s*\{", re.IGNORECASE)

NUMBER = re.compile(
    r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%?(?![\w.%](?<![且或则并那]))"
)
QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"|“[^”]*”')

_CHINESE_WORD = r"并且|且|或|则|那么|不?属于\s*\{"
_LETTER = rf'(?:(?!{_CHINESE_WORD})[^\s<>=≤≥≠!+\-*/(){{}},"“”])'
_LETTERS = rf"(?>{_LETTER}+)"
_WORD = rf"(?!#|(?i:AND|OR|THEN)(?![^\s(\"“:,])|{IN.pattern}){_LETTERS}(?>(?:-{_LETTERS})*)"
_BRACKETS = r"\([^()<>=≤≥≠\"“”]*+\)"
NAME = re.compile(rf"{_WORD}(?>(?: *{_BRACKETS}{_LETTERS}?| +{_WORD})*)", re.IGNORECASE)
"""Words with spaces or hyphens between them, and perhaps a unit in brackets: ``H2 (uL/L)``."""

REMARK = re.compile(r"(?<!\S)#.*")
AFTER_CLASS = re.compile(
    r"(?:[.,;]\s*)?\(\s*(?:[\d,.]+\s*(?:of\b|rows?\b|行)|probability|概率).*|[.,;]$"
)
"""A rule's counts, even if an edit has mangled them; or the mark that ends a sentence."""


def written_name(name: str) -> str:
    """A column's name or a nominal value."""
    text = plain(name)
    misread = any(word.match(text) for word in (NUMBER, NOT, TRUE, FALSE, IF))
    return name if NAME.fullmatch(text) and name.isprintable() and not misread else _quoted(name)


def written_class(label: str) -> str:
    """A class has the rest of its line, so few need quotes."""
    text = plain(label)
    misread = REMARK.search(text) or AFTER_CLASS.search(text) or IF.match(text) or THEN.search(text)
    bare = label.isprintable() and text == text.strip() and text[:1] not in '"“:,'
    return label if bare and not misread else _quoted(label)


def _quoted(text: str) -> str:
    escaped = (json.dumps(c, ensure_ascii=not c.isprintable())[1:-1] for c in text)
    return '"' + "".join(c.replace("＂", r"\uff02").replace("＼", r"\uff3c") for c in escaped) + '"'


class FileWording(Wording):
    """Conditions as a rules file has them."""

    def column(self, j: int) -> str:
        return written_name(super().column(j))

    def values(self, j: int, codes: Sequence[int]) -> list[str]:
        """One that looks like a number is quoted, and so is matched as text."""
        return [
            _quoted(value) if NUMBER.match(plain(value).lstrip("+-")) else written_name(value)
            for value in super().values(j, codes)
        ]
