"""One run of one sampler in one host, until its evaluations are spent."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import roids
from benchmarks.arena.hosts import (
    Floats,
    Host,
    Indices,
    classifier,
    prompts,
    synthesis,
    tables,
    tuning,
)
from benchmarks.arena.hosts.regression import Regression

BREEDING = 4  # Making a member costs as much as evaluating it on this many cases.
FINAL_CHOICE = 0.05  # The share of the cost that is kept for the race among the last members.


class Condition(NamedTuple):
    kind: str
    name: str
    host: Callable[..., Host]  # From a problem and a seed.
    development: Collection[str]
    held_out: Collection[str]


def _of(kind: str, host: Any, problems: Any, /, **variants: Mapping[str, Any]) -> list[Condition]:
    halves = problems.DEVELOPMENT, problems.HELD_OUT
    return [Condition(kind, name, partial(host, **own), *halves) for name, own in variants.items()]


def _regression(kind: str, selection: str) -> list[Condition]:
    shares = {"clean": 0.0, "5% outliers": 0.05, "15% outliers": 0.15}
    variants = {name: {"outliers": each, "selection": selection} for name, each in shares.items()}
    return _of(kind, Regression, tables, **variants)


_LABELS = {"clean": (0.0, 0.5), "5% wrong labels": (0.05, 0.5), "a class of 5%": (0.0, 0.05)}
_LABELS |= {"15% wrong labels": (0.15, 0.5)}
CONDITIONS = [
    *_regression("regression, tournaments", "tournament"),
    *_regression("regression, ε-lexicase", "lexicase"),
    *_of("synthesis, lexicase", synthesis.Synthesis, synthesis, clean={}),
    *_of(
        "classifier",
        classifier.Classifier,
        classifier,
        **{name: {"flipped": wrong, "share_of_yes": yes} for name, (wrong, yes) in _LABELS.items()},
    ),
    *_of(
        "run times",
        tuning.Tuning,
        tuning,
        **{"no limit": {"time_limit": np.inf}, "timeouts": {"time_limit": 300.0}},
    ),
    *_of(
        "noisy scores",
        prompts.Prompts,
        prompts,
        passes={"is_pass_fail": True},
        marks={"is_pass_fail": False},
    ),
]


class Outcome(NamedTuple):
    loss: float
    is_solved: bool
    mean_size: float


def contest(host: Host, settings: Mapping[str, Any], seed: int) -> Outcome:
    """Every evaluation is paid for: the subsets', the session's own and the final choice's."""
    session = roids.Session(
        n_cases=host.n_cases, seed=seed, keep_refreshes=1, **host.settings, **settings
    )
    everyone, sizes = np.arange(host.n_members), list[int]()
    budget = host.generations * host.n_members * (host.n_cases + BREEDING)
    left = budget * (1 - FINAL_CHOICE)

    def measure(members: Indices, cases: Indices) -> Floats:
        nonlocal left
        left -= len(members) * len(cases)
        return host.evaluate(members, cases)

    while True:
        cases = np.array(session.cases(len(sizes)))
        if (left := left - BREEDING * host.n_members) < len(cases) * host.n_members:
            break
        values = measure(everyone, cases)
        session.tell(len(sizes), values, measure)
        sizes.append(len(cases))
        member = host.candidate(values)
        if member is not None and not measure(np.array([member]), np.arange(host.n_cases)).any():
            return Outcome(host.loss(member), True, float(np.mean(sizes)))
        host.breed(values)

    reading = {name: value for name, value in host.settings.items() if name != "selection"}
    shape = {"n_members": host.n_members, "n_cases": host.n_cases}
    race = roids.best(
        host.evaluate, budget=int(budget * FINAL_CHOICE), seed=seed, **shape, **reading
    )
    return Outcome(host.loss(race.best), False, float(np.mean(sizes)))
