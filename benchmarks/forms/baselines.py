"""What a careful user of SciPy would do: a dozen standard forms by BIC, or a smoothing spline."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import least_squares

from roids.data.encoding import Floats

Curve = Callable[[Floats], Floats]
Model = Callable[..., Floats]  # (x, constants)

# For x and y in units of their largest values. Each has a few starts.
_RATES, _PLACES = (0.5, 3, 15), (0.2, 0.5, 0.8)
_FORMS: dict[str, tuple[Model, list[Sequence[float]]]] = {
    "line": (lambda x, a, b: a + b * x, [(0.5, 0.1)]),
    "quadratic": (lambda x, a, b, c: a + b * x + c * x**2, [(0.5, 0.1, 0.1)]),
    "power": (lambda x, a, b: a * x**b, [(1, 1), (0.1, -1)]),
    "logarithm": (lambda x, a, b: a + b * np.log(x), [(1, 0.01)]),
    "exponential": (lambda x, a, k: a * np.exp(k * (x - 1)), [(1, 2), (0.1, -2)]),
    "to a level": (
        lambda x, c, a, k: c + a * np.exp(-k * x),
        [(c, a, k) for c, a in ((0.1, 1), (1, -0.9)) for k in _RATES],
    ),
    "saturation": (lambda x, a, k: a * x / (k + x), [(1, 0.05), (2, 1)]),
    "logistic": (
        lambda x, a, k, m: a / (1 + np.exp(-k * (x - m))),
        [(1, k, m) for k in (10, -10) for m in _PLACES],
    ),
    "log-logistic": (
        lambda x, c, d, m, n: c + (d - c) / (1 + (x / m) ** n),
        [(c, 1.1 - c, m, 2) for c in (0.1, 1) for m in (0.02, 0.3, 0.8)],
    ),
    "peak": (
        lambda x, c, a, m, s: c + a * np.exp(-(((x - m) / s) ** 2) / 2),
        [(0.1, 1, m, 0.1) for m in _PLACES],
    ),
    "two exponentials": (
        lambda x, a, k, b, j: a * np.exp(-k * x) + b * np.exp(-j * x),
        [(1, 20, 0.3, 2), (-1, 20, 1.2, 2)],
    ),
    "wave": (
        lambda x, c, a, b, w: c + a * np.sin(w * x) + b * np.cos(w * x),
        [(0.5, 0.1, 0.1, w) for w in (9, 13, 17, 21, 25, 30)],
    ),
}
_WITHOUT_AN_ORIGIN = {"line", "quadratic", "exponential", "to a level", "logistic", "peak", "wave"}


@np.errstate(all="ignore")
def fitted(
    model: Model, starts: Sequence[Sequence[float]], x: Floats, y: Floats, is_relative: bool
) -> tuple[Floats, float]:
    """The constants of least squares, on the logarithms if relative, and the sum of squares."""
    bend = np.log if is_relative else np.asarray
    best = np.array(starts[0], float), np.inf
    for start in starts:
        with suppress(ValueError):  # It is not finite at the start.
            found = least_squares(
                lambda p: bend(model(x, *p)) - bend(y),
                start,
                method="lm",
                x_scale="jac",
                max_nfev=400,
            )
            if 2 * found.cost < best[1]:
                best = found.x, 2 * found.cost
    return best


def best_by_bic(x: Floats, y: Floats) -> tuple[str, Curve]:
    """Each form is fitted to the targets and, if all are positive, to their logarithms."""
    unit, options = np.abs(y).max(), []
    for name, (model, starts) in _FORMS.items():
        origin = x.min() if name in _WITHOUT_AN_ORIGIN else 0.0
        reach = np.abs(x - origin).max()
        for is_relative in (False, True)[: 1 + (y.min() > 0)] * (len(starts[0]) < len(y) - 1):
            constants, squares = fitted(model, starts, (x - origin) / reach, y / unit, is_relative)
            bic = len(y) * np.log(squares + 1e-300) + len(constants) * np.log(len(y))
            bic += 2 * np.log(y / unit).sum() if is_relative else 0
            options.append((bic, name, origin, reach, constants))
    _, name, origin, reach, constants = min(options, key=lambda option: option[0])
    return name, lambda new: unit * _FORMS[name][0]((new - origin) / reach, *constants)


def spline(x: Floats, y: Floats, is_relative: bool) -> tuple[str, Curve]:
    """Smoothed by generalised cross-validation, and straight past the ends.

    It is told to take logarithms: of the target if its noise is relative, and of an x that spans
    over two decades.
    """
    along = np.log if x.min() > 0 and x.max() > 100 * x.min() else np.asarray
    levels, codes, counts = np.unique(along(x), return_inverse=True, return_counts=True)
    means = np.bincount(codes, np.log(y) if is_relative else y) / counts
    step = np.ptp(levels) / len(levels)
    if len(levels) < 5:  # Too few for SciPy's spline.
        curve = np.polynomial.Polynomial.fit(levels / step, means, min(2, len(levels) - 1))
        slope = curve.deriv()
    else:
        with warnings.catch_warnings(action="ignore"):
            curve = make_smoothing_spline(levels / step, means, counts.astype(float))
        slope = curve.derivative()

    def values(new: Floats) -> Floats:
        within = along(new).clip(levels[0], levels[-1])
        bent = curve(within / step) + slope(within / step) * (along(new) - within) / step
        return np.asarray(np.exp(bent) if is_relative else bent)

    return "spline", values
