"""What a model keeps of its fit, to say where a new row's target will lie.

The intervals are those of nonlinear regression: the noise's variance, and that of the prediction by
the formula's slopes in its constants, under Student's t.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from roids.data.encoding import Floats
from roids.errors import InvalidInputError
from roids.expression.trees import Tree

_RELATIVE_STEP = 1e-6
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Uncertainty:
    """For a yes/no target there is no noise, and all is said of the log-odds.

    Attributes:
        sigma: The noise's standard deviation, for a row of average weight.
        knee: None for absolute noise. Relative noise is that of asinh(target / knee).
        degrees: The degrees of freedom of `sigma`. With none, there are no intervals.
        places: For each fitted constant, the positions of the tree's nodes that have its value.
        root: Rows of a matrix R, for which RᵀR is the constants' covariance.
    """

    sigma: float
    knee: float | None
    degrees: int
    places: tuple[tuple[int, ...], ...]
    root: tuple[tuple[float, ...], ...]

    @np.errstate(all="ignore")
    def doubts(self, tree: Tree, inputs: Floats, values: Floats) -> Floats:
        """The standard errors of the tree's `values` at (rows, inputs), on the scale of `sigma`."""
        doubts, root = np.zeros(len(inputs)), np.array(self.root)
        for start in range(0, len(inputs) if root.size else 0, _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            parts = slopes_of(tree, self.places, inputs[block]) @ root.T
            doubts[block] = np.hypot.reduce(np.abs(parts), axis=1)
        return doubts if self.knee is None else doubts / np.hypot(self.knee, values)

    @np.errstate(all="ignore")
    def ends(self, values: Floats, doubts: Floats, level: float) -> tuple[Floats, Floats]:
        """The lower and the upper ones. They are NaN where a value is not finite."""
        values, t = np.where(np.isfinite(values), values, np.nan), t_quantile(level, self.degrees)
        if self.knee is None:
            reach = t * np.hypot(self.sigma, doubts)
            return values - reach, values + reach
        # Where a formula passes 0, its relative doubt has no bound, and sinh would overflow.
        reach = np.hypot(
            t * self.sigma, np.where(t * doubts > 1, np.log(t * doubts) + 1, t * doubts)
        )
        middle = np.arcsinh(values / self.knee)
        lower, upper = self.knee * np.sinh(middle - reach), self.knee * np.sinh(middle + reach)
        # The way through asinh rounds by more than an exact fit's interval is wide.
        return np.minimum(lower, values), np.maximum(upper, values)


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


@np.errstate(all="ignore")
def slopes_of(tree: Tree, places: Sequence[Sequence[int]], inputs: Floats) -> Floats:
    """(rows, constants) derivatives at (rows, inputs), with 0 for one that is not finite."""
    columns, slopes = np.ascontiguousarray(inputs.T), np.empty((len(places), len(inputs)))
    for at, nodes in enumerate(places):
        step = np.zeros(len(tree.values))
        step[list(nodes)] = size = _RELATIVE_STEP * (abs(tree.values[nodes[0]]) or 1.0)
        above, below = (Tree(tree.ops, tree.values + by).evaluate(columns) for by in (step, -step))
        slopes[at] = (above - below) / (2 * size)
    return np.nan_to_num(slopes.T, posinf=0, neginf=0)


def t_quantile(level: float, degrees: float) -> float:
    """The value that Student's |t| stays under so often. A model must do without SciPy.

    With t = √degrees · tan(angle), the angle's density is cos(angle) ** (degrees - 1).
    """
    angles = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(degrees)), 50_001)
    density = np.abs(np.cos(angles)) ** (degrees - 1)
    areas = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return math.sqrt(degrees) * math.tan(np.interp(level * areas[-1], areas, angles))
