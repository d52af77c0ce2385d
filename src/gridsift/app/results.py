"""What the pages show of an output folder's files."""

import csv
from collections import Counter
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

_FILES = {"study": "study.json", "evaluate": "evaluation.json"}
_ANSWER_COLUMNS = ("recording", "verdict", "prediction", "probability", "rule", "note")
ROWS_SHOWN, _COLUMNS_SHOWN, _CELL_LENGTH = 100, 30, 300
_BYTES_TO_COUNT = 20_000_000  # about a third of a second


class Score(Struct):
    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]


class Compared(Score):
    name: str
    p_value: float


class Remark(Struct):
    message: str
    kind: str = ""
    serious: bool = False


class Rule(Struct):
    """The ``rows`` that it answers, and those ``right``. Only an evaluation gives the ``id``."""

    id: int = 0
    rows: float = 0
    right: float = 0


class Outcome(Struct, kw_only=True):
    """The part of ``study.json`` or ``evaluation.json`` that runs are compared by."""

    rows: int
    target: str
    classes: dict[str, int]
    confusion: list[list[int]]
    unanswered: list[int] = []
    findings: list[Remark] = []
    compared: list[Compared] = []
    command: str = ""
    source: str | None = None
    sha256: str = ""
    model: str = ""
    method: str = ""
    selected: list[str] = []
    scores: dict[str, Score] = {}
    settings: dict[str, Any] = {}
    rules: list[Rule] | None = None

    @property
    def score(self) -> Score:
        return self.scores[self.model]

    @property
    def found(self) -> dict[str, tuple[int, int]]:
        """For each class, its tested rows that got their class, and all of them."""
        unanswered = self.unanswered or [0] * len(self.classes)
        rows = enumerate(zip(self.classes, self.confusion, unanswered, strict=False))
        return {
            name: (row[k] if k < len(row) else 0, sum(row) + none) for k, (name, row, none) in rows
        }


def read_outcome(folder: Path, command: str) -> Outcome | None:
    try:
        file = folder / _FILES[command]
        return _outcome(file, file.stat().st_mtime_ns)
    except (KeyError, OSError, msgspec.DecodeError):
        return None


@lru_cache(maxsize=1000)
def _outcome(file: Path, _changed: int) -> Outcome | None:
    content = file.read_bytes()
    outcome = msgspec.json.decode(content, type=Outcome)
    if not outcome.scores:
        outcome.scores = {"": msgspec.json.decode(content, type=Score)}
    return outcome if outcome.model in outcome.scores else None


def read_json(file: Path, field: str) -> Any:
    """One field of a file that is too large to keep."""
    return msgspec.json.decode(
        msgspec.json.decode(file.read_bytes(), type=dict[str, msgspec.Raw])[field]
    )


class Answers(NamedTuple):
    """The top of a table of answers, and the count of each answer unless the table is large."""

    head: list[str]
    rows: list[list[str]]
    counts: Counter[str] | None


def read_answers(folder: Path) -> Answers | None:
    """Each recording's verdict, or else each row's answer. The answer's own columns come first."""
    files = (folder / name for name in ("answers-verdicts.csv", "answers.csv"))
    try:
        file = next(file for file in files if file.is_file())
        with file.open(encoding="utf-8-sig", errors="replace", newline="") as lines:
            head = next(table := csv.reader(lines))
            first = [head.index(name) for name in _ANSWER_COLUMNS if name in head]
            order = [*first, *(j for j in range(len(head)) if j not in first)][:_COLUMNS_SHOWN]
            top, counts = list(islice(table, ROWS_SHOWN)), None
            if file.stat().st_size <= _BYTES_TO_COUNT:
                j = head.index("prediction" if file.name == "answers.csv" else "verdict")
                counts = Counter(row[j] for rows in (top, table) for row in rows)
        rows = [[row[j][:_CELL_LENGTH] for j in order] for row in top]
    except (StopIteration, OSError, ValueError, IndexError, csv.Error):  # the user has edited it
        return None
    return Answers([head[j] for j in order], rows, counts)
