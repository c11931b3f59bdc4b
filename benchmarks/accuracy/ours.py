"""Our runs on a case, one for each seed, timed by the processor time that they have had."""

import functools
import time
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from benchmarks.accuracy.dirty_data import SEEDS, Case
from benchmarks.kept import engine_digest, kept, on_all_cores
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids.warmup import warm_preset

_warm_once = functools.cache(warm_preset)


class Fit(NamedTuple):
    test_mse: float
    size: int
    listed: list[int]


def fits(case: Case, **settings: Any) -> list[Fit]:
    return on_all_cores(functools.partial(_kept_fit, case, settings), SEEDS)


def median_mse(runs: Sequence[Fit]) -> float:
    return float(np.median([run.test_mse for run in runs]))


def _kept_fit(case: Case, settings: dict[str, Any], seed: int) -> Fit:
    key = f"{engine_digest()} {case} {settings} {seed}"
    return Fit(*kept(key, lambda: _fit(case, settings, seed)))


def _fit(case: Case, settings: dict[str, Any], seed: int) -> Fit:
    _warm_once("robust")
    data = case.dataset(seed)
    with mock.patch("roids.search.run.time", SimpleNamespace(perf_counter=time.thread_time)):
        result = advance(data, resolve_settings(data, seed=seed, **settings), None).result
    assert result is not None
    test_mse = np.inf if result.test_mse is None else result.test_mse
    return Fit(test_mse, result.size, [suspect.row for suspect in result.outliers])
