"""The folder of ``--dir``: the data that was brought, and the workbench's own notes.

Each file or folder that was brought lies alone in a folder such as ``data/table-3``, under its own
name. Everything is named by its path from the root, so the whole can be moved.
"""

import filecmp
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Lock
from typing import IO, Any, NamedTuple

import msgspec

from gridsift import __version__
from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.files.limits import MAX_BYTES, MAX_TEXT_BYTES
from gridsift.files.os_errors import os_reason
from gridsift.files.output import is_abandoned, move

# The grid reader stops at 4 GiB. A longer recording than that is one for the command line.
MOST_BYTES = {"table": MAX_TEXT_BYTES, "model": MAX_BYTES, "recordings": 2**32, "grid": 2**32}
_DATA = re.compile(r"(table|recordings|grid|model|rules|labels)-(\d+|demo)")
_UNSAFE = re.compile(
    r"[. ]*|[a-z]:.*|.*[\\\x00-\x1f].*"
    r"|(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?",
    re.IGNORECASE | re.DOTALL,
)
_UNSAFE_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$')


class Data(NamedTuple):
    """``id`` is the name of its folder, and ``path`` leads from the root to the data itself."""

    id: str
    path: str
    time: float

    @property
    def kind(self) -> str:
        return self.id.partition("-")[0]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def simulated(self) -> bool:
        return self.id.endswith("-demo")


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.notes = self.root / ".gridsift-app"
        self._work, self._lock = self.notes / "work", Lock()
        try:  # to fail now, and not at the first upload
            (probe := self.scratch()).mkdir(parents=True)
            probe.rmdir()
        except OSError as error:
            raise InputError(
                "{folder} cannot keep your data and runs: {reason}. Choose another --dir.",
                folder=self.root,
                reason=os_reason(error),
            ) from None
        for left in self._work.iterdir():
            with suppress(OSError):
                if is_abandoned(left):  # younger work may be another workbench's
                    shutil.rmtree(left)

    def holds(self, path: str | Path) -> bool:
        """Whether a path stays inside, by its spelling and then also through any link."""
        if "\0" in str(path):
            return False
        spelled = Path(os.path.normpath(self.root / path))
        return spelled.is_relative_to(self.root) and (self.root / path).resolve().is_relative_to(
            self.root
        )

    def scratch(self, name: str = "") -> Path:
        """A folder for unfinished work, on the root's disk. It is not made yet."""
        return self._work / (name or secrets.token_hex(6))

    def key(self, words: Iterable[str], inputs: Iterable[str]) -> str:
        """Equal keys mean equal results: the same command and release, on unchanged inputs."""
        files = (file.stat() for path in inputs for file in _files(self.root / path))
        state = __version__, list(words), [(each.st_size, each.st_mtime_ns) for each in files]
        return hashlib.sha256(msgspec.json.encode(state)).hexdigest()[:16]

    def write_note(self, path: Path, value: Any) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._work.mkdir(parents=True, exist_ok=True)
        (draft := self.scratch()).write_bytes(msgspec.json.encode(value))
        draft.replace(path)

    def data(self, id: str) -> Data | None:
        folder = self.root / "data" / id
        if not (_DATA.fullmatch(id) and folder.is_dir()):
            return None
        # Excel leaves ~$ files beside an open workbook, and a user may save a copy there.
        entries = [each for each in folder.iterdir() if not each.name.startswith((".", "~$"))]
        first = min(entries, key=lambda each: each.lstat().st_ctime, default=None)
        if first is None or not self.holds(first):
            return None
        return Data(id, f"data/{id}/{first.name}", folder.stat().st_mtime)

    def all_data(self, *kinds: str) -> list[Data]:
        """The newest first."""
        folders = (folder for kind in kinds for folder in self.root.glob(f"data/{kind}-*"))
        found = filter(None, (self.data(folder.name) for folder in folders))
        return sorted(found, key=lambda data: -data.time)

    def receive(self, upload: str, name: str, stream: IO[bytes]) -> None:
        """Store one file of an upload under its own ``name``, which may have folders in it."""
        parts = name.split("/")
        if parts[0].startswith((".", "~$")) or not all(map(_is_safe, parts)):
            raise InputError("'{name}' cannot be the name of a file here. Rename it.", name=name)
        file = self.scratch(upload).joinpath(*parts)
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as target:
            shutil.copyfileobj(stream, target, 1 << 20)

    def keep(self, upload: str, kind: str) -> Data:
        """Make data of a finished upload. What was brought before is not kept twice."""
        folder = self.scratch(upload)
        entries = sorted(folder.iterdir())
        if len(entries) > 1:  # they form one model or one batch, which is named after the first
            together = folder / f"{entries[0].name.partition('.')[0]}+{len(entries) - 1}"
            together.mkdir()
            for entry in entries:
                move(entry, together / entry.name)
        with self._lock:
            for data in self.all_data(kind):
                if _alike(folder, self.root / "data" / data.id):
                    shutil.rmtree(folder)
                    return data
            places = (self.root / "data" / f"{kind}-{n}" for n in count(1))
            # Runs and decisions know data by its id, so that of deleted data is never given again.
            given = self.notes / "ids"
            place = next(p for p in places if not any(map(os.path.lexists, [p, given / p.name])))
            self.write_note(given / place.name, None)
            move(folder, place)
        kept = self.data(place.name)
        assert kept
        return kept

    def keep_file(self, kind: str, name: str, content: bytes) -> Data:
        (folder := self.scratch()).mkdir(parents=True)
        (folder / name).write_bytes(content)
        return self.keep(folder.name, kind)

    def delete(self, data: Data) -> None:
        """Delete the copy, whole or not at all. What a user has saved beside it stays."""
        (trash := self.scratch()).mkdir(parents=True)
        move(self.root / data.path, trash / data.name)
        shutil.rmtree(trash, ignore_errors=True)
        with suppress(OSError):
            (self.root / "data" / data.id).rmdir()


def check_size(name: str, size: int, kind: str) -> None:
    if size > MOST_BYTES[kind]:
        raise InputError(
            Text(
                "{name} is larger than the limit of {limit} bytes.",
                name=name,
                limit=f"{MOST_BYTES[kind]:,}",
            )
        )


def _is_safe(part: str) -> bool:
    return not (_UNSAFE.fullmatch(part) or (os.name == "nt" and _UNSAFE_ON_WINDOWS.search(part)))


def _files(path: Path) -> Iterator[Path]:
    yield from [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*")))


def _alike(one: Path, other: Path) -> bool:
    ours, theirs = ([file.relative_to(top) for file in _files(top)] for top in (one, other))
    return ours == theirs and all(filecmp.cmp(one / n, other / n, shallow=False) for n in ours)
