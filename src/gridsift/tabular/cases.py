"""The labelled rows of a table, from its file or from memory, as an evaluation takes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.files.attrs import attached_findings
from gridsift.files.names import find_column, matches
from gridsift.files.table import load_needed
from gridsift.model.model import Model
from gridsift.study.comparison import answers_of, find_method
from gridsift.study.dependence.names import filled_down
from gridsift.study.evaluation import Cases, seen_by_compared
from gridsift.study.grades import graded, graded_verdicts
from gridsift.study.intake import Intake
from gridsift.tabular.mapped import check_mapping, load_for, take_for, their_name


@dataclass(frozen=True)
class Request:
    """What the user says of the table. ``columns`` has its names for the models' own."""

    target: str | None = None
    compare: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    grades: Sequence[float] | None = None


@dataclass(frozen=True)
class _Roles:
    target: str
    group: str | None
    methods: dict[str, str | Model]
    findings: list[Finding]


def frame_cases(model: Model, frame: pd.DataFrame, request: Request, source: Text) -> Cases:
    findings, frame = attached_findings(frame), frame.rename(columns=str)
    roles = _roles(model, list(frame.columns), request, source)
    inputs = {
        name: take_for(method, frame, request.columns)
        for name, method in roles.methods.items()
        if isinstance(method, Model)
    }
    cells = take_for(model, frame, request.columns)
    return _cases(model, roles, source, cells, frame, inputs, findings, Intake(frame).sha256)


def file_cases(model: Model, path: Path, request: Request, **reading: Any) -> Cases:
    """Each model gets the columns as its own training had them, so each reads the cells."""
    table, cells = load_for(model, path, request.columns, **reading)
    source, reading = Text.verbatim(str(path)), reading | {"earlier": table}
    roles = _roles(model, table.names, request, source)
    labels = [each for each in (roles.group, *roles.methods.values()) if isinstance(each, str)]
    kinds = dict.fromkeys(labels, True) | {roles.target: not model.grades}
    labelled, others = load_needed(path, kinds, **reading)
    inputs = {
        name: load_for(method, path, request.columns, **reading)[1].set_axis(table.lines)
        for name, method in roles.methods.items()
        if isinstance(method, Model)
    }
    cells, others = cells.set_axis(table.lines), others.set_axis(labelled.lines)
    findings = list(dict.fromkeys([*table.findings, *labelled.findings]))
    return _cases(model, roles, source, cells, others, inputs, findings, table.sha256)


def _roles(model: Model, names: list[str], request: Request, source: Text) -> _Roles:
    check_mapping(request.columns, model.column_names)
    wanted, findings = request.target or their_name(model.target, request.columns), []
    if not request.target and not matches(names, wanted):
        answered = {"prediction", "probability"} <= set(names[1:])  # the table is from predict
        wanted = names[names.index("prediction") - 1 if answered else -1]
        note = Text(
            "The target is the last column, '{name}'. Name another with --target.", name=wanted
        )
        findings.append(Finding("default_target", note, (wanted,)))
    group = model.promise.group if model.promise else None
    groups = matches(names, their_name(group or "recording", request.columns))
    methods = {name: find_method(name, names, source) for name in request.compare}
    return _Roles(find_column(names, wanted, source), next(iter(groups), None), methods, findings)


def _cases(
    model: Model,
    roles: _Roles,
    source: Text,
    cells: pd.DataFrame,
    others: pd.DataFrame,
    inputs: dict[str, pd.DataFrame],
    findings: list[Finding],
    sha256: str,
) -> Cases:
    labels = others[roles.target]
    for name, method in roles.methods.items():
        if isinstance(method, Model):
            findings = [*findings, *seen_by_compared(name, method, inputs[name])]
    return Cases(
        source=source,
        cells=cells,
        labels=graded(labels, model.grades, source) if model.grades else labels,
        verdicts={
            name: answers_of(method, inputs[name])
            if isinstance(method, Model)
            else graded_verdicts(others[method], model.grades or ())
            for name, method in roles.methods.items()
        },
        groups=filled_down(others[roles.group]) if roles.group else None,
        findings=[*roles.findings, *findings],
        sha256=sha256,
    )
