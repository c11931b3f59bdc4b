"""Symbolic regression with DEAP, on data in which one target in twenty is wrong.

Usage: python deap_regression.py [URL of a ROIDS server]
"""

import operator
import random
import sys
from functools import partial
from typing import Any

import numpy as np
from deap import base, creator, gp, tools
from numpy.typing import NDArray

import roids
import roids.deap
from roids_client import Client

Floats = NDArray[np.float64]

N_CASES = 200
POPULATION_SIZE = 200


def truth(x: Floats) -> Floats:
    return x**3 + x**2 + x


def noisy_sample(n_rows: int, seed: int) -> tuple[Floats, Floats]:
    generator = np.random.default_rng(seed)
    x = generator.uniform(-1, 1, n_rows)
    y = truth(x)
    y[::20] += generator.normal(0, 20, len(y[::20]))
    return x, y


X, Y = noisy_sample(N_CASES, seed=0)
X_VALIDATION, Y_VALIDATION = noisy_sample(40, seed=1)

PRIMITIVES = gp.PrimitiveSet("formula", 1)
PRIMITIVES.renameArguments(ARG0="x")
PRIMITIVES.addTerminal(1.0)
for function in (operator.add, operator.sub, operator.mul):
    PRIMITIVES.addPrimitive(function, 2)

creator.create("Error", base.Fitness, weights=(-1.0,))
creator.create("Formula", gp.PrimitiveTree, fitness=creator.Error)


def predict(formula: Any, x: Floats) -> Floats:
    return np.broadcast_to(gp.compile(formula, PRIMITIVES)(x), x.shape)


def evaluate(formula: Any, cases: list[int]) -> Floats:
    """One error per case, where plain DEAP would return their mean."""
    return (predict(formula, X[cases]) - Y[cases]) ** 2


def validate(formula: Any) -> tuple[float]:
    """Ranks the hall of fame. Absolute errors, because these rows have outliers too."""
    return (float(np.abs(predict(formula, X_VALIDATION) - Y_VALIDATION).mean()),)


def main() -> None:
    random.seed(1)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate)
    toolbox.register("validate", validate)
    toolbox.register("select", tools.selTournament, tournsize=5)
    toolbox.register("mate", gp.cxOnePoint)
    subtree = partial(gp.genFull, min_=0, max_=2)
    toolbox.register("mutate", gp.mutUniform, expr=subtree, pset=PRIMITIVES)
    for variation in ("mate", "mutate"):
        toolbox.decorate(variation, gp.staticLimit(len, 25))
    population = [
        creator.Formula(gp.genHalfAndHalf(PRIMITIVES, 1, 3)) for _ in range(POPULATION_SIZE)
    ]
    stats = tools.Statistics(lambda formula: formula.fitness.values[0])
    stats.register("best", min)
    hall = tools.HallOfFame(1)

    create = Client(sys.argv[1]).sessions.create if sys.argv[1:] else roids.Session
    session = create(n_cases=N_CASES, seed=1)
    roids.deap.eaSimple(population, toolbox, 0.8, 0.2, 20, stats, hall, session=session)

    unseen = np.linspace(-1, 1, 101)
    print("formula:", hall[0])
    print("error on clean data:", np.mean((predict(hall[0], unseen) - truth(unseen)) ** 2))


if __name__ == "__main__":
    main()
