"""Reading a table of levels and their schemes, such as a ``schemes.csv`` that a user has edited."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import LANGUAGES, Text, listing, sentences
from gridsift.data.columns import as_text
from gridsift.files.names import find_column, folded
from gridsift.grid.ledger import Level
from gridsift.grid.readers.builder import plain_id, voltage
from gridsift.grid.schemes import OTHER_NAMES, UNKNOWN, labelled, scheme_name

LABEL_COLUMNS = ("level_id", "scheme", "confirmed", "substation", "nominal_kv", "structure", "rule")
_NOT_CONFIRMED = re.compile(r"|0|no?|not .+|f|false|n/a|#n/a|pending|[-/×?]+|[否假]|[不未待].*")
_NO_SCHEME = {"", "-", "/", "?", "？", "#N/A"}
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+|\d{15}0+", re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"[\d.,:/ +\-Ee年月日]*|\d+-[A-Za-z]{3}|[A-Za-z]{3}-\d+")
_CONCLUSION = re.compile(r"\d+\. .*(?:THEN|则为) (.+)")


class LabelRow(NamedTuple):
    """One row of the table. ``level`` is None if the model has none of its ``id``.

    Attributes
    ----------
    scheme : a label, or ``""``.
    confirmed : whether the user vouches for it, even if it is no correction.
    structure : the level's fingerprint when it was labelled, if the table has it.
    unedited : whether the scheme is still that which the row's own rule concludes.
    """

    place: Text
    id: str
    substation: str
    level: Level | None
    scheme: str
    confirmed: bool
    structure: str
    unedited: bool


def read_labels(
    table: pd.DataFrame, levels: Sequence[Level], known: Collection[str], source: Text | str
) -> tuple[list[LabelRow], list[Finding]]:
    """The rows, and a finding for each scheme that is new. The table's index gives their places."""
    spellings = {_spelling(name): label for label, names in OTHER_NAMES.items() for name in names}
    for label in [*known, UNKNOWN]:
        names = [
            text.say(lang) for text in (scheme_name(label), labelled(label)) for lang in LANGUAGES
        ]
        spellings |= dict.fromkeys(map(_spelling, names), label)
    finder, rows, findings = _LevelFinder(levels), [], []
    for number, row in _rows(table, source):
        typed = " ".join(row["scheme"].split()).rstrip(".,;。，；")
        if typed not in _NO_SCHEME and _spelling(typed) not in spellings:
            findings.append(_new_scheme(typed, spellings))
            spellings[_spelling(typed)] = typed
        scheme = "" if typed in _NO_SCHEME else spellings[_spelling(typed)]
        if not (scheme or row["level_id"]):
            continue
        place = Text("{source}, row {row}", source=source, row=number)
        concluded = _CONCLUSION.fullmatch(row["rule"])
        unedited = bool(
            concluded and spellings.get(_spelling(concluded[1]), concluded[1]) == scheme
        )
        level = finder.find(row, place)
        confirmed = not _NOT_CONFIRMED.fullmatch(folded(row["confirmed"]))
        id = row["level_id"] or row["substation"]
        rows.append(
            LabelRow(
                place, id, row["substation"], level, scheme, confirmed, row["structure"], unedited
            )
        )
    return rows, findings


def select_corrections(
    rows: Sequence[LabelRow], answers: Mapping[Level, tuple[str, str]]
) -> tuple[dict[Level, str], list[Finding]]:
    """The rows to learn, and findings that name those which may speak of another wiring.

    ``answers`` has each level's scheme and fingerprint.
    """
    corrections: dict[Level, str] = {}
    called: dict[Level, str] = {}
    skipped: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        if row.level is None:
            skipped["gone"].append(row.id)
            continue
        if (earlier := called.setdefault(row.level, row.scheme)) != row.scheme:
            raise InputError(
                "{place}: '{id}' is called both '{one}' and '{other}'. Keep one of its rows.",
                place=row.place,
                id=row.level.id,
                one=earlier,
                other=row.scheme,
            )
        answer, structure = answers[row.level]
        teaches = row.confirmed or row.scheme != answer
        if row.structure and row.structure.lower() != structure:
            skipped["rewired" if teaches else "rewired_agreeing"].append(row.level.id)
        elif teaches and row.unedited and not (row.structure or row.confirmed):
            skipped["outdated"].append(row.level.id)
        elif teaches:
            corrections[row.level] = row.scheme
    return corrections, [_skipped(why, ids) for why, ids in skipped.items()]


