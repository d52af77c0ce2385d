"""The options of the commands that scale columns."""

import click

from gridsift.cli.options import options


def _pca_size(_: click.Context, __: click.Parameter, text: str | None) -> int | float | None:
    if text is None:
        return None
    try:
        size = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        size = 0
    if size >= 1 and text.isdecimal():
        return int(size)
    if 0 < size <= 1:
        return size
    raise click.BadParameter(f"'{text}' is neither a count such as 3 nor a share such as 0.95.")


scaling_options = options(
    click.option(
        "--scale",
        type=click.Choice(["standard", "minmax", "robust", "uniform", "normal"]),
        default="standard",
        show_default=True,
        help="How to bring columns to a like size.",
    ),
    click.option(
        "--pca",
        metavar="K|FRACTION",
        callback=_pca_size,
        help="Keep K principal components, or enough for this share of the variance.",
    ),
)
