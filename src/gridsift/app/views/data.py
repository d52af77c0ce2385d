"""Bringing data, seeing how it was read, and setting up a run on it."""

import re
import shutil
from typing import Any, NamedTuple

import msgspec
from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from gridsift.app.bench import bench, entered, language, page, see
from gridsift.app.commands import Said
from gridsift.app.forms import ROLES, option_words
from gridsift.app.jobs import Job
from gridsift.app.results import read_json
from gridsift.app.runs import Order, Run
from gridsift.app.workspace import MOST_BYTES, Data, check_size
from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.files.os_errors import os_reason
from gridsift.learners.models import LEARNERS

pages = Blueprint("data", __name__)

READING = {
    "table": ("sheet", "encoding", "missing", "nominal"),
    "recordings": ("rate", "channel", "phase-channel", "pattern"),
    "grid": ("encoding",),
}
"""The options that settle how each kind of data is read, and so change its preview."""

_COLUMNS_SHOWN = 60  # at a time, so that a table with thousands of them has a quick page
_MOST_TARGETS = 300
METHODS = {
    "three-ratio": Text("the three-ratio code (DL/T 722)"),
    "duval-triangle-1": Text("Duval's triangle 1"),
}
_MODEL_TITLES = {
    "tree": Text("the best of the three trees"),
    **{name: learner.title for name, learner in LEARNERS.items()},
}


class Reading(NamedTuple):
    """A preview as `api.preview` has it, once its ``job`` is done, and what stands in its way."""

    preview: dict[str, Any]
    job: Job | None
    fault: Said | None


@pages.put("/uploads/<kind>/<upload>")
def receive(kind: str, upload: str) -> tuple[dict[str, str], int]:
    """One file to a request, so that none is held in memory and the browser can show progress."""
    name, workspace = request.args.get("name", ""), bench().workspace
    _check_upload(kind, upload)
    try:
        check_size(name, request.content_length or 0, kind)
        request.max_content_length = MOST_BYTES[kind]
        workspace.receive(upload, name, request.stream)
        return {}, 200
    except InputError as error:
        message = error.message
    except OSError as error:
        message = Text("{files}: {message}", files=name, message=os_reason(error))
    shutil.rmtree(workspace.scratch(upload), ignore_errors=True)
    return {"error": message.say(language())}, 400


@pages.post("/uploads/<kind>/<upload>")
def keep(kind: str, upload: str) -> dict[str, str]:
    _check_upload(kind, upload)
    return {"id": bench().workspace.keep(upload, kind).id}


def _check_upload(kind: str, upload: str) -> None:
    if kind not in MOST_BYTES or not re.fullmatch("[0-9a-f]{16}", upload):
        abort(404)


@pages.get("/demo/<any(table, recordings, grid):kind>")
def demo(kind: str) -> str | Response:
    id = f"{kind}-demo"
    job = bench().jobs.need(["sample", kind], bench().workspace.root / "data" / id)
    return page("waiting.html", job=job) if job else see(url_for(".setup", id=id))


@pages.route("/data/<id>", methods=["GET", "POST"])
def setup(id: str) -> str | Response:
    if id.startswith("model-"):
        return see(url_for("models.use", name=f"data/{id}"))
    return _set_up(bench().data(id, *READING), entered(), None)


@pages.route("/steer/<path:name>", methods=["GET", "POST"])
def steer(name: str) -> str | Response:
    """The form that made a run, to make another."""
    run = bench().run(name)
    if not (run.note and run.data and run.command in ("study", "pulses")):
        abort(404)
    values = entered()
    return _set_up(run.data, values if "edited" in values else run.note.order.form | values, run)


def read(data: Data, values: dict[str, str], model: str = "") -> Reading:
    """Have data read with the options that were entered, for a study or for a ``model``."""
    options = (o for o in bench().command_line.options["study"] if o.name in READING[data.kind])
    typed = {name: value for name, value in values.items() if ":" not in name}
    words = ["preview", data.path, "--kind", data.kind, *option_words(options, typed)]
    words += ["--model", model] if model else []
    file, job = bench().made(words, [data.path, *filter(None, [model])], "preview.json")
    if job:
        return Reading({}, None if job.error else job, job.error)
    preview = msgspec.json.decode(file.read_bytes())
    return Reading(preview, None, preview["fault"])


def unfit_options(kind: str) -> set[str]:
    """The options that are for the other kind of data."""
    of_recordings = {option.name for option in bench().command_line.options["pulses"]}
    return of_recordings | {"by"} if kind == "table" else {*READING["table"], "target", "grades"}


def comparable_file(value: str) -> list[str]:
    """The input that a ``--compare`` names, if any. It must not lie outside the workspace."""
    workspace = bench().workspace
    if not workspace.holds(value):
        abort(400)
    return [value] if value and (workspace.root / value).is_file() else []


