"""Taking a generation's results, and the measurement that the sampler then asks for.

Results may come late, out of order or in parts. Equal values for one generation are one call,
repeated. Each tell offers the subset of the generation after it, so later results count only from
the generation after that.
"""

from typing import Any, NamedTuple

import numpy as np

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.driver.asking import refresh, subset
from roids.sampling.order import Indices
from roids.sampling.records.plan import Plan
from roids.sampling.records.replay import Replay
from roids.sampling.records.storage import NewUpdate, Receipt, Served, Subsets, Update, View
from roids.sampling.samplers.base import Floats, Measurement, Sampler, State
from roids.sampling.settings import INTEGER_LIMIT
from roids.sampling.values.matrix import as_matrix, as_told, checksummed

# A restarted server replays at most this many updates.
_MOST_ON_A_BASE = 50


class Outcome(NamedTuple):
    sampler: Sampler
    request: Measurement | None
    offered: Subsets


def tell(log: Replay, generation: int, values: Any, offers: bool) -> Outcome:
    view = log.storage.view(INTEGER_LIMIT)
    plan, last, since = view.plan.reaching(generation), view.update, _first_free(view, generation)
    told, checksum = checksummed(as_told(values))
    cases, served = subset(log, view, generation)
    told = _by_member(told, plan, None, cases, f"generation {generation}'s subset")
    before = sampler = log.sampler(plan, last, generation)
    if earlier := [u for u in _about(log, view, generation) if u.receipt.told == checksum]:
        is_open = earlier[-1] == last and not last.receipt.measured
        request = _request(view, earlier[-1], before, len(told)) if is_open else None
        return Outcome(before, request, _offered(log, view, generation, offers))

    state: State = {}
    if plan.learns:
        state = before.summary(generation, cases, told)
        sampler = before.restored(state)
    receipt = (last.receipt if last else Receipt()).after(sampler, told, len(cases))
    update = _next(view, generation, since, receipt._replace(told=checksum), checksum)
    is_same = sampler.excluded.tobytes() == before.excluded.tobytes()
    if last and (not plan.learns or (is_same and last.number - last.base < _MOST_ON_A_BASE)):
        update = update._replace(base=last.base)
    elif plan.learns:
        state = sampler.snapshot()
    offered = _record(
        log, view, served, NewUpdate(update, state, sampler.excluded), sampler, offers
    )
    return Outcome(sampler, _request(view, update, sampler, len(told)), offered)


def measured(log: Replay, generation: int, errors: Any, offers: bool) -> Outcome:
    view = log.storage.view(INTEGER_LIMIT)
    plan, last = view.plan.reaching(generation), view.update
    (matrix, checksum), updates = checksummed(as_matrix(errors)), _about(log, view, generation)
    answered = {u.receipt.told: u.receipt.measured for u in updates if u.receipt.measured}
    if checksum in answered.values():
        sampler = log.sampler(plan, last, generation + 1)
        return Outcome(sampler, None, _offered(log, view, generation, offers))
    for tell in reversed([each for each in updates if each.receipt.told not in {"", *answered}]):
        if request := _request(view, tell, log.sampler(plan, tell, generation), 1):
            break
    else:
        raise _not_requested(generation, bool(answered))
    assert last is not None
    # The subset that the tell offered holds only unless its measurement follows at once.
    is_in_time = tell == last and (view.latest_generation or 0) < tell.since
    since = tell.since if is_in_time else _first_free(view, generation)

    if plan.refreshes:
        new = refresh(log, view, matrix, generation, since)
        sampler = log.refreshed(plan, new.update, matrix)
    else:
        matrix = _by_member(matrix, plan, len(request.members), request.cases, "the measurement")
        before = log.sampler(plan, last, last.told_up_to or 0)
        log.host.admit(before, 1, matrix.size)
        sampler = before.measured(request.cases, matrix)
        update = _next(view, generation, since, last.receipt.after(sampler, matrix), checksum)
        new = NewUpdate(update, sampler.snapshot(), sampler.excluded)
    receipt = new.update.receipt._replace(told=tell.receipt.told, measured=checksum)
    new = new._replace(update=new.update._replace(receipt=receipt))
    return Outcome(sampler, None, _record(log, view, Served({}, None), new, sampler, offers))


