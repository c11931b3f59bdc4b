"""A race's settings, with their defaults and bounds."""

from typing import Annotated, Any

from pydantic import Field

from roids.sampling.settings import INTEGER_LIMIT, Direction, Layout, Seed, Settings, Transform

DEFAULT_CONFIDENCE = 0.95


class RaceSettings(Settings):
    """All that a step depends on, besides the cells that are known."""

    budget: Annotated[int, Field(ge=0, lt=INTEGER_LIMIT)] | None = None
    confidence: Annotated[float, Field(ge=0.5, le=1)] | None = None
    tolerance: Annotated[float, Field(ge=0)] = 0.0
    lowest: float | None = None
    highest: float | None = None
    transform: Transform = "none"
    direction: Direction = "minimize"
    failure_threshold: float | None = None
    layout: Layout = "individuals_by_cases"
    index_base: Annotated[int, Field(ge=0, le=1)] = 0
    seed: Seed = 0

    @classmethod
    def _completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        ends = given.get("lowest"), given.get("highest")
        if (
            all(isinstance(end, int | float) for end in ends)
            and given["lowest"] >= given["highest"]
        ):
            raise ValueError("lowest must be less than highest")
        return given if "budget" in given else {"confidence": DEFAULT_CONFIDENCE, **given}
