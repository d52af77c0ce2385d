"""The web application, and the server that gives it to this computer alone."""

import logging
import secrets
import socket
from pathlib import Path
from typing import Self

import waitress
from flask import Flask
from werkzeug.exceptions import HTTPException

from gridsift.app.bench import Bench, page
from gridsift.app.commands import CommandLine
from gridsift.app.guards import guard
from gridsift.app.jobs import Jobs
from gridsift.app.runs import Runs
from gridsift.app.views import data, grids, home, models, runs, study
from gridsift.app.workspace import MOST_BYTES, Workspace
from gridsift.core.errors import InputError
from gridsift.core.language import Language, Text
from gridsift.files.os_errors import os_reason

_LOOPBACK, _USUAL_PORT = "127.0.0.1", 8722
_MOST_FORM_BYTES = 50 << 20  # that of a rules file
_THREADS = 12  # a browser opens six connections, and a download may wait for its command


def create_app(
    folder: Path, command_line: CommandLine, port: int, token: str, lang: Language = "en"
) -> Flask:
    workspace = Workspace(folder)
    jobs = Jobs(command_line.program, workspace)
    app = Flask(__name__, static_folder=None)
    app.extensions["gridsift"] = Bench(command_line, workspace, jobs, Runs(workspace, jobs), lang)
    app.config.update(
        MAX_CONTENT_LENGTH=_MOST_FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=_MOST_FORM_BYTES,
        MAX_FORM_PARTS=100_000,
    )
    guard(app, port, token)
    for view in (home, data, study, runs, models, grids):
        app.register_blueprint(view.pages)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(OSError, _disk_fault)
    return app


class Server:
    """Listens from the start, so that a browser can be opened before `run`."""

    def __init__(
        self, folder: Path, port: int | None, command_line: CommandLine, lang: Language
    ) -> None:
        listener, token = _listen(port), secrets.token_urlsafe(24)
        port = int(listener.getsockname()[1])
        self.address = f"http://{_LOOPBACK}:{port}/?token={token}"
        try:
            self._app = create_app(folder, command_line, port, token, lang)
        except InputError:
            listener.close()
            raise
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = waitress.create_server(
            self._app,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=max(MOST_BYTES.values()) + 1,
            recv_bytes=1 << 20,
        )

    def run(self) -> None:
        """Serve until Ctrl-C."""
        self._server.run()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._app.extensions["gridsift"].jobs.close()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError:
        if port is None:
            return socket.create_server((_LOOPBACK, 0))
        raise InputError(
            "Port {port} is taken or closed to you. Choose another --port, or leave it out.",
            port=port,
        ) from None


def _refusal(error: HTTPException) -> tuple[str, int]:
    messages = {
        403: Text(
            "Open the address that gridsift app printed in its window. It changes with each start."
        ),
        404: Text("This is not here. Its folder may have been moved or deleted."),
    }
    status = error.code or 500
    other = Text("The workbench could not do this (status {status}).", status=status)
    return page("refusal.html", message=messages.get(status, other), admitted=status != 403), status


def _disk_fault(error: OSError) -> tuple[str, int]:
    message = Text("{sentence}.", sentence=os_reason(error))
    status = 404 if isinstance(error, FileNotFoundError) else 500
    return page("refusal.html", message=message, admitted=True), status
