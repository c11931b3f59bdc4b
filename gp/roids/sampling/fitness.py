"""From the members' values on one subset to a fitness that holds from generation to generation.

A member's weighted mean has two errors. One is its own, and the subset's reliability says how large
that is. The other it shares with everyone, since the subset was easy or hard. So the generation's
median gives way to a running level, and each member's distance from it is shrunk.
"""

import math
from typing import NamedTuple

import numpy as np

from roids.sampling.order import Floats
from roids.sampling.settings import ValueSettings
from roids.sampling.values.gaps import gaps_of, median_of_known
from roids.sampling.values.reading import losses_of

FEW = 4  # It takes so many members to judge a subset by.
_MOST_MEMBERS = 50  # It bounds the time.
_CLIPPED = 0.05  # The share of the worst values that reliability takes as no worse than the rest.
_MEMORY = 0.8  # Of the reliability and the noise, from one generation to the next.
_FAR = 3.0  # Standard errors.
_HUGE = 1e12  # Times the typical value. Clipping there keeps squares finite.


class Results:
    """One tell, as losses. `weights` sum to 1; at a `lean` of 1, fitness takes no notice of them.

    Attributes:
        means: Each member's, or infinity if it failed or was not evaluated.
        count: The evaluations of a member on a case.
        ranked: The other members, best first.
        estimate: Their mean over all cases, without the wild ones.
        unit: The upper quartile of the better members' values. The next two are in this unit.
        levels: Each case's mean over the better half of the members. Empty if only fitness is told.
        spreads: Likewise, its standard deviation.
        reliability: The share of the variance of `means` that is not due to the choice of cases,
            or None if that can't be told.
        noise: The standard error that this choice gives the `median` member's mean, or None.
        own_error: The one that it gives a member's distance from that.
        drift: How far the median of so many members moves by chance.
    """

    @np.errstate(all="ignore")
    def __init__(
        self, told: Floats, weights: Floats, n_cases: int, settings: ValueSettings, lean: float = 0
    ) -> None:
        self.told, self.weights, self.lean = told, weights, lean
        losses, n_told, emphasis = losses_of(told, settings), told.size, weights
        if lean:
            emphasis = np.where(weights > 0, weights ** (1 - lean), 0)
            emphasis /= emphasis.sum()
        means, self.is_usable = _weighted(losses, emphasis), True
        if math.isnan(means.sum()):
            is_gap, self.is_usable = gaps_of(told), not np.isnan(losses).all()
            if (n_told := n_told - int(is_gap.sum())) < told.size and told.ndim == 2:
                means = _weighted(losses := _filled(losses, is_gap), emphasis)
            means = np.where(np.isnan(means), np.inf, means)
        self.means, self.count = means, n_told * (len(weights) if told.ndim == 1 else 1)
        self.ranked = np.argsort(means, kind="stable")[: np.count_nonzero(means < np.inf)]
        ordered = np.sort(_weighted(losses, weights)[self.ranked]) if lean else means[self.ranked]
        self.estimate = _tame_mean(ordered) if len(ordered) else None
        self.unit, self.levels, self.spreads = 1.0, weights[:0], weights[:0]
        self.reliability: float | None = None
        self.noise: float | None = None
        if told.ndim == 1 and len(ordered):
            self.unit = abs(float(ordered[len(ordered) // 4])) or 1.0
        if told.ndim == 1 or not len(ordered):
            return

        rows = losses[self.ranked[:: -(-len(ordered) // _MOST_MEMBERS)]]
        n_better = min(max(len(rows) // 2, 2), len(rows))
        sizes = np.abs(rows[: n_better : n_better // FEW or 1]).ravel()
        self.unit = _quantile(sizes[sizes > 0], 0.75) if sizes.any() else 1.0
        rows /= self.unit
        np.clip(rows, -_HUGE, _HUGE, out=rows)
        self.levels = rows[:n_better].sum(axis=0) / n_better
        self.spreads = np.sqrt(_squares(rows[:n_better] - self.levels))
        if len(rows) < FEW or (size := int(np.count_nonzero(weights))) < min(2, n_cases):
            return
        # A case that was sure to be drawn adds no error.
        unsure = np.maximum(1 - 1e-6 - 1 / (n_cases * weights), 0) * (size / max(size - 1, 1))
        error = 0.0
        for top in _quantile(rows.ravel()[:: rows.size // 2048 | 1], 1 - _CLIPPED), _HUGE:
            excess = np.minimum(rows, top)
            excess -= excess.sum(axis=0) / len(rows)
            own = _weighted(excess, emphasis)
            if variance := float(_squares(own - own[0]) and _squares(own)):
                excess -= own[:, None]
                error = float((_squares(excess) * emphasis**2 * unsure).sum())
                self.reliability = max(1 - error / variance, 0.0)
                break
        departures = self.levels - (self.levels * weights).sum()
        self.median = float(ordered[len(ordered) // 2])
        self.noise = self.unit * math.sqrt(((departures * weights) ** 2 * unsure).sum())
        self.own_error = self.unit * math.sqrt(error)
        self.drift = self.unit * math.sqrt(variance / len(rows))


class Level(NamedTuple):
    """The median member's mean over all cases, followed by a Kalman filter."""

    value: float
    error: float  # Its standard error.
    noise: float  # That of one generation's median.
    reliability: float


class Line(NamedTuple):
    """What turns a generation's means into fitness. All parts of the generation use the same."""

    centre: float = 0.0
    level: float = 0.0
    slope: float = 1.0  # It undoes the stretching of errors by a hard subset.
    shrinkage: float = 0.0  # The share of a member's distance from the centre that is luck.
    most_luck: float = 0.0
    lean: float = 0.0

    @np.errstate(all="ignore")
    def fitness(self, results: Results, settings: ValueSettings) -> Floats:
        means, most = results.means, self.most_luck
        if results.told.ndim == 2:
            luck = np.clip(np.nan_to_num(self.shrinkage * (means - self.centre)), -most, most)
            means = (self.level - self.slope * self.centre) + self.slope * (means - luck)
        return means * settings.sign + 0.0


def levelled(old: Level | None, results: Results) -> tuple[Level | None, Line]:
    """Where too few members were told to judge the subset, their means are left as they are."""
    if results.noise is None or (results.reliability is None and old is None):
        return old, Line(lean=results.lean)
    seen, noise, reliability = results.median, results.noise, results.reliability
    if old is None or not noise:
        new = Level(seen, noise, noise, 1.0 if reliability is None else reliability)
    else:
        if reliability is None:
            reliability = old.reliability
        reliability += _MEMORY * (old.reliability - reliability)
        usual = math.hypot(old.noise * math.sqrt(_MEMORY), noise * math.sqrt(1 - _MEMORY))
        # The true median drifts by the share of that which is not the subset's doing.
        prior = math.hypot(old.error, results.drift * math.sqrt(reliability))
        gain = (prior / math.hypot(prior, usual)) ** 2
        reach = _FAR * max(usual, noise)
        value = min(max(old.value + gain * (seen - old.value), seen - reach), seen + reach)
        fall = value / old.value if 0 < value < old.value else 1  # Errors' noise falls with them.
        new = Level(value, fall * prior * math.sqrt(1 - gain), fall * usual, reliability)
    centre = float(results.means[results.ranked[len(results.ranked) // 2]])
    slope = new.value / centre if 0 < new.value < centre else 1.0  # So errors stay positive, too.
    shrinkage = 1 - max(new.reliability, 1e-3)
    line = Line(centre, new.value, slope, shrinkage, _FAR * results.own_error, results.lean)
    return (new, line) if slope and math.isfinite(sum(new + line)) else (old, Line(lean=line.lean))


def _weighted(losses: Floats, weights: Floats) -> Floats:
    """Not by BLAS, whose last bits depend on its threads."""
    return losses if losses.ndim == 1 else np.asarray(np.einsum("ij,j->i", losses, weights))


def _squares(values: Floats) -> Floats:
    """Their mean over the members."""
    return np.asarray(np.einsum("i...,i...->...", values, values) / len(values))


def _filled(losses: Floats, is_gap: np.ndarray) -> Floats:
    """For a gap stands the case's median, plus how far the member usually is from that."""
    usual = median_of_known(losses, 0)
    usual = np.where(np.isnan(usual), median_of_known(usual, 1), usual)
    excess = np.where(is_gap, 0, losses - usual).sum(axis=1) / (~is_gap).sum(axis=1)
    return np.where(is_gap, usual + excess[:, None], losses)


def _quantile(values: Floats, share: float) -> float:
    place = int(share * (len(values) - 1))
    return float(np.partition(values, place)[place])


def _tame_mean(ordered: Floats) -> float:
    """A member is wild if it lies 100 times as far from the best as the median does."""
    best, median = ordered[0], ordered[len(ordered) // 2]
    tame = ordered[ordered <= median + 100 * max(median - best, abs(median) / 10)]
    return float((tame / len(tame)).sum())
