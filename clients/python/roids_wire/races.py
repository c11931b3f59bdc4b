"""The bodies of `POST /race`."""

from pydantic import Field

from roids_wire.arrays import ErrorMatrix, FitnessVector, IndexVector
from roids_wire.base import Costs, Count, IndexList, Notice, Reply, example
from roids_wire.sampling import NotEvaluated
from roids_wire.settings import RaceFields


class RaceRequest(RaceFields):
    """What is known so far, and when the race ends. Keep the settings from step to step."""

    model_config = example(
        {
            "members": [0, 0, 1, 1],
            "cases": [0, 1, 0, 1],
            "values": [0.1, 0.2, 0.3, 0.1],
            "n_members": 2,
            "n_cases": 3,
            "budget": 6,
        }
    )

    members: IndexVector | None = Field(default=None, description="The member of each known cell.")
    cases: IndexVector | None = Field(default=None, description="The case of each.")
    values: FitnessVector | None = Field(default=None, description="Its value; null is a failure.")
    n_members: Count | None = Field(default=None, description="Required with those lists.")
    n_cases: Count | None = Field(default=None, description="Likewise.")
    errors: ErrorMatrix | None = Field(
        default=None,
        description="In place of the lists, a row for each member. With `n_members`, a row of "
        "member, case and value for each known cell, which suits `.npy`.",
    )
    not_evaluated: NotEvaluated = None
    costs: Costs | None = Field(
        default=None, description="Each case's, or `values` if a value is itself the cost."
    )
    excluded: IndexList | None = Field(default=None, description="Cases that don't count.")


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
            "failures": [0, 0],
            "warnings": [],
            "cost": 4,
        }
    )

    best: int = Field(description="The member that leads, and at the end the winner.")
    estimates: list[float | None] = Field(
        description="Each member's mean over all cases; null if it has no value but failures."
    )
    evaluations: int = Field(description="How many cells are known.")
    settled: bool = Field(
        description="Whether `best` is proven, with `confidence` if there is one."
    )
    measure: Block | None = Field(description="Null at the end.")
    failures: list[int] = Field(description="On how many of its known cases each member failed.")
    warnings: list[Notice]
    cost: float = Field(description="That of the known cells by `costs`, or else their number.")
