"""Results appear whole or not at all, and never in place of anything of the user's.

They are written in a hidden folder on the destination's disk, and then moved. A results folder
keeps a list of what gridsift wrote there, with checksums, which tells its files from the user's.
"""

import hashlib
import os
import secrets
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import msgspec

from gridsift.core.errors import InputError
from gridsift.files.os_errors import os_reason

RECORD = ".gridsift-files"
_WORK = ".gridsift-partial-"
_ABANDONED_SECONDS = 24 * 3600  # no run writes for a day, so an older folder is a crash's
_SCAN_PAUSES = 50  # of a tenth of a second. A longer hold is a user's, such as Excel's


class _Written(msgspec.Struct):
    job: str
    sha256: str


@dataclass
class Folder:
    """Write into ``staging``; it all appears at ``path`` in the end."""

    staging: Path
    path: Path


def check_destination(
    out: Path | None, *, overwrite: bool, inputs: Sequence[Path] = (), folder: bool
) -> None:
    """Refuse a destination that cannot be used, before any long work.

    ``None`` stands for a fresh folder in the current one, or for standard output.
    """
    if out is None and not folder:
        return
    place = _nearest_existing(Path(out or ".").resolve())
    if out is not None and Path(out).exists():
        _check_existing(Path(out), overwrite, inputs, folder)
        place = place if folder else place.parent
    if not place.is_dir():
        raise InputError(
            "{out}: {place} is a file, not a folder. Choose another --out.", out=out, place=place
        )
    if not os.access(place, os.W_OK):
        raise InputError(
            "{out}: no permission to write there. Choose another --out.", out=out or place
        )


@contextmanager
def new_file(out: Path, *, overwrite: bool = False, inputs: Sequence[Path] = ()) -> Iterator[Path]:
    """Yield a temporary path, whose file becomes ``out`` if the block ends well."""
    check_destination(out, overwrite=overwrite, inputs=inputs, folder=False)
    final = Path(out).resolve()
    with _work_folder(_nearest_existing(final.parent), out) as work:
        staged = work / f"new{final.suffix}"
        yield staged
        _flush(staged)
        check_destination(out, overwrite=overwrite, inputs=inputs, folder=False)
        if final.exists():
            shutil.copymode(final, staged)
        move(staged, final, replace=True)


@contextmanager
def new_folder(
    out: Path | None, default_name: str, *, overwrite: bool = False, inputs: Sequence[Path] = ()
) -> Iterator[Folder]:
    """Yield a folder to fill, which becomes ``out`` if the block ends well.

    With ``overwrite``, the files of an earlier run of the same job (the same ``default_name``) go.
    The user's files stay. One whose name is needed, such as a result that they edited, is
    renamed to ``NAME-kept``.
    """
    check_destination(out, overwrite=overwrite, inputs=inputs, folder=True)
    path = _fresh(Path(default_name)) if out is None else Path(out)
    with _work_folder(_nearest_existing(path.resolve()), path) as work:
        folder = Folder(work / "new", path)
        folder.staging.mkdir()
        yield folder
        if out is None:  # another run may have taken the name meanwhile
            folder.path = _fresh(Path(default_name))
        check_destination(folder.path, overwrite=overwrite, inputs=inputs, folder=True)
        _publish(folder, default_name, inputs, work / "old")


def move(source: Path, place: Path, *, replace: bool = False) -> None:
    """On Windows a new file, and its folder, cannot move while a virus scanner reads it."""
    place.parent.mkdir(parents=True, exist_ok=True)
    rename = source.replace if replace else source.rename
    for _ in range(_SCAN_PAUSES):
        with suppress(PermissionError):
            rename(place)
            return
        time.sleep(0.1)
    rename(place)


def is_abandoned(work: Path) -> bool:
    return time.time() - work.stat().st_mtime > _ABANDONED_SECONDS


def _check_existing(out: Path, overwrite: bool, inputs: Sequence[Path], folder: bool) -> None:
    if folder:
        if not out.is_dir():
            raise InputError(
                "{out} is a file, and the results need a folder. Change --out.", out=out
            )
        taken = any(not entry.name.startswith(_WORK) for entry in out.iterdir())
    else:
        if not out.is_file():
            raise InputError("{out} is not a file. Give --out a file's name.", out=out)
        if _among([out, *out.resolve().parents], inputs):
            raise _over_input(out)
        taken = out.stat().st_size > 0
    if taken and not overwrite:
        raise InputError(
            "{out} exists and is not empty. Change --out, or add --overwrite.", out=out
        )


