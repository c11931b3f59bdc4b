"""A call to the backend, in a form that another process can make."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel

from roids_service.backend import Backend, backend_on
from roids_service.heavy.budget import allowing
from roids_service.store.database import OUTAGES, Database, reported
from roids_service.users import acting_as


@dataclass(frozen=True)
class Answer:
    json: bytes | np.ndarray
    work: float


@dataclass(frozen=True)
class Call:
    """`service` is the class whose method `function` is, or None for a plain function."""

    user: str
    service: type | None
    function: Callable[..., BaseModel]
    arguments: tuple[Any, ...]

    def on(self, backend: Backend, most_work: float) -> Answer:
        """Raises OverBudgetError."""
        own = [each for each in vars(backend).values() if type(each) is self.service]
        with acting_as(self.user), allowing(most_work) as budget:
            reply = self.function(*own, *self.arguments)
        return Answer(reply.__pydantic_serializer__.to_json(reply, by_alias=True), budget.asked)

    def apart(self, database_url: str, most_work: float) -> Answer:
        try:
            answer = self.on(_backend(database_url), most_work)
        except OUTAGES as error:  # It holds its statement's parameters, which can't be pickled.
            raise reported(error) from None
        # As an array, it crosses to the server without a copy that holds the GIL.
        return Answer(np.frombuffer(answer.json, np.uint8), answer.work)


def warm_up() -> None:
    """Calling it in a process imports this module, and with it most of what a call needs."""


@functools.cache
def _backend(database_url: str) -> Backend:
    from roids_service.logs import configure_logs

    configure_logs()
    # Slots find this process's new runs within a second without being woken.
    return backend_on(Database(database_url), wake_slots=lambda: None)
