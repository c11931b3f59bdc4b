"""Each case's share of the draws. It is worked out anew only when enough has been learnt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roids.sampling.order import Floats, Indices, Mask
from roids.sampling.samplers import survey
from roids.sampling.samplers.adaptive.panel import Panel
from roids.sampling.samplers.method import Costs, Draw, Method

_FLOOR = 0.6  # Of the mean spread. Every case gets it, so that no weight is huge.
_LARGE = 4.0  # Times the run's first typical loss. Such a case may be an outlier.
_RECHECK = 0.2  # An excluded case's share beside a usual one's, unless measurements show it.


@dataclass(frozen=True)
class Design:
    panel: Panel
    lean: float
    favours_failures: bool
    n_cases: int
    costs: Costs
    strata: Indices | None
    always: Indices
    stream: np.uint64

    def draw(self, size: int, stream: np.uint64) -> Draw:
        cases, shares, is_out, sure, strata = self._line
        places, chances = survey.drawn(shares, size, stream, sure, strata)
        weights, is_trusted = 1 / chances, ~is_out[places]
        weights[len(sure) :] *= self.n_cases / len(cases)  # An `always` case stands for no other.
        return Draw(cases[places], weights * is_trusted if is_trusted.any() else weights)

    @cached_property
    def _line(self) -> tuple[Indices, Floats, Mask, Indices, Indices | None]:
        panel = self.panel
        order = survey.lined_up(panel.learnable if self.lean else panel.hardness, self.stream)
        cases, shares, is_out = panel.cases[order], self._shares()[order], panel.is_out[order]
        shares[is_out] = (1e-9 if self.lean else _RECHECK) * shares.mean()
        sure = np.flatnonzero(np.isin(cases, self.always)) if len(self.always) else self.always
        return cases, shares, is_out, sure, None if self.strata is None else self.strata[cases]

    def _shares(self) -> Floats:
        """Neyman's allocation: by how much the members differ on a case, over its cost's root.

        An outlier spreads them widely too, but less than in proportion to its large loss. Such a
        case is marked down, for the sake of programs that take the plain mean.
        """
        panel = self.panel
        spread, large = panel.spread.astype(np.float64), np.flatnonzero(panel.loss > _LARGE)
        spread[large] *= np.minimum(1, spread[large] / (panel.hardness[large] + 1e-9)) ** 3
        shares: Floats = spread / (spread.mean() or 1) + _FLOOR
        if self.lean:
            shares *= (panel.lean / shares) ** self.lean
        elif self.favours_failures:  # A case that every program fails has no spread.
            shares += panel.hardness
        if self.costs is not None:
            costs = panel.hardness if isinstance(self.costs, str) else self.costs[panel.cases]
            shares /= np.sqrt(costs / (costs.mean() or 1) + 1e-3)
        return shares


def some_cases(method: Method, count: int, stream: np.uint64) -> Indices:
    """All, or a random part of them with the `always` ones and one of each stratum."""
    if count >= method.n_cases:
        return np.arange(method.n_cases)
    parts = [np.random.default_rng(stream).choice(method.n_cases, count, False), method.always]
    if method.strata is not None:
        order = np.roll(np.arange(method.n_cases), parts[0][0])
        parts.append(np.zeros(method.strata.max() + 1, np.int64))
        parts[-1][method.strata[order]] = order
    return np.unique(np.concatenate(parts))
