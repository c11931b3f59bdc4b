"""Linear and logistic regression with an intercept, for columns of any scale or collinearity."""

from functools import cached_property

import numpy as np

from roids.data.encoding import Floats

# Directions with a smaller share of the largest variance are rounding.
_LEAST_VARIANCE = 1e-12
_NEWTON_STEPS = 25


class LeastSquares:
    """`ridge` is the penalty on the squared coefficients of the standardised columns."""

    def __init__(self, X: Floats, weights: Floats, ridge: float = 0.0) -> None:
        self._weights = weights
        self._largest = _or_one(np.abs(X).max(axis=0))
        scaled = X / self._largest
        self._centres = weights @ scaled / weights.sum()
        scaled -= self._centres
        scaled[:, np.ptp(X, axis=0) == 0] = 0
        self._spreads = _or_one(np.sqrt(weights @ scaled**2 / weights.sum()))
        self._standard = scaled / self._spreads
        self._ridge = ridge

    def fitted(self, y: Floats) -> Floats:
        """The fit's value in each of its own rows."""
        mean, slopes = self._solved(y)
        return mean + self._standard @ slopes

    def coefficients(self, y: Floats) -> tuple[float, Floats]:
        """The intercept and the slopes."""
        return self._in_own_units(*self._solved(y))

    def logistic_coefficients(self, y: Floats) -> tuple[float, Floats]:
        """Those of the log-odds that `y` is 1. Classes that can be parted need a `ridge`."""
        design = np.column_stack([np.ones(len(y)), self._standard])
        penalty = np.full(design.shape[1], self._ridge)
        penalty[0] = _LEAST_VARIANCE
        found = np.zeros(design.shape[1])

        def objective(coefficients: Floats) -> float:
            loss = log_loss(design @ coefficients, y, self._weights) * self._weights.sum()
            return float(loss + penalty @ coefficients**2 / 2)

        for _ in range(_NEWTON_STEPS):
            p = probability(design @ found)
            curvature = design.T @ (design * (self._weights * p * (1 - p))[:, None])
            slope = design.T @ (self._weights * (y - p)) - penalty * found
            step = np.linalg.lstsq(curvature + np.diag(penalty), slope)[0]
            # A full step can overshoot where a column has a long tail.
            before = objective(found)
            while objective(found + step) > before and np.abs(step).max() > 1e-8:
                step /= 2
            found += step
            if np.abs(step).max() < 1e-6:
                break
        return self._in_own_units(float(found[0]), found[1:])

    @cached_property
    def _inverse(self) -> Floats:
        """(columns, rows): what turns weighted targets into slopes."""
        roots = np.sqrt(self._weights)
        left, values, right = np.linalg.svd(self._standard * roots[:, None], full_matrices=False)
        is_real = values**2 > _LEAST_VARIANCE * values.max(initial=0) ** 2
        gains = np.where(is_real, values / _or_one(values**2 + self._ridge), 0)
        inverse: Floats = (right.T * gains) @ (left.T * roots)
        return inverse

    def _solved(self, y: Floats) -> tuple[float, Floats]:
        mean = float(np.average(y, weights=self._weights))
        return mean, self._inverse @ (y - mean)

    def _in_own_units(self, intercept: float, slopes: Floats) -> tuple[float, Floats]:
        slopes = slopes / self._spreads
        with np.errstate(over="ignore"):
            return intercept - float(slopes @ self._centres), slopes / self._largest


def probability(odds: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-odds)))


def log_odds(p: Floats) -> Floats:
    p = np.clip(p, 1e-15, 1 - 1e-15)
    return np.asarray(np.log(p / (1 - p)))


def log_loss(odds: Floats, y: Floats, weights: Floats) -> float:
    """The mean of the negative log-likelihood, in nats."""
    losses = np.logaddexp(0, np.where(y == 1, -odds, odds))
    return float(np.average(losses, weights=weights))


def _or_one(values: Floats) -> Floats:
    return np.where(values > 0, values, 1.0)
