"""Serving subsets. In the paper's loop, the errors of a refresh come with the call.

Without errors, a generation is served from the latest refresh at or before it, and refused once the
next is due. With errors, a generation after all that were served starts a new refresh. An earlier
one gets its reply again if the errors are the same, and is otherwise a conflict.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from roids.errors import ConflictError, InvalidInputError
from roids.sampling.driver.receipts import receipt_after
from roids.sampling.order import Floats, Indices
from roids.sampling.records.plan import Plan
from roids.sampling.records.replay import Replay
from roids.sampling.records.storage import NewUpdate, Stored, Update, View
from roids.sampling.samplers.method import Draw, Method
from roids.sampling.samplers.schedule import NextRefresh
from roids.sampling.settings import INTEGER_LIMIT, SessionSettings
from roids.sampling.values.case_errors import SamplingWarning
from roids.sampling.values.matrix import as_matrix, by_individual, identified

_MOST_GENERATIONS_AHEAD = 100
_MOST_INDICES_AHEAD = 2_000_000
OVERDUE = SamplingWarning(
    "errors_overdue",
    "The method needs a few parents' errors on all cases, and has long had none. Give `tell` a "
    "function measure, or `cases` a function errors_of.",
)


class ErrorsRequiredError(ConflictError):
    """A session can't serve a generation before it has the errors of `next_refresh`."""

    next_refresh: NextRefresh


@dataclass(frozen=True)
class Question:
    generation: int
    errors: Any = None
    count: int = 1
    size: int | None = None
    ahead: bool = False  # In place of `count`: as many as are worth fetching at once.
    will_tell: bool | None = None  # Then a refresh that is due can wait for the next tell.


class Answer(NamedTuple):
    settings: SessionSettings
    draws: dict[int, Draw]
    excluded: Indices
    warnings: tuple[SamplingWarning, ...]
    next_refresh: NextRefresh | None


def ask(log: Replay, question: Question) -> Answer:
    generation, view = question.generation, log.storage.view(question.generation)
    if view.plan.learns:
        view = log.storage.view(INTEGER_LIMIT)
    plan, new = view.plan.reaching(generation), None
    if question.errors is not None and (new := _refresh_in(log, view, question)):
        view = view._replace(update=new.update)
    ends = [generation + _count(plan, question), view.following_refresh]
    ends += [start for start, _ in plan.growth if start > generation]
    due = plan.schedule.due_after(view.refreshed_at) if plan.refreshes else None
    if due is not None and due <= generation:
        # Once a later refresh is made, it is too late for the one that was left out.
        if view.following_refresh is None or view.refreshed_at is None:
            _check_can_wait(log, view, question, due)
        due = view.following_refresh or due
    if due is not None:
        ends.append(max(due, generation + 1))
    generations = range(generation, min(end for end in ends if end))

    sampler = _sized(log.sampler(plan, view.update, generation), question.size)
    log.host.admit(sampler, len(generations))
    known = log.storage.subsets(generations) if plan.learns or _is_reached(view, generation) else {}
    misfits = [at for at, s in known.items() if question.size not in (None, len(s.draw.cases))]
    if any(not known[at].is_offer for at in misfits):
        raise ConflictError(
            "generation_conflict",
            f"size is {question.size}, but generation {min(misfits)} has been served with another. "
            "Give the size with the first call for a generation.",
        )
    served = {
        at: known[at]._replace(is_offer=False)
        if at in known and at not in misfits
        else drawn(view, sampler, at)
        for at in generations
    }
    if fresh := {at: each for at, each in served.items() if at not in known or known[at].is_offer}:
        log.storage.record(view, fresh, new)
    excluded, listing = sampler.excluded, served[generation].listing
    if view.update and listing != view.update.listing:
        excluded = excluded[:0] if listing is None else log.storage.excluded(listing)
    is_overdue = due is not None and generation >= due + plan.settings.refresh_interval
    warnings = (*plan.warnings, *sampler.warnings, *[OVERDUE] * is_overdue)
    draws = {at: each.draw for at, each in served.items()}
    return Answer(plan.settings, draws, excluded, warnings, plan.refresh_at(due))


