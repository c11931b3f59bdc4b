"""Operon at its best for a given time: several set-ups, and five ways to pick from each front."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from benchmarks.accuracy.dirty_data import SEEDS, Case
from benchmarks.kept import kept, on_all_cores
from roids.data.encoding import Floats
from roids.data.split import Dataset

_SMOOTH = "add,sub,mul,aq,sin,cos,tanh,square,constant,variable"
# Ours, of which log and sqrt take the absolute value. More operators can cost it, so it gets both.
OPERATORS = {"our operators": f"{_SMOOTH},div,exp,logabs,sqrtabs,pow", "the smooth ones": _SMOOTH}
# Tuning constants is slow, so those set-ups do better with a smaller population.
_SEARCHES: dict[str, dict[str, Any]] = {
    "plain": {"objectives": ["r2", "length"], "population_size": 500},
    "MAE": {"objectives": ["mae", "length"], "population_size": 500},
    "LM": {"objectives": ["r2", "length"], "population_size": 150, "optimizer_iterations": 3},
    "MAE + LM": {
        "objectives": ["mae", "length"],
        "population_size": 150,
        "optimizer_iterations": 3,
    },
}
SET_UPS = {
    f"{search}, {operators}": settings | {"allowed_symbols": symbols}
    for search, settings in _SEARCHES.items()
    for operators, symbols in OPERATORS.items()
}


def set_ups_of(*searches: str) -> list[str]:
    return [f"{search}, {operators}" for search in searches for operators in OPERATORS]


class Best(NamedTuple):
    test_mse: float
    size: float
    name: str


def best(case: Case, seconds: Sequence[float], set_ups: Sequence[str]) -> Best:
    """The set-up and pick with the lowest median test MSE, given `seconds` for each seed."""
    found = []
    for set_up in set_ups:
        runs = on_all_cores(partial(_kept_picks, case, set_up), SEEDS, seconds)
        for pick in runs[0]:
            test_mse, size = np.median([run[pick] for run in runs], axis=0)
            found.append(Best(test_mse, size, f"{set_up}; {pick}"))
    return min(found)


def _kept_picks(case: Case, set_up: str, seed: int, seconds: float) -> dict[str, list[float]]:
    seconds = math.ceil(10 * seconds) / 10
    key = f"{version('pyoperon')} {SET_UPS[set_up]} {case} {seed} {seconds}"
    return kept(key, lambda: picks(case.dataset(seed), seed, set_up, seconds))


def picks(data: Dataset, seed: int, set_up: str, seconds: float) -> dict[str, list[float]]:
    """The test MSE and the size of each pick, after at least `seconds` on one core."""
    # Its constants start near 1, so it does far better on data in units of its own spread.
    X, y = data.table.X, data.table.y
    seen = np.concatenate([data.train, data.validation])  # We fit constants on both.
    unit = y[seen].std()
    X, y = X / X[seen].std(axis=0), (y - y[seen].mean()) / unit
    regressor = _fitted(X[seen], y[seen], seed, seconds, SET_UPS[set_up])
    front = regressor.pareto_front_
    with np.errstate(all="ignore"):
        misses = np.array([regressor.evaluate_model(model["tree"], X) - y for model in front])
        misses = np.nan_to_num(np.abs(misses), nan=np.inf, posinf=np.inf)
        criteria = {
            "its default": [model["minimum_description_length"] for model in front],
            "BIC": [model["bayesian_information_criterion"] for model in front],
            "MSE": (misses[:, seen] ** 2).mean(axis=1),
            "MAE": misses[:, seen].mean(axis=1),
            "median error": np.median(misses[:, seen], axis=1),
        }
        test_errors = (misses[:, data.test] ** 2).mean(axis=1) * unit**2
    picks = {name: np.nan_to_num(values, nan=np.inf).argmin() for name, values in criteria.items()}
    return {name: [float(test_errors[i]), front[i]["complexity"]] for name, i in picks.items()}


def _fitted(X: Floats, y: Floats, seed: int, seconds: float, set_up: dict[str, Any]) -> Any:
    import pyoperon
    from pyoperon.sklearn import SymbolicRegressor

    regressor = SymbolicRegressor(
        generations=10**6,
        max_evaluations=10**12,
        n_threads=1,
        random_state=seed,
        **set_up,
    )
    timer = _Timer(pyoperon.NSGA2Algorithm, pyoperon.MultiEvaluator, seconds)
    with (
        mock.patch.object(pyoperon, "NSGA2Algorithm", timer.build_algorithm),
        mock.patch.object(pyoperon, "MultiEvaluator", timer.build_evaluator),
        # We don't read this statistic, and it ends the fit if a member of the front gives NaN.
        mock.patch("pyoperon.sklearn.mean_squared_error", return_value=math.nan),
    ):
        regressor.fit(X, y)
    return regressor


class _Timer:
    """Stands in for Operon's algorithm, and ends its search by the processor time that it has had.

    Operon's own limit is whole seconds on the clock, of which a busy machine would cheat it.
    """

    def __init__(
        self,
        algorithm_class: Callable[..., Any],
        evaluator_class: Callable[..., Any],
        seconds: float,
    ) -> None:
        self._algorithm_class, self._evaluator_class = algorithm_class, evaluator_class
        self._seconds = seconds

    def build_evaluator(self, *arguments: Any) -> Any:
        self._evaluator = self._evaluator_class(*arguments)
        return self._evaluator

    def build_algorithm(self, *arguments: Any) -> "_Timer":
        self._algorithm = self._algorithm_class(*arguments)
        return self

    def Run(self, generator: Any, _report: None, *rest: Any) -> None:
        def check() -> None:  # On the one thread that Operon starts for its search.
            if time.thread_time() >= self._seconds:
                self._evaluator.Budget = 0

        self._algorithm.Run(generator, check, *rest)

    @property
    def BestFront(self) -> list[Any]:
        """Without its many duplicates, which would each be described."""
        front = self._algorithm.BestFront
        return list({(each.GetFitness(0), each.GetFitness(1)): each for each in front}.values())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._algorithm, name)
