"""Labelling a grid, reviewing its doubtful levels, trying what they would teach, and teaching."""

import re
from pathlib import Path
from threading import Lock

import msgspec
from flask import Blueprint, abort, request
from werkzeug import Response

from gridsift.app.bench import address, bench, entered, language, page, see
from gridsift.app.forms import option_words
from gridsift.app.levels import Level, Levels, labels_workbook, read_levels
from gridsift.app.reading import read
from gridsift.app.runs import Order, Run
from gridsift.app.workspace import Data
from gridsift.grid.schemes import UNKNOWN, scheme_name

pages = Blueprint("grids", __name__)

_LISTED = 50  # at a time
_DECIDING = Lock()


def set_up(data: Data, values: dict[str, str]) -> str | Response:
    if request.method == "POST":
        return bench().start(_wiring_order(data, values))
    reading = read(data, values)
    runs = [run for run in bench().runs.all() if run.state == "done"]
    earlier = [run for run in runs if run.command == "wiring"]
    # A trial has been taught once a grid was labelled with it.
    used = {run.note.order.form.get("recognizer") for run in earlier if run.note}
    return page(
        "grid.html",
        data=data,
        form=bench().form("wiring", values, reading.fault),
        reading=reading,
        taught=[run for run in runs if run.name in used],
        earlier=earlier,
    )


@pages.route("/review/<path:name>", methods=["GET", "POST"])
def review(name: str) -> str | Response:
    (run, data, _), values = _labelling(name), request.args.to_dict() | entered()
    folder, job = bench().translated(run)
    levels = read_levels(folder / "report.html")
    decisions = _decisions(data)
    show = values.get("show") or (
        "doubtful" if any(level.doubtful for level in levels.all) else "all"
    )
    view = {"show": show, "find": values.get("find", "")}
    listed = _listed(levels, decisions, show, view["find"])
    level = levels.by_id.get(values.get("level", ""))
    if request.method == "POST" and level:
        scheme = values.get("own", "").strip() or values.get("scheme", "")
        if values.get("do") == "undo" or scheme:
            _decide(data, level.id, None if values.get("do") == "undo" else scheme)
        if scheme and values.get("do") != "undo":
            later = listed[listed.index(level) + 1 :] if level in listed else []
            level = next((each for each in later if each.id not in decisions), level)
        return see(address(request.path, view, level=level.id))

    level = level or next(
        (each for each in listed if each.id not in decisions), next(iter(listed), None)
    )
    place = listed.index(level) if level in listed else 0
    start = place - place % _LISTED
    return page(
        "review.html",
        run=run,
        job=job,
        form=bench().form("learn", values),
        view=view,
        listed=listed,
        start=start,
        end=start + _LISTED,
        place=place,
        level=level,
        figure=levels.figure(level) if level else None,
        decisions=decisions,
        schemes=[s for s in dict.fromkeys([*levels.schemes, *decisions.values()]) if s != UNKNOWN],
        scheme_name=scheme_name,
    )


@pages.post("/try/<path:name>")
def try_teaching(name: str) -> Response:
    """Learn the decisions into a recogniser that nothing uses yet."""
    (_, data, before), values = _labelling(name), entered()
    labels = bench().workspace.keep_file("labels", "labels.xlsx", labels_workbook(_decisions(data)))
    words, inputs = ["learn", data.path, "--labels", labels.path], [data.path, labels.path]
    if "recognizer" in before:
        inputs.append(f"{before['recognizer']}/recognizer.json")
        words += ["--recognizer", inputs[-1]]
    given = {"widen": values.get("widen", ""), "grid-encoding": before.get("encoding", "")}
    words += option_words(bench().command_line.options["learn"], given)
    return bench().start(
        Order(
            words=words,
            inputs=inputs,
            data=data.id,
            page=f"/review/{name}",
            form=values,
            parent=name,
        )
    )


@pages.route("/teach/<path:name>", methods=["GET", "POST"])
def teaching(name: str) -> str | Response:
    """What a trial changed. To teach is to label the grid again with the trial's recogniser."""
    trial = bench().run(name)
    if not (trial.note and trial.has("recognizer.json")):
        abort(404)
    run, data, before = _labelling(trial.note.order.parent)
    if request.method == "GET":
        said = next(event.text for event in trial.note.said if event.kind == "result")
        changes = _with_levels(said[language()], read_levels(run.folder / "report.html"))
        return page("teaching.html", run=run, trial=trial, changes=changes)
    form = before | {"recognizer": trial.name, "since": run.name}
    return bench().start(_wiring_order(data, form))


def _wiring_order(data: Data, values: dict[str, str]) -> Order:
    """The fields ``recognizer`` and ``since`` name runs."""
    words = ["wiring", data.path, *option_words(bench().command_line.options["wiring"], values)]
    inputs = [data.path]
    for option, file in (("recognizer", "recognizer.json"), ("since", "schemes.csv")):
        if values.get(option):
            inputs.append(f"{bench().run(values[option]).name}/{file}")
            words += [f"--{option}", inputs[-1]]
    return Order(words=words, inputs=inputs, data=data.id, page=f"/data/{data.id}", form=values)


def _labelling(name: str) -> tuple[Run, Data, dict[str, str]]:
    """A finished run of ``wiring``, its grid, and what was entered for it."""
    run = bench().run(name)
    if not (run.command == "wiring" and run.note and run.data and run.state == "done"):
        abort(404)
    return run, run.data, run.note.order.form


def _with_levels(said: str, levels: Levels) -> list[tuple[Level | None, str]]:
    """The lines of ``learn``, each with the level whose id begins it. Ids alone say little."""
    found = ((re.fullmatch(r" +(.+?)(: |：)(.*)", line), line) for line in said.split("\n"))
    return [
        (levels.by_id[m[1]], m[3]) if m and m[1] in levels.by_id else (None, line)
        for m, line in found
    ]


def _listed(levels: Levels, decisions: dict[str, str], show: str, sought: str) -> list[Level]:
    def is_found(level: Level) -> bool:
        name = scheme_name(level.scheme).say(language())
        text = f"{level.station} {level.id} {level.kv or 0:g}kV {level.scheme} {name}".casefold()
        return all(word in text for word in sought.casefold().split())

    if sought:  # a search is for any level
        return list(filter(is_found, levels.all))
    if show == "decided":
        return [level for level in levels.all if level.id in decisions]
    return [level for level in levels.all if show == "all" or level.doubtful]


def _note(grid: Data) -> Path:
    """Decisions belong to the grid, so they outlast teaching and labelling it again."""
    return bench().workspace.notes / "reviews" / f"{grid.id}.json"


def _decisions(grid: Data) -> dict[str, str]:
    with _DECIDING:
        return _read(grid)


def _decide(grid: Data, level: str, scheme: str | None) -> None:
    """One level at a time, so that two tabs lose nothing of each other's."""
    with _DECIDING:
        decisions = _read(grid) | {level: scheme}
        bench().workspace.write_note(_note(grid), {k: v for k, v in decisions.items() if v})


def _read(grid: Data) -> dict[str, str]:
    file = _note(grid)
    return msgspec.json.decode(file.read_bytes(), type=dict[str, str]) if file.exists() else {}
