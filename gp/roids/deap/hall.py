"""A hall of fame filled by races over all cases."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from roids.deap.resized import resize
from roids.deap.scoring import Scorer, set_fitness
from roids.deap.sessions import AnySession
from roids.errors import InvalidInputError
from roids.sampling.order import Indices
from roids.sampling.racing.calls import best, race


def race_for_hall(
    population: Sequence[Any], toolbox: Any, session: AnySession, halloffame: Any, **settings: Any
) -> int:
    """Fill the hall of fame with those whose mean over the trusted cases is best, by races.

    Call it after the last generation. The hall's members race too, and individuals that the hall
    finds `similar` race once. The hall gets copies, whose fitness is their estimated mean.

    Args:
        population: The contenders. They are not changed.
        toolbox: Has `evaluate(individual, cases)`, and no `aggregate`.
        session: Gives its settings, and the wrong cases, which don't count.
        halloffame: A `deap.tools.HallOfFame`. Each of its places takes one race.
        **settings: As for `roids.best`. The races share a `budget`, and reuse each other's cells.

    Returns:
        How many evaluations of an individual on a case were made.
    """
    if hasattr(toolbox, "aggregate") or halloffame.maxsize is None:
        raise InvalidInputError(
            "invalid_request",
            "A race ranks by the mean error alone. For toolbox.aggregate or a ParetoFront, "
            "register validate(individual) instead.",
        )
    members: list[Any] = []
    for each in (*halloffame, *population):
        if not any(halloffame.similar(each, other) for other in members):
            members.append(each)
    if not members or not halloffame.maxsize:
        return 0
    scorer = Scorer(toolbox, session.settings)
    scorer.check_weights(members[0])
    shared = ("transform", "direction", "failure_threshold", "seed")
    settings = {name: getattr(session.settings, name) for name in shared} | settings
    wrong = [case - session.settings.index_base for case in session.findings().wrong]
    settings.setdefault("excluded", wrong)
    budget = settings.pop("budget", None)
    known = np.ma.MaskedArray(np.zeros((len(members), session.n_cases)), mask=True)
    running, winners, spent = list(range(len(members))), list[int](), 0.0

    def measure(rows: Indices, cases: Indices) -> Any:
        chosen = [running[row] for row in rows]
        errors = scorer.errors([members[each] for each in chosen], cases.tolist())
        known[np.ix_(chosen, cases)] = errors
        return errors

    for places in range(min(halloffame.maxsize, len(members)), 0, -1):
        share = None
        if budget is not None:  # The first race is the largest, and gives everyone a case.
            left = max(budget - spent, 0)
            share = left if places == 1 else max(left / 2, 0 if winners else min(left, len(known)))
        result = best(measure, known=known[running], budget=share, **settings)
        winners.append(running.pop(result.best))
        spent += result.cost
    halloffame.clear()
    for winner, mean in zip(winners, race(known[winners], **settings).estimates, strict=True):
        entry = copy.deepcopy(members[winner])
        if len(entry.fitness.weights) > 1:
            resize(entry.fitness, 1)
        set_fitness(entry, [mean], "evaluate")
        halloffame.insert(entry)
    return int(known.count())
