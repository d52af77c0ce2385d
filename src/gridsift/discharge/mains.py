"""The test voltage: whether a channel is one, and its phase at any time."""

from dataclasses import dataclass

import numpy as np

from gridsift.core.types import Floats
from gridsift.discharge.recording import Samples

_POINTS = 2**15  # averaging down to these bounds the fit's time
_FREQUENCIES = (10.0, 2000.0)  # resonant test sets run well off the mains frequency
_FEWEST_SAMPLES_A_CYCLE = 20  # a faster sine is ringing or a carrier
_LEAST_CYCLES = 0.4  # any drift fits a shorter arc
_FINE = 64
_LEAST_PURITY = 0.5  # a square synchronizing signal has 0.81


@dataclass(frozen=True)
class Sine:
    """``sin(2 pi (frequency * index + phase))``, and the share of the variance that it explains."""

    frequency: float
    phase: float
    offset: float
    purity: float


def mains_purity(values: Samples, rate: float | None) -> float:
    """The share of a channel's variance that is one sine of a test voltage's frequency."""
    head = values[: int(rate / 2)] if rate else values
    thinned, factor = _averaged(head, _POINTS // 8)
    if (sine := _fit(thinned)) is None:
        return 0.0
    cycles_a_sample = sine.frequency / factor
    slow = cycles_a_sample <= 1 / _FEWEST_SAMPLES_A_CYCLE
    if not slow or (rate and not _FREQUENCIES[0] <= cycles_a_sample * rate <= _FREQUENCIES[1]):
        return 0.0
    # Averaging hides pulses and noise, which are what tell a signal with hum from a voltage.
    return sine.purity * float(thinned.var() / head.var(dtype=np.float64))


def cycles_at(voltage: Samples, rate: float, places: Floats) -> Floats | None:
    """The cycles since a rising zero crossing at each sample index, or None without a cycle."""
    thinned, factor = _averaged(voltage, max(_POINTS // 8, int(len(voltage) / rate * 20_000)))
    if (sine := _fit(thinned[:_POINTS])) is None or sine.purity < _LEAST_PURITY:
        return None
    places = (places - (factor - 1) / 2) / factor
    crossings = _rising_crossings(thinned - sine.offset, 1 / sine.frequency)
    if len(crossings) < 2:
        return sine.frequency * places + sine.phase
    cycle = np.clip(np.searchsorted(crossings, places) - 1, 0, len(crossings) - 2)
    lengths = np.diff(crossings)[cycle]
    whole_cycles = np.maximum((lengths * sine.frequency).round(), 1)  # a dip may hide crossings
    return (places - crossings[cycle]) / lengths * whole_cycles


def _averaged(values: Samples, points: int) -> tuple[Floats, int]:
    factor = max(len(values) // points, 1)
    blocks = values[: len(values) // factor * factor].reshape(-1, factor)
    return blocks.mean(axis=1, dtype=np.float64), factor


def _fit(values: Floats) -> Sine | None:
    """Start from the spectrum's peak, and narrow the frequency down by least squares."""
    if len(values) < _FEWEST_SAMPLES_A_CYCLE or not 0 < values.var() < np.inf:
        return None
    spectrum = np.abs(np.fft.rfft(values - values.mean(), 4 * len(values)))
    cycles = float(spectrum.argmax()) / 4
    for step in (0.2, 0.1, 0.1, 0.05, 0.01):
        trials = max(cycles, 2 * step) + step * np.array([-1, 0, 1])
        low, middle, high = (_sine_of(values, trial / len(values)).purity for trial in trials)
        bend = low - 2 * middle + high
        shift = np.clip((low - high) / (2 * bend), -1, 1) if bend < 0 else np.sign(high - low)
        cycles = float(trials[1] + step * shift)
    return _sine_of(values, cycles / len(values)) if cycles >= _LEAST_CYCLES else None


def _sine_of(values: Floats, frequency: float) -> Sine:
    # Products of a few coarse and fine turns cost far less than a sine for each sample.
    fine, coarse = (
        np.exp(2j * np.pi * frequency * steps)
        for steps in (np.arange(_FINE), np.arange(0, len(values), _FINE))
    )
    turns = np.outer(coarse, fine).ravel()[: len(values)]
    mean, middle = values.mean(), turns.mean()
    basis, centered = (turns - middle).view(np.float64).reshape(-1, 2), values - mean
    moments = centered @ basis
    cosine, sine = weights = np.linalg.lstsq(basis.T @ basis, moments)[0]
    offset = mean - cosine * middle.real - sine * middle.imag
    purity = weights @ moments / (centered @ centered)
    return Sine(frequency, np.arctan2(cosine, sine) / (2 * np.pi), offset, purity)


def _rising_crossings(values: Floats, period: float) -> Floats:
    """Interpolated places; smoothing and hysteresis keep noise from adding any."""
    half = int(period / 40)
    sums = np.concatenate([[0], values.cumsum()])
    smooth = (sums[2 * half + 1 :] - sums[: -2 * half - 1]) / (2 * half + 1)
    clear = np.flatnonzero(np.abs(smooth) > 0.3 * smooth.std())
    risen = clear[1:][(smooth[clear[:-1]] < 0) & (smooth[clear[1:]] > 0)]
    below = np.flatnonzero(smooth <= 0)
    last = below[np.searchsorted(below, risen) - 1]
    return half + last + smooth[last] / (smooth[last] - smooth[last + 1])
