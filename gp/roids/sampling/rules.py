"""What holds for every call on a session."""

from collections.abc import Callable
from typing import TypeVar

from roids.errors import ConflictError, InvalidInputError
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


def check_can_rewind(plan: Plan, generation: int, is_kept: bool) -> None:
    """`is_kept` says whether the session still has what it knew before that generation."""
    if plan.listens and not is_kept:
        raise ConflictError(
            "history_expired",
            f"What the session knew before generation {generation} is gone, because keep_refreshes "
            f"is {plan.keep_refreshes}. Rewind to a later generation, or to the first.",
        )
