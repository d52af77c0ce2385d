"""Bringing data: a user's own, or the demo's."""

import re
import shutil

from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from gridsift.app.bench import bench, entered, language, page, see
from gridsift.app.views import grids, study
from gridsift.app.workspace import MOST_BYTES, check_size
from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.files.os_errors import os_reason

pages = Blueprint("data", __name__)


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


@pages.post("/delete/<id>")
def delete(id: str) -> Response:
    if data := bench().workspace.data(id):
        bench().runs.delete_data(data)
    return see("/")


@pages.route("/data/<id>", methods=["GET", "POST"])
def setup(id: str) -> str | Response:
    """Each kind of data has its own first step."""
    data = bench().data(id, *MOST_BYTES)
    if data.kind == "model":
        return see(url_for("models.use", name=f"data/{id}"))
    return grids.set_up(data, entered()) if data.kind == "grid" else study.set_up(data, entered())
