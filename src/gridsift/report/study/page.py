"""A study's report as one HTML page, and its rule card as another."""

from gridsift.core.language import Language
from gridsift.model.model import Model
from gridsift.report.html import render
from gridsift.report.plots.svg import as_svg
from gridsift.report.study import tables
from gridsift.report.study.answer import MODEL_NAMES, SELECTOR_NAMES, Answer
from gridsift.report.study.charts import study_plots
from gridsift.report.study.classifier import classifier_view
from gridsift.study.result import Provenance, Result


def render_study(
    result: Result, model: Model, provenance: Provenance, lang: Language
) -> tuple[str, dict[str, str]]:
    """Return the page, and its charts as SVG by the stems of their files."""
    charts = {stem: as_svg(plot) for stem, plot in study_plots(result, model, lang).items()}
    page = render(
        "study/report.html",
        lang,
        result=result,
        model=model,
        provenance=provenance,
        answer=Answer(result, model),
        charts=charts,
        tables=tables,
        classes=list(result.classes),
        selector_names=SELECTOR_NAMES,
        model_names=MODEL_NAMES,
        **classifier_view(model, result.rule_evidence, lang),
    )
    return page, {stem: str(svg) for stem, svg in charts.items()}


def render_card(result: Result, model: Model, provenance: Provenance, lang: Language) -> str | None:
    """Return the rule card as a page by itself, if the model has rules to put on one."""
    card = classifier_view(model, result.rule_evidence, lang)["card"]
    values = {"result": result, "provenance": provenance, "card": card}
    return render("study/rule-card.html", lang, **values) if card else None
