"""From a user's table to the problem that a study solves: features, classes and units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
from msgspec.structs import replace

from gridsift.common.errors import InputError, listing
from gridsift.common.messages import Finding
from gridsift.files.labels import label_findings
from gridsift.files.names import find_column
from gridsift.model.columns import Ints, Label, learn_columns
from gridsift.prepare.dataset import Dataset
from gridsift.study import findings, screening
from gridsift.study.screening import Reason, screen
from gridsift.study.settings import Settings
from gridsift.study.target import read_classes
from gridsift.study.units import filled_down, find_group, find_repeats, join_units, number_units

RECORDING = "recording"


@dataclass(frozen=True)
class Source:
    """A table, and what its reader knows of it. Its index numbers or names the rows.

    ``left_out`` has columns that are no features, and ``units`` rows that must share a fold.
    Only gridsift's own pulses come with units.
    """

    frame: pd.DataFrame
    name: str = "The table"
    findings: Sequence[Finding] = ()
    left_out: Mapping[str, Reason] = field(default_factory=dict)
    units: Ints | None = None


@dataclass(frozen=True)
class Problem:
    """The rows that have a class. ``data`` has the usable columns, sorted by name.

    ``settings`` names columns as the table does. Rows with the same number in ``units`` share a
    fold, because they have the same value of ``group`` or repeat each other. A table
    ``of_pulses`` holds only measurements, and its reader has told of any lack of recordings.
    """

    frame: pd.DataFrame
    settings: Settings
    target: str
    classes: list[Label]
    data: Dataset
    left_out: dict[str, Reason]
    group: str | None
    units: Ints | None
    findings: list[Finding]
    of_pulses: bool

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.data.columns]


def pose(source: Source, settings: Settings) -> Problem:
    frame = source.frame.rename(columns=str)
    if frame.shape[1] < 2 or frame.empty:
        raise InputError(f"{source.name} needs rows, a column of classes and at least one other.")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()]
        raise InputError(f"{source.name} has several columns named {listing(repeated)}.")
    target, settings = _with_exact_names(settings, list(frame.columns), source.name)
    classes, y = read_classes(frame, target, source.name)
    notes = [*source.findings, *findings.no_class(frame.index[y < 0], target)]
    notes += label_findings(frame[target])
    labeled = frame if (y >= 0).all() else frame[y >= 0]
    groups = None if source.units is None or settings.group else source.units[y >= 0]
    y = y[y >= 0]

    wanted = {*settings.use, *settings.pin}
    left_out = {name: why for name, why in source.left_out.items() if name not in wanted}
    left_out |= dict.fromkeys(settings.ignore, screening.IGNORED)
    group = settings.group
    if not group and RECORDING in frame and RECORDING not in {target, *wanted}:
        group = RECORDING
    if group and group not in wanted:
        left_out[group] = screening.GROUP
    free = sorted(set(frame.columns) - {target, *left_out})
    for name in free:
        reason = screen(labeled[name], name in settings.nominal)
        if reason and (name not in wanted or reason is screening.EMPTY):
            left_out[name] = reason

    usable = [name for name in free if name not in left_out]
    columns, X = learn_columns(labeled[usable], settings.nominal)
    data = Dataset.unweighted(X, y, columns, len(classes))
    if not group:
        # Ignoring a unit's name keeps it out of the model, but must not let its rows leak.
        known = {name for name, why in source.left_out.items() if why != screening.IGNORED}
        named = sorted(set(frame.columns) - {target, *wanted, *known})
        if group := find_group(data, {name: labeled[name] for name in named}, settings.seed):
            left_out[group] = screening.GROUP
            data = data.select([j for j, name in enumerate(usable) if name != group])
    if group and groups is None:
        groups = number_units(filled_down(labeled[group]))
    if groups is not None and (groups == groups[0]).all():
        raise InputError(
            f"{source.name}: all rows have the same '{group}', so none can be held out to test. "
            f"Add rows of another, or to treat them as independent pass --use {group}."
        )

    units = groups
    if data.columns and (repeats := find_repeats(data.X, settings.seed)) is not None:
        units = repeats if groups is None else join_units(groups, repeats)
        notes += findings.repeated_rows(repeats, y)
    for column in data.columns:
        notes += label_findings(labeled[column.name]) if column.nominal else []
    notes += findings.left_out({name: left_out[name] for name in frame if name in left_out})
    data = data.balanced() if settings.balance else data
    pulses = source.units is not None
    return Problem(labeled, settings, target, classes, data, left_out, group, units, notes, pulses)


def _with_exact_names(settings: Settings, names: list[str], source: str) -> tuple[str, Settings]:
    def exact(wanted: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(find_column(names, name, source) for name in wanted))

    target = find_column(names, settings.target or names[-1], source)
    settings = replace(
        settings,
        target=target,
        group=settings.group and find_column(names, settings.group, source),
        ignore=exact(settings.ignore),
        use=exact(settings.use),
        pin=exact(settings.pin),
        nominal=exact(settings.nominal),
    )
    if target in (settings.group, *settings.ignore, *settings.use, *settings.pin):
        raise InputError(f"'{target}' is the target, so it can have no other part. Check --target.")
    if both := sorted({*settings.ignore} & {*settings.use, *settings.pin}):
        raise InputError(f"{listing(both)} cannot be both ignored and used. Drop its --ignore.")
    if settings.max_columns and len(settings.pin) > settings.max_columns:
        raise InputError(f"{len(settings.pin)} columns are pinned. Raise --max-columns to that.")
    return target, settings
