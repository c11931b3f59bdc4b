"""Sessions: samplers on the server that follow a population through its generations."""

import warnings
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Self, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray
from pydantic import PrivateAttr

from roids_client import _races
from roids_client._calls import get, post, post_errors, post_told
from roids_client._flow import Evaluate, Flow, fetch, fetch_all
from roids_client._handle import Handle, Handles
from roids_client._operation import Awaited, Blocking, handle_operation, operation
from roids_client.exceptions import ErrorsRequiredError
from roids_client.options import Errors, RaceOptions, SessionOptions
from roids_wire.base import Notice
from roids_wire.races import RaceReply
from roids_wire.sessions import (
    CaseCounts,
    Findings,
    SessionDownsampleReply,
    SessionInfo,
    SessionPage,
    TellReply,
)
from roids_wire.settings import ValueFields

Indices = NDArray[np.int64]
ErrorsOf = Callable[[list[int]], Errors | Awaitable[Errors]]
Measure = Callable[[Indices, Indices], Errors | Awaitable[Errors]]

# `cases` and `tell` show no reply, and these say that the session is not doing its job.
_LOUD_WARNINGS = ("no_usable_errors", "cases_alike", "wild_individual", "errors_overdue")
_ENOUGH_CASES = 256  # So many of a subset's first cases identify it.
_MOST_REMEMBERED = 10_000  # Generations.


