"""The hosts of the arena, each in the conditions under which it is run."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from benchmarks.arena.hosts import (
    Host,
    classifier,
    libraries,
    programs,
    prompts,
    solver,
    synthesis,
    tables,
    tuning,
)
from benchmarks.arena.hosts.regression import Regression


class Condition(NamedTuple):
    kind: str
    name: str
    host: Callable[..., Host]  # From a problem and a seed.
    development: Collection[str]
    held_out: Collection[str]
    n_seeds: int


def _of(
    kind: str, host: Any, problems: Any, n_seeds: int, variants: Mapping[str, Mapping[str, Any]]
) -> list[Condition]:
    rest = problems.DEVELOPMENT, problems.HELD_OUT, n_seeds
    return [Condition(kind, name, partial(host, **own), *rest) for name, own in variants.items()]


_FORMS = {form: {"form": form} for form in libraries.FORMS}
_OUTLIERS = {"clean": {"outliers": 0.0}, "5% outliers": {"outliers": 0.05}}
_SQUARES = {"5% outliers, told as squares": {"outliers": 0.05, "transform": "none"}}
_LABELS = {
    "clean": {"flipped": 0.0, "share_of_yes": 0.5},
    "15% wrong labels": {"flipped": 0.15, "share_of_yes": 0.5},
    "a class of 5%": {"flipped": 0.0, "share_of_yes": 0.05},
}
_LIMITS = {"no limit": {"time_limit": np.inf}, "timeouts": {"time_limit": 300.0}}
_SCORES = {"passes": {"is_pass_fail": True}, "marks": {"is_pass_fail": False}}
_TOURNAMENTS, _LEXICASE = (partial(Regression, selection=s) for s in ("tournament", "lexicase"))

LIBRARIES = ("pycma", "pymoo", "pyribs")
CONDITIONS = [
    *_of("pycma", libraries.Pycma, libraries, 4, _FORMS),
    *_of("pymoo", libraries.Pymoo, libraries, 4, _FORMS),
    *_of("pyribs", libraries.Pyribs, libraries, 4, _FORMS),
    *_of("pycma tunes CaDiCaL", solver.Solver, solver, 16, {"its own work": {}}),
    *_of("tree GP, tournaments", _TOURNAMENTS, tables, 8, _OUTLIERS | _SQUARES),
    *_of("tree GP, ε-lexicase", _LEXICASE, tables, 12, _OUTLIERS),
    *_of("linear GP, lexicase", programs.Programs, programs, 24, {"errors": {}}),
    *_of("stack programs, lexicase", synthesis.Synthesis, synthesis, 24, {"passes": {}}),
    *_of("a model GA for classifiers", classifier.Classifier, classifier, 16, _LABELS),
    *_of("a model of run times", tuning.Tuning, tuning, 16, _LIMITS),
    *_of("a model of prompts", prompts.Prompts, prompts, 16, _SCORES),
]
