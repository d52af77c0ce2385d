"""The verdict on each recording, and the reasons to withhold one."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gridsift.core.language import Language, Text
from gridsift.core.types import Floats, Label, Mask
from gridsift.discharge.batch import Batch, FilePulses
from gridsift.discharge.columns import AMPLITUDES
from gridsift.discharge.learning.amplitude import level_of
from gridsift.discharge.learning.familiar import PERIODIC, parts_of, remoteness, with_parts
from gridsift.discharge.pulse_list import counts_of
from gridsift.discharge.readers.formats import is_by_recording
from gridsift.model.model import Model

_UNLIKE = Text("unlike anything learned")
_UNMEASURED = Text("it has none of the measurements that the model needs")


@dataclass(frozen=True)
class Verdict:
    """On a recording, or on one of its ``parts``, which come with the mask of their pulses.

    ``label`` is None where it is withheld: for a ``doubt``, or else for the ``remark``.
    """

    name: str
    label: Label | None
    probability: float
    pulses: int
    agreeing: float = np.nan
    doubt: Text | None = None
    remark: Text | None = None
    parts: dict[int, tuple[Verdict, Mask]] = field(default_factory=dict)

    def doubted(self, doubt: Text | None) -> Verdict:
        if doubt is None:
            return self
        return replace(self, label=None, probability=np.nan, agreeing=np.nan, doubt=doubt)

    def lines(self) -> list[Text]:
        parts = [Text("  {line}", line=line) for line in self._of_parts()]
        if not self.pulses and self.label is None and not self.doubt and not self.remark:
            return [Text("{recording}: no pulses, so no verdict", recording=self.name)]
        return [Text("{name}: {verdict}", name=self.name, verdict=self._said()), *parts]

    def row(self, lang: Language) -> dict[str, Any]:
        notes = [self.doubt or self.remark, None if self.pulses else Text("no pulses")]
        return {
            "recording": self.name,
            "verdict": self.label,
            "probability": self.probability,
            "pulses": self.pulses,
            "agreeing": self.agreeing,
            "note": "; ".join(note.say(lang) for note in (*notes, *self._of_parts()) if note),
        }

    def of_each_pulse(self, lang: Language) -> pd.DataFrame:
        """Its ``cluster`` and that one's verdict, and a ``note`` if its own answer is withheld."""
        numbers = np.full(self.pulses, 0 if self.parts else 1)
        labels = np.full(self.pulses, None if self.parts else self.label, dtype=object)
        notes = np.full(self.pulses, self.doubt.say(lang) if self.doubt else "", dtype=object)
        for number, (part, own) in self.parts.items():
            numbers[own], labels[own] = max(number, 0), part.label
            notes[own] = part.doubt.say(lang) if part.doubt else ""
        return pd.DataFrame({"cluster": numbers, "cluster_verdict": labels, "note": notes})

    def _of_parts(self) -> list[Text]:
        return [
            Text(
                "{name}: {verdict}",
                name=Text("periodic interference") if n == PERIODIC else Text("cluster {n}", n=n),
                verdict=part._said(),
            )
            for n, (part, _) in self.parts.items()
        ]

    def _said(self) -> Text:
        if self.label is None:
            return Text("no verdict ({why})", why=self.doubt or self.remark)
        if np.isnan(self.probability):
            return Text("verdict {verdict}, by written rules", verdict=self.label)
        if np.isnan(self.agreeing):
            return Text(
                "verdict {verdict} (probability {probability:.2f})",
                verdict=self.label,
                probability=self.probability,
            )
        return Text(
            "verdict {verdict} (probability {probability:.2f}; {agreeing:,} of {pulses:,} pulses "
            "agree)",
            verdict=self.label,
            probability=self.probability,
            agreeing=round(self.agreeing * self.pulses),
            pulses=self.pulses,
        )


def of_recordings(
    model: Model, batch: Batch, rows: pd.DataFrame, summary: pd.DataFrame, threshold: float
) -> list[Verdict]:
    """The verdicts of a model whose ``rows`` are the recordings. ``summary`` has their gaps."""
    trained, remote = model.extraction, np.zeros(len(rows))
    if trained and trained.familiar:
        remote = remoteness(trained.familiar, summary)
    applied, verdicts = model.applied_to(rows), []
    votes, chances = applied.votes, applied.decisions.probabilities
    unmeasured = _unmeasured(model, rows)
    for i, recording in enumerate(batch.recordings):
        verdict = _vote(model, recording.entry.name, votes[[i]], chances[[i]], threshold)
        verdict = replace(verdict, pulses=round(counts_of(recording.table).sum()), agreeing=np.nan)
        doubt = _doubt(model, recording, verdict, unmeasured[[i]], remote[i])
        verdicts.append(verdict.doubted(doubt))
    return verdicts


