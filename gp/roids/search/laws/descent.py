"""The compiled fit of a form's constants: Levenberg–Marquardt steps under Student's t.

The t distribution's σ is fitted along with the constants. It starts as wide as the first misfit and
narrows as the fit improves, so far rows lead the way at first and are ignored as outliers at last.

`cases` has a row of numbers for each of: the columns' centred logarithms, their signs, and then the
transformed targets, the inverse knees and the weights (see `sample.py`). `work` has four rows for
each node, and three more. All rows are as long as `cases` is wide.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.algebra import WIDE, add_products, factorize, substitute_back
from roids.compiled.exponentials import exponential, hyperbolic_tangent, logarithm
from roids.compiled.jit import inlined, kernel, routine
from roids.compiled.lanes import (
    Lanes,
    absolute,
    fma,
    load,
    minimum,
    negative,
    splat,
    sqrt,
    store,
    total,
    where,
)
from roids.compiled.trigonometry import cosine, sine
from roids.data.encoding import Floats
from roids.search.fitting.noise import LEAST_SIGMA
from roids.search.laws.form import COS, EXP, LOG, PRODUCT, SIN, SUM

# How a step moves a constant.
HELD, LINEARLY, GEOMETRICALLY, AS_EXPONENT = range(4)
# A node's rows: its value; the sum or the product of its children; a factor's value before its
# power; the derivative of the residual by the logarithm of the value, or by a factor's sum.
VALUE, INNER, BASE, FLOW = range(4)
RESIDUAL, SLOPE, SPARE = range(-3, 0)

DEGREES = 3.0
_FAR = 1e30  # The residual where a form is not finite.
_ATTEMPTS = 4
_CONVERGED = 0.02


class Problem(NamedTuple):
    kinds: NDArray[np.int64]
    parents: NDArray[np.int64]
    modes: NDArray[np.int8]
    cases: Floats
    n_cases: int
    is_absolute: bool


class Scratch(NamedTuple):
    work: Floats
    jacobian: Floats
    gram: Floats  # Left as it was for the last start's last step.
    upper: Floats
    steps: Floats
    trial: Floats


@kernel
def descend(
    problem: Problem,
    starts: Floats,
    odd: NDArray[np.bool_],
    n_steps: int,
    unsure: int,
    scratch: Scratch,
    outcomes: Floats,
) -> int:
    """Improve each start in place, after trying both signs of the product `unsure`, unless it is 0.

    A row of `outcomes` gets the negative log-likelihood and σ. Gives the number of passes.
    """
    passes, work, trial = 0, scratch.work, scratch.trial
    for start in range(len(starts)):
        values, signs = starts[start], odd[start]
        _predict(problem, values, signs, work)
        variance = _first_variance(problem, work)
        if unsure:
            values[unsure, 0] *= -1
            _predict(problem, values, signs, work)
            if _first_variance(problem, work) < variance:
                variance = _first_variance(problem, work)
            else:
                values[unsure, 0] *= -1
                _predict(problem, values, signs, work)
        damping = 1e-4
        for _ in range(n_steps):
            loss = tried = _loss(problem, work, variance)
            n_free = _normal_equations(problem, values, variance, scratch)
            for _attempt in range(_ATTEMPTS):
                _step(problem.modes, values, n_free, damping, scratch)
                _predict(problem, trial, signs, work)
                tried = _loss(problem, work, variance)
                passes += 1
                if tried < loss:
                    break
                damping = max(damping * 20, 1e-5)
            if not tried < loss:
                _predict(problem, values, signs, work)
                break
            for node in range(len(values)):
                for place in range(values.shape[1]):
                    values[node, place] = trial[node, place]
            damping /= 30
            variance = _refitted_variance(problem, work, variance, 2)
            if loss - tried < _CONVERGED:
                break
        variance = _refitted_variance(problem, work, variance, 5)
        spread = problem.n_cases * math.log(variance)
        outcomes[start, 0] = (spread + (DEGREES + 1) * _loss(problem, work, variance)) / 2
        outcomes[start, 1] = math.sqrt(variance)
        passes += 2
    return passes


@inlined
def _row(node: int, which: int, width: int) -> int:
    return (3 + 4 * node + which) * width


@routine
def _predict(problem: Problem, values: Floats, odd: NDArray[np.bool_], work: Floats) -> None:
    kinds, cases, width = problem.kinds, problem.cases, problem.cases.shape[1]
    for node in range(len(kinds)):
        neutral = splat(1.0 if kinds[node] == PRODUCT else 0.0, WIDE)
        for case in range(0, width, WIDE):
            store(work, _row(node, INNER, width) + case, neutral)
    for node in range(len(kinds) - 1, 0, -1):
        own, above = _row(node, VALUE, width), _row(problem.parents[node], INNER, width)
        if kinds[node] == PRODUCT:
            _product(values[node], odd[node], cases, own, work)
            for case in range(0, width, WIDE):
                value = load(work, above + case, WIDE) + load(work, own + case, WIDE)
                store(work, above + case, value)
        else:
            _factor(kinds[node], values[node, 0], odd[node, 0], own, width, work)
            for case in range(0, width, WIDE):
                value = load(work, above + case, WIDE) * load(work, own + case, WIDE)
                store(work, above + case, value)
    _compare(cases, problem.is_absolute, work)


@inlined
def _product(values: Floats, odd: NDArray[np.bool_], cases: Floats, own: int, work: Floats) -> None:
    n_columns, width = len(values) - 1, cases.shape[1]
    for case in range(0, width, WIDE):
        logs, varies = splat(0.0, WIDE), False
        value = load(work, own + INNER * width + case, WIDE) * values[0]
        for column in range(n_columns):
            if values[1 + column] != 0:
                logs = fma(load(cases, column * width + case, WIDE), values[1 + column], logs)
                varies = True
            if odd[1 + column]:
                value = value * load(cases, (n_columns + column) * width + case, WIDE)
        if varies:
            value = value * exponential(logs)
        store(work, own + case, value)


@inlined
def _factor(kind: int, power: float, is_odd: bool, own: int, width: int, work: Floats) -> None:
    for case in range(own, own + width, WIDE):
        base = load(work, case + INNER * width, WIDE)
        if kind == EXP:
            base = exponential(base)
        elif kind == LOG:
            base = logarithm(absolute(base))
        elif kind == SIN:
            base = sine(base)
        elif kind == COS:
            base = cosine(base)
        elif kind != SUM:
            base = hyperbolic_tangent(base)
        store(work, case + BASE * width, base)
        value = absolute(base)
        if power == -1:
            value = 1.0 / value
        elif power == 2:
            value = value * value
        elif power != 1:
            value = exponential(logarithm(value) * power)
        if is_odd:
            value = where(base < 0.0, negative(value), value)
        store(work, case, value)


@inlined
def _compare(cases: Floats, is_absolute: bool, work: Floats) -> None:
    """Fill in the residuals, and their derivatives by the prediction."""
    width = cases.shape[1]
    targets = (len(cases) - 3) * width
    knees, weights = targets + width, targets + 2 * width
    for case in range(0, width, WIDE):
        value, slope = load(work, _row(0, INNER, width) + case, WIDE), splat(1.0, WIDE)
        if not is_absolute:
            inverse = load(cases, knees + case, WIDE)
            ratio = minimum(1e150, absolute(value * inverse))
            length = sqrt(fma(ratio, ratio, 1.0))
            bent, slope = logarithm(ratio + length), inverse / length
            value = where(value < 0.0, negative(bent), bent)
        weight = load(cases, weights + case, WIDE)
        residual = load(cases, targets + case, WIDE) - value
        residual = where(absolute(residual) < _FAR, residual, _FAR)
        store(work, _row(0, RESIDUAL, width) + case, residual * weight)
        store(work, _row(0, SLOPE, width) + case, slope * weight)


@routine
def _loss(problem: Problem, work: Floats, variance: float) -> float:
    sums = splat(0.0, WIDE)
    for case in range(0, problem.cases.shape[1], WIDE):
        residual = load(work, case, WIDE)
        sums = sums + logarithm(fma(residual * residual, 1 / (DEGREES * variance), 1.0))
    return float(total(sums))


@routine
def _first_variance(problem: Problem, work: Floats) -> float:
    """From the geometric mean of the squared residuals, which is 0.28 σ² for normal ones."""
    least = LEAST_SIGMA**2
    return least * math.exp(_loss(problem, work, least / DEGREES) / problem.n_cases) / 0.28


@routine
def _refitted_variance(problem: Problem, work: Floats, variance: float, n_rounds: int) -> float:
    width = problem.cases.shape[1]
    for _ in range(n_rounds):
        squares = weights = splat(0.0, WIDE)
        for case in range(0, width, WIDE):
            square = load(work, case, WIDE) * load(work, case, WIDE)
            weight = 1.0 / fma(square, 1 / (DEGREES * variance), 1.0)
            squares, weights = fma(weight, square, squares), weights + weight
        padding = width - problem.n_cases
        variance = max(total(squares) / max(total(weights) - padding, 1e-9), LEAST_SIGMA**2)
    return variance


@routine
def _normal_equations(problem: Problem, values: Floats, variance: float, scratch: Scratch) -> int:
    """Gives the number of free constants. A coefficient's derivative is by its logarithm."""
    kinds, modes, cases = problem.kinds, problem.modes, problem.cases
    work, jacobian, width = scratch.work, scratch.jacobian, cases.shape[1]
    for case in range(0, width, WIDE):
        residual = load(work, case, WIDE)
        root = 1.0 / sqrt(fma(residual * residual, 1 / (DEGREES * variance), 1.0))
        slope = load(work, _row(0, SLOPE, width) + case, WIDE)
        store(work, _row(0, FLOW, width) + case, root * slope)
        store(work, _row(0, SPARE, width) + case, root * residual)
    end = 0
    for node in range(1, len(kinds)):
        own, above = _row(node, VALUE, width), _row(problem.parents[node], FLOW, width)
        for case in range(0, width, WIDE):
            flow, at = load(work, above + case, WIDE), own + case
            if kinds[node] == PRODUCT:
                flow = flow * load(work, at, WIDE)
            else:
                base = load(work, at + BASE * width, WIDE)
                if modes[node, 0]:
                    store(jacobian, end + case, _finite(flow * logarithm(absolute(base))))
                inner = load(work, at + INNER * width, WIDE)
                flow = flow * _relative_slope(kinds[node], inner, base) * values[node, 0]
            store(work, at + FLOW * width, _finite(flow))
        for place in range(values.shape[1]):
            if modes[node, place]:
                for case in range(0, width if kinds[node] == PRODUCT else 0, WIDE):
                    flow = load(work, own + FLOW * width + case, WIDE)
                    if place:
                        flow = flow * load(cases, (place - 1) * width + case, WIDE)
                    store(jacobian, end + case, flow)
                end += width
    for case in range(0, width, WIDE):
        store(jacobian, end + case, load(work, _row(0, SPARE, width) + case, WIDE))
    add_products(jacobian, end // width + 1, width, scratch.gram, False)
    return int(end // width)


@inlined
def _finite(x: Lanes) -> Lanes:
    return where(absolute(x) < 1e100, x, 0.0)


@inlined
def _relative_slope(kind: int, inner: Lanes, base: Lanes) -> Lanes:
    """The derivative of log f, where `base` is f(`inner`)."""
    if kind == SUM:
        slope = splat(1.0, WIDE)
    elif kind == EXP:
        slope = base
    elif kind == LOG:
        slope = 1.0 / inner
    elif kind == SIN:
        slope = cosine(inner)
    elif kind == COS:
        slope = negative(sine(inner))
    else:
        slope = 1.0 - base * base
    return slope / base


@routine
def _step(
    modes: NDArray[np.int8], values: Floats, n_free: int, damping: float, scratch: Scratch
) -> None:
    """Write `values`, moved by one damped step, into `trial`."""
    steps = scratch.steps
    factorize(scratch.gram, n_free, damping, scratch.upper)
    for row in range(n_free):
        steps[row] = scratch.upper[row, n_free]
    substitute_back(scratch.upper, n_free, steps)
    row = 0
    for node in range(len(values)):
        for place in range(values.shape[1]):
            mode, value = modes[node, place], values[node, place]
            if mode == LINEARLY:
                value *= 1 + steps[row]
            elif mode == GEOMETRICALLY:
                value *= math.exp(min(max(steps[row], -50.0), 50.0))
            elif mode == AS_EXPONENT:
                reach = max(1.0, abs(value))
                value += min(max(steps[row], -reach), reach)
            scratch.trial[node, place] = value
            row += mode != HELD
