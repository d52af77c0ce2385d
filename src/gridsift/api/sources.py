"""Where a study's table comes from: memory, a file, or a folder of recordings."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from gridsift.api.recordings import RecordingTable, as_recording_table, study_source
from gridsift.common.errors import InputError, listing
from gridsift.common.messages import Finding, Text
from gridsift.common.parallel import Progress
from gridsift.files.names import find_column, matches
from gridsift.files.table import load_table
from gridsift.model.columns import as_frame, holds_numbers
from gridsift.study.problem import Source
from gridsift.study.screening import IGNORED, Reason
from gridsift.study.settings import Settings

_ROWS_TO_CHECK = 10_000
_FEW_NUMBERS = 20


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


def from_frame(table: Any, settings: Settings) -> Origin:
    frame = as_frame(table)
    _refuse_numbers_as_text(frame, settings)
    findings = [
        Finding(told["kind"], Text(told["message"], told["message"]), tuple(told["columns"]))
        for told in frame.attrs.get("findings", ())
    ]
    # An index is no feature, but it may name the units.
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    indexed = frame.reset_index(levels).set_axis(frame.index) if levels else frame
    left_out = dict.fromkeys(map(str, levels), IGNORED)
    origin = Origin(Source(indexed, findings=findings, left_out=left_out), _checksum(frame))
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


def _refuse_numbers_as_text(frame: pd.DataFrame, settings: Settings) -> None:
    """One cell such as ``<0.1`` makes pandas read a whole column of measurements as text."""
    target = settings.target or "".join(map(str, frame.columns[-1:]))
    labels = [target, settings.group or "", *settings.nominal, *settings.ignore]
    for name, cells in frame.select_dtypes([object, "string"]).items():
        if holds_numbers(cells) or any(matches([str(name)], label) for label in labels):
            continue
        distinct = pd.Series(cells.dropna().head(_ROWS_TO_CHECK).astype(str).unique())
        numbers = pd.to_numeric(distinct, errors="coerce")
        odd, codes = distinct[numbers.isna()], (numbers % 1 == 0).all()
        if numbers.count() > max(_FEW_NUMBERS, len(odd)) and not codes:
            raise InputError(
                f"Column '{name}' holds numbers as text"
                + (f", beside {listing(odd, 4)}" if len(odd) else "")
                + ". Convert it to numbers, as gridsift.read_table does, or name it in nominal=."
            )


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
