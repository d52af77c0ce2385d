"""A block of lines as cells. pandas parses it; the csv module looks at what pandas would hide."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.files.cells import TEXT, plain_numbers
from gridsift.files.limits import check_shape
from gridsift.files.sheet import Body, Origin

ABSENT = "\x1f"  # for a separator or a decimal mark that a file does not have
_KINDS = (np.dtype(np.float64), np.dtype(np.int64), TEXT)


class UnfinishedCellError(Exception):
    """The block ends between quotation marks."""


@dataclass
class BlockParser:
    """Parses a file's blocks in turn. ``width`` is that of the longest row so far.

    pandas takes a column for text if one cell of the block is no number, and text is slow to
    convert. So it is told each column's usual word, such as ``n/a``, once a block has shown it.
    """

    origin: Origin
    separator: str
    width: int
    text: Collection[int]
    decimal: str | None
    _usual_words: dict[int, str] = field(default_factory=dict)

    def parse(self, block: bytes, first_line: int, n_lines: int) -> Body:
        cells = self._cells(block, self.text)
        if cells is not None and len(cells) == n_lines and self._has_whole_rows(block, cells):
            lines = pd.RangeIndex(first_line, first_line + n_lines)
            widths = np.full(n_lines, self.width)
        else:
            block = block.replace(b"\r\n", b"\n")  # also within cells
            rows = split_rows([block], first_line, self.separator, self.origin)
            shapes = ((line, len(row)) for line, row in rows)
            lines, widths = np.fromiter(shapes, np.dtype((np.intp, 2))).T
            self.width = max(self.width, int(widths.max()))
            check_shape(self.origin.name, first_line + n_lines - 2, self.width)
            cells = self._cells(block, self.text)
            if cells is None or len(cells) != len(lines):
                raise open_quote(self.origin, lines[-1])
        cells.index = lines
        words = self._take_words(cells)
        return Body(cells, pd.Series(widths.astype(np.int16), cells.index), words)

    def _has_whole_rows(self, block: bytes, cells: pd.DataFrame) -> bool:
        """pandas fills up short rows without a word, so gaps at the end call for a count."""
        last = cells[self.width - 1]
        if not (last.hasnans or (self.width - 1 in self._usual_words and (last == "").any())):
            return True
        between = count(block, self.separator)
        if b'"' in block:
            for _, texts in cells.select_dtypes(exclude="number").items():
                between -= texts.str.count(re.escape(self.separator)).sum()
        return between == len(cells) * (self.width - 1)

    def _cells(self, block: bytes, text: Collection[int]) -> pd.DataFrame | None:
        columns = range(self.width)
        gaps = {j: [self._usual_words.get(j, "")] for j in columns} if self._usual_words else [""]
        # A row above the block's own sets their length, and keeps columns of text from becoming
        # numbers. Asking for text with dtype= is several times slower.
        pilot = self.separator.join("_" if j in text else "0" for j in columns) + "\n"
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The 'float_precision' argument is deprecated")
                cells = pd.read_csv(
                    io.BytesIO(pilot.encode() + block),
                    sep=self.separator,
                    decimal=ABSENT if self.decimal in (None, self.separator) else self.decimal,
                    float_precision="round_trip",  # or pandas 2 drops the last digits
                    names=columns,
                    keep_default_na=False,
                    na_values=gaps,
                    skipinitialspace=self._has_padded_cells(block),  # it halves the speed
                    skip_blank_lines=False,
                    low_memory=False,
                ).iloc[1:]
        except pd.errors.ParserError as error:
            if "EOF inside string" in str(error):
                raise UnfinishedCellError from None
            return None
        if not (others := {j for j, dtype in enumerate(cells.dtypes) if dtype not in _KINDS}):
            return cells
        if others <= set(text):  # pandas 2 has objects for text
            return cells.astype(dict.fromkeys(others, TEXT))
        return self._cells(block, {*text, *others})  # huge integers have lost their text

    def _has_padded_cells(self, block: bytes) -> bool:
        if b" " not in block:
            return False
        codes = np.frombuffer(block, np.uint8)
        starts = (codes[:-1] == ord(self.separator)) | (codes[:-1] == ord("\n"))
        return block.startswith(b" ") or bool((starts & (codes[1:] == ord(" "))).any())

    def _take_words(self, cells: pd.DataFrame) -> dict[int, pd.Series]:
        """Leave only numbers in the columns that are not text, and return what else they had."""
        words, lines = {}, cells.index.to_numpy()
        for j, dtype in enumerate(cells.dtypes):
            usual = self._usual_words.get(j, "")
            if j in self.text or (dtype.kind in "if" and not usual):
                continue
            if dtype.kind in "if":
                gaps = pd.Index(lines[np.isnan(cells[j].to_numpy())], copy=False)
                words[j] = pd.Series(np.array([usual], object).repeat(len(gaps)), gaps, object)
                continue
            typed = cells[j]
            cells[j] = numbers = plain_numbers(typed, self.decimal)
            rejected = typed[np.isnan(numbers)].fillna(usual).astype(object)
            words[j] = rejected[rejected != ""]
            counts = rejected.value_counts()
            if len(counts) and self.separator not in counts.index[0]:  # those are counted as text
                self._usual_words[j] = counts.index[0]
        return words


def split_rows(
    blocks: Iterable[bytes], first_line: int, separator: str, origin: Origin
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, after the line on which it starts."""
    lines = (line.decode() for block in blocks for line in io.BytesIO(block))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for row in reader:
            following = first_line + reader.line_num
            if following > line + 1 and _swallows_rows(row, separator):
                raise open_quote(origin, line)
            yield line, row
            line = following
    except csv.Error:
        if first_line + reader.line_num > line + 1:
            raise open_quote(origin, line) from None
        raise InputError(
            "{place}: a cell is longer than the limit of {limit:,} characters. Shorten it.",
            place=origin.at(line),
            limit=csv.field_size_limit(),
        ) from None


def open_quote(origin: Origin, line: int) -> InputError:
    return InputError(
        '{place}: a cell does not end. Close or remove its quotation mark (").',
        place=origin.at(line),
    )


def count(block: bytes, character: str) -> int:
    """Several times faster than ``bytes.count``."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether each line of a row of several lines would be a whole row without the quotes."""
    lines = filter(None, separator.join(row).split("\n"))
    return all(line.count(separator) >= max(len(row) - 1, 1) for line in lines)
