"""The time that our default search and Operon each need to reach the same test error."""

import functools
import time
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy import operon
from benchmarks.accuracy.dirty_data import Case
from benchmarks.kept import on_all_cores
from benchmarks.measure import figure, table
from roids.sklearn import ROIDSRegressor

CASES = (Case("airfoil"), Case("concrete"), Case("redwine"), Case("large 20000", noise=0.2))
SEEDS = (101, 102, 103)
SET_UPS = operon.set_ups_of("plain", "LM")
BUDGETS = (0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0)
# Errors this close count as equal, so that a time is not decided by the noise on a plateau.
TOLERANCE = 1.02
_ENDLESS = 10**7


class Point(NamedTuple):
    """Medians over the seeds, for one budget."""

    test_mse: float
    seconds: float


def run() -> str:
    header = ["data", "test MSE", "our seconds", "Operon's seconds", "its time ÷ ours"]
    return table(header, map(_contest, CASES))


def _contest(case: Case) -> list[str]:
    theirs = list(_operon_curve(case))
    goal = TOLERANCE * min(theirs).test_mse
    ours = []
    for point in _our_curve(case):
        ours.append(point)
        if point.test_mse <= goal:
            break
    goal = max(goal, TOLERANCE * min(ours).test_mse)
    own, rival = (next(p for p in curve if p.test_mse <= goal) for curve in (ours, theirs))
    figures = map(figure, (goal, own.seconds, rival.seconds))
    name = "20,000 rows" if case.problem.startswith("large") else case.problem
    return [name, *figures, f"**{rival.seconds / own.seconds:.2g}**"]


def _operon_curve(case: Case) -> Iterator[Point]:
    """At each budget, the set-up and pick with the lowest median."""
    jobs = [(b, set_up, seed) for b in BUDGETS for set_up in SET_UPS for seed in SEEDS]
    picks = on_all_cores(functools.partial(_operon_picks, case), *zip(*jobs, strict=True))
    found = dict(zip(jobs, picks, strict=True))
    for budget in BUDGETS:
        points = []
        for set_up in SET_UPS:
            runs = [found[budget, set_up, seed] for seed in SEEDS]
            for pick in runs[0]:
                points.append(Point(float(np.median([run[pick][0] for run in runs])), budget))
        yield min(points)


def _operon_picks(case: Case, seconds: float, set_up: str, seed: int) -> dict[str, list[float]]:
    return operon.picks(case.dataset(seed), seed, set_up, seconds)


def _our_curve(case: Case) -> Iterator[Point]:
    for budget in BUDGETS:
        runs = on_all_cores(functools.partial(_our_fit, case, budget), SEEDS)
        yield Point(*np.median(runs, axis=0))


def _our_fit(case: Case, budget: float, seed: int) -> tuple[float, float]:
    """The test MSE, and the processor time of the whole `fit`."""
    _load_kernels()
    data = case.dataset(seed)
    X, y, seen = data.table.X, data.table.y, np.concatenate([data.train, data.validation])
    regressor = ROIDSRegressor(
        gp={"generations": _ENDLESS, "max_seconds": budget}, random_state=seed
    )
    started = time.process_time()
    regressor.fit(X[seen], y[seen])
    seconds = time.process_time() - started
    with warnings.catch_warnings(action="ignore"):  # Of test rows outside the fitted range.
        test_mse = float(np.mean((regressor.predict(X[data.test]) - y[data.test]) ** 2))
    return test_mse, seconds


@functools.cache
def _load_kernels() -> None:
    X = np.random.default_rng(0).random((300, 3))
    ROIDSRegressor(gp={"generations": 20}, random_state=0).fit(X, np.sin(X @ [1, 2, 3]))
