"""``gridsift learn``."""

from pathlib import Path
from typing import Any

import click

from gridsift.cli.console import Console
from gridsift.cli.grid_options import grids_argument, recognizer_option
from gridsift.cli.options import PATH, job_options, overwrite_option, table_options
from gridsift.core.language import Text


@click.command(epilog="Example: gridsift learn model.CIME --labels schemes.csv --out ours.json")
@grids_argument
@click.option(
    "--labels",
    type=PATH,
    required=True,
    metavar="CSV",
    help="A schemes.csv that you corrected, or any table with level_id and scheme.",
)
@recognizer_option
@click.option(
    "--widen", is_flag=True, help="Also rename the named levels of each correction's kind."
)
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The new recogniser.")
@overwrite_option
@table_options
@click.option("--grid-encoding", metavar="NAME", help="A CIM/E file's encoding, such as gbk.")
@job_options
def learn(
    grids: tuple[Path, ...],
    labels: Path,
    recognizer: Path | None,
    out: Path,
    widen: bool,
    overwrite: bool,
    grid_encoding: str | None,
    console: Console,
    n_jobs: int,
    **reading: Any,
) -> None:
    """Teach the recogniser your corrections, and schemes of your own.

    It learns the rows that differ from its own answer or are marked in a column 'confirmed', and
    never 'unknown'. A correction changes its level, those wired exactly like it, and unknown levels
    of its kind.
    """
    from gridsift.files.output import check_destination, new_file

    inputs = [*grids, labels, *filter(None, [recognizer])]
    check_destination(out, overwrite=overwrite, inputs=inputs, folder=False)

    from gridsift.api.wiring import changed_answers, label_table, open_recognizer
    from gridsift.grid.readers import read_grid

    old = open_recognizer(recognizer)
    with console.progress(Text("Reading")):
        grid = read_grid(grids, encoding=grid_encoding)
    console.findings([*old.findings, *grid.findings])
    table, findings = label_table(labels, **reading)
    with console.progress(Text("Learning the corrections")):
        new = old.learn(grid, table, widen=widen, source=str(labels), n_jobs=n_jobs)
        widened = None if widen else old.learn(grid, table, widen=True, source=str(labels))
    with new_file(out, overwrite=overwrite, inputs=inputs) as file:
        file.write_bytes(new.to_json())
    console.findings([*findings, *new.findings])
    console.result(changed_answers(grid, old, new, widened, n_jobs))
    console.result(Text("\nUse it with: --recognizer {path}", path=out))
