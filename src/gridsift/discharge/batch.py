"""The pulses of many recordings. A bad file is named and skipped."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, lines, listing
from gridsift.core.parallel import Progress, run_tasks
from gridsift.core.types import Floats, Ints
from gridsift.discharge.columns import FLAGS
from gridsift.discharge.folders import RecordingFile, find_recordings
from gridsift.discharge.learning.whole_record import whole_record
from gridsift.discharge.pulse_list import PulseList
from gridsift.discharge.pulses import find_pulses
from gridsift.discharge.readers import open_recording
from gridsift.discharge.readers.formats import BINARY, companion
from gridsift.discharge.settings import settings_from
from gridsift.discharge.trace import Trace
from gridsift.files.os_errors import os_reason
from gridsift.model.extraction import Extraction, PulseSettings

_LARGEST_TO_SEND = 2**28  # bytes; a larger file is read where it lies
_MOST_NAMED = 10
_PERIODIC_TOO = Finding("periodic_interference", Text("These have periodic interference too."))


@dataclass(frozen=True)
class FilePulses:
    """One recording: how it was read, its typical noise and level in volts, and its pulses.

    A pulse list has no segments, and its rate, noise and level are NaN.
    """

    entry: RecordingFile
    rate: float
    segments: int
    length: int
    seconds: float | None
    """The time in which its pulses fell; unknown for segments with no trigger times."""
    channel: str | None
    phase_reference: str
    noise: float
    level: float
    table: pd.DataFrame
    findings: tuple[Finding, ...]
    unit: str = "V"
    windows: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    """Each pulse's first sample and the one after its last, of shape (pulses, 2)."""
    baselines: Floats = field(default_factory=lambda: np.empty(0))
    record: dict[str, float] = field(default_factory=dict)
    """The features of the whole record, if they were asked for."""
    trace: Trace | None = None
    """Kept for a lone text file, which a report would otherwise have to parse again."""

    @property
    def listed(self) -> bool:
        return not self.segments


@dataclass(frozen=True)
class Batch:
    """``table`` has each recording's pulses in turn."""

    table: pd.DataFrame
    recordings: list[FilePulses]
    extraction: Extraction
    findings: list[Finding]

    @property
    def unit(self) -> str:
        """That of the amplitudes, if all recordings have the same."""
        units = {each.unit for each in self.recordings}
        return units.pop() if len(units) == 1 else ""


@dataclass(frozen=True)
class _Upload:
    """A file for a task. It takes its bytes along only if the task leaves this process."""

    entry: RecordingFile
    contents: dict[str, bytes] = field(default_factory=dict)
    fault: OSError | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        if self.contents or self.fault:
            return _Upload, (self.entry, self.contents, self.fault)
        # A worker may run another system, whose paths differ from ours.
        entry = replace(self.entry, path=Path(self.entry.path.name))
        try:
            files = filter(None, [self.entry.path, companion(self.entry.path)])
            return _Upload, (entry, {file.name: file.read_bytes() for file in files})
        except OSError as error:
            return _Upload, (entry, {}, OSError(error.errno, error.strerror))


def extract_all(
    paths: Sequence[Path],
    options: dict[str, Any],
    n_jobs: int | None,
    progress: Progress | None = None,
    *,
    trained: Extraction | None = None,
    whole: bool = False,
) -> Batch:
    """Extract with the user's ``options``, over those that a model was ``trained`` with.

    ``whole`` adds the features of each whole record.
    """
    given, stored = settings_from(options), trained.settings if trained else PulseSettings()
    lulls = trained.lulls if trained else True
    chosen = {name: getattr(given, name) for name in options if options[name] is not None}
    settings = structs.replace(stored, **({"level": None} if "sigmas" in chosen else {}) | chosen)
    entries, findings = find_recordings(paths)
    keep = len(entries) == 1 and entries[0].path.suffix.lower() not in BINARY
    task = partial(
        _process, given=given, stored=stored, settings=settings, lulls=lulls, whole=whole, keep=keep
    )
    large = [e for e in entries if e.path.is_file() and e.path.stat().st_size > _LARGEST_TO_SEND]
    small = [entry for entry in entries if entry not in large]
    results: dict[RecordingFile, FilePulses | Text] = {}
    for part, jobs in ((small, n_jobs if len(small) > 1 else 1), (large, 1)):
        for entry, result in zip(part, run_tasks(task, [*map(_Upload, part)], jobs), strict=True):
            results[entry] = result if isinstance(result, Text) else replace(result, entry=entry)
            if progress and len(entries) > 1:
                progress(len(results), len(entries))

    recordings = [found for entry in entries if isinstance(found := results[entry], FilePulses)]
    failures = {e.name: fault for e in entries if isinstance(fault := results[e], Text)}
    if not recordings:
        first = next(iter(failures.values()))
        others = Text("None of the {n} files could be read.", n=len(entries))
        raise InputError(lines([first, others]) if len(entries) > 1 else first)
    findings = _merged(recordings) + findings + _bad_files(failures) + _without_pulses(recordings)
    rates = tuple(sorted({each.rate for each in recordings if not each.listed}))
    references = tuple(sorted({o.phase_reference for o in recordings if len(o.table)}))
    extraction = Extraction(settings, rates, references, lulls=lulls)
    return Batch(_joined(recordings), recordings, extraction, findings)


