"""The rules of a session whose method is told of each generation.

What is told of a generation counts from the next one on. Telling may end in a request to measure,
whose answer replaces that generation's lesson as long as no later generation has been served.
"""

from dataclasses import dataclass, replace
from typing import Any

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.findings import Findings, findings_of, totals_of
from roids.sampling.host import Host
from roids.sampling.matrix import as_matrix, as_told, checksummed
from roids.sampling.methods.base import Lesson
from roids.sampling.methods.listener import Listener, Measurement
from roids.sampling.order import Indices
from roids.sampling.plan import Plan
from roids.sampling.rules import OvertakenError, check_not_before_first, until_settled
from roids.sampling.settings import INTEGER_LIMIT
from roids.sampling.storage import NewRefresh, Refresh, Standing, Storage, Told

# A restarted server learns at most this many lessons again.
_MOST_GENERATIONS_ON_A_SNAPSHOT = 50


@dataclass(frozen=True)
class Heard:
    method: Listener  # For the next generation's cases.
    request: Measurement | None


@dataclass(frozen=True)
class Telling:
    storage: Storage
    host: Host

    def tell(self, generation: int, values: Any) -> Heard:
        return until_settled(lambda: self._tell(generation, values))

    def measure(self, generation: int, errors: Any) -> Heard:
        return until_settled(lambda: self._measure(generation, errors))

    def findings(self) -> Findings:
        def read() -> Findings:
            standing = self._standing(INTEGER_LIMIT)
            method = self._taught(standing.plan, standing.refresh, INTEGER_LIMIT)
            return findings_of(method, self.storage.told())

        return until_settled(read)

    def source(self, standing: Standing, generation: int) -> tuple[Refresh | None, Listener]:
        """The lesson that serves the generation, and the method that knows it."""
        refresh = standing.refresh
        if refresh is not None and refresh.generation == generation:
            refresh = self.storage.standing(generation - 1).refresh
        return refresh, self._taught(standing.plan, refresh, generation)

    def _tell(self, generation: int, values: Any) -> Heard:
        standing = self._standing(generation)
        plan, latest = standing.plan, standing.refresh
        told, digest = checksummed(as_told(values))
        if latest and latest.told and latest.generation == generation:
            if latest.told.digest != digest:
                raise _conflict(generation, "has been told with other values")
            return self._heard(standing, latest, self._taught(plan, latest, generation))
        _check_is_latest(standing, generation)
        before = self._taught(plan, latest, generation)
        _check_members(told, plan)
        self.host.admit(before, 1)
        lesson = before.hear(generation, told)
        method = before.learn(lesson)
        base = generation
        if latest and method.excluded.tobytes() == before.excluded.tobytes():
            is_recent = generation - latest.start < _MOST_GENERATIONS_ON_A_SNAPSHOT
            base = latest.start if is_recent else generation
        chained = plan.digest(generation, latest.digest if latest else "", str(generation), digest)
        refresh = Refresh(generation, chained, True, base, _told(method, digest, None))
        self._record(refresh, method, lesson, latest, before.subset(generation))
        return self._heard(standing, refresh, method)

    def _measure(self, generation: int, errors: Any) -> Heard:
        standing = self._standing(generation)
        plan, latest = standing.plan, standing.refresh
        matrix, digest = checksummed(as_matrix(errors))
        if latest is None or latest.told is None or latest.generation != generation:
            raise _not_requested(generation)
        before = self._taught(plan, latest, generation)
        if latest.told.measured_digest == digest:
            return self._heard(standing, latest, before)
        if latest.told.measured_digest is not None:
            raise _conflict(generation, "has been measured with other values")
        if before.request is None:
            raise _not_requested(generation)
        _check_is_latest(standing, generation)
        self.host.admit(before, 1, {"errors": matrix})
        method = before.measured(matrix)
        told = _told(method, latest.told.digest, digest)
        chained = plan.digest(generation, latest.digest, digest)
        refresh = Refresh(generation, chained, True, generation, told)
        self._record(refresh, method, {}, latest, None)
        return self._heard(standing, refresh, method)

    def _record(
        self,
        refresh: Refresh,
        method: Listener,
        lesson: Lesson,
        source: Refresh | None,
        subset: Indices | None,
    ) -> None:
        if refresh.base == refresh.generation:
            new = NewRefresh(refresh, method.snapshot(), method.excluded)
        else:
            new = NewRefresh(refresh, lesson, method.excluded[:0])
        if not self.storage.record_told(new, source, subset):
            raise OvertakenError
        self.host.remember(refresh.digest, method, source.digest if source else None)

    def _standing(self, generation: int) -> Standing:
        standing = self.storage.standing(generation)
        if not standing.plan.listens:
            raise InvalidInputError(
                "not_adaptive",
                f'The session\'s method is "{standing.plan.settings.method}", which is not told '
                'of generations and has no findings. Create a session with method "adaptive".',
            )
        check_not_before_first(standing.plan, generation)
        return standing

    def _heard(self, standing: Standing, refresh: Refresh, method: Listener) -> Heard:
        is_past = (standing.latest_generation or 0) > refresh.generation
        following = _for_cases(method, standing.plan, refresh.generation + 1)
        return Heard(following, None if is_past else method.request)

    def _taught(self, plan: Plan, refresh: Refresh | None, generation: int) -> Listener:
        method = self.host.recall(refresh.digest) if refresh else plan.method_at(generation)
        if refresh and not refresh.is_kept:
            raise ConflictError(
                "history_expired",
                f"What the session knew after generation {refresh.generation} is gone, because "
                f"keep_refreshes is {plan.keep_refreshes}. Ask for a later generation, or rewind "
                "to the first.",
            )
        if refresh and method is None:
            lessons = self.storage.lessons(refresh)
            if lessons is None:
                raise OvertakenError
            method = plan.method_at(generation)
            for lesson in lessons:
                method = method.learn(lesson)
            self.host.remember(refresh.digest, method)
        assert isinstance(method, Listener)
        return _for_cases(method, plan, generation)


def _for_cases(method: Listener, plan: Plan, generation: int) -> Listener:
    if not plan.growth and method.n_cases == plan.n_cases:
        return method
    blank = plan.method_at(generation)
    return replace(method, n_cases=blank.n_cases, strata=blank.strata)


def _told(method: Listener, digest: str, measured_digest: str | None) -> Told:
    return Told(digest, measured_digest, *totals_of(method), len(method.excluded), method.n_hard)


def _check_members(told: Any, plan: Plan) -> None:
    count = told.shape[-1 if plan.settings.layout == "cases_by_individuals" else 0]
    if count > plan.population_size:
        raise InvalidInputError(
            "shape_mismatch",
            f"The values are of {count} members, but population_size is {plan.population_size}. "
            "Send one fitness for each member, or its errors on the subset as the session's "
            "layout has them.",
        )


def _check_is_latest(standing: Standing, generation: int) -> None:
    if (standing.latest_generation or 0) > generation:
        raise _conflict(generation, f"is past: generation {standing.latest_generation} is served")


def _conflict(generation: int, cause: str) -> ConflictError:
    return ConflictError(
        "generation_conflict",
        f"generation {generation} {cause}. Tell each generation once, before you ask for the "
        f"next. To go back, rewind the session to generation {generation}.",
    )


def _not_requested(generation: int) -> ConflictError:
    return ConflictError(
        "not_requested",
        f"The session has asked for no measurement at generation {generation}. Tell the "
        "generation first, and measure only when the reply has `measure`.",
    )
