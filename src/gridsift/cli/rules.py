"""``gridsift rules``."""

import sys
from pathlib import Path

import click

from gridsift.cli.console import Console
from gridsift.cli.options import PATH, console_options, out_file_option, overwrite_option
from gridsift.core.errors import InputError


@click.command(epilog="Example: gridsift rules gridsift-study/model.json --format sql")
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "csv", "python", "sql", "sql-case", "c", "excel"]),
    help="Rules to read, or a program or a workbook that applies them. sql-case has no subquery.  "
    "[default: text, or excel for an --out in .xlsx]",
)
@out_file_option
@overwrite_option
@console_options
def rules(
    model_file: Path, form: str | None, out: Path | None, overwrite: bool, console: Console
) -> None:
    """Print the IF-THEN rules of a list, a tree or a recognizer.

    A program gives no answer (None or NULL) where the answer depends on a missing or new value.
    MODEL may be a rules file, or one of the examples three-ratio and duval-triangle-1.
    """
    from gridsift.files.csv_output import save_csv
    from gridsift.files.output import new_file
    from gridsift.model.exports import PROGRAMS
    from gridsift.model.model import load_model
    from gridsift.model.rules_file import EXAMPLES, is_rules_file, model_path
    from gridsift.model.stored import stored_kind

    workbook = out if out and out.suffix.lower() == ".xlsx" else None
    form, model_file = form or ("excel" if workbook else "text"), model_path(model_file)
    if (form == "excel") != bool(workbook):
        raise InputError("A workbook needs both --format excel and an --out that ends in .xlsx.")
    if not is_rules_file(model_file) and stored_kind(model_file) == "gridsift recognizer":
        from gridsift.grid.recognizer import WiringRecognizer

        model = WiringRecognizer.load(model_file).rule_model(console.lang)
    else:
        model = load_model(model_file)
    base = model.rules(console.lang)
    text = PROGRAMS[form](base) if form in PROGRAMS else f"{base}\n"
    if form == "text" and model_file.parent == EXAMPLES:  # with the remarks that explain it
        text = model_file.read_text(encoding="utf-8")

    if workbook:
        from gridsift.report.rule_workbook import write_rule_workbook

        with new_file(workbook, overwrite=overwrite, inputs=[model_file]) as file:
            write_rule_workbook(base, file, console.lang)
    elif form == "csv":
        save_csv(base.to_frame().round(6), out, overwrite=overwrite, inputs=[model_file])
    elif out:
        with new_file(out, overwrite=overwrite, inputs=[model_file]) as file:
            file.write_bytes(text.encode())
    elif form in PROGRAMS and not sys.stdout.isatty():
        click.echo(text.encode(), nl=False)  # source code is UTF-8, whatever the console's encoding
    else:
        console.result(text.removesuffix("\n"))
