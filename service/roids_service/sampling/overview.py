"""What a session's page shows beyond its findings. It is worked out from the session's log."""

from dataclasses import asdict

import numpy as np
from pydantic import BaseModel

from roids.sampling.driver import Driver
from roids.sampling.driver.asking import OVERDUE
from roids.sampling.fitness import Results
from roids.sampling.order import Floats
from roids.sampling.records.findings import findings_of
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import Update
from roids.sampling.samplers.adaptive.method import Adaptive
from roids.sampling.samplers.auto_rate import evident_outliers
from roids.sampling.settings import INTEGER_LIMIT
from roids.sampling.values.case_errors import CaseErrors
from roids.sampling.values.matrix import by_individual
from roids_service.heavy.budget import announce, work_of_listing
from roids_wire.sessions import CaseCounts, Findings

_MOST_POINTS, _MOST_CASES_READ = 50, 2_000_000


class Overview(BaseModel):
    """Outside `findings`, cases are numbered from 0. An infinite value becomes null in JSON."""

    findings: Findings
    trusted: dict[int, float | None]  # By generation: the median member's, on trusted cases.
    warnings: list[str]
    told_up_to: int | None
    n_members: int  # In the latest tell.
    counts: CaseCounts | None = None
    are_passes: bool = False
    # Of `ids` and `roids`, by the parents' latest errors: each case's loss, and the extreme ones.
    losses: list[float] = []
    extreme: list[int] = []
    # If nothing is told: a generation, the evaluations so far, and its parents' mean loss.
    parents: list[tuple[int, int, float | None]] = []


def overview_of(log: Driver) -> Overview:
    """Without the counts. Raises OvertakenError."""
    view, updates = log.storage.view(INTEGER_LIMIT), log.storage.updates()
    plan, last = view.plan, view.update
    n_points = min(max(_MOST_CASES_READ // plan.latest_n_cases, 2), _MOST_POINTS)
    announce(work_of_listing(plan.latest_n_cases * (n_points if plan.refreshes else 1)))
    sampler = log.sampler(plan, last, INTEGER_LIMIT)
    overdue_at = plan.schedule.due_after(view.refreshed_at) + plan.settings.refresh_interval
    is_overdue = plan.refreshes and (view.latest_generation or 0) >= overdue_at
    warnings = (*plan.warnings, *sampler.warnings, *[OVERDUE] * is_overdue)
    findings, sign = Findings(**asdict(findings_of(sampler, updates))), plan.settings.sign
    medians = {each.generation: line[0] for each in updates if (line := each.receipt.line)}
    shown = (point.generation for point in findings.history)
    found = Overview(
        findings=findings,
        trusted={at: medians[at] * sign for at in shown if medians.get(at)},
        warnings=[each.detail for each in warnings],
        told_up_to=last and last.told_up_to,
        n_members=next((n for each in reversed(updates) if (n := each.receipt.n_members)), 0),
    )
    if isinstance(sampler, Adaptive):
        # A case's loss is kept in half precision.
        worst, progress = np.fmax.reduce(sampler.panel.loss), sampler.progress
        found.are_passes = bool(progress.are_whole and progress.first_loss == 1 and worst < 1.01)

    kept = [u for u in updates if u.refreshed_at is not None and u.base == u.number and u.is_kept]
    if not (plan.refreshes and kept):
        return found
    errors = CaseErrors(matrix := _errors(log, plan, kept[-1]), plan.settings)
    if errors.n_individuals:
        found.are_passes = errors.are_passes
        found.losses = (errors.losses(np.arange(matrix.shape[1])) * sign).tolist()
        if sign > 0 and not errors.are_passes:
            found.extreme = evident_outliers(errors, True, plan.latest_n_cases).tolist()
    if found.told_up_to is None:
        for update in [*kept[: -1 : len(kept) // n_points + 1], kept[-1]]:
            matrix = _errors(log, plan, update)
            found.parents.append(
                (update.generation, update.receipt.evaluations, _mean(matrix, plan))
            )
            trusted = np.delete(matrix, sampler.excluded[sampler.excluded < matrix.shape[1]], 1)
            found.trusted[update.generation] = _mean(trusted, plan)
    return found


def _mean(errors: Floats, plan: Plan) -> float | None:
    n_cases = errors.shape[1]
    mean = Results(errors, np.full(n_cases, 1 / n_cases), n_cases, plan.settings).estimate
    return mean and mean * plan.settings.sign


def _errors(log: Driver, plan: Plan, refresh: Update) -> Floats:
    (state,) = log.storage.states(refresh, refresh.number, refresh.number)
    return by_individual(state["errors"], plan.settings, None)
