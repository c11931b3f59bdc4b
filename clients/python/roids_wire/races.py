"""The bodies of `POST /race`."""

from typing import Annotated

from pydantic import Field

from roids_wire.arrays import ErrorMatrix
from roids_wire.base import WHOLE, Generation, Reply, Request, Seed, example
from roids_wire.sampling import Direction, Layout, NotEvaluated, Transform


class RaceRequest(Request):
    """What is known so far, and when the race ends. Keep the settings from step to step."""

    model_config = example(
        {
            "errors": [[0.1, 0.2, 0], [0.3, 0.1, 0]],
            "not_evaluated": [[False, False, True], [False, False, True]],
            "budget": 6,
        }
    )

    errors: ErrorMatrix | None = Field(
        default=None,
        description="One row per member; null is a failure. Required, here or as `.npy`.",
    )
    not_evaluated: NotEvaluated = None
    budget: Generation | None = Field(
        default=None, description="The race ends when this many cells are known."
    )
    confidence: Annotated[float, Field(ge=0.5, le=1)] | None = Field(
        default=None,
        description="It ends when the leader is best with this probability: 0.95 without `budget`.",
    )
    tolerance: Annotated[float, Field(ge=0)] = Field(
        default=0.0, description="A member whose mean is within this of the best is as good."
    )
    lowest: float | None = Field(
        default=None, description="No value is lower, after `transform`. For errors it is 0."
    )
    highest: float | None = Field(
        default=None, description="No value is higher. With bounds, `confidence` is reached sooner."
    )
    transform: Transform = Field(default="none", description="Turns signed residuals into errors.")
    direction: Direction = Field(
        default="minimize", description="`maximize` if the values are scores."
    )
    failure_threshold: float | None = Field(
        default=None, description="A value this bad or worse counts as a failure."
    )
    layout: Layout = Field(default="individuals_by_cases", description="What a row of `errors` is.")
    index_base: Annotated[int, Field(ge=0, le=1), WHOLE] = Field(
        default=0, description="The first member's and the first case's index in a reply."
    )
    seed: Seed | None = Field(default=None, description="Fixes the cases' order. 0 if left out.")


class Block(Reply):
    """Evaluate each of these members on each of these cases."""

    members: list[int]
    cases: list[int]


class RaceReply(Reply):
    """Where the race stands, and what to evaluate next."""

    model_config = example(
        {
            "best": 0,
            "estimates": [0.15, 0.2],
            "evaluations": 4,
            "settled": False,
            "measure": {"members": [0, 1], "cases": [2]},
        }
    )

    best: int = Field(description="The member that leads, and at the end the winner.")
    estimates: list[float | None] = Field(
        description="Each member's mean over all cases; null if it has failed or has no values."
    )
    evaluations: int = Field(description="How many cells are known.")
    settled: bool = Field(
        description="Whether `best` is proven, with `confidence` if there is one."
    )
    measure: Block | None = Field(description="Null at the end.")
