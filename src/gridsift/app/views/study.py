"""Setting up a study of a table or of recordings, and steering one that has run."""

from flask import Blueprint, abort, request
from werkzeug import Response

from gridsift.app.bench import bench, entered, language, page
from gridsift.app.forms import ROLES, option_words
from gridsift.app.reading import (
    METHODS,
    READING,
    Column,
    Reading,
    compared_file,
    offered_targets,
    read,
    unfit_options,
)
from gridsift.app.results import read_json
from gridsift.app.runs import Order, Run
from gridsift.app.workspace import Data
from gridsift.core.language import Text
from gridsift.learners.models import LEARNERS

pages = Blueprint("study", __name__)

_COLUMNS_SHOWN = 60  # at a time, so that a table with thousands of them has a quick page
_ASKED_FOR = ("ignored", "compared")  # reasons to leave a column out that end with the asking
_MODEL_TITLES = {
    "tree": Text("the best of the three trees"),
    **{name: learner.title for name, learner in LEARNERS.items()},
}


@pages.route("/steer/<path:name>", methods=["GET", "POST"])
def steer(name: str) -> str | Response:
    """The form that made a run, to make another."""
    run = bench().run(name)
    if not (run.note and run.data and run.command in ("study", "pulses")):
        abort(404)
    values = entered()
    return set_up(run.data, values if "edited" in values else run.note.order.form | values, run)


def set_up(data: Data, values: dict[str, str], parent: Run | None = None) -> str | Response:
    if request.method == "POST":
        return bench().start(_order(data, values, parent))
    reading = read(data, values)
    columns = _columns(data, reading, parent)
    by_name = {column["name"]: column for column in columns}
    if data.kind == "table" and columns:  # another sheet has other columns
        stale = {key for key in values if key.startswith("role:") and key[5:] not in by_name}
        values = {key: value for key, value in values.items() if key not in stale}
        if values.get("target") not in by_name:
            values["target"] = reading.preview["target"]
    target = by_name.get(values.get("target", ""))
    selected = parent.outcome.selected if parent and parent.outcome else []
    shown = _shown(columns, values.get("find", ""), target, set(selected))
    return page(
        "study.html",
        data=data,
        run=parent,
        form=bench().form("study", values, reading.fault),
        reading=reading,
        reading_options=READING[data.kind],
        unfit=unfit_options(data.kind),
        n_columns=len(columns),
        has_search=len(columns) > _COLUMNS_SHOWN,
        shown=shown,
        selected=selected,
        targets=offered_targets(columns, *(column["name"] for column in shown)),
        target=target,
        classes=_classes(reading, target, values, parent),
        roles=ROLES,
        methods=METHODS,
        model_titles=_MODEL_TITLES,
    )


def _order(data: Data, values: dict[str, str], parent: Run | None) -> Order:
    command = "pulses" if values.pop("do", "") == "pulses" else "study"
    values.pop(f"role:{values.get('target')}", None)
    words = [command, data.path, *option_words(bench().command_line.options[command], values)]
    columns = (key[5:] for key in values if key.startswith("role:") and values[key] == "compare")
    compared = [values.get("compare", "").strip(), *columns]
    inputs = [data.path, *(file for name in compared for file in compared_file(name))]
    return Order(
        words=words,
        inputs=inputs,
        data=data.id,
        page=request.path,
        form=values,
        parent=parent.name if parent else "",
    )


def _classes(
    reading: Reading, target: Column | None, values: dict[str, str], parent: Run | None
) -> dict[str, int]:
    """The classes that can be weighed. Those of grades are known only from a study."""
    if not values.get("grades"):
        return (target and target.get("classes")) or reading.preview.get("classes", {})
    before = parent.note.order.form if parent and parent.note else {}
    same = all(before.get(name) == values.get(name) for name in ("target", "grades"))
    return parent.outcome.classes if same and parent and parent.outcome else {}


def _columns(data: Data, reading: Reading, parent: Run | None) -> list[Column]:
    """Those of the preview. A study knows better which are no features, and those of recordings."""
    columns: list[Column] = reading.preview.get("columns", [])
    if not (parent and parent.outcome):
        return columns
    studied = read_json(bench().translated(parent, make=False)[0] / "study.json", "columns")
    reasons = {
        each["name"]: {language(): each["reason"]}
        for each in studied
        if each["reason"] and each["left_out"] not in _ASKED_FOR
    }
    if data.kind == "recordings":
        blank: Column = {"cells": [], "classes": None, "left_out": None}
        columns = [each | blank for each in studied if each["name"] != parent.outcome.target]
    return [each | {"left_out": reasons.get(each["name"], each["left_out"])} for each in columns]


def _shown(
    columns: list[Column], sought: str, target: Column | None, selected: set[str]
) -> list[Column]:
    """The first that the search finds, led by those that were selected; and the target."""
    found = (column for column in columns if sought.casefold() in column["name"].casefold())
    shown = sorted(found, key=lambda column: column["name"] not in selected)[:_COLUMNS_SHOWN]
    return [*shown, target] if target and target not in shown else shown
