"""Bringing wild values near the rest of their column.

One code such as 9999999 would make up its column's whole deviation. The other rows would then be
all but equal, and neither a penalty nor float32 would let the column tell anything.
"""

import numpy as np
from msgspec.structs import replace

from gridsift.core.types import Floats
from gridsift.data.dataset import Dataset
from gridsift.data.scaler import Curve, Scaler
from gridsift.data.scaling import fit_scaler
from gridsift.data.scaling_methods import ScalingMethod

_GAP = 30  # times the range of the values before it; even a gas's long tail has no such gap
_ONE_IN = 10  # of a column's distinct values may be wild at each end
_REACH = 0.25  # of the others' range: enough to mark a fault, too little for a slip to tilt the fit


def fit_tame_scaler(data: Dataset, method: ScalingMethod) -> Scaler:
    """As `fit_scaler`, but wild values come to lie just beyond the rest, in their order."""
    weights = data.weights
    scaler = fit_scaler(data.X, data.columns, method, weights)
    fill, center, scale = scaler.fill.copy(), scaler.center.copy(), scaler.scale.copy()
    curves = {curve.output: curve for curve in scaler.curves}
    for output, (j, code) in enumerate(zip(scaler.sources, scaler.codes, strict=True)):
        if code is None and output not in curves and (bend := _bend(data.X[:, j])):
            knots, levels = bend
            tamed = np.interp(data.X[:, [j]], knots, levels)
            own = fit_scaler(
                tamed, [data.columns[j]], "standard" if method == "auto" else method, weights
            )
            curves[output] = Curve(
                output, knots.tolist(), own.apply(levels[:, None])[:, 0].tolist()
            )
            fill[output] = float(np.interp(own.fill[0], levels, knots))
            center[output], scale[output] = 0.0, 1.0
    return replace(scaler, fill=fill, center=center, scale=scale, curves=tuple(curves.values()))


def _bend(cells: Floats) -> tuple[Floats, Floats] | None:
    """The wild values and the ends of the rest, and where each goes. None if no value is wild."""
    values = np.sort(cells)
    values = values[np.append(values[:-1] != values[1:], True) & (values == values)]
    few = len(values) // _ONE_IN
    if not few or values[-1] - values[0] <= _GAP * (values[-1 - few] - values[few]):
        return None
    n_low, n_high = _count_wild(-values[::-1], few), _count_wild(values, few)
    if not n_low + n_high:
        return None
    lows, highs = values[: n_low + 1], values[-1 - n_high :]
    width = _REACH * (highs[0] - lows[-1])
    below = np.linspace(lows[-1], lows[-1] - width, len(lows))[::-1]
    return np.append(lows, highs), np.append(
        below, np.linspace(highs[0], highs[0] + width, len(highs))
    )


def _count_wild(values: Floats, few: int) -> int:
    """How many of the last few rising values lie beyond a gap."""
    last = values[-1 - few :]
    gaps = np.diff(last) / _GAP > last[:-1] - values[few]
    return few - int(gaps.argmax()) if gaps.any() else 0
