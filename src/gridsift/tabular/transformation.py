"""Scaling and PCA, fitted on one table's file and applied to it or to another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.core.types import Floats
from gridsift.data.columns import Column, encode, learn_columns, units_of
from gridsift.data.pca import Components, fit_pca
from gridsift.data.scaling import fit_scaler
from gridsift.data.scaling_methods import ScalingMethod
from gridsift.files.limits import MAX_CELLS
from gridsift.files.names import find_column, matches
from gridsift.files.table import load_needed, load_table
from gridsift.model.unusual import Range, remarks
from gridsift.study.components import describe_components, steering_findings
from gridsift.study.screening import CLOCK, DATE, SERIAL, TEXT, is_called_serial, screen


@dataclass(frozen=True)
class Transformed:
    """The new table, what was done to make it, and what to beware of."""

    frame: pd.DataFrame
    notes: list[Text]
    findings: list[Finding]


def transform_file(
    path: Path,
    *,
    target: str | None = None,
    no_target: bool = False,
    ignore: Sequence[str] = (),
    use: Sequence[str] = (),
    nominal: Sequence[str] = (),
    scale: ScalingMethod = "standard",
    pca: int | float | None = None,
    apply: Path | None = None,
    **reading: Any,
) -> Transformed:
    """Fit on the table at ``path``, and transform it or the one at ``apply``.

    Columns that are no measurements stay as they were typed: the target last, the others first.
    """
    table = load_table(
        path, text=[*nominal, *ignore], target=None if no_target else target or -1, **reading
    )
    find = partial(find_column, table.frame.columns, source=str(path))
    notes, findings = [], list(table.findings)
    if target is None and not no_target:
        target = table.frame.columns[-1]
        notes.append(
            Text(
                "The last column, '{target}', is taken as the target and copied unchanged. Name "
                "another with --target, or give --no-target.",
                target=target,
            )
        )
    target = None if target is None else find(target)
    frame = table.frame.drop(columns=[*map(find, ignore), *filter(None, [target])])
    named = list(map(find, nominal))
    doubtful = frame.columns.difference([*named, *map(find, use)], sort=False)
    if labels := [name for name in doubtful if _names_rows(frame[name], mixed=pca is not None)]:
        frame = frame.drop(columns=labels)
        notes.append(
            Text(
                "Copied unchanged, as names, dates or row numbers: {names}. To transform one, name "
                "it in --use.",
                names=listing(labels),
            )
        )
    if frame.columns.empty:
        raise InputError(
            "{path} has no column left to transform. Check --target and --ignore.", path=path
        )

    columns, X = learn_columns(frame, named)
    if len(X) * sum(len(column.values or ()) for column in columns) > MAX_CELLS:
        raise InputError(
            "{path}: '{widest}' has too many values for a column each. --ignore it.",
            path=path,
            widest=max(columns, key=lambda column: len(column.values or ())).name,
        )
    scaler = fit_scaler(X, columns, scale)
    Z, names, components = scaler.apply(X), scaler.names(columns), None
    findings += _constant_columns(X, columns)
    if pca is not None:
        if isinstance(pca, int) and pca > (most := min(Z.shape)):
            raise InputError(
                "{path} has only {most} components. Lower --pca from {pca}.",
                path=path,
                most=most,
                pca=pca,
            )
        components = fit_pca(Z, pca, resistant=scale == "robust")
        notes += [*describe_components(components, names), _kept_share(components)]
        findings += steering_findings(components, Z, table.lines)

    if apply is not None:
        kinds = {column.name: column.nominal for column in columns}
        table, frame = load_needed(apply, kinds, units_of(columns), **reading)
        training, X = X, encode(frame, columns)
        Z = scaler.apply(X)
        findings += [*table.findings, *_unusual_cells(frame, X, training, columns)]
    findings += _filled_cells(X, columns, scale)
    if components:
        Z, names = components.apply(Z), components.names
    copied = table.as_typed([name for name in table.names if name not in frame])
    joined = _joined(copied, target, pd.DataFrame(Z, None, names))
    if twice := list(joined.columns[joined.columns.duplicated()]):
        raise InputError(
            "{path}: the result would have two columns named {names}. Rename the table's own.",
            path=table.path,
            names=listing(twice),
        )
    return Transformed(joined, notes, findings)


def _names_rows(cells: pd.Series, *, mixed: bool) -> bool:
    """Even steps may be a measurement too, and do harm only where columns are ``mixed``."""
    reason = screen(cells, nominal=False)
    return reason in (CLOCK, DATE, TEXT) or (
        reason == SERIAL and (mixed or is_called_serial(str(cells.name)))
    )


def _unusual_cells(
    frame: pd.DataFrame, X: Floats, training: Floats, columns: list[Column]
) -> Iterator[Finding]:
    for j, column in enumerate(columns):
        seen = None if column.nominal else Range.of(training[:, j])
        found = remarks(column, seen, frame.iloc[:, j], X[:, j])
        yield from (remark.finding for remark in found if remark.finding)


def _joined(copied: pd.DataFrame, target: str | None, new: pd.DataFrame) -> pd.DataFrame:
    last = matches(copied, target) if target else []
    return pd.concat([copied.drop(columns=last), new, copied[last]], axis=1)


def _kept_share(components: Components) -> Text:
    kept, count = components.n_components, len(components.variances)
    return Text(
        "{kept} of {count} components keep {share:.1%} of the variance.",
        kept=kept,
        count=count,
        share=components.shares[:kept].sum(),
    )


def _constant_columns(X: Floats, columns: list[Column]) -> list[Finding]:
    varies = np.fmax.reduce(X) > np.fmin.reduce(X)
    names = tuple(columns[j].name for j in np.flatnonzero(~varies))
    message = Text("Constant or empty, and so of no use: {names}.", names=listing(names))
    return [Finding("constant", message, names)] if names else []


def _filled_cells(X: Floats, columns: list[Column], scale: ScalingMethod) -> list[Finding]:
    counts = np.isnan(X).sum(axis=0)
    names = tuple(columns[j].name for j in np.flatnonzero(counts))
    message = Text(
        "Missing cells ({n}) in {names} were filled from the fitted table: numbers with the "
        "{usual}, labels with each value's share.",
        n=counts.sum(),
        names=listing(names),
        usual=Text("mean") if scale == "standard" else Text("median"),
    )
    return [Finding("filled", message, names)] if names else []
