"""A run: its progress, its result, its files, and its place beside others."""

from pathlib import Path
from typing import Any

from flask import Blueprint, abort, request, send_file, url_for
from werkzeug import Response

from gridsift.app.bench import address, bench, language, page, see
from gridsift.app.guards import FILE_POLICY, ticket
from gridsift.app.results import ROWS_SHOWN, read_answers
from gridsift.app.runs import Run
from gridsift.core.language import Text
from gridsift.learners.models import LEARNERS

pages = Blueprint("runs", __name__)

EXPORTS = {
    "excel": (
        "rules.xlsx",
        Text("A workbook that applies the rules to the rows that you paste in"),
    ),
    "csv": ("rules.csv", Text("The rules as a table")),
    "python": ("rules.py", Text("A function in Python")),
    "sql": ("rules.sql", Text("An expression in SQL")),
    "sql-case": ("rules-case.sql", Text("The same, without a subquery")),
    "c": ("rules.c", Text("A function in C")),
}
_FILES = {
    "report.html": Text("The report, which opens offline and prints"),
    "rule-card.html": Text("The rules on one printable page"),
    "rules.txt": Text("The rules as text"),
    "tables.xlsx": Text("The report's tables as a workbook"),
    "model.json": Text("The model, to classify new data with"),
    "predictions.csv": Text("Each row's answer when it was held out"),
    "study.json": Text("Every number of the report"),
    "evaluation.json": Text("Every number of the report"),
    "answers-verdicts.csv": Text("Each recording's verdict"),
    "answers.csv": Text("Each row with its answer"),
    "pulses.csv": Text("Each pulse with its measurements"),
    "settings.json": Text("How the pulses were extracted"),
    "schemes.csv": Text("Each voltage level's scheme"),
    "changes.csv": Text("The levels that changed"),
    "features.csv": Text("The counts that the rules test"),
    "recognizer.json": Text("The recogniser with your corrections"),
}
_SIDE_BY_SIDE = 4
_MOST_RULE_CHARACTERS = 6000


@pages.get("/runs/<path:name>")
def run(name: str) -> str | Response:
    run = bench().run(name)
    if run.state == "failed" and run.note:  # the message belongs beside its field
        return see(address(run.note.order.page, run.note.order.form, failed=run.name))
    if run.state != "done":
        return page("unfinished.html", run=run)
    if run.command == "learn":
        return see(url_for("grids.teaching", name=name))
    if run.command == "predict":
        return page(
            "answers.html", run=run, answers=read_answers(run.folder), rows_shown=ROWS_SHOWN
        )
    if run.note and run.note.order.rules:
        return see(url_for("models.rules", name=name))
    return report(name)


@pages.get("/report/<path:name>")
def report(name: str) -> str:
    run = bench().run(name)
    before = (
        bench().runs.find(run.note.order.parent) if run.note and run.command == "study" else None
    )
    return page(
        "report.html",
        framed=url_for(".report_page", name=name, lang=language(), ticket=ticket(f"/page/{name}")),
        before=before if before and before.outcome and run.outcome else None,
        run=run,
        job=bench().translated(run)[1],
        optimistic=run.command == "evaluate" and run.is_optimistic(bench().runs.all()),
    )


@pages.get("/page/<path:name>")
def report_page(name: str) -> Response:
    return _file(bench().translated(bench().run(name))[0] / "report.html", download=False)


@pages.post("/runs/<path:name>")
def act(name: str) -> Response:
    run, runs = bench().run(name), bench().runs
    match request.form.get("do"):
        case "cancel":
            runs.cancel(run)
        case "again" if run.note:
            return bench().start(run.note.order)
        case "forget":
            runs.forget(run)
            return see("/")
    return see(url_for(".run", name=name))


@pages.get("/files/<path:name>")
def files(name: str) -> str:
    run = bench().run(name)
    present = {file: words for file, words in _FILES.items() if run.has(file)}
    figures = sorted(f"figures/{file.name}" for file in run.folder.glob("figures/*.svg"))
    return page(
        "files.html",
        run=run,
        files=present,
        figures=figures,
        exports=EXPORTS if run.has("rules.txt") else {},
    )


@pages.get("/download/<path:name>")
def download(name: str) -> Response:
    run, file = bench().run(name), request.args.get("file", "")
    if not bench().workspace.holds(run.folder / file) or ".." in Path(file).parts:
        abort(404)
    return _file(bench().translated(run, make=False)[0] / file, download=True)


@pages.get("/export/<form>/<path:name>")
def export(form: str, name: str) -> Response | tuple[str, int]:
    """A file that a command makes when it is asked for: the rules, or the answers as a workbook."""
    run = bench().run(name)
    if form == "answers" and run.command == "predict" and run.note:
        words, inputs, file = run.note.order.words, run.note.order.inputs, "answers.xlsx"
    elif form in EXPORTS and run.has("model.json"):
        inputs, file = [f"./{run.name}/model.json"], EXPORTS[form][0]
        words = ["rules", *inputs, "--format", form]
    else:
        abort(404)
    path, job = bench().made([*words, "--lang", language()], inputs, file)
    if job and job.over.wait() and job.error:
        return page("refusal.html", message=job.error[language()], admitted=True), 422
    return _file(path, download=True)


@pages.get("/compare")
def compare() -> str:
    """The chosen runs, or the latest on the same data as the run ``of``."""
    runs = bench().runs.all()
    scored = [run for run in runs if run.state == "done" and run.outcome]
    of = bench().run(request.args["of"]) if "of" in request.args else None
    names = request.args.getlist("run")
    if of and not names:
        kin = [run.name for run in scored if run.has_rows_of(of) and run.name != of.name]
        names = [of.name, *kin[: _SIDE_BY_SIDE - 1]]
    chosen = [run for run in reversed(scored) if run.name in names]
    outcomes = [run.outcome for run in chosen if run.outcome]
    studies = [outcome.settings for outcome in outcomes if outcome.settings]
    differing = [
        key
        for key in (studies[0] if studies else ())
        if any(each.get(key) != studies[0][key] for each in studies)
    ]
    return page(
        "compare.html",
        run=of,
        scored=scored,
        chosen=chosen,
        settings={
            f"--{key.replace('_', '-')}": [_setting(o.settings.get(key)) for o in outcomes]
            for key in differing
        },
        classes=list(dict.fromkeys(name for outcome in outcomes for name in outcome.classes)),
        same_rows=all(run.has_rows_of(chosen[0]) for run in chosen),
        optimistic=[run.is_optimistic(runs) for run in chosen],
        rules=[_rules_text(run) for run in chosen],
        found=[outcome.found for outcome in outcomes],
        learners=LEARNERS,
    )


def _setting(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name} = {weight:g}" for name, weight in value.items()]
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "✓" if value is True else "" if value is None or value is False else str(value)


def _rules_text(run: Run) -> list[str]:
    if not run.has("rules.txt"):
        return []
    with (run.folder / "rules.txt").open(encoding="utf-8-sig", errors="replace") as file:
        lines = file.readlines(_MOST_RULE_CHARACTERS)
        return [*lines, *["…"] * bool(file.read(1))]


def _file(path: Path, download: bool) -> Response:
    if not (bench().workspace.holds(path) and path.is_file()):
        abort(404)
    # Windows takes the types from its registry, where they are often wrong.
    kind = "application/octet-stream" if download else "text/html"
    response = send_file(path, kind, as_attachment=download, conditional=False)
    response.headers["Content-Security-Policy"] = FILE_POLICY
    return response
