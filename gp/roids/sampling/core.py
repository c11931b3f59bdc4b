"""The rules of a session, for the library and the service alike.

They say which refresh serves a generation, and when new errors are due or in conflict.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.matrix import by_individual, identified
from roids.sampling.methods import method_for
from roids.sampling.methods.base import Lesson, Method
from roids.sampling.schedule import NextRefresh
from roids.sampling.storage import History, NewRefresh, Plan, Refresh, Standing, Storage, Subsets


class ErrorsRequiredError(ConflictError):
    """A session can't serve a generation before it has the errors of `next_refresh`."""

    next_refresh: NextRefresh


class Host(Protocol):
    """Where a session runs. It spares the session from learning a lesson twice, and sets limits."""

    def recall(self, digest: str) -> Method | None:
        """The method that has learnt the lesson with this digest, if it is still at hand."""

    def remember(self, digest: str, method: Method) -> None: ...

    def admit(self, method: Method, count: int, lesson: Lesson | None = None) -> None:
        """Raise, to refuse learning `lesson` and drawing `count` subsets."""


@dataclass(frozen=True)
class Served:
    method: Method
    subsets: Subsets
    next_refresh: NextRefresh | None


@dataclass(frozen=True)
class CaseCounts:
    """For each case, in how many of the generations it was picked, and in how many excluded."""

    generations: int
    included: list[int]
    excluded: list[int]


class _OvertakenError(Exception):
    """Another call has changed the session since this one read it."""


@dataclass(frozen=True)
class SessionCore:
    storage: Storage
    host: Host

    def serve(self, generation: int, errors: Any, count: int) -> Served:
        """The subsets of `count` generations from `generation` on, up to the next refresh."""
        while True:
            try:
                return self._serve(generation, errors, count)
            except _OvertakenError:
                continue

    def _serve(self, generation: int, errors: Any, count: int) -> Served:
        standing = self.storage.standing(generation)
        plan = standing.plan
        _check_not_before_first(plan, generation)
        method = method_for(plan.settings, plan.n_cases)
        source: Refresh | NewRefresh | None = None
        refreshed_at = None
        if method.refreshes:
            source, method = self._source(standing, method, generation, errors)
            refreshed_at = generation if isinstance(source, NewRefresh) else source.generation
        elif errors is not None:
            by_individual(errors, plan.settings, plan.n_cases)
        due = plan.schedule.next_refresh(refreshed_at)
        ends = (generation + count, due.generation if due else None, standing.following_refresh)
        generations = range(generation, min(end for end in ends if end is not None))
        self.host.admit(method, len(generations))
        subsets = {each: method.subset(each) for each in generations}
        if not self.storage.record(source, subsets):
            raise _OvertakenError
        return Served(method, subsets, due)

    def _source(
        self, standing: Standing, blank: Method, generation: int, errors: Any
    ) -> tuple[Refresh | NewRefresh, Method]:
        """The refresh that serves the generation, and the method that has learnt from it."""
        if errors is None:
            refresh = _refresh_in_force(standing, generation)
            return refresh, self._taught(blank, refresh, None)
        matrix, digest = identified(errors)
        refresh, lesson = Refresh(generation, digest), {"errors": matrix}
        by_individual(matrix, blank.settings, blank.n_cases)
        method = self._taught(blank, refresh, lesson)
        if standing.latest_generation is None or generation > standing.latest_generation:
            return NewRefresh(refresh, lesson, method.excluded), method
        _check_is_repeat(standing, refresh)
        return _refresh_in_force(standing, generation), method

    def _taught(self, blank: Method, refresh: Refresh, lesson: Lesson | None) -> Method:
        method = self.host.recall(refresh.digest)
        if method is None:
            lesson = lesson or self.storage.lesson(refresh)
            if lesson is None:
                raise _OvertakenError
            self.host.admit(blank, 1, lesson)
            method = blank.learn(lesson)
            self.host.remember(refresh.digest, method)
        return method


def count_cases(history: History, n_cases: int) -> CaseCounts:
    included, excluded = np.zeros((2, n_cases), np.int64)
    served_from: Counter[int | None] = Counter()
    for refresh, cases in history.subsets:
        included[cases] += 1
        served_from[refresh] += 1
    for refresh, cases in history.exclusions:
        excluded[cases] += served_from[refresh]
    return CaseCounts(served_from.total(), included.tolist(), excluded.tolist())


def _check_not_before_first(plan: Plan, generation: int) -> None:
    if generation < plan.first_generation:
        raise InvalidInputError(
            "generation_too_early",
            f"generation is {generation}, but the session's first_generation is "
            f"{plan.first_generation}. Start from there.",
        )


def _check_is_repeat(standing: Standing, new: Refresh) -> None:
    """Errors for a generation that is past are only welcome if it is served from them anyway."""
    old = standing.refresh
    if (
        old is None
        or old.digest != new.digest
        or new.generation >= standing.plan.schedule.due_after(old.generation)
    ):
        raise ConflictError(
            "generation_conflict",
            f"errors is new for generation {new.generation}, but the session has served generation "
            f"{standing.latest_generation}. To go back, rewind the session to generation "
            f"{new.generation}, and send the errors again.",
        )


def _refresh_in_force(standing: Standing, generation: int) -> Refresh:
    refresh, schedule = standing.refresh, standing.plan.schedule
    due = schedule.due_after(refresh.generation if refresh else None)
    if refresh is None or generation >= due:
        error = ErrorsRequiredError(
            "errors_required",
            f"errors is missing, and is due from generation {due} on. Evaluate "
            f"next_refresh.parents on all cases, and ask for generation {generation} again with "
            "their errors. In Python, give `cases` a function errors_of that does so.",
        )
        error.next_refresh = NextRefresh(due, schedule.parents(due))
        raise error
    if not refresh.is_kept:
        raise ConflictError(
            "history_expired",
            f"generation {generation} needs the errors of generation {refresh.generation}, which "
            f"are gone because keep_refreshes is {standing.plan.keep_refreshes}. Ask for a later "
            "generation, or rewind to this one and send errors.",
        )
    return refresh
