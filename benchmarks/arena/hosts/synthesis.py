"""Program synthesis from passes and failures alone: stack programs under lexicase selection."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from benchmarks.arena.hosts import Floats, Host
from benchmarks.arena.hosts import Indices as Integers
from roids.search.evolution.selection import lexicase_winners

_LONGEST, _N_TEST = 60, 1000
_N_INPUTS, _N_INSTRUCTIONS = 4, 12  # The inputs, 0, 1, min, max, +, −, × and <.

# Each takes the four inputs as rows.
DEVELOPMENT: dict[str, Callable[[Integers], Any]] = {
    "count the positive": lambda x: (x > 0).sum(axis=0),
    "second of four": lambda x: np.sort(x, axis=0)[1],
    "in rising order": lambda x: (x[0] < x[1]) & (x[1] < x[2]) & (x[2] < x[3]),
}
HELD_OUT: dict[str, Callable[[Integers], Any]] = {
    "rank of the first": lambda x: (x[1:] < x[0]).sum(axis=0),
    "overlap of two ranges": lambda x: np.maximum(np.minimum(*x[2:]) - np.maximum(*x[:2]), 0),
    "first is the largest": lambda x: x[0] > x[1:].max(axis=0),
    "sum of the positive": lambda x: np.maximum(x, 0).sum(axis=0),
}


class Synthesis(Host):
    settings = {"selection": "lexicase"}  # noqa: RUF012
    n_cases, n_members, generations = 200, 300, 30

    def __init__(self, problem: str, seed: int) -> None:
        self._random, self._stream = np.random.default_rng(seed), np.array([seed], np.uint64)
        self._inputs = self._random.integers(-100, 101, (_N_INPUTS, self.n_cases + _N_TEST))
        self._wanted = (DEVELOPMENT | HELD_OUT)[problem](self._inputs).astype(np.int64)
        self._programs = np.full((self.n_members, _LONGEST), -1)
        self._programs[:, :20] = self._random.integers(0, _N_INSTRUCTIONS, (self.n_members, 20))

    def evaluate(self, members: Integers, cases: Integers) -> Floats:
        outputs = _outputs(self._programs[members], np.ascontiguousarray(self._inputs[:, cases]))
        return np.asarray(outputs != self._wanted[cases], np.float64)

    def candidate(self, values: Floats) -> int | None:
        passing = np.flatnonzero(~values.any(axis=1))
        return int(self._random.choice(passing)) if len(passing) else None

    def breed(self, values: Floats, losses: Floats) -> None:
        parents = self._programs[lexicase_winners(values, self._stream)]
        self._programs = _mutated(parents, self._random)

    def loss(self, member: int) -> float:
        """The share of new cases that it fails, and half a case, so that a ratio is finite."""
        failed = self.evaluate(np.array([member]), np.arange(_N_TEST) + self.n_cases)
        return float(failed.sum() + 0.5) / _N_TEST


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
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


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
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
