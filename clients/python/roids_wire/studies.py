"""The bodies of the routes under `/studies`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from roids_wire.base import Name, Page, Reply, Request, Seed, example
from roids_wire.runs import SPLIT_MEANING, RunMethod, SearchOverrides, Split, Status

StudyFormat = Literal["runs_csv", "summary_csv", "pairs_csv", "markdown", "latex"]
Label = Annotated[Name, Field(min_length=1)]

_EXAMPLE: dict[str, Any] = {
    "id": "0f6a2c9e4b1d47a3b5e8c7d2a1f09b64",
    "name": None,
    "status": "running",
    "problems": ["friedman1-outliers"],
    "methods": ["ids", "roids"],
    "repetitions": 30,
    "seed": 7,
    "n_runs": 60,
    "runs": {"queued": 58, "running": 2, "paused": 0, "succeeded": 0, "failed": 0, "cancelled": 0},
    "progress": 0.01,
    "created_at": "2026-01-15T09:30:00Z",
    "tables": None,
}


class StudyDataset(Request):
    """An uploaded data set as a problem. It goes by its file's name, unless it is given one."""

    dataset_id: Name
    name: Label | None = None


class MethodVariant(SearchOverrides):
    """Named settings, which replace the study's own one by one."""

    name: Label


DEFAULT_METHODS: Sequence[RunMethod | MethodVariant] = ("rds", "ids", "roids")
# A generated Java client sends an empty list for one that was left out, unless it may be null.
_Methods = Annotated[list[RunMethod | MethodVariant], Field(min_length=1, max_length=24)]


class StudyRequest(SearchOverrides):
    """Every method on every problem, `repetitions` times."""

    model_config = example(
        {
            "problems": ["friedman1-outliers"],
            "methods": ["ids", "roids", {"name": "wary", "sampling": {"outlier_rate": 0.1}}],
            "repetitions": 30,
            "preset": "paper",
            "seed": 7,
        }
    )

    problems: Annotated[list[Name | StudyDataset], Field(min_length=1, max_length=100)]
    methods: _Methods | None = Field(default=[*DEFAULT_METHODS])
    repetitions: Annotated[int, Field(ge=1, le=10_000)] = 30
    equal_cost: bool = Field(
        default=True,
        description="Methods whose subsets differ in size get equal evaluations, not generations.",
    )
    seed: Seed | None = Field(
        default=None,
        description='Repetition r has the seed `seed` + r, or "`seed`:r" for a text.',
    )
    test_fraction: Annotated[float, Field(gt=0, lt=1)] | None = Field(
        default=None, description="For the problems that have no test set of their own."
    )
    split: Split | None = Field(default=None, description=SPLIT_MEANING)
    name: Name | None = None


class Median(Reply):
    """The median test MSE and its 95% bootstrap interval. An infinite value is null."""

    problem: str
    method: str
    runs: int
    median: float | None
    low: float | None
    high: float | None
    failed: int = Field(default=0, description="Those of the runs that count as infinitely bad.")
    evaluations: int | None = Field(default=None, description="The median of its runs.")


class Comparison(Reply):
    """A two-sided Mann-Whitney U test. `effect` is the chance that `method` has the lower error."""

    problem: str
    method: str
    rival: str
    p: float
    p_holm: float
    effect: float


class Pair(Reply):
    """As `Comparison`, for any two methods. `p_corrected` is Holm's p over all of `pairs`."""

    problem: str
    method: str
    rival: str
    p: float
    p_corrected: float
    effect: float
    better: str | None = Field(description="The better method, if `p_corrected` is under 0.05.")


class Verdict(Reply):
    """A `winner` has the lowest median, and is significantly better than every other method."""

    problem: str
    winner: str | None
    detail: str


class StudyTables(Reply):
    """The statistics of the runs that have succeeded or failed so far."""

    medians: list[Median]
    comparisons: list[Comparison] = Field(
        description="Of `roids`, or else the first method, with each other one."
    )
    mean_ranks: dict[str, float]
    pairs: list[Pair] = Field(default=[])
    verdicts: list[Verdict] = Field(default=[])
    verdict: str = Field(default="", description="The result of the whole study, in words.")
    caveats: list[str] = Field(default=[], description="On missing or failed runs, and costs.")


class StudyInfo(Reply):
    """A study. `runs` counts its runs by status. Only `GET /studies/{id}` has `tables`."""

    model_config = example(_EXAMPLE)

    id: str
    name: str | None
    status: Status
    problems: list[str]
    methods: list[str]
    repetitions: int
    seed: int | str
    n_runs: int
    runs: dict[str, int]
    progress: float = Field(
        default=0, description="From 0 to 1. A run under way counts by its complete generations."
    )
    created_at: datetime
    tables: StudyTables | None = None


class StudyPage(Page[StudyInfo]):
    """Studies, newest first."""

    model_config = example({"items": [_EXAMPLE], "next_cursor": None})
