"""Answering the rows of a table's file with a stored model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text, listing
from gridsift.files.table import Table
from gridsift.model.model import Model
from gridsift.tabular.mapped import check_mapping, load_for


def predict_table(
    model: Model,
    path: Path,
    threshold: float,
    lang: Language,
    columns: Mapping[str, str],
    for_a_sheet: bool = False,
    **reading: Any,
) -> tuple[pd.DataFrame, list[Finding]]:
    """Return the table as it was typed with the answers after it, and what the user should know."""
    check_mapping(columns, model.column_names)
    table, cells = load_for(model, path, columns, **reading)
    answers, findings = model.answer(cells, threshold, lang)
    answers["probability"] = answers["probability"].round(6)

    typed, renamed = table.for_a_sheet() if for_a_sheet else _for_csv(table), {}
    for name in typed.columns.intersection(answers.columns):
        renamed[name] = f"input_{name}"
        while renamed[name] in typed:
            renamed[name] = f"input_{renamed[name]}"
    if renamed:
        message = Text(
            "The answers take the place of {names}, so the table's own is written as {new_names}.",
            names=listing(renamed),
            new_names=listing(renamed.values()),
        )
        findings.append(Finding("renamed", message, tuple(renamed)))
    answered = pd.concat([typed.rename(columns=renamed), answers], axis=1)
    if for_a_sheet and table.row_of_units:
        units = pd.DataFrame([table.row_of_units]).rename(columns=renamed)
        answered = pd.concat([units, answered], ignore_index=True)[answered.columns]
    return answered, [*table.findings, *findings]


def _for_csv(table: Table) -> pd.DataFrame:
    """Programs expect no row of units, so a unit that is not the model's follows each number."""
    typed = table.as_typed()
    converted = {each.columns[0] for each in table.findings if each.kind == "unit_converted"}
    for name in converted & table.row_of_units.keys():
        cells = typed[name]
        typed[name] = cells.mask(cells.str.contains(r"\d$"), cells + f" {table.row_of_units[name]}")
    return typed
