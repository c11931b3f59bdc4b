"""What a model keeps of its fit, to say where a new row's target will lie.

The intervals are those of nonlinear regression: the noise's variance, and that of the prediction by
the formula's slopes in its constants, under Student's t. They are worked out on the scale on which
the noise is alike for all targets.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.data.weights import Weighting
from roids.errors import InvalidInputError
from roids.expression.form import NoiseKind
from roids.expression.formula import slopes_of
from roids.expression.trees import Tree

LEAST_RATE = 1e-9  # No expected count or share is taken to be nearer to its end.
_ROWS_AT_ONCE = 8192


class Scale(NamedTuple):
    """The transformation that evens out a kind of noise.

    For relative noise it is asinh(target / knee): a logarithm well over the knee, and a straight
    line under it, so that it takes 0 and either sign.
    """

    kind: NoiseKind
    knee: float | None

    def inside(self, values: Floats) -> Floats:
        return np.clip(values, LEAST_RATE, 1 - LEAST_RATE if self.kind == "binomial" else None)

    def bent(self, values: Floats) -> Floats:
        if self.kind in ("counts", "binomial"):
            roots = np.sqrt(self.inside(values))
            return 2 * (roots if self.kind == "counts" else np.arcsin(roots))
        return np.arcsinh(values / self.knee) if self.knee else values

    def unbent(self, bent: Floats) -> Floats:
        if self.kind == "counts":
            return np.asarray((bent.clip(0) / 2) ** 2)
        if self.kind == "binomial":
            return np.asarray(np.sin(bent.clip(0, math.pi) / 2) ** 2)
        return self.knee * np.sinh(bent) if self.knee else bent

    def slopes(self, values: Floats) -> Floats:
        if self.kind in ("counts", "binomial"):
            values = self.inside(values)
            return 1 / np.sqrt(values if self.kind == "counts" else values * (1 - values))
        return 1 / np.hypot(self.knee, values) if self.knee else np.ones(values.shape)


@dataclass(frozen=True)
class Weights:
    """The fit's weights. A new row without one gets that of the fitted rows with its prediction.

    Attributes:
        kind: What the user gave.
        column: Its name, if it came from a file.
        unit: The weight of a row whose noise is `Uncertainty.sigma`.
        values: Some predictions, in rising order.
        log_variances: For each of those, the logarithm of `unit` over the usual weight.
    """

    kind: Weighting
    column: str | None
    unit: float
    values: tuple[float, ...]
    log_variances: tuple[float, ...]


@dataclass(frozen=True)
class Uncertainty:
    """For a yes/no target there is no noise, and all is said of the formula's own value.

    Attributes:
        sigma: The noise's standard deviation on its `Scale`.
        knee: That of relative noise.
        degrees: The degrees of freedom of `sigma`. With none, there are no intervals.
        places: For each fitted constant, the positions of the tree's nodes that have its value.
        root: Rows of a matrix R, for which RᵀR is the constants' covariance.
        noise: Its kind.
        weights: Those of the fit, if it had any.
        is_positive: Whether relative noise kept all targets over 0.
        skips_gaps: Whether rows with a gap had no part in the fit, and so get no interval.
        widening: Some predictions, each with a factor on `sigma` for doubt about the noise.
    """

    sigma: float
    knee: float | None
    degrees: float
    places: tuple[tuple[int, ...], ...]
    root: tuple[tuple[float, ...], ...]
    noise: NoiseKind = "absolute"
    weights: Weights | None = None
    is_positive: bool = False
    skips_gaps: bool = False
    widening: tuple[tuple[float, float], ...] = ((0.0, 1.0),)

    @property
    def scale(self) -> Scale:
        return Scale(self.noise, self.knee)

    @np.errstate(all="ignore")
    def standard_errors(self, tree: Tree, inputs: Floats) -> Floats:
        """Of the tree's values at (rows, inputs)."""
        errors, root = np.zeros(len(inputs)), np.array(self.root)
        for start in range(0, len(inputs) if root.size else 0, _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            parts = slopes_of(tree, self.places, np.ascontiguousarray(inputs[block].T)) @ root.T
            errors[block] = np.hypot.reduce(np.abs(parts), axis=1)
        return errors

    @np.errstate(all="ignore")
    def ends(
        self, values: Floats, errors: Floats, level: float, weights: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The lower and the upper ones. They are NaN where a value is not finite."""
        values, t = np.where(np.isfinite(values), values, np.nan), t_quantile(level, self.degrees)
        scale, variances = self.scale, np.ones(len(values))
        if own := self.weights:
            variances = np.exp(np.interp(values, own.values, own.log_variances))
        if weights is not None:
            variances = np.where(np.isnan(weights), variances, (own.unit if own else 1) / weights)
        errors = t * errors * scale.slopes(values)
        if self.knee:  # Where a formula passes 0, its relative error has no bound.
            errors = np.where(errors > 1, np.log(errors) + 1, errors)
        sigmas = self.sigma * np.interp(values, *np.transpose(self.widening)) * np.sqrt(variances)
        reach = np.hypot(t * sigmas, errors)
        lower, upper = (scale.unbent(scale.bent(values) + each) for each in (-reach, reach))
        # The way there and back rounds by more than an exact fit's interval is wide.
        lower = np.minimum(lower.clip(0) if self.is_positive else lower, values)
        return lower, np.maximum(upper, values)


def usable(uncertainty: Uncertainty | None, level: object) -> Uncertainty:
    """Raises InvalidInputError, unless it gives intervals at that level."""
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise InvalidInputError(
            "invalid_request", f"interval is {level!r}. Give a share between 0 and 1, such as 0.95."
        )
    if uncertainty is None:
        raise InvalidInputError(
            "no_intervals",
            "This model has no intervals, since an earlier release saved it without its noise. "
            "Fit it again, or export it again from its run on the server.",
        )
    if uncertainty.degrees < 1:
        raise InvalidInputError(
            "no_intervals",
            "This model has no intervals: it has a constant for each row, which leaves none to "
            "show the noise. Take a smaller formula, or fit more rows.",
        )
    return uncertainty


@lru_cache
def t_quantile(level: float, degrees: float) -> float:
    """The value that Student's |t| stays under so often. A model must do without SciPy.

    With t = √degrees · tan(angle), the angle's density is cos(angle) ** (degrees - 1).
    """
    angles = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(degrees)), 50_001)
    density = np.abs(np.cos(angles)) ** (degrees - 1)
    areas = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return math.sqrt(degrees) * math.tan(np.interp(level * areas[-1], areas, angles))


def f_tail(ratio: float, above: float, below: float) -> float:
    """How often Fisher's F is larger, by its logarithm's density. SciPy takes long to import."""
    logs = np.linspace(-20, 20, 20_001) * math.sqrt(2 / above + 2 / below)
    nats = above / 2 * logs - (above + below) / 2 * np.log1p(above / below * np.exp(logs))
    density = np.exp(nats - nats.max())[::-1]
    areas = np.cumsum(density) - density / 2
    return float(np.interp(-math.log(max(ratio, 1e-300)), logs, areas / areas[-1]))
