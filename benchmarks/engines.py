"""The test errors of the compiled `paper` engine beside those of DEAP's own operators."""

from functools import partial

import numpy as np
from scipy import stats

from benchmarks.arena.hosts.tables import table_of
from benchmarks.kept import engine_digest, kept, on_all_cores
from benchmarks.measure import figure, table
from roids.data.split import split
from roids.search.presets import resolve_settings
from roids.search.run import advance

_PROBLEMS, _SEEDS = ("friedman2", "concrete", "yacht"), range(80)
_SMALL = {"population_size": 200, "generations": 40}


def run() -> str:
    rows = []
    for problem in _PROBLEMS:
        both = [on_all_cores(partial(_error, problem, each), _SEEDS) for each in ("native", "deap")]
        medians = (figure(float(np.median(errors))) for errors in both)
        rows.append([problem, *medians, f"{stats.mannwhitneyu(*both).pvalue:.2f}"])
    return table(["test MSE ÷ variance", "compiled", "DEAP", "p"], rows)


def _error(problem: str, engine: str, seed: int) -> float:
    def search() -> float:
        # On raw columns, runs this short stay above the error of the mean.
        data = split(table_of(problem, 0.0, seed, most_cases=600), seed, by="rows")
        settings = resolve_settings(data, preset="paper", engine=engine, seed=seed, gp=_SMALL)
        result = advance(data, settings, None).result
        return np.inf if result is None or result.test_mse is None else result.test_mse

    return kept(f"{engine_digest()} {problem} {engine} {_SMALL} {seed}", search)
