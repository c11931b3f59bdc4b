"""Guesses at a formula's constants, and their limits, read from the data."""

import itertools
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.expression.formula import Formula
from roids.expression.operators import NAMES, VARIABLE

_MOST_FREQUENCIES, _PEAKS = 2000, 3
_LEAST_PERIODS = 0.85  # With fewer in the data, nothing shows that it is a wave.
# By the operation that joins a constant to a part with a column, and the constant's side.
_BESIDE_A_COLUMN = {
    **dict.fromkeys([("add", 0), ("add", 1), ("subtract", 0), ("subtract", 1)], ("centre",)),
    **dict.fromkeys([("multiply", 0), ("multiply", 1)], ("rate",)),
    ("divide", 1): ("width",),
    ("divide", 0): ("width",),
    ("power", 1): ("hill",),
    **dict.fromkeys(itertools.product(("minimum", "maximum"), (0, 1)), ("place",)),
}


class _Part(NamedTuple):
    has_column: bool
    constants: set[int]
    bare: set[int]  # Those that have met no column yet.


class Axis:
    """One column, with the targets along it."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x, self._y, self.levels = x, y, np.unique(x)
        self.low, self.high = float(self.levels[0]), float(self.levels[-1])
        self.span = self.high - self.low or abs(self.high) or 1.0
        gaps = np.diff(self.levels) if len(self.levels) > 1 else np.ones(1)
        self.finest, self._gap = float(np.quantile(gaps, 0.1)), float(np.median(gaps))

    def guesses(self, role: str, shares: Floats) -> tuple[Floats, float, float]:
        """A guess for each of `shares`, which lie from 0 to 1, and the role's limits."""
        span, finest = self.span, self.finest
        match role:
            case "free" | "positive" | "logarithm":
                return shares, 0 if role == "positive" else -math.inf, math.inf
            case "rate" | "slower rate" | "faster rate":
                return _between(0.2 / span, 1.5 / finest, shares), 0.02 / span, 5 / finest
            case "steepness":
                return _between(2 / span, 2 / finest, shares), 0.2 / span, 10 / finest
            case "signed rate":
                return np.sinh(8 * shares - 4.01) / span, -math.inf, math.inf
            case "half":
                least = float(self.levels[self.levels > 0][0])
                return _between(least / 2, 2 * self.high, shares), least / 30, 30 * self.high
            case "place":
                return self._among(shares), self.low - span, self.high + span
            case "knee":
                return self._among(0.1 + 0.8 * shares), self.levels[1], self.levels[-2]
            case "centre":
                return self._among(self._at_extremes(shares)), self.low, self.high
            case "width":
                return _between(self._gap, span / 2, shares), finest / 2, 2 * span
            case "hill":
                return _between(0.5, 6, shares), 0.1, 40
            case "exponent":
                return 8 * shares - 3.01, -12, 12
            case "period":
                periods = self.periods[(shares * len(self.periods[:_PEAKS])).astype(int)]
                return periods, 2.2 * self._gap, span / _LEAST_PERIODS
            case "phase":
                return 2 * math.pi * (shares - 0.5), -math.inf, math.inf
            case "activation":
                reach = max(abs(self.low), abs(self.high))
                return _between(0.05 * reach, 80 * reach, shares), 1e-3 * reach, 1e3 * reach
            case _:  # An offset that keeps the pole of 1/(offset + x) well away from the data.
                pole = self.low - _between(0.2 * span, 8 * span, shares)
                return -pole, 0.15 * span - self.low, 30 * span - self.low

    def is_unseen(self, role: str, value: float) -> bool:
        """Whether the data doesn't show that point from both sides, or a half-life of that rate."""
        if role == "rate":
            return value * self.span < math.log(2)
        if role == "centre":
            return not self.levels[1] < value < self.levels[-2]
        first = 2 * self.low if role == "half" else self.low
        return role in ("half", "place") and not first < value < self.high

    @cached_property
    def periods(self) -> Floats:
        """Those of the highest peaks in the periodogram of what a line leaves."""
        t = (self.x - self.low) / self.span
        centred = t - t.mean()
        ranks = np.argsort(np.argsort(self._y - centred * (centred @ self._y) / (t @ centred or 1)))
        most = max(self.span / self._gap / 2.2, 2)
        cycles = np.linspace(_LEAST_PERIODS, most, min(int(10 * most), _MOST_FREQUENCIES))
        power = np.abs(np.exp(2j * math.pi * cycles[:, None] * t) @ (ranks - ranks.mean()))
        padded = np.pad(power, 1)
        peaks = np.flatnonzero((power >= padded[:-2]) & (power >= padded[2:]))
        return np.asarray(self.span / cycles[peaks[np.argsort(-power[peaks])]])

    def _among(self, shares: Floats) -> Floats:
        return np.interp(shares, np.linspace(0, 1, len(self.levels)), self.levels)

    def _at_extremes(self, shares: Floats) -> Floats:
        """Half of them move to the highest or the lowest target, to miss no narrow peak."""
        smooth = np.convolve(self._y[np.argsort(self.x)], np.ones(3), "valid")
        ends = (1 + np.array([smooth.argmax(), smooth.argmin()])) / (len(self.x) - 1)
        return np.where(shares < 0.5, 2 * shares, np.where(shares < 0.8, *ends))


def likely_roles(formula: Formula) -> list[list[str]]:
    """For each constant of a user's form, the roles that its place beside a column suggests."""
    roles: list[list[str]] = [[] for _ in formula.constants]

    def leaf(op: int, value: float) -> _Part:
        own = {-1 - int(value)} if op == VARIABLE and value < 0 else set()
        return _Part(op == VARIABLE and value >= 0, own, own)

    def applied(op: int, parts: list[_Part]) -> _Part:
        name, has_column = NAMES[op], any(part.has_column for part in parts)
        every = set().union(*(part.constants for part in parts))
        for constant in every if name in ("sin", "cos") else ():
            is_shift = roles[constant] == ["centre"]
            roles[constant] = ["centre", "phase"] if is_shift else ["period", "frequency"]
        for at, part in enumerate(parts if has_column else ()):
            for constant in part.bare:
                roles[constant] = roles[constant] or list(_BESIDE_A_COLUMN.get((name, at), ()))
        return _Part(has_column, every, set() if has_column else every)

    formula.tree.fold(leaf, applied)
    return roles


def blind_guesses(
    roles: list[str], axis: Axis, y: Floats, count: int, random: np.random.RandomState
) -> Floats:
    """Most suit one of the `roles`. The rest are of any size that the data's units could give."""
    shares, signs = random.random_sample(count), random.choice([1, 1, 1, -1], count)
    size, reach = float(np.median(np.abs(y))) or 1.0, max(-axis.low, axis.high) or 1.0
    units = size ** random.choice([0, 0, 0, 0, 1, -1], count)
    units *= reach ** random.choice([0.0, 0, 0, 1, 1, -1, -1, -1, 2, -2, -2, -3], count)
    options = [_between(0.05, 20, shares) * units]
    for role in roles * 2:
        if role in ("period", "frequency"):
            periods = random.choice(axis.periods[:8], count) / random.choice([1, 2 * np.pi], count)
            options.append(periods if role == "period" else 1 / periods)
        else:
            options.append(axis.guesses(role, shares)[0])
    chosen = np.array(options)[random.randint(len(options), size=count), np.arange(count)]
    return np.asarray(signs * chosen)


def _between(low: float, high: float, shares: Floats) -> Floats:
    return np.asarray(low * (high / low) ** shares)
