"""Bytes into text."""

import encodings
import io
import logging
import re
from codecs import BOM_BE, BOM_LE, BOM_UTF8, getincrementaldecoder, lookup
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pkgutil import iter_modules

from bs4.dammit import UnicodeDammit

from gridsift.core.errors import InputError
from gridsift.files.saved import SavedFile

# Left to choose among all encodings, a guess takes short Chinese files for Korean.
_NAMES = [*encodings.aliases.aliases, *(codec.name for codec in iter_modules(encodings.__path__))]
_UNLIKELY = [
    spelling
    for name in _NAMES
    if not re.match(r"gb|utf_?(8|16)$|utf_16_?[lb]e|.*1252", name)
    for spelling in (name, name.replace("_", "-"))
]
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # its warning is our error
_SAMPLE_BYTES = 1 << 20  # more text than this tells no more of its encoding


class SavedText:
    """A text file as UTF-8, whatever its ``encoding``. A large one is never in memory whole."""

    def __init__(self, file: SavedFile, encoding: str | None) -> None:
        self.name, self.size, self._file = file.name, file.size, file
        with file.open() as stream:
            while (sample := stream.read(_SAMPLE_BYTES)) and sample.isascii():
                pass
            sample += stream.readline()
            is_part = bool(stream.read(1))
        if is_part and len(sample) % 2:
            sample += b"\n"  # a character of UTF-16 has two bytes
        self.encoding = decode(b"\0" * 4 if encoding else sample or b" ", encoding, file.name)[1]
        if lookup(self.encoding).name == "utf-16" and file.head(2) not in (BOM_LE, BOM_BE):
            self.encoding = "utf-16-le"  # as Windows writes it; a stream insists on a mark
        if is_part and self.encoding == "gb2312" and not encoding:
            self.encoding = "gb18030"  # rare characters may follow

    def blocks(self, sizes: Iterable[int]) -> Iterator[bytes]:
        """Whole lines, of about each of these sizes, without a byte-order mark."""
        with self._file.open() as stream:
            if lookup(self.encoding).name in ("utf-8", "utf-8-sig"):
                blocks = (stream.read(size) + stream.readline() for size in sizes)
            else:
                text = io.TextIOWrapper(stream, self.encoding)
                blocks = ((text.read(n) + text.readline()).encode(errors="replace") for n in sizes)
            yield next(blocks).removeprefix(BOM_UTF8)
            yield from iter(blocks.__next__, b"")

    def whole(self) -> str:
        return decode(self._file.whole(), self.encoding, self.name)[0]

    def fault(self) -> InputError:
        """What to raise if the blocks did not decode. It names the line."""
        decoder, line = getincrementaldecoder(self.encoding)(), 1
        with self._file.open() as stream, suppress(UnicodeError):
            for data in stream:
                line += decoder.decode(data).count("\n")
        return _misread(self.name, line, self.encoding)


def decode(data: bytes, encoding: str | None, source: str) -> tuple[str, str]:
    """The text of the file called ``source``, without a byte-order mark, and the encoding used."""
    if encoding is None:
        # Western text often passes for GBK, but seldom for its core, GB 2312.
        read = UnicodeDammit(data, user_encodings=["utf-8", "gb2312"], exclude_encodings=_UNLIKELY)
        if read.unicode_markup and read.contains_replacement_characters:
            raise InputError(
                "{source} is not text in UTF-8, UTF-16, GBK or cp1252. Name its encoding with "
                "--encoding, or save it as UTF-8.",
                source=source,
            )
        return (read.unicode_markup or "").removeprefix("\ufeff"), read.original_encoding or "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise InputError(
            "There is no encoding '{encoding}'. Try utf-8, gbk or cp1252.", encoding=encoding
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise _misread(source, line, encoding) from None


def _misread(source: str, line: int, encoding: str) -> InputError:
    return InputError(
        "{source}, line {line}: this is not {encoding}. Name another with --encoding.",
        source=source,
        line=line,
        encoding=encoding,
    )
