"""From an intake to the dataset that a study learns from: its classes, features and units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
from msgspec import structs

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.core.types import Ints, Label, Mask
from gridsift.data.columns import learn_columns
from gridsift.data.dataset import Dataset
from gridsift.data.repeats import find_copies
from gridsift.files.labels import label_findings
from gridsift.files.names import find_column, folded
from gridsift.model.model import Model
from gridsift.study import findings, screening
from gridsift.study.comparison import answers_of, find_method
from gridsift.study.dependence.detection import Dependence, find_dependence
from gridsift.study.dependence.interpolation import find_interpolated
from gridsift.study.dependence.names import filled_down
from gridsift.study.grades import grade_names, graded, graded_verdicts
from gridsift.study.intake import Intake, Reason
from gridsift.study.scores import purity
from gridsift.study.settings import COLUMN_LISTS, COLUMN_OPTIONS, Settings
from gridsift.study.target import read_classes
from gridsift.study.weights import class_weights, weighted

_RECORDING = "recording"  # a column of this name is the group, whatever it holds
_COMPARED = Reason("compared", Text("it holds the verdicts of a method that is compared"))


@dataclass(frozen=True)
class Prepared:
    """The rows that have a class and were not interpolated, as a ``frame`` and as ``data``.

    ``data`` has the features, sorted by name so that their order in the table changes nothing.
    ``settings`` spells columns as the table does, and ``copies`` numbers equal rows alike.
    ``verdicts`` has the answers of each method that is compared.
    """

    intake: Intake
    settings: Settings
    target: str
    frame: pd.DataFrame
    classes: list[Label]
    data: Dataset
    left_out: dict[str, Reason]
    dependence: Dependence
    copies: Ints | None
    findings: list[Finding]
    verdicts: dict[str, pd.Series]

    @property
    def shares_units(self) -> bool:
        """Whether units hold several rows, and are not just rows and a few copies."""
        return self.data.n_units < 0.9 * len(self.data.y)

    @property
    def has_verdicts(self) -> bool:
        """Whether a group has one class, mostly, and so can be given one verdict."""
        grouped = bool(self.dependence.group) and self.shares_units
        return grouped and purity(self.data.y, self.data.units) > 0.5

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.data.columns]


def prepare(intake: Intake, settings: Settings) -> Prepared:
    whole = _checked_frame(intake)
    target, settings = _with_exact_names(settings, intake, list(whole.columns))
    if settings.grades:
        whole[target] = graded(whole[target], settings.grades, intake.name)
    grades = grade_names(settings.grades) if settings.grades else ()
    classes, y = read_classes(whole, target, intake.name, grades)
    labelled = y >= 0
    frame = whole if labelled.all() else whole[labelled]

    methods = {name: find_method(name, frame, intake.name) for name in settings.compare}
    verdicts = {
        name: graded_verdicts(_verdicts(name, method, frame), settings.grades)
        for name, method in methods.items()
    }
    compared = {method: _COMPARED for method in methods.values() if isinstance(method, str)}
    if both := sorted(compared.keys() & {target, *settings.use, *settings.pin}):
        raise InputError("{names} is compared, so it can have no other part.", names=listing(both))
    intake = replace(intake, no_features={**intake.no_features, **compared})

    left_out = _screened(frame, intake, settings)

    def coded(frame: pd.DataFrame, rows: Mask) -> tuple[Dataset, Dependence]:
        columns, X = learn_columns(frame[sorted({*frame} - {target, *left_out})], settings.nominal)
        data = Dataset.unweighted(X, y[rows], columns, len(classes))
        return data, _dependence(frame, data, intake, settings, left_out, rows)

    (data, dependence), made_rows = coded(frame, labelled), frame.index[:0]
    declared = settings.independent or settings.group or intake.units is not None
    series = dependence.split == "blocks"
    if not (declared or dependence.clock) and (made := find_interpolated(data, series)).any():
        measured = labelled.copy()
        measured[labelled] = ~made
        made_rows, frame = frame.index[made], frame[~made]
        verdicts = {name: answers[~made] for name, answers in verdicts.items()}
        data, dependence = coded(frame, measured)

    group = dependence.group
    names = {group, *dependence.unit_names} - {None, *settings.use, *settings.pin}
    left_out |= {name: screening.GROUP for name in frame if name in names}
    if names:
        data = data.select([j for j, each in enumerate(data.columns) if each.name not in names])
    if dependence.units is not None:
        data = data.with_units(dependence.units)
    if group and data.n_units == 1:
        raise InputError(
            "{table}: all rows have the same '{group}', so none can be held out to test. "
            "Add rows of another, or to treat them as independent pass --use {group}.",
            table=intake.name,
            group=group,
        )
    copies = (
        find_copies(data)
        if data.columns and intake.has_copies and not settings.independent
        else None
    )
    data = data if copies is None else data.joined(copies)

    nominal = (frame[column.name] for column in data.columns if column.nominal)
    typos = () if settings.grades else label_findings(whole[target])
    notes = [
        *intake.findings,
        *findings.no_class(whole.index[~labelled], target),
        *findings.interpolated(made_rows),
        *(findings.no_group(filled_down(frame[settings.group])) if settings.group else ()),
        *(structs.replace(typo, serious=True) for typo in typos),
        *(typo for cells in nominal for typo in label_findings(cells)),
        *findings.left_out({name: left_out[name] for name in frame if name in left_out}),
    ]
    data = data.balanced() if settings.balance else data
    data = weighted(data, class_weights(settings.weight, classes)) if settings.weight else data
    return Prepared(
        intake,
        settings,
        target,
        frame,
        classes,
        data,
        left_out,
        dependence,
        copies,
        notes,
        verdicts,
    )


def _verdicts(name: str, method: str | Model, frame: pd.DataFrame) -> pd.Series:
    try:
        return frame[method] if isinstance(method, str) else answers_of(method, frame)
    except InputError as error:
        raise InputError(
            "--compare {name}: {fault}\nRename the columns in a copy of its rules, which "
            "'gridsift rules' prints.",
            name=name,
            fault=error.message,
        ) from None


def _checked_frame(intake: Intake) -> pd.DataFrame:
    frame = intake.frame.rename(columns=str)
    if frame.shape[1] < 2 or frame.empty:
        raise InputError(
            "{table} needs rows, a column of classes and at least one other.", table=intake.name
        )
    if frame.columns.has_duplicates:
        raise InputError(
            "{table} has several columns named {names}.",
            table=intake.name,
            names=listing(frame.columns[frame.columns.duplicated()]),
        )
    return frame


def _screened(frame: pd.DataFrame, intake: Intake, settings: Settings) -> dict[str, Reason]:
    """The columns that are no features. The user can have any back but an empty one."""
    wanted = {*settings.use, *settings.pin}
    declared = dict(intake.no_features)
    declared |= {settings.time: screening.CLOCK} if settings.time else {}
    declared |= {settings.group: screening.GROUP} if settings.group else {}
    left_out = {name: why for name, why in declared.items() if name not in wanted}
    left_out |= dict.fromkeys(settings.ignore, screening.IGNORED)
    for name in sorted({*frame} - {settings.target, *left_out}):
        reason = screening.screen(frame[name], name in settings.nominal)
        if reason and (name not in wanted or reason is screening.EMPTY):
            left_out[name] = reason
    return left_out


def _dependence(
    frame: pd.DataFrame,
    data: Dataset,
    intake: Intake,
    settings: Settings,
    left_out: dict[str, Reason],
    labelled: Mask,
) -> Dependence:
    """What the user says of the rows goes first, then what the intake knows, then detection."""
    if settings.independent:
        return Dependence()
    if settings.group:
        return Dependence("groups", filled_down(frame[settings.group]), settings.group)
    if intake.units is not None and intake.group not in settings.use:
        return Dependence("groups", intake.units[labelled], intake.group)
    # Ignoring a unit's name or a clock keeps it out of the model, but must not let rows leak.
    bookkeeping = {name for name, why in intake.no_features.items() if why != screening.IGNORED}
    columns = {name: frame[name] for name in sorted({*frame} - {settings.target, *bookkeeping})}
    clocks = {name: screening.as_numbers(columns[name]) for name in columns if name in left_out}
    clocks = {name: cells for name, cells in clocks.items() if screening.is_clock(cells)}
    clocks |= {settings.time: screening.as_numbers(frame[settings.time])} if settings.time else {}
    found = find_dependence(data, columns, clocks, settings)
    named = _RECORDING in frame and _RECORDING not in (settings.target, *settings.use)
    if named and found.group is None and not settings.time:
        return Dependence("groups", filled_down(frame[_RECORDING]), _RECORDING)
    return replace(found, unit_names=(*found.unit_names, *[_RECORDING] * named))


def _with_exact_names(settings: Settings, intake: Intake, names: list[str]) -> tuple[str, Settings]:
    def exact(wanted: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(find_column(names, name, intake.name) for name in wanted))

    settings = structs.replace(settings, target=settings.target or intake.target or names[-1])
    given, families = structs.asdict(settings), {folded(n): f for n, f in intake.families.items()}
    for key in ("ignore", "use"):
        given[key] = [each for name in given[key] for each in families.get(folded(name), [name])]
    settings = structs.replace(
        settings,
        **{key: exact([given[key]])[0] for key in COLUMN_OPTIONS if given[key]},
        **{key: exact(given[key]) for key in COLUMN_LISTS},
    )
    target, wanted = str(settings.target), {*settings.use, *settings.pin}
    if target in (settings.group, settings.time, *settings.ignore, *wanted):
        raise InputError(
            "'{name}' is the target, so it can have no other part. Check --target.", name=target
        )
    if both := sorted(wanted.intersection(settings.ignore)):
        raise InputError(
            "{names} cannot be both ignored and used. Drop its --ignore.", names=listing(both)
        )
    if settings.max_columns and len(settings.pin) > settings.max_columns:
        raise InputError(
            "{n} columns are pinned. Raise --max-columns to that.", n=len(settings.pin)
        )
    return target, settings
