"""A model held against its table: beside a linear baseline, row by row."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.split import Dataset, frozen_generator
from roids.expression.model import Model
from roids.search.history import finite_or_none
from roids.search.suspects import list_suspects

_MOST_POINTS = 3000


@dataclass(frozen=True)
class Misses:
    """None where it is not finite. The median is there because a few outliers rule the MSE."""

    mse: float | None
    median: float | None


@dataclass(frozen=True)
class PartErrors:
    part: str
    n_rows: int
    model: Misses
    linear: Misses


@dataclass(frozen=True)
class Point:
    """`row` is the file's own number, or else a position from 0. Only a suspect has a `score`."""

    row: int
    actual: float
    predicted: float | None
    is_test: bool
    score: float | None


@dataclass(frozen=True)
class Assessment:
    """`suspects` has the worst first. `others` is a sample, where the table is large."""

    errors: list[PartErrors]
    suspects: list[Point]
    n_suspects: int
    others: list[Point]


def assess(model: Model, data: Dataset) -> Assessment:
    table = data.table
    predicted = model.of_inputs(table.X)
    misses, linear = np.abs(predicted - table.y), np.abs(_linear_predictions(data) - table.y)
    parts = {"training": data.train, "validation": data.validation, "test": data.test}
    errors = [
        PartErrors(name, len(rows), _summed_up(misses[rows]), _summed_up(linear[rows]))
        for name, rows in parts.items()
        if len(rows)
    ]
    is_test = np.zeros(len(table.y), bool)
    is_test[data.test] = True

    def point(row: int, score: float | None = None) -> Point:
        number = row if table.file_rows is None else int(table.file_rows[row])
        values = float(table.y[row]), finite_or_none(predicted[row])
        return Point(number, *values, bool(is_test[row]), score)

    listed, n_suspects = list_suspects(misses, table)
    sample = frozen_generator("points", 0).permutation(len(table.y))[:_MOST_POINTS]
    others = np.setdiff1d(sample, [suspect.row for suspect in listed]).tolist()
    suspects = [point(suspect.row, suspect.score) for suspect in listed]
    return Assessment(errors, suspects, n_suspects, [point(row) for row in others])


def figure(value: float | None) -> str:
    return "not finite" if value is None else f"{value:.5g}"


def _linear_predictions(data: Dataset) -> NDArray[np.float64]:
    """Least squares on the rows that the search saw, in units that can't overflow."""
    seen = np.concatenate([data.train, data.validation])
    X, y = data.table.X, data.table.y
    units = np.abs(X).max(axis=0)
    X = X / np.where(units > 0, units, 1)
    X -= X[seen].mean(axis=0)
    mean = y[seen].mean()
    predictions: NDArray[np.float64] = mean + X @ np.linalg.lstsq(X[seen], y[seen] - mean)[0]
    return predictions


def _summed_up(misses: NDArray[np.float64]) -> Misses:
    with np.errstate(over="ignore"):
        return Misses(finite_or_none((misses**2).mean()), finite_or_none(float(np.median(misses))))
