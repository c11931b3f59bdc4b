"""`roids.downsample`: subsets from one matrix of errors."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Never

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.order import Floats, Indices
from roids.sampling.samplers import kind_of, sampler_for
from roids.sampling.samplers.method import Draw, Method
from roids.sampling.settings import (
    Aggregate,
    Count,
    Direction,
    Generation,
    Layout,
    MethodName,
    Metric,
    SamplingSettings,
    Selection,
    Settings,
    Transform,
    arguments_for,
)
from roids.sampling.values.case_errors import SamplingWarning
from roids.sampling.values.matrix import by_individual
from roids.sampling.values.strata import labels_of, numbered


@dataclass(frozen=True)
class Subset:
    """The `cases` of one `generation`, in the order picked.

    Attributes:
        weights: One for each case, summing to 1. A member's weighted mean estimates its mean over
            all cases that are not excluded.
    """

    generation: int
    cases: list[int]
    weights: list[float]


@dataclass(frozen=True)
class Reply:
    """The `subsets`, the cases `excluded` from them, the `settings` used, and any `warnings`."""

    subsets: list[Subset]
    excluded: list[int]
    settings: SamplingSettings
    warnings: list[SamplingWarning]


class _Call(Settings):
    n_cases: Count | None = None
    generation: Generation = 0
    count: Count = 1


def downsample(
    errors: Any = None,
    *,
    n_cases: int | None = None,
    generation: int = 0,
    count: int = 1,
    method: MethodName = "roids",
    rate: float | None = None,
    size: int | None = None,
    outlier_rate: float | Literal["auto"] | None = None,
    metric: Metric = "euclidean",
    solved_threshold: float = 0.0,
    transform: Transform = "none",
    direction: Direction = "minimize",
    failure_threshold: float | None = None,
    layout: Layout = "individuals_by_cases",
    index_base: int = 0,
    seed: int | str | None = None,
    strata: Iterable[Any] | None = None,
    always: Iterable[int] | None = None,
    aggregate: Aggregate | None = None,
    selection: Selection = "tournament",
    **unknown: Never,
) -> Reply:
    """Pick subsets of the cases from a few individuals' errors. None stands for a default.

    Args:
        errors: An array or a list of rows, a row for each individual and a value for each case.
            None and NaN mark a failure. A masked array's masked cells were not evaluated.
        n_cases: How many cases there are. "rds" needs this or `errors`.
        generation: Each generation has a subset of its own.
        count: How many generations in a row to pick for.
        method: "ids" (informed down-sampling) picks cases whose errors differ most. "roids" first
            excludes likely outliers. "rds" (random down-sampling) picks at random.
        rate: The share of the cases in a subset: 0.1 without `size`, but "adaptive" chooses.
        size: The number of cases in a subset, in place of `rate`.
        outlier_rate: The share of the cases that "roids" excludes, as in the paper. The default,
            "auto", excludes only those that most of the individuals show to be outliers.
        metric: The distance between two cases: "euclidean", "manhattan", or "hamming", which
            compares only solved and unsolved.
        solved_threshold: For "hamming", the worst value that solves a case. If you maximize
            scores that are never negative, the default of 0 stands for the highest score.
        transform: "squared" or "absolute", if the values are signed residuals.
        direction: "maximize" if the values are scores.
        failure_threshold: A value this bad or worse is a failure, such as your penalty.
        layout: "cases_by_individuals" if `errors` has a row for each case.
        index_base: 1 numbers cases and members from 1.
        seed: Fixes the subsets. If left out, one is drawn, and shown in `settings`.
        strata: A label for each case, such as its class. Subsets hold every stratum, and outliers
            are judged within a stratum.
        always: Cases that are in every subset, and count towards its size.
        aggregate: How "roids" with an `outlier_rate` ranks a case over the individuals: by the
            "mean", or by the "median", which one wild individual can't rule.
        selection: Has no effect here. Only a session's "adaptive" uses it.

    Raises:
        InvalidInputError: `errors` or a setting is wrong. The message names the cause.
    """
    given = locals()
    settings = SamplingSettings.parse(arguments_for(SamplingSettings, given) | unknown)
    call = _Call.parse(arguments_for(_Call, given))
    blank, matrix = prepare(errors, settings, call.n_cases, strata)
    return draw(blank, matrix, call.generation, call.count)


def prepare(
    errors: Any, settings: SamplingSettings, n_cases: int | None, strata: Any = None
) -> tuple[Method, Floats | None]:
    """A call's sampler, and the errors if it has a use for them, before any work is spent."""
    kind, matrix = kind_of(settings.method), None
    if kind.learns:
        raise InvalidInputError(
            "session_required",
            f'Method "{settings.method}" learns from one generation to the next. Create a session.',
        )
    if errors is not None:
        matrix = by_individual(errors, settings, n_cases)
        n_cases = matrix.shape[1]
    elif kind.refreshes:
        raise InvalidInputError(
            "errors_missing",
            f'errors is missing, and method "{settings.method}" needs it. Send a few individuals\' '
            'errors on every case, or use method "rds" with n_cases.',
        )
    if n_cases is None:
        raise InvalidInputError(
            "n_cases_missing",
            f'n_cases is missing. Method "{settings.method}" needs it, or errors to count from.',
        )
    numbers = None if strata is None else numbered(labels_of(strata, n_cases))
    return sampler_for(settings, n_cases, numbers), matrix if kind.refreshes else None


def draw(sampler: Method, errors: Floats | None, generation: int, count: int) -> Reply:
    if errors is None:
        sampler.check_subset_fits()
    else:
        sampler = sampler.measured(np.arange(sampler.n_cases), errors)
    generations = range(generation, generation + count)
    draws = {each: sampler.draw(each) for each in generations}
    return reply_of(sampler.settings, draws, sampler.excluded, sampler.warnings)


def reply_of(
    settings: SamplingSettings,
    draws: dict[int, Draw],
    excluded: Indices,
    warnings: Iterable[SamplingWarning],
) -> Reply:
    base = settings.index_base
    subsets = [Subset(at, (d.cases + base).tolist(), d.weights.tolist()) for at, d in draws.items()]
    return Reply(subsets, (excluded + base).tolist(), settings, list(warnings))
