"""``gridsift predict``."""

from pathlib import Path
from typing import Any

import click

from gridsift.cli.console import Console
from gridsift.cli.options import long_job, out_file_option, overwrite_option, table_options
from gridsift.cli.recording_options import recording_options


@click.command(epilog="Example: gridsift predict gridsift-study/model.json new.csv --threshold 0.8")
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument(
    "paths", metavar="TABLE|RECORDING...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Withhold an answer that is less probable than this.",
)
@out_file_option
@overwrite_option
@table_options
@recording_options
@long_job
def predict(
    model_file: Path,
    paths: tuple[Path, ...],
    threshold: float,
    out: Path | None,
    overwrite: bool,
    recording: dict[str, Any],
    console: Console,
    n_jobs: int,
    **reading: Any,
) -> None:
    """Give the class of each row of a table, or of each pulse and each recording."""
    import pandas as pd

    from gridsift.api.prediction import predict_table
    from gridsift.files.csv_output import write_csv
    from gridsift.files.output import check_destination, new_file
    from gridsift.model.model import load_model

    inputs = [model_file, *paths]
    check_destination(out, overwrite=overwrite, inputs=inputs, folder=False)
    model = load_model(model_file)
    parts = []
    for path in paths:
        answers, findings = predict_table(model, path, threshold, console.lang, **reading)
        console.findings(findings)
        parts.append(answers)
    answers = pd.concat(parts)
    if out is None:
        write_csv(answers, None)
    else:
        with new_file(out, overwrite=overwrite, inputs=inputs) as file:
            write_csv(answers, file)
