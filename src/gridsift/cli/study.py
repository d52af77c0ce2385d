"""``gridsift study``."""

from pathlib import Path
from typing import Any

import click

from gridsift.cli.console import Console
from gridsift.cli.options import (
    PATH,
    command_line,
    job_options,
    note_table_options,
    out_folder_option,
    overwrite_option,
    table_options,
)
from gridsift.cli.recording_options import recording_options
from gridsift.cli.setting_options import setting_options
from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.study.settings import Settings


@click.command(epilog="Example: gridsift study gases.csv --target fault --max-rules 15")
@click.argument("table", metavar="TABLE|FOLDER", type=PATH)
@setting_options()
@out_folder_option("gridsift-study")
@overwrite_option
@table_options
@recording_options
@job_options
def study(
    table: Path,
    out: Path | None,
    overwrite: bool,
    recording: dict[str, Any],
    console: Console,
    n_jobs: int,
    **options: Any,
) -> None:
    """Find the columns that matter, and a classifier that a person can read.

    TABLE has a row for each case. FOLDER has a sub-folder of recordings for each class.
    """
    from gridsift.files.output import check_destination

    if options["folds"] and options["holdout"]:
        raise InputError("Give --folds or --holdout, not both.")
    check_destination(out, overwrite=overwrite, inputs=[table], folder=True)

    from gridsift.api.intakes import read_intake
    from gridsift.api.study import study_of

    reading = {name: options.pop(name) for name in ("encoding", "sheet", "missing")}
    settings = Settings.checked(**options)
    if table.is_dir():
        note_table_options(console, **reading)
    with console.progress(Text("Reading")) as progress:
        intake = read_intake(table, settings, reading, recording, n_jobs, progress)
    if not (settings.target or intake.target):
        last = intake.frame.columns[-1]
        console.note(
            Text("The target is the last column, '{name}'. Name another with --target.", name=last)
        )
    with console.progress(Text("Studying")) as progress:
        found = study_of(intake, settings, command_line(), console.lang, n_jobs, progress)
    with console.progress(Text("Writing the report")):
        report = found.save(out, overwrite=overwrite) / "report.html"
    console.result(found.summary())
    console.result(Text("\nReport: {path}", path=report))
