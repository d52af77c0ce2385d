"""A study's rows, one for each recording or one for each pulse, and the part of each column."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from gridsift.core.errors import InputError
from gridsift.core.types import Ints
from gridsift.discharge.batch import Batch
from gridsift.discharge.columns import AMPLITUDES, FAMILIES, OF_PHASE
from gridsift.discharge.learning.amplitude import (
    DEPENDS_ON_GAIN,
    amplitude_pays,
    level_of,
    level_ranges,
)
from gridsift.discharge.learning.familiar import learn_familiar, parts_of, with_parts
from gridsift.discharge.learning.near_copies import with_near_copies
from gridsift.discharge.learning.summary import observed, summarize
from gridsift.discharge.learning.visits import by_visit
from gridsift.discharge.training import (
    check_classes,
    mixed_rates,
    never_features,
    recording_units,
)
from gridsift.study.intake import Intake, Reason
from gridsift.study.preparation import prepare
from gridsift.study.screening import GROUP
from gridsift.study.settings import Settings

_NEEDED = ["peak_voltage", "T", "W", "mean_voltage", "rms", "form_factor"]  # a user may drop some
_LEAST_PHASED = 0.9  # of the recordings; otherwise a model would learn which have a phase


def by_recording(batch: Batch, path: Path, settings: Settings, chosen: bool = True) -> Intake:
    """A row for each recording. One that is not ``chosen`` is only for comparison."""
    recordings = batch.recordings
    true_phase = batch.extraction.true_phase
    summary = summarize(batch, true_phase)
    if np.mean([each.phase_reference != "none" for each in recordings]) < _LEAST_PHASED:
        summary = summary.assign(**dict.fromkeys(OF_PHASE, np.nan))
    frame = observed(summary, batch, true_phase).loc[:, summary.notna().any()]
    frame = frame.loc[:, frame.nunique() > 1]  # such as the periodic share, where there is none
    families = {name: tuple(c for c in made if c in frame) for name, made in FAMILIES.items()}
    frame.insert(0, "recording", [each.entry.name for each in recordings])
    if any(visits := [each.entry.visit for each in recordings]):
        frame["visit"] = visits
    frame["class"] = [each.entry.label for each in recordings]
    intake = Intake(
        frame.set_axis(frame["recording"].to_list()),
        findings=[f for f in batch.findings if f.kind != "no_pulses"],
        extraction=structs.replace(batch.extraction, by="recording"),
        path=path,
        families=families,
        has_copies=False,  # healthy lists are all empty, and so all alike
    )
    intake = _with_roles(intake, settings)
    if not chosen:
        return intake
    assert intake.units is not None
    levels = [level_of(each.table) if len(each.table) else each.noise for each in recordings]
    return _remembering(intake, settings, summary, intake.units, levels, frame["class"].to_list())


def by_pulse(intake: Intake, settings: Settings, chosen: bool = True) -> Intake:
    """Declare the roles in a table of pulses."""
    frame = intake.frame
    if "count" in frame and "T" in frame and frame["T"].isna().any():
        raise InputError(
            "{source} counts its pulses, and has none to study one by one. Study the folder of "
            "these files with --by recording.",
            source=intake.name,
        )
    intake = _with_roles(intake, settings)
    usable = {*_NEEDED} <= {*frame.select_dtypes("number")} and frame["peak_voltage"].gt(0).all()
    if not (chosen and usable and intake.extraction and "class" in frame):
        return intake
    assert intake.units is not None
    summaries, units, levels, labels = [], [], [], []
    for rows in frame.groupby("recording", sort=False).indices.values():
        pulses = frame.iloc[rows]
        summaries.append(with_parts(pulses, parts_of(pulses)))
        units += [intake.units[rows[0]]] * len(summaries[-1])
        levels.append(level_of(pulses))
        labels.append(pulses["class"].iat[0])
    return _remembering(intake, settings, pd.concat(summaries), np.array(units), levels, labels)


def _with_roles(intake: Intake, settings: Settings) -> Intake:
    frame = intake.frame
    recordings, repeats = recording_units(frame)
    findings = [*intake.findings, *repeats]
    if "class" in frame and not (settings.group or settings.independent):
        recordings, near = with_near_copies(frame, recordings)
        findings += near
    findings += mixed_rates(intake.extraction) if intake.extraction else []
    findings += check_classes(frame, recordings, intake.name) if "class" in frame else []
    group, units, doubts = by_visit(frame, recordings)
    no_features = {n: Reason("bookkeeping", why) for n, why in never_features(frame).items()}
    no_features |= {name: GROUP for name in ("recording", "visit") if name in frame}
    intake = replace(
        intake,
        target="class" if "class" in frame else None,
        group=group,
        units=units,
        no_features=no_features,
        findings=findings + doubts,
    )
    amplitudes = [name for name in AMPLITUDES if name in frame and name not in no_features]
    if paying := amplitude_pays(prepare(intake, settings), amplitudes):
        return replace(intake, findings=[*intake.findings, paying])
    return replace(intake, no_features=no_features | dict.fromkeys(amplitudes, DEPENDS_ON_GAIN))


def _remembering(
    intake: Intake,
    settings: Settings,
    summary: pd.DataFrame,
    units: Ints,
    levels: list[float],
    labels: list[Any],
) -> Intake:
    """Have the model store what its recordings were like, and at which levels they were made."""
    assert intake.extraction
    made_from = {name.casefold(): made for name, made in FAMILIES.items()}
    ignored = {c for name in settings.ignore for c in made_from.get(name.casefold(), [name])}
    extraction = structs.replace(
        intake.extraction,
        familiar=learn_familiar(summary, units, ignored),
        levels=level_ranges(pd.Series(levels), pd.Series(labels)),
    )
    return replace(intake, extraction=extraction)
