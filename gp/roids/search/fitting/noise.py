"""The noise model: how likely the targets are, given a formula's values, and which rows are wrong.

| kind | the targets scatter around the values |
|---|---|
| absolute | normally, with an unknown σ over the root of each row's weight |
| relative | likewise, in asinh(target / knee): in proportion to a target over the knee |
| sigma | normally, with each row's known σ |
| counts | as Poisson counts |
| binomial | as shares of so many trials. A yes/no row is one trial |
| logistic | as yes and no, with the values for log-odds |

Up to 30% of the rows may be gross errors instead. They are the *suspects*, and bend no fit.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.data.encoding import Floats
from roids.data.linear import log_odds, probability
from roids.data.table import Indices
from roids.expression.form import NoiseKind
from roids.expression.uncertainty import Scale

Mask = NDArray[np.bool_]
NoiseSetting = Literal["auto", "absolute", "relative", "counts"]

LEAST_SIGMA = 1e-10  # Rounding errors lie under this, so all exact fits are equally good.
HUGE = 1e30  # The residual of a value that is not finite.
SOUND_SHARE = 0.7
_NORMAL_MAD, _NORMAL_UPPER_QUARTILE = 0.6745, 1.15  # Of |x|, for a standard normal x.
_TIED_SHARES, _LEAST_SIGMA_WITH_TIES = (0.4, 0.9), 0.03
# A suspect lies so many σ off, and further with few rows, where σ is uncertain. On a large table
# the cut rises too, so that normal noise passes it in one table of _RARITY.
_CUT, _FEW_ROWS, _RARITY = 4.5, 5, 50
_SLIGHT = 1e-3  # Of both the value and the targets' spread. No smaller residual is suspect.
_ODDS_AGAINST_A_LABEL, _IMPOSSIBLE = 9.0, 2.0  # The second is a least score.
# In nats: against there being any gross errors, and against more scatter than σ, chance or the
# replicates explain.
_GROSS_ERRORS, _EXTRA_SCATTER = 1.5, 1.5


class Misfit(NamedTuple):
    nats: float  # The negative log-likelihood, with an unknown σ integrated out.
    sigma: float
    kept: Mask
    inflation: float = 1.0  # Of the constants' errors, where replicates share an error.


@dataclass(frozen=True, eq=False)
class Noise:
    """Targets under one kind of noise. Its methods take values of the shape (…, rows).

    Absolute residuals are in `unit`s, so that their squares stay finite. Replicates share their
    number in `conditions`.
    """

    kind: NoiseKind
    y: Floats
    roots: Floats  # Of the weights.
    conditions: Indices
    unit: float = 1.0
    knee: float | None = None
    is_yes_no: bool = False

    @property
    def scale(self) -> Scale:
        return Scale(self.kind, self.knee)

    @property
    def knows_sigma(self) -> bool:
        """Whether the residuals should have a σ of 1."""
        return self.kind not in ("absolute", "relative")

    @property
    def is_discrete(self) -> bool:
        return self.kind in ("counts", "binomial", "logistic")

    def residuals(self, values: Floats) -> Floats:
        """Their squares add up to the deviance."""
        if self.is_discrete:
            means = probability(values) if self.kind == "logistic" else values
            inside = Scale("counts" if self.kind == "counts" else "binomial", None).inside(means)
            parts = _divergence(self.y, inside)
            parts += 0 if self.kind == "counts" else _divergence(1 - self.y, 1 - inside)
            # A count under 0, or a share over 1, is led back.
            found = np.sign(self.y - inside) * np.sqrt(2 * parts.clip(0)) + 1e3 * (inside - means)
        else:
            found = (self._bent_y - self.scale.bent(values)) / self.unit
        return np.asarray(np.fmax(np.fmin(found * self.roots, HUGE), -HUGE))

    def precisions(self, values: Floats) -> Floats:
        """One over each row's standard deviation: what turns a value's slope into a residual's."""
        if self.kind == "logistic":
            return self.roots * np.sqrt(probability(values) * probability(-values) + 1e-12)
        return self.scale.slopes(values) * (self.roots / self.unit)

    def pearson(self, values: Floats) -> Floats:
        """The residuals that a Gauss–Newton step, and χ², go by."""
        if self.kind == "logistic":
            return (self.y - probability(values)) * self.roots**2 / self.precisions(values)
        if self.is_discrete:
            return np.nan_to_num((self.y - values) * self.precisions(values))
        return self.residuals(values)

    @cached_property
    def start(self) -> Floats:
        """Values that fit the targets, and keep off 0 and 1 where those have no noise."""
        if self.kind == "counts":
            return self.y + 0.5
        if not self.is_discrete:
            return self.y
        shares = (self.y * self.roots**2 + 0.5) / (self.roots**2 + 1)
        return log_odds(shares) if self.kind == "logistic" else shares

    @cached_property
    def middle(self) -> Floats:
        return np.full(len(self.y), np.median(self.start))

    @cached_property
    def spread(self) -> float:
        """The σ that a constant would leave, going by most rows."""
        spread = sigma_of(np.abs(self._of_a_constant)) or float(self._of_a_constant.std()) or 1.0
        return min(spread, 1.5) if self.knee else spread

    @cached_property
    def deviation(self) -> float:
        """Like `spread`, but going by all rows: most may lie on a baseline."""
        low, high = np.quantile(self._of_a_constant, [0.05, 0.95])
        return max(float(high - low) / 3.3, self.spread)

    @cached_property
    def least_sigma(self) -> float:
        """Many equal targets are a floor, a ceiling or a rating. To hit them exactly is no feat."""
        if self.knows_sigma:
            return 1.0
        ties = _LEAST_SIGMA_WITH_TIES * float(self._of_a_constant.std()) * tied(self.y).any()
        return max(float(ties), LEAST_SIGMA)

    def cut(
        self, residuals: Floats, n_constants: float, n_independent: int = 0, share: float = 1
    ) -> float:
        """The residual past which a row is suspect, by a forward search.

        From the best 70% of the rows on, the next is taken in unless it lies too far beyond them.
        """
        sizes, n_rows = np.sort(np.abs(residuals)), len(residuals)
        degrees = np.maximum(np.arange(1, n_rows + 1) - n_constants, 1)
        sigmas = np.maximum(np.sqrt(np.cumsum(sizes**2) / degrees), self.least_sigma)
        cuts = sigmas * max(_CUT, math.sqrt(2 * math.log(_RARITY * n_rows)))
        cuts *= share * (1 + _FEW_ROWS / (n_independent or n_rows))
        # Among few rows, the constants can be bent to hit all the others.
        least = max(SOUND_SHARE * (n_rows - n_constants) + n_constants, 2 * n_constants + 2)
        least = min(int(least), n_rows)
        is_last = np.append(sizes[1:] > cuts[:-1], True)[least - 1 :]
        return float(cuts[least - 1 + int(is_last.argmax())])

    def scores(self, values: Floats, cut: float) -> Floats:
        """Over 1 for a suspect. For a label, that is where the odds are 9 to 1 against it."""
        if self.is_yes_no:
            # For the rarer class they must be that much worse than its rarity makes them anyway.
            weights, signs = self.roots**2, 1 - 2 * self.y
            rarity = math.log((weights @ (1 - self.y) + 1) / (weights @ self.y + 1))
            cuts = math.log(_ODDS_AGAINST_A_LABEL) + np.maximum(-signs * rarity, 0)
            odds = values if self.kind == "logistic" else log_odds(values)
            return np.nan_to_num(signs * odds / cuts)
        slight = np.minimum(_SLIGHT * np.abs(values), self._slight[0]) + self._slight[1]
        scores = np.abs(self.residuals(values)) / cut
        if self.is_discrete:  # Such as a death at a dose of 0, where the formula allows none.
            scores = np.maximum(scores, _IMPOSSIBLE * (self.scale.inside(values) != values))
        return np.fmin(scores, np.abs(self.y - values) / slight)

    def sound(self, values: Floats, n_constants: float, share: float = 1.0) -> Mask:
        """The rows within that share of the cut. A label that looks wrong still counts."""
        if self.is_yes_no:
            return np.ones(len(self.y), np.bool_)
        residuals = self.residuals(values)
        cut = self.cut(residuals, n_constants, share=share)
        is_near = np.abs(residuals) <= cut
        return is_near if is_near.all() else ~(self.scores(values, cut) > 1)

    def misfit(self, values: Floats, n_constants: float, kept: Mask | None = None) -> Misfit:
        """With the rows that are not `kept` as gross errors. By default the suspects may be."""
        if kept is not None:
            return self._misfit(values, n_constants, kept)
        kept = self.sound(values, n_constants)
        options = [kept] if kept.all() else [np.ones_like(kept), kept]
        return min((self._misfit(values, n_constants, e) for e in options), key=lambda m: m.nats)

    def replicated(self, residuals: Floats, kept: Mask) -> tuple[float, float, int]:
        """The sums of squares within the conditions and between them, and how many there are."""
        conditions, roots, residuals = self.conditions[kept], self.roots[kept], residuals[kept]
        weights = np.bincount(conditions, roots**2)
        means = np.bincount(conditions, residuals * roots) / (weights + 1e-300)
        within = float(((residuals - means[conditions] * roots) ** 2).sum())
        return within, float(weights @ means**2), int(np.count_nonzero(weights))

    def _misfit(self, values: Floats, n_constants: float, kept: Mask) -> Misfit:
        residuals, n_kept = self.residuals(values), int(np.count_nonzero(kept))
        squares, degrees = float(residuals[kept] @ residuals[kept]), n_kept - n_constants
        nats, sigma = self._of_squares(squares, degrees), math.sqrt(squares / n_kept)
        inflation = 1.0
        if self.knows_sigma:
            free = nats + _EXTRA_SCATTER if squares > degrees and not self.is_yes_no else math.inf
            nats = min(free, squares / 2 + degrees * math.log(2 * math.pi) / 2)
            sigma = sigma if nats == free else 1.0
        elif self.conditions.max() + 1 < len(kept):
            # Replicates may share an error. They then say no more of the shape than one row does.
            within, between, n_levels = self.replicated(residuals, kept)
            parts = (within, n_kept - n_levels), (between, n_levels - n_constants)
            if n_levels <= n_constants:
                nats = math.inf
            elif between * parts[0][1] > within * parts[1][1]:
                shared = sum(self._of_squares(*each) for each in parts) + _EXTRA_SCATTER
                if shared < nats:
                    nats, inflation = shared, math.sqrt(between / n_levels) / sigma
        if n_gross := len(kept) - n_kept:
            nats += self._of_gross_errors(values, ~kept, max(sigma, self.least_sigma))
            # They are named one by one, or by the ends of their runs in the table or the curve.
            n_ends = min(int(np.diff(each).sum()) for each in (kept, kept[np.argsort(values)]))
            nats += math.log(math.comb(len(kept), min(n_gross, n_ends + 1))) + _GROSS_ERRORS
        if self.knee:
            nats += float(np.log(np.hypot(self.knee, self.y[kept])).sum())
        nats += len(kept) * math.log(self.unit)
        return Misfit(nats, max(sigma, self.least_sigma), kept, inflation)

    def _of_gross_errors(self, values: Floats, rows: Mask, sigma: float) -> float:
        """They follow Cauchy's law, at least as wide as the data.

        Under relative noise one is a factor, or else an amount, which may change the sign. A target
        near 0 is no likelier for being so small, or that one row would decide the kind of noise.
        """

        def cauchy(errors: Floats, least: float) -> float:
            width = max(least, float(np.median(np.abs(errors))))
            return float(np.log(math.pi * width * (1 + (errors / width) ** 2)).sum())

        # Those of one cause, such as another unit, lie near each other.
        residuals, values = self.residuals(values)[rows], values[rows]
        middle = np.median(residuals, keepdims=True)
        shared = cauchy(middle, self.deviation) + cauchy(residuals - middle, 2 * sigma)
        shared += _GROSS_ERRORS if len(residuals) > 2 else math.inf
        nats = min(cauchy(residuals, self.deviation), shared)
        if not self.knee:
            return nats
        y, sizes = self.y[rows], np.hypot(self.knee, values)
        as_amounts = cauchy((y - values) / sizes * self.roots[rows], 1) + np.log(sizes).sum()
        as_factors = nats + np.log(np.hypot(np.hypot(self.knee, y), sizes / 300)).sum()
        return float(min(as_factors, as_amounts))

    def _of_squares(self, squares: float, degrees: float) -> float:
        if degrees < 1:
            return math.inf
        squares = max(squares, degrees * self.least_sigma**2)
        return degrees / 2 * math.log(math.pi * squares) - math.lgamma(degrees / 2)

    @cached_property
    def _bent_y(self) -> Floats:
        return self.scale.bent(self.y)

    @cached_property
    def _of_a_constant(self) -> Floats:
        return self.residuals(self.middle)

    @cached_property
    def _slight(self) -> tuple[float, float]:
        return _SLIGHT * decile_spread(self.y), 1e-12 * float(np.median(np.abs(self.y))) + 1e-300


def tied(y: Floats) -> Mask:
    """The rows with the commonest target, if they are many but not nearly all."""
    values, counts = np.unique(y, return_counts=True)
    low, high = _TIED_SHARES
    is_common = max(low * len(y), 3) < counts.max() < high * len(y)
    return np.asarray((y == values[counts.argmax()]) & is_common)


def sigma_of(errors: Floats) -> float:
    """The residuals' σ, from the median of their absolute values."""
    return float(np.median(errors)) / _NORMAL_MAD


def robust_sigma(residuals: Floats) -> float:
    """A standard deviation that a fifth of gross outliers can't run away with."""
    errors = np.nan_to_num(np.abs(residuals), nan=np.finfo(float).max)
    return float(np.quantile(errors, 0.75)) / _NORMAL_UPPER_QUARTILE


def decile_spread(y: Floats) -> float:
    low, high = np.quantile(y, [0.1, 0.9])
    return float((high - low) / 2.563 or y.std())


def _divergence(y: Floats, means: Floats) -> Floats:
    return np.asarray(y * np.log(np.maximum(y, 1e-300) / means) - y + means)