def _skipped(why: str, ids: list[str]) -> Finding:
    n, names = len(ids), ", ".join(ids)
    message = {
        "gone": Text("Skipped, as the model has no such level ({n}): {names}.", n=n, names=names),
        "rewired": Text(
            "Skipped, as the level has been rewired since it was labelled ({n}): {names}. "
            "Label it again in a new schemes.csv.",
            n=n,
            names=names,
        ),
        "rewired_agreeing": Text(
            "Also rewired and skipped, though the row agrees with today's answer ({n}): {names}.",
            n=n,
            names=names,
        ),
        "outdated": Text(
            "Skipped, as the row is an earlier answer that nobody edited, and has no structure "
            "to check ({n}): {names}. To teach one, mark it in a column 'confirmed'.",
            n=n,
            names=names,
        ),
    }[why]
    return Finding(f"skipped_{why}", message, serious=why != "rewired_agreeing")


class _LevelFinder:
    """Excel turns some ids into numbers or dates; station and voltage then tell the level."""

    def __init__(self, levels: Sequence[Level]) -> None:
        self.by_id = {level.id: level for level in levels}
        self.by_place: dict[tuple[str, float | None], list[Level]] = defaultdict(list)
        for level in levels:
            self.by_place[folded(level.substation), level.nominal_kv].append(level)

    def find(self, row: Mapping[str, str], place: Text) -> Level | None:
        id = row["level_id"]
        kv = voltage(row["nominal_kv"].replace(",", "."))
        there = self.by_place.get((folded(row["substation"]), kv), [])
        level = self.by_id.get(id) or self.by_id.get(plain_id(id))
        if level and not (_ROUNDED.fullmatch(id) and there and level not in there):
            return level
        if len(there) == 1 and _NUMBER_OR_DATE.fullmatch(id):
            return there[0]
        if _ROUNDED.fullmatch(id) and (there or not row["substation"]):
            raise InputError(
                "{place}: a spreadsheet has rounded the id '{id}'. Import that column as text.",
                place=place,
                id=id,
            )
        return None


def _rows(table: pd.DataFrame, source: Text | str) -> Iterator[tuple[object, dict[str, str]]]:
    names = [
        spelling if (spelling := _spelling(str(name))) in LABEL_COLUMNS else str(name)
        for name in table.columns
    ]
    if repeated := [name for name in LABEL_COLUMNS if names.count(name) > 1]:
        raise InputError(
            "{table} has several columns named {names}.", table=source, names=listing(repeated)
        )
    found = {name: find_column(names, name, source) for name in LABEL_COLUMNS[:2]}
    found |= {name: name for name in LABEL_COLUMNS[2:] if name in names}
    cells = table.set_axis(names, axis=1)[list(found.values())]
    for place, *values in cells.itertuples(name=None):
        texts = ("" if pd.isna(value) else as_text(value).strip() for value in values)
        yield place, dict.fromkeys(LABEL_COLUMNS, "") | dict(zip(found, texts, strict=True))


def _spelling(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", folded(name)).removesuffix("接线")


def _new_scheme(name: str, spellings: Mapping[str, str]) -> Finding:
    close = [spellings[other] for other in get_close_matches(_spelling(name), spellings, 1, 0.9)]
    hint = close and Text("If you meant '{name}', correct it and learn again.", name=close[0])
    message = sentences(Text("'{name}' is a new scheme.", name=name), hint or None)
    return Finding("new_scheme", message, serious=bool(close))
