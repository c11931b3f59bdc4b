"""One run of one sampler in one host, until its evaluations are spent."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

import roids
from benchmarks.arena.hosts import Floats, Host, Indices

BREEDING = 4  # Making a member costs as much as evaluating it on this many cases.
FINAL_CHOICE = 0.05  # The share of the cost that is kept for the choice among the last members.
EARLY = 0.1  # The share of the budget at which the run is judged as well.


class Entry(NamedTuple):
    """A sampler, and the program around it."""

    settings: Mapping[str, Any]  # Of the session.
    takes_plain_mean: bool = False  # In place of the session's `fitness`.
    left_out: Collection[str] = ()  # Settings of the host's that the session is not given.
    tells: bool = True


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
    spent, sizes, losses = 0.0, list[int](), list[float]()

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
            fitness = session.tell(len(sizes), values, measure) if entry.tells else None
            sizes.append(len(cases))
            if _is_solution(member := host.candidate(values), measure, host.n_cases):
                loss = host.loss(member or 0)
                return Outcome([*losses, loss][0], loss, True, float(np.mean(sizes)))
            own = (
                _plain_means(values, host) if entry.takes_plain_mean or fitness is None else fitness
            )
            host.breed(values, _losses(own, host))
        losses.append(_final_loss(host.finalists(), int(share * budget * FINAL_CHOICE), seed))
    return Outcome(losses[0], losses[1], False, float(np.mean(sizes)))


def _is_solution(member: int | None, measure: Callable[..., Floats], n_cases: int) -> bool:
    return member is not None and not measure(np.array([member]), np.arange(n_cases)).any()


@np.errstate(all="ignore")
def _plain_means(values: Floats, host: Host) -> Floats:
    power = {"squared": 2, "absolute": 1}.get(host.settings.get("transform", "none"))
    return np.asarray((np.abs(values) ** power if power else values).mean(axis=1))


def _final_loss(host: Host, budget: int, seed: int) -> float:
    """The same choice for every sampler: by the mean over as many random cases as can be paid."""
    cases = np.random.default_rng(seed).permutation(host.n_cases)[: budget // host.n_members or 1]
    means = _plain_means(host.evaluate(np.arange(host.n_members), cases), host)
    return host.loss(int(_losses(means, host).argmin()))


def _losses(fitness: Floats, host: Host) -> Floats:
    sign = -1 if host.settings.get("direction") == "maximize" else 1
    return np.where(np.isfinite(fitness), sign * fitness, np.inf)
