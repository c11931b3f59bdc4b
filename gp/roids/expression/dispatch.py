"""Every operation on lanes, for code that picks among them inside its loop."""

import numpy as np

from roids.compiled.exponentials import exponential, hyperbolic_tangent, logarithm
from roids.compiled.jit import inlined
from roids.compiled.lanes import Lanes, absolute, sqrt, where
from roids.compiled.trigonometry import LARGEST_ARGUMENT, cosine, sine
from roids.expression import trees


@inlined
def operate(op: int, x: Lanes, y: Lanes) -> Lanes:
    """All but SUBTRACT and NEGATE. Sine and cosine give NaN past LARGEST_ARGUMENT."""
    if op == trees.MULTIPLY:
        return x * y
    if op == trees.ADD:
        return x + y
    if op == trees.QUOTIENT:
        return x / sqrt(1.0 + y * y)
    if op == trees.DIVIDE:
        return x / y
    if op == trees.SQUARE:
        return x * x
    if op == trees.SIN:
        return where(absolute(x) < LARGEST_ARGUMENT, sine(x), np.nan)
    if op == trees.COS:
        return where(absolute(x) < LARGEST_ARGUMENT, cosine(x), np.nan)
    if op == trees.TANH:
        return hyperbolic_tangent(x)
    if op == trees.EXP:
        return exponential(x)
    if op == trees.LOG:
        return logarithm(absolute(x))
    if op == trees.SQRT:
        return sqrt(absolute(x))
    return absolute(x)
