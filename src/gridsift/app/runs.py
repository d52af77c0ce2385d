"""Runs: ordinary output folders, and a note of the command that made each."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from threading import RLock
from typing import Literal

import msgspec

from gridsift.app.commands import Event, Said
from gridsift.app.jobs import Job, Jobs
from gridsift.app.results import Outcome, read_outcome
from gridsift.app.workspace import Data, Workspace
from gridsift.core.language import Language, Text
from gridsift.core.shells import SHELLS, as_typed

TITLES = {
    "study": Text("Study"),
    "evaluate": Text("Check of a model"),
    "predict": Text("Answers"),
    "pulses": Text("Survey of pulses"),
    "wiring": Text("Busbar schemes"),
    "learn": Text("Trial of teaching"),
}
ONE_FILE = {"predict": "answers.csv", "learn": "recognizer.json"}
_FOLDERS = {"evaluate": "evaluation", "predict": "answers", "learn": "teaching"}
_SIGNS = {
    "study.json": "study",
    "evaluation.json": "evaluate",
    "schemes.csv": "wiring",
    "pulses.csv": "pulses",
}
_DEPTH = 3  # of the search for the command line's runs, since --dir may be a large folder

State = Literal["running", "done", "failed", "cancelled", "cut off"]


class Order(msgspec.Struct, kw_only=True):
    """What a user asked for.

    Attributes
    ----------
    words : the command, less ``--lang`` and ``--out``. ``inputs`` are those of them that are paths.
    data, rules : the ids of the data, and of the rules that the user wrote.
    page, form : where it was asked for, and what was entered there.
    parent : the run that it follows from.
    """

    words: list[str]
    inputs: list[str]
    data: str
    page: str
    form: dict[str, str] = {}
    parent: str = ""
    rules: str = ""


class Note(msgspec.Struct):
    """An order, and what became of it."""

    order: Order
    key: str
    lang: Language
    time: float
    state: State = "running"
    error: Said | None = None
    said: list[Event] = []


@dataclass
class Run:
    """``name`` is its folder's path from the root. The command line's runs have no ``note``."""

    name: str
    command: str
    workspace: Workspace
    note: Note | None = None
    job: Job | None = None

    @property
    def folder(self) -> Path:
        return self.workspace.root / self.name

    @property
    def title(self) -> Text:
        return Text("Edited rules") if self.note and self.note.order.rules else TITLES[self.command]

    @property
    def state(self) -> State:
        if self.job:
            return "running"
        if not self.note or self.folder.is_dir():
            return "done"
        return "cut off" if self.note.state == "running" else self.note.state

    @property
    def time(self) -> float:
        return self.note.time if self.note else self.folder.stat().st_mtime

    @cached_property
    def data(self) -> Data | None:
        return self.workspace.data(self.note.order.data) if self.note else None

    @cached_property
    def outcome(self) -> Outcome | None:
        return read_outcome(self.folder, self.command)

    @property
    def source(self) -> str:
        return self.data.name if self.data else (self.outcome and self.outcome.source) or ""

    def has(self, file: str) -> bool:
        return (self.folder / file).is_file() and self.workspace.holds(self.folder / file)

    def reads(self, data: Data) -> bool:
        return bool(self.note and data.path in self.note.order.inputs)

    def has_rows_of(self, other: "Run") -> bool:
        """Whether both read the same sheet of the same file."""
        sheets = {run.note.order.form.get("sheet") for run in (self, other) if run.note} - {None}
        ours, theirs = self.outcome, other.outcome
        same_data = self.data and self.data == other.data
        return len(sheets) < 2 and bool(
            same_data or (ours and theirs and ours.sha256 == theirs.sha256)
        )

    def is_optimistic(self, runs: Iterable["Run"]) -> bool:
        """Whether a model was scored on rows that it, or the person who edited it, had seen."""
        # A model knows its own rows, in whatever file they come and whoever has studied them.
        if self.outcome and any(each.kind == "training_rows" for each in self.outcome.findings):
            return True
        if not (self.command == "evaluate" and self.note):
            return False
        done = {run.name: run for run in runs if run.state == "done" and run.name != self.name}
        earlier, lineage = list(done.values()), [self]
        while (note := lineage[-1].note) and note.order.parent in done:
            lineage.append(done.pop(note.order.parent))
        edited = max((run.time for run in lineage if run.note and run.note.order.rules), default=0)
        seen = [*lineage[1:], *(run for run in earlier if run.time < edited)]
        return any(map(self.has_rows_of, seen))

    def repeat(self) -> dict[str, str]:
        """The command that repeats it from any folder, and the shells that each spelling is for."""
        if not self.note:
            return {self.outcome.command: ""} if self.outcome else {}
        order, root = self.note.order, self.workspace.root
        words = [(root / word).as_posix() if word in order.inputs else word for word in order.words]
        words += ["--lang", self.note.lang]
        words += ["--out", ONE_FILE[self.command]] if self.command in ONE_FILE else []
        lines = {as_typed(["gridsift", *words], shell): str(shell) for shell in SHELLS}
        return lines if len(lines) > 1 else dict.fromkeys(lines, "")


class Runs:
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        self._workspace, self._jobs = workspace, jobs
        self._notes = workspace.notes / "runs"
        self._lock = RLock()  # on Windows, a note cannot be replaced while it is read

    def all(self) -> list[Run]:
        """The newest first."""
        names = {file.stem for file in self._notes.glob("*.json")} | set(self._folders())
        return sorted(filter(None, map(self.find, names)), key=lambda run: -run.time)

    def find(self, name: str) -> Run | None:
        if (
            not name
            or any(p.startswith(".") for p in name.split("/"))
            or not self._workspace.holds(name)
        ):
            return None
        folder = self._workspace.root / name
        with self._lock, suppress(OSError, msgspec.DecodeError):
            note = msgspec.json.decode((self._notes / f"{name}.json").read_bytes(), type=Note)
            job = self._jobs.at(folder) if note.state == "running" else None
            if note.state == "done" and not folder.is_dir():  # the user has deleted it
                return None
            return Run(
                name,
                note.order.words[0],
                self._workspace,
                note,
                None if job and job.over.is_set() else job,
            )
        command = _written_by(folder)
        return Run(name, command, self._workspace) if command else None

    def start(self, order: Order, lang: Language) -> str:
        """Return the run's name. The same order again, as from a double click, is the same run."""
        key = self._workspace.key(order.words, order.inputs)
        with self._lock:
            same = next((run for run in self.all() if run.note and run.note.key == key), None)
            if same and same.state in ("running", "done"):
                return same.name
            name = same.name if same else self._fresh_name(order.words[0])
            note, file = Note(order, key, lang, time.time()), ONE_FILE.get(order.words[0], "")
            job = Job([*order.words, "--lang", lang], self._workspace.root / name, file)
            self._write(name, note)
            self._jobs.start(job, lambda: self._ended(name, note, job))
        return name

    def cancel(self, run: Run) -> None:
        if run.job and run.note:
            run.job.cancel()
            if run.job.started:
                run.job.over.wait(10)
            with self._lock:
                if not run.folder.is_dir():
                    self._write(run.name, msgspec.structs.replace(run.note, state="cancelled"))

    def forget(self, run: Run) -> None:
        """Take a run that left no folder off the list."""
        with self._lock:
            if run.state not in ("running", "done"):
                (self._notes / f"{run.name}.json").unlink(missing_ok=True)

    def is_free(self, data: Data, runs: Iterable[Run]) -> bool:
        """Whether data can go without harm to a run."""
        return not any(run.reads(data) and run.state in ("running", "done") for run in runs)

    def delete_data(self, data: Data) -> None:
        """Delete data that is free, and forget the runs that never finished on it."""
        with self._lock:
            runs = [run for run in self.all() if run.reads(data)]
            if self.is_free(data, runs):
                self._workspace.delete(data)
                for run in runs:
                    self.forget(run)

    def _ended(self, name: str, note: Note, job: Job) -> None:
        """A run that ends with the workbench stays ``running``, and so is later seen as cut off."""
        if job.place.is_dir() or not job.cancelled:
            note.state = "done" if job.place.is_dir() else "failed"
            note.error, note.said = job.error, job.said
            self._write(name, note)

    def _write(self, name: str, note: Note) -> None:
        with self._lock:
            self._workspace.write_note(self._notes / f"{name}.json", note)

    def _fresh_name(self, command: str) -> str:
        def is_taken(name: str) -> bool:
            return any(
                map(os.path.lexists, [self._workspace.root / name, self._notes / f"{name}.json"])
            )

        names = (f"{_FOLDERS.get(command, command)}-{n}" for n in count(1))
        return next(name for name in names if not is_taken(name))

    def _folders(self) -> list[str]:
        root, found = self._workspace.root, []
        for here, folders, files in os.walk(root):
            path = Path(here).relative_to(root)
            is_run = path.parts and "report.html" in files
            found += [path.as_posix()] * bool(is_run)
            ends = is_run or len(path.parts) == _DEPTH or path == Path("data")
            folders[:] = [] if ends else [name for name in folders if not name.startswith(".")]
        return found


def _written_by(folder: Path) -> str | None:
    with suppress(OSError):
        if (folder / "report.html").is_file():
            return next((c for sign, c in _SIGNS.items() if (folder / sign).is_file()), None)
    return None
