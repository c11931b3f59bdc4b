"""The rows and columns that the law finder looks at, and its *views* of their errors.

A view compares asinh(prediction / knee) with asinh(target / knee): an absolute error well under the
knee, and a relative one well over it. Unlike a logarithm, it takes either sign.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.algebra import WIDE
from roids.data.encoding import Floats
from roids.search.fitting.noise import NoiseSetting

MOST_COLUMNS = 12
_LOG_OF_ZERO = -1e4
_MOST_LEVELS_OF_AN_INDICATOR = 3
_OWN_KNEES = (1e-12, 0.2)  # Of each target: where the signs are understood, and where they are not.
_COMMON_KNEE = 0.3  # Of the median target.


class View(NamedTuple):
    cases: Floats  # As `descent.py` reads them.
    n_cases: int
    is_absolute: bool
    log_stretch: float  # Makes a likelihood in this view one of the targets themselves.
    spread: float

    def part(self, rows: NDArray[np.int64]) -> "View":
        """Its likelihoods compare only with each other."""
        return self._replace(cases=_padded(self.cases[:, rows]), n_cases=len(rows))


class Sample:
    """Each column is in units of its geometric mean, and the target in units of its median."""

    def __init__(self, X: Floats, y: Floats, root_weights: Floats, noise: NoiseSetting) -> None:
        self.X, self.n_rows = X, len(y)
        self.columns = _worth_trying(X, y)
        columns = X[:, self.columns].T
        is_zero = columns == 0
        logs = np.log(np.abs(np.where(is_zero, 1, columns)))
        self.log_units = logs.sum(axis=1) / (~is_zero).sum(axis=1)
        self.logs = np.where(is_zero, _LOG_OF_ZERO, logs - self.log_units[:, None])
        # A column that is never positive goes by its magnitude.
        self.is_signed = (columns.min(axis=1) < 0) & (columns.max(axis=1) > 0)
        self.signs = np.where((columns < 0) & self.is_signed[:, None], -1.0, 1.0)
        self.has_zeros = np.asarray(is_zero.any(axis=1))
        levels = np.array([len(np.unique(column)) for column in columns])
        self.is_indicator = (levels <= _MOST_LEVELS_OF_AN_INDICATOR) & (
            self.has_zeros | (levels == 2)
        )
        sizes = np.abs(y[y != 0]) if y.any() else np.ones(1)
        self.unit = float(np.median(sizes))
        self.targets, self._root_weights = y / self.unit, root_weights
        self.sign_rule, agreement = self._sign_rule()
        views = [] if noise == "relative" else [self._view(None)]
        if noise != "absolute":
            own = _OWN_KNEES[bool(agreement < 0.97)]
            knees = np.where(y == 0, sizes.min() / self.unit, own * np.abs(self.targets))
            views.append(self._view(np.maximum(knees, 1e-300)))
            views.append(self._view(np.full(len(y), _COMMON_KNEE)))
        self.views = views

    def _view(self, knees: Floats | None) -> View:
        targets, weights, inverses = self.targets, self._root_weights, np.ones(self.n_rows)
        log_stretch = 0.0
        if knees is not None:
            targets, inverses = np.arcsinh(self.targets / knees), 1 / knees
            log_stretch = float(np.log(np.hypot(knees, self.targets)).sum())
        cases = np.vstack([self.logs, self.signs, targets, inverses, weights])
        spread = float(np.median(np.abs(self.targets - np.median(self.targets))))
        spread = (spread or float(self.targets.std()) or 1.0) if knees is None else min(spread, 1.0)
        return View(_padded(cases), self.n_rows, knees is None, log_stretch, spread or 1.0)

    def _sign_rule(self) -> tuple[NDArray[np.bool_], float]:
        """The columns whose signs, multiplied, go best with the target's, and on what share."""
        signed = np.flatnonzero(self.is_signed)
        subsets = (np.arange(2 ** len(signed))[:, None] >> np.arange(len(signed))) & 1
        products = 1 - 2 * (subsets @ (self.signs[signed] < 0) % 2)
        agreements = np.abs(products @ np.sign(self.targets))
        best = int((agreements - subsets.sum(axis=1) * self.n_rows**0.5).argmax())
        rule = np.zeros(len(self.columns), np.bool_)
        rule[signed] = subsets[best]
        return rule, 0.5 + float(agreements[best]) / 2 / (int(np.count_nonzero(self.targets)) or 1)


def _padded(cases: Floats) -> Floats:
    """The padding repeats cases, with the weight 0."""
    n_cases = cases.shape[1]
    padded = np.ascontiguousarray(cases[:, np.arange(-(-n_cases // WIDE) * WIDE) % n_cases])
    padded[-1, n_cases:] = 0
    return padded


def _worth_trying(X: Floats, y: Floats) -> NDArray[np.int64]:
    """The columns that vary. Of too many, those that explain most of the target's rank in turn."""
    varying = np.flatnonzero(X.min(axis=0) < X.max(axis=0))
    if len(varying) <= MOST_COLUMNS:
        return varying
    # Magnitudes count too, since a column of either sign may only matter by its square.
    features = _ranks(np.hstack([X[:, varying], np.abs(X[:, varying])]))
    rests = _ranks(np.column_stack([y, np.abs(y)]))
    chosen: list[int] = []
    while len(chosen) < MOST_COLUMNS:
        norms = (features**2).sum(axis=0) + 1e-9
        gains = ((features.T @ rests) ** 2).max(axis=1) / norms
        gains[np.isin(np.tile(varying, 2), chosen)] = -1
        best = int(gains.argmax())
        chosen.append(int(varying[best % len(varying)]))
        direction = features[:, best, None] / norms[best] ** 0.5
        rests -= direction * (direction.T @ rests)
        features -= direction * (direction.T @ features)
    return np.sort(chosen)


def _ranks(columns: Floats) -> Floats:
    ranks = np.column_stack([np.searchsorted(np.sort(each), each) for each in columns.T])
    return np.asarray(ranks - ranks.mean(axis=0))
