"""The grid jobs as users call them: a model's schemes with their report, and corrections."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text, lines, listing
from gridsift.files.csv_output import write_csv
from gridsift.files.table import load_table
from gridsift.grid.labels import LABEL_COLUMNS, LabelRow, read_labels
from gridsift.grid.ledger import Grid
from gridsift.grid.recognizer import DEFAULT_THRESHOLD, Recognition, WiringRecognizer
from gridsift.grid.schemes import SCHEMES, UNKNOWN, labelled
from gridsift.grid.versions import CHANGES, count_rebuilt, find_changes
from gridsift.grid.yard.features import KEYS
from gridsift.grid.yard.survey import YardSurvey

_CHANGES_SHOWN = 30


@dataclass(frozen=True)
class Wiring:
    """A model's schemes, with its report.

    ``source`` is what the report calls the model, and ``since`` an earlier ``schemes.csv``.
    A large model is analysed and drawn by up to ``n_jobs`` processes.
    """

    grid: Grid
    recognizer: WiringRecognizer
    source: str
    threshold: float = DEFAULT_THRESHOLD
    lang: Language = "en"
    since: Sequence[LabelRow] | None = None
    n_jobs: int = 1

    @cached_property
    def schemes(self) -> pd.DataFrame:
        """What ``schemes.csv`` holds."""
        return self.recognizer.tabulate(self.grid.levels, self._answers, self.threshold, self.lang)

    @cached_property
    def changes(self) -> pd.DataFrame | None:
        """What ``changes.csv`` holds."""
        return None if self.since is None else find_changes(self.since, self.schemes)

    @cached_property
    def findings(self) -> list[Finding]:
        findings = [*self.recognizer.findings, *self.grid.findings]
        pairs = zip(self.grid.levels, self._survey.deviations, strict=True)
        if two := [level.id for level, found in pairs if any(one.outline for one in found)]:
            message = Text(
                "Voltage levels that hold unconnected yards ({n}): {names}. The scheme is the "
                "largest yard's, and the deviations name the others and their schemes.",
                n=len(two),
                names=listing(two, 3),
            )
            findings.append(Finding("several_yards", message))
        if self.since and not any(row.structure for row in self.since):
            message = Text(
                "The earlier table has no column 'structure', so rewired levels cannot be found. "
                "Run gridsift wiring on the earlier model again."
            )
            findings.append(Finding("no_structure", message, serious=True))
        return findings

    def summary(self) -> Text:
        """The count of each scheme, the commonest first, and then of each change."""
        counts = Counter(self.schemes["scheme"])
        total, named = counts.total(), counts.total() - counts[UNKNOWN]
        order = sorted(counts, key=lambda label: (label == UNKNOWN, -counts[label], label))
        said = [
            Text("Named the scheme of {n} of {total} voltage levels.", n=named, total=total),
            *(_counted(counts[label], labelled(label)) for label in order),
        ]
        if n := sum(bool(answer.deviations) for answer in self._answers):
            said.append(Text("Levels with bays or devices that do not fit their scheme: {n}.", n=n))
        if self.changes is not None:
            counts = Counter(self.changes["change"])
            said.append(Text("\nSince the earlier version:"))
            said += [_counted(counts[change], name) for change, name in CHANGES.items()]
            if n := count_rebuilt(self.changes):
                said.append(Text("Rewired levels that now have another scheme: {n}.", n=n))
        return lines(said)

    def write(self, folder: Path) -> None:
        """Write the tables and ``report.html`` into a guarded folder."""
        # The page takes most memory, so it is made before the tables take theirs.
        (folder / "report.html").write_text(self.report(), encoding="utf-8")
        write_csv(self.schemes, folder / "schemes.csv")
        features = pd.DataFrame(self._survey.features.astype(int), columns=KEYS)
        write_csv(self.schemes.iloc[:, :3].join(features), folder / "features.csv")
        if self.changes is not None:
            write_csv(self.changes, folder / "changes.csv")

    def report(self) -> str:
        from gridsift.report.wiring.page import render_wiring

        return render_wiring(
            self.grid,
            self._answers,
            self._survey.features,
            self.recognizer,
            findings=self.findings,
            changes=self.changes,
            threshold=self.threshold,
            source=self.source,
            lang=self.lang,
            n_jobs=self.n_jobs,
        )

    @property
    def _survey(self) -> YardSurvey:
        return self.grid.survey(self.n_jobs)

    @cached_property
    def _answers(self) -> list[Recognition]:
        return self.recognizer.answer(self.grid.levels, self._survey)


def open_recognizer(path: Path | None) -> WiringRecognizer:
    return WiringRecognizer.load(path) if path else WiringRecognizer.default()


def label_table(path: Path, **reading: Any) -> tuple[pd.DataFrame, list[Finding]]:
    """A table of levels and schemes as typed, indexed by its lines, and the reader's findings."""
    table = load_table(path, text=LABEL_COLUMNS, only=LABEL_COLUMNS, **reading)
    return table.as_typed().set_axis(table.lines), list(table.findings)


def earlier_schemes(path: Path, grid: Grid, recognizer: WiringRecognizer) -> list[LabelRow]:
    known = [*SCHEMES, *recognizer.schemes]
    return read_labels(label_table(path)[0], grid.levels, known, str(path))[0]


def changed_answers(
    grid: Grid,
    old: WiringRecognizer,
    new: WiringRecognizer,
    widened: WiringRecognizer | None,
    n_jobs: int = 1,
) -> Text:
    """Say which levels the new recogniser names otherwise, and how many more ``widened`` would."""
    survey = grid.survey(n_jobs)

    @cache
    def names(recognizer: WiringRecognizer) -> list[str]:
        return [answer.named() for answer in recognizer.answer(grid.levels, survey)]

    def differences(first: WiringRecognizer, second: WiringRecognizer) -> list[tuple[str, ...]]:
        rows = zip((level.id for level in grid.levels), names(first), names(second), strict=True)
        return [row for row in rows if row[1] != row[2]]

    changes = differences(old, new)
    said = [Text("{n} of {total} answers changed.", n=len(changes), total=len(grid.levels))]
    said += [Text("  {id}: {change}", id=id, change=_renaming(*both)) for id, *both in changes]
    if len(changes) > _CHANGES_SHOWN:
        said += _totals(changes)
    if widened and (more := differences(new, widened)):
        said.append(Text("\nWith --widen, these would change too ({n}):", n=len(more)))
        said += _totals(more)
    elif widened:
        said.append(Text("With --widen, no more would change in this model."))
    return lines(said)


def _totals(changes: Sequence[tuple[str, ...]]) -> list[Text]:
    ids = defaultdict(list)
    for id, was, now in changes:
        ids[was, now].append(id)
    return [
        _counted(
            len(own),
            Text("{words}  ({ids})", words=_renaming(*both), ids=listing(own, 3, quoted=False)),
        )
        for both, own in sorted(ids.items(), key=lambda item: -len(item[1]))
    ]


def _renaming(was: str, now: str) -> Text:
    return Text("{was} -> {now}", was=labelled(was), now=labelled(now))


def _counted(n: int, words: Text) -> Text:
    return Text("{n:>7}  {words}", n=n, words=words)
