"""An exponential for kernels. The library's is a call, which keeps a loop from being vectorized."""

import numpy as np
from numpy import float32 as f32

from gridsift.core.compiled import REORDER, helper


@helper(allocates=False, fastmath=REORDER)
def exp(x: np.float32) -> np.float32:
    """For x up to 0. It stops at -30, since products of less would be slow subnormal numbers."""
    x = x if x > f32(-30) else f32(-30)
    power = np.int32(x * f32(1.442695041) - f32(0.5))
    r = x - f32(power) * f32(0.6931471806)
    tail = f32(1 / 24) + r * (f32(1 / 120) + r * (f32(1 / 720) + r * f32(1 / 5040)))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * tail)))
    return series * np.int32((power + 127) << 23).view(np.float32)
