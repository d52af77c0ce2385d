"""The preview of data, and the options that depend on its kind."""

from typing import Any, NamedTuple

import msgspec
from flask import abort

from gridsift.app.bench import bench
from gridsift.app.commands import Said
from gridsift.app.forms import option_words
from gridsift.app.jobs import Job
from gridsift.app.workspace import Data
from gridsift.core.language import Text

READING = {
    "table": ("sheet", "encoding", "missing", "nominal"),
    "recordings": ("rate", "channel", "phase-channel", "pattern"),
    "grid": ("encoding",),
    "model": (),
}
"""The options that settle how each kind of data is read, and so change its preview."""

METHODS = {
    "three-ratio": Text("the three-ratio code (DL/T 722)"),
    "duval-triangle-1": Text("Duval's triangle 1"),
}
"""What ``--compare`` knows without a file."""

Column = dict[str, Any]
_MOST_TARGETS = 300  # of each sort, so that a table with thousands of columns has a quick page


class Reading(NamedTuple):
    """A preview as `api.preview` has it, once its ``job`` is done, and what stands in its way."""

    preview: dict[str, Any]
    job: Job | None
    fault: Said | None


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


def offered_targets(columns: list[Column], *more: str) -> dict[str, str]:
    """The choices for ``--target``: the last columns, those that hold classes, and ``more``."""
    likely = [column for column in columns if column["classes"]]
    names = {column["name"] for some in (columns, likely) for column in some[-_MOST_TARGETS:]}
    names.update(more)
    return {column["name"]: column["name"] for column in columns if column["name"] in names}


def unfit_options(kind: str) -> set[str]:
    """The options that are for the other kind of data."""
    of_recordings = {option.name for option in bench().command_line.options["pulses"]}
    return of_recordings | {"by"} if kind == "table" else {*READING["table"], "target", "grades"}


def compared_file(value: str) -> list[str]:
    """The input that a ``--compare`` names, if any. It must not lie outside the workspace."""
    workspace = bench().workspace
    if not workspace.holds(value):
        abort(400)
    return [value] if value and (workspace.root / value).is_file() else []
