"""Sessions on the server: the library's rules, over the database and within the limits."""

import json
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, cast

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.driver import Driver
from roids.sampling.driver.asking import Question
from roids.sampling.driver.telling import Outcome, Report
from roids.sampling.records.plan import Plan, new_settings
from roids.sampling.records.storage import OvertakenError
from roids.sampling.settings import SessionSettings
from roids.sampling.stateless import reply_of
from roids.sampling.values.costs import costs_of
from roids.sampling.values.strata import labels_of
from roids_service import limits
from roids_service.heavy.budget import announce, work_of_listing
from roids_service.sampling.host import SamplerCache, SessionHost
from roids_service.sampling.overview import Overview, overview_of
from roids_service.sampling.replies import reply_fields
from roids_service.sampling.values import Values, masked
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.listing import new_id
from roids_service.store.sessions import SessionStore
from roids_service.store.sessions.rows import StoredSession
from roids_wire.base import Notice
from roids_wire.sessions import (
    CaseCounts,
    Findings,
    GrowRequest,
    MeasurementRequest,
    NextRefresh,
    RewindRequest,
    SessionDownsampleReply,
    SessionDownsampleRequest,
    SessionInfo,
    SessionPage,
    SessionRequest,
    TellReply,
    TellRequest,
)


class Sessions:
    def __init__(self, store: SessionStore) -> None:
        self._store = store
        self._samplers = SamplerCache()

    def create(self, request: SessionRequest, key: str | None = None) -> SessionInfo:
        given = request.model_dump(include=set(SessionSettings.model_fields))
        settings = new_settings(given, request.population_size)
        limits.CASES.check(request.n_cases, "n_cases")
        limits.POPULATION.check(request.population_size or 0, "population_size")
        strata = None if request.strata is None else labels_of(request.strata, request.n_cases)
        shape = (request.n_cases, request.population_size, request.first_generation)
        costs = None if request.costs is None else costs_of(request.costs, request.n_cases)
        plan = Plan(*shape, request.keep_refreshes, settings, strata=strata, costs=costs).checked()
        session = StoredSession(
            id=new_id(),
            name=request.name,
            n_cases=request.n_cases,
            population_size=request.population_size or 0,
            first_generation=request.first_generation,
            keep_refreshes=request.keep_refreshes,
            settings=json.dumps(settings.model_dump()),
            created_at=time.time(),
        )
        return _info(self._store.create(session, plan, IdempotencyKey.of(key, "sessions", request)))

    def get(self, id: str) -> SessionInfo:
        return _info(self._store.get(id))

    def page(self, limit: int, cursor: str | None = None) -> SessionPage:
        sessions, next_cursor = self._store.page(limit, cursor)
        return SessionPage(items=[_info(session) for session in sessions], next_cursor=next_cursor)

    def delete(self, id: str) -> None:
        self._store.delete(id)

    def rewind(self, id: str, request: RewindRequest, key: str | None = None) -> SessionInfo:
        records = self._store.records(id, IdempotencyKey.of(key, f"rewind {id}", request))
        Driver(records, SessionHost(self._samplers, id)).rewind(request.generation)
        return _info(records.session)

    def case_counts(self, id: str) -> CaseCounts:
        announce(work_of_listing(self._store.get(id).plan.latest_n_cases))
        return CaseCounts(**vars(self._store.case_counts(id)))

    def downsample(self, id: str, request: SessionDownsampleRequest) -> SessionDownsampleReply:
        fields = request.model_dump(exclude={"errors", "not_evaluated"})
        errors = masked(request.errors, request.not_evaluated)
        answer = self._driver(id).ask(Question(**fields, errors=errors))
        due = answer.next_refresh
        return SessionDownsampleReply(
            **reply_fields(
                reply_of(answer.settings, answer.draws, answer.excluded, answer.warnings)
            ),
            next_refresh=NextRefresh(**vars(due)) if due else None,
        )

    def tell(self, id: str, request: TellRequest) -> TellReply:
        if request.errors is not None and request.fitness is not None:
            raise InvalidInputError("invalid_request", "Give errors or fitness, but not both.")
        values = request.errors if request.fitness is None else request.fitness
        told = _required(masked(values, request.not_evaluated), "errors or fitness")
        report = Report(request.generation, told, request.cases, request.part, wants_offer=True)
        return _reply(report, self._driver(id).tell(report))

    def measure(self, id: str, request: MeasurementRequest) -> TellReply:
        errors = _required(masked(request.errors, request.not_evaluated), "errors")
        report = Report(request.generation, errors, wants_offer=True)
        return _reply(report, self._driver(id).measured(report))

    def findings(self, id: str) -> Findings:
        announce(work_of_listing(self._store.get(id).plan.latest_n_cases))
        return Findings(**asdict(self._driver(id).findings()))

    def overview(self, id: str) -> Overview:
        while True:
            with suppress(OvertakenError):
                found = overview_of(self._driver(id))
                found.counts = CaseCounts(**vars(self._store.case_counts(id, found.told_up_to)))
                return found

    def grow(self, id: str, request: GrowRequest) -> SessionInfo:
        limits.CASES.check(request.n_cases, "n_cases")
        self._driver(id).grow(request.generation, request.n_cases, request.strata, request.costs)
        return self.get(id)

    def _driver(self, id: str) -> Driver:
        return Driver(self._store.records(id), SessionHost(self._samplers, id))


def _required(values: Values | None, name: str) -> Values:
    if values is None:
        raise InvalidInputError("errors_missing", f"The request has no values. Give {name}.")
    return values


def _reply(report: Report, outcome: Outcome) -> TellReply:
    sampler, request, offer, fitness = outcome
    assert offer is not None
    base, most = sampler.settings.index_base, sys.float_info.max
    subset = {"cases": (offer.cases + base).tolist(), "weights": offer.weights.tolist()}
    return TellReply.model_validate(
        {
            "fitness": [] if fitness is None else np.clip(fitness, -most, most).tolist(),
            "measure": request and {n: (a + base).tolist() for n, a in request._asdict().items()},
            "next_subset": {"generation": report.generation + 1, **subset},
            "warnings": [vars(warning) for warning in sampler.warnings],
        }
    )


def _info(session: StoredSession) -> SessionInfo:
    due = session.plan.refresh_after(session.latest_refresh)
    return SessionInfo(
        id=session.id,
        name=session.name,
        n_cases=session.plan.latest_n_cases,
        population_size=session.population_size,
        first_generation=session.first_generation,
        keep_refreshes=session.keep_refreshes,
        settings=cast(Any, session.plan.settings.model_dump()),
        latest_generation=session.latest_generation,
        next_refresh=NextRefresh(**vars(due)) if due else None,
        warnings=[Notice(**vars(each)) for each in session.plan.warnings],
        created_at=datetime.fromtimestamp(session.created_at, UTC),
    )
