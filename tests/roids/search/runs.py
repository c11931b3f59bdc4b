"""Short ways to set up and finish a run in a test."""

import numpy as np

from roids.data.problems.catalog import problem_table
from roids.data.split import split
from roids.search.presets import resolve_settings
from roids.search.run import advance


def prepare(source="friedman1", seed=1, engine="native", sampling=None, preset="paper", **gp):
    table = problem_table(source, seed) if isinstance(source, str) else source
    data = split(table, seed)
    problem = source if isinstance(source, str) else None
    return data, resolve_settings(
        data, preset=preset, seed=seed, engine=engine, sampling=sampling, gp=gp, problem=problem
    )


def finish(*args, **kwargs):
    return advance(*prepare(*args, **kwargs), None)


def evaluate_formula(formula, X):
    names = {**vars(np), **{f"x{column}": X[:, column] for column in range(X.shape[1])}}
    with np.errstate(all="ignore"):
        return np.broadcast_to(eval(formula, names), len(X))


def height(tree):
    return tree.fold(lambda *_: 0, lambda _, operands: 1 + max(operands))
