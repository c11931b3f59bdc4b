"""pycma tunes five options of the SAT solver CaDiCaL, and pays for each run in propagations."""

import copy
import functools
from itertools import combinations
from typing import Self

import numpy as np

from benchmarks.arena.hosts import Floats, Host, Indices
from benchmarks.kept import kept

# The fewest and the most variables of random k-SAT, or vertices of a graph to colour with k.
DEVELOPMENT = {"3-SAT": ("sat", 3, 25, 110), "3 colours": ("colours", 3, 20, 120)}
HELD_OUT = {
    "4-SAT": ("sat", 4, 12, 42),
    "5-SAT": ("sat", 5, 9, 22),
    "4 colours": ("colours", 4, 12, 50),
}
_CLAUSES = {3: 4.26, 4: 9.93, 5: 21.1}  # For each variable, at the threshold of satisfiability.
_EDGES = {3: 2.3, 4: 4.2}  # For each vertex, likewise.
_OPTIONS = {
    "bump": (0, 1),
    "forcephase": (1, 0),
    "stabilizeonly": (0, 1),
    "restartint": (1, 10, 1000),
    "scorefactor": (500, 800, 990),
}
_N_INSTANCES = 120


class Solver(Host):
    """The solver is deterministic, so each configuration's work is kept on disk."""

    is_geometric = True
    settings = {"costs": "values"}  # noqa: RUF012
    n_cases, n_members, generations = _N_INSTANCES, 10, 6

    def __init__(self, problem: str, seed: int) -> None:
        import cma

        self._problem = problem
        self._unit = _work(problem, (1,) * len(_OPTIONS)).mean()
        start = np.random.default_rng(seed).uniform(-1, 1, len(_OPTIONS))
        options = {"popsize": self.n_members, "seed": seed + 1, "verbose": -9, "bounds": [-1, 1]}
        self._search = cma.CMAEvolutionStrategy(start, 0.5, options | {"minstd": 0.1})
        self._members = self._search.ask()

    def evaluate(self, members: Indices, cases: Indices) -> Floats:
        counts = np.array([len(each) for each in _OPTIONS.values()])
        choices = np.minimum((np.array(self._members)[members] + 1) / 2 * counts, counts - 1)
        rows = [_work(self._problem, tuple(each)) for each in choices.astype(int).tolist()]
        return np.asarray(np.array(rows)[:, cases] / self._unit)

    def cost(self, values: Floats) -> float:
        return float(values.sum())

    def breed(self, values: Floats, losses: Floats) -> None:
        self._search.tell(self._members, losses.tolist())
        self._members = self._search.ask()

    def finalists(self) -> Self:
        finalists = copy.copy(self)
        finalists._members, finalists.n_members = [self._search.result.xfavorite], 1
        return finalists

    def loss(self, member: int) -> float:
        return float(self.evaluate(np.array([member]), np.arange(self.n_cases)).mean())


@functools.cache
def _work(problem: str, choices: tuple[int, ...]) -> Floats:
    from pysat.solvers import Cadical195

    options = {name: each[at] for (name, each), at in zip(_OPTIONS.items(), choices, strict=True)}

    def solve(clauses: list[list[int]]) -> int:
        with Cadical195() as solver:
            solver.configure(options)
            solver.append_formula(clauses)
            solver.solve()
            return int(solver.accum_stats()["propagations"]) + 1

    key = f"CaDiCaL 1.9.5 {(DEVELOPMENT | HELD_OUT)[problem]} {options}"
    return np.array(kept(key, lambda: [*map(solve, _instances(problem))]), float)


@functools.cache
def _instances(problem: str) -> list[list[list[int]]]:
    kind, k, fewest, most = (DEVELOPMENT | HELD_OUT)[problem]
    random, make = np.random.default_rng(k), _random_sat if kind == "sat" else _colouring
    return [make(k, n, random) for n in random.integers(fewest, most + 1, _N_INSTANCES).tolist()]


def _random_sat(k: int, n: int, random: np.random.Generator) -> list[list[int]]:
    variables = random.random((int(_CLAUSES[k] * n), n)).argsort(axis=1)[:, :k] + 1
    clauses: list[list[int]] = (variables * random.choice([-1, 1], variables.shape)).tolist()
    return clauses


def _colouring(k: int, n: int, random: np.random.Generator) -> list[list[int]]:
    edges = random.permutation([*combinations(range(n), 2)])[: int(_EDGES[k] * n)].tolist()
    colours = range(1, k + 1)
    differ = [[-(a * k + each), -(b * k + each)] for a, b in edges for each in colours]
    return [[vertex * k + each for each in colours] for vertex in range(n)] + differ
