"""The paper's study under other readings of what it leaves open, and on the DEAP engine."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from scipy import stats

from benchmarks.measure import table
from roids.data.problems import problem_table
from roids.data.split import split
from roids.engine.presets import resolve_settings
from roids.engine.run import advance
from roids.sampling.pool import refresh
from roids.study.paper import PARTS
from roids.study.tables import number

METHODS = ("rds", "ids", "roids")
SEEDS = range(40)
FIXED_SPLITS, RUNS_A_SPLIT = 5, 8
CROSS_CHECKED = ("nguyen6-uneven-outliers", "friedman2-outliers", "yacht")
SMALL: dict[str, Any] = {"population_size": 200, "generations": 40}


def run() -> str:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(len(os.sched_getaffinity(0)), context) as workers:
        header = ["problem", "paper", "our reading", "absolute errors", "all validated"]
        readings = table([*header, "ROIDS on five fixed splits"], _readings(workers))
        engines = table(["problem", "method", "native", "DEAP", "p"], _engines(workers))
    return f"{readings}\n\n{engines}"


def _readings(workers: Executor) -> Iterator[list[str]]:
    for part in (PARTS["synthetic"], PARTS["real"]):
        for problem in part.problems:
            errors = partial(_errors, workers, problem)
            ours = {method: errors(method) for method in METHODS}
            absolute = ours | {method: errors(method, absolute=True) for method in METHODS[1:]}
            validated = {method: errors(method, candidates="all") for method in METHODS}
            fixed = [
                float(np.median(errors("roids", range(RUNS_A_SPLIT), data_seed=seed)))
                for seed in range(FIXED_SPLITS)
            ]
            paper = " / ".join(part.published[problem][method] for method in METHODS)
            cells = map(_cell, (ours, absolute, validated))
            yield [problem, paper, *cells, f"{number(min(fixed))} to {number(max(fixed))}"]


def _cell(errors: dict[str, list[float]]) -> str:
    star = "*" if stats.mannwhitneyu(errors["ids"], errors["roids"]).pvalue < 0.05 else ""
    return " / ".join(number(float(np.median(errors[method]))) for method in METHODS) + star


def _engines(workers: Executor) -> Iterator[list[str]]:
    for problem in CROSS_CHECKED:
        for method in METHODS[1:]:
            both = [
                _errors(workers, problem, method, engine=e, **SMALL) for e in ("native", "deap")
            ]
            medians = (number(float(np.median(errors))) for errors in both)
            yield [problem, method, *medians, f"{stats.mannwhitneyu(*both).pvalue:.2f}"]


def _errors(
    workers: Executor, problem: str, method: str, seeds: range = SEEDS, **reading: Any
) -> list[float]:
    return list(workers.map(partial(_test_mse, problem, method, **reading), seeds))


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
