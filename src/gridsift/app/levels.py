"""The voltage levels of a wiring run, as its report has them, and a user's decisions on them."""

import io
import re
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gridsift.grid.schemes import UNKNOWN

_START, _END = b'<script type="application/json" id="wiring-data">', b"</script>"
_THRESHOLD = re.compile(rb'id="threshold"[^>]* value="([^"]+)"')
_REGULAR = 0.9  # any deviation puts a level below this


class _Data(msgspec.Struct):
    fields: list[str]
    levels: list[msgspec.Raw]
    drawings: list[msgspec.Raw]
    words: list[str]
    schemes: list[dict[str, Any]]


class Level(NamedTuple):
    """``number`` is its place in the report's data."""

    number: int
    id: str
    station: str
    kv: float | None
    scheme: str
    probability: float

    @property
    def doubtful(self) -> bool:
        return self.scheme == UNKNOWN or self.probability < _REGULAR


class Levels:
    """Lists the most doubtful first. Their devices stay encoded until a level is drawn."""

    def __init__(self, report: bytes) -> None:
        start = report.index(_START) + len(_START)
        self._data = msgspec.json.decode(report[start : report.index(_END, start)], type=_Data)
        self.schemes: list[str] = [scheme["label"] for scheme in self._data.schemes]
        levels, threshold = [], float(_THRESHOLD.findall(report)[0])
        for number in range(len(self._data.levels)):
            each = self._fields(number)
            scheme = self.schemes[each["scheme"]] if each["probability"] >= threshold else UNKNOWN
            levels.append(
                Level(number, each["id"], each["station"], each["kv"], scheme, each["probability"])
            )
        self.all = sorted(levels, key=lambda level: (level.scheme != UNKNOWN, level.probability))
        self.by_id = {level.id: level for level in levels}

    def figure(self, level: Level) -> dict[str, Any]:
        """What ``figure.js`` draws, with the ``nearest`` scheme and the ``reason`` in words."""
        fields, words = self._fields(level.number), self._data.words
        return {
            "level": fields,
            "drawing": msgspec.json.decode(self._data.drawings[fields["drawing"]]),
            "words": {k: words[k] for k, _ in fields["deviations"]},
            "nearest": self.schemes[fields["nearest"]],
            "reason": None if fields["reason"] is None else words[fields["reason"]],
        }

    def _fields(self, number: int) -> dict[str, Any]:
        return dict(
            zip(self._data.fields, msgspec.json.decode(self._data.levels[number]), strict=True)
        )


def read_levels(report: Path) -> Levels:
    return _levels(report, report.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _levels(report: Path, _changed: int) -> Levels:
    return Levels(report.read_bytes())


def labels_workbook(decisions: Mapping[str, str]) -> bytes:
    """A table for ``gridsift learn``. In a workbook, an id stays text whatever it looks like."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # equal decisions, equal bytes
        sheet = book.add_worksheet()
        rows = [
            ("level_id", "scheme", "confirmed"),
            *((*pair, "yes") for pair in sorted(decisions.items())),
        ]
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                sheet.write_string(i, j, cell)
    return content.getvalue()
