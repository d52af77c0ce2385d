"""What all pages share: the workbench's parts, the request's language, and filling a template."""

import re
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from flask import abort, current_app, redirect, request, url_for
from werkzeug import Response

from gridsift.app.commands import CommandLine, Said
from gridsift.app.forms import Form
from gridsift.app.jobs import Job, Jobs
from gridsift.app.runs import Order, Run, Runs
from gridsift.app.workspace import MOST_BYTES, Data, Workspace
from gridsift.core.language import LANGUAGES, Language, Text
from gridsift.report.html import new_environment

LANGUAGE_COOKIE = "gridsift-lang"
_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Bench:
    """``lang`` is that of the command; Chinese there is a choice, and overrules the browser."""

    command_line: CommandLine
    workspace: Workspace
    jobs: Jobs
    runs: Runs
    lang: Language

    def run(self, name: str) -> Run:
        return self.runs.find(name) or abort(404)

    def data(self, id: str, *kinds: str) -> Data:
        data = self.workspace.data(id)
        return data if data and data.kind in kinds else abort(404)

    def made(self, words: list[str], inputs: list[str], file: str = "") -> tuple[Path, Job | None]:
        """Where a command's result is kept for the pages, and its job until it is there."""
        place = self._place(words, inputs, file)
        return place / file, self.jobs.need(words, place, file)

    def translated(self, run: Run, make: bool = True) -> tuple[Path, Job | None]:
        """A run's folder in the reader's language, for which the run is repeated.

        Until that is done, or if it cannot be, this is the run's own folder.
        """
        note = run.note
        if not note or note.lang == language() or not run.has("report.html"):
            return run.folder, None
        if note.key != self.workspace.key(note.order.words, note.order.inputs):
            return run.folder, None
        words = [*note.order.words, "--lang", language()]
        place = self._place(words, note.order.inputs)
        job = self.jobs.need(words, place, long=True) if make else None
        if not job and place.exists():
            return place, None
        return run.folder, None if job and job.error else job

    def form(self, command: str, values: dict[str, str], error: Said | None = None) -> Form:
        """A form, with the message of the run that came back to it."""
        failed = self.runs.find(values.get("failed", ""))
        error = (failed.note.error if failed and failed.note else None) or error
        return Form(self.command_line.options[command], values, error)

    def start(self, order: Order) -> Response:
        """Start a run and go to it. One that failed on this form before makes way."""
        failed = self.runs.find(order.form.pop("failed", ""))
        if failed and failed.state == "failed":
            self.runs.forget(failed)
        return see(url_for("runs.run", name=self.runs.start(order, language())))

    def _place(self, words: list[str], inputs: list[str], file: str = "") -> Path:
        return self.workspace.notes / "made" / self.workspace.key([*words, file], inputs)


def bench() -> Bench:
    return current_app.extensions["gridsift"]


def language() -> Language:
    accepted = (tag[:2].lower() for tag, _ in request.accept_languages)
    chosen = request.args.get("lang"), request.cookies.get(LANGUAGE_COOKIE)
    wishes = *chosen, bench().lang == "zh" and "zh", *accepted, "en"
    return next(lang for wish in wishes for lang in LANGUAGES if lang == wish)


def entered() -> dict[str, str]:
    """A form's fields that are not empty. A page's address holds them too, so Back loses none."""
    fields = request.args if request.method == "GET" else request.form
    if any("\0" in name + value for name, value in fields.items()):  # no command can be given it
        abort(400)
    pairs = ([part.replace("\r\n", "\n") for part in pair] for pair in fields.items())
    return {name: value for name, value in pairs if value and name != "token"}


def address(path: str, values: dict[str, str], **more: str) -> str:
    query = urlencode({name: value for name, value in (values | more).items() if value})
    return f"{quote(path)}?{query}" if query else quote(path)


def see(location: str) -> Response:
    return redirect(location, 303)


def page(template: str, /, **values: Any) -> str:
    return environment(language()).get_template(template).render(values)


@cache
def environment(lang: Language) -> jinja2.Environment:
    made = new_environment(lang, _HERE / "templates", _HERE / "static")
    made.globals.update(
        url_for=url_for,
        request=request,
        address=address,
        bench=bench,
        most_bytes=MOST_BYTES,
        language_name=lambda other: Text("English").say(other),
    )
    made.filters.update(
        # The user knows their file by its name, and not by the folder that it was put in.
        said=lambda said: re.sub(r"data[/\\][a-z]+-(\d+|demo)[/\\]", "", said[lang]),
        percent=lambda share: f"{min(share, 0.999) if share < 1 else 1:.1%}",
        when=lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)),
    )
    return made
