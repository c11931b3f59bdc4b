"""What all bodies share: their strictness, their bounded types and the form of a list."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

# Every integer under this survives a JSON parser that reads numbers as doubles.
INTEGER_LIMIT = 2**53


def _whole(value: Any) -> Any:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < INTEGER_LIMIT
    return int(value) if is_whole else value


WHOLE = BeforeValidator(_whole)  # JSON has one kind of number: 100.0 is an integer.
Count = Annotated[int, Field(ge=1, lt=INTEGER_LIMIT), WHOLE]
Generation = Annotated[int, Field(ge=0, lt=INTEGER_LIMIT), WHOLE]
Rate = Annotated[float, Field(gt=0, le=1)]
Interval = Annotated[
    float, Field(gt=0, lt=1, description="The share of new rows that intervals hold, such as 0.95.")
]
MeasureRate = Annotated[float, Field(ge=0, le=0.5)]
OutlierRate = Annotated[float, Field(ge=0, lt=1)] | Literal["auto"]
Costs = Annotated[list[float], Field(fail_fast=True)] | Literal["values"]
IndexList = Annotated[list[Generation], Field(fail_fast=True)]
Seed = Generation | Annotated[str, Field(min_length=1, max_length=256)]
# PostgreSQL can't store NUL in text.
Name = Annotated[str, Field(max_length=256, pattern=r"^[^\x00]*$")]


class Request(BaseModel):
    """Refuses an unknown field and a wrong type, so that no typo falls back to a default."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


class Reply(BaseModel):
    """Keeps unknown fields, so that an older SDK works with a newer server."""

    model_config = ConfigDict(extra="allow", defer_build=True)


def example(body: dict[str, Any]) -> ConfigDict:
    """The configuration that shows `body` in the OpenAPI document."""
    return ConfigDict(json_schema_extra={"examples": [body]})


Item = TypeVar("Item")


class Page(Reply, Generic[Item]):
    """Part of a list. Pass `next_cursor` as `cursor` for the next part; it is null at the end."""

    items: list[Item]
    next_cursor: str | None


class Notice(Reply):
    """A warning, or the reason why a run failed."""

    code: str
    detail: str


class Health(Reply):
    """The server can take work."""

    model_config = example({"status": "ok", "version": "1.2.3"})

    status: str
    version: str