def of_pulses(model: Model, batch: Batch, rows: pd.DataFrame, threshold: float) -> list[Verdict]:
    """The verdicts of a model whose ``rows`` are the pulses."""
    ends = np.cumsum([len(recording.table) for recording in batch.recordings])
    applied = model.applied_to(rows)
    votes, chances = applied.votes, applied.decisions.probabilities
    return [
        _of_own_pulses(model, recording, rows.iloc[own], votes[own], chances[own], threshold)
        for recording, own in zip(batch.recordings, map(slice, [0, *ends], ends), strict=True)
    ]


def _of_own_pulses(
    model: Model,
    recording: FilePulses,
    pulses: pd.DataFrame,
    votes: Floats,
    chances: Floats,
    threshold: float,
) -> Verdict:
    """A mixture may be new though its clusters are not: those that are familiar decide."""
    name = recording.entry.name
    if pulses.empty:
        return Verdict(name, None, np.nan, 0)
    masks, familiar = parts_of(pulses), model.extraction and model.extraction.familiar
    remote = remoteness(familiar, with_parts(pulses, masks)) if familiar else [0] * (len(masks) + 1)
    unmeasured = _unmeasured(model, pulses)

    def judged(own: Mask, remote: float) -> Verdict:
        verdict = _vote(model, name, votes[own], chances[own], threshold)
        return verdict.doubted(_doubt(model, recording, verdict, unmeasured[own], remote))

    parts = {
        n: (judged(own, r), own) for (n, own), r in zip(masks.items(), remote[1:], strict=True)
    }
    trusted = [own for part, own in parts.values() if not part.doubt]
    if trusted and (remote[0] > 1 or len(trusted) < len(parts)):
        voting = np.any(trusted, axis=0)
        verdict = judged(voting, 0)
        verdict = replace(verdict, pulses=len(pulses), agreeing=verdict.agreeing * voting.mean())
    else:
        verdict = judged(np.ones(len(pulses), np.bool_), remote[0])
    return replace(verdict, parts=parts)


def _vote(model: Model, name: str, votes: Floats, chances: Floats, threshold: float) -> Verdict:
    """The class with the most votes over some rows."""
    weights = 1 if is_by_recording(model) else model.weights_in_a_verdict
    k, summed = int((votes.sum(axis=0) * weights).argmax()), chances.sum(axis=0) * weights
    probability = float(summed[k] / (summed.sum() or 1))
    agreeing = float(np.mean(votes.argmax(axis=1) == k))
    remark = None
    # Written rules may give no row an answer, and have no probabilities until they are counted.
    if not votes.any():
        remark = Text("no rule holds")
    elif np.nan_to_num(probability) < threshold:
        remark = Text("probability {p:.2f} is below the threshold", p=probability)
    label = None if remark else model.classes[k]
    return Verdict(name, label, probability, len(votes), agreeing, remark=remark)


def _unmeasured(model: Model, rows: pd.DataFrame) -> Mask:
    """The rows that have none of the model's columns."""
    return np.asarray(rows[model.column_names].isna().to_numpy().all(axis=1))


def _doubt(
    model: Model, recording: FilePulses, verdict: Verdict, unmeasured: Mask, remote: float
) -> Text | None:
    trained, names = model.extraction, model.column_names
    if remote > 1:
        return _UNLIKE
    if names and recording.listed and unmeasured.all():
        return _UNMEASURED
    # A fixed detection level finds other pulses at another gain.
    if not trained or not (trained.settings.level or set(names) & set(AMPLITUDES)):
        return None
    level = level_of(recording.table) if len(recording.table) else recording.noise
    low, high = trained.levels.get(str(verdict.label), (0, np.inf))
    if not (level < low or level > high):
        return None
    return Text(
        "recorded at another level: {level:.3g}, where training had {low:.3g} to {high:.3g}",
        level=level,
        low=low,
        high=high,
    )
