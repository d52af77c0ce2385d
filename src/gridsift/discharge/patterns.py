"""Phase-resolved patterns (PRPD), and the statistics by which engineers compare them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gridsift.core.types import Floats

BINS, _FEWEST_BINS = 72, 12
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9


@dataclass(frozen=True)
class HalfCycle:
    """One distribution over half a cycle. Its ``kurtosis`` is 0 for a Gaussian.

    ``mean`` and ``sd`` are in degrees. ``peaks`` are counted after smoothing over five bins.
    """

    mean: float
    sd: float
    skewness: float
    kurtosis: float
    peaks: int


@dataclass(frozen=True)
class Pattern:
    """The pulses of one source over the cycle. What an empty half leaves undefined is NaN.

    Attributes
    ----------
    distributions : dict of arrays of shape (bins,)
        ``Hn``, the count; ``Hqn``, the mean magnitude; and ``Hqmax``, the largest.
    shapes : dict of (HalfCycle, HalfCycle)
        Each distribution's positive and negative half.
    asymmetry : float
        Q: the negative half's mean magnitude over the positive half's.
    phase_asymmetry : float
        The same ratio for the first phase, each from its own zero crossing.
    correlation, modified_correlation : float
        cc, between the halves of ``Hqn``; and mcc, which is Q times cc.
    """

    distributions: dict[str, Floats]
    shapes: dict[str, tuple[HalfCycle, HalfCycle]]
    asymmetry: float
    phase_asymmetry: float
    correlation: float
    modified_correlation: float


def phase_pattern(degrees: Floats, magnitudes: Floats, weights: Floats | None = None) -> Pattern:
    """Summarize pulses by their phase in [0, 360) and their magnitude.

    ``weights`` says how many pulses each entry stands for.
    """
    weights = np.ones(len(degrees)) if weights is None else weights
    bins = _bins_for(degrees)
    place = np.minimum(degrees * (bins / 360) + 1e-6, bins - 1).astype(np.intp)
    counts = np.bincount(place, weights, bins).astype(np.float64)
    largest = np.zeros(bins)
    np.maximum.at(largest, place, magnitudes)
    means = np.bincount(place, magnitudes * weights, bins) / np.where(counts > 0, counts, 1)
    distributions = {"Hn": counts, "Hqn": means, "Hqmax": largest}
    centers, half = (np.arange(bins) + 0.5) * 360 / bins, bins // 2
    shapes = {
        name: (_shape(centers[:half], values[:half]), _shape(centers[half:], values[half:]))
        for name, values in distributions.items()
    }
    plus, minus = degrees < 180, degrees >= 180
    if not (plus.any() and minus.any()):
        return Pattern(distributions, shapes, np.nan, np.nan, np.nan, np.nan)
    with np.errstate(all="ignore"):
        negative, positive = (np.average(magnitudes[h], weights=weights[h]) for h in (minus, plus))
        asymmetry = float(negative / positive)
        inception = float((degrees[minus].min() - 180) / (degrees[plus].min() or np.nan))
        correlation = float(np.corrcoef(means[:half], means[half:])[0, 1])
    return Pattern(
        distributions, shapes, asymmetry, inception, correlation, asymmetry * correlation
    )


def aligned(degrees: Floats, weights: Floats) -> Floats:
    """Relative phases, turned so that they no longer depend on where the record began.

    The axis along which the pulses gather comes to lie at 90° and 270°, its fuller end at 270°.
    """
    turns = np.exp(1j * np.radians(degrees))
    axis = np.exp(0.5j * np.angle(weights @ turns**2))
    axis *= 1 if (weights @ turns / axis).real >= 0 else -1
    return (np.degrees(np.angle(turns / axis)) + 270).round(9) % 360


def quantiles(values: Floats, weights: Floats, shares: Sequence[float]) -> list[float]:
    """Weighted quantiles of the values that are known."""
    known = ~np.isnan(values)
    if not known.any():
        return [np.nan] * len(shares)
    if (weights == 1).all():  # as np.quantile, whose overhead would be most of a summary's time
        ordered = np.sort(values[known])
        places = np.arange(len(ordered))
        return list(np.interp(np.multiply(shares, places[-1]), places, ordered))
    return list(np.quantile(values[known], shares, weights=weights[known], method="inverted_cdf"))


def weibull(magnitudes: Floats) -> tuple[float, float]:
    """The scale and the shape of the line on Weibull paper."""
    logs = np.log(np.sort(magnitudes))
    if len(logs) < 5 or logs[0] == logs[-1]:
        return np.nan, np.nan
    median_ranks = (np.arange(len(logs)) + 0.7) / (len(logs) + 0.4)
    slope, intercept = np.polyfit(np.log(-np.log1p(-median_ranks)), logs, 1)
    return float(np.exp(intercept)), float(1 / slope)


def _bins_for(degrees: Floats) -> int:
    """A matrix's own phase windows, if they are coarse: other bins would leave gaps."""
    phases = np.unique(degrees[:20_000])
    if not 2 < len(phases) < min(2 * BINS, len(degrees) / 2):
        return BINS
    windows = round(360 / float(np.diff(phases).min()))
    return windows if windows % 2 == 0 and _FEWEST_BINS <= windows < 2 * BINS else BINS


def _shape(centers: Floats, values: Floats) -> HalfCycle:
    if not values.any():
        return HalfCycle(np.nan, np.nan, np.nan, np.nan, 0)
    weights = values / values.sum()
    mean = float(centers @ weights)
    slopes = np.sign(np.diff(np.convolve(weights, _SMOOTHING).round(12), prepend=0, append=0))
    peaks = int(np.count_nonzero(np.diff(slopes[slopes != 0]) < 0))
    if np.count_nonzero(values) == 1:
        return HalfCycle(mean, 0.0, np.nan, np.nan, peaks)
    variance, third, fourth = (float((centers - mean) ** k @ weights) for k in (2, 3, 4))
    return HalfCycle(mean, variance**0.5, third / variance**1.5, fourth / variance**2 - 3, peaks)
