"""What holds for every call on a session."""

from collections.abc import Callable
from typing import TypeVar

from roids.errors import InvalidInputError
from roids.sampling.plan import Plan

_Result = TypeVar("_Result")


class OvertakenError(Exception):
    """Another call has changed the session since this one read it."""


def until_settled(call: Callable[[], _Result]) -> _Result:
    while True:
        try:
            return call()
        except OvertakenError:
            continue


def check_not_before_first(plan: Plan, generation: int) -> None:
    if generation < plan.first_generation:
        raise InvalidInputError(
            "generation_too_early",
            f"generation is {generation}, but the session's first_generation is "
            f"{plan.first_generation}. Start from there.",
        )
