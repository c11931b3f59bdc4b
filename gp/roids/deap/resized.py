"""A fitness with as many weights as this generation's subset has cases.

DEAP keeps the weights in the class, and a copy takes nothing else of the original but its values.
So each number of weights has a subclass.
"""

import functools
from typing import Any


def declared_class(fitness: Any) -> Any:
    """The user's own."""
    return getattr(fitness, "declared_class", type(fitness))


def resize(fitness: Any, n_weights: int) -> None:
    fitness.__class__ = _subclass(declared_class(fitness), n_weights)


@functools.cache
def _subclass(declared: Any, n_weights: int) -> Any:
    def reduce(fitness: Any) -> tuple[Any, ...]:
        return _unpickled, (declared, n_weights), vars(fitness)

    own = {"weights": declared.weights[:1] * n_weights, "declared_class": declared}
    # Past the metaclass of `deap.creator`, which would register the subclass under its name.
    return type.__new__(
        type(declared), declared.__name__, (declared,), own | {"__reduce__": reduce}
    )


def _unpickled(declared: Any, n_weights: int) -> Any:
    return _subclass(declared, n_weights)()
