"""gplearn on data in which one target in ten is wrong, a generation at a time.

Usage: python gplearn_regression.py [URL of a ROIDS server]
"""

import sys

import numpy as np
from gplearn.genetic import SymbolicRegressor
from numpy.typing import NDArray

import roids
from roids_client import Client

POPULATION_SIZE = 200

rng = np.random.default_rng(1)
X = rng.uniform(-2, 2, (300, 2))
truth = X[:, 0] ** 2 - X[:, 0] * X[:, 1]
y = truth + rng.normal(0, 20, len(X)) * (np.arange(len(X)) % 10 == 0)

# With warm_start, each call of fit breeds one more generation and scores it on the rows given.
model = SymbolicRegressor(
    population_size=POPULATION_SIZE, tournament_size=7, warm_start=True, random_state=1
)


def residuals(members: NDArray[np.int64], cases: NDArray[np.int64]) -> NDArray[np.float64]:
    programs = model._programs[-1]
    return np.array([programs[each].execute(X[cases]) - y[cases] for each in members])


create = Client(sys.argv[1]).sessions.create if sys.argv[1:] else roids.Session
session = create(n_cases=len(X), transform="absolute", seed=1)
everyone = np.arange(POPULATION_SIZE)
for generation in range(20):
    cases = np.array(session.cases(generation))
    model.set_params(generations=generation + 1).fit(X[cases], y[cases])
    fitness = session.tell(generation, residuals(everyone, cases), residuals)
    for program, value in zip(model._programs[-1], fitness, strict=True):
        program.raw_fitness_ = value
        program.fitness_ = program.fitness(model.parsimony_coefficient)

# The best on one subset may have been lucky, so a race makes the final choice.
best = model._programs[-1][session.best(residuals, POPULATION_SIZE, budget=5000).best]
findings = session.findings()
print(f"{best}, after {findings.evaluations} evaluations")
print("cases taken for wrong:", *findings.wrong)
print("error on clean data:", np.mean((best.execute(X) - truth) ** 2))