def _set_up(data: Data, values: dict[str, str], parent: Run | None) -> str | Response:
    if request.method == "POST":
        is_grid = data.kind == "grid"
        return bench().start(
            wiring_order(data, values) if is_grid else _study_order(data, values, parent)
        )
    reading = read(data, values)
    if data.kind == "grid":
        form = bench().form("wiring", values, reading.fault)
        return page("grid.html", data=data, form=form, reading=reading, **_grid_choices())
    columns = reading.preview.get("columns") or _studied_columns(parent, data)
    by_name = {column["name"]: column for column in columns}
    if data.kind == "table" and columns:  # another sheet has other columns
        stale = {key for key in values if key.startswith("role:") and key[5:] not in by_name}
        values = {key: value for key, value in values.items() if key not in stale}
        if values.get("target") not in by_name:
            values["target"] = reading.preview["target"]
    target = by_name.get(values.get("target", ""))
    sought = values.get("find", "").casefold()
    selected = parent.outcome.selected if parent and parent.outcome else []
    shown = [column for column in columns if sought in column["name"].casefold()]
    if len(shown) > _COLUMNS_SHOWN:
        shown.sort(key=lambda column: column["name"] not in selected)
    shown = shown[:_COLUMNS_SHOWN]
    likely = [column for column in columns if column.get("classes")][-_MOST_TARGETS:]
    offered = {
        column["name"]
        for column in [*shown, *likely, *columns[-_MOST_TARGETS:], *filter(None, [target])]
    }
    return page(
        "study.html",
        data=data,
        run=parent,
        form=bench().form("study", values, reading.fault),
        reading=reading,
        unfit=unfit_options(data.kind),
        n_columns=len(columns),
        shown=shown,
        has_search=len(columns) > _COLUMNS_SHOWN,
        selected=selected,
        targets=[name for name in by_name if name in offered],
        target=target,
        classes=_classes(reading, target, values, parent),
        roles=ROLES,
        methods=METHODS,
        model_titles=_MODEL_TITLES,
        reading_options=READING[data.kind],
    )


def wiring_order(data: Data, values: dict[str, str]) -> Order:
    """The fields ``recognizer`` and ``since`` name runs."""
    words = ["wiring", data.path, *option_words(bench().command_line.options["wiring"], values)]
    inputs = [data.path]
    for option, file in (("recognizer", "recognizer.json"), ("since", "schemes.csv")):
        if values.get(option):
            inputs.append(f"{bench().run(values[option]).name}/{file}")
            words += [f"--{option}", inputs[-1]]
    return Order(words=words, inputs=inputs, data=data.id, page=f"/data/{data.id}", form=values)


def _study_order(data: Data, values: dict[str, str], parent: Run | None) -> Order:
    command = "pulses" if values.pop("do", "") == "pulses" else "study"
    values.pop(f"role:{values.get('target')}", None)
    words = [command, data.path, *option_words(bench().command_line.options[command], values)]
    columns = (key[5:] for key in values if key.startswith("role:") and values[key] == "compare")
    compared = [values.get("compare", "").strip(), *columns]
    inputs = [data.path, *(file for name in compared for file in comparable_file(name))]
    return Order(
        words=words,
        inputs=inputs,
        data=data.id,
        page=request.path,
        form=values,
        parent=parent.name if parent else "",
    )


def _classes(
    reading: Reading, target: dict[str, Any] | None, values: dict[str, str], parent: Run | None
) -> dict[str, int]:
    """The classes that can be weighed. Those of grades are known only from a study."""
    if not values.get("grades"):
        return (target and target.get("classes")) or reading.preview.get("classes", {})
    before = parent.note.order.form if parent and parent.note else {}
    same = all(before.get(name) == values.get(name) for name in ("target", "grades"))
    return parent.outcome.classes if same and parent and parent.outcome else {}


def _studied_columns(run: Run | None, data: Data) -> list[dict[str, Any]]:
    """The measurements of recordings, which only a study knows."""
    if not (run and run.outcome and data.kind == "recordings"):
        return []
    return [
        {
            "name": each["name"],
            "left_out": each["reason"] and {language(): each["reason"]},
            "cells": [],
            "missing": each["missing"],
            "numeric": True,
        }
        for each in read_json(bench().translated(run, make=False)[0] / "study.json", "columns")
        if each["name"] != run.outcome.target
    ]


def _grid_choices() -> dict[str, list[Run]]:
    """The trials of teaching that the user went on with, and the earlier labellings."""
    runs = [run for run in bench().runs.all() if run.state == "done"]
    labelled = [run for run in runs if run.command == "wiring"]
    used = {run.note.order.form.get("recognizer") for run in labelled if run.note}
    return {"taught": [run for run in runs if run.name in used], "earlier": labelled}
