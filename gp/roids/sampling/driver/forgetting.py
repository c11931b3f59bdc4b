"""The calls that discard subsets: a rewind, and growth, which redraws those only offered."""

from collections.abc import Callable
from typing import Any

from roids.errors import ConflictError
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import TOTALS, Receipt, Rewound, Storage, Update
from roids.sampling.settings import INTEGER_LIMIT


def rewind(storage: Storage, generation: int) -> None:
    view = storage.view(generation - 1)
    plan = view.plan.rewound(generation)
    rewound = _without(storage, view.update, generation, plan, lambda u: u.generation >= generation)
    last = rewound.tail[-1] if rewound.tail else rewound.last
    if last and last.told_up_to is not None and not last.is_kept:
        raise ConflictError(
            "history_expired",
            f"What the session knew before generation {generation} is gone, because "
            f"keep_refreshes is {plan.keep_refreshes}. Rewind to a later generation, or to the "
            "first.",
        )
    storage.rewind(view, rewound)


def grow(storage: Storage, generation: int | None, n_cases: int, strata: Any, costs: Any) -> None:
    """The cases join after every subset that was served or offered.

    A caller who names a generation has not used its offer, nor what the paper's loop drew ahead.
    But an offer that went to several parts may be in another worker's hands.
    """
    view = storage.view(INTEGER_LIMIT)
    plan, last = view.plan, view.update
    told_up_to = last and last.told_up_to
    starts = [plan.first_generation, generation or 0, *(start for start, _ in plan.growth)]
    if last:
        starts.append(last.generation + 1)
    if told_up_to is not None:
        tells = [u for u in storage.updates(told_up_to, told_up_to) if not u.receipt.measured]
        starts.append(told_up_to + 1 + (generation != told_up_to + 1 or len(tells) > 1))
    is_papers = generation is not None and told_up_to is None and not plan.learns
    if view.latest_generation is not None and not is_papers:
        starts.append(view.latest_generation + 1)
    if (grown := plan.grown(start := max(starts), n_cases, strata, costs)) is not plan:
        before = storage.view(start - 1).update
        storage.rewind(view, _without(storage, before, start, grown, _is_refresh))


def _is_refresh(update: Update) -> bool:
    return update.base == update.number and update.refreshed_at is not None


def _without(
    storage: Storage,
    last: Update | None,
    generation: int,
    plan: Plan,
    goes: Callable[[Update], bool],
) -> Rewound:
    """`last` is the update before those that serve from `generation` on, of which some go.

    Results of earlier generations that came late stay, and are chained to what is left.
    """
    tail: list[Update] = []
    was = now = last  # The update before each one, in the old log and in the new.
    for update in storage.updates(generation):
        if not goes(update):
            if now == was:
                last = now = update
            else:
                tail.append(now := _chained(update, was, now, plan))
        was = update
    return Rewound(generation, last, tail, plan)


def _chained(update: Update, was: Update | None, now: Update | None, plan: Plan) -> Update:
    old, new = (each.receipt if each else Receipt() for each in (was, now))
    totals = {n: getattr(update.receipt, n) - getattr(old, n) + getattr(new, n) for n in TOTALS}
    is_base = update.base == update.number
    stays = is_base or now is None
    listing = update.number if now is None or update.listing == update.number else now.listing
    refreshed_at = update.refreshed_at if is_base else now and now.refreshed_at
    digest = update.digest if stays or now is None else now.digest
    return update._replace(
        digest=plan.digest(0, digest, update.digest, "late") if plan.learns else digest,
        base=update.number if stays or now is None else now.base,
        refreshed_at=refreshed_at,
        told_up_to=max(update.generation, (now and now.told_up_to) or 0),
        receipt=update.receipt._replace(listing=listing, **totals),
        is_kept=update.is_kept and (stays or now is None or now.is_kept),
    )
