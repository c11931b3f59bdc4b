"""`roids.race`, which is one step, and `roids.best`, which is the loop around it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Never

import numpy as np

from roids.errors import InvalidInputError
from roids.racing.cells import Floats, Mask
from roids.racing.settings import RaceSettings
from roids.racing.step import Race, step
from roids.sampling.order import Indices
from roids.sampling.settings import (
    Count,
    Direction,
    Layout,
    Settings,
    Transform,
    arguments_for,
    draw_seed,
)
from roids.sampling.values.gaps import gaps_of
from roids.sampling.values.matrix import as_matrix


class _Shape(Settings):
    n_members: Count
    n_cases: Count


def race(
    known: Any,
    *,
    budget: int | None = None,
    confidence: float | None = None,
    tolerance: float = 0.0,
    lowest: float | None = None,
    highest: float | None = None,
    transform: Transform = "none",
    direction: Direction = "minimize",
    failure_threshold: float | None = None,
    layout: Layout = "individuals_by_cases",
    index_base: int = 0,
    seed: int | str = 0,
    **unknown: Never,
) -> Race:
    """Say what to evaluate next in order to find the member with the best mean over all cases.

    A race has no state but `known`. Fill in the cells of the result's `measure` and call again
    with the same settings, until `measure` is None.

    Args:
        known: A row for each member and a value for each case, masked where it was not evaluated.
            None and NaN mark a failure, which is the worst value that there is.
        budget: The race ends when this many cells are known.
        confidence: The race ends when the leader is the best with this probability: 0.95, unless
            there is a `budget`.
        tolerance: A member whose mean is within this of the best is as good.
        lowest: No value is lower, after `transform`. For errors it is 0.
        highest: No value is higher. Bounds let a race reach its `confidence` sooner. Scores that
            are all 0 or 1 are taken for passes and failures, and need none.
        transform: Turns signed residuals into errors.
        direction: "maximize" if the values are scores.
        failure_threshold: A value this bad or worse is a failure, such as your penalty.
        layout: "cases_by_individuals" if `known` has a row for each case.
        index_base: 1 numbers cases and members from 1.
        seed: Fixes the order of the cases.

    Raises:
        InvalidInputError: `known` or a setting is wrong. The message names the cause.
    """
    settings = RaceSettings.parse(arguments_for(RaceSettings, locals()) | unknown)
    return step(*by_member(known, settings), settings)


def best(
    measure: Callable[[Indices, Indices], Any],
    n_members: int | None = None,
    n_cases: int | None = None,
    *,
    known: Any = None,
    **settings: Any,
) -> Race:
    """Run a race to its end. No cell is asked for twice.

    Args:
        measure: Called with an array of members and an array of cases. It gives their values, a
            row for each member.
        n_members: How many members there are. `known` can say so instead.
        n_cases: How many cases there are.
        known: The cells that are known already, as for `race`. It is not changed.
        **settings: As for `race`. Here `budget` counts only the cells that are asked for, and a
            `seed` is drawn if there is none.

    Raises:
        InvalidInputError: A setting or what `measure` gave is wrong. The message names the cause.
    """
    drawn = {"seed": draw_seed()} if settings.get("seed") is None else {}
    checked = RaceSettings.parse(settings | drawn)
    matrix, is_known = _start(known, n_members, n_cases, checked)
    n_known = int(is_known.sum())
    if checked.budget is not None:
        checked = checked.model_copy(update={"budget": checked.budget + n_known})
    while (result := step(matrix, is_known, checked)).measure:
        members, cases = (each - checked.index_base for each in result.measure)
        shape, block = (len(members), len(cases)), np.ix_(members, cases)
        values, has_value = by_member(measure(*result.measure), checked, shape, "measure")
        # A cell that was asked for and has no value failed. It is not asked for again.
        matrix[block], is_known[block] = np.where(has_value, values, np.nan), True
    return replace(result, evaluations=result.evaluations - n_known)


def by_member(
    values: Any, settings: RaceSettings, shape: tuple[int, int] | None = None, name: str = "known"
) -> tuple[Floats, Mask]:
    """`values` and which of them are known, as (members, cases), checked against `shape`."""
    if isinstance(values, np.ma.MaskedArray):  # Marking its gaps would take half of a step's time.
        sent, is_known = as_matrix(values.data), ~np.ma.getmaskarray(values)
    else:
        is_known = ~gaps_of(sent := as_matrix(values))
    transposed = settings.layout == "cases_by_individuals"
    matrix, is_known = (sent.T, is_known.T) if transposed else (sent, is_known)
    if shape and matrix.shape != shape:
        raise InvalidInputError(
            "shape_mismatch",
            f"{name} gave {sent.shape[0]} rows of {sent.shape[1]} values, for {shape[0]} members "
            f"and {shape[1]} cases. Give one row per {'case' if transposed else 'member'}, or "
            "change layout.",
        )
    return np.ascontiguousarray(matrix), np.ascontiguousarray(is_known)


def _start(known: Any, n_members: Any, n_cases: Any, settings: RaceSettings) -> tuple[Floats, Mask]:
    given = {"n_members": n_members, "n_cases": n_cases}
    if known is None:
        shape = _Shape.parse(given)
        matrix = np.zeros((shape.n_members, shape.n_cases))
        return matrix, np.zeros(matrix.shape, np.bool_)
    rows, columns = by_member(known, settings)[0].shape
    stated = {name: value for name, value in given.items() if value is not None}
    shape = _Shape.parse({"n_members": rows, "n_cases": columns} | stated)
    matrix, is_known = by_member(known, settings, (shape.n_members, shape.n_cases))
    return matrix.copy(), is_known
