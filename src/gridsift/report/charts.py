"""Charts as matplotlib figures: a `Plot` for those who restyle it, and charts of many points.

They are laid out as a `Plot` is, which is several times faster than a layout engine. Lengths are in
points.
"""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

import matplotlib as mpl
import numpy as np
from markupsafe import Markup
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform

from gridsift.report.colors import AXIS, INK, MUTED, RULE
from gridsift.report.plots.labels import FONT_SIZE, FONTS, LINE, have_room
from gridsift.report.plots.plot import (
    BOTTOM,
    LEFT,
    RIGHT,
    TOP,
    X_TICK_PAD,
    Y_TICK_PAD,
    Box,
    Label,
    Line,
    Mark,
    Plot,
    legend,
)
from gridsift.report.words import one_line

_CHINESE_FONTS = (
    "Microsoft YaHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "SimHei",
)


@contextmanager
def drawing() -> Iterator[None]:
    """Draw in the reports' style, whatever the user's own settings. It is a decorator too."""
    with mpl.rc_context(_style()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@drawing()
def as_figure(plot: Plot) -> Figure:
    axes = new_chart(plot.x.title, plot.y.title, plot.width, plot.height)
    _set_margins(axes, plot.left, plot.bottom, plot.right, plot.top)
    if plot.y.root:
        axes.set_yscale("function", functions=(lambda y: np.sqrt(np.maximum(y, 0)), np.square))
    axes.set_xticks(list(plot.x.ticks), plot.x.ticks.values())
    axes.set_yticks(list(plot.y.ticks), plot.y.ticks.values())
    axes.set(xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.high))
    if plot.frame != "axes":
        axes.spines[:].set(visible=plot.frame == "box", color=RULE)
    for mark in plot.marks:
        _draw(axes, mark)
    return figure_of(axes)


def new_chart(x_title: str, y_title: str, width: float = 300, height: float = 190) -> Axes:
    """A figure with one plot of this size."""
    figure = Figure(figsize=(width / 72, height / 72))
    FigureCanvasSVG(figure)
    axes = figure.add_axes((0, 0, 1, 1), axes_class=_UncrowdedAxes)
    axes.set_xlabel(one_line(x_title))
    axes.set_ylabel(one_line(y_title))
    _set_margins(axes, LEFT, BOTTOM, RIGHT, TOP)
    return axes


def figure_of(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def class_legend(axes: Axes, names: Sequence[str]) -> None:
    """List the classes right of a `new_chart`."""
    marks, right = legend(names, range(len(names)), _plot_size(axes)[1])
    for mark in marks:
        _draw(axes, mark)
    _set_margins(axes, LEFT, BOTTOM, right, TOP)


@drawing()
def to_svg(figure: Figure) -> Markup:
    """The figure as a file of its own, which can also stand inside a page. Its bytes never vary."""
    buffer = io.StringIO()
    unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(buffer, format="svg", dpi=144, metadata=unsigned)
    svg = buffer.getvalue()
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)  # they would repeat among the charts of a page
    svg = re.sub(r"(<text [^>]*?)'DejaVu Sans'[^;\">]*", rf"\1{FONTS}", svg)
    return Markup(re.sub(r">\s*\n\s*<", "><", svg))


@cache
def _style() -> dict[Any, Any]:
    installed = {font.name for font in fontManager.ttflist}
    chinese = [name for name in _CHINESE_FONTS if name in installed]
    return {
        **{key: value for key, value in mpl.rcParamsDefault.items() if "backend" not in key},
        "svg.fonttype": "none",
        "svg.hashsalt": "gridsift",
        "text.parse_math": False,
        "font.family": ["DejaVu Sans", *chinese[:1]],  # for those who save a figure as PNG
        "font.size": FONT_SIZE,
        "text.color": INK,
        "axes.labelcolor": INK,
        "axes.edgecolor": AXIS,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.titlesize": FONT_SIZE,
        "axes.titley": 1.0,
        "axes.formatter.limits": (-3, 5),
        "grid.color": RULE,
        "grid.linewidth": 0.6,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.major.size": 0,
        "ytick.major.size": 0,
        "xtick.major.pad": X_TICK_PAD,
        "ytick.major.pad": Y_TICK_PAD,
        "lines.linewidth": 1.7,
    }


class _UncrowdedAxes(Axes):
    """Axes that leave out each tick label which has no room. Its grid line stays."""

    def draw(self, renderer: RendererBase) -> None:
        crowded = [*self._crowded_labels(0), *self._crowded_labels(1)]
        for label in crowded:
            label.set_visible(False)
        super().draw(renderer)
        for label in crowded:  # a user may change the limits, and draw again
            label.set_visible(True)

    def _crowded_labels(self, direction: int) -> list[Artist]:
        """Those of the x (0) or y (1) axis that would touch the one before, or leave the figure."""
        figure, points = figure_of(self), 72 / figure_of(self).dpi
        axis = (self.xaxis, self.yaxis)[direction]
        low, high = self.bbox.get_points()[:, direction] * points
        labels, middles = [], []
        for label in axis.get_majorticklabels():
            middle = label.get_transform().transform(label.get_position())[direction] * points
            if label.get_text() and low - 0.01 <= middle <= high + 0.01:  # the others are not drawn
                labels.append(label)
                middles.append(middle)
        texts, edge = [each.get_text() for each in labels], figure.get_size_inches()[direction] * 72
        fits = have_room(texts, middles, edge, upright=bool(direction))
        return [label for label, shown in zip(labels, fits, strict=True) if not shown]


def _draw(axes: Axes, mark: Mark) -> None:
    match mark:
        case Box(x, y, width, height, fill, edge):
            axes.add_patch(Rectangle((x, y), width, height, facecolor=fill, edgecolor=edge))
        case Label(text, x, y, right, up, align, color, size, angle):
            look = {"ha": align, "color": color, "size": size, "rotation": angle}
            place = _shifted(axes, right, up)
            axes.text(x, y, one_line(text), look, transform=place, rotation_mode="anchor")
        case Line(xs, ys, color, width, dashes, marker, size, opacity, beside):
            line = Line2D(xs, ys, linewidth=width, color=color, marker=marker, alpha=opacity)
            line.set(linestyle=(0, dashes) if dashes else "-", markersize=size, markeredgewidth=0)
            if beside:
                corner = ScaledTranslation(1, 0, cast(Affine2D, axes.transAxes))
                line.set(transform=_points(axes) + corner, clip_on=False)
            axes.add_line(line)


def _set_margins(axes: Axes, left: float, bottom: float, right: float, top: float) -> None:
    """The plot keeps its size, and its titles go to the far side of their margins."""
    width, height = _plot_size(axes)
    across, up = left + width + right, bottom + height + top
    figure_of(axes).set_size_inches(across / 72, up / 72)
    axes.set_position((left / across, bottom / up, width / across, height / up))
    axes.xaxis.set_label_coords(0.5, 0, _shifted(axes, 0, BOTTOM - bottom - X_TICK_PAD - LINE))
    axes.yaxis.set_label_coords(0, 0.5, _shifted(axes, LINE - left, 0))


def _plot_size(axes: Axes) -> tuple[float, float]:
    width, height = axes.get_position(original=True).size * figure_of(axes).get_size_inches() * 72
    return width, height


def _points(axes: Axes) -> Transform:
    return Affine2D().scale(1 / 72) + figure_of(axes).dpi_scale_trans


def _shifted(axes: Axes, right: float, up: float) -> Transform:
    """Shares of the plot's width and height, moved by so many points."""
    return axes.transAxes + ScaledTranslation(right, up, cast(Affine2D, _points(axes)))
