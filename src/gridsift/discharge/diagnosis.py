"""A model's answers for new recordings, which are measured as its own were."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text, lines, listing
from gridsift.core.parallel import Progress
from gridsift.discharge.batch import Batch, extract_all
from gridsift.discharge.columns import COLUMNS, FAMILIES, SUMMARY
from gridsift.discharge.learning.summary import observed, summarize
from gridsift.discharge.readers.formats import is_by_recording
from gridsift.discharge.training import RATE_TOLERANCE
from gridsift.discharge.verdicts import Verdict, of_pulses, of_recordings
from gridsift.model.extraction import Extraction
from gridsift.model.model import Model

_SHAPE_SETTINGS = ("impedance", "sigmas", "level", "hold", "window", "band", "notch")


@dataclass(frozen=True)
class Diagnosis:
    """A model's answers for recordings.

    Attributes
    ----------
    pulses : DataFrame
        Each pulse's features and its recording's ``verdict``; from a model of pulses, its answer.
    answers : DataFrame
        The rows that the model answered, which are the pulses or else the recordings.
    verdicts : DataFrame
        For each recording: ``verdict``, its ``probability``, the number of ``pulses``, the share of
        those ``agreeing`` and a ``note``. The verdict is empty where it is withheld, and the note
        says why.
    """

    pulses: pd.DataFrame
    answers: pd.DataFrame
    verdicts: pd.DataFrame
    findings: list[Finding]
    _lines: list[Text]

    def summary(self) -> Text:
        """A line for each recording, and for each cluster of a mixed one."""
        return lines(self._lines)


def diagnose(
    model: Model,
    paths: Sequence[str | Path],
    options: dict[str, Any] | None = None,
    threshold: float = 0.0,
    n_jobs: int | None = -1,
    progress: Progress | None = None,
    lang: Language = "en",
) -> Diagnosis:
    """Extract pulses as the model's own were, and give each recording a verdict.

    Parameters
    ----------
    model : Model
        From a study of recordings.
    paths : sequence of paths
        Recordings, or folders of them.
    options : dict, optional
        Those of `read_recording` and `extract_pulses`, where they differ from the model's.
    threshold : float
        Answers and verdicts that are less probable are withheld.
    """
    files = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    batch, rows, verdicts, findings = _judged(
        model, files, options or {}, threshold, n_jobs, progress
    )
    answers, remarks = model.answer(rows, threshold, lang)
    answers["probability"] = answers["probability"].round(6)
    table = pd.DataFrame([verdict.row(lang) for verdict in verdicts])
    table["verdict"] = pd.Series([verdict.label for verdict in verdicts], dtype=object)

    pulses = batch.table.drop(columns="class", errors="ignore")
    of_each = table["verdict"].repeat([len(each.table) for each in batch.recordings]).to_numpy()
    if is_by_recording(model):
        answers = answers.assign(prediction=table["verdict"], verdict=table["verdict"])
        answers["probability"], answers["note"] = table["probability"], _both(table, answers)
        answers = pd.concat([rows.dropna(axis=1, how="all"), answers], axis=1)
        pulses = pulses.assign(verdict=of_each)
    else:
        each = pd.concat([verdict.of_each_pulse(lang) for verdict in verdicts], ignore_index=True)
        answers["prediction"] = answers["prediction"].mask(each["note"] != "", None)
        answers["note"] = _both(each, answers)
        answers["verdict"] = of_each
        pulses = answers = pd.concat([pulses, answers, each.drop(columns="note")], axis=1)
    said = [line for verdict in verdicts for line in verdict.lines()]
    answers = answers.drop(columns="class", errors="ignore")
    return Diagnosis(pulses, answers, table, findings + _withheld(verdicts) + remarks, said)


def labelled_pulses(
    model: Model,
    folder: Path,
    options: dict[str, Any],
    n_jobs: int | None,
    progress: Progress | None,
) -> tuple[pd.DataFrame, list[Finding]]:
    """A model's rows, pulses or recordings, of a folder with one sub-folder for each class."""
    batch, rows, verdicts, findings = _judged(model, [folder], options, 0.0, n_jobs, progress)
    if "class" not in rows or rows.empty:
        raise InputError(
            "{path} has no sub-folders of recordings with pulses. Put each class's in one.",
            path=folder,
        )
    named = set(rows["recording"])
    if silent := [each.entry.name for each in batch.recordings if each.entry.name not in named]:
        message = Text(
            "The scores leave out the recordings without pulses: {names}.", names=listing(silent, 4)
        )
        findings.append(Finding("unscored_recordings", message, serious=True))
    if withheld := _withheld(verdicts):
        message = Text(
            "{withheld} The scores count the model's answers all the same.",
            withheld=withheld[0].message,
        )
        findings.append(Finding("withheld", message, serious=True))
    return rows, findings


