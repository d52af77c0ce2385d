"""``gridsift predict``."""

from pathlib import Path
from typing import Any

import click

from gridsift.cli.console import Console
from gridsift.cli.options import (
    PATH,
    column_option,
    job_options,
    note_table_options,
    out_file_option,
    overwrite_option,
    table_options,
)
from gridsift.cli.recording_options import recording_options
from gridsift.core.errors import InputError
from gridsift.core.language import Text


@click.command(epilog="Example: gridsift predict gridsift-study/model.json new.csv --threshold 0.8")
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.argument("paths", metavar="TABLE|RECORDING...", nargs=-1, required=True, type=PATH)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Withhold an answer that is less probable than this.",
)
@column_option
@out_file_option
@overwrite_option
@table_options
@recording_options
@job_options
def predict(
    model_file: Path,
    paths: tuple[Path, ...],
    threshold: float,
    columns: dict[str, str],
    out: Path | None,
    overwrite: bool,
    recording: dict[str, Any],
    console: Console,
    n_jobs: int,
    **reading: Any,
) -> None:
    """Give the class of each row of a table, or of each pulse and each recording.

    MODEL is a model.json or a rules file. An --out that ends in .xlsx is written as a workbook.
    """
    from gridsift.discharge.readers.formats import is_recording
    from gridsift.files.csv_output import save_csv
    from gridsift.files.output import check_destination
    from gridsift.model.model import load_model
    from gridsift.tabular.prediction import predict_table

    inputs = [model_file, *paths]
    check_destination(out, overwrite=overwrite, inputs=inputs, folder=False)
    model = load_model(model_file)
    verdicts, beside = None, None
    is_workbook = out is not None and out.suffix.lower() == ".xlsx"
    if recording or any(is_recording(path, model) for path in paths):
        from gridsift.discharge.diagnosis import diagnose  # tables do without its compiled parts

        if out and not is_workbook:
            beside = out.with_name(f"{out.stem}-verdicts{out.suffix}")
            check_destination(beside, overwrite=overwrite, inputs=inputs, folder=False)
        note_table_options(console, column=columns, **reading)
        with console.progress(Text("Reading")) as progress:
            found = diagnose(model, paths, recording, threshold, n_jobs, progress, console.lang)
        answers, findings, verdicts = found.answers, found.findings, found.summary()
    elif len(paths) == 1:
        answers, findings = predict_table(
            model, paths[0], threshold, console.lang, columns, is_workbook, **reading
        )
    else:
        raise InputError("Give one table, or any number of recordings.")

    console.findings(findings)
    if out and is_workbook:
        from gridsift.report.workbook import save_frames

        sheets = {Text("Answers").say(console.lang): answers}
        sheets |= {Text("By recording").say(console.lang): found.verdicts} if verdicts else {}
        save_frames(sheets, out, overwrite=overwrite, inputs=inputs)
    else:
        if beside:
            first = ["recording", "verdict", "probability", "note"]
            table = found.verdicts[first].join(found.verdicts.drop(columns=first)).round(6)
            save_csv(table, beside, overwrite=overwrite, inputs=inputs)
        save_csv(answers, out, overwrite=overwrite, inputs=inputs)
    if verdicts:  # they are a result, but must not run into a table on standard output
        console.result(verdicts, aside=out is None)
