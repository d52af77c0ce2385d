"""The intake of a study of discharges, from a folder of recordings or from ``pulses.csv``."""

from __future__ import annotations

from codecs import BOM_UTF8
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.core.parallel import Progress
from gridsift.discharge.training import holds_pulses
from gridsift.model.extraction import Extraction
from gridsift.study.intake import Intake
from gridsift.study.settings import Settings

if TYPE_CHECKING:
    from gridsift.discharge.batch import Batch

_ENOUGH_FOR_ROWS = 10  # recordings of each class; with fewer, their many pulses teach more


def folder_intake(
    path: Path,
    options: dict[str, Any],
    n_jobs: int | None,
    progress: Progress | None = None,
    settings: Settings | None = None,
) -> Intake:
    """The recordings, or the pulses, of a folder that has one sub-folder for each class."""
    from gridsift.discharge.learning.other_way import other_way
    from gridsift.discharge.learning.rows import by_pulse, by_recording

    settings = settings or Settings()
    batch = _labelled_batch(path, options, n_jobs, progress)
    recordings = batch.recordings
    labels = [each.entry.label for each in recordings]
    has_lists = any(each.listed for each in recordings)
    silent = set(labels) - {each.entry.label for each in recordings if len(each.table)}
    enough = min(map(labels.count, set(labels))) >= _ENOUGH_FOR_ROWS
    # Lists have no shapes to tell their pulses by, and a healthy class may have no pulses at all.
    by = settings.by or ("recording" if enough or has_lists or silent else "pulse")

    def of_pulses(chosen: bool) -> Intake:
        frame = batch.table.set_axis(range(1, len(batch.table) + 1))
        findings = batch.findings + _without_rows(batch)
        intake = Intake(frame, findings=findings, extraction=batch.extraction, path=path)
        return by_pulse(intake, settings, chosen)

    def of_recordings(chosen: bool) -> Intake:
        return by_recording(batch, path, settings, chosen)

    first, second = (of_pulses, of_recordings) if by == "pulse" else (of_recordings, of_pulses)
    intake = first(True)
    try:
        other = [] if has_lists else other_way(second(False), settings, len(recordings), n_jobs)
    except InputError:  # the other way may lack a class, or a column that the user named
        other = []
    return replace(intake, findings=[*other, *intake.findings])


def with_pulse_roles(intake: Intake, settings: Settings | None = None) -> Intake:
    """Declare the roles in a table that ``gridsift pulses`` wrote. Any other stays as it is."""
    settings = settings or Settings()
    of_pulses = holds_pulses(intake.frame)
    if settings.by == "recording" or (settings.by and not of_pulses):
        raise InputError(
            "{table} is a table, and --by {by} needs the recordings. Give their folder.",
            table=intake.name,
            by=settings.by,
        )
    if not of_pulses:
        return intake
    from gridsift.discharge.learning.rows import by_pulse

    settings = msgspec.structs.replace(settings, by="pulse")
    if intake.path and (beside := intake.path.with_name("settings.json")).is_file():
        return by_pulse(replace(intake, extraction=_read_extraction(beside)), settings)
    return by_pulse(replace(intake, findings=[*intake.findings, _NO_SETTINGS]), settings)


def _labelled_batch(
    path: Path, options: dict[str, Any], n_jobs: int | None, progress: Progress | None
) -> Batch:
    from gridsift.discharge.batch import extract_all

    no_classes = InputError(
        "{path} has no sub-folders of recordings. Put each class's in one.", path=path
    )
    if not any(map(Path.is_dir, path.iterdir())):
        raise no_classes
    batch = extract_all([path], options, n_jobs, progress, whole=True)
    if batch.table.empty:
        raise InputError(
            "{path}: no recording has a pulse. Check --channel, or lower --sigmas.", path=path
        )
    if "class" not in batch.table:
        raise no_classes
    if not (loose := [each.entry.name for each in batch.recordings if each.entry.label is None]):
        return batch
    message = Text(
        "Left out, because they lie in no class's sub-folder: {names}.", names=listing(loose, 4)
    )
    return replace(
        batch,
        table=batch.table[batch.table["class"].notna()].reset_index(drop=True),
        recordings=[each for each in batch.recordings if each.entry.label is not None],
        findings=[*batch.findings, Finding("no_class", message)],
    )


def _without_rows(batch: Batch) -> list[Finding]:
    """What a study by pulse cannot see."""
    if not (silent := sum(each.table.empty for each in batch.recordings)):
        return []
    message = Text(
        "{silent} of the {all} recordings have no pulses. They get no verdict and are not in the "
        "score, so over all recordings it is at most {most:.1%}. --by recording counts them.",
        silent=silent,
        all=len(batch.recordings),
        most=1 - silent / len(batch.recordings),
    )
    findings = [Finding("unscored_recordings", message, serious=True)]
    if lost := sorted(
        {each.entry.label for each in batch.recordings} - {*batch.table["class"]}, key=str
    ):
        message = Text(
            "No recording of {names} has a pulse, so the model never gives that class.",
            names=listing(lost),
        )
        findings.append(Finding("class_without_pulses", message, serious=True))
    return findings


def _read_extraction(source: Path) -> Extraction:
    try:
        return msgspec.json.decode(source.read_bytes().removeprefix(BOM_UTF8), type=Extraction)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise InputError(
            "{source} is damaged, or is from a newer release: {error}. Extract the pulses again, "
            "or upgrade gridsift.",
            source=source,
            error=error,
        ) from None


_NO_SETTINGS = Finding(
    "no_settings",
    Text(
        "No settings.json came with these pulses, so the model cannot tell how they were "
        "extracted. Give predict the same options."
    ),
)
