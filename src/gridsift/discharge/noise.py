"""The baseline and the noise of a trace, which its pulses do not sway."""

import numpy as np

from gridsift.core.types import Floats, Ints
from gridsift.discharge.trace import CHUNK, Trace, spread

_SUBSAMPLE = 1024  # they give the noise within 3%, for a small part of the cost of every sample
_BLOCK_SECONDS = 100e-6  # long beside a pulse, short beside the changes of noise over a mains cycle
_SHORTEST_LEAD = 12  # samples, which give the noise within a fifth
_CORE, _TAILS = 3.0, 6.0  # in standard deviations
_CORE_SHARE = 0.985  # of a Gaussian's deviation is left once it is cut at the core
_LULLS = 0.1  # the quietest share of a block's stretches
_SWINGS_A_STRETCH, _SHORTEST_STRETCH = 16, 64  # over fewer, steady noise has lulls of its own
_FEWEST_STRETCHES = 30
# The deviation over the lulls': that of white noise, and more than uneven noise usually has.
_LULL_TO_NOISE, _BURSTY = 1.15, 2.3


class Noise:
    """Measures each block of a long segment, or each short segment as a whole.

    A triggered pulse may fill most of its segment. The noise is then taken from the lead (the
    pre-trigger samples), and it is pooled over the segments because each lead is short.

    Attributes
    ----------
    block : int
        The samples that share one estimate.
    triggered : bool
        Whether there are several segments, most with their pulse in the same place.
    """

    def __init__(self, trace: Trace, lulls: bool = True) -> None:
        wanted = 2 ** int(np.ceil(np.log2(trace.recording.rate * _BLOCK_SECONDS)))
        self.block = int(np.clip(wanted, 2**16, CHUNK))
        self.triggered = False
        self._step = trace.step
        self._pooled: float | None = None
        self._stretch = 0
        if trace.length >= 2 * self.block:
            self._places = spread(self.block, _SUBSAMPLE)
        else:
            self._measure_whole_segments(trace)
        if lulls and not self.triggered:
            self._seek_lulls(trace)

    def _measure_whole_segments(self, trace: Trace) -> None:
        self.block = trace.length
        count = (
            _SUBSAMPLE * 4
            if trace.segments == 1
            else int(np.clip(trace.length // 4, 128, _SUBSAMPLE))
        )
        self._places = spread(trace.length, count)
        rows = range(min(trace.segments, max(CHUNK // 4 // trace.length, 3)))
        self._inspect_segments(trace.read(rows, 0, trace.length), count)

    def of(self, values: Floats) -> tuple[Floats, Floats]:
        """Baselines and standard deviations, of shape (rows, blocks), in volts."""
        sampled = values.take((self._starts(values)[:, None] + self._places).ravel(), axis=1)
        baseline, sigma = self._estimate(sampled.reshape(-1, len(self._places)))
        if pooled := self._pooled:  # unless a segment was plainly taken at another gain
            quieter = (sigma < pooled / 4) & (len(self._places) >= 30)
            sigma = np.where(sigma > 2 * pooled, sigma, np.where(quieter, 1.5 * sigma, pooled))
        return baseline.reshape(len(values), -1), sigma.reshape(len(values), -1)

    def in_lulls(self, values: Floats, baseline: Floats, sigma: Floats) -> Floats:
        """The deviations of `of`, lowered in the blocks that bursts fill."""
        if not self._stretch:
            return sigma
        blocks = (
            row[start : start + self.block] for row in values for start in self._starts(values)
        )
        lowered = map(self._between_bursts, blocks, baseline.ravel(), sigma.ravel())
        return np.reshape([*lowered], sigma.shape)

    def _starts(self, values: Floats) -> Ints:
        """A last, short block borrows samples from the one before it."""
        length = values.shape[1]
        return np.minimum(np.arange(0, length, self.block), length - self.block)

    def _seek_lulls(self, trace: Trace) -> None:
        """Measure every block between its bursts, if that matters in the first or a middle one."""
        starts = sorted({0, trace.length // self.block // 2 * self.block})
        blocks = np.concatenate([trace.read(range(1), at, at + self.block) for at in starts])
        for block, (baseline,), (sigma,) in zip(blocks, *self.of(blocks), strict=True):
            above = block > baseline
            swings = int(np.count_nonzero(above[1:] != above[:-1]))
            self._stretch = max(_SWINGS_A_STRETCH * self.block // (swings + 1), _SHORTEST_STRETCH)
            enough = self.block >= _FEWEST_STRETCHES * self._stretch
            if enough and self._between_bursts(block, baseline, sigma) < sigma:
                return
        self._stretch = 0

    def _between_bursts(self, block: Floats, baseline: float, sigma: float) -> float:
        """Where bursts fill a block, its deviation is theirs, and the lulls have the noise's.

        The estimate moves to the lulls by degrees, so that like records get like levels.
        """
        stretches = (block[: len(block) // self._stretch * self._stretch] - baseline).reshape(
            -1, self._stretch
        )
        powers = np.einsum("ij,ij->i", stretches, stretches) / self._stretch
        if np.mean(powers < (sigma / _BURSTY) ** 2) < _LULLS / 2:  # the usual case, and quick
            return sigma
        powers = powers[np.ptp(stretches, axis=1) > 0]  # padding and dropouts are no lulls
        if len(powers) < _FEWEST_STRETCHES:
            return sigma
        lull = max(float(np.sqrt(np.quantile(powers, _LULLS))), self._step)
        return min(sigma, lull * max(_BURSTY**2 * lull / (sigma or 1.0), _LULL_TO_NOISE))

    def _inspect_segments(self, values: Floats, count: int) -> None:
        baseline, overall = self._pool(values[:, self._places])
        height = np.abs(values - baseline[:, None])
        onsets = (height > 0.3 * height.max(axis=1, keepdims=True)).argmax(axis=1)
        peaks = height.argmax(axis=1)
        aligned = np.abs(peaks - np.median(peaks)) <= 0.1 * values.shape[1]
        self.triggered = len(values) > 1 and bool(aligned.mean() > 0.6)
        lead = spread(int(0.6 * np.median(onsets)), count)
        if len(lead) >= _SHORTEST_LEAD:
            before = self._pool(values[:, lead])[1]
            if _trusts_lead(values, lead, before, overall, float(height.max())):
                self._places, overall = lead, before
        self._pooled = overall if len(values) > 1 else None

    def _pool(self, sampled: Floats) -> tuple[Floats, float]:
        baseline, sigma = self._estimate(sampled)
        # Few samples underestimate the noise, and their mean adds an error of its own.
        return baseline, float(np.median(sigma)) * (1 + 3 / sampled.shape[1])

    def _estimate(self, sampled: Floats) -> tuple[Floats, Floats]:
        """Each row's mean and deviation without its outliers. Quartiles only start the search:
        on coarse data they stick to multiples of the digitizer's step."""
        ordered = np.sort(sampled, axis=1)
        count = ordered.shape[1]
        middle = (ordered[:, count // 2] + ordered[:, -1 - count // 2]) / 2
        sigma = (ordered[:, -1 - count // 4] - ordered[:, count // 4]) / 1.349
        ordered -= middle[:, None]
        shift = np.zeros(len(ordered))
        for _ in range(2):
            shift, sigma = _within(ordered, shift, _CORE * np.maximum(sigma, self._step))
            sigma /= _CORE_SHARE
        if self._step > 0.05 * sigma.min():
            # A core of a few steps says little of the tails, so they may add part of a step.
            wide = _within(ordered, shift, _TAILS * np.maximum(sigma, self._step))[1]
            added = np.clip(wide - sigma, 0, self._step / 4)
            sigma = sigma + np.where(self._step > 0.05 * sigma, added, 0)
        return middle + shift, np.maximum(sigma, self._step / 2)


def _trusts_lead(values: Floats, lead: Ints, before: float, overall: float, top: float) -> bool:
    """Whether the noise ``before`` the pulse is the true one, and the ``overall`` one is not."""
    # Padding with zeros is no lead: the remainder of the record shows how rough the noise is.
    roughness = np.median(np.abs(np.diff(values[:, -_SUBSAMPLE:], 2))) / (0.6745 * 6**0.5)
    if roughness / 8 > max(before, 1e-5 * top):
        return False
    if len(values) >= 8:
        return 1.4 * before < overall
    # One lead may be a mere lull of slow noise. It must be far quieter, and swing to and fro.
    above = values[:, lead] > values[:, lead].mean(axis=1, keepdims=True)
    swings = np.count_nonzero(np.diff(above))
    return bool(3 * before < overall and (swings >= 10 or top > 300 * before))


def _within(values: Floats, center: Floats, reach: Floats) -> tuple[Floats, Floats]:
    """The mean and the deviation of each row's values within reach of its center."""
    kept = (values >= (center - reach)[:, None]) & (values <= (center + reach)[:, None])
    inner, number = values * kept, np.maximum(np.count_nonzero(kept, axis=1), 1)
    mean = inner.sum(axis=1) / number
    return mean, np.sqrt(np.abs(np.einsum("ij,ij->i", inner, inner) / number - mean**2))
