"""The body of `GET /runs/{id}/assessment`."""

from pydantic import Field

from roids_wire.base import Reply, example

_MISSES = {"mse": 1.1, "median": 0.6, "rmse": 1.05, "r2": 0.998, "log_loss": None, "auc": None}
_LINEAR = _MISSES | {"mse": 61.5, "median": 5.9, "rmse": 7.84, "r2": 0.95}


class Misses(Reply):
    """Errors, by the rows' weights. Null where one is not finite, or has no meaning."""

    mse: float | None
    median: float | None = Field(description="The typical error, in the target's units.")
    rmse: float | None
    r2: float | None
    log_loss: float | None = Field(description="For a yes/no target, as is `auc`.")
    auc: float | None
    r2_interval: list[float] | None = Field(default=None, description="Of 95%, over other rows.")


class Ruled(Reply):
    """The few rows that make over half of the squared error, and the errors without them."""

    rows: list[int]
    model: Misses
    linear: Misses


class PartErrors(Reply):
    """The errors of the formula, and of linear or logistic regression on the same inputs."""

    part: str = Field(description="`training` (all rows fitted), `test` or `cross-validation`.")
    n_rows: int
    model: Misses
    linear: Misses
    ruled: Ruled | None
    n_independent: float | None = Field(
        default=None, description="As how many independent rows they count, given their groups."
    )


class Point(Reply):
    """A row. For a yes/no target, `actual` is 0 or 1 and `predicted` a probability."""

    row: int = Field(description="Its number in the uploaded file, or else its position from 0.")
    actual: float
    predicted: float | None
    is_test: bool
    score: float | None = Field(description="For a suspect: 1 at the cut.")
    x: float | None = Field(default=None, description="The formula's input, if it has only one.")
    label: str | None = Field(default=None, description="That of its curve in `bands`.")
    residual: float | None = Field(default=None, description="In standard deviations of its noise.")
    error: float | None = Field(default=None, description="Its known σ.")


class Band(Reply):
    """Prediction intervals to plot. For a yes/no target they are those of the probability."""

    input: str | None = Field(description="What `x` is. If null, it is a typical row's prediction.")
    label: str | None = None
    level: float
    x: list[float]
    predicted: list[float | None]
    lower: list[float | None]
    upper: list[float | None]
    is_log_x: bool = Field(description="Whether a logarithmic axis suits it.")
    is_log_y: bool


class Constant(Reply):
    """The standard error assumes the formula's shape. It is null if the data can't fix it."""

    value: float
    standard_error: float | None
    name: str | None = Field(default=None, description="Its name in `form.formula`.")
    meaning: str | None = Field(default=None, description="What it is, in a standard form.")
    lower: float | None = Field(default=None, description="With `upper`, its 95% interval.")
    upper: float | None = None


class RankedForm(Reply):
    """A standard form that fits about as well as the chosen one."""

    name: str
    formula: str
    odds: float = Field(description="Against it, beside the chosen form.")
    constants: list[Constant]


class Form(Reply):
    """A standard form that was chosen, or the one given as `gp.formula`."""

    name: str | None = Field(description="Null for the form given as `gp.formula`.")
    formula: str = Field(description="With the names of the constants.")
    rivals: list[str] = Field(description="Other standard forms that fit about as well.")
    ranking: list[RankedForm] = Field(default_factory=list, description="The same, the best first.")


class Assessment(Reply):
    """How far to trust a model."""

    model_config = example(
        {
            "verdict": "The formula predicts distance with R² 0.998 and a typical error of 0.6 on "
            "the 30 test rows, better than a linear fit (0.95 and 5.9).",
            "left_side": "distance",
            "legend": [],
            "classes": None,
            "errors": [
                {"part": "test", "n_rows": 30, "model": _MISSES, "linear": _LINEAR, "ruled": None}
            ],
            "constants": [{"value": 0.0055, "standard_error": 0.00002}],
            "suspects": [],
            "n_suspects": 0,
            "largest": [],
            "others": [],
            "noise": "absolute",
            "digits": 4,
        }
    )

    verdict: str = Field(description="How well it predicts, and then any cautions.")
    left_side: str = Field(description="What the formula gives: the target, or its log-odds.")
    legend: list[str] = Field(description="Lines that explain the formula's inputs.")
    classes: list[str] | None = Field(description="The labels for no and yes.")
    errors: list[PartErrors]
    constants: list[Constant] = Field(description="The fitted ones, from the left.")
    differences: list[Constant] = Field(default_factory=list, description="Between labels.")
    suspects: list[Point] = Field(description="The worst first, and at most 1,000.")
    n_suspects: int
    largest: list[Point] = Field(description="The ten rows with the largest residuals.")
    others: list[Point] = Field(description="Up to 3,000 rows that are not suspects, to plot.")
    noise: str = Field(
        description="`absolute`, `relative`, `sigma`, `counts`, `binomial` or `logistic`."
    )
    noise_text: str = Field(default="", description="The same in words.")
    is_weighted: bool = False
    digits: int = Field(description="With so many, the formula as shown fits as well as stated.")
    form: Form | None = Field(default=None, description="Null if the search composed the formula.")
    band: Band | None = Field(default=None, description="The only one of `bands`.")
    bands: list[Band] = Field(default_factory=list, description="One for each label.")
