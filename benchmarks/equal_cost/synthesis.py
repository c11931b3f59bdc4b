"""Program synthesis from passes and failures alone: stack programs under lexicase selection."""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

import roids
from benchmarks.equal_cost.race import BREEDING
from benchmarks.equal_cost.results import adaptive_digest
from benchmarks.kept import kept, on_all_cores
from benchmarks.measure import table
from roids.search.evolution.selection import lexicase_winners

Integers = NDArray[np.int64]

N_SEEDS = 15
_N_CASES, _N_MEMBERS, _LONGEST = 200, 300, 60
_GENERATIONS_ON_ALL_CASES = 30
_N_INPUTS, _N_INSTRUCTIONS = 4, 12  # The inputs, 0, 1, min, max, +, −, × and <.

# Each takes the four inputs as rows. `adaptive` was developed on the first three.
PROBLEMS: dict[str, Callable[[Integers], Any]] = {
    "median of three": lambda x: np.sort(x[:3], axis=0)[1],
    "distance to a range": lambda x: np.maximum(np.maximum(x[1] - x[0], x[0] - x[2]), 0),
    "count the positive": lambda x: (x > 0).sum(axis=0),
    "range of three": lambda x: np.ptp(x[:3], axis=0),
    "second of four": lambda x: np.sort(x, axis=0)[1],
    "in rising order": lambda x: (x[0] < x[1]) & (x[1] < x[2]) & (x[2] < x[3]),
}
METHODS: dict[str, dict[str, Any]] = {
    "`adaptive`": {"method": "adaptive"},
    "Hamming `ids`, 10%": {"method": "ids", "metric": "hamming"},
    "Hamming `ids`, 5%": {"method": "ids", "metric": "hamming", "rate": 0.05},
    "`rds`, 10%": {"method": "rds"},
}


def run() -> str:
    counts = np.array(
        [
            [
                sum(on_all_cores(functools.partial(solved, method, problem), range(N_SEEDS)))
                for method in METHODS
            ]
            for problem in PROBLEMS
        ]
    )
    rows = [*zip(PROBLEMS, counts, strict=True)]
    rows.insert(3, ("**development**", counts[:3].sum(axis=0)))
    rows.append(("**held out**", counts[3:].sum(axis=0)))
    header = [f"runs solved, of {N_SEEDS} each", *METHODS]
    return table(header, [[name, *map(str, each)] for name, each in rows])


def solved(method: str, problem: str, seed: int) -> bool:
    code = adaptive_digest() if "adaptive" in method else ""
    key = f"synthesis {code} {method} {problem} {seed}"
    return kept(key, lambda: solves(METHODS[method], problem, seed))


def solves(settings: dict[str, Any], problem: str, seed: int) -> bool:
    """Whether a program passes all training cases within the budget. Each check is paid for."""
    rng = np.random.default_rng(seed)
    inputs = rng.integers(-100, 101, (_N_INPUTS, _N_CASES))
    wanted, all_cases = PROBLEMS[problem](inputs).astype(np.int64), np.arange(_N_CASES)
    programs = np.full((_N_MEMBERS, _LONGEST), -1)
    programs[:, :20] = rng.integers(0, _N_INSTRUCTIONS, (_N_MEMBERS, 20))
    left = _GENERATIONS_ON_ALL_CASES * _N_MEMBERS * (_N_CASES + BREEDING)

    def failures(members: Any, cases: Any = all_cases) -> NDArray[np.float64]:
        nonlocal left
        left -= len(members) * len(cases)
        outputs = _outputs(programs[members], inputs[:, cases])
        return np.asarray(outputs != wanted[cases], np.float64)

    shape: dict[str, Any] = {"n_cases": _N_CASES, "population_size": _N_MEMBERS}
    session = roids.Session(**shape, seed=seed, keep_refreshes=1, **settings)
    stream, generation = np.array([seed], np.uint64), 0
    while left > 0:
        errors = failures(np.arange(_N_MEMBERS), session.cases(generation, failures))
        passing = np.flatnonzero(~errors.any(axis=1))
        if len(passing) and not failures([rng.choice(passing)]).any():
            return True
        if settings["method"] == "adaptive":
            session.tell(generation, errors, failures)
        programs = _mutated(programs[lexicase_winners(errors, stream)], rng)
        left, generation = left - BREEDING * _N_MEMBERS, generation + 1
    return False


@numba.njit  # type: ignore[untyped-decorator]
def _outputs(programs: Integers, inputs: Integers) -> Integers:
    """Postfix, ended by -1. An operation that lacks arguments does nothing."""
    outputs = np.zeros((len(programs), inputs.shape[1]), np.int64)
    stack = np.zeros(_LONGEST + 1, np.int64)
    for member, case in np.ndindex(outputs.shape):
        top = 0
        for op in programs[member]:
            if 0 <= op < _N_INPUTS + 2:
                top += 1
                stack[top] = inputs[op, case] if op < _N_INPUTS else op - _N_INPUTS
            elif op < 0:
                break
            elif top > 1:
                top -= 1
                a, b = stack[top], stack[top + 1]
                results = (min(a, b), max(a, b), a + b, a - b, a * b, int(a < b))
                stack[top] = results[op - _N_INPUTS - 2]
        outputs[member, case] = stack[top]
    return outputs


@numba.njit  # type: ignore[untyped-decorator]
def _mutated(programs: Integers, rng: np.random.Generator) -> Integers:
    """Uniform mutation by addition and deletion (Helmuth, McPhee and Spector), at a rate of 0.1."""
    children = np.full_like(programs, -1)
    for member in range(len(programs)):
        length = 0
        for op in programs[member]:
            if op < 0:
                break
            new = int(rng.random() * _N_INSTRUCTIONS) if rng.random() < 0.1 else -1
            for each in (op, new) if rng.random() < 0.5 else (new, op):
                if each >= 0 and length < _LONGEST and rng.random() >= 1 / 11:
                    children[member, length] = each
                    length += 1
    return children
