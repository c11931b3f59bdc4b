"""How much each row tells: by its weight, by its target's known σ, or by its number of trials."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from roids.data.headers import as_numbers
from roids.errors import InvalidInputError

Weighting = Literal["weights", "sigma", "trials"]
Floats = NDArray[np.float64]
Place = Callable[[NDArray[np.bool_]], str]  # Says where the first of some rows is.

WANTED = {
    "weights": "a weight of 0 or more",
    "sigma": "a standard deviation over 0",
    "trials": "a whole number of trials",
}


def only_one(**given: Any) -> tuple[Weighting, Any]:
    """Of `weights`, `sigma` and `trials`: the one that is not None, if any is."""
    found: list[Any] = [pair for pair in given.items() if pair[1] is not None]
    if len(found) > 1:
        raise InvalidInputError(
            "invalid_weights",
            f"Both {found[0][0]} and {found[1][0]} say how much a row counts. Give one of them.",
        )
    return found[0] if found else ("weights", None)


@np.errstate(all="ignore")
def as_weights(values: Floats, kind: Weighting, place: Place) -> Floats:
    """A gap stays one. Raises InvalidInputError."""
    weights = values**-2.0 if kind == "sigma" else values
    is_bad = (values < 0) | np.isinf(weights) | ((kind == "trials") & (values % 1 > 0))
    if is_bad.any():
        raise InvalidInputError(
            "invalid_weights",
            f"{place(is_bad)} is {values[is_bad][0]:g}. Give each row {WANTED[kind]}.",
        )
    return weights


def given_weights(given: Any, kind: Weighting, n_rows: int, name: str) -> Floats:
    values = as_numbers(given)
    if values is None or values.shape != (n_rows,):
        raise InvalidInputError(
            "invalid_weights", f"{name} must have {WANTED[kind]} for each of the {n_rows} rows."
        )
    return as_weights(
        np.asarray(values, np.float64), kind, lambda bad: f"{name} row {bad.argmax()}"
    )


@np.errstate(all="ignore")
def shares(y: Floats, trials: Floats, place: Place) -> Floats:
    """From counts of successes. Targets under 1 that are no whole numbers are shares already."""
    are_shares = (y % 1 > 0).any() and not (y > 1).any()
    is_bad = (y < 0) | (False if are_shares else (y > trials) | (y % 1 > 0))
    if is_bad.any():
        raise InvalidInputError(
            "invalid_target",
            f"{place(is_bad)} has {y[is_bad][0]:g} successes out of {trials[is_bad][0]:g}. Give a "
            "whole number from 0 to the trials, or give all targets as shares from 0 to 1.",
        )
    return y if are_shares else y / np.maximum(trials, 1)
