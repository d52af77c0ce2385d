"""Telling what a study was given: a frame, a table's file, or a folder of recordings."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from gridsift.core.errors import InputError
from gridsift.core.parallel import Progress
from gridsift.discharge.intake import folder_intake, with_pulse_roles
from gridsift.files.table import load_needed
from gridsift.study.intake import Intake
from gridsift.study.settings import Settings
from gridsift.study.tables import file_intake, frame_intake


def read_intake(
    table: Any,
    settings: Settings,
    reading: Mapping[str, Any] | None = None,
    recording: dict[str, Any] | None = None,
    n_jobs: int | None = -1,
    progress: Progress | None = None,
) -> Intake:
    """``reading`` has the options of `read_table`, and ``recording`` those of a folder's pulses."""
    if not isinstance(table, str | PathLike):
        return with_pulse_roles(frame_intake(table, settings), settings)
    path = Path(table)
    if path.is_dir():
        return folder_intake(path, recording or {}, n_jobs, progress, settings)
    if recording:
        raise InputError(
            "{path} is no folder of recordings, so --{option} does not apply.",
            path=path,
            option=next(iter(recording)).replace("_", "-"),
        )
    intake = file_intake(path, settings, **reading or {})
    return with_pulse_roles(
        _to_grade(intake, settings, reading or {}) if settings.grades else intake, settings
    )


def _to_grade(intake: Intake, settings: Settings, reading: Mapping[str, Any]) -> Intake:
    """A target is read as labels. One that is to be cut into grades is read again, as numbers."""
    assert intake.path
    table, cells = load_needed(
        intake.path, {settings.target or intake.frame.columns[-1]: False}, **reading
    )
    frame = intake.frame.copy(deep=False)
    frame[cells.columns[0]] = cells.iloc[:, 0].set_axis(table.lines)
    findings = list(dict.fromkeys([*intake.findings, *table.findings]))
    return replace(intake, frame=frame, findings=findings)
