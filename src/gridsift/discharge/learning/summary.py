"""One row for each recording: its pulses, its pattern and its whole record, in a few numbers."""

import numpy as np
import pandas as pd

from gridsift.core.types import Floats
from gridsift.discharge.batch import Batch, FilePulses
from gridsift.discharge.columns import HALVES, OF_PHASE, OF_PULSES, SHAPES, SUMMARY
from gridsift.discharge.patterns import aligned, phase_pattern, quantiles
from gridsift.discharge.pulse_list import counts_of


def summarize(batch: Batch, true_phase: bool) -> pd.DataFrame:
    """The columns in `SUMMARY`. What a recording has nothing to show for is empty.

    Without ``true_phase``, each pattern is first turned so that it does not depend on its origin.
    """
    rows = [_row(recording, true_phase) for recording in batch.recordings]
    return pd.DataFrame(rows, columns=list(SUMMARY), dtype=np.float64)


def observed(summary: pd.DataFrame, batch: Batch, true_phase: bool) -> pd.DataFrame:
    """The rows as a model sees them: no pulses, or none in a half cycle, is a 0 and no gap."""
    rows, recordings = summary.copy(), batch.recordings
    charged = batch.extraction.settings.impedance is not None
    shapes = [name for name in OF_PULSES if charged or not name.startswith("pC")]
    for columns, applies in (
        (shapes, [each.table.empty and not each.listed for each in recordings]),
        (["peak_spread", "peak_ratio", "periodic_share"], [True] * len(recordings)),
        (list(OF_PHASE), [_has_phase(each, true_phase) for each in recordings]),
    ):
        rows.loc[applies, columns] = rows.loc[applies, columns].fillna(0.0)
    return rows


def of_pulses(pulses: pd.DataFrame) -> dict[str, float]:
    """Each feature's median and its value at the strongest pulse, and how the peaks scatter."""
    if pulses.empty:
        return {"periodic_share": 0.0}
    share = float(pulses["periodic"].mean()) if "periodic" in pulses else 0.0
    pulses = pulses[pulses["periodic"] == 0] if 0 < share < 1 else pulses
    values = pulses.reindex(columns=list(SHAPES)).to_numpy(np.float64)
    peaks, counts = values[:, SHAPES.index("peak_voltage")], counts_of(pulses)
    row = {"periodic_share": share}
    for name, column in zip(SHAPES, values.T, strict=True):
        row[f"{name}_median"] = quantiles(column, counts, [0.5])[0]
        row[f"{name}_strongest"] = column[peaks.argmax()]
    if "signal_to_noise" in pulses:  # no feature, but it tells a foreign signal
        row["signal_to_noise"] = quantiles(pulses["signal_to_noise"].to_numpy(), counts, [0.5])[0]
    low, middle, high = quantiles(peaks, counts, [0.1, 0.5, 0.9])
    return row | {"peak_spread": high / low, "peak_ratio": peaks.max() / middle}


def _row(recording: FilePulses, true_phase: bool) -> dict[str, float]:
    table = recording.table
    counts, discharges = counts_of(table), table["periodic"].to_numpy() == 0
    sampled = recording.segments * recording.length / recording.rate
    row = recording.record | of_pulses(table)
    row["pulse_rate"] = counts[discharges].sum() / (recording.seconds or sampled)
    degrees, peaks = table["phase_angle"].to_numpy(), table["peak_voltage"].to_numpy()
    phased = discharges & ~np.isnan(degrees)
    if phased.any() and _has_phase(recording, true_phase):
        row |= _of_phase(degrees[phased], peaks[phased], counts[phased], true_phase)
    return row


def _has_phase(recording: FilePulses, true_phase: bool) -> bool:
    return recording.phase_reference in ("voltage", "voltage" if true_phase else "relative")


def _of_phase(degrees: Floats, peaks: Floats, counts: Floats, true_phase: bool) -> dict[str, float]:
    degrees = degrees if true_phase else aligned(degrees, counts)
    pattern, turns = phase_pattern(degrees, peaks, counts), np.exp(1j * np.radians(degrees))
    share = float(np.average(degrees >= 180, weights=counts))
    ratio = pattern.asymmetry
    row = {
        "phase_concentration": abs(np.average(turns, weights=counts)),
        "phase_concentration_2": abs(np.average(turns**2, weights=counts)),
        "half_share": share,
        "half_asymmetry": (ratio - 1) / (ratio + 1) if np.isfinite(ratio) else 2 * share - 1,
        "half_correlation": pattern.correlation,
    }
    for name, (distribution, half, moment) in HALVES.items():
        row[name] = getattr(pattern.shapes[distribution][half], moment)
    return row
