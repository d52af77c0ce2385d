"""Text with separators, read block by block: an odd row then slows only its own block."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, repeat

import numpy as np
import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.files.block import (
    ABSENT,
    BlockParser,
    UnfinishedCellError,
    count,
    open_quote,
    split_rows,
)
from gridsift.files.cells import clean
from gridsift.files.limits import MAX_CELLS, MAX_ROWS, check_shape
from gridsift.files.separators import find_separator
from gridsift.files.sheet import TOP_CELLS, TOP_ROWS, Body, Origin, Sheet
from gridsift.files.text import SavedText

_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*(?=\r?\n)', re.I)
_SERIAL_NAME = re.compile(r"(.*[ _])?(id|no|nr|index)\.?|.*号", re.I)
_TOP_BYTES = 10 * TOP_CELLS
_BLOCK_BYTES = 1 << 22  # pandas is fastest on a few megabytes
_BYTES_PER_COLUMN = 1 << 13  # about a thousand rows, which repay pandas' cost for each column


class Delimited(Sheet):
    """A table in a text file."""

    separator: str

    def __init__(self, text: SavedText) -> None:
        self.origin, self._text = Origin(text.name, is_text=True), text
        start = _with_plain_lines(next(text.blocks([_TOP_BYTES])))
        self._likely_lines = text.size * _count_lines(start) // max(len(start), 1)
        declared = _SEPARATOR_LINE.match(start)
        found = declared[1].decode() if declared else find_separator(_top_lines(start))
        self._as_typed, self.separator = found, (found or ABSENT).replace("，", ",")
        self.top = self._read_top(first_line=2 if declared else 1)
        if self._has_row_names():
            self.top[min(self.top)].insert(0, "")
            message = Text("The header is one name short, so column_1 is taken for R's row names.")
            self.findings = [Finding("row_names", message)]

    def body(self, first_line: int, text: Collection[int], decimal: str | None) -> Body:
        width = max(map(len, self.top.values()))
        parser = BlockParser(self.origin, self.separator, width, text, decimal)
        # The first block is small, as the parser learns from it.
        least = width * _BYTES_PER_COLUMN
        sizes = chain([least], repeat(max(least, _BLOCK_BYTES)))
        parts = self._parts(parser, self._blocks(first_line, sizes), first_line)
        return _joined(parts, text, room=min(self._likely_lines * 5 // 4, MAX_CELLS // width))

    def _parts(self, parser: BlockParser, blocks: Iterator[bytes], first: int) -> Iterator[Body]:
        line, unfinished = first, bytearray()
        for block in blocks:
            if unfinished:
                unfinished += block
                if b'"' not in block:
                    continue
                block, unfinished = bytes(unfinished), bytearray()
            n_lines = _count_lines(block)
            if (rows := line - first + n_lines) > min(MAX_ROWS, MAX_CELLS / parser.width):
                check_shape(self.origin.name, rows + sum(map(_count_lines, blocks)), parser.width)
            try:
                yield parser.parse(block, line, n_lines)
                line += n_lines
            except UnfinishedCellError:
                unfinished += block
        if unfinished:
            rows_left = split_rows([bytes(unfinished)], line, self.separator, self.origin)
            raise open_quote(self.origin, max(start for start, _ in rows_left))

    def _blocks(self, first_line: int, sizes: Iterable[int]) -> Iterator[bytes]:
        """The lines from ``first_line`` on, with a separator of one byte."""
        to_skip = first_line - 1
        for block in map(_with_plain_lines, self._text.blocks(sizes)):
            if to_skip:
                *skipped, block = block.split(b"\n", to_skip)
                to_skip -= len(skipped)
            if self._as_typed == " ":
                block = b"\n".join(b" ".join(line.split()) for line in block.split(b"\n"))
            elif self._as_typed == "，":
                block = block.replace("，".encode(), b",")
            if block:
                yield block

    def _read_top(self, first_line: int) -> dict[int, list[str]]:
        top, n_cells = {}, 0
        blocks = self._blocks(first_line, repeat(_TOP_BYTES))
        for line, row in split_rows(blocks, first_line, self.separator, self.origin):
            check_shape(self.origin.name, 1, len(row))
            if any(row := [clean(cell) for cell in row]):
                top[line] = row
                n_cells += len(row)
            if len(top) == TOP_ROWS or (n_cells > TOP_CELLS and len(top) > 10):
                break
        return top

    def _has_row_names(self) -> bool:
        """R writes no name above its row names. Two signs must agree, or columns would shift."""
        if len(self.top) < 3:
            return False
        (_, header), *rows = self.top.items()
        firsts = [row[0] for _, row in rows]
        counted = firsts == [str(i + 1) for i in range(len(rows))]
        quoted = next(self._blocks(rows[0][0], repeat(_TOP_BYTES))).startswith(b'"')
        return (
            all(len(row) == len(header) + 1 for _, row in rows)
            and any(row[-1] for _, row in rows)
            and len(set(firsts)) == len(firsts)
            and counted + quoted + (self.separator != ",") > 1  # a decimal comma adds a cell too
            and not _SERIAL_NAME.fullmatch(header[0])  # else it is the last name that is lacking
        )


def _with_plain_lines(block: bytes) -> bytes:
    """Lines that end in a line feed, without the padding of old programs."""
    if b"\0" in block:
        block = block.replace(b"\0", b"")
    codes = np.frombuffer(block, np.uint8)
    if b"\r" in block and ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return block.removesuffix(b"\x1a")


def _count_lines(block: bytes) -> int:
    return count(block, "\n") + (not block.endswith(b"\n"))


def _joined(parts: Iterable[Body], text: Collection[int], room: int) -> Body:
    """Numbers go straight into columns with ``room`` for all, so that they are not held twice."""
    numbers: dict[int, np.ndarray] = {}
    texts, words, widths = defaultdict(list), defaultdict(list), []
    n_rows = 0
    for part in parts:
        start, n_rows = n_rows, n_rows + len(part.cells)
        for j, cells in part.cells.items():
            if j in text:
                texts[j].append(cells)
                continue
            values = cells.to_numpy()
            if j not in numbers:  # rows above, if any, were shorter
                numbers[j] = np.full(start, np.nan) if start else values[:0]
            column, kind = numbers[j], np.result_type(numbers[j], values)
            if len(column) < n_rows or column.dtype != kind:
                numbers[j] = np.empty(room if room >= n_rows else 2 * n_rows, kind)
                numbers[j][:start] = column[:start]
            numbers[j][start:n_rows] = values
        for j, own in part.words.items():
            words[j].append(own)
        widths.append(part.widths)
    all_widths = pd.concat(widths)
    columns = {j: column[:n_rows] for j, column in numbers.items()}
    columns |= {j: pd.concat(texts.pop(j)) for j in list(texts)}
    cells = pd.DataFrame(dict(sorted(columns.items())), all_widths.index, copy=False)
    return Body(cells, all_widths, {j: own for j in words if len(own := pd.concat(words[j]))})


def _top_lines(data: bytes) -> list[str]:
    lines = data[:_TOP_BYTES].decode(errors="ignore").split("\n")
    whole = lines[:-1] if len(data) > _TOP_BYTES and len(lines) > 1 else lines
    return list(islice(filter(str.strip, whole), TOP_ROWS))
