"""Finding the model's files in folders and archives, and telling their formats by content."""

import bz2
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, cast

from lxml import etree

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing

MOST_BYTES = 4 * 2**30
"""All files of a model together, unpacked. XML is read as a stream."""
MOST_BYTES_AT_ONCE = 2**29
"""A file that must be held in memory: CIM/E, or a zip inside an archive."""
MOST_NESTING = 4

Format = Literal["cime", "cgmes", "xiidm"]

_HEAD_BYTES = 2**16
_CHUNK_BYTES = 2**17  # its elements stay in the processor's cache
_UNPACKED_AHEAD = 2**23  # in short turns, unpacking and parsing would evict each other's data
# Pictures and documents hold XML too, as their metadata: only a root element counts.
_DOCTYPE = rb"<!DOCTYPE(?>(?:[^>[]|\[.*?\])*)>"
_ROOT = rb"(?s)\A[^<\w]*+(?>(?:(?:<\?.*?\?>|<!--.*?-->|" + _DOCTYPE + rb")\s*)*)<(\w+:)?"
_SIGNS: dict[Format, re.Pattern[bytes]] = {
    "xiidm": re.compile(_ROOT + rb"network\s[^>]*/schema/iidm/"),
    "cgmes": re.compile(_ROOT + rb"RDF\s"),
    "cime": re.compile(
        rb"(?im)^\W{0,4}<(!\s*\w+\s*=|E[\s>]|[^\s<>:]+::)|^<[^<>\n]+>\s*(//.*\s*)*<?@"
    ),
}
_DAMAGE = (EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error, UnicodeDecodeError)


@dataclass
class _BytesLeft:
    left: int


@dataclass
class GridFile:
    """One unpacked file of the model, which can be read once."""

    name: str
    format: Format
    head: bytes
    rest: IO[bytes]
    quota: _BytesLeft

    def chunks(self) -> Iterator[bytes]:
        chunk = self.head
        while chunk:
            self.quota.left -= len(chunk)
            if self.quota.left < 0:
                raise _too_large(self.name, MOST_BYTES)
            yield chunk
            with _unpacking(self.name):
                chunk = self.rest.read(_CHUNK_BYTES)

    def whole(self) -> bytes:
        return _gathered(self.chunks(), self.name)

    def elements(self, root: str) -> Iterator[Any]:
        """Yield each child of the XML's root as it ends. Nothing outside is ever loaded."""
        parser = etree.XMLPullParser(
            events=["start"],
            tag=f"{{*}}{root}",
            resolve_entities=False,
            no_network=True,
            load_dtd=False,
            remove_blank_text=True,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
        )
        top = None
        try:
            for chunk in self.chunks():
                parser.feed(chunk)
                for _, element in parser.read_events():
                    top = element if top is None else top
                if top is not None:  # its last child may be unfinished
                    yield from top[:-1]
                    del top[:-1]
            yield from parser.close()
        except etree.XMLSyntaxError as error:
            raise InputError(
                "{file}, line {line}: the XML is damaged or cut short ({cause}). "
                "Export or copy the file again.",
                file=self.name,
                line=error.lineno,
                cause=error.msg,
            ) from None


def find_files(paths: Sequence[Path], findings: list[Finding]) -> Iterator[GridFile]:
    """Yield each model file. Other files in a folder or a zip are passed over, with a finding."""
    quota, seen = _BytesLeft(MOST_BYTES), set()
    others: list[str] = []
    for path in paths:
        if not path.exists():
            raise InputError("{path} does not exist.", path=path)
        found = False
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            if file.resolve() in seen:
                found = True
                continue
            seen.add(file.resolve())
            with file.open("rb") as stream:
                for source in _unpack(str(file), stream, quota, others, 0):
                    found = True
                    yield source
        if not found:
            raise InputError("{path} holds no grid model in CIM/E, CGMES or XIIDM.", path=path)
    if others:
        message = Text("Not read, being no grid model: {names}.", names=listing(others, 3))
        findings.append(Finding("other_files", message))


def _unpack(
    name: str, stream: IO[bytes], quota: _BytesLeft, others: list[str], depth: int
) -> Iterator[GridFile]:
    if depth > MOST_NESTING:
        raise InputError(
            "{file} is packed more than {n} times over. Unpack it first.", file=name, n=MOST_NESTING
        )
    with _unpacking(name):
        head = stream.read(_HEAD_BYTES)
        if head.startswith((b"\x1f\x8b", b"BZh")):
            stream.seek(0)
    if head.startswith((b"\x1f\x8b", b"BZh")):
        with bz2.open(stream) if head.startswith(b"BZh") else gzip.open(stream) as inner:
            ahead = io.BufferedReader(cast(io.RawIOBase, inner), _UNPACKED_AHEAD)
            yield from _unpack(name, ahead, quota, others, depth + 1)
    elif head.startswith(b"PK\x03\x04"):
        if depth:  # a zip is read from its end, which a packed stream reaches slowly
            stream = io.BytesIO(GridFile(name, "cgmes", head, stream, quota).whole())
        for member, inner_stream in _members(name, stream, quota):
            yield from _unpack(member, inner_stream, quota, others, depth + 1)
    else:
        letters = head.replace(b"\0", b"")  # UTF-16 shows the same signs
        known = next((kind for kind, sign in _SIGNS.items() if sign.search(letters)), None)
        if known:
            yield GridFile(name, known, head, stream, quota)
        else:
            others.append(name)


def _members(name: str, stream: IO[bytes], quota: _BytesLeft) -> Iterator[tuple[str, IO[bytes]]]:
    with _unpacking(name):
        archive = zipfile.ZipFile(stream)
    members = [member for member in archive.infolist() if not member.is_dir()]
    if sum(member.file_size for member in members) > quota.left:
        raise _too_large(name, MOST_BYTES)
    for member in sorted(members, key=lambda member: member.filename):
        with _unpacking(name):
            inner = archive.open(member)
        with inner:
            yield f"{name}/{member.filename}", inner


def _gathered(chunks: Iterator[bytes], name: str) -> bytes:
    whole = io.BytesIO()
    for chunk in chunks:
        if whole.tell() + len(chunk) > MOST_BYTES_AT_ONCE:
            raise _too_large(name, MOST_BYTES_AT_ONCE)
        whole.write(chunk)
    return whole.getvalue()


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            "{file} cannot be unpacked: it is damaged, cut short or locked ({cause}). "
            "Copy it again, or unpack it yourself.",
            file=name,
            cause=error,
        ) from None


def _too_large(name: str, limit: int) -> InputError:
    return InputError(
        "{file} unpacks to more than the limit of {n:,} MB. Export the model one region at a time.",
        file=name,
        n=limit >> 20,
    )