def _judged(
    model: Model,
    files: list[Path],
    options: dict[str, Any],
    threshold: float,
    n_jobs: int | None,
    progress: Progress | None,
) -> tuple[Batch, pd.DataFrame, list[Verdict], list[Finding]]:
    """The recordings, their rows as the model may see them, the verdicts, and reasons for doubt."""
    whole, trained = is_by_recording(model), model.extraction
    if foreign := [n for n in model.column_names if n not in (SUMMARY if whole else COLUMNS)]:
        raise InputError(
            "{path} is read as a recording, but the model needs {names}, which pulses lack. Give "
            "it a table.",
            path=files[0],
            names=listing(foreign),
        )
    batch = extract_all(files, options, n_jobs, progress, trained=trained, whole=whole)
    findings = batch.findings + (_differences(batch, trained) if trained else [_NO_SETTINGS])
    if whole:
        true_phase = (trained or batch.extraction).true_phase
        summary = summarize(batch, true_phase)
        rows = observed(summary, batch, true_phase)
        rows.insert(0, "recording", [each.entry.name for each in batch.recordings])
        if any(labels := [each.entry.label for each in batch.recordings]):
            rows["class"] = labels
        findings = [finding for finding in findings if finding.kind != "no_pulses"]
        verdicts = of_recordings(model, batch, rows, summary, threshold)
    else:
        rows = batch.table.copy(deep=False)
        if not trained or "relative" not in trained.phase_references:
            rows["phase_angle"] = rows["phase_angle"].where(rows["phase_reference"] == "voltage")
        verdicts = of_pulses(model, batch, rows, threshold)
    return batch, rows, verdicts, findings + _unknown_inputs(model, rows)


def _both(first: pd.DataFrame, second: pd.DataFrame) -> list[str]:
    """The notes of both, each said once."""
    pairs = zip(first["note"].tolist(), second["note"].tolist(), strict=True)
    return [b if a in b else f"{a}; {b}" if b else a for a, b in pairs]


def _withheld(verdicts: Sequence[Verdict]) -> list[Finding]:
    names = [verdict.name for verdict in verdicts if verdict.doubt]
    message = Text(
        "No verdict for {names} ({n} of {all}): unlike the model's training recordings in shape or "
        "in level. Check the sensor and its settings, or add such recordings to the study.",
        names=listing(names, 4),
        n=len(names),
        all=len(verdicts),
    )
    return [Finding("withheld", message, serious=True)] if names else []


def _differences(batch: Batch, trained: Extraction) -> list[Finding]:
    """How these pulses were obtained otherwise than the model's own."""
    findings = []
    rates = np.array(trained.sample_rates)
    waveforms = [each for each in batch.recordings if not each.listed]
    others = [each for each in waveforms if all(abs(rates / each.rate - 1) > RATE_TOLERANCE)]
    if others and len(rates):
        names = listing((recording.entry.name for recording in others), 4)
        here, there = f"{others[0].rate:.6g}", ", ".join(f"{rate:.6g}" for rate in rates[:4])
        message = Text(
            "Warning: the sample rate of {names} ({here} Hz) differs from that of training "
            "({there} Hz). A pulse's shape depends on it, so the answers may be wrong.",
            names=names,
            here=here,
            there=there,
        )
        findings.append(Finding("sample_rate", message, serious=True))
    now, then = batch.extraction.settings, trained.settings
    if changed := [f"--{n}" for n in _SHAPE_SETTINGS if getattr(now, n) != getattr(then, n)]:
        message = Text(
            "The model's own pulses were extracted with another {changed}, so the answers may be "
            "wrong.",
            changed=listing(changed, quoted=False),
        )
        findings.append(Finding("other_settings", message, serious=True))
    return findings


def _unknown_inputs(model: Model, rows: pd.DataFrame) -> list[Finding]:
    findings = []
    for made_from, option in (("phase_angle", "--phase-channel"), ("pC", "--impedance")):
        name = next((n for n in model.column_names if n in (made_from, *FAMILIES[made_from])), "")
        if name and len(lacking := rows.loc[rows[name].isna(), "recording"].unique()):
            message = Text(
                "The model uses {name}, which is unknown for {names}, so its answers there are "
                "less sure. It needs {option}.",
                name=name,
                names=listing(lacking, 4),
                option=option,
            )
            findings.append(Finding("unknown_input", message, (name,), serious=True))
    return findings


_NO_SETTINGS = Finding(
    "no_settings",
    Text(
        "The model does not say how its pulses were extracted. If another program measured them, "
        "or in other units, these answers are wrong."
    ),
    serious=True,
)
