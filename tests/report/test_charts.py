import io
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

from gridsift.report import charts
from gridsift.report.colors import class_marker
from gridsift.report.plots.axis import Axis, number_axis, percent_axis, row_axis
from gridsift.report.plots.heatmap import heatmap
from gridsift.report.plots.labels import LINE
from gridsift.report.plots.plot import Box, Line, Plot
from gridsift.report.plots.svg import as_svg
from tests.browser import layout_faults

NAMES = [
    "H2 & CH4",
    "$x$",
    r"$\frac$",
    "<b>",
    "高压侧A相绕组热点温度最大值",
    "WWWWMMMMWWWWMMMM",
    "_x",
]


def through_matplotlib(plot):
    return charts.to_svg(charts.as_figure(plot))


both_ways = pytest.mark.parametrize("write", [as_svg, through_matplotlib])


def lines(names):
    plot = Plot(number_axis("$x$", 0, 1), number_axis("温度", 0, 1), height=LINE * len(names) + 20)
    drawn = [Line([0, 1], [0, 0.5 + i / 1000], "red") for i in range(len(names))]
    plot.add(*drawn)
    plot.label_lines(names, drawn)
    return plot


def bars(names):
    plot = Plot(number_axis("x", 0, 1), row_axis("y", len(names)), height=LINE * len(names))
    plot.add(*(Box(0, y - 0.4, 1, 0.8, "red") for y in range(len(names))))
    plot.label_rows(names)
    plot.label_classes(names, range(len(names)))
    return plot


def matrix(names):
    n = len(names)
    return heatmap(names, np.eye(n), [["12,345"] * n] * n, "x", "y")


def crowded(*ticks):
    x, y = (Axis("A title", each[0], each[-1], {t: f"{t:g}" for t in each}) for each in ticks)
    return Plot(x, y, 200, 120)


def texts(svg):
    return {text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")}


@both_ways
@pytest.mark.parametrize("draw", [lines, bars, matrix])
def test_names_are_real_text_as_typed(draw, write):
    assert texts(write(draw(NAMES))) >= set(NAMES)


@both_ways
def test_only_the_tick_labels_that_lack_room_are_left_out(write):
    shown = texts(write(crowded([0, 1, 2, 50, 100], [7, 7.1, 9])))
    assert shown == {"A title", "0", "50", "100", "7", "9"}


def test_a_figures_labels_come_back_when_its_limits_give_them_room():
    figure = charts.as_figure(crowded([0, 1, 2, 50, 100], [7, 9]))
    assert "1" not in texts(charts.to_svg(figure))
    figure.axes[0].set_xlim(0, 2)
    assert texts(charts.to_svg(figure)) >= {"0", "1", "2"}


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (number_axis("", -0.31, 0.3, most=4), "−0.2 0 0.2"),
        (number_axis("", 0.4, 3.6, whole=True), "1 2 3"),
        (number_axis("", 1e6 + 0.05, 1e6 + 0.25, most=3), "1000000.1 1000000.2"),
        (number_axis("", 0, 2.2e-9, most=3), "0 1e−09 2e−09"),
        (percent_axis("", -0.01, 1.01), "0% 20% 40% 60% 80% 100%"),
        (percent_axis("", 0.96, 1.01), "96% 97% 98% 99% 100%"),
    ],
)
def test_ticks_are_round_numbers(axis, labels):
    assert list(axis.ticks.values()) == labels.split()


@both_ways
@pytest.mark.parametrize("font", ["DejaVu Sans", "Noto Sans CJK SC"])  # widest, and tallest
def test_labels_neither_overlap_nor_leave_the_picture(show, font, write):
    names = [*NAMES, "长" * 60, "long name " * 20, "<=>+#&" * 7, "0123456789" * 4, "×≤Ω°" * 10]
    plots = [draw(names) for draw in (lines, bars, matrix)]
    plots.append(crowded(np.geomspace(1e-5, 1.23456e-3, 30), np.linspace(-0.0025, 0.0025, 21)))
    plots.append(crowded([-12345, 0, 12345], [-1234567, 0, 90000]))
    page = show('<meta charset="utf-8"><div class="chart">' + "".join(map(write, plots)))
    page.add_style_tag(content="svg { max-width: 100%; height: auto }")
    page.add_style_tag(content=f"text {{ font-family: '{font}' !important }}")
    assert layout_faults(page) == []


def test_a_marker_stands_on_its_point_and_one_beyond_the_plot_is_left_out(show):
    plot = Plot(Axis("", 10, 20), Axis("", 0, 4, root=True), 200, 100, "none")
    plot.add(*(Line([15, 21], [1, 1], "red", 0, (), class_marker(k), 10) for k in range(7)))
    boxes = show(as_svg(plot)).eval_on_selector_all(
        "path", "all => all.map(p => p.getBBox()).map(b => [b.x + b.width / 2, b.y + b.height / 2])"
    )
    assert np.array(boxes) == pytest.approx(np.tile([100, -50], (7, 1)), abs=0.05)


@both_ways
def test_control_characters_leave_the_file_well_formed(write):
    assert "a b [1m" in texts(write(lines(["a\nb\x1b[1m"])))


def test_the_users_settings_neither_matter_nor_change():
    plain = through_matplotlib(lines(NAMES))
    with mpl.rc_context({"font.size": 30, "text.usetex": True, "savefig.bbox": "tight"}):
        assert through_matplotlib(lines(NAMES)) == plain
        assert mpl.rcParams["font.size"] == 30


def test_a_figure_is_whole_with_no_chinese_font(monkeypatch, recwarn):
    style = charts._style() | {"font.family": ["DejaVu Sans"]}
    monkeypatch.setattr(charts, "_style", lambda: style)
    assert texts(through_matplotlib(bars(NAMES))) >= set(NAMES)
    assert not recwarn


def test_a_figure_can_be_saved_later_though_a_name_is_bad_tex():
    png = io.BytesIO()
    with mpl.rc_context({"text.parse_math": True}):
        charts.as_figure(bars([r"$\frac$"])).savefig(png, format="png")
    assert png.getvalue().startswith(b"\x89PNG")
