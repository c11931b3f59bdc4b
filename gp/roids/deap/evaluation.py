"""One generation's evaluation: the refresh if it is due, the subset, and the hall of fame."""

import copy
import inspect
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.deap.resized import declared_class, resize
from roids.deap.scoring import Scorer, set_fitness
from roids.deap.sessions import AnySession
from roids.errors import InvalidInputError

_UNTOLD = ("roids", "ids", "rds")


def evaluate(
    population: Sequence[Any],
    toolbox: Any,
    session: AnySession,
    generation: int,
    halloffame: Any = None,
) -> list[int]:
    """Give every individual its fitness on this generation's subset, and return the subset.

    A fitness from an earlier subset is replaced, valid or not. The population may have any size.
    Now and then the session has a few individuals evaluated on more cases.
    Indices count from 0, whatever the session's `index_base`.

    A fitness with one weight is what the session's `tell` gives: an estimate of the mean error over
    all cases. In the paper's loop, which tells nothing, it is the subset's mean. A fitness with a
    weight per case of the subset is the errors themselves. All come after the session's
    `transform`, and a failure is worst.

    Args:
        population: This generation's individuals.
        toolbox: Has `evaluate(individual, cases)`, and perhaps `aggregate` and `validate`.
        session: Chooses the cases: a `roids.Session`, or one from the SDK's blocking client.
        generation: Its number, counted from the session's `first_generation`.
        halloffame: Updated so that only like is compared with like: by `toolbox.validate` if it
            is registered, and otherwise by scoring its members on this subset too.
    """
    _check(session)
    settings = session.settings
    scorer = Scorer(toolbox, settings)
    scorer.check_weights(population[0])

    base = settings.index_base

    def laid_out(rows: list[NDArray[np.float64]]) -> NDArray[np.float64]:
        return np.array(rows).T if settings.layout == "cases_by_individuals" else np.array(rows)

    def measure(members: Iterable[int], cases: Iterable[int]) -> NDArray[np.float64]:
        chosen = [population[member - base] for member in members]
        return laid_out(scorer.errors(chosen, [int(case) - base for case in cases]))

    # The paper's loop serves where it can: it fetches many generations at once, and tells nothing.
    is_told = settings.method not in _UNTOLD or not 0 < (session.population_size or 0) <= len(
        population
    )
    errors_of = None if is_told else partial(measure, cases=range(base, session.n_cases + base))
    cases = [case - base for case in session.cases(generation, errors_of)]
    for individual in population:
        del individual.fitness.values
    is_validated = halloffame is not None and hasattr(toolbox, "validate")
    famous = [] if halloffame is None or is_validated else list(halloffame)
    errors = scorer.score([*population, *famous], cases)
    if is_told:
        rows, others = errors[: len(population)], errors[len(population) :]
        fitness = [*session.tell(generation, laid_out(rows), measure)]
        if others:
            fitness += [*session.tell(generation, laid_out(others), None, part="hall of fame")]
        scorer.adopt([*population, *famous], fitness)
    if is_validated:
        _admit_validated(halloffame, population, toolbox)
    elif halloffame is not None:
        halloffame.clear()
        halloffame.update([*famous, *population])
    return cases


def _admit_validated(halloffame: Any, population: Sequence[Any], toolbox: Any) -> None:
    # An empty hall of the same kind picks this generation's contenders, and copies them.
    shortlist = copy.deepcopy(halloffame)
    shortlist.clear()
    shortlist.update(population)
    contenders = list(shortlist)
    for contender, values in zip(
        contenders, toolbox.map(toolbox.validate, contenders), strict=True
    ):
        if declared_class(contender.fitness) is not type(contender.fitness):
            resize(contender.fitness, np.size(values))
        set_fitness(contender, values, "validate")
    halloffame.update(contenders)


def _check(session: AnySession) -> None:
    if inspect.iscoroutinefunction(session.cases):
        raise InvalidInputError(
            "invalid_request",
            "session is asynchronous, and DEAP's loops are not. Create it with Client, or use "
            "roids.Session.",
        )
