"""exp, log and tanh on lanes, each within a few units in the last place."""

import math

from roids.compiled.jit import inlined
from roids.compiled.lanes import (
    Lanes,
    absolute,
    exponent,
    fma,
    maximum,
    minimum,
    negative,
    power_of_two,
    where,
)
from roids.compiled.trigonometry import ROUNDER

_LN2_PARTS = (math.log(2), 2.3190468138462996e-17)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, 1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(21, 1, -2))
_TINY = 2.0**-1000


@inlined
def exponential(x: Lanes) -> Lanes:
    k, excess = _reduced(maximum(-760.0, minimum(720.0, x)))
    return _times_power_of_two(excess + 1.0, k)


@inlined
def hyperbolic_tangent(x: Lanes) -> Lanes:
    k, excess = _reduced(minimum(40.0, absolute(x) * 2.0))
    scale = power_of_two(k + ROUNDER)
    grown = fma(scale, excess, scale - 1.0)  # exp(2|x|) − 1, without cancellation.
    magnitude = grown / (grown + 2.0)
    return where(x < 0.0, negative(magnitude), magnitude)


@inlined
def logarithm(x: Lanes) -> Lanes:
    """For x that is not negative."""
    is_tiny = x < _TINY
    normal = where(is_tiny, x * 2.0**100, x)
    k = exponent(normal * math.sqrt(0.5)) + 1.0
    mantissa = _times_power_of_two(normal, negative(k))  # From √½ to √2.
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    square = ratio * ratio
    series = fma(square, _ATANH_SERIES[0], _ATANH_SERIES[1])
    for power in range(2, len(_ATANH_SERIES)):
        series = fma(series, square, _ATANH_SERIES[power])
    value = fma(
        where(is_tiny, k - 100.0, k), _LN2_PARTS[0], fma(series, square * ratio, 2.0 * ratio)
    )
    return where(x == 0.0, -math.inf, where(x < math.inf, value, x))


@inlined
def _reduced(x: Lanes) -> tuple[Lanes, Lanes]:
    """The integer k and the small excess for which exp(x) = 2^k × (1 + excess)."""
    k = fma(x, 1 / math.log(2), ROUNDER) - ROUNDER
    r = fma(k, -_LN2_PARTS[1], fma(k, -_LN2_PARTS[0], x))
    series = fma(r, _EXP_SERIES[0], _EXP_SERIES[1])
    for power in range(2, len(_EXP_SERIES)):
        series = fma(series, r, _EXP_SERIES[power])
    return k, fma(series, r * r, r)


@inlined
def _times_power_of_two(x: Lanes, k: Lanes) -> Lanes:
    """In two steps, since 2^k alone may be out of range."""
    half = fma(k, 0.5, ROUNDER)
    return x * power_of_two(half) * power_of_two(k - (half - ROUNDER) + ROUNDER)
