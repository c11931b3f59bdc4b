"""DEAP's simple evolutionary algorithm, on down-sampled cases."""

from typing import Any

from deap import algorithms, tools

from roids.deap.evaluation import evaluate
from roids.deap.sessions import AnySession


def eaSimple(
    population: list[Any],
    toolbox: Any,
    cxpb: float,
    mutpb: float,
    ngen: int,
    stats: Any = None,
    halloffame: Any = None,
    verbose: bool = __debug__,
    *,
    session: AnySession,
) -> tuple[list[Any], Any]:
    """`deap.algorithms.eaSimple` with `roids.deap.evaluate` as its evaluation step.

    Args:
        population: The first generation. The list is changed in place.
        toolbox: Has `select`, `mate`, `mutate` and `evaluate(individual, cases)`.
        cxpb: The probability that a pair of offspring is mated.
        mutpb: The probability that an offspring is mutated.
        ngen: How many generations follow the first.
        stats: A `deap.tools.Statistics`, compiled on each generation's subset.
        halloffame: A `deap.tools.HallOfFame`, updated as by `roids.deap.evaluate`.
        verbose: Whether to print each generation's row of the logbook.
        session: Chooses the cases. It is rewound first, since another population's errors say
            nothing about this one.

    Returns:
        The final population and the logbook.
    """
    session.rewind(session.first_generation)
    logbook = tools.Logbook()
    logbook.header = ["gen", "nevals", *(stats.fields if stats else ())]
    for generation in range(ngen + 1):
        if generation:
            selected = toolbox.select(population, len(population))
            population[:] = algorithms.varAnd(selected, toolbox, cxpb, mutpb)
        evaluate(population, toolbox, session, session.first_generation + generation, halloffame)
        figures = stats.compile(population) if stats else {}
        logbook.record(gen=generation, nevals=len(population), **figures)
        if verbose:
            print(logbook.stream)
    return population, logbook
