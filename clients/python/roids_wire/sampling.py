"""The bodies of `POST /downsample`."""

from typing import Annotated, Any

from pydantic import Field

from roids_wire.arrays import ErrorMatrix, Mask
from roids_wire.base import Count, Generation, Notice, Reply, example
from roids_wire.settings import SamplingFields, SamplingSettings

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


class SamplingRequest(SamplingFields):
    strata: Labels | None = Field(
        default=None, description="A label for each case. Subsets hold every stratum."
    )


class DownsampleRequest(SamplingRequest):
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
