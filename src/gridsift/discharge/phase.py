"""Each pulse's place in the cycle of the test voltage."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.core.types import Floats, Ints
from gridsift.discharge.mains import cycles_at
from gridsift.discharge.recording import Recording

Reference = Literal["voltage", "relative", "none"]

_DRIFT = 0.005  # how far a grid strays from its nominal frequency
_MOST_TRIALS, _MOST_PULSES = 2001, 2000  # they bound the search's time
_CLEARLY_BETTER = 12  # in Rayleigh's statistic; chance gains this much once in some thousands


@dataclass(frozen=True)
class Phases:
    """Degrees in [0, 360), NaN where unknown, and what they are counted from."""

    degrees: Floats
    reference: Reference
    findings: tuple[Finding, ...] = ()


def phases_of(
    recording: Recording, segment: Ints, index: Ints, times: Floats, mains: float | None
) -> Phases:
    """Use the voltage channel if it has cycles, else the nominal frequency ``mains``."""
    findings: list[Finding] = []
    if recording.voltage is not None:
        cycles = np.full(len(index), np.nan)
        for row, here in pd.Series(segment).groupby(segment).indices.items():
            found = cycles_at(recording.voltage[row], recording.rate, index[here].astype(float))
            cycles[here] = np.nan if found is None else found
        if not len(index) or np.isfinite(cycles).any():
            return Phases(_degrees(cycles), "voltage")
        findings.append(_no_cycle(recording.phase_channel))
    segments, length = recording.samples.shape
    timed = segments == 1 or recording.trigger_times is not None
    if mains and timed:
        frequency = fitted_frequency(times, mains)
        return Phases(_degrees(times * frequency), "relative", tuple(findings))
    if mains and length / recording.rate * mains > 0.9:  # whole cycles, as a line trigger gives
        return Phases(_degrees(times * mains), "relative", tuple(findings))
    if mains:
        findings.append(_NO_TRIGGER_TIMES)
    return Phases(np.full(len(index), np.nan), "none", tuple(findings))


def fitted_frequency(times: Floats, nominal: float) -> float:
    """The frequency near the nominal one that best gathers the pulses, if it is clearly better.

    Discharges in both half cycles cancel at the mains frequency, so its double counts too.
    """
    if len(times) < _CLEARLY_BETTER or np.ptp(times) * nominal < 5:
        return nominal
    few = times[:: -(-len(times) // _MOST_PULSES)]
    steps = min(int(_DRIFT * nominal * np.ptp(times) * 40) + 1, _MOST_TRIALS // 2)
    trials = nominal * (1 + _DRIFT * np.arange(-steps, steps + 1) / steps)
    turns = (np.exp(2j * np.pi * trial * few) for trial in trials)
    scores = np.array([abs(t.sum()) ** 2 + abs((t * t).sum()) ** 2 for t in turns]) / len(few)
    better = scores.max() > 1.02 * scores[steps] + _CLEARLY_BETTER
    return float(trials[scores.argmax()]) if better else nominal


def _degrees(cycles: Floats) -> Floats:
    return cycles % 1 * 360 % 360  # a tiny negative number would round up to 360


def _no_cycle(channel: str | None) -> Finding:
    message = Text(
        "Channel '{channel}' shows no cycle of a test voltage, so it gives no phase. Check "
        "--phase-channel.",
        channel=channel,
    )
    return Finding("no_phase", message, serious=True)


_NO_TRIGGER_TIMES = Finding(
    "no_phase", Text("The segments have no trigger times, so --mains cannot give a phase.")
)