def _publish(folder: Folder, job: str, inputs: Sequence[Path], old: Path) -> None:
    new = {}
    for file in sorted(filter(Path.is_file, folder.staging.rglob("*"))):
        new[file.relative_to(folder.staging).as_posix()] = _Written(job, _checksum(file))
        _flush(file)
    final = folder.path.resolve()
    ours = _our_files(final)
    others = {name: written for name, written in ours.items() if written.job != job}
    (folder.staging / RECORD).write_bytes(msgspec.json.encode(others | new))
    if not final.exists():
        _move_all([(folder.staging, final)])
        return
    stale = [name for name in ours if name not in others and name not in new]
    moves = [(final / name, old / name) for name in stale if not _among([final / name], inputs)]
    for name in [*new, RECORD]:
        file, own = final / name, name in ours or name == RECORD
        if os.path.lexists(file):
            if _among([file] if own else [file, *file.parents], inputs):
                raise _over_input(folder.path / name)
            moves.append((file, old / name if own else _fresh(file.with_stem(f"{file.stem}-kept"))))
    _move_all(moves + [(folder.staging / name, final / name) for name in [*new, RECORD]])
    shutil.rmtree(old, ignore_errors=True)


def _our_files(folder: Path) -> dict[str, _Written]:
    """The files that gridsift wrote in a folder, and that nobody has changed since."""
    try:
        listed = msgspec.json.decode((folder / RECORD).read_bytes(), type=dict[str, _Written])
    except (OSError, ValueError, msgspec.DecodeError):
        return {}
    return {
        name: written
        for name, written in listed.items()
        if (file := folder / name).is_file()
        and file.resolve().is_relative_to(folder)
        and _checksum(file) == written.sha256
    }


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Make every move or none. On Windows, a file that is open in Excel cannot move."""
    with _on_signals(["SIGINT", "SIGTERM", "SIGHUP"], signal.SIG_IGN), ExitStack() as undo:
        for source, destination in moves:
            move(source, destination)
            undo.callback(move, destination, source)
        undo.pop_all()


@contextmanager
def _work_folder(place: Path, out: Path) -> Iterator[Path]:
    for earlier in place.glob(f"{_WORK}*"):
        with suppress(OSError):
            if is_abandoned(earlier):
                _discard(earlier)
    # Not tempfile's folder: on Windows, files moved out of that stay closed to other users.
    work = place / f"{_WORK}{secrets.token_hex(4)}"
    with _on_signals(["SIGTERM", "SIGHUP"], lambda number, _: sys.exit(128 + number)):
        try:
            work.mkdir()
            yield work
        except OSError as error:
            ours = [work, Path(out).resolve()]
            if isinstance(error, BrokenPipeError) or _is_elsewhere(error, ours):
                raise
            raise InputError(
                "{out} could not be written: {reason}. Nothing was changed.\n"
                "Check that the disk has room, and that no other program has the files open.",
                out=out,
                reason=os_reason(error),
            ) from None
        finally:
            _discard(work)


def _discard(work: Path) -> None:
    if not any(map(Path.is_file, work.glob("old/**/*"))):  # else it has the earlier results
        shutil.rmtree(work, ignore_errors=True)


@contextmanager
def _on_signals(
    names: Iterable[str], handler: Callable[[int, object], object] | signal.Handlers
) -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (getattr(signal, name) for name in names if hasattr(signal, name)):
                if (before := signal.getsignal(number)) not in (None, signal.SIG_IGN):
                    restore.callback(signal.signal, number, before)
                    signal.signal(number, handler)
        yield


def _is_elsewhere(error: OSError, places: Iterable[Path]) -> bool:
    return bool(error.filename) and not any(map(Path(str(error.filename)).is_relative_to, places))


def _among(paths: Iterable[Path], inputs: Sequence[Path]) -> bool:
    """Compare files, not names: links and letter case give one file many names."""
    existing = [given for given in inputs if Path(given).exists()]
    return any(path.exists() and path.samefile(given) for path in paths for given in existing)


def _over_input(path: Path) -> InputError:
    return InputError(
        "{path} is an input, which gridsift never writes over. Change --out.", path=path
    )


def _nearest_existing(path: Path) -> Path:
    return next((place for place in [path, *path.parents] if place.exists()), path)


def _fresh(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _flush(file: Path) -> None:
    """Reach the disk before the move: some file systems report a full disk only now."""
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())
