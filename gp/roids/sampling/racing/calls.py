"""`roids.race`, which is one step, and `roids.best`, which is the loop around it."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Literal, Never

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.order import Indices
from roids.sampling.racing.known import Known, are_booleans, by_member, check_shape
from roids.sampling.racing.settings import RaceSettings, Rules
from roids.sampling.racing.step import Race, step
from roids.sampling.settings import Direction, Layout, Transform, arguments_for, draw_seed


def race(
    known: Any = None,
    *,
    members: Any = None,
    cases: Any = None,
    values: Any = None,
    n_members: int | None = None,
    n_cases: int | None = None,
    budget: float | None = None,
    costs: Iterable[float] | Literal["values"] | None = None,
    excluded: Iterable[int] | None = None,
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

    A race has no state but the known cells. Fill in the cells of the result's `measure` and call
    again with the same settings, until `measure` is None.

    Args:
        known: A row for each member and a value for each case, masked where it was not evaluated.
            None and NaN mark a failure. It counts as `highest`, or as `lowest` if you maximize.
            Without that bound it is worse than any value seen.
        members: In place of `known`, the member of each known cell. Time and memory then follow
            the number of those cells.
        cases: The case of each known cell.
        values: The value of each known cell.
        n_members: How many members there are. `known` can say so instead.
        n_cases: How many cases there are.
        budget: The race ends when this many cells are known, or when they have cost this much.
        costs: What evaluating each case costs, or "values" if a value is itself the cost, as with
            run times. The last evaluations may then pass the `budget` by a few percent.
        excluded: Cases that don't count.
        confidence: The race ends when the leader is the best with this probability: 0.95, unless
            there is a `budget`.
        tolerance: A member whose mean is within this of the best is as good.
        lowest: No value is lower, after `transform`. For errors it is 0.
        highest: No value is higher. Bounds let a race reach its `confidence` sooner. Booleans
            need none.
        transform: "squared" or "absolute", if the values are signed residuals.
        direction: "maximize" if the values are scores.
        failure_threshold: A value this bad or worse is a failure, such as your penalty.
        layout: "cases_by_individuals" if `known` has a row for each case.
        index_base: 1 numbers cases and members from 1.
        seed: Fixes the order of the cases.

    Raises:
        InvalidInputError: `known` or a setting is wrong. The message names the cause.
    """
    settings = RaceSettings.parse(arguments_for(RaceSettings, locals()) | unknown)
    lists = {"members": members, "cases": cases, "values": values}
    if any(each is not None for each in lists.values()):
        if known is not None:
            raise InvalidInputError("invalid_request", "Give known or the three lists, not both.")
        known = lists
    cells = Known.of(known, {"n_members": n_members, "n_cases": n_cases}, settings)
    return step(cells, Rules.of(settings, cells.n_cases, costs, excluded))


def best(
    measure: Callable[[Indices, Indices], Any],
    n_members: int | None = None,
    n_cases: int | None = None,
    *,
    known: Any = None,
    **settings: Any,
) -> Race:
    """Run a race to its end. No cell is asked for twice.

    If `measure` raises, the exception gets the attribute `known`. Pass that as `known`, with the
    same `seed`, to go on from the cells that were paid for.

    Args:
        measure: Called with an array of members and an array of cases. It gives their values, a
            row for each member.
        n_members: How many members there are. `known` can say so instead.
        n_cases: How many cases there are.
        known: The cells that are known already, as a matrix for `race` or as a dictionary of its
            three lists. It is not changed.
        **settings: As for `race`. Here `budget` counts only the cells that are asked for, and a
            `seed` is drawn if there is none.

    Raises:
        InvalidInputError: A setting or what `measure` gave is wrong. The message names the cause.
    """
    drawn = {"seed": draw_seed()} if settings.get("seed") is None else {}
    lists = settings.pop("costs", None), settings.pop("excluded", None)
    checked = RaceSettings.parse(settings | drawn)
    cells = Known.of(known, {"n_members": n_members, "n_cases": n_cases}, checked)
    rules = Rules.of(checked, cells.n_cases, *lists)
    n_free, free = rules.paid(cells)
    if checked.budget is not None:
        rules = rules._replace(
            settings=checked.model_copy(update={"budget": checked.budget + free})
        )
    # What `measure` gives shows the values' type, since known cells are mostly kept as floats.
    is_boolean = bool(np.isin(cells.values[~np.isnan(cells.values)], (0, 1)).all())
    while (result := step(cells, rules)).measure:
        members, cases = (each - checked.index_base for each in result.measure)
        try:
            values, has_value = by_member(sent := measure(*result.measure), checked)
            check_shape(values, (len(members), len(cases)), checked, "measure")
        except BaseException as error:
            vars(error)["known"] = cells.as_lists(checked.index_base)
            error.add_note(
                f"To go on from the race's {len(cells.values)} cells, pass this exception's "
                f"`known` as known, and seed={checked.seed!r}."
            )
            raise
        is_boolean = is_boolean and are_booleans(sent)
        # A cell that was asked for and has no value failed. It is not asked for again.
        cells = cells.with_block(members, cases, np.where(has_value, values, np.nan), is_boolean)
    for warning in result.warnings:
        if warning.code == "no_usable_errors":
            warnings.warn(warning.detail, stacklevel=2)
    return replace(result, evaluations=result.evaluations - n_free, cost=result.cost - free)
