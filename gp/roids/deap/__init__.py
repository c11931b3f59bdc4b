"""ROIDS with DEAP: `evaluate` for a loop of your own, and a drop-in for `eaSimple`.

Both take a session, `roids.Session` or the SDK's, and call these functions of the toolbox:

- `evaluate(individual, cases)` returns one error for each of `cases`, which are indices from 0.
- `aggregate(individual, errors)`, if registered, turns those errors into fitness values.
- `validate(individual)`, if registered, returns the fitness values that rank the hall of fame.
"""

from roids.deap.algorithms import eaSimple
from roids.deap.evaluation import evaluate

__all__ = ["eaSimple", "evaluate"]
