"""All that a report shows of a batch: its clusters, its classes, its lists and some traces."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from gridsift.core.language import Text
from gridsift.core.types import Ints
from gridsift.discharge.batch import Batch, FilePulses
from gridsift.discharge.clusters import cluster_pulses
from gridsift.discharge.previews import (
    Outline,
    pulse_outlines,
    reopen,
    whole_outline,
    worth_opening,
)
from gridsift.discharge.sources import DischargeSource, describe_source
from gridsift.discharge.trace import Trace

_MOST_SHOWN, _MOST_CLASSES = 6, 12
# These are shared among the recordings that are shown, and keep a page to about a megabyte.
_TRACE_STRETCHES, _PULSE_STRETCHES, _MOST_OPENED = 24_000, 115_000, 2200
_FINEST_PULSE = 600  # stretches: about a chart's width in pixels


@dataclass(frozen=True)
class TraceView:
    """A recording's outline and pulses, and the signal of the pulses at the places ``opened``."""

    recording: FilePulses
    outline: Outline
    baseline: float
    pulses: pd.DataFrame
    opened: Ints
    waveforms: list[Outline]


@dataclass(frozen=True)
class Survey:
    batch: Batch
    clusters: list[DischargeSource]
    classes: list[DischargeSource]
    lists: list[DischargeSource]
    traces: list[TraceView]


def survey(batch: Batch) -> Survey:
    """Give the batch's table its ``cluster`` column, and describe what it holds."""
    table, recordings = batch.table, batch.recordings
    numbers = cluster_pulses(table)
    table.insert(table.columns.get_loc("phase_reference"), "cluster", numbers)
    firsts = np.cumsum([0, *(len(each.table) for each in recordings)])
    seconds = {each.entry.name: each.seconds or np.nan for each in recordings}

    @lru_cache(1)
    def trace_of(i: int) -> Trace:
        return recordings[i].trace or reopen(recordings[i], batch.extraction.settings)

    def draw(row: int) -> tuple[Outline, float]:
        i = int(np.searchsorted(firsts, row, "right")) - 1
        (outline,) = pulse_outlines(trace_of(i), recordings[i], [row - firsts[i]], _FINEST_PULSE)
        return outline, recordings[i].rate

    def described(sets: list[tuple[Text, pd.Series]]) -> list[DischargeSource]:
        discharges = table["periodic"] == 0
        return [
            describe_source(number, name, table[own & discharges], seconds, draw)
            for number, (name, own) in enumerate(sets, start=1)
            if (own & discharges).any()
        ]

    shown = _shown(recordings)
    waveforms = [i for i in shown if not recordings[i].listed]
    lists = [recordings[i].entry.name for i in shown if recordings[i].listed]
    labels = table["class"].dropna().unique()[:_MOST_CLASSES] if "class" in table else []
    clusters = range(1, numbers.max(initial=0) + 1)
    return Survey(
        batch,
        described([(Text("Cluster {number}", number=n), table["cluster"] == n) for n in clusters]),
        described([(Text.verbatim(label), table["class"] == label) for label in labels]),
        described([(Text.verbatim(name), table["recording"] == name) for name in lists]),
        [
            _view(recordings[i], trace_of(i), table.iloc[firsts[i] : firsts[i + 1]], len(waveforms))
            for i in waveforms
        ],
    )


def _shown(recordings: list[FilePulses]) -> list[int]:
    """A few recordings: each class's first, then each one's second, and so on."""
    turns = pd.Series([str(recording.entry.label) for recording in recordings])
    order = np.argsort(turns.groupby(turns).cumcount().to_numpy(), kind="stable")
    return sorted(order[: min(turns.nunique(), _MOST_SHOWN) if turns.nunique() > 2 else 4].tolist())


def _view(recording: FilePulses, trace: Trace, pulses: pd.DataFrame, among: int) -> TraceView:
    outline = whole_outline(trace, _TRACE_STRETCHES // among)
    most = _MOST_OPENED // among  # where some must be left out, fewer are drawn more finely
    opened = worth_opening(pulses, most if len(pulses) <= most else most // 2)
    finest = min(_PULSE_STRETCHES // among // max(len(opened), 1), _FINEST_PULSE)
    baseline = np.median(recording.baselines if len(pulses) else (outline.low + outline.high) / 2)
    waveforms = pulse_outlines(trace, recording, opened, finest)
    return TraceView(recording, outline, float(baseline), pulses, opened, waveforms)