def _about(log: Replay, view: View, generation: int) -> list[Update]:
    told_up_to = view.update and view.update.told_up_to
    return [] if told_up_to is None or generation > told_up_to else log.storage.updates(generation)


def _first_free(view: View, generation: int) -> int:
    """The first generation after this one whose subset has been neither served nor offered."""
    last, reached = view.update, max(generation, view.latest_generation or 0)
    if last is None:
        return reached + 1
    return max(reached + 1, last.since, 0 if last.told_up_to is None else last.told_up_to + 2)


def _request(view: View, tell: Update, sampler: Sampler, n_members: int) -> Measurement | None:
    """The paper's refresh is a measurement like any other, which the schedule asks for."""
    plan = view.plan
    if not plan.refreshes:
        request = sampler.request
        return request and Measurement(*(np.asarray(each, np.int64) for each in request))
    if (due := plan.schedule.due_after(tell.refreshed_at)) > tell.generation + 1:
        return None
    return Measurement(
        plan.schedule.parents(due, n_members), np.arange(plan.n_cases_at(tell.since))
    )


def _next(view: View, generation: int, since: int, receipt: Receipt, checksum: str) -> Update:
    """The update after `view`'s, as a base."""
    last = view.update or Update(-1, 0, 0, "", 0)
    digest, number = last.digest, last.number + 1
    if view.plan.learns:
        digest = view.plan.digest(
            generation, digest, f"{generation} {receipt.n_measured}", checksum
        )
    told_up_to = max(generation, last.told_up_to or 0)
    return Update(number, generation, since, digest, number, last.refreshed_at, told_up_to, receipt)


def _record(
    log: Replay, view: View, served: Served, new: NewUpdate, sampler: Sampler, offers: bool
) -> Subsets:
    """The offer is drawn first, since a host may refuse the work."""
    update, last = new.update, view.update
    if view.plan.learns:
        is_outdated = last and (last.since == update.since or last.since <= update.generation)
        log.host.remember(update.digest, sampler, last.digest if last and is_outdated else None)
    offered = _offered(log, view._replace(update=update), update.generation, offers)
    is_base = update.base == update.number
    log.storage.record(view, served, new if is_base else new._replace(excluded=new.excluded[:0]))
    return offered


def _offered(log: Replay, view: View, generation: int, offers: bool) -> Subsets:
    return {generation + 1: subset(log, view, generation + 1)[0]} if offers else {}


def _by_member(
    sent: Floats, plan: Plan, n_members: int | None, cases: Indices, what: str
) -> Floats:
    if sent.ndim == 1:
        return sent
    is_transposed = plan.settings.layout == "cases_by_individuals"
    matrix = np.ascontiguousarray(sent.T) if is_transposed else sent
    if matrix.shape != (n_members or len(matrix), len(cases)):
        members = "" if n_members is None else f"{n_members} members and "
        raise InvalidInputError(
            "shape_mismatch",
            f"errors has {sent.shape[0]} rows of {sent.shape[1]} values, but {what} has "
            f"{members}{len(cases)} cases. Send a row for each "
            f"{'case' if is_transposed else 'member'}, in the order given.",
        )
    return matrix


def _not_requested(generation: int, is_answered: bool) -> ConflictError:
    if is_answered:
        return ConflictError(
            "generation_conflict",
            f"generation {generation} has been measured with other values. To go back, rewind the "
            f"session to generation {generation}.",
        )
    return ConflictError(
        "not_requested",
        f"The session has asked for no measurement at generation {generation}. Tell the "
        "generation first, and measure only when the reply has `measure`.",
    )
