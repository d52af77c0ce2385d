"""The ``gridsift`` command. Its subcommands import what is heavy only when they run."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from gridsift import __version__
from gridsift.cli.errors import reporting_errors
from gridsift.cli.language import choose_language, help_option, help_page, lang_option

COMMANDS = (
    "app",
    "demo",
    "study",
    "evaluate",
    "predict",
    "rules",
    "describe",
    "transform",
    "pulses",
    "ledger",
    "wiring",
    "learn",
)


class Commands(click.Group):
    """Finds each command in the module of its name, and ends a mistake with a short message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"gridsift.cli.{name}"), name)
        command.allow_extra_args = True  # `console_options` refuses them, in the user's language
        return command

    def get_help(self, ctx: click.Context) -> str:
        return help_page(ctx)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack some characters
        ctx.meta["words"] = list(args)  # a report says how to repeat its command
        choose_language(ctx, args)
        with reporting_errors(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reporting_errors(ctx):
            return super().invoke(ctx)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": [], "max_content_width": 100},
    epilog="Example: gridsift study gases.csv --target fault",
)
@click.version_option(__version__, prog_name="gridsift", help="Show the version and exit.")
@lang_option(expose_value=False)
@help_option
def main() -> None:
    """Find which measurements matter, and get a classifier that a person can read."""
    _tune_process()


def _tune_process() -> None:
    """Settings of the whole process, which a command may change but a library may not."""
    gc.set_threshold(100_000)  # at the default, loading the libraries sets off many full sweeps
    atexit.register(gc.freeze)  # the last sweeps would only free what the exit frees anyway
    sys.setswitchinterval(0.0002)  # a thread that leaves a kernel need not wait 5 ms to go on
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the jobs are ours; its idle threads spin
