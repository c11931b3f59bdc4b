"""Ways to pick the best row of `losses` from `budget` cells. Rows and columns come shuffled."""

import math

import numpy as np

import roids
from benchmarks.arena.hosts import Floats
from roids.sampling.order import Indices


def race(losses: Floats, budget: int) -> int:
    def measure(members: Indices, cases: Indices) -> Floats:
        return np.asarray(losses[np.ix_(members, cases)])

    return roids.best(measure, *losses.shape, budget=budget, seed=0).best


def one_subset(losses: Floats, budget: int) -> int:
    return int(losses[:, : budget // len(losses)].mean(axis=1).argmin())


def halving(losses: Floats, budget: int) -> int:
    """Karnin, Koren and Somekh (2013), on shared cases. Earlier rounds' cells count too."""
    alive, seen = np.arange(len(losses)), 0
    for rounds in range(math.ceil(math.log2(len(losses))), 0, -1):
        more = min(losses.shape[1] - seen, max(1, budget // rounds // len(alive)))
        budget, seen = budget - more * len(alive), seen + more
        ranks = np.argsort(losses[alive, :seen].sum(axis=1), kind="stable")
        alive = alive[ranks[: math.ceil(len(alive) / 2)]]
    return int(alive[0])


def ucb_e(losses: Floats, budget: int, a: float = 1.0) -> int:
    """Zhou et al. (2025): each time one new random case for the least `mean - sqrt(a / count)`.

    A member's turn for a case comes when the highest of its bounds so far is the lowest of all,
    so one sort does the work of the loop.
    """
    rng = np.random.default_rng(budget)
    counts = np.arange(1, losses.shape[1] + 1)
    means = rng.permuted(losses, axis=1).cumsum(axis=1) / counts
    turns = np.maximum.accumulate((means - np.sqrt(a / counts))[:, :-1], axis=1)
    taken = np.argsort(turns, axis=None, kind="stable")[: budget - len(losses)]
    more = np.bincount(taken // turns.shape[1], minlength=len(losses))
    return int(means[np.arange(len(losses)), more].argmin())
