"""``gridsift evaluate``."""

from pathlib import Path
from typing import Any

import click

from gridsift.cli.console import Console
from gridsift.cli.options import (
    PATH,
    column_option,
    command_line,
    job_options,
    note_table_options,
    out_folder_option,
    overwrite_option,
    table_options,
)
from gridsift.cli.recording_options import recording_options
from gridsift.cli.setting_options import setting_options
from gridsift.core.language import Text


@click.command(
    epilog="Example: gridsift evaluate gridsift-study/model.json new.csv --compare three-ratio"
)
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.argument("table", metavar="TABLE|FOLDER", type=PATH)
@click.option("--target", metavar="COL", help="The column of classes; by default the model's.")
@setting_options("grades", "compare")
@column_option
@out_folder_option("gridsift-evaluation")
@overwrite_option
@table_options
@recording_options
@job_options
def evaluate(
    model_file: Path,
    table: Path,
    target: str | None,
    grades: list[float] | None,
    compare: tuple[str, ...],
    columns: dict[str, str],
    out: Path | None,
    overwrite: bool,
    recording: dict[str, Any],
    console: Console,
    n_jobs: int,
    **reading: Any,
) -> None:
    """Check whether a model still holds on rows whose classes are known, rule by rule.

    MODEL is a model.json or a rules file. FOLDER has a sub-folder of recordings for each class.
    """
    from gridsift.files.output import check_destination

    check_destination(out, overwrite=overwrite, inputs=[model_file, table], folder=True)

    from gridsift.api.evaluation import evaluation_of
    from gridsift.tabular.cases import Request

    if table.is_dir():
        note_table_options(console, target=target, **reading)
    request, command = Request(target, compare, columns, grades), command_line()
    with console.progress(Text("Reading")) as progress:
        found = evaluation_of(
            model_file, table, request, reading, recording, command, console.lang, n_jobs, progress
        )
    folder = found.save(out, overwrite=overwrite)
    console.result(found.summary())
    console.result(Text("\nReport: {path}", path=folder / "report.html"))
    if found.counted:
        console.result(Text("The rules with their counts: {path}", path=folder / "model.json"))
