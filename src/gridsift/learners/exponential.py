"""The exponential and the logarithm on lanes, for a softmax and its loss."""

from typing import Any

from gridsift.core.compiled import helper
from gridsift.core.lanes import as_floats, as_whole, multiply_add, same_bits, spread, where

_LEAST_LOGIT = -30.0  # below the largest; products of smaller odds would be slow subnormals
_LOG_2 = 0.6931471806


@helper(allocates=False)
def exp(x: Any) -> Any:
    """exp of lanes up to 0, which are first raised to the least logit."""
    x = where(x > _LEAST_LOGIT, x, _LEAST_LOGIT)
    power = as_whole(multiply_add(x, 1 / _LOG_2, -0.5))
    r, series = multiply_add(as_floats(power), -_LOG_2, x), spread(1 / 5040)
    for term in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = multiply_add(series, r, term)
    return series * same_bits(power + 127 << 23)


@helper(allocates=False)
def log(x: Any) -> Any:
    """log of lanes from 1 up, by the series of artanh."""
    power = (same_bits(x * 1.414213562) >> 23) - 127
    mantissa = x * same_bits(spread(127) - power << 23)
    r, series = (mantissa - 1) / (mantissa + 1), spread(2 / 7)
    for term in (2 / 5, 2 / 3, 2.0):
        series = multiply_add(series, r * r, term)
    return multiply_add(as_floats(power), _LOG_2, r * series)
