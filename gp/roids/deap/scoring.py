"""From a toolbox's `evaluate` to errors on each case, and from those to a DEAP fitness."""

import inspect
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.deap.resized import declared_class, resize
from roids.errors import InvalidInputError

_WORST_OF_SEVERAL = 1e300
_FORM = (
    "Register a function evaluate(individual, cases) that returns one error for each index in "
    "cases, and not their mean."
)


class Scorer:
    """Checks the toolbox once, and evaluates through its `map`."""

    def __init__(self, toolbox: Any, settings: Any) -> None:
        self._map = toolbox.map
        self._evaluate = _checked_evaluate(toolbox)
        self._aggregate = getattr(toolbox, "aggregate", None)
        self._settings = settings
        self._has_changing_size = not (settings.size or settings.rate)

    def errors(self, individuals: Sequence[Any], cases: list[int]) -> list[NDArray[np.float64]]:
        """Each individual's errors on `cases`, with NaN for None."""
        results = self._map(partial(_on_cases, self._evaluate, cases), individuals)
        return [_checked_errors(result, len(cases)) for result in results]

    def score(self, individuals: Sequence[Any], cases: list[int]) -> list[NDArray[np.float64]]:
        """Replace each individual's fitness by that on `cases`. Gives their errors."""
        rows = self.errors(individuals, cases)
        for individual, errors in zip(individuals, rows, strict=True):
            aggregate = self._aggregate or self._fitness
            set_fitness(individual, aggregate(individual, self._transformed(errors)), "aggregate")
        return rows

    def adopt(self, individuals: Sequence[Any], fitness: Sequence[float]) -> None:
        """Put the session's `fitness` in place of each plain mean."""
        if not self._aggregate and len(declared_class(individuals[0].fitness).weights) == 1:
            for individual, value in zip(individuals, fitness, strict=True):
                set_fitness(individual, [value], "evaluate")

    def check_weights(self, individual: Any) -> None:
        """Refuse a fitness whose best is the sampler's worst."""
        weights, direction = individual.fitness.weights, self._settings.direction
        maximize = direction == "maximize"
        if not self._aggregate and any((weight > 0) != maximize for weight in weights):
            raise InvalidInputError(
                "direction_mismatch",
                f'The session\'s direction is "{direction}", but the fitness has a '
                f"{'negative' if maximize else 'positive'} weight. Errors need negative weights; "
                'scores need positive ones and a session with direction="maximize". For mixed '
                "objectives, register aggregate(individual, errors).",
            )

    @np.errstate(over="ignore")
    def _transformed(self, errors: NDArray[np.float64]) -> NDArray[np.float64]:
        if self._settings.transform == "none":
            return errors
        return np.abs(errors) if self._settings.transform == "absolute" else errors * errors

    @np.errstate(over="ignore")
    def _fitness(self, individual: Any, errors: NDArray[np.float64]) -> list[float]:
        if len(declared_class(individual.fitness).weights) > 1 and self._has_changing_size:
            resize(individual.fitness, len(errors))
        n_weights = len(individual.fitness.weights)
        if n_weights not in (1, len(errors)):
            raise InvalidInputError(
                "weights_mismatch",
                f"The fitness has {n_weights} weights, and a subset has {len(errors)} cases. Give "
                "it one weight (for the mean error) or one per case (for lexicase selection), or "
                "register aggregate(individual, errors) to return its values.",
            )
        errors = np.where(np.isfinite(errors), errors, np.nan)
        values: list[float] = [float(errors.mean())] if n_weights == 1 else errors.tolist()
        return values


def set_fitness(individual: Any, values: Any, source: str) -> None:
    """NaN becomes the worst value, because DEAP's comparisons would let it win."""
    weights = individual.fitness.weights
    if np.shape(values) != (len(weights),):
        raise InvalidInputError(
            "weights_mismatch",
            f"toolbox.{source} must return a tuple with one value for each of the fitness's "
            f"{len(weights)} weights, but its result has the shape {np.shape(values)}.",
        )
    # ε-lexicase subtracts values, and has nobody left to select once that gives NaN.
    worst = math.inf if len(weights) == 1 else _WORST_OF_SEVERAL
    individual.fitness.values = tuple(
        math.copysign(worst, -weight)
        if math.isnan(value)
        else max(-worst, min(float(value), worst))
        for value, weight in zip(values, weights, strict=True)
    )


def _on_cases(evaluate: Callable[..., Any], cases: list[int], individual: Any) -> Any:
    """At the top of the module, so that a `map` over processes can pickle it."""
    return evaluate(individual, cases)


def _checked_evaluate(toolbox: Any) -> Callable[..., Any]:
    evaluate: Callable[..., Any] | None = getattr(toolbox, "evaluate", None)
    if evaluate is None:
        raise _wrong_form("is not registered")
    try:
        inspect.signature(evaluate, follow_wrapped=False).bind("individual", "cases")
    except TypeError as error:
        raise _wrong_form(f"can't be called with an individual and cases ({error})") from None
    except ValueError:
        pass  # A compiled function may have no signature to read.
    return evaluate


def _checked_errors(result: Any, n_cases: int) -> NDArray[np.float64]:
    try:
        errors = np.array(result, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        kind = type(result).__name__
        raise _wrong_form(f"returned a {kind} that can't be read as floats") from error
    if errors.shape != (n_cases,):
        raise _wrong_form(f"returned the shape {errors.shape} for {n_cases} cases")
    return errors


def _wrong_form(fault: str) -> InvalidInputError:
    return InvalidInputError("invalid_evaluate", f"toolbox.evaluate {fault}. {_FORM}")
