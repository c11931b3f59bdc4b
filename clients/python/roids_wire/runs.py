"""The bodies of the routes under `/runs`, and of `GET /problems`."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from roids_wire.arrays import Cells, Rows, Vector
from roids_wire.base import (
    Count,
    Interval,
    MeasureRate,
    Name,
    Notice,
    OutlierRate,
    Page,
    Rate,
    Reply,
    Request,
    Seed,
    example,
)
from roids_wire.datasets import ColumnKind
from roids_wire.sessions import CaseCounts
from roids_wire.settings import Aggregate, Metric, Selection

Status = Literal["queued", "running", "paused", "succeeded", "failed", "cancelled"]
Preset = Literal["robust", "paper"]
Engine = Literal["native", "deap"]
RunMethod = Literal["roids", "ids", "rds", "none", "lof_ids", "adaptive"]
Candidates = Literal["generation_best", "all"]
Primitive = Literal[
    "add",
    "subtract",
    "multiply",
    "aq",
    "divide",
    "sin",
    "cos",
    "tanh",
    "exp",
    "log",
    "sqrt",
    "square",
    "abs",
    "negative",
    "power",
]
Split = Literal["groups", "rows"]
Noise = Literal["auto", "absolute", "relative", "counts"]
PictureFormat = Literal["png", "svg"]
ModelFormat = Literal["text", "latex", "python", "sympy", "c", "spreadsheet", "json"]
Probability = Annotated[float, Field(ge=0, le=1)]

SPLIT_MEANING = "`groups`, the default, keeps rows with equal inputs together. `rows` parts them."

ENDED: frozenset[Status] = frozenset({"succeeded", "failed", "cancelled"})

Names = Annotated[list[Name], Field(fail_fast=True)]

_EXAMPLE_RUN: dict[str, Any] = {
    "id": "9d3b6f1c0e8a4b52b7c1a4e6f2d80c35",
    "name": None,
    "problem": "friedman1-outliers",
    "dataset_id": None,
    "target": None,
    "study_id": None,
    "status": "running",
    "generation": 120,
    "created_at": "2026-01-15T09:30:00Z",
    "started_at": "2026-01-15T09:30:00Z",
    "finished_at": None,
    "settings": {
        "preset": "paper",
        "engine": "native",
        "seed": 7,
        "test_fraction": None,
        "sampling": {"method": "roids", "rate": 0.1, "outlier_rate": 0.05},
        "gp": {"population_size": 500, "generations": 500},
    },
    "result": {
        "formula": "x3 * x0 + sin(x1)",
        "variables": {"x0": "x0", "x1": "x1", "x3": "x3"},
        "size": 6,
        "noise": "absolute",
        "train_mse": 21.4,
        "validation_mse": 18.9,
        "test_mse": 12.3,
        "validation_mae": 3.1,
        "fitted_mse": 21.0,
        "outliers": [{"row": 17, "file_row": None, "score": 2.4}],
        "n_outliers": 1,
        "n_excluded": 4,
        "evaluations": 487000,
        "node_evaluations": 19480000,
        "seconds": 0.08,
    },
    "error": None,
}


class RunData(Request):
    """A built-in `problem`, an uploaded data set, or rows `X` with their targets `y`."""

    problem: Name | None = None
    dataset_id: Name | None = None
    X: Rows | None = Field(default=None, description="Text is a label or a date, and null a gap.")
    y: Cells | None = Field(default=None, description="Numbers, or the labels of two classes.")
    feature_names: Names | None = None
    X_test: Rows | None = None
    y_test: Cells | None = None
    sample_weight: Vector | None = Field(default=None, description="One for each row of `X`.")
    sigma: Vector | None = Field(default=None, description="Each target's known σ.")
    trials: Vector | None = Field(default=None, description="Those whose successes `y` counts.")
    groups: Cells | None = Field(
        default=None, description="Each row's subject, batch or site. No split parts a group."
    )
    kinds: dict[Name, ColumnKind] | None = Field(
        default=None,
        max_length=10_000,
        description="By feature name, where the cells don't show it.",
    )
    target_kind: Literal["number", "category"] | None = Field(
        default=None,
        description="`category` takes two numbers in `y`, such as 0 and 1, for classes.",
    )
    test_fraction: Annotated[float, Field(ge=0, lt=1)] | None = Field(
        default=None,
        description="The share held out from data without a test set: 0.15 if left out.",
    )
    split: Split | None = Field(default=None, description=SPLIT_MEANING)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        inline = (self.X, self.y, self.feature_names, self.X_test, self.y_test)
        options = (
            self.sample_weight,
            self.sigma,
            self.trials,
            self.groups,
            self.kinds,
            self.target_kind,
        )
        is_inline = any(part is not None for part in inline + options)
        n_sources = is_inline + (self.problem is not None) + (self.dataset_id is not None)
        if n_sources != 1 or (is_inline and (self.X is None or self.y is None)):
            raise ValueError("give either problem, or dataset_id, or both X and y")
        return self


class SamplingOverrides(Request):
    """Sampling settings that replace the preset's."""

    method: RunMethod | None = None
    rate: Rate | None = None
    size: Count | None = None
    outlier_rate: OutlierRate | None = None
    parent_rate: Rate | None = None
    refresh_interval: Count | None = None
    metric: Metric | None = None
    aggregate: Aggregate | None = None
    parents: Count | None = None
    measure_rate: MeasureRate | None = None


