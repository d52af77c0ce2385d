"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from gridsift.cli.console import Console, console_of
from gridsift.cli.errors import BadValue
from gridsift.cli.execution import execution
from gridsift.cli.language import Command, TextOption, help_option, lang_option
from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.core.shells import as_typed

PATH = click.Path(path_type=Path)
_WITHOUT_EFFECT = ("--out", "--jobs", "--cluster")


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Join several options into one decorator, in the order of the help text."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def pairs(_: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """Read a repeated ``NAME=VALUE``. The name may itself hold the sign, as ``>=85`` does."""
    found = {}
    for text in texts:
        name, _sign, value = text.replace("＝", "=").rpartition("=")
        if not name.strip() or not value.strip():
            form = getattr(option, "metavar", "")
            raise BadValue(Text("'{text}' is not of the form {form}.", text=text, form=form))
        found[name.strip()] = value.strip()
    return found


column_option = click.option(
    "--column",
    "columns",
    metavar="OURS=THEIRS",
    multiple=True,
    callback=pairs,
    help="The table's name for one of the model's columns.",
)
table_options = options(
    click.option("--encoding", metavar="NAME", help="The table's encoding, such as gbk."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet to read."),
    click.option("--missing", metavar="WORD", multiple=True, help="A word for a missing value."),
)
nominal_option = click.option(
    "--nominal", metavar="COL", multiple=True, help="Read this column as labels."
)
out_file_option = click.option(
    "--out", type=PATH, metavar="FILE", help="The file to write.  [default: standard output]"
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace gridsift's own earlier results in --out."
)


def note_table_options(console: Console, **options: Any) -> None:
    """Name those of a table's options that were given with recordings."""
    if given := [f"--{name}" for name, value in options.items() if value]:
        message = Text(
            "These options are for a table, and do nothing to recordings: {options}.",
            options=listing(given, quoted=False),
        )
        console.findings([Finding("table_options", message, serious=True)])


def out_folder_option(default_name: str) -> Callable[[Command], Command]:
    return click.option(
        "--out",
        type=PATH,
        metavar="DIR",
        cls=TextOption,
        help=Text("The folder for the results.  [default: a new {name}]", name=default_name),
    )


def console_options(command: Command) -> Command:
    """Add ``--lang``, ``--quiet`` and ``--help``; the command gets a ``console``."""

    @lang_option(envvar="GRIDSIFT_LANG", show_envvar=True, expose_value=False)
    @click.option("--quiet", is_flag=True, help="Show no progress and no notes.")
    @help_option
    @wraps(command)
    def run(quiet: bool, **arguments: Any) -> None:
        ctx = click.get_current_context()
        if ctx.args:
            raise InputError(
                "There are too many arguments: {words}.\nSee '{command} --help'.",
                words=listing(ctx.args),
                command=ctx.command_path,
            )
        command(console=console_of(ctx, quiet), **arguments)

    return run


def job_options(command: Command) -> Command:
    """Add the options of a long command; it gets a ``console`` and ``n_jobs``."""

    @click.option(
        "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]"
    )
    @click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to send the work to.")
    @console_options
    @wraps(command)
    def run(jobs: int | None, cluster: str | None, console: Console, **arguments: Any) -> None:
        with execution(cluster, console):
            command(console=console, n_jobs=-1 if cluster else jobs or -1, **arguments)

    return run


def command_line() -> str:
    """The running command as it would be typed again, less the options that change no result."""
    words, typed = ["gridsift"], iter(click.get_current_context().meta["words"])
    for word in typed:
        if word in _WITHOUT_EFFECT:
            next(typed, None)
        elif word.partition("=")[0] not in (*_WITHOUT_EFFECT, "--overwrite", "--quiet"):
            words.append(word)
    return as_typed(words)
