"""Sine and cosine on lanes, since the C library's take one number at a time.

x is reduced to r = x − k·π in [−π/2, π/2], with π in three parts and each step rounded once, and
sin r is an odd polynomial. Cosine is the same with k a half-integer. The result is within a few
units in the last place, for |x| up to LARGEST_ARGUMENT.
"""

import math

from roids.compiled.jit import inlined
from roids.compiled.lanes import Lanes, fma, negative_where_odd

LARGEST_ARGUMENT = 2.0**45

_PI_PARTS = (math.pi, 1.2246467991473532e-16, -2.9947698097183397e-33)
# A Chebyshev fit of (sin(r)/r − 1)/r² in r², a little past π/2; the highest power first.
_COEFFICIENTS = (
    2.7294235124755112e-15,
    -7.643806115860615e-13,
    1.6058972103958002e-10,
    -2.5052107535623844e-08,
    2.7557319218515982e-06,
    -0.00019841269841252546,
    0.008333333333333312,
    -0.16666666666666666,
)
# Adding this rounds to an integer, and leaves its parity in the last bit.
ROUNDER = 1.5 * 2.0**52


@inlined
def sine(x: Lanes) -> Lanes:
    turns = fma(x, 1 / math.pi, ROUNDER)
    return negative_where_odd(_reduced_sine(x, turns - ROUNDER), turns)


@inlined
def cosine(x: Lanes) -> Lanes:
    turns = fma(x, 1 / math.pi, 0.5) + ROUNDER
    return negative_where_odd(_reduced_sine(x, (turns - ROUNDER) - 0.5), turns)


@inlined
def _reduced_sine(x: Lanes, k: Lanes) -> Lanes:
    r = fma(k, -_PI_PARTS[2], fma(k, -_PI_PARTS[1], fma(k, -_PI_PARTS[0], x)))
    square = r * r
    series = fma(square, _COEFFICIENTS[0], _COEFFICIENTS[1])
    for power in range(2, len(_COEFFICIENTS)):
        series = fma(series, square, _COEFFICIENTS[power])
    return fma(series, square * r, r)
