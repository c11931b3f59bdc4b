"""The paper's study under other readings of what it leaves open, and on the DEAP engine."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from scipy import stats

from benchmarks.kept import engine_digest, kept, on_all_cores
from benchmarks.measure import table
from roids.data.problems import problem_table
from roids.data.split import split
from roids.engine.presets import resolve_settings
from roids.engine.run import advance
from roids.sampling.pool import refresh
from roids.study.paper import PARTS
from roids.study.tables import number

PROBLEMS = ("nguyen6-even-outliers", "nguyen6-uneven-outliers", "friedman2-outliers", "yacht")
METHODS = ("rds", "ids", "roids")
SEEDS = range(40)
FIXED_SPLITS, RUNS_A_SPLIT = 6, 7
SMALL: dict[str, Any] = {"population_size": 200, "generations": 40}


def run() -> str:
    columns = [_readings(problem) for problem in PROBLEMS]
    rows = [[name, *(column.get(name, "") for column in columns)] for name in columns[0]]
    engines = table(["problem", "method", "native", "DEAP", "p"], _engines())
    return f"{table(['RDS / IDS / ROIDS', *PROBLEMS], rows)}\n\n{engines}"


def _readings(problem: str) -> dict[str, str]:
    errors = partial(_errors, problem)
    ours = {method: errors(method) for method in METHODS}
    absolute = ours | {method: errors(method, absolute=True) for method in METHODS[1:]}
    fixed = [
        float(np.median(errors("roids", range(RUNS_A_SPLIT), data_seed=seed)))
        for seed in range(FIXED_SPLITS)
    ]
    published = {**PARTS["synthetic"].published, **PARTS["real"].published}[problem]
    cells = {
        "the paper": " / ".join(published[method] for method in METHODS).replace("*", r"\*"),
        "our reading": _cell(ours),
        "absolute case errors": _cell(absolute),
        "everyone validated": _cell({each: errors(each, candidates="all") for each in METHODS}),
        "ROIDS on six fixed splits": f"{number(min(fixed))} to {number(max(fixed))}",
    }
    if problem.endswith("-outliers"):
        is_clean = np.array([_has_clean_validation(problem, seed) for seed in SEEDS])
        for label, chosen in (("no", is_clean), ("an", ~is_clean)):
            own = {method: np.array(each)[chosen].tolist() for method, each in ours.items()}
            cells[f"ours, with {label} outlier in validation"] = f"{_cell(own)} (n = {sum(chosen)})"
    return cells


def _has_clean_validation(problem: str, seed: int) -> bool:
    data = split(problem_table(problem, seed), seed)
    clean = problem_table(problem.removesuffix("-outliers"), seed)
    return bool((data.table.y == clean.y)[data.validation].all())


def _cell(errors: Mapping[str, Sequence[float]]) -> str:
    star = r"\*" if stats.mannwhitneyu(errors["ids"], errors["roids"]).pvalue < 0.05 else ""
    return " / ".join(number(float(np.median(errors[method]))) for method in METHODS) + star


def _engines() -> Iterator[list[str]]:
    for problem in PROBLEMS[1:]:
        for method in METHODS[1:]:
            both = [_errors(problem, method, engine=each, **SMALL) for each in ("native", "deap")]
            medians = (number(float(np.median(errors))) for errors in both)
            yield [problem, method, *medians, f"{stats.mannwhitneyu(*both).pvalue:.2f}"]


def _errors(problem: str, method: str, seeds: range = SEEDS, **reading: Any) -> list[float]:
    return on_all_cores(partial(_kept_test_mse, problem, method, reading), seeds)


def _kept_test_mse(problem: str, method: str, reading: dict[str, Any], seed: int) -> float:
    key = f"{engine_digest()} {problem} {method} {reading} {seed}"
    return kept(key, lambda: _test_mse(problem, method, seed, **reading))


def _test_mse(
    problem: str,
    method: str,
    seed: int,
    *,
    data_seed: int | None = None,
    absolute: bool = False,
    engine: str = "native",
    **gp: Any,
) -> float:
    data_seed = seed if data_seed is None else data_seed
    data = split(problem_table(problem, data_seed), data_seed)
    sampling = {"method": method}
    settings = resolve_settings(
        data, preset="paper", engine=engine, seed=seed, sampling=sampling, gp=gp, problem=problem
    )
    with_roots = mock.patch(
        "roids.engine.case_feed.refresh", lambda errors, rest: refresh(np.sqrt(errors), rest)
    )
    with with_roots if absolute else nullcontext():
        result = advance(data, settings, None).result
    return np.inf if result is None or result.test_mse is None else result.test_mse
