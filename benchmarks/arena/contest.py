"""One run of one sampler in one host, until its evaluations are spent."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

import roids
from benchmarks.arena.hosts import Floats, Host, Indices

BREEDING = 4  # Making a member costs as much as evaluating it on this many cases.
FINAL_CHOICE = 0.05  # The share of the cost that is kept for the race among the last members.
EARLY = 0.1  # The share of the budget at which the run is judged as well.


class Entry(NamedTuple):
    """A sampler, and the program around it."""

    settings: Mapping[str, Any]  # Of the session.
    takes_plain_mean: bool = False  # In place of the session's `fitness`.
    left_out: Collection[str] = ()  # Settings of the host's that the session is not given.


class Outcome(NamedTuple):
    early_loss: float
    loss: float
    is_solved: bool
    mean_size: float


def contest(
    host: Host, entry: Entry, seed: int, create: Callable[..., Any] = roids.Session
) -> Outcome:
    """Every evaluation is paid for: the subsets', the session's own and the final choice's."""
    told = {name: value for name, value in host.settings.items() if name not in entry.left_out}
    session = create(n_cases=host.n_cases, seed=seed, keep_refreshes=1, **told, **entry.settings)
    budget = host.generations * host.n_members * (host.n_cases + BREEDING)
    sign = -1 if host.settings.get("direction") == "maximize" else 1
    spent, sizes, losses = 0.0, list[int](), []

    def measure(members: Indices, cases: Indices) -> Floats:
        nonlocal spent
        spent += host.cost(values := host.evaluate(members, cases))
        return values

    for share in EARLY, 1:
        while True:
            cases = np.array(session.cases(len(sizes)))
            due = (BREEDING + len(cases) / 2) * host.n_members
            if spent + due > share * budget * (1 - FINAL_CHOICE):
                break
            spent += BREEDING * host.n_members
            values = measure(np.arange(host.n_members), cases)
            fitness = session.tell(len(sizes), values, measure)
            sizes.append(len(cases))
            if _is_solution(member := host.candidate(values), measure, host.n_cases):
                loss = host.loss(member or 0)
                return Outcome([*losses, loss][0], loss, True, float(np.mean(sizes)))
            own = _plain_means(values, host) if entry.takes_plain_mean else fitness
            host.breed(values, np.where(np.isfinite(own), sign * own, np.inf))
        losses.append(_final_loss(host.finalists(), int(share * budget * FINAL_CHOICE), seed))
    return Outcome(losses[0], losses[1], False, float(np.mean(sizes)))


def _is_solution(member: int | None, measure: Callable[..., Floats], n_cases: int) -> bool:
    return member is not None and not measure(np.array([member]), np.arange(n_cases)).any()


@np.errstate(all="ignore")
def _plain_means(values: Floats, host: Host) -> Floats:
    power = {"squared": 2, "absolute": 1}.get(host.settings.get("transform", "none"))
    return np.asarray((np.abs(values) ** power if power else values).mean(axis=1))


def _final_loss(host: Host, budget: int, seed: int) -> float:
    """The same race for every sampler, over all cases."""
    reading = {name: host.settings.get(name) for name in ("transform", "direction")}
    shape = host.n_members, host.n_cases
    race = roids.best(host.evaluate, *shape, budget=max(budget, shape[0]), seed=seed, **reading)
    return host.loss(race.best)
