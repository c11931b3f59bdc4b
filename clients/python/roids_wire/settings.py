"""Settings of samplers and races. `make snapshot` writes this from the library's."""

from collections.abc import Iterable
from typing import Annotated, Literal, TypedDict

from pydantic import Field

from roids_wire.base import WHOLE, Reply, Request

Aggregate = Literal["mean", "median"]
Metric = Literal["euclidean", "manhattan", "hamming"]
Selection = Literal["tournament", "lexicase"]


class ValueFields(Request):
    transform: Literal["none", "absolute", "squared"] = Field(
        default="none", description="Turns signed residuals into errors."
    )
    direction: Literal["minimize", "maximize"] = Field(
        default="minimize", description="`maximize` if the values are scores."
    )
    failure_threshold: float | None = Field(
        default=None, description="A value this bad or worse counts as a failure."
    )
    layout: Literal["individuals_by_cases", "cases_by_individuals"] = Field(
        default="individuals_by_cases", description="What a row of `errors` is."
    )
    index_base: Annotated[int, Field(ge=0, le=1), WHOLE] = Field(
        default=0, description="The number of the first case and member."
    )


class ValueKeywords(TypedDict, total=False):
    transform: Literal["none", "absolute", "squared"] | None
    direction: Literal["minimize", "maximize"] | None
    failure_threshold: float | None
    layout: Literal["individuals_by_cases", "cases_by_individuals"] | None
    index_base: int | None


class SamplingFields(ValueFields):
    rate: Annotated[float, Field(gt=0, le=1)] | None = Field(
        default=None,
        description="The share of cases picked: 0.1 without `size`. `adaptive` chooses.",
    )
    size: Annotated[int, Field(ge=1, lt=9007199254740992), WHOLE] | None = Field(
        default=None, description="An exact subset size, instead of `rate`."
    )
    outlier_rate: Annotated[float, Field(ge=0, lt=1)] | Literal["auto"] | None = Field(
        default=None,
        description="The share that `roids` excludes. `auto` goes by evidence. At 0, `adaptive` "
        "excludes none.",
    )
    metric: Literal["euclidean", "manhattan", "hamming"] = Field(
        default="euclidean", description="The distance between two cases."
    )
    aggregate: Literal["mean", "median"] | None = Field(
        default=None,
        description="How `roids` ranks a case: by default `mean`, but `median` with `auto`.",
    )
    method: Literal["roids", "ids", "rds", "adaptive"] | None = Field(
        default=None,
        description="`roids`, but `adaptive` in a session without `population_size` and "
        "`outlier_rate`.",
    )
    solved_threshold: float = Field(
        default=0.0, description="For `hamming`: the worst solved value."
    )
    seed: (
        Annotated[int, Field(ge=0, lt=9007199254740992), WHOLE]
        | Annotated[str, Field(min_length=1, max_length=256)]
        | None
    ) = Field(default=None, description="Drawn and echoed if left out.")
    always: (
        Annotated[
            list[Annotated[int, Field(ge=0, lt=9007199254740992), WHOLE]], Field(fail_fast=True)
        ]
        | None
    ) = Field(
        default=None, description="Cases that are in every subset, and count towards its size."
    )
    selection: Literal["tournament", "lexicase"] = Field(
        default="tournament", description="Your system's: `tournament` ranks by the mean."
    )


class SamplingKeywords(ValueKeywords, total=False):
    rate: float | None
    size: int | None
    outlier_rate: float | Literal["auto"] | None
    metric: Literal["euclidean", "manhattan", "hamming"] | None
    aggregate: Literal["mean", "median"] | None
    method: Literal["roids", "ids", "rds", "adaptive"] | None
    solved_threshold: float | None
    seed: int | str | None
    always: Iterable[int] | None
    selection: Literal["tournament", "lexicase"] | None


class SamplingSettings(Reply):
    """The settings that were used, with every default filled in."""

    rate: float | None
    size: int | None
    outlier_rate: float | str
    metric: str
    aggregate: str
    transform: str
    direction: str
    failure_threshold: float | None
    layout: str
    index_base: int
    method: str
    solved_threshold: float
    seed: int | str
    always: list[int] | None
    selection: str | None


class SessionFields(SamplingFields):
    parent_rate: Annotated[float, Field(gt=0, le=1)] = Field(
        default=0.01, description="The share of the population that is measured."
    )
    parents: Annotated[int, Field(ge=1, lt=9007199254740992), WHOLE] | None = Field(
        default=None, description="A count, instead of `parent_rate`."
    )
    refresh_interval: Annotated[int, Field(ge=1, lt=9007199254740992), WHOLE] = Field(
        default=10, description="Generations between refreshes."
    )
    measure_rate: Annotated[float, Field(ge=0, le=0.5)] = Field(
        default=0.2, description="The largest share of all evaluations that `adaptive` asks for."
    )


class SessionKeywords(SamplingKeywords, total=False):
    parent_rate: float | None
    parents: int | None
    refresh_interval: int | None
    measure_rate: float | None


class SessionSettings(SamplingSettings):
    """The settings that were used, with every default filled in."""

    parent_rate: float
    parents: int | None
    refresh_interval: int
    measure_rate: float


class RaceFields(ValueFields):
    budget: Annotated[float, Field(ge=0)] | None = Field(
        default=None, description="The race ends when the known cells are so many, or cost so much."
    )
    confidence: Annotated[float, Field(ge=0.5, le=1)] | None = Field(
        default=None,
        description="It ends when the leader is best with this probability: 0.95 without `budget`.",
    )
    tolerance: Annotated[float, Field(ge=0)] = Field(
        default=0.0, description="A member whose mean is within this of the best is as good."
    )
    lowest: float | None = Field(
        default=None, description="No value is lower, after `transform`. For errors it is 0."
    )
    highest: float | None = Field(
        default=None, description="No value is higher. With bounds, `confidence` is reached sooner."
    )
    seed: (
        Annotated[int, Field(ge=0, lt=9007199254740992), WHOLE]
        | Annotated[str, Field(min_length=1, max_length=256)]
        | None
    ) = Field(default=None, description="Fixes the cases' order. 0 if left out.")


class RaceKeywords(ValueKeywords, total=False):
    budget: float | None
    confidence: float | None
    tolerance: float | None
    lowest: float | None
    highest: float | None
    seed: int | str | None
