"""The charts of a study. Each function gives None where it would have nothing to show."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from gridsift.core.language import Language, Text
from gridsift.learners.models import LEARNERS, TREES
from gridsift.model.model import Model
from gridsift.report.class_charts import confusion_chart, roc_chart
from gridsift.report.colors import ACCENT, INK, MUTED, class_color, class_marker
from gridsift.report.plots.axis import (
    Axis,
    around,
    number_axis,
    percent_axis,
    round_numbers,
    row_axis,
)
from gridsift.report.plots.heatmap import heatmap
from gridsift.report.plots.labels import LINE, text_width
from gridsift.report.plots.plot import DASHED, DOTTED, Box, Label, Line, Plot
from gridsift.report.study import tables
from gridsift.report.study.answer import SELECTOR_NAMES
from gridsift.report.tree_figure import tree_figure
from gridsift.report.words import abridged, percent
from gridsift.study.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Say = Callable[..., str]
"""Says a template, filled with its values, in the report's language."""

_PALE = "#aab5c0"
_DASHES = (), (5, 1.5), (1.2, 1.2), (6, 1.5, 1.2, 1.5)
# What can be read in one chart. The tables have the rest.
_MOST_LINES, _MOST_BARS, _MOST_GROUPS, _MOST_CORRELATED = 16, 12, 4, 16


def study_plots(result: Result, model: Model, lang: Language) -> dict[str, Plot]:
    """The report's charts, by the stems of their files."""

    def t(template: str, /, **values: Any) -> str:
        return Text(template, **values).say(lang)

    plots = {stem: draw(result, t) for stem, draw in _CHARTS.items()}
    plots["confusion"] = confusion_chart(list(result.classes), result.confusion, lang)
    plots["roc"] = roc_chart(list(result.classes), result.agreement, lang)
    plots["tree"] = tree_figure(model, lang)
    return {stem: plot for stem, plot in plots.items() if plot}


def study_figures(result: Result, model: Model, lang: Language) -> dict[str, "Figure"]:
    from gridsift.report.charts import as_figure  # a report does not wait for matplotlib to load

    return {stem: as_figure(plot) for stem, plot in study_plots(result, model, lang).items()}


def _l1_path(result: Result, t: Say) -> Plot | None:
    path = result.l1_path
    if path is None or len(path.penalties) < 2:
        return None
    entered = list(path.magnitudes)
    names = sorted(entered, key=lambda name: name not in result.selected)
    names = names[: min(max(len(result.selected) + 2, 10), _MOST_LINES)]
    x, top = -np.log(path.penalties), 1.05 * max(max(path.magnitudes[n]) for n in names) or 1.0
    round_penalties = round_numbers(path.penalties[-1], path.penalties[0])
    penalties = {-np.log(penalty): f"{penalty:.3g}" for penalty in round_penalties}
    sizes = {size: f"{size:g}" for size in (0, *round_numbers(top / 50, top))}
    plot = Plot(
        Axis(t("L1 penalty, from strong to weak"), x[0], x[-1], penalties),
        Axis(t("Size of the column's weights"), 0, top, sizes, root=True),
        width=600,
        height=max(210, (LINE + 1) * len(names)),
    )
    lines = []
    for name, dashes in zip(names, cycle(_DASHES)):
        color, width = (ACCENT, 1.7) if name in result.selected else (_PALE, 1.2)
        lines.append(Line(x, path.magnitudes[name], color, width, dashes))
    plot.add(*reversed(lines))
    # Shortened before they are numbered, or the numbers would hide that two have become alike.
    short = zip(names, abridged(names, 38), strict=True)
    plot.label_lines([f"{entered.index(name) + 1}. {label}" for name, label in short], lines)
    return plot


def _score_by_size(result: Result, t: Say) -> Plot | None:
    rows = result.sizes
    if len(rows) < 2:
        return None
    sizes, x = [row.size for row in rows], range(len(rows))
    lines = [
        Line(x, [row.accuracy for row in rows], ACCENT, marker="o"),
        Line(x, [row.balanced_accuracy for row in rows], _PALE, 1.7, DASHED, "s", 8),
    ]
    across = Axis(t("Number of columns"), -0.4, len(rows) - 0.6, dict(enumerate(map(str, sizes))))
    plot = Plot(across, _score_axis(t("Score on test rows"), lines, result), 250)
    if result.selected:
        _mark(plot, float(np.interp(len(result.selected), sizes, x)), t("selected"))
    plot.add(*reversed(lines))
    plot.label_lines([t("accuracy"), t("balanced")], lines)
    return plot


