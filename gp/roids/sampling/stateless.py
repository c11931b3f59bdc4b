"""`roids.downsample`: subsets from one matrix of errors."""

from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

from roids.sampling.case_errors import SamplingWarning
from roids.sampling.pool import refresh
from roids.sampling.settings import Count, Generation, SamplingSettings, Settings


class SamplingOptions(TypedDict, total=False):
    """SamplingSettings as keyword arguments."""

    method: Literal["roids", "ids", "rds"]
    rate: float | None
    size: int | None
    outlier_rate: float | Literal["auto"]
    metric: Literal["euclidean", "manhattan", "hamming"]
    solved_threshold: float
    transform: Literal["none", "absolute", "squared"]
    direction: Literal["minimize", "maximize"]
    failure_threshold: float | None
    layout: Literal["individuals_by_cases", "cases_by_individuals"]
    index_base: int
    seed: int | str | None


@dataclass(frozen=True)
class Subset:
    """One generation's cases, in the order picked."""

    generation: int
    cases: list[int]


@dataclass(frozen=True)
class Reply:
    """What `POST /downsample` answers, as objects."""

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
    **options: Unpack[SamplingOptions],
) -> Reply:
    """Pick the subsets of `count` generations in a row, from `generation` on.

    `errors` is (individuals, cases): an array or a list of rows, with None or NaN for a failure.
    Method "rds" needs only `n_cases`. Raises InvalidInputError.
    """
    call = _Call.parse({"n_cases": n_cases, "generation": generation, "count": count})
    settings = SamplingSettings.parse(options)
    pool = refresh(errors, settings, call.n_cases)
    subsets = [
        Subset(each, (pool.subset(each) + settings.index_base).tolist())
        for each in range(call.generation, call.generation + call.count)
    ]
    excluded = (pool.excluded + settings.index_base).tolist()
    return Reply(subsets, excluded, settings, list(pool.warnings))
