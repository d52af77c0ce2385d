"""Reading a model's columns from a table that may name them otherwise."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.language import Text, listing, sentences
from gridsift.core.shells import as_typed
from gridsift.files.attrs import attach_units, attached_units
from gridsift.files.names import find_needed, matches
from gridsift.files.table import Table, load_needed, load_table
from gridsift.model.model import Model


def check_mapping(columns: Mapping[str, str], ours: Sequence[str]) -> None:
    """Refuse a name of ``--column OURS=THEIRS`` that stands on the wrong side."""
    for name, theirs in columns.items():
        if matches(ours, theirs) and not matches(ours, name):
            raise InputError(
                "In --column the model's name comes first. Write --column {ours}={theirs}.",
                ours=theirs,
                theirs=name,
            )


def their_name(name: str, columns: Mapping[str, str]) -> str:
    return next((columns[ours] for ours in matches(columns, name)), name)


def load_for(
    model: Model, path: Path, columns: Mapping[str, str], **reading: Any
) -> tuple[Table, pd.DataFrame]:
    """`load_needed` for a model, whose names the columns then have."""
    theirs = _their_names(model, columns)
    pairs = list(zip(theirs, model.columns, strict=True))
    kinds = {name: column.nominal for name, column in pairs}
    units = {name: column.unit for name, column in pairs if column.unit}
    try:
        table, cells = load_needed(path, kinds, units, **reading)
    except InputError:
        names = load_table(path, text=theirs, only=[], **reading).names
        _refuse_lacking(model, theirs, names, str(path))
        raise
    return table, _renamed(cells, model.column_names)


def take_for(model: Model, frame: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """A model's columns of a frame, under its own names."""
    theirs, source = _their_names(model, columns), Text("The table")
    _refuse_lacking(model, theirs, list(frame.columns), source)
    return _renamed(frame[find_needed(list(frame.columns), theirs, source)], model.column_names)


def _their_names(model: Model, columns: Mapping[str, str]) -> list[str]:
    theirs = [their_name(name, columns) for name in model.column_names]
    if twice := sorted({name for name in theirs if theirs.count(name) > 1}):
        raise InputError(
            "{names} would serve as two columns. Check --column.", names=listing(twice)
        )
    return theirs


def _renamed(cells: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    units, renamed = attached_units(cells), cells.set_axis(names, axis=1)
    pairs = zip(cells.columns, names, strict=True)
    attach_units(renamed, {new: units[old] for old, new in pairs if old in units})
    return renamed


def _refuse_lacking(model: Model, theirs: list[str], names: list[str], source: Text | str) -> None:
    lacking = [j for j, name in enumerate(theirs) if not matches(names, name)]
    if not lacking:
        return
    said = {"source": source, "lacking": listing(theirs[j] for j in lacking)}
    if line := model.line_of(lacking[0]):
        fault = Text(
            "{source} has no column {lacking}, which the rules name from line {line}.",
            line=line,
            **said,
        )
        if "-" in theirs[lacking[0]]:
            fault = sentences(fault, Text("A minus sign needs spaces around it."))
    else:
        fault = Text("{source} has no column {lacking}, which training used.", **said)
    raise InputError(
        "{fault} Its columns are {names}.\nIf one has another name there, add --column {option}.",
        fault=fault,
        names=listing(names, 12),
        option=as_typed([f"{model.column_names[lacking[0]]}=NAME"]),
    ) from None
