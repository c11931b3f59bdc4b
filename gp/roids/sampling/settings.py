"""The sampling settings, with their defaults and bounds."""

import functools
import secrets
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from roids.errors import invalid_settings

T = TypeVar("T")

# Every integer under this survives a JSON parser that reads numbers as doubles.
INTEGER_LIMIT = 2**53
DEFAULT_RATE = 0.1
DEFAULT_PARENT_RATE = 0.01
DEFAULT_MEASURE_RATE = 0.2

Seed = (
    Annotated[int, Field(ge=0, lt=INTEGER_LIMIT)]
    | Annotated[str, Field(min_length=1, max_length=256)]
)
Count = Annotated[int, Field(ge=1, lt=INTEGER_LIMIT)]
Generation = Annotated[int, Field(ge=0, lt=INTEGER_LIMIT)]
Rate = Annotated[float, Field(gt=0, le=1)]

# Each method is the module of that name in `roids.sampling.samplers`.
MethodName = Literal["roids", "ids", "rds", "adaptive"]
Aggregate = Literal["mean", "median"]
Metric = Literal["euclidean", "manhattan", "hamming"]
Transform = Literal["none", "absolute", "squared"]
Direction = Literal["minimize", "maximize"]
Selection = Literal["tournament", "lexicase"]
Layout = Literal["individuals_by_cases", "cases_by_individuals"]

_OF_REFRESHES = ("metric", "solved_threshold", "parents", "parent_rate", "refresh_interval")
_IGNORED = {
    "adaptive": ("outlier_rate", "aggregate", *_OF_REFRESHES),
    "roids": ("measure_rate",),
    "ids": ("outlier_rate", "aggregate", "measure_rate"),
    "rds": ("outlier_rate", "aggregate", "measure_rate", *_OF_REFRESHES),
}


def setting(default: T, meaning: str) -> T:
    """The one place where a setting is declared. The HTTP API's and the SDKs' are made from it."""
    return Field(default=default, description=meaning)


def draw_seed() -> int:
    """A fresh seed, short enough to retype."""
    return secrets.randbelow(2**31)


@functools.lru_cache(maxsize=256)
def share_of(rate: float, total: int) -> Fraction:
    """`rate` × `total` with the rate read as a decimal: 0.29 of 100 is exactly 29."""
    return Fraction(repr(float(rate))) * total


def _plain(value: Any) -> Any:
    """As in JSON, which has no NumPy types and one kind of number: 100.0 is an integer."""
    if isinstance(value, np.generic):
        value = value.item()
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < INTEGER_LIMIT
    return int(value) if is_whole else value


class Settings(BaseModel):
    """Frozen values that refuse an unknown name, a wrong type, NaN and infinities."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Check `values`, in which None stands for the default. Raises InvalidInputError."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise invalid_settings(error) from None

    @model_validator(mode="before")
    @classmethod
    def _plain_values(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        return cls._completed(
            {
                name: _plain(value)
                for name, value in values.items()
                if value is not None or name not in cls.model_fields
            }
        )

    @classmethod
    def _completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults that depend on what else was given."""
        return given

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """Settings that came after a pickle was made get their defaults."""
        super().__setstate__(state)
        for name, field in type(self).model_fields.items():
            if name not in vars(self) and not field.is_required():
                vars(self)[name] = field.get_default(call_default_factory=True)


class SubsetSettings(Settings):
    """What every user of the sampler sets: how large a subset is, and how it is spread."""

    rate: Rate | None = setting(
        None, "The share of cases picked: 0.1 without `size`. `adaptive` chooses."
    )
    size: Count | None = setting(None, "An exact subset size, instead of `rate`.")
    outlier_rate: Annotated[float, Field(ge=0, lt=1)] | Literal["auto"] = setting(
        0.05,
        "The share that `roids` excludes. `auto` goes by evidence. At 0, `adaptive` excludes none.",
    )
    metric: Metric = setting("euclidean", "The distance between two cases.")
    aggregate: Aggregate = setting(
        "mean", "How `roids` ranks a case: by default `mean`, but `median` with `auto`."
    )

    @classmethod
    def _completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        if "rate" in given and "size" in given:
            raise ValueError("rate and size both set the subset's size; give only one of them")
        has_size = "size" in given or given.get("method") == "adaptive"
        return super()._completed(given if has_size else {"rate": DEFAULT_RATE, **given})

    def subset_size(self, n_cases: int) -> int:
        return self.size or max(1, int(share_of(self.rate or DEFAULT_RATE, n_cases)))


