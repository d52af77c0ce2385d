"""``gridsift wiring``."""

from pathlib import Path

import click

from gridsift.cli.console import Console
from gridsift.cli.grid_options import encoding_option, grids_argument, recognizer_option
from gridsift.cli.options import job_options, out_folder_option, overwrite_option


@click.command(epilog="Example: gridsift wiring model.CIME --out schemes")
@grids_argument
@recognizer_option
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="A less probable answer is unknown.  [default: 0.5]",
)
@click.option(
    "--since",
    type=click.Path(path_type=Path),
    metavar="CSV",
    help="An earlier schemes.csv: list the levels that have changed since.",
)
@out_folder_option("gridsift-wiring")
@overwrite_option
@encoding_option
@job_options
def wiring(
    grids: tuple[Path, ...],
    recognizer: Path | None,
    threshold: float | None,
    since: Path | None,
    out: Path | None,
    overwrite: bool,
    encoding: str | None,
    console: Console,
    n_jobs: int,
) -> None:
    """Name the busbar scheme of each voltage level in a grid model.

    GRID is a CIM/E, CGMES or XIIDM file, a folder or an archive. Several form one model.
    """
    from gridsift.files.output import check_destination, new_folder

    inputs = [*grids, *filter(None, [recognizer, since])]
    check_destination(out, overwrite=overwrite, inputs=inputs, folder=True)

    from gridsift.api.wiring import Wiring, earlier_schemes, open_recognizer
    from gridsift.core.language import Text
    from gridsift.grid.readers import read_grid
    from gridsift.grid.recognizer import DEFAULT_THRESHOLD

    opened = open_recognizer(recognizer)
    with console.progress(Text("Reading")):
        grid = read_grid(grids, encoding=encoding)
    earlier = earlier_schemes(since, grid, opened) if since else None
    source = ", ".join(path.resolve().name for path in grids)
    threshold = DEFAULT_THRESHOLD if threshold is None else threshold
    found = Wiring(grid, opened, source, threshold, console.lang, earlier, n_jobs)
    with console.progress(Text("Naming the schemes")):
        findings, summary = found.findings, found.summary()
    console.findings(findings)
    with (
        console.progress(Text("Writing the report")),
        new_folder(out, "gridsift-wiring", overwrite=overwrite, inputs=inputs) as folder,
    ):
        found.write(folder.staging)
    table, report = folder.path / "schemes.csv", folder.path / "report.html"
    console.result(summary)
    console.result(Text("\nSchemes: {table}\nReport: {report}", table=table, report=report))
