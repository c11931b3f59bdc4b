"""The bodies of the routes under `/sessions`."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from roids_wire.arrays import ErrorMatrix, FitnessVector
from roids_wire.base import (
    Costs,
    Count,
    Generation,
    IndexList,
    Name,
    Notice,
    Page,
    Reply,
    Request,
    example,
)
from roids_wire.sampling import (
    EXAMPLE_ERRORS,
    EXAMPLE_REPLY,
    EXAMPLE_SETTINGS,
    DownsampleReply,
    Labels,
    NotEvaluated,
    SamplingRequest,
    Subset,
)
from roids_wire.settings import SessionFields, SessionSettings

_EXAMPLE_SETTINGS = {
    **EXAMPLE_SETTINGS,
    "parent_rate": 0.01,
    "refresh_interval": 10,
    "parents": None,
    "measure_rate": 0.2,
}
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
    "warnings": [],
    "created_at": "2026-01-15T09:30:00Z",
}


class SessionRequest(SamplingRequest, SessionFields):
    """A population to follow through its generations."""

    model_config = example(
        {"n_cases": 4, "population_size": 200, "size": 2, "outlier_rate": 0.25, "seed": 7}
    )

    n_cases: Count
    population_size: Count | None = Field(
        default=None,
        description="Only for the paper's loop, in which `next_refresh` names parents.",
    )
    first_generation: Generation = Field(default=0, description="When errors are first due.")
    name: Name | None = None
    keep_refreshes: Count | None = Field(
        default=None,
        description="How many of the latest error matrices stay stored: all, if left out.",
    )
    costs: Costs | None = Field(
        default=None, description="Each case's, or `values` if what is told is itself the cost."
    )


class SessionDownsampleRequest(Request):
    """A generation to serve, with the parents' errors if they are due."""

    model_config = example({"generation": 0, "errors": EXAMPLE_ERRORS, "count": 1})

    generation: Generation
    errors: ErrorMatrix | None = Field(
        default=None, description="One row per individual; null fails."
    )
    not_evaluated: NotEvaluated = None
    count: Count = Field(
        default=1, description="Generations in a row; stops short of the next refresh."
    )
    ahead: bool = Field(default=False, description="In place of `count`: up to the next refresh.")
    size: Count | None = Field(default=None, description="The number of cases in these subsets.")
    will_tell: bool | None = Field(
        default=None,
        description="A refresh that is due can wait for the next tell. By default, that holds in a "
        "session that has been told or has no `population_size`.",
    )


class MeasurementRequest(Request):
    """The answer to `measure`."""

    model_config = example({"generation": 0, "errors": EXAMPLE_ERRORS})

    generation: Generation = Field(description="The one that was told.")
    errors: ErrorMatrix | None = Field(
        default=None, description="A row for each member, with a value for each case; null fails."
    )
    not_evaluated: NotEvaluated = None


class TellRequest(MeasurementRequest):
    """How the members did on a generation's cases: give `errors` or `fitness`."""

    model_config = example({"generation": 0, "errors": [[0.1, 0.4], [0.3, 0.9]]})

    generation: Generation
    fitness: FitnessVector | None = Field(
        default=None, description="One value for each member; null fails."
    )
    cases: IndexList | None = Field(
        default=None,
        description="The cases used, of which the first 256 are enough. If they are not that "
        "generation's, the reply is 409.",
    )
    part: int | Annotated[str, Field(max_length=256)] | None = Field(
        default=None, description="Different parts all count, however equal their values."
    )


class GrowRequest(Request):
    """Cases that join at the end."""

    model_config = example({"n_cases": 6})

    n_cases: Count = Field(description="The new total.")
    generation: Generation | None = Field(
        default=None,
        description="They join after all subsets that were served or offered. Name the generation "
        "of an offer, or of one drawn `ahead`, that nobody has used, and it is drawn anew.",
    )
    strata: Labels | None = Field(default=None, description="The new cases' labels.")
    costs: Annotated[list[float], Field(fail_fast=True)] | None = Field(
        default=None, description="Their costs: by default the average."
    )


class RewindRequest(Request):
    """The earliest generation to forget."""

    model_config = example({"generation": 120})

    generation: Generation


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
    population_size: int = Field(description="0 if it was not given.")
    first_generation: int
    keep_refreshes: int | None
    settings: SessionSettings
    latest_generation: int | None
    next_refresh: NextRefresh | None
    warnings: list[Notice] = Field(default=[], description="Of settings that have no effect.")
    created_at: datetime


class SessionPage(Page[SessionInfo]):
    """Sessions, newest first."""

    model_config = example({"items": [_EXAMPLE_SESSION], "next_cursor": None})


class SessionDownsampleReply(DownsampleReply):
    """The subsets, and when errors are next due (null for `rds` and `adaptive`)."""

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
        {"generations": 10, "included": [4, 6, 0, 10], "excluded": [0, 0, 10, 0], "costs": None}
    )

    generations: int
    included: list[int]
    excluded: list[int]
    costs: list[float] | str | None = Field(default=None, description="As the session has them.")


class Measure(Reply):
    """Members of the population that was just told, and the cases to evaluate them on."""

    members: list[int]
    cases: list[int]


class TellReply(Reply):
    """Fitness, and what to measure. `next_subset` holds unless a measurement follows."""

    model_config = example(
        {
            "fitness": [0.31, 0.54],
            "measure": {"members": [31, 154], "cases": [0, 1, 2, 3]},
            "next_subset": {"generation": 1, "cases": [0, 2], "weights": [0.4, 0.6]},
            "warnings": [],
        }
    )

    fitness: list[float] = Field(
        description="Each told member's estimated mean over all cases. It can be compared "
        "across generations and parts. A failure has the worst finite double. It is empty in the "
        "reply to a measurement."
    )
    measure: Measure | None
    next_subset: Subset
    warnings: list[Notice]


class FindingsPoint(Reply):
    """The findings as they stood after one generation."""

    generation: int
    evaluations: int
    saved: int
    n_wrong: int
    n_hard: int
    cost: float
    estimate: float | None = Field(
        description="The told members' mean over all cases, without wild or failed members."
    )
    reliability: float | None = Field(description="From 0 to 1: how well the subset ranked them.")
    size: int | None


class Findings(Reply):
    """What a session has learnt. An evaluation is of one member on one case."""

    model_config = example(
        {
            "wrong": [2],
            "hard": [3],
            "evaluations": 408,
            "measured": 8,
            "saved": 392,
            "examined": 4,
            "cost": 408,
            "history": [
                {"generation": 0, "evaluations": 408, "saved": 392, "n_wrong": 1, "n_hard": 1}
                | {"cost": 408, "estimate": 2.4, "reliability": 0.8, "size": 2}
            ],
        }
    )

    wrong: list[int] = Field(description="The cases that it takes for outliers.")
    hard: list[int] = Field(description="Those that are missed and could be learnt, hardest first.")
    evaluations: int = Field(description="Those that were told and measured.")
    measured: int
    saved: int = Field(
        description="How many more the same generations would have taken on all cases."
    )
    examined: int = Field(default=0, description="How many cases it has judged.")
    cost: float = Field(description="That of the evaluations by `costs`, or else their number.")
    history: list[FindingsPoint] = Field(description="Up to 200 generations of the run.")
