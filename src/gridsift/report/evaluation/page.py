"""An evaluation's report as one HTML page."""

from gridsift.report.class_charts import confusion_chart, roc_chart
from gridsift.report.evaluation.answer import EvaluationAnswer
from gridsift.report.html import render
from gridsift.report.plots.svg import as_svg
from gridsift.study.result import Provenance

_MOST_RULES = 200  # evaluation.json has all


def render_evaluation(
    answer: EvaluationAnswer, provenance: Provenance
) -> tuple[str, dict[str, str]]:
    """Return the page, and its charts as SVG by the stems of their files."""
    result, lang, classes = answer.result, answer.lang, list(answer.result.classes)
    plots = {
        "confusion": confusion_chart(classes, result.confusion, lang),
        "roc": roc_chart(classes, result.agreement, lang),
    }
    charts = {stem: as_svg(plot) for stem, plot in plots.items() if plot}
    checks = result.rules[:_MOST_RULES]
    rules = {check.id: answer.rules[check.id - 1] for check in checks}
    page = render(
        "evaluation/report.html",
        lang,
        result=result,
        answer=answer,
        provenance=provenance,
        charts=charts,
        classes=classes,
        checks=checks,
        sums=answer.rules.definitions(list(rules.values())) if rules else [],
    )
    return page, {stem: str(svg) for stem, svg in charts.items()}
