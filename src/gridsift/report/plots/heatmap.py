"""A square table of numbers as a chart, such as a confusion matrix."""

import math
from collections.abc import Sequence

from gridsift.core.types import Floats
from gridsift.report.colors import INK, shade
from gridsift.report.plots.axis import Axis, row_axis
from gridsift.report.plots.labels import FONT_SIZE, LINE, text_width
from gridsift.report.plots.plot import MIDDLE, Box, Label, Plot
from gridsift.report.words import abridged

_SMALL = 0.85  # of the font's size, in a cell


def heatmap(
    names: Sequence[str], depths: Floats, texts: Sequence[Sequence[str]], x_title: str, y_title: str
) -> Plot:
    """Shade each cell by its depth, from -1 to 1, and write its text. A cell with none is blank."""
    n, labels = len(names), abridged(names, 32)
    cells = [(x, y, text) for y, row in enumerate(texts) for x, text in enumerate(row) if text]
    widest = max((_SMALL * text_width(text) for _, _, text in cells), default=0)
    width, height = max(widest + 5, 21, min(270 / n, 80)), max(17, min(190 / n, 44))
    plot = Plot(Axis(x_title, -0.5, n - 0.5), row_axis(y_title, n), n * width, n * height, "box")
    plot.label_rows(labels)

    across, down = plot.x.shares(range(n)), plot.y.shares(range(n))
    for x, y, text in cells:
        plot.add(Box(x - 0.5, y - 0.5, 1, 1, shade(depths[y, x]), "white"))
        color, size = "white" if abs(depths[y, x]) > 0.7 else INK, _SMALL * FONT_SIZE
        plot.add(Label(text, across[x], down[y], 0, -_SMALL * MIDDLE, "center", color, size))

    longest = max(map(text_width, labels))
    for label, x in zip(labels, across, strict=True):
        if longest > width:
            plot.add(Label(label, x, 0, 3, 3 - LINE, "right", angle=45))
        else:
            plot.add(Label(label, x, 0, 0, -LINE, "center"))
    plot.bottom += longest / math.sqrt(2) - 6 if longest > width else 0
    return plot
