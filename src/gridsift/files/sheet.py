"""A file's cells, before it is known where the table is or what its columns hold."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Text

# The top of a file shows its layout. This much reaches past any title, and is quick to inspect.
TOP_ROWS = 200
TOP_CELLS = 30_000


@dataclass(frozen=True)
class Origin:
    """Names a file, and places in it, for messages. Text has lines, and other files have rows."""

    name: Text | str
    is_text: bool = False

    def place(self, line: int) -> Text:
        return Text("line {n}", n=line) if self.is_text else Text("row {n}", n=line)

    def at(self, line: int) -> Text:
        return Text("{file}, {place}", file=self.name, place=self.place(line))


@dataclass(frozen=True)
class Body:
    """Rows by their line number and columns by their position; an empty cell is NaN.

    ``widths`` counts each row's fields in a text file. A column of numbers is also NaN where it has
    text, and ``words`` has that text by line.
    """

    cells: pd.DataFrame
    widths: pd.Series | None = None
    words: dict[int, pd.Series] = field(default_factory=dict)

    def rows(self, lines: pd.Index) -> pd.DataFrame:
        """The rows of these rising lines, with their words back among the numbers."""
        around = self.cells.loc[lines[0] : lines[-1]] if len(lines) else self.cells.iloc[:0]
        # A slice is far faster than a choice of rows.
        rows = (around if len(around) == len(lines) else around.loc[lines]).copy(deep=False)
        for j, words in self.words.items():
            if len(lines) and len(own := words[words.index.isin(lines)]):
                rows[j] = rows[j].astype(object).fillna(own)
        return rows

    def without(self, lines: Sequence[int]) -> "Body":
        if not len(lines):
            return self
        kept = ~self.cells.index.isin(lines)
        rows = slice(kept.sum()) if kept[: kept.sum()].all() else kept  # a slice copies nothing
        words = {j: own[~own.index.isin(lines)] for j, own in self.words.items()}
        widths = None if self.widths is None else self.widths.iloc[rows]
        # Column by column, or pandas would first copy them all into one array.
        columns = {j: cells.array[rows] for j, cells in self.cells.items()}
        cells = pd.DataFrame(columns, self.cells.index[rows], copy=False)
        return Body(cells, widths, {j: own for j, own in words.items() if len(own)})


class Sheet(ABC):
    """Cells among which the header has yet to be found.

    ``top`` has the first rows that are not blank, as clean text, by line number.
    """

    origin: Origin
    top: dict[int, list[str]]
    separator: str | None = None
    findings: Sequence[Finding] = ()

    @abstractmethod
    def body(self, first_line: int, text: Collection[int], decimal: str | None) -> Body:
        """The rows from ``first_line`` on.

        Plain numbers with that decimal mark may come as numbers, except in the columns ``text``.
        """
