"""What a session's calls do, for the blocking and the awaited session alike."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import PrivateAttr

from roids_client._calls import get, post, post_errors, post_told
from roids_client._flow import Evaluate, Flow, fetch, fetch_all
from roids_client._handle import Handle
from roids_client.exceptions import ErrorsRequiredError
from roids_client.options import Errors, SessionOptions
from roids_wire.base import Notice
from roids_wire.sessions import (
    CaseCounts,
    Findings,
    SessionDownsampleReply,
    SessionInfo,
    SessionPage,
    TellReply,
)

Indices = NDArray[np.int64]
_ErrorsOf = Callable[[list[int]], Any]

# `cases` and `tell` show no reply, and these say that the session is not doing its job.
_LOUD_WARNINGS = ("no_usable_errors", "cases_alike", "wild_individual", "errors_overdue")


class SessionFlows(SessionInfo, Handle):
    _collection: ClassVar[str] = "/sessions"
    _fetched: dict[int, list[int]] = PrivateAttr(default_factory=dict)
    _next_generation: int | None = PrivateAttr(None)  # The caller's: later ones may be fetched.
    _warned: set[str] = PrivateAttr(default_factory=set)

    @classmethod
    def _create(
        cls, n_cases: int, population_size: int | None, options: SessionOptions, driver: object
    ) -> Flow[Self]:
        body = {"n_cases": n_cases, "population_size": population_size, **options}
        return cls._open(post(cls._collection, body, once=True), driver)

    @classmethod
    def _list(cls, driver: object) -> Flow[list[Self]]:
        sessions = yield from fetch_all(cls._collection, SessionPage)
        return [cls._of(session, driver) for session in sessions]

    def _cases(
        self, generation: int, errors_of: _ErrorsOf | None, size: int | None
    ) -> Flow[list[int]]:
        if (
            size is not None
            and generation in self._fetched
            and generation < (self._next_generation or 0)
        ):
            # The server has only offered the subset that the caller already has.
            yield from self._downsample(generation, None, {})
        if size is not None or generation not in self._fetched:
            reply = yield from self._fetch(generation, errors_of, size)
            self._fetched = {subset.generation: subset.cases for subset in reply.subsets}
            self._warn(reply.warnings)
        self._reach(generation)
        return list(self._fetched[generation])

    def _tell(
        self, generation: int, errors: Errors, measure: Callable[[Indices, Indices], Any] | None
    ) -> Flow[None]:
        self._fetched = {}
        reply = yield from fetch(post_told(f"{self._path}/tell", errors, generation), TellReply)
        self.latest_generation = max(self.latest_generation or 0, generation)
        self._reach(generation)
        if (wanted := reply.measure) is not None and measure is not None:
            members, cases = np.array(wanted.members, np.int64), np.array(wanted.cases, np.int64)
            measured = yield Evaluate(partial(measure, members, cases))
            call = post_errors(f"{self._path}/measurements", measured, {"generation": generation})
            reply = yield from fetch(call, TellReply)
            self.next_refresh = None  # The next call for cases learns when the next one is due.
        self._fetched = {reply.next_subset.generation: reply.next_subset.cases}
        self._warn(reply.warnings)

    def _grow(self, n_cases: int, strata: Iterable[Any] | None) -> Flow[Self]:
        self._fetched = {}
        body = {"n_cases": n_cases, "strata": strata, "generation": self._next_generation}
        return self._update(post(f"{self._path}/grow", body))

    def _findings(self) -> Flow[Findings]:
        return fetch(get(f"{self._path}/findings"), Findings)

    def _reach(self, generation: int) -> None:
        self._next_generation = max(self._next_generation or 0, generation + 1)

    def _warn(self, notices: list[Notice]) -> None:
        for notice in notices:
            if notice.code in _LOUD_WARNINGS and notice.code not in self._warned:
                self._warned.add(notice.code)
                warnings.warn(notice.detail, stacklevel=5)

    def _fetch(
        self, generation: int, errors_of: _ErrorsOf | None, size: int | None
    ) -> Flow[SessionDownsampleReply]:
        fields = {"size": size, "ahead": errors_of is not None, "will_tell": errors_of is None}
        due = self.next_refresh
        if errors_of is None or due is None or generation < due.generation:
            try:
                return (yield from self._downsample(generation, None, fields))
            except ErrorsRequiredError as error:
                due = error.next_refresh
        assert errors_of is not None
        errors = yield Evaluate(partial(errors_of, list(due.parents)))
        return (yield from self._downsample(generation, errors, fields))

    def _downsample(
        self, generation: int, errors: Errors | None, fields: dict[str, Any]
    ) -> Flow[SessionDownsampleReply]:
        fields = {"generation": generation, **fields}
        call = post_errors(f"{self._path}/downsample", errors, fields)
        reply = yield from fetch(call, SessionDownsampleReply)
        last = reply.subsets[-1].generation
        # The reply about an earlier generation names a refresh that has since been made.
        if self.latest_generation is None or last >= self.latest_generation:
            self.latest_generation, self.next_refresh = last, reply.next_refresh
        return reply

    def _served(
        self, generation: int, errors: Errors | None, count: int, size: int | None
    ) -> Flow[SessionDownsampleReply]:
        reply = yield from self._downsample(generation, errors, {"count": count, "size": size})
        self._reach(reply.subsets[-1].generation)
        return reply

    def _rewind(self, generation: int) -> Flow[Self]:
        self._fetched = {}
        self._next_generation = self._next_generation and min(self._next_generation, generation)
        return self._update(post(f"{self._path}/rewind", {"generation": generation}, once=True))

    def _reload(self) -> Flow[Self]:
        self._fetched = {}
        return self._update(get(self._path))

    def _case_counts(self) -> Flow[CaseCounts]:
        return fetch(get(f"{self._path}/cases"), CaseCounts)
