"""Pulses that an instrument has found already: their phase and amplitude, and no waveform."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.types import Floats
from gridsift.discharge.columns import COLUMNS, FLAGS


@dataclass(frozen=True)
class PulseList:
    """``amplitudes`` may be signed, and are in ``unit``: ``V``, ``pC``, ``%`` or none.

    ``counts`` says how many pulses each entry stands for, and ``times`` are in seconds.
    """

    degrees: Floats
    amplitudes: Floats
    unit: str
    times: Floats | None = None
    counts: Floats | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def seconds(self) -> float | None:
        if self.times is None or len(self.times) < 2:
            return None
        return float(np.ptp(self.times)) or None

    def table(self) -> pd.DataFrame:
        """The columns that a recording's pulses have, empty where they need a waveform."""
        kept = (self.amplitudes != 0) & (True if self.counts is None else self.counts > 0)
        amplitudes = self.amplitudes[kept]
        known = {
            "phase_angle": self.degrees[kept] % 360 % 360,  # a tiny negative one would come to 360
            "peak_voltage": np.abs(amplitudes),
            "polarity": np.where(amplitudes < 0, -1, 1),
            "pC": np.abs(amplitudes) if self.unit == "pC" else np.nan,
            "time": np.nan if self.times is None else self.times[kept],
            **dict.fromkeys(("segment", *FLAGS), 0),
            "phase_reference": "voltage",
            **({} if self.counts is None else {"count": self.counts[kept]}),
        }
        return pd.DataFrame(dict.fromkeys(COLUMNS, np.nan) | known, copy=False)


def counts_of(pulses: pd.DataFrame) -> Floats:
    """How many pulses each row stands for."""
    return pulses["count"].to_numpy(np.float64) if "count" in pulses else np.ones(len(pulses))
