"""The bodies of the routes under `/sessions`."""

from datetime import datetime
from typing import Any

from pydantic import Field

from roids_client.models.arrays import ErrorMatrix
from roids_client.models.base import Count, Generation, Name, Page, Rate, Reply, Request, example
from roids_client.models.sampling import (
    EXAMPLE_ERRORS,
    EXAMPLE_REPLY,
    EXAMPLE_SETTINGS,
    DownsampleReply,
    SamplingFields,
    SamplingSettings,
)

_EXAMPLE_SETTINGS = {**EXAMPLE_SETTINGS, "parent_rate": 0.01, "refresh_interval": 10}
_EXAMPLE_SESSION: dict[str, Any] = {
    "id": "5f0c2a7e9b1d4c38a6e47d20c3b9f1aa",
    "name": "trial 7",
    "n_cases": 4,
    "population_size": 200,
    "first_generation": 0,
    "keep_refreshes": None,
    "settings": _EXAMPLE_SETTINGS,
    "latest_generation": None,
    "next_refresh": {"generation": 0, "parents": [31, 154]},
    "created_at": "2026-01-15T09:30:00Z",
}


class SessionRequest(SamplingFields):
    """A population to follow through its generations."""

    model_config = example(
        {"n_cases": 4, "population_size": 200, "size": 2, "outlier_rate": 0.25, "seed": 7}
    )

    n_cases: Count
    population_size: Count
    first_generation: Generation = Field(default=0, description="When errors are first due.")
    name: Name | None = None
    keep_refreshes: Count | None = Field(
        default=None,
        description="How many of the latest error matrices stay stored: all, if left out.",
    )
    parent_rate: Rate = Field(
        default=0.01, description="The share of the population that is measured."
    )
    refresh_interval: Count = Field(default=10, description="Generations between refreshes.")


class SessionDownsampleRequest(Request):
    """A generation to serve, with the parents' errors if they are due."""

    model_config = example({"generation": 0, "errors": EXAMPLE_ERRORS, "count": 1})

    generation: Generation
    errors: ErrorMatrix | None = Field(
        default=None, description="One row per individual; null fails."
    )
    count: Count = Field(
        default=1, description="Generations in a row; stops short of the next refresh."
    )


class RewindRequest(Request):
    """The earliest generation to forget."""

    model_config = example({"generation": 120})

    generation: Generation


class SessionSettings(SamplingSettings):
    """A session's settings, with every default filled in."""

    parent_rate: float
    refresh_interval: int


class NextRefresh(Reply):
    """When errors are next due, and which members of the population to evaluate on all cases."""

    generation: int
    parents: list[int]


class SessionInfo(Reply):
    """A session. `latest_generation` is the highest one served, and null before the first."""

    model_config = example(_EXAMPLE_SESSION)

    id: str
    name: str | None
    n_cases: int
    population_size: int
    first_generation: int
    keep_refreshes: int | None
    settings: SessionSettings
    latest_generation: int | None
    next_refresh: NextRefresh | None
    created_at: datetime


class SessionPage(Page[SessionInfo]):
    """Sessions, newest first."""

    model_config = example({"items": [_EXAMPLE_SESSION], "next_cursor": None})


class SessionDownsampleReply(DownsampleReply):
    """The subsets, and when errors are next due (null for `rds`)."""

    model_config = example(
        {
            **EXAMPLE_REPLY,
            "settings": _EXAMPLE_SETTINGS,
            "next_refresh": {"generation": 10, "parents": [8, 77]},
        }
    )

    settings: SessionSettings
    next_refresh: NextRefresh | None


class CaseCounts(Reply):
    """For each case, in how many of the generations it was picked, and in how many excluded."""

    model_config = example(
        {"generations": 10, "included": [4, 6, 0, 10], "excluded": [0, 0, 10, 0]}
    )

    generations: int
    included: list[int]
    excluded: list[int]