class _Session(SessionInfo, Handle):
    _collection: ClassVar[str] = "/sessions"
    _fetched: dict[int, list[int]] = PrivateAttr(default_factory=dict)
    _next_generation: int | None = PrivateAttr(None)  # The caller's: later ones may be fetched.
    _is_next_unused: bool = PrivateAttr(False)  # It was offered or drawn ahead, to this handle.
    _used: dict[int, list[int]] = PrivateAttr(default_factory=dict)  # Their first cases.
    _warned: set[str] = PrivateAttr(default_factory=set)

    @operation
    def cases(
        self, generation: int, errors_of: ErrorsOf | None = None, *, size: int | None = None
    ) -> Flow[list[int]]:
        """As `roids.Session.cases`: the cases on which to evaluate this generation."""
        is_fetched = generation in self._fetched
        if size is not None and is_fetched and generation < (self._next_generation or 0):
            # The server has only offered the subset that the caller already has.
            yield from self._downsample(generation, None)
        if size is not None or not is_fetched:
            reply = yield from self._fetch(generation, errors_of, size)
            self._fetched = {subset.generation: subset.cases for subset in reply.subsets}
            self._warn(reply.warnings)
        self._use(generation, self._fetched[generation])
        self._is_next_unused |= self._next_generation in self._fetched
        return list(self._fetched[generation])

    @operation
    def tell(
        self,
        generation: int,
        errors: Errors,
        measure: Measure | None = None,
        *,
        part: int | str | None = None,
        cases: Iterable[int] | None = None,
    ) -> Flow[NDArray[np.float64]]:
        """As `roids.Session.tell`. By default `cases` are those that this object gave you."""
        used = self._used.get(generation) if cases is None else [*cases][:_ENOUGH_CASES]
        self._fetched, fields = {}, {"generation": generation, "cases": used, "part": part}
        reply = yield from fetch(post_told(f"{self._path}/tell", errors, fields), TellReply)
        fitness = np.array(reply.fitness)
        fitness[np.abs(fitness) == np.finfo(np.float64).max] *= np.inf
        self.latest_generation = max(self.latest_generation or 0, generation)
        self._reach(generation)
        if (wanted := reply.measure) is not None and measure is not None:
            members, cases = np.array(wanted.members, np.int64), np.array(wanted.cases, np.int64)
            measured = yield Evaluate(partial(measure, members, cases))
            call = post_errors(f"{self._path}/measurements", measured, {"generation": generation})
            reply = yield from fetch(call, TellReply)
            self.next_refresh = None  # The next call for cases learns when the next one is due.
        self._fetched = {reply.next_subset.generation: reply.next_subset.cases}
        self._is_next_unused |= self._next_generation in self._fetched
        self._warn(reply.warnings)
        return fitness

    @operation
    def best(
        self,
        measure: Measure,
        n_members: int | None = None,
        *,
        known: Any = None,
        **options: Unpack[RaceOptions],
    ) -> Flow[RaceReply]:
        """As `roids.Session.best`: a race on the cases that were not found wrong."""
        findings = yield from fetch(get(f"{self._path}/findings"), Findings)
        counts = yield from fetch(get(f"{self._path}/cases"), CaseCounts)
        own = self.settings.model_dump(include={*ValueFields.model_fields, "seed"})
        own |= {"costs": counts.costs, "excluded": findings.wrong or None}
        shape = n_members, len(counts.included)
        return (yield from _races.best(measure, shape, known, own | options))

    @operation
    def findings(self) -> Flow[Findings]:
        """The cases that the session takes for wrong or hard, and the evaluations made."""
        return fetch(get(f"{self._path}/findings"), Findings)

    @handle_operation
    def grow(
        self,
        n_cases: int,
        strata: Iterable[Any] | None = None,
        costs: Iterable[float] | None = None,
    ) -> Flow[Self]:
        """As `roids.Session.grow`: have `n_cases` in all from the next generation on."""
        generation = self._next_generation if self._is_next_unused else None
        self._fetched, self._is_next_unused = {}, False
        body = {"n_cases": n_cases, "strata": strata, "costs": costs, "generation": generation}
        return self._update(post(f"{self._path}/grow", body))

    @operation
    def downsample(
        self,
        generation: int,
        errors: Errors | None = None,
        *,
        count: int = 1,
        size: int | None = None,
    ) -> Flow[SessionDownsampleReply]:
        """As `roids.Session.downsample`: subsets with their weights, exclusions and warnings."""
        reply = yield from self._downsample(generation, errors, count=count, size=size)
        for subset in reply.subsets:
            self._use(subset.generation, subset.cases)
        return reply

    @handle_operation
    def rewind(self, generation: int) -> Flow[Self]:
        """Forget `generation` and all later ones, as after a restart from a checkpoint."""
        self._fetched = {}
        yield from self._update(post(f"{self._path}/rewind", {"generation": generation}, once=True))
        following = 0 if self.latest_generation is None else self.latest_generation + 1
        self._next_generation = min(max(self._next_generation or 0, following), generation)
        self._used = {at: cases for at, cases in self._used.items() if at < generation}
        self._is_next_unused = self._next_generation == generation
        return self

    @operation
    def case_counts(self) -> Flow[CaseCounts]:
        """How often each case was picked, and how often excluded."""
        return fetch(get(f"{self._path}/cases"), CaseCounts)

    @handle_operation
    def reload(self) -> Flow[Self]:
        """Read the session's state from the server again."""
        self._fetched = {}
        return self._update(get(self._path))

    def _use(self, generation: int, cases: list[int]) -> None:
        self._used[generation] = cases[:_ENOUGH_CASES]
        if len(self._used) > _MOST_REMEMBERED:
            del self._used[next(iter(self._used))]
        self._reach(generation)

    def _reach(self, generation: int) -> None:
        if generation >= (self._next_generation or 0):
            self._next_generation, self._is_next_unused = generation + 1, False

    def _warn(self, notices: list[Notice]) -> None:
        for notice in notices:
            if notice.code in _LOUD_WARNINGS and notice.code not in self._warned:
                self._warned.add(notice.code)
                warnings.warn(notice.detail, stacklevel=5)

    def _fetch(
        self, generation: int, errors_of: ErrorsOf | None, size: int | None
    ) -> Flow[SessionDownsampleReply]:
        fields = {"size": size, "ahead": errors_of is not None, "will_tell": errors_of is None}
        due = self.next_refresh
        if errors_of is None or due is None or generation < due.generation:
            try:
                return (yield from self._downsample(generation, None, **fields))
            except ErrorsRequiredError as error:
                due = error.next_refresh
        assert errors_of is not None
        errors = yield Evaluate(partial(errors_of, list(due.parents)))
        return (yield from self._downsample(generation, errors, **fields))

    def _downsample(
        self, generation: int, errors: Errors | None, **fields: Any
    ) -> Flow[SessionDownsampleReply]:
        call = post_errors(f"{self._path}/downsample", errors, {"generation": generation, **fields})
        reply = yield from fetch(call, SessionDownsampleReply)
        last = reply.subsets[-1].generation
        # The reply about an earlier generation names a refresh that has since been made.
        if self.latest_generation is None or last >= self.latest_generation:
            self.latest_generation, self.next_refresh = last, reply.next_refresh
        return reply


class Session(_Session, Blocking):
    """A session on the server. Use one from one thread at a time."""


class AsyncSession(_Session, Awaited):
    """`Session`, awaited. `errors_of` and `measure` may be coroutine functions."""


S = TypeVar("S", bound=_Session)


class _Sessions(Handles[S]):
    @operation
    def create(self, **options: Unpack[SessionOptions]) -> Flow[S]:
        """With the arguments of `roids.Session`, and a `name` for the dashboard."""
        session = yield from self._kind._open(
            post("/sessions", options, once=True), self._connection
        )
        for notice in session.warnings:
            warnings.warn(notice.detail, stacklevel=4)
        return session

    @operation
    def list(self) -> Flow[list[S]]:
        """All sessions, newest first."""
        sessions = yield from fetch_all("/sessions", SessionPage)
        return [self._kind._of(session, self._connection) for session in sessions]


class Sessions(_Sessions[Session], Blocking):
    """`client.sessions`."""

    _kind = Session


class AsyncSessions(_Sessions[AsyncSession], Awaited):
    """`Sessions`, awaited."""

    _kind = AsyncSession