def _process(upload: _Upload, **how: Any) -> FilePulses | Text:
    entry = upload.entry
    try:
        if upload.fault:
            raise upload.fault
        if not upload.contents:
            return _extract(entry, entry.path, **how)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, contents in upload.contents.items():
                Path(folder, name).write_bytes(contents)
            return _extract(entry, Path(folder, entry.path.name), **how)
    except InputError as error:
        return error.message
    except OSError as error:
        return Text("{name} could not be read: {reason}.", name=entry.name, reason=os_reason(error))
    except MemoryError:
        return Text(
            "{name} does not fit in memory. Save it as .npy, which is read in parts.",
            name=entry.name,
        )


def _extract(
    entry: RecordingFile,
    path: Path,
    given: PulseSettings,
    stored: PulseSettings,
    settings: PulseSettings,
    lulls: bool,
    whole: bool,
    keep: bool,
) -> FilePulses:
    recording = open_recording(path, entry.name, given, stored)
    if isinstance(recording, PulseList):
        how = np.nan, 0, 0, recording.seconds, None, "voltage", np.nan, np.nan
        return FilePulses(entry, *how, recording.table(), recording.findings, recording.unit)
    pulses = find_pulses(recording, settings, lulls=lulls)
    segments, length = recording.samples.shape
    seconds: float | None = length / recording.rate
    if segments > 1:
        triggers = recording.trigger_times
        seconds = None if triggers is None else float(triggers.max()) + length / recording.rate
    return FilePulses(
        entry,
        recording.rate,
        segments,
        length,
        seconds,
        recording.channel,
        pulses.reference,
        pulses.noise,
        pulses.level,
        pulses.table,
        recording.findings + pulses.findings,
        windows=np.stack([pulses.starts, pulses.stops], axis=1),
        baselines=pulses.baseline,
        record=whole_record(pulses.trace) if whole else {},
        trace=pulses.trace if keep else None,
    )


def _joined(recordings: Sequence[FilePulses]) -> pd.DataFrame:
    table = pd.concat([each.table for each in recordings], ignore_index=True)
    table = table.astype(dict.fromkeys(FLAGS, "int8"))  # Excel shows True in its own language
    counts = [len(each.table) for each in recordings]

    def spread(values: list[str | None]) -> pd.Series:
        return pd.Series(values, dtype="str").repeat(counts).reset_index(drop=True)

    table.insert(0, "recording", spread([each.entry.name for each in recordings]))
    if "count" in table:
        table["count"] = table["count"].fillna(1)
    if any(visits := [each.entry.visit for each in recordings]):
        table["visit"] = spread(visits)
    if any(labels := [each.entry.label for each in recordings]):
        table["class"] = spread(labels)
    return table


def _merged(recordings: Sequence[FilePulses]) -> list[Finding]:
    """Say each finding once, naming its files unless it names one itself or holds for all."""
    files = defaultdict(list)
    for each in recordings:
        for finding in each.findings:
            files[finding].append(each.entry.name)
    if len(beats := [f for f in files if f.kind == "periodic_interference"]) > _MOST_NAMED:
        for finding in beats[1:]:  # each has figures of its own
            files[_PERIODIC_TOO] += files.pop(finding)
    findings = []
    for finding, names in files.items():
        if len(names) < len(recordings) and not finding.message.en.startswith(names[0]):
            message = Text("{files}: {message}", files=listing(names, 3), message=finding.message)
            finding = structs.replace(finding, message=message)
        findings.append(finding)
    return findings


def _bad_files(failures: dict[str, Text]) -> list[Finding]:
    faults = list(failures.values())[:_MOST_NAMED]
    messages = [Text("Left out: {fault}", fault=fault) for fault in faults]
    if rest := list(failures)[_MOST_NAMED:]:
        names = listing(rest, 20)
        messages.append(Text("Also left out as unreadable: {names}.", names=names))
    return [Finding("bad_file", message, serious=True) for message in messages]


def _without_pulses(recordings: Sequence[FilePulses]) -> list[Finding]:
    if not (empty := [each for each in recordings if each.table.empty and not each.listed]):
        return []
    names, level = listing(o.entry.name for o in empty), f"{empty[0].level:.3g} V"
    level = f" ({level})" * (len(empty) == 1 and empty[0].noise > 0)
    message = Text(
        "No pulses in {names}: nothing passes the detection level{level}. If you expect some, "
        "check --channel, or lower --sigmas or --level.",
        names=names,
        level=level,
    )
    return [Finding("no_pulses", message, serious=len(empty) == len(recordings))]
