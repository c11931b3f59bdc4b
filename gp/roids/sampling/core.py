"""The rules of a session, for the library and the service alike.

They say which refresh serves a generation, and when new errors are due or in conflict. `telling`
has those for a method that is told of each generation.
"""

from dataclasses import dataclass
from typing import Any

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.host import Host
from roids.sampling.matrix import as_matrix, by_individual, identified
from roids.sampling.methods import kind_of
from roids.sampling.methods.base import Lesson, Method
from roids.sampling.plan import Plan
from roids.sampling.rules import OvertakenError, check_not_before_first, until_settled
from roids.sampling.schedule import NextRefresh
from roids.sampling.storage import NewRefresh, Refresh, Standing, Storage, Subsets
from roids.sampling.telling import Telling


class ErrorsRequiredError(ConflictError):
    """A session can't serve a generation before it has the errors of `next_refresh`."""

    next_refresh: NextRefresh


@dataclass(frozen=True)
class Served:
    method: Method
    subsets: Subsets
    next_refresh: NextRefresh | None


@dataclass(frozen=True)
class SessionCore:
    storage: Storage
    host: Host

    @property
    def telling(self) -> Telling:
        return Telling(self.storage, self.host)

    def serve(self, generation: int, errors: Any, count: int) -> Served:
        """The subsets of `count` generations from `generation` on, up to the next refresh."""
        return until_settled(lambda: self._serve(generation, errors, count))

    def _serve(self, generation: int, errors: Any, count: int) -> Served:
        standing = self.storage.standing(generation)
        plan = standing.plan
        check_not_before_first(plan, generation)
        source: Refresh | NewRefresh | None = None
        method: Method
        due = None
        if plan.listens:
            _check_no_errors(errors)
            (source, method), count = self.telling.source(standing, generation), 1
        elif kind_of(plan.settings.method).refreshes:
            source, method = self._source(standing, generation, errors)
            due = _due_after(standing, source, generation)
        else:
            method = plan.method_at(generation)
            if errors is not None:
                by_individual(errors, plan.settings, method.n_cases)
        grown_at = next((start for start, _ in plan.growth if start > generation), None)
        ends = (generation + count, due and due.generation, standing.following_refresh, grown_at)
        generations = range(generation, min(end for end in ends if end))
        self.host.admit(method, len(generations))
        subsets = {each: method.subset(each) for each in generations}
        if not self.storage.record(source, subsets):
            raise OvertakenError
        return Served(method, subsets, due)

    def _source(
        self, standing: Standing, generation: int, errors: Any
    ) -> tuple[Refresh | NewRefresh, Method]:
        """The refresh that serves the generation, and the method that has learnt from it."""
        plan = standing.plan
        if errors is None:
            refresh = _refresh_in_force(standing, generation)
            return refresh, self._taught(plan, refresh, None)
        matrix, digest = identified(as_matrix(errors))
        refresh, lesson = Refresh(generation, digest), {"errors": matrix}
        by_individual(matrix, plan.settings, plan.n_cases_at(generation))
        method = self._taught(plan, refresh, lesson)
        if standing.latest_generation is None or generation > standing.latest_generation:
            return NewRefresh(refresh, lesson, method.excluded), method
        _check_is_repeat(standing, refresh)
        return _refresh_in_force(standing, generation), method

    def _taught(self, plan: Plan, refresh: Refresh, lesson: Lesson | None) -> Method:
        key = plan.digest(refresh.generation, refresh.digest)
        method = self.host.recall(key)
        if method is None:
            lessons = [lesson] if lesson else self.storage.lessons(refresh)
            if lessons is None:
                raise OvertakenError
            blank = plan.method_at(refresh.generation)
            self.host.admit(blank, 1, lessons[0])
            method = blank.learn(lessons[0])
            self.host.remember(key, method)
        return method


def _due_after(standing: Standing, source: Refresh | NewRefresh, generation: int) -> NextRefresh:
    schedule = standing.plan.schedule
    refreshed_at = generation if isinstance(source, NewRefresh) else source.generation
    due = schedule.due_after(refreshed_at)
    if due <= generation:  # The refresh that was due never came.
        due = standing.following_refresh or due
    return NextRefresh(due, schedule.parents(due))


def _check_no_errors(errors: Any) -> None:
    if errors is not None:
        raise InvalidInputError(
            "invalid_request",
            "errors is given, but an adaptive session takes none with a call for cases. Evaluate "
            "the population on the cases, and send the result with `tell`.",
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
            f"{new.generation}, and send the errors again. To get its cases as the session stands, "
            "leave errors out.",
        )


def _refresh_in_force(standing: Standing, generation: int) -> Refresh:
    refresh, schedule = standing.refresh, standing.plan.schedule
    due = schedule.due_after(refresh.generation if refresh else None)
    # Once a later refresh is made, it is too late for the one that was left out.
    if refresh is None or (generation >= due and standing.following_refresh is None):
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
