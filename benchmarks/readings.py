"""The paper's study under other interpretations of what it leaves open."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from scipy import stats

from benchmarks.inputs import problem_table
from benchmarks.kept import engine_digest, kept, on_all_cores
from benchmarks.measure import table
from roids.data.split import Dataset, split
from roids.data.table import Table
from roids.sampling.samplers.ids import InformedSampling
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids.study.output.tables import number
from roids.study.paper.design import PARTS, REAL

PROBLEMS = ("nguyen6-even-outliers", "nguyen6-uneven-outliers", "friedman2-outliers")
METHODS = ("rds", "ids", "roids")
SEEDS = range(30)
FIXED_SPLITS, RUNS_A_SPLIT = 4, 15


def run() -> str:
    columns = [_readings(problem) for problem in PROBLEMS]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    ranks = ["real problems", "mean ranks of RDS / IDS / LOF+IDS / ROIDS", "ROIDS under LOF+IDS"]
    return "\n\n".join(
        [
            table(["RDS / IDS / ROIDS", *PROBLEMS], rows),
            table([*ranks, "ROIDS on housing", "on yacht"], _real_readings()),
        ]
    )


def _readings(problem: str) -> dict[str, str]:
    errors = partial(_errors, problem)
    ours = {method: errors(method) for method in METHODS}
    absolute = ours | {method: errors(method, absolute=True) for method in METHODS[1:]}
    fixed = [
        float(np.median(errors("roids", range(RUNS_A_SPLIT), data_seed=seed)))
        for seed in range(FIXED_SPLITS)
    ]
    published = PARTS["synthetic"].published[problem]
    cells = {
        "the paper": " / ".join(published[method] for method in METHODS).replace("*", r"\*"),
        "our interpretation": _cell(ours),
        "absolute case errors": _cell(absolute),
        "every individual validated": _cell(
            {each: errors(each, candidates="all") for each in METHODS}
        ),
        f"ROIDS on {FIXED_SPLITS} fixed data sets": f"{number(min(fixed))} to {number(max(fixed))}",
    }
    is_clean = np.array([_has_clean_validation(problem, seed) for seed in SEEDS])
    for label, chosen in (("no", is_clean), ("an", ~is_clean)):
        own = {method: np.array(each)[chosen].tolist() for method, each in ours.items()}
        cells[f"ours, with {label} outlier in validation"] = f"{_cell(own)} (n = {sum(chosen)})"
    return cells


def _real_readings() -> Iterator[list[str]]:
    readings: dict[str, dict[str, Any]] = {
        "our interpretation": {},
        "absolute case errors": {"absolute": True},
        "every individual validated": {"candidates": "all"},
    }
    for seed in range(FIXED_SPLITS):
        readings[f"fixed test rows, draw {seed}"] = {
            "seeds": range(RUNS_A_SPLIT),
            "data_seed": seed,
        }
    for name, reading in readings.items():
        medians = np.array(
            [[np.median(_errors(p, m, **reading)) for m in PARTS["real"].methods] for p in REAL]
        )
        ranks = " / ".join(f"{rank:.2f}" for rank in stats.rankdata(medians, axis=1).mean(axis=0))
        *_, lof_ids, roids = medians.T
        shown = (number(roids[REAL.index(problem)]) for problem in ("housing", "yacht"))
        yield [name, ranks, f"{sum(roids < lof_ids)} of {len(REAL)}", *shown]


def _has_clean_validation(problem: str, seed: int) -> bool:
    data = _dataset(problem, seed, None)
    clean = problem_table(problem.removesuffix("-outliers"), seed)
    return bool((data.table.y == clean.y)[data.validation].all())


def _cell(errors: Mapping[str, Sequence[float]]) -> str:
    star = r"\*" if stats.mannwhitneyu(errors["ids"], errors["roids"]).pvalue < 0.05 else ""
    return " / ".join(number(float(np.median(errors[method]))) for method in METHODS) + star


def _errors(problem: str, method: str, seeds: range = SEEDS, **reading: Any) -> list[float]:
    return on_all_cores(partial(_kept_test_mse, problem, method, reading), seeds)


def _kept_test_mse(problem: str, method: str, reading: dict[str, Any], seed: int) -> float:
    key = f"{engine_digest()} {problem} {method} {reading} {seed}"
    return kept(key, lambda: _test_mse(problem, method, seed, **reading))


def _dataset(problem: str, seed: int, data_seed: int | None) -> Dataset:
    """`data_seed` fixes the data and its test rows. The validation rows still follow `seed`."""
    if data_seed is None:
        return split(problem_table(problem, seed), seed, by="rows")
    fixed = split(problem_table(problem, data_seed), data_seed, by="rows")
    X, y, seen = fixed.table.X, fixed.table.y, np.concatenate([fixed.train, fixed.validation])
    own = Table.from_arrays(X[seen], y[seen], X_test=X[fixed.test], y_test=y[fixed.test])
    return split(own, seed, by="rows")


def _test_mse(
    problem: str,
    method: str,
    seed: int,
    *,
    data_seed: int | None = None,
    absolute: bool = False,
    **gp: Any,
) -> float:
    data = _dataset(problem, seed, data_seed)
    sampling = {"method": method}
    settings = resolve_settings(
        data, preset="paper", seed=seed, sampling=sampling, gp=gp, problem=problem
    )
    measured = InformedSampling.measured
    with_roots = mock.patch.object(
        InformedSampling,
        "measured",
        lambda sampler, cases, errors: measured(sampler, cases, np.sqrt(errors)),
    )
    with with_roots if absolute and method != "rds" else nullcontext():
        result = advance(data, settings, None).result
    return np.inf if result is None or result.test_mse is None else result.test_mse
