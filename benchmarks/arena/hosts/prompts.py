"""A model of prompt evolution: a prompt is a set of hints, and each answer's score is noisy.

An example is easy, needs a hint or two, or is hopeless. Each hint also distracts a little. Scores
are passes and failures, or marks between 0 and 1.
"""

from typing import NamedTuple

import numpy as np

from benchmarks.arena.hosts import Floats, Host, Indices, tournaments


class Problem(NamedTuple):
    n_cases: int
    learnable: float
    hopeless: float
    n_useful: int  # Of three times as many hints.
    n_members: int
    generations: int


DEVELOPMENT = {
    "mostly easy": Problem(60, 0.17, 0.17, 6, 20, 15),
    "mostly learnable": Problem(200, 0.6, 0.1, 15, 20, 8),
    "mostly hopeless": Problem(100, 0.3, 0.5, 8, 30, 10),
}
HELD_OUT = {
    "twenty examples": Problem(20, 0.5, 0.2, 5, 20, 30),
    "a third of each": Problem(150, 0.33, 0.33, 10, 24, 10),
    "a thousand examples": Problem(1000, 0.2, 0.1, 25, 20, 6),
    "many prompts": Problem(80, 0.4, 0.25, 12, 60, 6),
}


class Prompts(Host):
    settings = {"direction": "maximize"}  # noqa: RUF012

    def __init__(self, problem: str, seed: int, is_pass_fail: bool) -> None:
        own = (DEVELOPMENT | HELD_OUT)[problem]
        self.n_cases, self.n_members, self.generations = own.n_cases, own.n_members, own.generations
        random = self._random = np.random.default_rng([seed, own.n_cases])
        kinds = random.permutation(own.n_cases) / own.n_cases
        self._is_hopeless, self._is_pass_fail = kinds < own.hopeless, is_pass_fail
        self._is_learnable = ~self._is_hopeless & (kinds < own.hopeless + own.learnable)
        self._needs = random.integers(own.n_useful, size=(2, own.n_cases))
        self._needs[1] = np.where(random.random(own.n_cases) < 0.6, *self._needs)
        self._hints = random.random((own.n_members, 3 * own.n_useful)) < 0.05

    def evaluate(self, members: Indices, cases: Indices) -> Floats:
        means = self._chances(members, cases)
        if self._is_pass_fail:
            return np.asarray(self._random.random(means.shape) < means, float)
        return np.clip(self._random.normal(means, 0.15), 0, 1)

    def breed(self, values: Floats, losses: Floats) -> None:
        random = self._random
        first, second = (self._hints[tournaments(losses, 3, random)] for _ in range(2))
        children = np.where(random.random(first.shape) < 0.5, first, second)
        self._hints = children ^ (random.random(first.shape) < 0.5 / first.shape[1])

    def loss(self, member: int) -> float:
        """The share failed, of the examples that are not hopeless."""
        return 1 - float(
            self._chances(np.array([member]), np.flatnonzero(~self._is_hopeless)).mean()
        )

    def _chances(self, members: Indices, cases: Indices) -> Floats:
        hints = self._hints[members]
        is_helped = hints[:, self._needs[0, cases]] & hints[:, self._needs[1, cases]]
        chances = np.where(self._is_learnable[cases] & ~is_helped, 0.15, 0.97)
        chances *= 1 - 0.12 * hints.mean(axis=1, keepdims=True)
        return np.where(self._is_hopeless[cases], 0.03, chances)
