"""From an update to its sampler, which is at hand or else made again from the log."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from roids.errors import ConflictError
from roids.sampling.order import Floats
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import Storage, Update
from roids.sampling.samplers.method import Method
from roids.sampling.settings import INTEGER_LIMIT
from roids.sampling.values.matrix import by_individual


class Host(Protocol):
    """Where a session runs. It keeps samplers at hand, and sets limits."""

    def recall(self, key: str) -> Method | None: ...

    def remember(self, key: str, sampler: Method, outdated: str | None = None) -> None:
        """`outdated` is the key of a sampler that is unlikely to be needed again."""

    def admit(self, sampler: Method, count: int, n_measured: int = 0) -> None:
        """Raise, to refuse learning from so many measured values and drawing `count` subsets."""


class ThisProcess:
    """It keeps the latest sampler at hand, and a few that wait for a measurement."""

    def __init__(self) -> None:
        self._latest: dict[str | None, Method] = {}

    def recall(self, key: str) -> Method | None:
        return self._latest.get(key)

    def remember(self, key: str, sampler: Method, outdated: str | None = None) -> None:
        self._latest.pop(outdated, None)
        others = list(self._latest.items())[-3:] if sampler.learns else []
        self._latest = dict([*others, (key, sampler)])

    def admit(self, sampler: Method, count: int, n_measured: int = 0) -> None:
        pass


@dataclass(frozen=True)
class Replay:
    storage: Storage
    host: Host

    def sampler(self, plan: Plan, update: Update | None, generation: int) -> Method:
        """As it is after `update`. One that learns has all cases, and others that generation's."""
        generation = INTEGER_LIMIT if plan.learns else generation
        if update is None:
            return plan.sampler_at(generation)
        if not update.is_kept:
            raise ConflictError(
                "history_expired",
                f"What the session knew after generation {update.generation} is gone, because "
                f"keep_refreshes is {plan.keep_refreshes}. Ask for a later generation, or rewind.",
            )
        if plan.learns:
            return self._replayed(plan, update)
        if (at := update.refreshed_at) is None or plan.n_cases_at(at) < plan.n_cases_at(generation):
            return plan.sampler_at(generation)
        return self.refreshed(plan, update)

    def refreshed(self, plan: Plan, update: Update, errors: Floats | None = None) -> Method:
        """`errors` are those of a refresh that is not in the log yet."""
        assert update.refreshed_at is not None
        key = plan.digest(update.refreshed_at, update.digest)
        if (sampler := self.host.recall(key)) is None:
            if errors is None:
                errors = self.storage.states(update, update.base, update.base)[0]["errors"]
            blank = plan.sampler_at(update.refreshed_at)
            matrix = by_individual(errors, plan.settings, blank.n_cases)
            self.host.admit(blank, 1, matrix.size)
            sampler = blank.measured(np.arange(blank.n_cases), matrix)
            self.host.remember(key, sampler)
        return sampler

    def _replayed(self, plan: Plan, update: Update) -> Method:
        if (sampler := self.host.recall(update.digest)) is None:
            sampler = plan.sampler_at(INTEGER_LIMIT)
            for state in self.storage.states(update, update.base, update.number):
                sampler = sampler.restored(state)
            self.host.remember(update.digest, sampler)
        if sampler.n_cases == plan.latest_n_cases:
            return sampler
        return sampler.grown(plan.sampler_at(INTEGER_LIMIT))
