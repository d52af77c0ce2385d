"""Which rows below the header are data, and whether they are whole."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.files.cells import TEXT, Kind, clean, kind, spelled
from gridsift.files.layout import Layout, no_rows
from gridsift.files.sheet import Body, Origin

_TOTAL = re.compile(
    r"((?P<sum>(grand |sub)?totals?|sum(me)?|gesamt|[合总小共] *计|总和)|mean|average|avg|median"
    r"|mittelwert|m(ax|in)(imum)?|std|平均值?|均值|最[大小]值|标准差) *[.:：]?",
    re.I,
)
_NOTE = re.compile(r"#|```|\*|备?注|说明|.*[:：]|(\S+ ){2}")
_MOST_FOOTERS = 20  # a longer run of odd rows is more likely damage, which must not be skipped


def data_rows(body: Body, layout: Layout, origin: Origin) -> tuple[Body, list[Finding]]:
    """The rows without blank ones, repeats of the header, and totals or notes at the end."""
    suspects = body.rows(_without_numbers(body.cells))
    repeats = _rows_like(suspects, layout.header) if layout.header else []
    blank = _rows_like(suspects, [])
    footers = _footers(body, blank, layout)
    body = body.without([*blank, *repeats, *footers])
    if body.cells.empty:
        raise no_rows(origin)
    if body.widths is not None:
        _check_widths(body, body.widths, layout.header, origin)
    skipped = {
        "repeated_header": (repeats, Text("the header again")),
        "footer_rows": (footers, Text("totals or notes")),
    }
    return body, [
        Finding(name, Text("Skipped as {what}: line {lines}.", what=what, lines=_some(lines)))
        for name, (lines, what) in skipped.items()
        if lines
    ]


def is_blank(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "ifM":
        return cells.isna()
    return cells.isna() | cells.astype(TEXT).str.isspace()


def _without_numbers(cells: pd.DataFrame) -> pd.Index:
    """The lines that have no plain number. Few are left after the first column."""
    rows = None
    for j in (j for j, dtype in cells.dtypes.items() if dtype.kind in "if"):
        values = cells[j].to_numpy()
        rows = np.flatnonzero(np.isnan(values)) if rows is None else rows[np.isnan(values[rows])]
        if not len(rows):
            break
    return cells.index if rows is None else cells.index[rows]


def _rows_like(cells: pd.DataFrame, texts: Sequence[str]) -> list[int]:
    """The lines whose cells are these, and then blank."""
    wanted, rows = dict(enumerate(texts)), np.arange(len(cells))
    for j in cells:
        if not len(rows):
            break
        text, column = wanted.get(j, ""), cells[j].iloc[rows]
        alike = column.astype(TEXT).str.strip("\ufeff ") == text if text else is_blank(column)
        rows = rows[alike.to_numpy()]
    return cells.index[rows].tolist()


def _footers(body: Body, blank: Sequence[int], layout: Layout) -> list[int]:
    footers: list[int] = []
    cells = body.cells
    tail = body.rows(cells.index[-_MOST_FOOTERS - len(blank) - 1 :].difference(blank)[1:])
    for line, row in zip(tail.index[::-1], tail.to_numpy(object)[::-1], strict=True):
        filled = {j: clean(spelled(row[j])) for j in np.flatnonzero(pd.notna(row)).tolist()}
        words = {j: text for j, text in filled.items() if kind(text) is Kind.WORD}
        if not words:
            break
        j, word = next(iter(words.items()))
        leads = j == min(filled) and cells.shape[1] > 1
        if total := _TOTAL.fullmatch(word):
            # 'average' may as well be a label, in a row that is like all the others.
            alone = (
                len(set(words.values())) == 1 and (body.words.get(j, cells[j]) == row[j]).sum() == 1
            )
            usual = _TOTAL.fullmatch(str(cells[j].iloc[0]))
            is_footer = alone and not usual and (leads or bool(total["sum"]))
        else:
            is_footer = leads and j == 0 and len(words) == len(filled) and bool(_NOTE.match(word))
            is_footer &= len(filled) == 1 or (
                2 * len(filled) <= cells.shape[1] and bool(layout.measured & set(words))
            )
        if not is_footer:
            break
        footers.insert(0, line)
    return footers


def _check_widths(body: Body, widths: pd.Series, header: Sequence[str], origin: Origin) -> None:
    """Rows may differ in the separators at their end, but in nothing else."""
    usual = len(header) or int(widths.mode().max())
    odd = widths[widths != usual]
    if odd.empty:
        return
    if header:
        needed = max((j for j, name in enumerate(header) if name), default=0) + 1
    else:
        filled = body.rows(widths.index[widths == usual]).notna().any()
        needed = int(filled[filled].index.max()) + 1
    beyond = body.rows(odd.index).iloc[:, needed:]
    wrong = odd[(odd < needed) | ~beyond.apply(is_blank).all(axis=1)]
    if wrong.empty:
        return
    first, *others = wrong.index
    raise InputError(
        "{place}: the row has {cells}, but {expected}.{others}\n"
        "Give each row a cell for each column, and put quotes around a cell that holds the "
        "separator.",
        place=origin.at(first),
        cells=Text.plural("{n:,} cell", "{n:,} cells", wrong[first]),
        expected=Text("the header has {n}", n=usual)
        if header
        else Text("most rows have {n}", n=usual),
        others=Text(" See also line {lines}.", lines=_some(others)) if others else "",
    )


def _some(lines: Sequence[int]) -> Text:
    return listing(lines, 5, quoted=False)
