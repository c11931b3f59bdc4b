"""How a formula's errors are spread: alike for all targets, or growing with the target.

Errors are measured between asinh(target / knee) and asinh(prediction / knee). That is a relative
error well over the knee and an absolute one under it, so one number covers both kinds and their
mixture. Most errors follow Student's t, and a few are gross, so no single row can cost much.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
NoiseSetting = Literal["auto", "absolute", "relative"]

LEAST_SIGMA = 1e-10  # Rounding errors lie under this, so all exact fits are equally good.
_DEGREES = 8.0
_T_DENSITY = math.gamma(4.5) / math.gamma(4) / math.sqrt(_DEGREES * math.pi)
_GROSS_SHARE = 0.05
_NORMAL_MAD, _NORMAL_UPPER_QUARTILE = 0.6745, 1.15  # Of |x|, for a standard normal x.
_TIED_SHARES, _LEAST_SIGMA_WITH_TIES = (0.4, 0.9), 0.03
_LEAST_GAIN_A_ROW = 0.02  # Errors that grow too little to matter are called absolute.
_KNEES = (0.1, 1.0)  # Of the median target.
_PRICE_OF_GROWING, _PRICE_OF_A_KNEE = 2.0, 1.5  # In nats.


class Likelihood(NamedTuple):
    misfit: float  # The negative log-likelihood of the targets.
    sigma: float
    trust: Floats  # Each row's weight in a least-squares step: near 1, or near 0 for an outlier.


@dataclass(frozen=True)
class Targets:
    """Targets, with the root of each one's weight, under one kind of noise."""

    y: Floats
    root_weights: Floats
    knee: float = math.inf

    @property
    def kind(self) -> Literal["absolute", "relative"]:
        return "absolute" if self.knee == math.inf else "relative"

    @cached_property
    def unit(self) -> float:
        """A residual of this size is as large as a typical target."""
        return float(np.median(_sizes(self.y))) if self.kind == "absolute" else 1.0

    @cached_property
    def spread(self) -> float:
        """The residuals of a constant."""
        bent = self._bent_y
        spread = float(np.median(np.abs(bent - np.median(bent)))) / _NORMAL_MAD
        spread = spread or float(bent.std()) or self.unit
        return spread if self.kind == "absolute" else min(spread, 1.5)

    @cached_property
    def deviation(self) -> float:
        """Like `spread`, but in `unit`s, and of all targets: most rows may lie on a baseline."""
        low, high = np.quantile(self._bent_y / self.unit, [0.05, 0.95])
        return max(float(high - low) / 3.3, self.spread / self.unit)

    def residuals(self, predicted: Floats) -> Floats:
        """Weighted, and huge where the prediction is not finite."""
        with np.errstate(all="ignore"):
            residuals = (self._bent_y - self.bent(predicted)) * self.root_weights
            far = 1e12 * max(self.spread, self.unit)
            return np.where(np.abs(residuals) < far, residuals, far)

    def likelihood(self, predicted: Floats) -> Likelihood:
        squares, least = (self.residuals(predicted) / self.unit) ** 2, self.least_sigma**2
        # With few rows, the median could be that of rows which the constants were bent to hit.
        variance = max(float(np.quantile(squares, 0.7)), least)
        wide = max((self.spread / self.unit) ** 2, 25 * variance)
        gross = _GROSS_SHARE / (math.pi * math.sqrt(wide) * (1 + squares / wide))
        for _ in range(4):
            inverse = 1 / (1 + squares / (_DEGREES * variance))
            usual = np.square(np.square(inverse)) * np.sqrt(inverse)
            usual *= (1 - _GROSS_SHARE) * _T_DENSITY / math.sqrt(variance)
            trust = usual / (usual + gross) * inverse
            variance = max(float((trust * squares).sum() / (trust.sum() + 1e-300)), least)
        misfit = self.log_stretch - float(np.log(usual + gross).sum())
        return Likelihood(misfit, math.sqrt(variance) * self.unit, trust)

    def bent(self, values: Floats) -> Floats:
        return values if self.kind == "absolute" else np.arcsinh(values / self.knee)

    @cached_property
    def least_sigma(self) -> float:
        """Many equal targets are a floor, a ceiling or a rating. To hit them exactly is no feat."""
        if not tied(self.y).any():
            return LEAST_SIGMA
        return _LEAST_SIGMA_WITH_TIES * float((self._bent_y / self.unit).std())

    @cached_property
    def _bent_y(self) -> Floats:
        return self.bent(self.y)

    @cached_property
    def log_stretch(self) -> float:
        if self.kind == "absolute":
            return len(self.y) * math.log(self.unit)
        return float(np.log(np.hypot(self.knee, self.y)).sum())


def likeliest(predicted: Floats, y: Floats, roots: Floats, setting: NoiseSetting) -> Targets:
    """The targets under the kind of noise that best explains these predictions' errors."""
    options = [] if setting == "relative" else [(Targets(y, roots), 0.0)]
    if setting != "absolute":
        sizes = _sizes(y)
        # A target of 0 has no relative error, so there the knee stays among the targets.
        least = max(sizes.min() * (1e-3 if y.all() else 1), sizes.max() * 1e-305, 1e-305)
        if y[tied(y)].all():
            options.append((Targets(y, roots, least), _PRICE_OF_GROWING))
        knees = (max(share * float(np.median(sizes)), least) for share in _KNEES)
        options += [(Targets(y, roots, k), _PRICE_OF_GROWING + _PRICE_OF_A_KNEE) for k in knees]

    def length(option: tuple[Targets, float]) -> float:
        targets, price = option
        return (
            targets.likelihood(predicted).misfit + price + _LEAST_GAIN_A_ROW * len(y) * (price > 0)
        )

    return min(options, key=length)[0]


def tied(y: Floats) -> NDArray[np.bool_]:
    """The rows with the commonest target, if they are many but not nearly all."""
    values, counts = np.unique(y, return_counts=True)
    low, high = _TIED_SHARES
    is_common = max(low * len(y), 3) < counts.max() < high * len(y)
    return np.asarray((y == values[counts.argmax()]) & is_common)


def sigma_of(errors: NDArray[np.float64]) -> float:
    """The residuals' σ, from the median of their absolute values."""
    return float(np.median(errors)) / _NORMAL_MAD


def robust_sigma(residuals: Floats) -> float:
    """A standard deviation that a fifth of gross outliers can't run away with."""
    errors = np.nan_to_num(np.abs(residuals), nan=np.finfo(float).max)
    return float(np.quantile(errors, 0.75)) / _NORMAL_UPPER_QUARTILE


def _sizes(y: Floats) -> Floats:
    return np.abs(y[y != 0]) if y.any() else np.ones(1)
