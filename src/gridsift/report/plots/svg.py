"""A plot as SVG whose text is real text.

matplotlib takes over twenty times as long for a study's charts, and nearly as long again to load.
"""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup, escape

from gridsift.report.colors import AXIS, MUTED, RULE
from gridsift.report.plots.labels import FONT_SIZE, FONTS, LINE, have_room
from gridsift.report.plots.plot import MIDDLE, X_TICK_PAD, Y_TICK_PAD, Box, Label, Line, Plot
from gridsift.report.words import one_line

_ASCENT = 0.76 * FONT_SIZE
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
# Each marker's corners, for a size of 2. A circle is drawn by arcs.
_CORNERS: dict[str, list[tuple[float, float]]] = {
    "s": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
    "^": [(0, -1), (1, 1), (-1, 1)],
    "v": [(0, 1), (1, -1), (-1, -1)],
    "D": [(0, -1.4), (1.4, 0), (0, 1.4), (-1.4, 0)],
    "P": [(-1, -0.33), (-0.33, -0.33), (-0.33, -1), (0.33, -1), (0.33, -0.33), (1, -0.33),
          (1, 0.33), (0.33, 0.33), (0.33, 1), (-0.33, 1), (-0.33, 0.33), (-1, 0.33)],
    "X": [(0, -0.5), (0.5, -1), (1, -0.5), (0.5, 0), (1, 0.5), (0.5, 1),
          (0, 0.5), (-0.5, 1), (-1, 0.5), (-0.5, 0), (-1, -0.5), (-0.5, -1)],
}  # fmt: skip


def as_svg(plot: Plot) -> Markup:
    """A file of its own, which can also stand inside a page."""
    width, height = plot.left + plot.width + plot.right, plot.top + plot.height + plot.bottom
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.1f}pt" height="{height:.1f}pt" '
        f'viewBox="0 0 {width:.1f} {height:.1f}" font-family="{FONTS}" font-size="{FONT_SIZE}" '
        'stroke-linejoin="round"><rect width="100%" height="100%" fill="white"/>'
        f'<g transform="translate({plot.left:.1f} {plot.top + plot.height:.1f})">'
    ]
    for mark in (*_grid(plot), *plot.marks, *_axis_labels(plot)):
        if isinstance(mark, Line):
            parts.append(_line(mark, plot))
        else:
            parts.append(_box(mark, plot) if isinstance(mark, Box) else _label(mark, plot))
    return Markup("".join(parts) + "</g></svg>")


def _grid(plot: Plot) -> Iterator[Line]:
    (left, right), (foot, top) = (plot.x.low, plot.x.high), (plot.y.low, plot.y.high)
    yield from (Line([x, x], [foot, top], RULE, 0.6) for x in plot.x.ticks)
    yield from (Line([left, right], [y, y], RULE, 0.6) for y in plot.y.ticks)
    if plot.frame == "axes":
        yield Line([left, left, right], [top, foot, foot], AXIS, 0.8)
    elif plot.frame == "box":
        yield Line([left, left, right, right, left], [top, foot, foot, top, top], RULE, 0.8)


def _axis_labels(plot: Plot) -> Iterator[Label]:
    for axis, before, length, after, upright in (
        (plot.x, plot.left, plot.width, plot.right, False),
        (plot.y, plot.bottom, plot.height, plot.top, True),
    ):
        texts, shares = list(axis.ticks.values()), axis.shares(list(axis.ticks))
        fits = have_room(texts, list(before + length * shares), before + length + after, upright)
        for i in np.flatnonzero(fits):
            if upright:
                yield Label(texts[i], 0, shares[i], -Y_TICK_PAD, -MIDDLE, "right", MUTED)
            else:
                yield Label(texts[i], shares[i], 0, 0, -X_TICK_PAD - _ASCENT, "center", MUTED)
    yield Label(plot.x.title, 0.5, 0, 0, X_TICK_PAD - plot.bottom, "center")
    yield Label(plot.y.title, 0, 0.5, LINE - 2 - plot.left, 0, "center", angle=90)


def _line(line: Line, plot: Plot) -> str:
    if line.beside:
        x, y = plot.width + np.asarray(line.x), np.asarray(line.y)
    else:
        x, y = plot.x.shares(line.x), plot.y.shares(line.y)
        shown = (np.maximum(np.abs(x - 0.5), np.abs(y - 0.5)) <= 0.5) | (line.width > 0)
        x, y = plot.width * x[shown], plot.height * y[shown]
    points, svg = [f"{a:.1f} {-b:.1f}" for a, b in zip(x.tolist(), y.tolist(), strict=True)], ""
    if line.width and points:
        dashes = " ".join(f"{line.width * length:.1f}" for length in line.dashes)
        svg += (
            f'<path d="M{" ".join(points)}" fill="none" stroke="{line.color}" '
            f'stroke-width="{line.width:g}" stroke-dasharray="{dashes or "none"}"/>'
        )
    if line.marker:
        shape = _shape(line.marker, line.size / 2)
        path = "".join(f"M{point}{shape}" for point in points)
        svg += f'<path d="{path}" fill="{line.color}" opacity="{line.opacity:g}"/>'
    return svg


def _shape(marker: str, r: float) -> str:
    """A marker as a path from its middle."""
    if marker == "o":
        return f"m{-r:g} 0a{r:g} {r:g} 0 0 0 {2 * r:g} 0a{r:g} {r:g} 0 0 0 {-2 * r:g} 0"
    steps = r * np.diff(_CORNERS[marker], axis=0, prepend=0)
    return "m" + " ".join(f"{step:.3g}" for step in steps.flat) + "z"


def _box(box: Box, plot: Plot) -> str:
    left, right = plot.width * plot.x.shares([box.x, box.x + box.width])
    foot, top = -plot.height * plot.y.shares([box.y, box.y + box.height])
    path = f"M{left:.1f} {foot:.1f}H{right:.1f}V{top:.1f}H{left:.1f}z"
    return f'<path d="{path}" fill="{box.fill}" stroke="{box.edge}"/>'


def _label(label: Label, plot: Plot) -> str:
    x, y = plot.width * label.x + label.right, -plot.height * label.y - label.up
    look = f'text-anchor="{_ANCHORS[label.align]}" fill="{label.color}"'
    if label.size != FONT_SIZE:
        look += f' font-size="{label.size:g}"'
    if label.angle:
        look += f' transform="rotate({-label.angle:g} {x:.1f} {y:.1f})"'
    text = escape(one_line(label.text))
    return f'<text x="{x:.1f}" y="{y:.1f}" {look}>{text}</text>' if text else ""
