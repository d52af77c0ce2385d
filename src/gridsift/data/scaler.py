"""A fitted scaling: it turns a coded table into dense numbers of like size."""

from collections.abc import Sequence, Sized
from itertools import chain

import numpy as np
from msgspec import Struct

from gridsift.core.language import Text
from gridsift.core.types import Floats
from gridsift.data.columns import Column
from gridsift.data.scaling_methods import ScalingMethod


class Curve(Struct, frozen=True, forbid_unknown_fields=True):
    """Straight lines from rising ``knots`` to their ``levels``, flat beyond both ends."""

    output: int
    knots: list[float]
    levels: list[float]


class Scaler(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One output for a numeric column, and a 0/1 indicator for each value of a nominal one.

    An output is ``(value - center) / scale``, which then passes through its curve if it has one.

    Attributes
    ----------
    sources : (outputs,) the input column of each output.
    codes : (outputs,) the nominal value that an output indicates, or None for a number.
    fill : (outputs,) what stands for a missing or unseen value, before scaling.
    center, scale : (outputs,) 0 and 1 for indicators, and under the quantile methods.
    curves : the quantile methods' curves.
    """

    method: ScalingMethod
    sources: list[int]
    codes: list[int | None]
    fill: list[float]
    center: list[float]
    scale: list[float]
    curves: tuple[Curve, ...] = ()

    @property
    def n_outputs(self) -> int:
        return len(self.sources)

    def names(self, columns: Sequence[Column]) -> list[str]:
        """Name each output, as ``H2`` or ``cooling=ONAN``."""
        sources = (columns[j] for j in self.sources)
        return [
            column.name if code is None else f"{column.name}={(column.values or ())[code]}"
            for column, code in zip(sources, self.codes, strict=True)
        ]

    def apply(self, X: Floats) -> Floats:
        """Turn a coded table into rows x outputs, in column order and with no NaN."""
        outputs = np.asarray(X, dtype=np.float64).T[self.sources]
        missing = np.isnan(outputs)
        for output, code in zip(outputs, self.codes, strict=True):
            if code is not None:
                output[:] = output == code
        np.copyto(outputs, np.array(self.fill)[:, None], where=missing)
        outputs -= np.array(self.center)[:, None]
        outputs /= np.array(self.scale)[:, None]
        for curve in self.curves:
            outputs[curve.output] = np.interp(outputs[curve.output], curve.knots, curve.levels)
        return np.asfortranarray(outputs.T)

    def check(self, columns: Sequence[Column]) -> None:
        """Raise ValueError unless this scaler is whole and fits the columns."""
        if list(zip(self.sources, self.codes, strict=False)) != output_layout(columns):
            raise ValueError(Text("the scaling does not match the columns"))
        per_output: Sequence[Sized] = (self.codes, self.fill, self.center, self.scale)
        if any(len(numbers) != self.n_outputs for numbers in per_output):
            raise ValueError(Text("the scaling's lists differ in length"))
        on_curves = chain.from_iterable(curve.knots + curve.levels for curve in self.curves)
        if not np.isfinite([*self.fill, *self.center, *self.scale, *on_curves]).all():
            raise ValueError(Text("the scaling holds a number that is not finite"))
        if any(scale <= 0 for scale in self.scale):
            raise ValueError(Text("a scale is not positive"))
        for curve in self.curves:
            if not 0 <= curve.output < self.n_outputs:
                raise ValueError(Text("a quantile curve belongs to no output"))
            if not 0 < len(curve.knots) == len(curve.levels) or (np.diff(curve.knots) <= 0).any():
                raise ValueError(Text("a quantile curve needs rising knots, and a level for each"))


def output_layout(columns: Sequence[Column]) -> list[tuple[int, int | None]]:
    """The source and the code of each output that these columns give."""
    return [
        (j, code)
        for j, column in enumerate(columns)
        for code in ([None] if column.values is None else range(len(column.values)))
    ]
