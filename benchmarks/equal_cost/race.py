"""One run of one sampler in one host, until its evaluations are spent."""

import warnings
from typing import Any, NamedTuple

import numpy as np

import roids
from benchmarks.equal_cost.hosts import GplearnHost, Host, PaperHost, mean_errors
from benchmarks.equal_cost.problems import Floats, table_of
from roids.data.table import Indices
from roids.search.paper.population import squared

GENERATIONS_ON_ALL_CASES = 25
BREEDING = 4  # Making a member costs as much as evaluating it on this many cases.
# Shares of the budget at which the test error is read.
MARKS = (0.04, 0.06, 0.1, 0.15, 0.25, 0.4, 0.65, 1.0)
# Each host's members and most training cases. The two in pure Python get smaller runs.
SHAPES = {"paper": (300, 600), "deap": (60, 200), "gplearn": (60, 200)}


class Entry(NamedTuple):
    method: str  # Or "all", for no down-sampling.
    rate: float | None = None
    signed: bool = True  # False tells `adaptive` squared errors.
    measure_rate: float | None = None
    host: str = "paper"
    lexicase: bool = False
    size: int | None = None


def race(entry: Entry, problem: str, outliers: float, seed: int) -> list[float]:
    """At each of MARKS, the test MSE of the member that is best on all training cases.

    That choice is free for every method. A generation that would pass a mark counts for the next.
    """
    size, most_cases = SHAPES[entry.host]
    table = table_of(problem, outliers, seed, most_cases)
    n_cases = len(table.y) - table.n_test
    everyone, train, test = np.arange(size), np.arange(n_cases), np.arange(n_cases, len(table.y))
    host: Host
    if entry.host == "gplearn":
        host = GplearnHost(table, size, seed)
    else:
        engine = "deap" if entry.host == "deap" else "native"
        host = PaperHost(table, size, seed, engine, entry.lexicase)
    budget, spent = GENERATIONS_ON_ALL_CASES * size * (n_cases + BREEDING), 0

    def told(residuals: Floats) -> Floats:
        return residuals if entry.signed else squared(residuals)

    def measure(members: Any, cases: Indices = train) -> Floats:
        nonlocal spent
        spent += len(members) * len(cases)
        return told(host.residuals(np.asarray(members), cases))

    def test_error() -> float:
        best = mean_errors(squared(host.residuals(everyone, train))).argmin(axis=0, keepdims=True)
        return float(mean_errors(squared(host.residuals(best, test)))[0])

    session = _session(entry, n_cases, size, seed)
    curve: list[float] = []
    for generation in range(budget):
        cases = train if session is None else np.array(session.cases(generation, measure))
        spent += size * (len(cases) + BREEDING)
        while generation and len(curve) < len(MARKS) and spent > budget * MARKS[len(curve)]:
            curve.append(test_error())
        if len(curve) == len(MARKS):
            break
        residuals = host.next_generation(cases)
        if session is not None and entry.method == "adaptive":
            session.tell(generation, told(residuals), measure)
    return curve


def _session(entry: Entry, n_cases: int, size: int, seed: int) -> roids.Session | None:
    if entry.method == "all":
        return None
    warnings.filterwarnings("ignore", message=".*aggregate")
    settings: dict[str, Any] = {"method": entry.method, "measure_rate": entry.measure_rate}
    return roids.Session(
        n_cases=n_cases,
        population_size=size,
        rate=entry.rate,
        size=entry.size,
        transform="squared" if entry.signed else "none",
        seed=seed,
        keep_refreshes=1,
        **settings,
    )
