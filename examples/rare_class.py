"""Evolves a classifier for data in which 30 of 1,000 cases are of the class that matters.

Those cases have the worst log-loss, as outliers do. The session keeps them, and draws them more
often, since the members differ most on them. To have one in every subset, pass `strata=labels`.

Usage: python rare_class.py [URL of a ROIDS server]
"""

import sys

import numpy as np
from numpy.typing import NDArray

import roids
from roids_client import Client

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

POPULATION_SIZE = 100
rng = np.random.default_rng(1)


def samples(n_cases: int) -> tuple[Floats, NDArray[np.bool_]]:
    """Four inputs after a constant one, and whether each case is of the rare class."""
    labels = np.arange(n_cases) < 0.03 * n_cases
    inputs = rng.normal(size=(n_cases, 4)) + np.outer(labels, [2.5, -2.5, 1.5, 0])
    return np.column_stack([np.ones(n_cases), inputs]), labels


def main() -> None:
    X, labels = samples(1000)
    population = rng.normal([-3, 0, 0, 0, 0], 0.2, (POPULATION_SIZE, 5))  # Weights of log-odds.

    def log_loss(members: Indices, cases: Indices) -> Floats:
        log_odds = population[members] @ X[cases].T
        return np.asarray(np.logaddexp(0, np.where(labels[cases], -log_odds, log_odds)))

    create = Client(sys.argv[1]).sessions.create if sys.argv[1:] else roids.Session
    session = create(n_cases=len(X), seed=1)
    for generation in range(150):
        cases = np.array(session.cases(generation))
        losses = log_loss(np.arange(POPULATION_SIZE), cases)
        fitness = session.tell(generation, losses)
        parents = population[rng.choice(fitness.argsort()[:30], POPULATION_SIZE)]
        population = parents + rng.normal(0, 0.05, parents.shape)

    print("rare cases taken for wrong:", labels[session.findings().wrong].sum())
    X, labels = samples(10_000)
    is_right = (X @ population.mean(axis=0) > np.log(0.03)) == labels  # Over the class's odds.
    print(f"found {is_right[labels].mean():.0%} of the rare class in new data")
    print("balanced error:", round(1 - (is_right[labels].mean() + is_right[~labels].mean()) / 2, 3))


if __name__ == "__main__":
    main()
