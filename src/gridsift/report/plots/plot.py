"""A chart as plain data: two axes, and the marks between and beside them. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridsift.report.colors import INK, class_color, class_marker
from gridsift.report.plots.axis import Axis
from gridsift.report.plots.labels import FONT_SIZE, LINE, apart, text_width
from gridsift.report.words import abridged

LEFT, BOTTOM, RIGHT, TOP = 62.0, 43.0, 16.0, 18.0
"""The usual margins."""
X_TICK_PAD = 11.0  # a line below the middle of a y label that stands at the foot of its axis
Y_TICK_PAD = 5.0
MIDDLE = 0.35 * FONT_SIZE
"""From a label's baseline up to its middle."""

DASHED, DOTTED = (3.7, 1.6), (1.0, 1.65)
"""Lengths of dash and gap, in widths of the line."""


class Line(NamedTuple):
    """Points in the axes' units; or, ``beside`` the plot, in points from its lower right corner.

    A ``marker`` is one of `class_marker`. Points that no line joins show only inside the plot.
    """

    x: ArrayLike
    y: ArrayLike
    color: str
    width: float = 1.7
    dashes: tuple[float, ...] = ()
    marker: str = ""
    size: float = 5.5
    opacity: float = 1.0
    beside: bool = False


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    edge: str = "none"


class Label(NamedTuple):
    """Text at shares of the plot's width and height, and from there so many points right and up."""

    text: str
    x: float
    y: float
    right: float = 0
    up: float = 0
    align: Literal["left", "center", "right"] = "left"
    color: str = INK
    size: float = FONT_SIZE
    angle: float = 0


Mark = Line | Box | Label


@dataclass
class Plot:
    """Later marks cover earlier ones. Two plots of the default size stand side by side on a page.

    The margins lie around the ``width`` and ``height``. The axes' titles stand at their far sides.
    """

    x: Axis
    y: Axis
    width: float = 300
    height: float = 190
    frame: Literal["axes", "box", "none"] = "axes"
    left: float = LEFT
    bottom: float = BOTTOM
    right: float = RIGHT
    top: float = TOP
    marks: list[Mark] = field(default_factory=list)

    def __post_init__(self) -> None:
        for text in self.y.ticks.values():
            self.left = max(self.left, text_width(text) + Y_TICK_PAD + LINE)

    def add(self, *marks: Mark) -> None:
        self.marks += marks

    def label_rows(self, names: Sequence[str]) -> None:
        """Name the rows of a `row_axis`. Give each at least `LINE` of height."""
        labels = abridged(names)
        for label, y in zip(labels, self.y.shares(range(len(labels))), strict=True):
            self.add(Label(label, 0, y, -6, -MIDDLE, "right"))
        self.left = max(map(text_width, labels), default=0) + 10 + LINE * bool(self.y.title)

    def label_lines(self, names: Sequence[str], lines: Sequence[Line]) -> None:
        """Name lines at their right ends, moving the names apart."""
        labels = abridged(names)
        ends = [self.height * self.y.shares(line.y)[-1] for line in lines]
        for label, line, end, y in zip(labels, lines, ends, apart(ends, self.height), strict=True):
            self.add(Line([2, 12, 16], [end, y, y], line.color, 1, beside=True))
            self.add(Label(label, 1, 0, 19, y - MIDDLE))
        self.right = max(map(text_width, labels), default=0) + 22

    def label_classes(self, names: Sequence[str], numbers: Sequence[int]) -> None:
        marks, self.right = legend(names, numbers, self.height)
        self.add(*marks)


def legend(names: Sequence[str], numbers: Sequence[int], height: float) -> tuple[list[Mark], float]:
    """Classes with the colour and marker of each one's number, and the right margin for them."""
    labels, per_column = abridged(names, 32), max(int(height // LINE), 1)
    marks, x = list[Mark](), 16.0
    for start in range(0, len(labels), per_column):
        column = labels[start : start + per_column]
        heights = height - (np.arange(len(column)) + 0.5) * LINE
        for label, k, y in zip(column, numbers[start:], heights, strict=False):
            marks.append(Line([x], [y], class_color(k), 0, (), class_marker(k), 6.5, beside=True))
            marks.append(Label(label, 1, 0, x + 8, y - MIDDLE))
        x += max(map(text_width, column)) + 22
    return marks, max(x - 10, RIGHT)
