"""A genetic algorithm for linear classifiers, with tournaments of 3, told as errors of 0 and 1."""

from typing import NamedTuple

import numpy as np

from benchmarks.arena.hosts import Floats, Host, Indices, tournaments


class Problem(NamedTuple):
    n_inputs: int
    n_cases: int
    n_members: int
    generations: int
    step: float  # Of a mutation, where the weights have the length 1.
    bend: float = 0.0  # How far the true boundary is from a plane.


DEVELOPMENT = {
    "plane in 10": Problem(10, 300, 50, 30, 0.05),
    "bent in 5": Problem(5, 1000, 100, 10, 0.1, 0.2),
    "plane in 20": Problem(20, 2000, 30, 20, 0.03),
    "few cases": Problem(4, 100, 20, 40, 0.1),
}
HELD_OUT = {
    "plane in 6": Problem(6, 200, 40, 50, 0.08),
    "bent in 12": Problem(12, 500, 200, 15, 0.04, 0.15),
    "plane in 30": Problem(30, 10_000, 20, 8, 0.02),
    "many members": Problem(15, 400, 500, 8, 0.06),
}


class Classifier(Host):
    def __init__(self, problem: str, seed: int, flipped: float, share_of_yes: float) -> None:
        own = self._problem = (DEVELOPMENT | HELD_OUT)[problem]
        self.n_cases, self.n_members, self.generations = own.n_cases, own.n_members, own.generations
        random = self._random = np.random.default_rng([seed, own.n_inputs])
        X = random.normal(size=(own.n_cases + 5000, own.n_inputs))
        height = X @ _unit(random.normal(size=own.n_inputs)) + own.bend * X[:, 0] * X[:, 1]
        self._X = np.column_stack([X, np.ones(len(X))])
        self._y = height > np.quantile(height, 1 - share_of_yes)
        self._y[: own.n_cases] ^= random.permutation(own.n_cases) < flipped * own.n_cases
        self._weights = _unit(random.normal(size=(own.n_members, own.n_inputs + 1)))

    def evaluate(self, members: Indices, cases: Indices) -> Floats:
        return np.asarray((self._weights[members] @ self._X[cases].T > 0) != self._y[cases], float)

    def breed(self, values: Floats, losses: Floats) -> None:
        random = self._random
        first, second = (self._weights[tournaments(losses, 3, random)] for _ in range(2))
        children = np.where(random.random(first.shape) < 0.5, first, second)
        self._weights = _unit(children + random.normal(0, self._problem.step, first.shape))

    def loss(self, member: int) -> float:
        return float(
            self.evaluate(np.array([member]), np.arange(self.n_cases, len(self._y))).mean()
        )


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
