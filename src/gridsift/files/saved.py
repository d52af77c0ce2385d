"""A file on disk, which is read in blocks, and more than once if it is large."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.files.limits import MAX_BYTES, MAX_TEXT_BYTES, check_limit
from gridsift.files.os_errors import os_reason

_HELD_BYTES = 1 << 25  # a file up to this size costs little to keep in memory


class SavedFile:
    """It gives the same bytes each time that it is opened, or refuses."""

    def __init__(self, path: Path) -> None:
        if path.is_dir():
            raise InputError("{path} is a folder. Give the file of a table.", path=path)
        self.name, self._path = str(path), path.absolute()
        with self._explaining():
            self._stamp = self.size, _ = self._size_and_time()
            check_limit(self.name, self.size, MAX_TEXT_BYTES, Text("bytes"))
            self._held = path.read_bytes() if self.size <= _HELD_BYTES else None  # a pipe too

    @contextmanager
    def open(self) -> Iterator[io.BytesIO | io.BufferedReader]:
        if self._held is not None:
            yield io.BytesIO(self._held)
            return
        with self._explaining(), self._path.open("rb") as stream:
            yield stream
            if self._size_and_time() != self._stamp:
                raise InputError(
                    "{path} changed while it was read. Give a copy of it.", path=self.name
                )

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def whole(self) -> bytes:
        check_limit(self.name, self.size, MAX_BYTES, Text("bytes"))
        return self.head(-1)

    def _size_and_time(self) -> tuple[int, int]:
        facts = self._path.stat()
        return facts.st_size, facts.st_mtime_ns

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise InputError(
                "{path}: there is no such file. Check its name and folder.", path=self.name
            ) from None
        except OSError as error:
            raise InputError(
                "{path} cannot be read: {reason}. Is it open elsewhere?",
                path=self.name,
                reason=os_reason(error),
            ) from None
