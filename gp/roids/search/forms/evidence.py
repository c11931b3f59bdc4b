"""How well a formula explains a small table: its description length, in nats. Less is better.

It is the negative logarithm of the marginal likelihood, with σ and the constants integrated out.
Unlike a likelihood at the best σ, that gives no credit for threading a curve through a few rows.
"""

import math
from typing import NamedTuple

import numpy as np

from roids.data.split import Dataset
from roids.data.table import Indices
from roids.search.fitting.noise import Floats, NoiseSetting, Targets, tied
from roids.search.fitting.rows import root_weights, some_rows
from roids.search.fitting.suspects import outlier_scores
from roids.search.forms.fitter import Mask

_KNEE = 0.1  # Of the median target, where some targets are 0 or have the other sign.
_PRICE_OF_RELATIVE, _PRICE_OF_A_KNEE = 2.0, 2.5
_PRICE_OF_RELATIVE_A_ROW, _PRICE_OF_BIAS = 0.02, 0.25
_PRICE_OF_OUTLIERS = 1.5  # For having any. Saying which rows they are costs extra.
_PRICE_OF_LACK_OF_FIT = 1.5
_REBATE = 1.0  # A constant's prior is narrower than the targets' whole spread, by this many nats.
_LEAST_PRICE, _FEW_ROWS = 2.8, 0.7
_NORMAL_ENTROPY = math.log(2 * math.pi * math.e) / 2
_FAR = 6.0  # In median residuals. With none so far off, there is no outlier.


class Evidence(NamedTuple):
    length: float
    noise: int  # Its position in `Observations.noises`.


class Observations:
    """`columns` is (inputs, rows). Replicates share their number in `conditions`."""

    def __init__(self, columns: Floats, noises: list[Targets], conditions: Indices) -> None:
        self.columns, self.noises, self.y = columns, noises, noises[0].y
        self._conditions = np.unique(conditions, return_inverse=True)[1]
        self.n_conditions = int(self._conditions.max()) + 1
        relative = _PRICE_OF_RELATIVE + _PRICE_OF_A_KNEE * (not _is_one_sided(self.y))
        relative += _PRICE_OF_RELATIVE_A_ROW * len(self.y)
        self._prices = {"absolute": 0.0, "relative": relative}

    def outliers(self, predicted: Floats, noise: int, cut: float = 1.0) -> Mask:
        """At a `cut` of 1 they are the suspect rows."""
        errors = np.sort(np.abs(self.noises[noise].residuals(predicted)))
        if errors[-1] <= cut * _FAR * errors[len(errors) // 2]:
            return np.zeros(len(errors), np.bool_)
        return outlier_scores(predicted, self.noises[noise]) > cut

    def best_evidence(self, predicted: Floats, n_constants: float) -> Evidence:
        return min(self.evidence(predicted, n_constants, at) for at in range(len(self.noises)))

    def evidence(self, predicted: Floats, n_constants: float, noise: int) -> Evidence:
        if not np.isfinite(predicted).all():
            return Evidence(math.inf, noise)
        targets = self.noises[noise]
        residuals, spread = targets.residuals(predicted) / targets.unit, targets.deviation
        n_rows = len(residuals)
        misfit = self._misfit(residuals, np.ones(n_rows, np.bool_), n_constants, targets)
        is_far = self.outliers(predicted, noise)
        n_far = int(is_far.sum())
        # Among few rows, the constants can be bent to hit all the others.
        if 0 < n_far <= n_rows - 2 * n_constants - 2:
            width = max(spread, float(np.median(np.abs(residuals[is_far]))))
            gross = np.log(math.pi * width * (1 + (residuals[is_far] / width) ** 2)).sum()
            which = math.log(math.comb(n_rows, n_far)) + _PRICE_OF_OUTLIERS
            rest = self._misfit(residuals, ~is_far, n_constants, targets)
            misfit = min(misfit, rest + float(gross) + which)
        # Where noise is large or rows are few, a constant would otherwise come almost free.
        sigma = float(np.sqrt(np.mean(residuals[~is_far] ** 2)))
        unpaid = max(0.0, _LEAST_PRICE - self._occam(targets) + math.log(sigma + 1e-300))
        few = _FEW_ROWS * (n_constants - 1) / max(n_rows - n_constants, 1)
        misfit += n_constants * (unpaid + few)
        if targets.kind == "relative":  # Such a fit falls short of the mean, by σ²/2.
            misfit += _PRICE_OF_BIAS * n_rows * min(sigma, 0.5) ** 2
        return Evidence(misfit + self._overhead(targets, n_constants), noise)

    def log_sigmas(self, length: float, n_constants: int) -> Floats:
        """For each noise, about the ln σ at which a formula would have that length."""
        rest = [length - self._overhead(each, n_constants) for each in self.noises]
        return np.array([each / (len(self.y) - n_constants) - _NORMAL_ENTROPY for each in rest])

    def _overhead(self, targets: Targets, n_constants: float) -> float:
        return n_constants * self._occam(targets) + targets.log_stretch + self._prices[targets.kind]

    def _occam(self, targets: Targets) -> float:
        """What a constant costs if σ is 1: the range that it could have had, over its error."""
        return math.log(targets.deviation * math.sqrt(len(self.y))) - _REBATE

    def _misfit(self, residuals: Floats, kept: Mask, n_constants: float, targets: Targets) -> float:
        """Replicates may share an error. They then say no more of the shape than one row does."""

        def of_squares(squares: float, degrees: float) -> float:
            if degrees < 1:
                return math.inf
            squares = max(squares, degrees * targets.least_sigma**2)
            return degrees / 2 * math.log(math.pi * squares) - math.lgamma(degrees / 2)

        residuals, conditions = residuals[kept], self._conditions[kept]
        n_rows, whole = len(residuals), float(residuals @ residuals)
        misfit = of_squares(whole, n_rows - n_constants)
        if self.n_conditions < len(kept):
            roots = targets.root_weights[kept]
            weights = np.bincount(conditions, roots**2)
            means = np.bincount(conditions, residuals * roots) / (weights + 1e-300)
            within = float(((residuals - means[conditions] * roots) ** 2).sum())
            between, n_levels = float(weights @ means**2), np.count_nonzero(weights)
            if n_levels <= n_constants:
                return math.inf
            if between * (n_rows - n_levels) > within * (n_levels - n_constants):
                parts = (within, n_rows - n_levels), (between, n_levels - n_constants)
                misfit = min(misfit, sum(of_squares(*p) for p in parts) + _PRICE_OF_LACK_OF_FIT)
        return misfit


def observed(data: Dataset, rows: Indices, most: int, noise: NoiseSetting) -> Observations:
    """Up to `most` of those rows, with the kinds of noise that all of them allow."""
    table, some = data.table, some_rows(rows, most, 0)
    y, sizes = table.y[rows], np.abs(table.y[rows][table.y[rows] != 0])
    noises = [Targets(table.y[some], root_weights(table, some))] * (noise != "relative")
    # Many zeros are a floor, and no errors that shrink with the target.
    if noise == "relative" or (noise == "auto" and len(sizes) and y[tied(y)].all()):
        sizes = sizes if len(sizes) else np.ones(1)
        knee = 1e-3 * sizes.min() if _is_one_sided(y) else _KNEE * float(np.median(sizes))
        knee = max(knee, sizes.max() * 1e-300, 1e-300)
        noises.append(Targets(table.y[some], root_weights(table, some), knee))
    return Observations(np.ascontiguousarray(table.X[some].T), noises, data.conditions[some])


def _is_one_sided(y: Floats) -> bool:
    return bool((y > 0).all() or (y < 0).all())
