"""Taking a generation's results, and the measurement that the sampler then asks for.

Results may come late, out of order or in parts. Equal values for one generation and part are one
call, repeated. Each tell offers the subset of the generation after it, which only the measurement
that follows at once may change.
"""

import hashlib
import math
from typing import Any, NamedTuple

import numpy as np

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.driver.asking import drawn, refresh
from roids.sampling.driver.receipts import receipt_after
from roids.sampling.fitness import Level, Line, Results, levelled
from roids.sampling.order import Floats, Indices
from roids.sampling.records.plan import Plan
from roids.sampling.records.replay import Replay
from roids.sampling.records.storage import NewUpdate, Receipt, Stored, Subsets, Update, View
from roids.sampling.samplers.base import Measurement
from roids.sampling.samplers.method import Draw, Method, State
from roids.sampling.settings import INTEGER_LIMIT
from roids.sampling.values.matrix import as_matrix, as_told, checksummed

ENOUGH_CASES = 256  # So many of a subset's first cases identify it.


class Report(NamedTuple):
    generation: int
    values: Any
    cases: list[int] | None = None  # Those that the caller used, or the first `ENOUGH_CASES`.
    part: int | str | None = None
    wants_offer: bool = False


class Outcome(NamedTuple):
    sampler: Method
    request: Measurement | None
    offer: Draw | None
    fitness: Floats | None = None


def tell(log: Replay, report: Report) -> Outcome:
    generation, view = report.generation, log.storage.view(INTEGER_LIMIT)
    plan, last = view.plan.reaching(generation), view.update
    told, checksum = checksummed(as_told(report.values))
    if report.part is not None:
        named = f"{checksum} {report.part}".encode(errors="replace")
        checksum = hashlib.blake2b(named, digest_size=6).hexdigest()
    known = log.storage.subsets(range(generation, generation + 2))
    own = known.get(generation) or _fresh(log, view, generation)
    cases, weights = own.draw.cases, own.draw.weights
    _check_cases(report, cases + plan.settings.index_base)
    told = _by_member(told, plan, None, cases, f"generation {generation}'s subset")
    before = sampler = log.sampler(plan, last, generation)
    earlier = _about(log, view, generation)
    line = next((Line(*u.receipt.line) for u in earlier if u.receipt.line), None)
    n_trusted = max(before.n_cases - len(before.excluded), len(cases))
    results = Results(told, weights, n_trusted, plan.settings, line.lean if line else before.lean)
    if repeats := [each for each in earlier if each.receipt.told == checksum]:
        is_open = repeats[-1] == last and not last.receipt.measured
        request = _request(view, repeats[-1], before, len(told)) if is_open else None
        again = known.get(generation + 1) or _offer(log, view, report)
        fitness = (line or Line()).fitness(results, plan.settings)
        return Outcome(before, request, again and again.draw, fitness)

    state: State = {}
    if plan.learns:
        # A later part teaches nothing, but may be refused all the same.
        state = before.lesson(generation, cases, results)
        state = state if line is None or before.learns_from_every_part else {}
        sampler = before.restored(state)
    share, excluded_loss = sampler.excluded_loss
    estimate = results.estimate and results.estimate * (1 - share) + excluded_loss
    receipt = receipt_after(last, plan, sampler, told, cases, is_told=True)._replace(
        told=checksum,
        size=len(cases),
        estimate=_rounded(estimate and estimate * plan.settings.sign),
        reliability=_rounded(results.reliability),
        has_request=bool(state) and sampler.request is not None,
    )
    if line is None and len(results.ranked):
        level, line = levelled(Level(*receipt.level) if receipt.level else None, results)
        receipt = receipt._replace(level=level and tuple(level), line=tuple(line))
    new = _next(
        log, view, generation, _first_free(log, view, generation), receipt, state, before, sampler
    )
    subsets = (
        {}
        if own is known.get(generation) and not own.is_offer
        else {generation: own._replace(is_offer=False)}
    )
    offer = _record(log, view, report, new, subsets, known.get(generation + 1))
    request = _request(view, new.update, sampler, len(told))
    return Outcome(sampler, request, offer, (line or Line()).fitness(results, plan.settings))


