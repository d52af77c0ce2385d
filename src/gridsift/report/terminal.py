"""Paragraphs and tables for a terminal, where a Chinese character is two cells wide."""

from collections.abc import Sequence

from rich.cells import cell_len

from gridsift.core.language import Language, Text, say
from gridsift.report.words import one_line

_GAP = "  "


def paragraphs(blocks: Sequence[Sequence[Text | str]], lang: Language) -> str:
    """Each block's lines, with a blank line between the blocks that have any."""
    said = ("\n".join(one_line(say(line, lang)) for line in block) for block in blocks)
    return "\n\n".join(filter(None, said))


def aligned(rows: Sequence[Sequence[str]], width: int | None = None) -> list[str]:
    """The lines of a table: its first column to the left, and the others to the right.

    Columns that do not fit in ``width`` follow after a blank line, beside the first one again.
    """
    names, *columns = (_padded(cells, j == 0) for j, cells in enumerate(zip(*rows, strict=True)))
    above: list[str] = []
    block = names
    for column in columns:
        if width and block is not names and cell_len(block[0] + _GAP + column[0]) >= width:
            above, block = [*above, *block, ""], names
        block = [line + _GAP + cell for line, cell in zip(block, column, strict=True)]
    return above + block


def _padded(cells: Sequence[str], to_left: bool) -> list[str]:
    size = max(map(cell_len, cells))
    gaps = [" " * (size - cell_len(cell)) for cell in cells]
    return [cell + gap if to_left else gap + cell for cell, gap in zip(cells, gaps, strict=True)]
