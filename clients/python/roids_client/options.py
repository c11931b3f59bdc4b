"""The keyword arguments of the SDK's calls, for editors and type checkers.

The server alone checks them. None, like a missing key, stands for the default.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Required, TypedDict

from numpy.typing import ArrayLike

from roids_wire.datasets import ColumnKind
from roids_wire.runs import (
    Candidates,
    Engine,
    Noise,
    Preset,
    Primitive,
    RunMethod,
    Split,
)
from roids_wire.settings import (
    Aggregate,
    Metric,
    RaceKeywords,
    SamplingKeywords,
    Selection,
    SessionKeywords,
)

Errors = ArrayLike | Sequence[Sequence[float | None]]


class DownsampleOptions(SamplingKeywords, total=False):
    strata: Iterable[Any] | None
    n_cases: int | None
    generation: int | None
    count: int | None


class SessionOptions(SessionKeywords, total=False):
    n_cases: Required[int]
    strata: Iterable[Any] | None
    costs: Iterable[float] | Literal["values"] | None
    population_size: int | None
    first_generation: int | None
    name: str | None
    keep_refreshes: int | None


class RaceOptions(RaceKeywords, total=False):
    costs: Iterable[float] | Literal["values"] | None
    excluded: Iterable[int] | None


class StepOptions(RaceOptions, total=False):
    members: ArrayLike | None
    cases: ArrayLike | None
    values: ArrayLike | Sequence[float | None] | None
    n_members: int | None
    n_cases: int | None


class RunSamplingOptions(TypedDict, total=False):
    method: RunMethod | None
    rate: float | None
    size: int | None
    outlier_rate: float | Literal["auto"] | None
    parent_rate: float | None
    refresh_interval: int | None
    metric: Metric | None
    aggregate: Aggregate | None
    parents: int | None
    measure_rate: float | None


class GPOptions(TypedDict, total=False):
    population_size: int | None
    generations: int | None
    max_size: int | None
    max_depth: int | None
    max_seconds: float | None
    max_evaluations: int | None
    min_seconds: float | None
    stop_when_found: bool | None
    max_nesting: int | None
    formula: str | None
    bounds: Mapping[str, Sequence[float | None]] | None
    noise: Noise | None
    primitives: Sequence[Primitive] | None
    selection: Selection | None
    tournament_size: int | None
    crossover_rate: float | None
    mutation_rate: float | None
    candidates: Candidates | None
    threads: int | None


class FileOptions(TypedDict, total=False):
    encoding: str | None
    sheet: str | None


class TableOptions(FileOptions, total=False):
    target: str | None
    drop: Sequence[str]
    weights: str | None
    sigma: str | None
    trials: str | None
    group: str | None
    kinds: Mapping[str, ColumnKind] | None


class DataOptions(TypedDict, total=False):
    problem: str | None
    dataset_id: str | None
    X: ArrayLike | None
    y: ArrayLike | None
    feature_names: Sequence[str] | None
    X_test: ArrayLike | None
    y_test: ArrayLike | None
    sample_weight: ArrayLike | None
    sigma: ArrayLike | None
    trials: ArrayLike | None
    groups: ArrayLike | None
    kinds: Mapping[str, ColumnKind] | None
    target_kind: Literal["number", "category"] | None
    test_fraction: float | None
    split: Split | None


class SearchOptions(TypedDict, total=False):
    preset: Preset | None
    sampling: RunSamplingOptions | None
    gp: GPOptions | None
    engine: Engine | None


class RunOptions(DataOptions, SearchOptions, total=False):
    seed: int | str | None
    folds: int | Literal["auto"] | None
    name: str | None


class MethodOptions(SearchOptions):
    name: str


class StudyDatasetOptions(TypedDict, total=False):
    dataset_id: Required[str]
    name: str | None


class StudyOptions(SearchOptions, total=False):
    problems: Required[Sequence[str | StudyDatasetOptions]]
    methods: Sequence[RunMethod | MethodOptions] | None
    repetitions: int | None
    equal_cost: bool | None
    seed: int | str | None
    test_fraction: float | None
    split: Split | None
    name: str | None