def measured(log: Replay, report: Report) -> Outcome:
    generation, view = report.generation, log.storage.view(INTEGER_LIMIT)
    plan, last = view.plan.reaching(generation), view.update
    matrix, checksum = checksummed(as_matrix(report.values))
    updates = _about(log, view, generation)
    offer = log.storage.subsets(range(generation + 1, generation + 2)).get(generation + 1)
    answered = {u.receipt.told: u.receipt.measured for u in updates if u.receipt.measured}
    # Without a size, the tell was made to an earlier release, whose request is of no use now.
    is_void = plan.learns and any(u.receipt.size is None for u in updates if not u.receipt.measured)
    if is_void or checksum in answered.values():
        offer = offer or _offer(log, view, report)
        return Outcome(log.sampler(plan, last, generation + 1), None, offer and offer.draw)
    for tell in reversed([each for each in updates if each.receipt.told not in {"", *answered}]):
        may_have_asked = plan.refreshes or tell.receipt.has_request
        if request := may_have_asked and _request(
            view, tell, log.sampler(plan, tell, generation), 1
        ):
            break
    else:
        raise _not_requested(generation, bool(answered))
    assert last is not None
    since = _first_free(log, view, generation)
    if tell == last and plan.learns:
        offer = None if offer and offer.is_offer else offer
    elif tell == last and log.storage.first_unserved(tell.since) == tell.since:
        since = tell.since

    if plan.refreshes:
        new = refresh(log, view, matrix, generation, since)
        sampler = log.refreshed(plan, new.update, matrix)
        receipt = new.update.receipt._replace(told=tell.receipt.told, measured=checksum)
        new = new._replace(update=new.update._replace(receipt=receipt))
    else:
        matrix = _by_member(matrix, plan, len(request.members), request.cases, "the measurement")
        before = log.sampler(plan, last, generation)
        log.host.admit(before, 1, matrix.size)
        sampler = before.restored(state := before.measurement(request.cases, matrix))
        receipt = receipt_after(last, plan, sampler, matrix, request.cases, is_told=False)
        receipt = receipt._replace(told=tell.receipt.told, measured=checksum)
        new = _next(log, view, generation, since, receipt, state, before, sampler)
    return Outcome(sampler, None, _record(log, view, report, new, {}, offer))


def _about(log: Replay, view: View, generation: int) -> list[Update]:
    told_up_to = view.update and view.update.told_up_to
    is_new = told_up_to is None or generation > told_up_to
    return [] if is_new else log.storage.updates(generation, generation)


def _first_free(log: Replay, view: View, generation: int) -> int:
    """The first generation after this one whose subset has been neither served nor offered."""
    last, free = view.update, generation + 1
    if last:
        free = max(free, last.since)
    if view.plan.learns:
        return free
    if last and last.told_up_to is not None:
        free = max(free, last.told_up_to + 2)
    return log.storage.first_unserved(free) if free <= (view.latest_generation or 0) else free


def _request(view: View, tell: Update, sampler: Method, n_members: int) -> Measurement | None:
    """The paper's refresh is a measurement like any other, which the schedule asks for."""
    plan = view.plan
    if not plan.refreshes:
        return sampler.request if tell.receipt.has_request else None
    if (due := plan.schedule.due_after(tell.refreshed_at)) > tell.generation + 1:
        return None
    return Measurement(
        plan.schedule.parents(due, n_members), np.arange(plan.n_cases_at(tell.since))
    )


def _next(
    log: Replay,
    view: View,
    generation: int,
    since: int,
    receipt: Receipt,
    state: State,
    before: Method,
    sampler: Method,
) -> NewUpdate:
    """The update after `view`'s, by which `state` has made `sampler` of `before`."""
    last = view.update or Update(-1, 0, 0, "", 0)
    digest, number, base = last.digest, last.number + 1, last.base
    if state:
        digest = view.plan.digest(INTEGER_LIMIT, digest, f"{generation} {receipt[:2]}")[:24]
        log.host.remember(digest, sampler, None if last.receipt.has_request else last.digest)
        if not view.update or sampler.is_worth_a_snapshot(before):
            base, state = number, sampler.snapshot()
    is_listed = view.update and sampler.excluded.tobytes() == before.excluded.tobytes()
    receipt = receipt._replace(listing=last.listing if is_listed else number)
    told_up_to = max(generation, last.told_up_to or 0)
    update = Update(number, generation, since, digest, base, last.refreshed_at, told_up_to, receipt)
    return NewUpdate(update, state, sampler.excluded)


def _record(
    log: Replay, view: View, report: Report, new: NewUpdate, subsets: Subsets, offer: Stored | None
) -> Draw | None:
    """The offer is drawn first, since a host may refuse the work."""
    if offer is None:
        offer = _offer(log, view._replace(update=new.update), report)
        if offer and view.plan.learns:  # Others can draw it again.
            subsets = {**subsets, report.generation + 1: offer._replace(is_offer=True)}
    log.storage.record(view, subsets, new)
    return offer and offer.draw


def _offer(log: Replay, view: View, report: Report) -> Stored | None:
    is_needed = report.wants_offer or view.plan.learns
    return _fresh(log, view, report.generation + 1) if is_needed else None


def _fresh(log: Replay, view: View, generation: int) -> Stored:
    if view.update and view.update.since > generation and not view.plan.learns:
        view = log.storage.view(generation)
    sampler = log.sampler(view.plan, view.update, generation)
    log.host.admit(sampler, 1)
    return drawn(view, sampler, generation)


def _rounded(value: float | None) -> float | None:
    """To what single precision holds, which keeps the log short."""
    return float(f"{value:.7g}") if value is not None and math.isfinite(value) else None


def _check_cases(report: Report, cases: Indices) -> None:
    used = report.cases
    if used is not None and used != cases[: max(len(used), ENOUGH_CASES)].tolist():
        raise ConflictError(
            "cases_mismatch",
            f"cases are not those of generation {report.generation}, in their order. The session "
            "may have been rewound since. Ask for the generation again, and evaluate on its cases.",
        )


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
            f"{members}{len(cases)} cases. Evaluate just those, in their order, and send a row for "
            f"each {'case' if is_transposed else 'member'}.",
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
