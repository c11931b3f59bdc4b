"""An evolution strategy tunes a solver's parameters for its mean run time over instances.

Some instances take a hundred times as long as the rest, and want other parameters. Each run's time
is noisy. A run past the time limit is told as ten times that limit.
"""

from typing import NamedTuple

import numpy as np

from benchmarks.arena.hosts import Floats, Host, Indices


class Problem(NamedTuple):
    n_parameters: int
    n_cases: int
    n_slow: int  # 0 for times that are spread evenly, on a log scale, over the hundredfold.
    n_members: int
    generations: int


DEVELOPMENT = {
    "4 of 24": Problem(5, 24, 4, 20, 25),
    "5 of 100": Problem(5, 100, 5, 20, 12),
    "spread over 200": Problem(8, 200, 0, 30, 8),
}
HELD_OUT = {
    "2 of 20": Problem(4, 20, 2, 20, 40),
    "12 of 400": Problem(10, 400, 12, 40, 8),
    "15 of 60": Problem(6, 60, 15, 24, 15),
    "spread over 50": Problem(4, 50, 0, 20, 20),
}
_NOISE = 0.2


class Tuning(Host):
    is_geometric = True

    def __init__(self, problem: str, seed: int, time_limit: float) -> None:
        own = (DEVELOPMENT | HELD_OUT)[problem]
        self.n_cases, self.n_members, self.generations = own.n_cases, own.n_members, own.generations
        random = self._random = np.random.default_rng([seed, own.n_cases])
        ranks, self._limit = random.permutation(own.n_cases), time_limit
        slowness = ranks < own.n_slow if own.n_slow else ranks / own.n_cases
        self._scales = 100.0**slowness * random.lognormal(0, 0.3, own.n_cases)
        fast, slow = random.normal(size=(2, own.n_parameters))
        self._optima = fast + np.outer(slowness, slow - fast)
        self._optima += random.normal(0, 0.3, self._optima.shape)
        self._centre, self._step = np.zeros(own.n_parameters), 0.7
        self._draw()

    def evaluate(self, members: Indices, cases: Indices) -> Floats:
        noise = self._random.lognormal(0, _NOISE, (len(members), len(cases)))
        return self._penalised(self._times(members, cases) * noise)

    def breed(self, values: Floats, losses: Floats) -> None:
        """The better half's weighted mean, as in CMA-ES. The step follows their spread."""
        best = self._members[np.argsort(losses, kind="stable")[: self.n_members // 2]]
        weights = np.log((len(best) + 0.5) / np.arange(1, len(best) + 1))
        spread = np.average(((best - self._centre) ** 2).mean(axis=1), weights=weights) ** 0.5
        self._centre = np.average(best, axis=0, weights=weights)
        self._step = max(0.7 * self._step + 0.3 * float(spread), 0.1)
        self._draw()

    def loss(self, member: int) -> float:
        return float(
            self._penalised(self._times(np.array([member]), np.arange(self.n_cases))).mean()
        )

    def _draw(self) -> None:
        shape = self.n_members, len(self._centre)
        self._members = self._centre + self._step * self._random.normal(size=shape)

    def _times(self, members: Indices, cases: Indices) -> Floats:
        distances = ((self._members[members, None] - self._optima[cases]) ** 2).mean(axis=2)
        return np.asarray(self._scales[cases] * (1 + 2 * distances))

    def _penalised(self, times: Floats) -> Floats:
        return np.where(times < self._limit, times, 10 * self._limit)
