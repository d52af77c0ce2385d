"""The charts of answers against classes: the confusion matrix and the ROC curves."""

from collections.abc import Sequence

import numpy as np

from gridsift.core.language import Language, Text
from gridsift.report.classes import MOST_CLASSES
from gridsift.report.colors import MUTED, class_color
from gridsift.report.plots.axis import Axis
from gridsift.report.plots.heatmap import heatmap
from gridsift.report.plots.plot import DOTTED, Line, Plot
from gridsift.study.agreement import Agreement

_MOST_CURVES = 12


def confusion_chart(
    names: Sequence[str], confusion: Sequence[Sequence[int]], lang: Language
) -> Plot | None:
    if len(names) > MOST_CLASSES:
        return None
    table = np.array(confusion)
    # The root lets a few percent of mistakes show beside the diagonal.
    depths = np.sqrt(table / np.maximum(table.sum(axis=1, keepdims=True), 1))
    depths *= np.where(np.eye(len(table)), 1, -1)
    texts = [[f"{n:,}" if n else "" for n in row] for row in confusion]
    titles = Text("The model's answer").say(lang), Text("Actual class").say(lang)
    return heatmap(names, depths, texts, *titles)


def roc_chart(names: Sequence[str], agreement: Agreement, lang: Language) -> Plot | None:
    """Of many classes, it draws those with the least area."""
    curves = {k: curve for k, curve in enumerate(agreement.roc) if curve}
    shown = sorted(sorted(curves, key=lambda k: curves[k].area)[:_MOST_CURVES])
    if not shown:
        return None
    titles = Text("False positive rate").say(lang), Text("True positive rate").say(lang)
    quarters = {share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)}
    plot = Plot(Axis(titles[0], 0, 1, quarters), Axis(titles[1], 0, 1, quarters), 190, 190)
    plot.add(Line([0, 1], [0, 1], MUTED, 1, DOTTED))
    plot.add(*(Line(curves[k].false_alarms, curves[k].hits, class_color(k)) for k in shown))
    plot.label_classes([f"{names[k]} ({curves[k].area:.3f})" for k in shown], shown)
    return plot
