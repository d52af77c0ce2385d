"""A chart's axis: its limits, and round numbers between them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gridsift.core.types import Floats


@dataclass(frozen=True)
class Axis:
    """It runs from ``low``, at the left or at the foot, to ``high``.

    Each of the ``ticks`` has a grid line, and its label where there is room. A ``root`` scale keeps
    small values in sight beside large ones.
    """

    title: str
    low: float
    high: float
    ticks: Mapping[float, str] = field(default_factory=dict)
    root: bool = False

    def shares(self, values: ArrayLike) -> Floats:
        """How far along the axis some values lie, from 0 to 1."""
        scale = np.sqrt if self.root else np.asarray
        low, high = scale(self.low), scale(self.high)
        shares: Floats = (scale(np.asarray(values, float)) - low) / (high - low)
        return shares


def number_axis(title: str, low: float, high: float, most: int = 9, whole: bool = False) -> Axis:
    """With ticks at round numbers, which cut it into at ``most`` so many parts."""
    ticks = _evenly(low, high, most, 1 if whole else 0)
    return Axis(title, low, high, {x: f"{x:.10g}".replace("-", "−") for x in ticks})


def percent_axis(title: str, low: float, high: float) -> Axis:
    return Axis(title, low, high, {x: f"{x:.0%}" for x in _evenly(low, min(high, 1), 6, 0.01)})


def row_axis(title: str, n_rows: int) -> Axis:
    """For rows at 0, 1, ... from the top down."""
    return Axis(title, n_rows - 0.5, -0.5)


def around(values: ArrayLike) -> tuple[float, float]:
    """Limits that leave a margin on either side of some values."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = 0.05 * (high - low or abs(high) or 1)
    return low - margin, high + margin


def round_numbers(low: float, high: float) -> Sequence[float]:
    """Numbers such as 0.1, 0.2 and 0.5 between two positive ones; or any three, if none fit."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (1, 2, 5) if len(powers) < 7 else (1,)
    numbers = [n for power in powers for step in steps if low <= (n := step * 10.0**power) <= high]
    return numbers if len(numbers) > 1 else np.geomspace(low, high, 7)[1::2].tolist()


def _evenly(low: float, high: float, most: int, least_step: float) -> list[float]:
    rough = max((high - low) / most, least_step)
    step = round_numbers(0.999 * rough, 10 * rough)[0]
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [k * step for k in range(first, last + 1)]