def _selectors(result: Result, t: Say) -> Plot | None:
    curves = result.selector_sizes
    if max(map(len, curves.values()), default=0) < 2:
        return None
    lines = []
    for k, (rows, dashes) in enumerate(zip(curves.values(), ((), DASHED, DOTTED), strict=True)):
        x, y = [row.size for row in rows], [row.accuracy for row in rows]
        lines.append(Line(x, y, class_color(k), dashes=dashes, marker=class_marker(k)))
    sizes = around([row.size for rows in curves.values() for row in rows])
    across = number_axis(t("Number of columns"), *sizes, most=10, whole=True)
    plot = Plot(across, _score_axis(t("Accuracy on test rows"), lines, result), 420)
    plot.add(*lines)
    plot.label_lines([t("{name}", name=SELECTOR_NAMES[name]) for name in curves], lines)
    return plot


def _importance(result: Result, t: Say) -> Plot | None:
    if not result.candidates:
        return None
    singles = [candidate.importance for candidate in result.candidates[:_MOST_BARS]]
    groups = result.group_importances[:_MOST_GROUPS]
    bars = sorted(singles + groups, key=lambda bar: -bar.mean)
    names = []
    for bar in bars:
        first, more = tables.leader(result, bar.columns), len(bar.columns) - 1
        names.append(t("{first} + {more} alike", first=first, more=more) if more else first)
    ends = [100 * end for bar in bars for end in (bar.mean, *bar.interval)]
    low, high = around([0, *ends])
    plot = Plot(
        number_axis(t("Accuracy lost (points)"), low if min(ends) < 0 else 0, high, most=5),
        row_axis("", len(bars)),
        width=max(350 - max(map(text_width, names)), 140),  # the labels share half a page with it
        height=max(14.5 * len(bars), 70),
    )
    for y, bar in enumerate(bars):
        color = ACCENT if bar.columns[0] in result.selected else _PALE
        fill, edge = ("white", MUTED) if bar in groups else (color, "none")
        plot.add(Box(0, y - 0.33, 100 * bar.mean, 0.66, fill, edge))
        plot.add(Line([100 * end for end in bar.interval], [y, y], INK, 1.2))
    plot.label_rows(names)
    return plot


def _loss(result: Result, t: Say) -> Plot | None:
    if len(losses := result.loss_curve) < 2:
        return None
    epochs = range(1, len(losses) + 1)
    across = number_axis(t("Epoch"), *around(epochs), most=6, whole=True)
    plot = Plot(across, number_axis(t("Training loss"), 0, around([0, *losses])[1]))
    plot.add(Line(epochs, losses, ACCENT))
    return plot


def _readability(result: Result, t: Say) -> Plot | None:
    lists = [row for row in result.lengths if row.terms]
    trees = {name: result.scores[name] for name in TREES if result.scores[name].terms}
    if not lists:
        return None
    terms = [row.terms for row in lists]
    lengths = [*terms, *(score.terms or 1 for score in trees.values())]
    shortest, longest = min(lengths) / 1.5, max(lengths) * 1.5
    ticks = {np.log(n): f"{n:,.0f}" for n in round_numbers(shortest, longest) if n >= 1}
    across = Axis(t("Terms to read"), np.log(shortest), np.log(longest), ticks)

    def level(start: float, accuracy: float, color: str, dashes: tuple[float, ...]) -> Line:
        """A line to the right edge, where its name stands."""
        return Line([np.log(start), across.high], [accuracy] * 2, color, 1, dashes)

    points = [Line(np.log(terms), [row.accuracy for row in lists], ACCENT, marker="o")]
    levels = [level(terms[-1], lists[-1].accuracy, ACCENT, DOTTED)]
    for score, marker in zip(trees.values(), cycle("sD^")):
        points.append(Line([np.log(score.terms or 1)], [score.accuracy], MUTED, marker=marker))
        levels.append(level(score.terms or 1, score.accuracy, _PALE, DOTTED))
    levels.append(level(shortest, result.scores["forest"].accuracy, INK, DASHED))
    plot = Plot(across, _score_axis(t("Accuracy on test rows"), points + levels, result), 420, 200)
    plot.add(*levels, *points)
    names = [t("{name}", name=LEARNERS[name].title) for name in ("rules", *trees, "forest")]
    plot.label_lines(names, levels)
    return plot


