"""``gridsift app``."""

import webbrowser
from pathlib import Path
from threading import Thread

import click

from gridsift.cli.console import Console
from gridsift.cli.options import PATH, console_options
from gridsift.core.language import Text


@click.command(epilog="Example: gridsift app --dir transformers")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The port on this computer.  [default: 8722, or else any that is free]",
)
@click.option(
    "--dir",
    "folder",
    type=PATH,
    default="gridsift-app",
    show_default=True,
    metavar="DIR",
    help="The folder that keeps your data and your runs.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@console_options
def app(port: int | None, folder: Path, no_browser: bool, console: Console) -> None:
    """Open the workbench in a browser: bring data, study it, use the model, review a grid.

    Only this computer can reach it, and only with the address that is printed.
    """
    from gridsift.app.server import Server
    from gridsift.cli.relay import command_line_front

    with Server(folder, port, command_line_front(), console.lang) as server:
        console.result(Text("gridsift is open at {address}", address=server.address))
        console.note(
            Text(
                "Your data and runs are kept in {folder}. Keep this window open; Ctrl-C ends it.",
                folder=folder.resolve(),
            )
        )
        if not no_browser:  # some browsers return only when they are closed
            Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.run()
