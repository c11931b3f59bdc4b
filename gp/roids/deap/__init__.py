"""ROIDS with DEAP: `evaluate` for your own loop, a drop-in for `eaSimple`, and a final race.

All take a session, `roids.Session` or the SDK's, and call these functions of the toolbox:

- `evaluate(individual, cases)` returns one error for each of `cases`, which are indices from 0.
- `aggregate(individual, errors)`, if registered, turns those errors into fitness values.
- `validate(individual)`, if registered, returns the fitness values that rank the hall of fame.
"""

from roids.deap.algorithms import eaSimple
from roids.deap.evaluation import evaluate
from roids.deap.hall import race_for_hall

__all__ = ["eaSimple", "evaluate", "race_for_hall"]