def drawn(view: View, sampler: Method, generation: int) -> Stored:
    if view.plan.n_cases_at(generation) < sampler.n_cases:  # It has learnt of later cases.
        sampler = sampler.grown(view.plan.sampler_at(generation))
    cases, weights = sampler.draw(generation)
    if weights is not None:
        weights = (weights / weights.max()).astype(np.float32)
    return Stored(Draw(cases, weights), view.update and view.update.listing)


def refresh(log: Replay, view: View, errors: Floats, generation: int, since: int) -> NewUpdate:
    """The update that follows `view`'s, with the parents' errors on all cases."""
    (matrix, digest), last = identified(errors), view.update
    number = last.number + 1 if last else 0
    update = Update(number, generation, since, digest, number, since, last and last.told_up_to)
    sampler = log.refreshed(view.plan, update, matrix)
    rows = by_individual(matrix, view.plan.settings, None)
    receipt = receipt_after(last, view.plan, sampler, rows, np.arange(rows.shape[1]), is_told=False)
    return NewUpdate(update._replace(receipt=receipt), {"errors": matrix}, sampler.excluded)


def _refresh_in(log: Replay, view: View, question: Question) -> NewUpdate | None:
    """None if the method needs no errors, or has these already."""
    plan, generation, errors = view.plan, question.generation, as_matrix(question.errors)
    if plan.learns:
        raise InvalidInputError(
            "invalid_request",
            "errors is given, but this method takes none with a call for cases. Evaluate the "
            "population on the cases, and send the result with `tell`.",
        )
    by_individual(errors, plan.settings, plan.n_cases_at(generation))
    if not plan.refreshes:
        return None
    if not _is_reached(view, generation) and log.storage.view(INTEGER_LIMIT).update == view.update:
        return refresh(log, view, errors, generation, generation)
    is_in_force = generation < plan.schedule.due_after(view.refreshed_at)
    if not (view.update and is_in_force and view.update.digest == identified(errors)[1]):
        raise ConflictError(
            "generation_conflict",
            f"errors is new for generation {generation}, but the session has served generation "
            f"{view.latest_generation}. To go back, rewind the session to generation "
            f"{generation}, and send the errors again. To get its cases as the session stands, "
            "leave errors out.",
        )
    return None


def _check_can_wait(log: Replay, view: View, question: Question, due: int) -> None:
    refresh, will_tell = view.plan.refresh_at(due), question.will_tell
    if will_tell is None:
        last = log.storage.view(INTEGER_LIMIT).update
        will_tell = refresh is None or (last is not None and last.told_up_to is not None)
    if will_tell:
        return
    if refresh is None:
        raise InvalidInputError(
            "invalid_request",
            "The session can't name parents, since it has no population_size. Give it one, or "
            "leave errors_of out and call `tell` with a function measure.",
        )
    error = ErrorsRequiredError(
        "errors_required",
        f"errors is missing, and is due from generation {due} on. Evaluate next_refresh.parents on "
        f"all cases, and ask for generation {question.generation} again with their errors. Or set "
        "will_tell, and measure when the reply to a tell asks for it.",
    )
    error.next_refresh = refresh
    raise error


def _count(plan: Plan, question: Question) -> int:
    if plan.learns:
        return 1
    if not question.ahead or question.size:
        return question.count
    interval = plan.settings.refresh_interval
    most = max(1, _MOST_INDICES_AHEAD // plan.settings.subset_size(plan.latest_n_cases))
    return min(interval - question.generation % interval, _MOST_GENERATIONS_AHEAD, most)


def _sized(sampler: Method, size: int | None) -> Method:
    if size is not None:
        sampler = sampler.with_size(size)
        sampler.check_subset_fits()
    return sampler


def _is_reached(view: View, generation: int) -> bool:
    return view.latest_generation is not None and generation <= view.latest_generation
