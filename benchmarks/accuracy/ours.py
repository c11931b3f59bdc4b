"""Our runs on a case, one for each seed, timed by the processor time that they have had."""

import functools
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from benchmarks.accuracy.dirty_data import SEEDS, Case
from benchmarks.kept import engine_digest, kept
from roids.sampling.samplers.roids import RobustInformedSampling
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids.search.sums import constants
from roids.warmup import warm_preset

_ENDLESS = 10**7
_warm_once = functools.cache(warm_preset)


@dataclass(frozen=True)
class Variant:
    """`constants` has other values for those of `roids.search.sums.constants`.

    With `by_matrix`, "auto" sees only the parents' errors, as it does in a session.
    """

    preset: str = "robust"
    sampling: Mapping[str, Any] = field(default_factory=dict)
    gp: Mapping[str, Any] = field(default_factory=dict)
    constants: Mapping[str, Any] = field(default_factory=dict)
    by_matrix: bool = False


DEFAULT = Variant()


class Fit(NamedTuple):
    test_mse: float
    size: int
    seconds: float
    generations: int
    listed: list[int]


def fits(case: Case, variant: Variant = DEFAULT, seconds: Sequence[float] = ()) -> list[Fit]:
    """With `seconds`, each seed's run gets that long, in place of its generations."""
    limits: Sequence[float | None] = seconds or [None] * len(SEEDS)
    return list(map(functools.partial(_kept_fit, case, variant), SEEDS, limits))


def median_mse(runs: Sequence[Fit]) -> float:
    return float(np.median([run.test_mse for run in runs]))


def _kept_fit(case: Case, variant: Variant, seed: int, seconds: float | None) -> Fit:
    key = f"{engine_digest()} {case} {variant} {seed} {seconds}"
    return Fit(*kept(key, lambda: _fit(case, variant, seed, seconds)))


def _fit(case: Case, variant: Variant, seed: int, seconds: float | None) -> Fit:
    _warm_once(variant.preset)
    data = case.dataset(seed)
    limit = {} if seconds is None else {"generations": _ENDLESS, "max_seconds": seconds}
    settings = resolve_settings(
        data,
        preset=variant.preset,
        seed=seed,
        sampling=variant.sampling,
        gp={**variant.gp, **limit},
        problem=case.problem if variant.preset == "paper" else None,
    )
    with ExitStack() as patches:
        clock = SimpleNamespace(perf_counter=time.thread_time)
        patches.enter_context(mock.patch("roids.search.run.time", clock))
        for name, value in variant.constants.items():
            patches.enter_context(mock.patch.object(constants, name, value))
        if variant.by_matrix:
            measured = RobustInformedSampling.measured
            blind = mock.patch.object(
                RobustInformedSampling,
                "measured",
                lambda sampler, *given: measured(replace(sampler, counted=None), *given),
            )
            patches.enter_context(blind)
        run = advance(data, settings, None)
    result = run.result
    assert result is not None
    test_mse = np.inf if result.test_mse is None else result.test_mse
    listed = [suspect.row for suspect in result.outliers]
    return Fit(test_mse, result.size, result.seconds, run.generation, listed)
