"""The bodies of `POST /downsample`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from roids_wire.arrays import ErrorMatrix, Mask
from roids_wire.base import (
    WHOLE,
    Count,
    Generation,
    IndexList,
    Notice,
    OutlierRate,
    Rate,
    Reply,
    Request,
    Seed,
    example,
)

Method = Literal["roids", "ids", "rds", "adaptive"]
Aggregate = Literal["mean", "median"]
Metric = Literal["euclidean", "manhattan", "hamming"]
Transform = Literal["none", "absolute", "squared"]
Direction = Literal["minimize", "maximize"]
Selection = Literal["tournament", "lexicase"]
Layout = Literal["individuals_by_cases", "cases_by_individuals"]

Labels = list[Any]  # Strings, numbers, booleans or null.
NotEvaluated = Annotated[
    Mask | None, Field(description="Shaped like `errors`: true where a cell was not evaluated.")
]

EXAMPLE_ERRORS = [[0.1, 0.2, 9.0, 0.4], [0.3, 0.1, 8.0, 0.9]]
EXAMPLE_SETTINGS: dict[str, Any] = {
    "method": "roids",
    "rate": None,
    "size": 2,
    "outlier_rate": 0.25,
    "metric": "euclidean",
    "solved_threshold": 0.0,
    "transform": "none",
    "direction": "minimize",
    "failure_threshold": None,
    "layout": "individuals_by_cases",
    "index_base": 0,
    "seed": 7,
    "aggregate": "mean",
    "always": None,
    "selection": "tournament",
}
EXAMPLE_REPLY: dict[str, Any] = {
    "subsets": [{"generation": 0, "cases": [1, 3], "weights": [0.5, 0.5]}],
    "excluded": [2],
    "settings": EXAMPLE_SETTINGS,
    "warnings": [],
}


class ValueFields(Request):
    """How to read the values that are sent."""

    transform: Transform = Field(default="none", description="Turns signed residuals into errors.")
    direction: Direction = Field(
        default="minimize", description="`maximize` if the values are scores."
    )
    failure_threshold: float | None = Field(
        default=None, description="A value this bad or worse counts as a failure."
    )
    layout: Layout = Field(default="individuals_by_cases", description="What a row of `errors` is.")
    index_base: Annotated[int, Field(ge=0, le=1), WHOLE] = Field(
        default=0, description="The number of the first case and member."
    )


class SamplingFields(ValueFields):
    """All that a subset depends on, besides the errors and the generation."""

    method: Method | None = Field(
        default=None,
        description="`roids` by default, but `adaptive` in a session with neither "
        "`population_size` nor `outlier_rate`. `ids` excludes nothing; `rds` is random.",
    )
    rate: Rate | None = Field(
        default=None,
        description="The share of cases picked: 0.1 without `size`. `adaptive` chooses.",
    )
    size: Count | None = Field(default=None, description="An exact subset size, instead of `rate`.")
    outlier_rate: OutlierRate | None = Field(
        default=None,
        description="The share that `roids` excludes. The default, `auto`, goes by evidence. "
        "At 0, `adaptive` takes no case for wrong either.",
    )
    metric: Metric = Field(default="euclidean", description="The distance between two cases.")
    solved_threshold: float = Field(
        default=0.0, description="For `hamming`: the worst solved value."
    )
    seed: Seed | None = Field(default=None, description="Drawn and echoed if left out.")
    aggregate: Aggregate | None = Field(
        default=None,
        description="How `roids` ranks a case: by default `mean`, but `median` with `auto`.",
    )
    selection: Selection = Field(
        default="tournament",
        description="Your system's: `tournament` ranks by the mean.",
    )
    always: IndexList | None = Field(
        default=None, description="Cases that are in every subset, and count towards its size."
    )
    strata: Labels | None = Field(
        default=None, description="A label for each case. Subsets hold every stratum."
    )


class DownsampleRequest(SamplingFields):
    """A matrix of errors, and how to pick cases from it."""

    model_config = example(
        {"errors": EXAMPLE_ERRORS, "size": 2, "outlier_rate": 0.25, "seed": 7, "generation": 0}
    )

    errors: ErrorMatrix | None = Field(
        default=None, description="One row per individual; null is a failure. `rds` needs none."
    )
    not_evaluated: NotEvaluated = None
    n_cases: Count | None = Field(
        default=None, description="Checked against `errors`, if both are given."
    )
    generation: Generation = Field(
        default=0, description="Each generation has a subset of its own."
    )
    count: Count = Field(default=1, description="How many generations in a row to return.")


class SamplingSettings(Reply):
    """The settings that were used, with every default filled in."""

    method: str
    rate: float | None
    size: int | None
    outlier_rate: float | str
    metric: str
    solved_threshold: float
    transform: str
    direction: str
    failure_threshold: float | None
    layout: str
    index_base: int
    seed: int | str
    aggregate: str = "mean"
    always: list[int] | None = None
    selection: str | None = None


class Subset(Reply):
    """The cases of one generation, in the order in which they were picked."""

    generation: int
    cases: list[int]
    weights: list[float] = Field(
        default=[], description="One for each case, summing to 1, for an estimate of the mean."
    )


class DownsampleReply(Reply):
    """The subsets, and the cases that were excluded as likely outliers."""

    model_config = example(EXAMPLE_REPLY)

    subsets: list[Subset]
    excluded: list[int]
    settings: SamplingSettings
    warnings: list[Notice]
