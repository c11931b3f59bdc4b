"""A constant for each label of a category that has many.

They are the random intercepts of an additive model, beside a linear fit of the other inputs: each
is drawn towards 0 by as much as its label's few rows leave it in doubt.
"""

from collections.abc import Mapping

import numpy as np

from roids.data.encoding import Floats, Input
from roids.data.linear import LeastSquares

_ROUNDS = 30
# In standard deviations of the F statistic. Labels that explain less are no input at all.
_LEAST_EVIDENCE = 2.0
_DIGITS = 4


def group_effects(
    codes: Mapping[int, Floats], others: Floats, y: Floats, weights: Floats | None
) -> list[Input]:
    """`codes` has, by column, each row's label. `others` is (rows, inputs)."""
    weights = np.ones(len(y)) if weights is None else weights
    linear, unit = LeastSquares(others, weights), float(np.abs(y).max()) or 1.0
    found: dict[int, Input] = {}
    parts = {column: np.zeros(len(y)) for column in codes}
    for _ in range(_ROUNDS):
        residuals = y / unit - sum(parts.values())
        residuals -= linear.fitted(residuals)
        for column, labels in codes.items():
            residuals += parts[column]
            constants = _shrunk_means(labels, residuals, weights)
            found[column] = Input(column, "groups", constants=tuple(constants.tolist()))
            parts[column] = found[column].of(labels)
            residuals -= parts[column]
    return [
        Input(column, "groups", constants=_rounded(unit * np.array(each.constants)))
        for column, each in found.items()
        if any(each.constants)
    ]


def _shrunk_means(labels: Floats, residuals: Floats, weights: Floats) -> Floats:
    """With the variances of a one-way analysis of variance. Their mean over the rows is 0."""
    known = ~np.isnan(labels)
    groups, residuals, weights = labels[known].astype(np.intp), residuals[known], weights[known]
    sizes = np.bincount(groups, weights)
    residuals = residuals - np.average(residuals, weights=weights)
    means = np.bincount(groups, weights * residuals) / sizes
    n_between, n_within = len(sizes) - 1, len(groups) - len(sizes)
    if n_within < 1:
        return np.zeros(len(sizes))
    within = weights @ (residuals - means[groups]) ** 2 / n_within
    between = sizes @ means**2 / n_between
    if between <= within * (1 + _LEAST_EVIDENCE * np.sqrt(2 / n_between + 2 / n_within)):
        return np.zeros(len(sizes))
    variance = (between - within) * n_between / (sizes.sum() - sizes @ sizes / sizes.sum())
    shrunk: Floats = means * variance / (variance + within / sizes)
    return shrunk - float(np.average(shrunk, weights=sizes))


def _rounded(constants: Floats) -> tuple[float, ...]:
    """So that they can be shown as they are."""
    return tuple(float(f"{constant:.{_DIGITS}g}") for constant in constants)
