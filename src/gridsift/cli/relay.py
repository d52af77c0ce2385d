"""The command line as the workbench runs it: in a child process, which tells its news in JSON.

Besides the user's commands it has two that only the workbench needs.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock, Thread
from typing import Any

import click
import msgspec

from gridsift.app.commands import CommandLine, Event, Option, in_both_languages
from gridsift.cli.console import COMPILING, Console
from gridsift.cli.language import help_of
from gridsift.cli.main import COMMANDS, Commands, main
from gridsift.cli.options import PATH, job_options, table_options
from gridsift.cli.recording_options import recording_options
from gridsift.core.findings import Finding
from gridsift.core.language import Text

_NOT_IN_FORMS = ("overwrite", "jobs", "cluster", "lang", "quiet", "help")
_HEARTBEAT_SECONDS = 0.5


def command_line_front() -> CommandLine:
    """How to start a command, and each command's options but those that name a file."""
    ctx, options = click.Context(main), {}
    for name in COMMANDS:
        command = main.get_command(ctx, name)
        assert command
        options[name] = [
            Option(
                name=each.opts[0].removeprefix("--"),
                help=help_of(each),
                choices=tuple(getattr(each.type, "choices", ())),
                is_flag=each.is_flag,
                multiple=each.multiple,
                nargs=each.nargs,
            )
            for each in command.params
            if isinstance(each, click.Option) and not isinstance(each.type, click.Path)
            if each.name not in _NOT_IN_FORMS
        ]
    # With -P, no file in the folder of a user's data can pass for a module.
    return CommandLine([sys.executable, "-P", "-m", "gridsift.cli.relay"], options)


class Pipe:
    """Takes over standard output, so that no library and no further process writes into it."""

    def __init__(self) -> None:
        self._file, self._lock = os.fdopen(os.dup(1), "wb", buffering=0), Lock()
        os.dup2(2, 1)
        Thread(target=self._end_with_the_workbench, daemon=True).start()

    def send(self, kind: Any, text: Text | str, done: int = 0, total: int = 0) -> None:
        self._write(msgspec.json.encode(Event(kind, in_both_languages(text), done, total)))

    def _write(self, line: bytes) -> None:
        with self._lock:
            unsent = memoryview(line + b"\n")
            while unsent:
                unsent = unsent[self._file.write(unsent) :]

    def _end_with_the_workbench(self) -> None:
        """Once nobody reads the pipe, writing to it fails, on any system."""
        try:
            while True:
                time.sleep(_HEARTBEAT_SECONDS)
                self._write(b"")
        except OSError:
            os._exit(1)


@dataclass(frozen=True, kw_only=True)
class Relay(Console):
    """Says everything in both languages, since the reader may switch."""

    pipe: Pipe

    def result(self, text: Text | str, aside: bool = False) -> None:
        self.pipe.send("result", text)

    def note(self, text: Text | str) -> None:
        self.pipe.send("note", text)

    def error(self, message: Text, see: Text | None = None) -> None:
        self.pipe.send("error", message)

    def compiling(self) -> None:
        self.pipe.send("compiling", COMPILING)

    def findings(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.pipe.send("caution" if finding.serious else "note", finding.message)

    @contextmanager
    def progress(self, doing: Text) -> Iterator[Callable[[int, int], None]]:
        self.pipe.send("progress", doing)
        yield lambda done, total: self.pipe.send("progress", doing, done, total)


@click.command()
@click.argument("path", type=PATH)
@click.option("--kind")
@click.option("--model", "model_file", type=PATH)
@click.option("--nominal", multiple=True)
@click.option("--out", type=PATH)
@table_options
@recording_options
@job_options
def preview(
    path: Path,
    kind: str,
    model_file: Path | None,
    out: Path,
    recording: dict[str, Any],
    console: Console,
    n_jobs: int,
    **reading: Any,
) -> None:
    from gridsift.api.preview import Preview, preview_grid, preview_recordings, preview_table
    from gridsift.model.model import load_model

    model = load_model(model_file) if model_file else None
    with console.progress(Text("Reading")):
        if kind == "model":
            load_model(path)
            found = Preview()
        elif kind == "grid":
            found = preview_grid(path, reading["encoding"])
        elif kind == "recordings":
            found = preview_recordings(path, model, recording)
        else:
            found = preview_table(path, model, **reading)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(msgspec.json.encode(found, enc_hook=in_both_languages))


@click.command()
@click.argument("kind")
@click.option("--out", type=PATH)
@job_options
def sample(kind: str, out: Path, console: Console, n_jobs: int) -> None:
    with console.progress(Text("Simulating the demo's data")):
        from gridsift.api.demo import write_sample

        out.mkdir(parents=True)
        write_sample(kind, out, n_jobs)


class _AllCommands(Commands):
    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return {"preview": preview, "sample": sample}.get(name) or super().get_command(ctx, name)


if __name__ == "__main__":
    commands = _AllCommands(callback=main.callback, context_settings=main.context_settings)
    commands(prog_name="gridsift", obj=partial(Relay, pipe=Pipe()), windows_expand_args=False)
