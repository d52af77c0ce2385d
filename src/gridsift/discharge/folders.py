"""Finding the recordings among a user's files and folders, and each one's name and class."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.discharge.readers.formats import SUFFIXES, companion

_RESULTS = ("pulses.csv", "study.json", "schemes.csv")
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|settings\.json|report\.html")


@dataclass(frozen=True)
class RecordingFile:
    """A recording's file. ``name`` is its relative path, and ``label`` its class, if it has one.

    ``visit`` is the folder below the class's, which names a visit or a specimen.
    """

    path: Path
    name: str
    label: str | None = None
    visit: str | None = None


def find_recordings(paths: Sequence[Path]) -> tuple[list[RecordingFile], list[Finding]]:
    """List files, and the recordings in folders. A first sub-folder names a recording's class."""
    found: dict[Path, tuple[Path, tuple[str, ...]]] = {}
    passed_over: list[Path] = []
    siblings = len(paths) > 1 and all(map(Path.is_dir, paths))
    for path in paths:
        if not path.exists():
            raise InputError("{path} does not exist. Check the path.", path=path)
        files, others = _walk(path) if path.is_dir() else ([path], [])
        passed_over += others
        for file in files:
            folders = file.relative_to(path).parts[:-1]
            own = (_absolute(path).name,) if siblings and not folders else ()
            found.setdefault(_absolute(file), (file, own + folders[:2]))
    if not found:
        raise InputError(
            "{names} holds no recordings. Their names end in {suffixes}.",
            names=listing(paths),
            suffixes=" ".join(SUFFIXES),
        )
    halves = {companion(file) for file in found}
    names = _relative_names(paths, list(found))
    entries = [
        RecordingFile(file, _legible(names[whole]), *map(_legible, folders))
        for whole, (file, folders) in found.items()
        if whole not in halves
    ]
    return entries, _passed_over(passed_over)


def _walk(folder: Path) -> tuple[list[Path], list[Path]]:
    """The recordings, in natural order, and the other files. Earlier results are neither."""
    recordings: list[Path] = []
    others: list[Path] = []
    seen = set()
    for here, folders, files in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(here)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted((f for f in folders if not _CLUTTER.fullmatch(f)), key=_naturally)
        if "report.html" in files and any(name in files for name in _RESULTS):
            folders[:] = [name for name in folders if name != "figures"]
            files = [name for name in files if name not in (*_RESULTS, "rules.txt", "model.json")]
            files = [name for name in files if not name.endswith(".xlsx")]
        for name in sorted(files, key=_naturally):
            if not _CLUTTER.fullmatch(name):
                file = Path(here, name)
                (recordings if file.suffix.lower() in SUFFIXES else others).append(file)
    return recordings, others


def _naturally(name: str) -> list[str | int]:
    """``a2`` comes before ``a10``."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]


def _legible(name: str) -> str:
    """An archive from Windows may unpack to names that are no text on this system."""
    return name.encode("utf-8", "backslashreplace").decode()


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))  # resolving a link would change its name


def _relative_names(paths: Sequence[Path], files: Sequence[Path]) -> dict[Path, str]:
    homes = [_absolute(path if path.is_dir() else path.parent) for path in paths]
    try:
        root = os.path.commonpath(homes)
    except ValueError:  # they lie on different drives
        return {file: file.as_posix() for file in files}
    return {file: file.relative_to(root).as_posix() for file in files}


def _passed_over(files: Sequence[Path]) -> list[Finding]:
    if not files:
        return []
    names = listing((file.name for file in files), 4)
    message = Text(
        "These files are of no kind of recording, and were not read: {names}.", names=names
    )
    return [Finding("other_files", message)]
