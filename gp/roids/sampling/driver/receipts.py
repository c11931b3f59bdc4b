"""Counting what a tell or a measurement has cost."""

import math

import numpy as np

from roids.sampling.order import Floats, Indices
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import Receipt, Update
from roids.sampling.samplers.method import Method
from roids.sampling.values.gaps import gaps_of


def receipt_after(
    last: Update | None, plan: Plan, sampler: Method, values: Floats, cases: Indices, is_told: bool
) -> Receipt:
    """`values` is (members, `cases`), or has one fitness for each member."""
    old = last.receipt if last else Receipt()
    rows, width = values.reshape(len(values), -1), len(cases) if values.ndim == 1 else 1
    n_members, counts = len(rows), np.array([len(rows)])  # For each case, or for all alike.
    if math.isnan(values.min()):
        is_evaluated = ~gaps_of(rows)
        n_members, counts = int(is_evaluated.any(axis=1).sum()), is_evaluated.sum(axis=0)
    cost = count = int(counts.sum()) * len(cases) // len(counts)
    if isinstance(plan.costs, str):
        cost = np.nansum(np.minimum(np.abs(rows), 1e290)) * width
    elif plan.costs is not None:
        cost = (counts * plan.costs[cases]).sum()
    # One member alone is a minibatch, which no system would have run on all cases.
    on_all_cases = n_members * sampler.n_cases if n_members > 1 else count
    return Receipt(
        evaluations=old.evaluations + count,
        n_measured=old.n_measured + (0 if is_told else count),
        saved=old.saved + (on_all_cases if is_told else 0) - count,
        n_wrong=len(sampler.excluded),
        n_hard=sampler.n_hard,
        extra_cost=old.extra_cost + float(cost - count),
        level=old.level,
        n_members=n_members if is_told else 0,
    )
