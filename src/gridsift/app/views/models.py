"""Using a model on other data, and editing its rules."""

from flask import Blueprint, abort, request
from werkzeug import Response

from gridsift.app.bench import bench, entered, page
from gridsift.app.forms import option_words
from gridsift.app.reading import (
    METHODS,
    READING,
    compared_file,
    offered_targets,
    read,
    unfit_options,
)
from gridsift.app.runs import Order, Run
from gridsift.app.workspace import Data

pages = Blueprint("models", __name__)

_KINDS = ("table", "recordings")
_COLUMNS_SHOWN = 30
_MOST_TO_CHOOSE = 2000  # entries in all the lists of columns together
_RULES_SHOWN = 100


@pages.route("/use/<path:name>", methods=["GET", "POST"])
def use(name: str) -> str | Response:
    """``name`` is a run that has a model, or the folder of a model that was brought."""
    brought = bench().data(name[5:], "model") if name.startswith("data/") else None
    run = None if brought else bench().run(name)
    model, values = brought.path if brought else _model_of(name), entered()
    data = bench().data(values["data"], *_KINDS) if "data" in values else None
    options = bench().command_line.options
    if request.method == "POST" and data:
        command = "evaluate" if values.pop("do", "") == "evaluate" else "predict"
        words = [command, model, data.path, *option_words(options[command], _fitting(values, data))]
        inputs = [model, data.path, *compared_file(values.get("compare", "").strip())]
        return bench().start(
            Order(
                words=words,
                inputs=inputs,
                data=data.id,
                page=request.path,
                form=values,
                parent=name,
            )
        )

    reading = read(data, values, model) if data else read(brought, {}) if brought else None
    preview = reading.preview if reading else {}
    form = bench().form("evaluate", values, reading.fault if reading else None)
    form.options = list({o.name: o for o in [*options["predict"], *form.options]}.values())
    columns = preview.get("columns", [])
    names = [column["name"] for column in columns]
    if names and values.get("target") not in names:
        values["target"] = preview["target"]
    lacking = [ours for ours, theirs in preview.get("needed", {}).items() if not theirs]
    return page(
        "use.html",
        run=run,
        model=brought,
        data=data,
        all_data=bench().workspace.all_data(*_KINDS),
        form=form,
        reading=reading,
        reading_options=[name for name in READING[data.kind] if name != "nominal"] if data else (),
        unfit=unfit_options(data.kind) if data else (),
        shown=columns[:_COLUMNS_SHOWN],
        names=names,
        targets=(targets := offered_targets(columns, values.get("target", ""))),
        methods=METHODS | targets,
        lacking=lacking[: _MOST_TO_CHOOSE // max(len(names), 1) + 1],
    )


@pages.route("/rules/<path:name>", methods=["GET", "POST"])
def rules(name: str) -> str | Response:
    """Edit a run's rules. Scoring them is a run too, whose own page this then is."""
    run, values = bench().run(name), entered()
    if not run.has("rules.txt"):
        abort(404)
    workspace, order = bench().workspace, run.note.order if run.note else None
    if request.method == "POST":
        written = workspace.keep_file("rules", "rules.txt", values.pop("text", "").encode())
        data = bench().data(values.get("data", ""), *_KINDS)
        return bench().start(_scoring(run, written, data, values | {"rules": written.id}))

    if "edited" not in values:
        values = (order.form if order and order.rules else _reading_of(run)) | values
    typed = workspace.data(values.get("rules", ""))
    file = (
        workspace.root / typed.path if typed and typed.kind == "rules" else run.folder / "rules.txt"
    )
    outcome = run.outcome if order and order.rules else None
    checks = (outcome and outcome.rules) or []
    chosen = workspace.data(values.get("data", ""))
    return page(
        "rules.html",
        unfit=unfit_options(chosen.kind if chosen else "table"),
        run=run,
        outcome=outcome,
        text=file.read_text(encoding="utf-8-sig", errors="replace"),
        form=bench().form("evaluate", values),
        all_data=workspace.all_data(*_KINDS),
        original=_original(run),
        optimistic=run.is_optimistic(bench().runs.all()),
        checks=sorted(checks[:_RULES_SHOWN], key=lambda check: check.id),
    )


def _model_of(name: str) -> str:
    return f"./{name}/model.json" if name.startswith("-") else f"{name}/model.json"


def _fitting(values: dict[str, str], data: Data) -> dict[str, str]:
    """Leave out what was entered for data of the other kind."""
    unfit = unfit_options(data.kind)
    return {name: value for name, value in values.items() if name not in unfit}


def _reading_of(run: Run) -> dict[str, str]:
    """The data that a run read, and the options with which it did."""
    known = {option.name for option in bench().command_line.options["evaluate"]} - {"compare"}
    if run.note:
        form = run.note.order.form.items()
        return {"data": run.note.order.data} | {
            k: v for k, v in form if k.partition(":")[0] in known
        }
    if not run.outcome:
        return {}
    grades = ", ".join(map(str, run.outcome.settings.get("grades", ())))
    return {"target": run.outcome.target, "grades": grades}


def _original(run: Run) -> Run | None:
    """The run whose model the editing began with."""
    return bench().runs.find(run.note.order.parent) if run.note and run.note.order.rules else run


def _scoring(run: Run, written: Data, data: Data, values: dict[str, str]) -> Order:
    original = _original(run)
    given = _fitting(values, data) | {"compare": _model_of(original.name) if original else ""}
    words = [
        "evaluate",
        written.path,
        data.path,
        *option_words(bench().command_line.options["evaluate"], given),
    ]
    return Order(
        words=words,
        inputs=[written.path, data.path, *filter(None, [given["compare"]])],
        data=data.id,
        page=request.path,
        form=values,
        parent=original.name if original else "",
        rules=written.id,
    )
