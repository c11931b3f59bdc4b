"""Choosing parents."""

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import kernel
from roids.compiled.splitmix import below
from roids.data.table import Indices

Random = NDArray[np.uint64]


def tournament_winners(fitness: NDArray[np.float64], size: int, random: Random) -> Indices:
    """A winner for each member, of tournaments drawn with replacement. Low fitness is good."""
    winners = np.empty(len(fitness), np.int64)
    _hold_tournaments(fitness, size, random, winners)
    return winners


def lexicase_winners(squared_errors: NDArray[np.float64], random: Random) -> Indices:
    """A winner for each member, by semi-dynamic ε-lexicase selection (La Cava et al.).

    The cases come in a random order. Each keeps those of the remaining members whose absolute error
    is within ε of their best, where ε is the median absolute deviation of the whole population's.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        errors = np.sqrt(squared_errors.T, order="C")
        errors[:, ~np.isfinite(errors).all(axis=0)] = np.finfo(float).max / 4  # Last on every case.
        margins = np.median(np.abs(errors - np.median(errors, axis=1, keepdims=True)), axis=1)
    margins[margins > np.finfo(float).max / 16] = 0
    winners = np.empty(len(squared_errors), np.int64)
    _filter_by_cases(errors, margins, random, np.arange(len(errors)), winners.copy(), winners)
    return winners


@kernel
def _hold_tournaments(
    fitness: NDArray[np.float64], size: int, random: Random, winners: Indices
) -> None:
    for place in range(len(winners)):
        winner = below(random, len(fitness))
        best = fitness[winner]
        for _ in range(size - 1):
            rival = below(random, len(fitness))
            winner += (rival - winner) * (fitness[rival] < best)  # An `if` would be mispredicted.
            best = min(best, fitness[rival])
        winners[place] = winner


@kernel
def _filter_by_cases(
    errors: NDArray[np.float64],
    margins: NDArray[np.float64],
    random: Random,
    cases: Indices,
    left: Indices,
    winners: Indices,
) -> None:
    for place in range(len(winners)):
        n_left = len(left)
        for member in range(n_left):
            left[member] = member
        for turn in range(len(cases)):
            if n_left == 1:
                break
            drawn = turn + below(random, len(cases) - turn)
            cases[turn], cases[drawn] = cases[drawn], cases[turn]
            own, best = errors[cases[turn]], np.inf
            for entry in range(n_left):
                best = min(best, own[left[entry]])
            n_before, n_left = n_left, 0
            for entry in range(n_before):
                left[n_left] = left[entry]
                n_left += own[left[entry]] <= best + margins[cases[turn]]
        winners[place] = left[below(random, n_left)]
