"""``gridsift study``."""

from pathlib import Path
from typing import Any

import click

from gridsift.cli.console import Console
from gridsift.cli.options import (
    command_line,
    long_job,
    out_folder_option,
    overwrite_option,
    table_options,
)
from gridsift.cli.recording_options import recording_options
from gridsift.cli.scaling_options import scaling_options

_MODELS = ["tree", "c45", "multivariate", "discretized", "logistic", "forest", "network"]
_COUNT = click.IntRange(min=1)


@click.command(epilog="Example: gridsift study gases.csv --target fault --max-rules 15")
@click.argument("table", metavar="TABLE|FOLDER", type=click.Path(path_type=Path))
@click.option("--target", metavar="COL", help="The column of classes.  [default: the last]")
@click.option("--group", metavar="COL", help="Rows with the same value here stay in one fold.")
@click.option("--ignore", metavar="COL", multiple=True, help="Leave this column out.")
@click.option("--use", metavar="COL", multiple=True, help="Keep this column despite screening.")
@click.option("--pin", metavar="COL", multiple=True, help="Force this column into the selection.")
@click.option("--nominal", metavar="COL", multiple=True, help="Read this column as labels.")
@click.option(
    "--model", type=click.Choice(_MODELS), help="The model to keep.  [default: the best tree]"
)
@click.option("--max-columns", type=_COUNT, metavar="N", help="Select at most N columns.")
@click.option("--max-rules", type=_COUNT, metavar="N", help="Give a tree at most N rules.")
@click.option("--balance", is_flag=True, help="Weigh all classes alike.")
@scaling_options
@click.option(
    "--confidence",
    type=click.FloatRange(0, 0.5, min_open=True),
    metavar="C",
    help="C4.5's pruning confidence; lower prunes harder.  [default: 0.25]",
)
@click.option("--folds", type=click.IntRange(2, 100), metavar="K", help="Folds.  [default: 5]")
@click.option(
    "--holdout",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="Test once on this share of the rows, in place of folds.",
)
@click.option("--trees", type=_COUNT, metavar="N", help="Trees in a forest.  [default: 500]")
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="The seed.  [default: 0]")
@out_folder_option("gridsift-study")
@overwrite_option
@table_options
@recording_options
@long_job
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
        raise click.UsageError("Give --folds or --holdout, not both.")
    check_destination(out, overwrite=overwrite, inputs=[table], folder=True)

    from gridsift.api.sources import from_path
    from gridsift.api.study import study_origin
    from gridsift.common.messages import Text
    from gridsift.study.settings import Settings

    reading = {name: options.pop(name) for name in ("encoding", "sheet", "missing")}
    settings = Settings.checked(**options)
    with console.progress(Text("Reading", "正在读取")) as progress:
        origin = from_path(table, settings, reading, recording, n_jobs, progress)
    if not (settings.target or origin.target):
        last = origin.source.frame.columns[-1]
        console.note(
            Text(
                f"The target is the last column, '{last}'. Name another with --target.",
                f"以最后一列“{last}”为类别列；可用 --target 另行指定。",
            )
        )
    with console.progress(Text("Studying", "正在分析")) as progress:
        found = study_origin(origin, settings, command_line(), console.lang, n_jobs, progress)
    report = found.save(out, overwrite=overwrite) / "report.html"
    console.result(found.summary())
    console.result(Text(f"\nReport: {report}", f"\n报告：{report}"))
