"""Numbers that only name a category, such as diets 1 to 4."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from roids.data.encoding import Floats
from roids.data.files.messages import FileWarning, quoted
from roids.data.table import Table

_LEVELS = range(3, 9)
_LEAST_ROWS_A_LEVEL, _MOST_ROWS, _MOST_COLUMNS = 5, 5000, 50
_LEAST_GAIN = 5.0  # In χ², for each constant that categories need and a slope does not.
_LEAST_UNEXPLAINED = 0.1  # In a more precise table, the search finds out what the numbers do.


def with_codes_as_categories(
    table: Table, declared: Collection[str]
) -> tuple[Table, list[FileWarning]]:
    """Whole numbers from 0 or 1 up are codes if their effects follow neither order nor line."""
    rows = slice(None, None, 1 + len(table.y) // _MOST_ROWS)
    X, columns, warnings = table.X, list(table.columns), []
    for at, column in enumerate(columns if 1 < len(columns) <= _MOST_COLUMNS else ()):
        if not column.is_plain or column.name in declared or column.unit:
            continue
        if not (levels := _levels(X[rows, at])) or levels != _levels(X[:, at]):
            continue
        others = np.nan_to_num(np.delete(X[rows], at, axis=1))
        if _have_no_order(X[rows, at], levels, others, table.y[rows]):
            X = X.copy()
            X[:, at] -= levels[0]
            columns[at] = replace(column, kind="category", labels=tuple(map(str, levels)))
            detail = (
                f"Column {quoted(column.name)} was read as a category, since its codes "
                f"{levels[0]} to {levels[-1]} act in no order. If it is a quantity, set its kind "
                "to number."
            )
            warnings.append(FileWarning("values_converted", detail))
    return replace(table, X=X, columns=tuple(columns)), warnings


def _levels(values: Floats) -> list[int]:
    found, counts = np.unique(values, return_counts=True)
    codes = [*range(int(found[0] == 1), int(found[0] == 1) + len(found))]
    are_codes = len(found) in _LEVELS and counts.min() >= _LEAST_ROWS_A_LEVEL
    return codes if are_codes and found.tolist() == codes else []


@np.errstate(all="ignore")
def _have_no_order(values: Floats, levels: list[int], others: Floats, y: Floats) -> bool:
    others = others / np.abs(others).max(axis=0, initial=1e-300)
    y = y / np.abs(y).max(initial=1e-300)

    def fitted(own: Floats) -> tuple[Floats, float]:
        design = np.column_stack([own, others])
        weights = np.linalg.lstsq(design, y)[0]
        return weights[: own.shape[1]], np.mean((y - design @ weights) ** 2)

    effects, unexplained = fitted((values[:, None] == levels).astype(float))
    _, by_a_line = fitted(np.column_stack([np.ones(len(y)), values]))
    degrees, steps = len(y) - len(levels) - others.shape[1], np.diff(effects)
    return bool(
        steps.min() < 0 < steps.max()
        and unexplained > _LEAST_UNEXPLAINED * y.var()
        and degrees * (by_a_line / unexplained - 1) > _LEAST_GAIN * (len(levels) - 2)
    )
