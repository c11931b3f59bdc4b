"""How often a race without a budget errs at the confidence 0.95, and what it spends."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import roids
from benchmarks.arena.hosts import Floats
from benchmarks.measure import table
from benchmarks.races.matrices import HELD_OUT, matrix
from roids.sampling.order import Indices

_N_CASES, _SIMULATED_RUNS, _CHILD_RUNS = 300, 200, 75
_REAL_RUNS = {"solvers": 40, "populations": 20, "prompts": 60}  # On each matrix.
_SCORES: dict[str, Any] = {"direction": "maximize", "lowest": 0, "highest": 1}


def run() -> str:
    rows = [_row(name, [(values, how)], _SIMULATED_RUNS) for name, values, how in _simulated()]
    for kind, names in HELD_OUT.items():
        matrices = (matrix(kind, name) for name in names)
        races = [(each.values, _SCORES if each.are_scores else {}) for each in matrices]
        rows.append(_row(f"held-out {kind}", races, _REAL_RUNS[kind]))
    children = [
        [name, *(_child(is_related, *way) for way in np.ndindex(2, 2))]
        for name, is_related in (("independent of the parent", False), ("alike on 80%", True))
    ]
    ways = ["scores", "scores, parent known", "errors", "errors, parent known"]
    return "\n\n".join(
        [
            table(["", "runs", "wrong", "cells evaluated"], rows),
            "A parent passes 210 of 300 cases, and its child 180. These are the medians of the "
            "cases on which the child was evaluated, and in brackets the parent.",
            table(["the child's passes are", *ways], children),
        ]
    )


def _simulated() -> Iterator[tuple[str, Floats, dict[str, Any]]]:
    rng = np.random.default_rng(0)
    yield "two members, one pass apart", _passes(rng, 151, 150), _SCORES
    yield "six members, five of them one pass behind", _passes(rng, 151, *[150] * 5), _SCORES
    beyond = _SCORES | {"tolerance": 0.05}
    yield "two members, one pass more than `tolerance` apart", _passes(rng, 166, 150), beyond
    wild = rng.lognormal(0, 3, (4, _N_CASES))
    wild *= np.array([[1], [1.01], [1.01], [1.01]]) / wild.mean(axis=1, keepdims=True)
    yield "four members 1% apart, with log-normal errors of σ = 3", wild, {}
    trap = rng.random((2, _N_CASES)) * [[1], [0.1]]
    trap[1, :3] += (1.01 * trap[0].sum() - trap[1].sum()) / 3
    yield "the worse member has a tenth of the error, but for three cases", trap, {}
    yield "the same as scores, with bounds", trap, _SCORES | {"lowest": 0, "highest": trap.max()}


def _passes(rng: np.random.Generator, *counts: int) -> Floats:
    return np.array([rng.permutation(np.arange(_N_CASES) < count) for count in counts], float)


def _row(name: str, races: list[tuple[Floats, dict[str, Any]]], n_runs: int) -> list[str]:
    wrong, shares = 0, []
    for values, settings in races:
        means = values.mean(axis=1) * (-1 if "direction" in settings else 1)
        for seed in range(n_runs):
            best, asked = _raced(values, seed=seed, **settings)
            wrong += means[best] > np.nanmin(means) + settings.get("tolerance", 0) + 1e-12
            shares.append(asked.sum() / values.size)
    return [name, str(len(shares)), f"{wrong / len(shares):.1%}", f"{np.mean(shares):.0%}"]


def _child(is_related: bool, as_errors: int, is_parent_known: int) -> str:
    rng, counts = np.random.default_rng(0), []
    for seed in range(_CHILD_RUNS):
        values = _passes(rng, 210, 180)
        if is_related:  # The child loses 45 of its parent's passes, and gains 15.
            ranks = rng.permutation(_N_CASES)
            values = np.array([ranks < 210, (ranks >= 45) & (ranks < 225)], float)
        values = 1 - values if as_errors else values
        known = np.ma.masked_array(values, True)
        if is_parent_known:
            known[0] = values[0]
        counts.append(_raced(values, known=known, seed=seed, **({} if as_errors else _SCORES))[1])
    parent, child = np.median(counts, axis=0)
    return f"{child:.0f} ({parent:.0f})"


def _raced(values: Floats, **settings: Any) -> tuple[int, Floats]:
    """The winner, and on how many cases each member was evaluated."""
    asked = np.zeros(len(values))

    def measure(members: Indices, cases: Indices) -> Floats:
        asked[members] += len(cases)
        return np.asarray(values[np.ix_(members, cases)])

    return roids.best(measure, *values.shape, **settings).best, asked
