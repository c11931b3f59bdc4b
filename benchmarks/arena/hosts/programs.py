"""Linear GP under lexicase selection on absolute errors, for standard synthesis problems.

The problems are from the first and second program synthesis benchmark suites (Helmuth, Spector and
Kelly), with vectors cut to four numbers.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from benchmarks.arena.hosts import Floats, Host
from benchmarks.arena.hosts import Indices as Integers

_LENGTH, _N_TEST, _LARGEST = 16, 1000, 10**6
_N_REGISTERS, _N_CONSTANTS, _N_OPERATIONS = 6, 4, 8  # The constants are 0 to 3.


class Problem(NamedTuple):
    n_inputs: int
    bounds: tuple[int, int]
    target: Callable[[Integers], Any]  # From the inputs, as rows.
    loops: int = 1  # The program runs so many times, and then its first register is the output.


DEVELOPMENT = {
    "greatest common divisor": Problem(2, (1, 200), lambda x: np.gcd(*x), 8),
    "median": Problem(3, (-100, 100), lambda x: np.sort(x, axis=0)[1]),
}
HELD_OUT = {
    "count odds": Problem(4, (0, 1000), lambda x: (x % 2).sum(axis=0)),
    "fuel cost": Problem(4, (6, 1000), lambda x: (x // 3 - 2).sum(axis=0)),
    "sum of squares": Problem(1, (1, 100), lambda x: x[0] * (x[0] + 1) * (2 * x[0] + 1) // 6),
    "smallest": Problem(4, (-100, 100), lambda x: x.min(axis=0)),
}


class Programs(Host):
    settings = {"selection": "lexicase"}  # noqa: RUF012
    n_cases, n_members, generations = 200, 200, 15

    def __init__(self, problem: str, seed: int) -> None:
        own = self._problem = (DEVELOPMENT | HELD_OUT)[problem]
        self._random = np.random.default_rng(seed)
        shape = own.n_inputs, self.n_cases + _N_TEST
        self._inputs = self._random.integers(*own.bounds, shape, endpoint=True)
        self._wanted, self._programs = own.target(self._inputs), self._drawn()

    def evaluate(self, members: Integers, cases: Integers) -> Floats:
        inputs = np.ascontiguousarray(self._inputs[:, cases])
        outputs = _outputs(self._programs[members], inputs, self._problem.loops)
        return np.asarray(np.abs(outputs - self._wanted[cases]), np.float64)

    def candidate(self, values: Floats) -> int | None:
        passing = np.flatnonzero(~values.any(axis=1))
        return int(self._random.choice(passing)) if len(passing) else None

    def breed(self, values: Floats, losses: Floats) -> None:
        parents = self._programs[_lexicase(values, self._random)]
        is_new = self._random.random((self.n_members, _LENGTH, 1)) < 0.1
        is_new = is_new & (self._random.random(parents.shape) < 0.7)
        self._programs = np.where(is_new, self._drawn(), parents)

    def loss(self, member: int) -> float:
        """The share of new cases that it fails, and half a case, so that a ratio is finite."""
        errors = self.evaluate(np.array([member]), np.arange(_N_TEST) + self.n_cases)
        return (np.count_nonzero(errors) + 0.5) / _N_TEST

    def _drawn(self) -> Integers:
        """An instruction is an operation, a register to write, and two to read."""
        readable = _N_REGISTERS + _N_CONSTANTS
        ends = [_N_OPERATIONS, _N_REGISTERS, readable, readable]
        return self._random.integers(0, ends, (self.n_members, _LENGTH, 4))


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _outputs(programs: Integers, inputs: Integers, loops: int) -> Integers:
    outputs = np.zeros((len(programs), inputs.shape[1]), np.int64)
    cells = np.zeros(_N_REGISTERS + _N_CONSTANTS, np.int64)
    cells[_N_REGISTERS:] = np.arange(_N_CONSTANTS)
    for member, case in np.ndindex(outputs.shape):
        for register in range(_N_REGISTERS):
            cells[register] = inputs[register, case] if register < len(inputs) else 0
        for step in range(loops * _LENGTH):
            at = step % _LENGTH
            op = programs[member, at, 0]
            a, b = cells[programs[member, at, 2]], cells[programs[member, at, 3]]
            if op < 6:
                result = (a + b, a - b, a * b, min(a, b), max(a, b), a)[op]
            else:
                result = a if b == 0 else (a // b if op == 6 else a % b)
            cells[programs[member, at, 1]] = min(max(result, -10 * _LARGEST), 10 * _LARGEST)
        outputs[member, case] = cells[0]
    return outputs


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _lexicase(errors: Floats, random: np.random.Generator) -> Integers:
    n_members, n_cases = errors.shape
    winners, left = np.empty(n_members, np.int64), np.empty(n_members, np.int64)
    cases, by_case = np.arange(n_cases), np.ascontiguousarray(errors.T)
    for place in range(n_members):
        n_left = n_members
        for member in range(n_members):
            left[member] = member
        for turn in range(n_cases):
            drawn = turn + int(random.random() * (n_cases - turn))
            cases[turn], cases[drawn] = cases[drawn], cases[turn]
            own, best, n_before, n_left = by_case[cases[turn]], np.inf, n_left, 0
            for entry in range(n_before):
                best = min(best, own[left[entry]])
            for entry in range(n_before):
                left[n_left] = left[entry]
                n_left += own[left[entry]] == best
            if n_left == 1:
                break
        winners[place] = left[int(random.random() * n_left)]
    return winners
