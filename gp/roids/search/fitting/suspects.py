"""The rows that a formula takes for outliers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.split import Dataset
from roids.data.table import Table
from roids.expression.model import Model
from roids.expression.prediction import used_columns
from roids.search.fitting.labels import doubts
from roids.search.fitting.noise import (
    LEAST_SIGMA,
    Floats,
    NoiseSetting,
    Targets,
    likeliest,
    sigma_of,
)
from roids.search.fitting.rows import root_weights

MOST_LISTED = 1000

_NORMAL_DECILE_RANGE = 2.563
_NORMAL_80TH = 1.2816  # Of |x|.
_LEAST_SIGMAS, _FEW_ROWS = 4.5, 6
_RARITY = 50  # On a large table the cut rises, so that normal noise seldom passes it anywhere.
_SLIGHT, _DUST = 1e-3, 1e-12
_MOST_JUDGED = 8192


@dataclass(frozen=True)
class Suspect:
    """`row` is a position in the user's data. `score` is 1 at the cut, and grows with the error."""

    row: int
    file_row: int | None
    score: float


def outlier_scores(predicted: Floats, targets: Targets) -> Floats:
    """Each residual, over the cut: a row with a score above 1 is an outlier.

    The cut is 4.5 σ of the formula's own residuals, absolute or relative as `targets` has them. σ
    is the larger of what their median and their 80th percentile imply, and larger on few rows,
    where it is uncertain. An error under a thousandth of both the prediction and the targets'
    spread is none, or a nearly exact formula would list its own flaws.
    """
    residuals, y = np.abs(targets.residuals(predicted)), targets.y
    sigma = max(sigma_of(residuals), float(np.quantile(residuals, 0.8)) / _NORMAL_80TH)
    n_sigmas = max(_LEAST_SIGMAS, np.sqrt(2 * np.log(_RARITY * len(y))))
    cut = max(n_sigmas * (1 + _FEW_ROWS / len(y)) * sigma, LEAST_SIGMA * targets.unit)
    with np.errstate(all="ignore"):
        slight = _SLIGHT * np.minimum(np.abs(predicted), _spread(y)) + _DUST * np.median(np.abs(y))
        return np.asarray(np.nan_to_num(np.fmin(residuals / cut, np.abs(y - predicted) / slight)))


def count_suspects(predicted: Floats, y: Floats, noise: NoiseSetting) -> int:
    targets = likeliest(predicted, y, np.ones(len(y)), noise)
    return int(np.count_nonzero(outlier_scores(predicted, targets) > 1))


def count_with_margin(errors: NDArray[np.float64], y: NDArray[np.float64]) -> int:
    """How many cases to exclude from a search by squared error.

    There one outlier let in costs far more than a few good cases left out, and a poor formula shows
    only some. So each clear error counts thrice, but never more cases than have a sizeable error.
    """
    errors, spread = np.nan_to_num(errors, nan=np.finfo(float).max), _spread(y)
    is_clear = errors > max(2.5 * sigma_of(errors), 0.75 * spread)
    return int(min(3 * is_clear.sum(), (errors > 0.1 * spread).sum()))


def noise_in(predicted: Floats, table: Table, noise: NoiseSetting = "auto") -> Targets:
    """The table's targets, without those of `X_test`, under the noise that these errors show."""
    rows = np.arange(len(table.y) - table.n_test)
    y, roots, some = (
        table.y[rows],
        root_weights(table, rows),
        slice(None, None, 1 + len(rows) // _MOST_JUDGED),
    )
    return Targets(
        y,
        roots,
        likeliest(
            predicted[rows][some], y[some], roots[some], "absolute" if table.classes else noise
        ).knee,
    )


def complete_rows(model: Model, data: Dataset) -> NDArray[np.bool_]:
    """Those with a value, or a label that was fitted, in each column that the formula uses."""
    source, is_complete = data.source, np.ones(len(data.table.y), np.bool_)
    for position in used_columns(model):
        values = source.X[:, position]
        is_complete &= ~np.isnan(values)
        if source.described_columns()[position].kind == "category":
            is_complete &= np.isin(values, values[data.fitted])
    return is_complete


def list_suspects(
    predicted: Floats, table: Table, is_complete: NDArray[np.bool_], noise: NoiseSetting = "auto"
) -> tuple[list[Suspect], int]:
    """The worst first, up to MOST_LISTED, and how many there are in all.

    None is in `X_test`. Nor is a row blamed for a value that stands in for its gap.
    """
    targets = noise_in(predicted, table, noise)
    scores, judged = np.zeros(len(targets.y)), np.flatnonzero(is_complete[: len(targets.y)])
    if table.classes:
        scores[judged] = doubts(predicted[judged], targets.y[judged])
    elif len(judged):
        own = Targets(targets.y[judged], targets.root_weights[judged], targets.knee)
        scores[judged] = outlier_scores(predicted[judged], own)
    rows = np.flatnonzero(scores > 1)
    worst = rows[np.argsort(-scores[rows], kind="stable")[:MOST_LISTED]]
    numbers = [None] * len(worst) if table.file_rows is None else table.file_rows[worst].tolist()
    return list(map(Suspect, worst.tolist(), numbers, scores[worst].tolist())), len(rows)


def _spread(y: NDArray[np.float64]) -> float:
    low, high = np.quantile(y, [0.1, 0.9])
    return float((high - low) / _NORMAL_DECILE_RANGE or y.std())