def _threshold(result: Result, t: Say) -> Plot | None:
    if not result.selected:
        return None
    rows = result.thresholds
    judged = [(row.threshold, row.accuracy) for row in rows if row.accuracy is not None]
    lines = [
        Line([row.threshold for row in rows], [row.answered for row in rows], MUTED, 1.7, DASHED),
        Line([x for x, _ in judged], [y for _, y in judged], ACCENT),
    ]
    plot = Plot(number_axis(t("Threshold"), 0, 1), _score_axis(t("Share"), lines, result), 250, 170)
    plot.add(*lines)
    plot.label_lines([t("answered"), t("accuracy")], lines)
    return plot


def _pca_variance(result: Result, t: Say) -> Plot | None:
    if result.pca is None:
        return None
    shares, kept = np.array(result.pca.shares), result.pca.kept
    x, few = range(1, len(shares) + 1), len(shares) <= 30
    across = number_axis(t("Number of components"), 0.4, len(shares) + 0.6, whole=True)
    plot = Plot(across, percent_axis(t("Share of variance"), 0, 1.02))
    plot.right += 6  # for a mark on the last component
    if few:
        plot.add(*(Box(k - 0.35, 0, 0.7, shares[k - 1], _PALE) for k in x))
    plot.add(Line(x, shares.cumsum(), ACCENT, marker="o" if few else ""))
    _mark(plot, kept, percent(shares[:kept].sum().round(9)))
    return plot


def _pca_scatter(result: Result, t: Say) -> Plot | None:
    pca = result.pca
    if pca is None or len(pca.shares) < 2:
        return None
    low, high = tables.scatter_window(pca)
    x, y = (
        number_axis(t("Component {k} ({share} of variance)", k=j + 1, share=percent(share)), *ends)
        for j, (share, *ends) in enumerate(zip(pca.shares[:2], low, high, strict=True))
    )
    plot = Plot(x, y, 600, 300)
    points, classes = np.array(pca.points), np.array(pca.point_classes)
    named, names = tables.largest_classes(result), list(result.classes)
    groups = [(~np.isin(classes, named), "#d5dbe1", "o")]
    for k in sorted(named, key=lambda k: -result.classes[names[k]]):  # rare classes on top
        groups.append((classes == k, class_color(k), class_marker(k)))
    size = 4 if len(points) > 400 else 5.5
    for rows, color, marker in groups:
        plot.add(Line(points[rows, 0], points[rows, 1], color, 0, (), marker, size, opacity=0.8))
    plot.label_classes([names[k] for k in named], named)
    return plot


def _pca_accuracy(result: Result, t: Say) -> Plot | None:
    rows = result.components
    if len(rows) < 2:
        return None
    counts = [row.components for row in rows]
    line = Line(counts, [row.accuracy for row in rows], ACCENT, marker="o")
    across = Axis(t("Number of components"), *around(counts), {n: str(n) for n in counts})
    return Plot(across, _score_axis(t("Accuracy on test rows"), [line], result), marks=[line])


def _correlations(result: Result, t: Say) -> Plot | None:
    names = result.correlations.columns[:_MOST_CORRELATED]
    if len(names) < 2:
        return None
    matrix = np.array(result.correlations.matrix)[: len(names), : len(names)]
    texts = [
        [f"{round(r, 2) + 0:.2f}" if x <= y else "" for x, r in enumerate(row)]
        for y, row in enumerate(matrix)
    ]
    return heatmap(names, matrix, texts, t("Rank correlation of the two columns"), "")


def _score_axis(title: str, lines: Sequence[Line], result: Result) -> Axis:
    """In percent, over a span so wide that chance does not look like a trend."""
    span = max(2 * float(np.ptp(result.scores[result.model].interval)), 0.05)
    low, high = around(np.concatenate([line.y for line in lines]))
    high = min(max(high, (low + high + span) / 2), 1.01)
    return percent_axis(title, max(min(low, high - span), -0.01), high)


def _mark(plot: Plot, x: float, label: str) -> None:
    plot.add(Line([x, x], [plot.y.low, plot.y.high], INK, 0.8, DOTTED))
    plot.add(Label(label, float(plot.x.shares(x)), 1, 0, 6.5, "center"))


_CHARTS = {
    "l1-path": _l1_path,
    "score-by-size": _score_by_size,
    "selectors": _selectors,
    "importance": _importance,
    "loss": _loss,
    "readability": _readability,
    "threshold": _threshold,
    "pca-variance": _pca_variance,
    "pca-accuracy": _pca_accuracy,
    "pca-scatter": _pca_scatter,
    "correlations": _correlations,
}