class GPOverrides(Request):
    """Settings of the search that replace the preset's."""

    population_size: Annotated[int, Field(ge=2, le=1_000_000)] | None = None
    generations: Annotated[int, Field(ge=1, le=10_000_000)] | None = None
    max_size: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    max_depth: Annotated[int, Field(ge=1, le=64)] | None = None
    max_seconds: Annotated[float, Field(gt=0)] | None = None
    max_evaluations: Count | None = Field(
        default=None, description="End after the generation in which this many are reached."
    )
    min_seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = Field(
        default=None, description="Search for at least this long, unless `max_seconds` is less."
    )
    stop_when_found: bool | None = Field(
        default=None, description="End once a law is found. True unless `generations` is given."
    )
    formula: Annotated[str, Field(max_length=2000)] | None = Field(
        default=None,
        description="Fit this form, such as `top*conc/(half + conc)`, and search for nothing. A "
        "name that is no column is a constant.",
    )
    bounds: dict[Name, Annotated[list[float | None], Field(min_length=2, max_length=2)]] | None = (
        Field(
            default=None,
            max_length=100,
            description="`[low, high]` for constants of `formula`. Either end may be null.",
        )
    )
    max_nesting: Annotated[int, Field(ge=0, le=64)] | None = Field(
        default=None, description="How many of sin, cos, tanh, exp and log may lie in each other."
    )
    noise: Noise | None = Field(
        default=None,
        description="Whether errors are alike for all targets, grow with them, or are Poisson's.",
    )
    primitives: Annotated[list[Primitive], Field(min_length=1, max_length=64)] | None = None
    selection: Selection | None = None
    tournament_size: Annotated[int, Field(ge=1, le=1000)] | None = None
    crossover_rate: Probability | None = None
    mutation_rate: Probability | None = None
    candidates: Candidates | None = None
    threads: Annotated[int, Field(ge=1, le=64)] | None = None


class SearchOverrides(Request):
    """How to search."""

    preset: Preset | None = Field(
        default=None, description="`robust` if left out, but `paper` with the DEAP engine."
    )
    sampling: SamplingOverrides | None = None
    gp: GPOverrides | None = None
    engine: Engine | None = None


class RunRequest(SearchOverrides):
    """Data to find a formula for, and how to search."""

    model_config = example(
        {"data": {"problem": "friedman1-outliers"}, "preset": "paper", "seed": 7}
    )

    data: RunData
    seed: Seed | None = Field(default=None, description="Drawn and echoed if left out.")
    folds: Annotated[int, Field(ge=2, le=20)] | Literal[0, "auto"] | None = Field(
        default=None,
        description="Cross-validate, by repeating the search this often. `auto` is 5 on a table of "
        "under 200 rows.",
    )
    name: Name | None = None


class RunChanges(Request):
    """A run's new name."""

    model_config = example({"name": "braking, short formula"})

    name: Name


class ExtendRequest(Request):
    """How much longer to search."""

    model_config = example({"seconds": 60})

    seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)]


class RunSettings(Reply):
    """All of a run's settings, with the preset's values filled in."""

    preset: str
    engine: str
    seed: int | str
    test_fraction: float | None = Field(
        default=None, description="As given in `data`, or 0 if the run chose to hold no rows out."
    )
    sampling: dict[str, Any]
    gp: dict[str, Any]
    folds: int | str = 0
    split: Split = "rows"


class Measured(Reply):
    """A model. An error that is not finite, or has no rows, is null."""

    formula: str
    size: int
    train_mse: float | None
    validation_mse: float | None = Field(description="Not held out: the search uses these rows.")
    test_mse: float | None = Field(description="On rows that the search never saw.")
    validation_mae: float | None
    fitted_mse: float | None = Field(
        default=None, description="On the training and validation rows together."
    )


class FrontModel(Measured):
    """A model on a run's front. Its `size` picks it for a prediction or an export."""

    is_chosen: bool


class Front(Page[FrontModel]):
    """The models that trade size against error, from the smallest."""

    model_config = example(
        {
            "items": [
                {name: _EXAMPLE_RUN["result"][name] for name in Measured.model_fields}
                | {"is_chosen": True}
            ],
            "next_cursor": None,
        }
    )


class Outlier(Reply):
    """A row that the model misses by far. The score is 1 at the cut."""

    row: int = Field(description="Its position in the input, from 0.")
    file_row: int | None = Field(description="Its number in the uploaded file, from 1.")
    score: float


