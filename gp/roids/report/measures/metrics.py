"""How far a formula and the baseline are off, on one part of the rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset
from roids.data.table import Indices, Table
from roids.expression.uncertainty import t_quantile
from roids.search.history import finite_or_none

_LEAST_ROWS_FOR_OUTLIERS = 8


@dataclass(frozen=True)
class Metrics:
    """None where it is not finite, or has no meaning. All count the rows by their weights.

    `median` is the typical error, which a few outliers can't move. `log_loss` and `auc` are for a
    yes/no target, whose other figures are those of its probabilities.
    """

    mse: float | None
    median: float | None
    rmse: float | None
    r2: float | None
    log_loss: float | None = None
    auc: float | None = None
    r2_interval: tuple[float, float] | None = None  # Of 95%, over other such rows.


@dataclass(frozen=True)
class Outliers:
    """The few `rows` that make over half of the squared error, and the figures without them."""

    rows: list[int]
    model: Metrics
    linear: Metrics


@dataclass(frozen=True)
class PartErrors:
    part: str
    n_rows: int
    model: Metrics
    linear: Metrics
    ruled: Outliers | None
    n_independent: float  # As how many independent rows they count.


def part_errors(
    name: str,
    data: Dataset,
    rows: Indices,
    predictions: tuple[Floats, Floats],
    suspects: Collection[int],
    may_stray: bool = True,
) -> PartErrors:
    """`predictions` are the formula's and the baseline's, for all of the table's rows.

    A standard form has no wild stretches, so `may_stray` is false for one.
    """
    table = data.table
    model, linear = (_metrics(data, rows, each) for each in predictions)
    ruled = None
    if len(dominating := _dominating(table, rows, predictions, suspects, may_stray)):
        rest = np.setdiff1d(rows, dominating)
        numbers = table.row_numbers[dominating]
        ruled = Outliers(numbers.tolist(), *(_metrics(data, rest, each) for each in predictions))
    n_independent = _n_independent(data, rows, predictions[0])
    return PartErrors(name, len(rows), model, linear, ruled, n_independent)


@np.errstate(all="ignore")
def _n_independent(data: Dataset, rows: Indices, predicted: Floats) -> float:
    """By Moulton's design effect: a group counts as one row if its targets are alike, and its
    predictions too. Of one group alone, only the replicates are alike."""
    if rows.max() >= len(data.groups):
        return len(rows)
    groups = data.groups[rows] if np.ptp(data.groups[rows]) else data.conditions[rows]
    codes = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(codes)

    def share_between_groups(values: Floats) -> float:
        share = (np.bincount(codes, values) / sizes)[codes].var() / values.var()
        return float(share) if 0 <= share < 1 and np.ptp(values) else 1.0

    correlation = share_between_groups(data.table.y[rows]) * share_between_groups(predicted[rows])
    return float(len(rows) / (1 + (sizes @ sizes / len(rows) - 1) * correlation))


@np.errstate(all="ignore")
def _dominating(
    table: Table,
    rows: Indices,
    predictions: tuple[Floats, Floats],
    suspects: Collection[int],
    may_stray: bool,
) -> Indices:
    """The suspects, if they dominate the squared error, but none where the formula strays.

    That is so if it lies further from the baseline than the target does.
    """
    if table.classes or len(rows) < _LEAST_ROWS_FOR_OUTLIERS:
        return rows[:0]
    y, (own, baseline) = table.y[rows], (each[rows] for each in predictions)
    squares = np.nan_to_num(table.row_weights[rows] * (own - y) ** 2, nan=1e300, posinf=1e300)
    strays = may_stray & (np.abs(y - baseline) <= np.abs(own - baseline))
    is_wrong = np.isin(rows, list(suspects)) & ~strays
    dominates = 2 * squares[is_wrong].sum() > squares.sum() and 4 * is_wrong.sum() <= len(rows)
    return rows[is_wrong] if dominates else rows[:0]


@np.errstate(all="ignore")
def _metrics(data: Dataset, rows: Indices, predicted: Floats) -> Metrics:
    table = data.table
    y, weights, predicted = table.y[rows], table.row_weights[rows], predicted[rows]
    residuals = np.abs(predicted - y)
    mse = np.average(residuals**2, weights=weights)
    variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
    if table.weights is None:
        median = np.median(residuals)
    else:
        median = np.quantile(residuals, 0.5, weights=weights, method="inverted_cdf")
    figures = [mse, median, np.sqrt(mse), 1 - mse / variance if np.ptp(y) else np.nan]
    if table.classes:
        log_loss = np.average(-np.log(np.maximum(1 - residuals, 1e-15)), weights=weights)
        figures += [log_loss, _auc(y, predicted, weights)]
    found = Metrics(*(finite_or_none(float(each)) for each in figures))  # type: ignore[arg-type]
    # By the delta method for the logarithm of 1 − R², with each group as one observation.
    groups = data.groups[rows] if rows.max() < len(data.groups) else rows
    pulls = residuals**2 / mse - (y - np.average(y, weights=weights)) ** 2 / variance
    sums = np.bincount(np.unique(groups, return_inverse=True)[1], pulls * weights / weights.sum())
    reach = t_quantile(0.95, max(len(sums) - 1, 1)) * np.linalg.norm(sums)
    low, high = 1 - mse / variance * np.exp([reach, -reach])
    return (
        replace(found, r2_interval=(float(low), float(high)))
        if len(sums) > 2 and np.isfinite(low)
        else found
    )


def _auc(y: Floats, predicted: Floats, weights: Floats) -> float:
    if y.min() == y.max() or not np.isfinite(predicted).all():
        return np.nan
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(y, predicted, sample_weight=weights))
