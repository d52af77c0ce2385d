"""Arguments and options of the commands that read grid models."""

from pathlib import Path

import click

grids_argument = click.argument(
    "grids", metavar="GRID...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="A CIM/E file's encoding, such as gbk."
)
recognizer_option = click.option(
    "--recognizer",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A recogniser that 'gridsift learn' wrote.  [default: the built-in one]",
)