class RunResult(Measured):
    """The best model so far."""

    variables: dict[str, str]
    noise: str | None = Field(
        default=None,
        description="As in the assessment. Null in old runs.",
    )
    outliers: list[Outlier] = Field(description="The worst first, and at most 1,000.")
    n_outliers: int
    n_excluded: int = Field(description="The cases that the latest refresh kept out of subsets.")
    evaluations: int
    node_evaluations: int
    seconds: float
    warnings: list[Notice] = Field(default_factory=list, description="On how `X` was read.")


class RunInfo(Reply):
    """A run. `generation` is how many generations are complete."""

    model_config = example(_EXAMPLE_RUN)

    id: str
    name: str | None
    problem: str | None
    dataset_id: str | None
    target: str | None = Field(default=None, description="The column predicted, of a data set.")
    study_id: str | None
    origin_id: str | None = Field(default=None, description="The run that this one extends.")
    status: Status
    generation: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    settings: RunSettings
    result: RunResult | None
    error: Notice | None


class RunPage(Page[RunInfo]):
    """Runs, newest first."""

    model_config = example({"items": [_EXAMPLE_RUN], "next_cursor": None})


class GenerationRecord(Reply):
    """One generation of a run. A value that is not finite is null."""

    generation: int
    subset_mse: float | None
    validation_mse: float | None
    mean_size: float | None


class HistoryPage(Page[GenerationRecord]):
    """A run's generations, oldest first."""

    model_config = example(
        {
            "items": [
                {"generation": 0, "subset_mse": 96.2, "validation_mse": 131.5, "mean_size": 7.4}
            ],
            "next_cursor": None,
        }
    )


class RunCaseCounts(CaseCounts):
    """The counts of a run's training cases, and each case's position in the input."""

    model_config = example(
        {"generations": 10, "rows": [0, 2, 3], "included": [4, 6, 0], "excluded": [0, 0, 10]}
    )

    rows: list[int]
    file_rows: list[int] | None = Field(
        default=None, description="As an editor numbers them, for an uploaded file."
    )


class PredictRequest(Request):
    """Rows with the same columns as the run's data."""

    model_config = example({"X": [[0.1, 0.5, 0.9, 0.3, 0.7]]})

    X: Rows
    feature_names: Names | None = Field(
        default=None,
        max_length=10_000,
        description="Those of `X`'s columns, to match them by name.",
    )
    size: Count | None = Field(default=None, description="Use the front's model of this size.")
    interval: Interval | None = None
    weights: Vector | None = Field(
        default=None,
        description="For the intervals: each row's weight, σ or trials, as in the fit.",
    )


class InvertRequest(Request):
    """Targets to find the input for."""

    model_config = example({"targets": [50]})

    targets: Annotated[list[float], Field(min_length=1, max_length=100)]
    size: Count | None = Field(default=None, description="Use the front's model of this size.")
    interval: Interval | None = None


class Solution(Reply):
    """An end is null where the interval reaches past the range that was fitted."""

    target: float
    label: str | None = Field(description="That of the curve, if there is one for each label.")
    x: float
    lower: float | None = Field(description="With `upper`: for a single measurement of the target.")
    upper: float | None
    curve_lower: float | None = Field(description="With `curve_upper`: for the true curve.")
    curve_upper: float | None


class Inversion(Reply):
    """Each place where a curve passes a target, within the range that was fitted."""

    model_config = example({"solutions": []})

    solutions: list[Solution]


class Prediction(Reply):
    """One value per row, null where the formula is not finite."""

    model_config = example({"y": [0.509]})

    y: list[float | None] = Field(description="For a yes/no target, the probability of yes.")
    lower: list[float | None] | None = Field(default=None, description="With `interval`: its ends.")
    upper: list[float | None] | None = None
    labels: list[str | None] | None = Field(default=None, description="The likelier classes.")
    warnings: list[Notice] = Field(default_factory=list)


class FilePrediction(Prediction):
    """One value for each of a file's rows of data, null where a needed number is missing."""

    model_config = example({"y": [0.509], "file_rows": [2], "labels": None, "warnings": []})

    file_rows: list[int]
    columns: dict[str, list[str | None]] | None = Field(
        default=None, description="With `with_columns`: the file's own cells in those rows."
    )
    column_names: list[str] | None = Field(default=None, description="`columns`' keys, in order.")
    separator: str | None = Field(
        default=None, description="With `with_columns`: that of the cells, if the file is text."
    )


class Problem(Reply):
    """A built-in problem, and the number of generations that the paper gives it."""

    name: str
    kind: str
    description: str
    n_features: int
    n_rows: int
    generations: int


class ProblemPage(Page[Problem]):
    """The built-in problems."""

    model_config = example(
        {
            "items": [
                {
                    "name": "friedman1",
                    "kind": "synthetic",
                    "description": "Friedman's first function.",
                    "n_features": 5,
                    "n_rows": 100,
                    "generations": 500,
                }
            ],
            "next_cursor": None,
        }
    )
