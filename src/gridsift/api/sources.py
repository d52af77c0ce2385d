"""Where a study's table comes from: memory, a file, or a folder of recordings."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from gridsift.api.recordings import RecordingTable, as_recording_table, study_source
from gridsift.common.errors import InputError
from gridsift.common.messages import Finding, Text
from gridsift.common.parallel import Progress
from gridsift.files.names import find_column
from gridsift.files.table import load_table
from gridsift.model.columns import as_frame
from gridsift.study.problem import Source
from gridsift.study.screening import Reason
from gridsift.study.settings import Settings


@dataclass(frozen=True)
class Origin:
    """A study's table. Pulses come with their own ``target``, and their ``extraction`` settings."""

    source: Source
    sha256: str
    path: Path | None = None
    target: str | None = None
    extraction: dict[str, Any] | None = None

    def with_findings(self, findings: Sequence[Finding]) -> Self:
        all_told = [*self.source.findings, *findings]
        return replace(self, source=replace(self.source, findings=all_told))


def from_frame(table: Any) -> Origin:
    frame = as_frame(table)
    findings = [
        Finding(told["kind"], Text(told["message"], told["message"]), tuple(told["columns"]))
        for told in frame.attrs.get("findings", ())
    ]
    origin = Origin(Source(frame, findings=findings), _checksum(frame))
    return _with_pulses(origin, as_recording_table(frame, None))


def from_path(
    path: Path,
    settings: Settings,
    reading: Mapping[str, Any] | None = None,
    recording: dict[str, Any] | None = None,
    n_jobs: int | None = -1,
    progress: Progress | None = None,
) -> Origin:
    """``reading`` has the options of `read_table`, and ``recording`` those of a folder's pulses."""
    if path.is_dir():
        pulses = study_source(path, recording or {}, n_jobs, progress)
        frame = pulses.frame.set_axis(pd.RangeIndex(1, len(pulses.frame) + 1))
        return _with_pulses(Origin(Source(frame, str(path)), _checksum(frame), path), pulses)
    if recording:
        option = next(iter(recording)).replace("_", "-")
        raise InputError(f"{path} is no folder of recordings, so --{option} does not apply.")

    as_text = [*settings.nominal, *settings.ignore, *filter(None, [settings.group])]
    table = load_table(path, text=as_text, target=settings.target or -1, **reading or {})
    frame = table.frame.set_axis(table.lines)
    target = find_column(frame.columns, settings.target or frame.columns[-1], str(path))
    frame[target] = _whole_numbers(frame[target])
    origin = Origin(Source(frame, str(path), table.findings), table.sha256, path)
    return _with_pulses(origin, as_recording_table(table.frame, path))


def _whole_numbers(labels: pd.Series) -> pd.Series:
    """Classes typed as 1, 2, 3 are numbers, as in a frame from `read_table`; 001 stays text."""
    typed = labels.dropna().unique()
    if labels.dtype == "str" and pd.Series(typed).str.fullmatch(r"0|-?[1-9][0-9]{0,14}").all():
        return labels.map({label: int(label) for label in typed})
    return labels


def _with_pulses(origin: Origin, pulses: RecordingTable | None) -> Origin:
    if pulses is None:
        return origin
    source = replace(
        origin.with_findings(pulses.findings).source,
        left_out={name: Reason("bookkeeping", why) for name, why in pulses.left_out.items()},
        units=pulses.units,
    )
    target = "class" if "class" in source.frame else None
    return replace(origin, source=source, target=target, extraction=pulses.extraction)


def _checksum(frame: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    for _, cells in frame.items():
        hashable = cells.astype(str) if cells.dtype == object else cells
        digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
    return digest.hexdigest()