class RefreshSettings(Settings):
    """How often errors are measured anew, and on how many parents."""

    parent_rate: Rate = setting(
        DEFAULT_PARENT_RATE, "The share of the population that is measured."
    )
    parents: Count | None = setting(None, "A count, instead of `parent_rate`.")
    refresh_interval: Count = setting(10, "Generations between refreshes.")
    measure_rate: Annotated[float, Field(ge=0, le=0.5)] = setting(
        DEFAULT_MEASURE_RATE, "The largest share of all evaluations that `adaptive` asks for."
    )

    @classmethod
    def _completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        has_rate = given.get("parent_rate", DEFAULT_PARENT_RATE) != DEFAULT_PARENT_RATE
        if "parents" in given and has_rate:
            raise ValueError("parents and parent_rate both set the parents' number; give only one")
        return super()._completed(given)

    def parent_count(self, population_size: int) -> int:
        count = self.parents or max(2, int(share_of(self.parent_rate, population_size)))
        return min(population_size, count)


class ValueSettings(Settings):
    """How to read the values that a caller sends."""

    transform: Transform = setting("none", "Turns signed residuals into errors.")
    direction: Direction = setting("minimize", "`maximize` if the values are scores.")
    failure_threshold: float | None = setting(
        None, "A value this bad or worse counts as a failure."
    )
    layout: Layout = setting("individuals_by_cases", "What a row of `errors` is.")
    index_base: Annotated[int, Field(ge=0, le=1)] = setting(
        0, "The number of the first case and member."
    )

    @property
    def sign(self) -> int:
        """A value times this is a loss."""
        return -1 if self.direction == "maximize" else 1

    @property
    def power(self) -> int:
        return 2 if self.transform == "squared" else 1


class SamplingSettings(ValueSettings, SubsetSettings):
    """All that a subset depends on, besides the errors and the generation."""

    method: MethodName = setting(
        "roids",
        "`roids`, but `adaptive` in a session without `population_size` and `outlier_rate`.",
    )
    solved_threshold: float = setting(0.0, "For `hamming`: the worst solved value.")
    seed: Seed = Field(default_factory=draw_seed, description="Drawn and echoed if left out.")
    always: list[Generation] | None = setting(
        None, "Cases that are in every subset, and count towards its size."
    )
    # None in what was stored before there was this setting, which goes on by the rules of its time.
    selection: Selection | None = setting(
        "tournament", "Your system's: `tournament` ranks by the mean."
    )

    @property
    def needs_evidence(self) -> bool:
        """Whether `roids` excludes a case only on evidence, in place of a share of the cases."""
        return self.method == "roids" and self.outlier_rate == "auto" and self.selection is not None

    @classmethod
    def stored(cls, values: Mapping[str, Any]) -> Self:
        """From what `model_dump` gave, in this release or an earlier one."""
        settings = cls.parse({"aggregate": "mean", **values})
        return settings.model_copy(update={"selection": values.get("selection")})

    @classmethod
    def _completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("method", "roids") == "roids" and given.get("outlier_rate") in (None, "auto"):
            given = {"outlier_rate": "auto", "aggregate": "median", **given}
        if given.get("method") == "adaptive":
            given = {"outlier_rate": "auto", **given}
        always = given.get("always")
        if isinstance(always, set | frozenset):
            always = sorted(always)
        if isinstance(always, Iterable) and not isinstance(always, str | bytes | Mapping):
            given = {**given, "always": [_plain(case) for case in always]}
        return super()._completed(given)


class SessionSettings(SamplingSettings, RefreshSettings):
    """The settings of a sampler that follows a population through its generations."""

    @property
    def ignored(self) -> list[str]:
        """The settings that are not at their defaults, though the method has no use for them."""
        fields = type(self).model_fields
        neutral = {name: [fields[name].default] for name in _IGNORED.get(self.method, ())}
        if "outlier_rate" in neutral:
            neutral["outlier_rate"] = ["auto", 0] if self.method == "adaptive" else [0.05, 0]
        return [name for name, values in neutral.items() if getattr(self, name) not in values]

    def parent_count(self, population_size: int) -> int:
        """It takes three parents to outvote a wild one, and a few more to judge outliers well."""
        count = super().parent_count(population_size)
        if self.parents or self.parent_rate != DEFAULT_PARENT_RATE or not self.needs_evidence:
            return count
        return min(population_size, max(count, 3, min(population_size // 25, 8)))


def arguments_for(kind: type[Settings], arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a public function's `locals()` that are these settings."""
    return {name: arguments[name] for name in kind.model_fields}
