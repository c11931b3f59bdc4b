"""A formula's noise and its constants' covariance, from the rows that it was fitted to."""

from dataclasses import replace

import numpy as np

from roids.data.linear import probability
from roids.data.split import Dataset
from roids.expression.model import Model
from roids.expression.operators import CONSTANT
from roids.expression.prediction import evaluated, used_inputs
from roids.expression.uncertainty import Uncertainty, slopes_of
from roids.search.fitting.noise import Floats, NoiseSetting, likeliest
from roids.search.fitting.rows import some_rows
from roids.search.fitting.suspects import complete_rows, outlier_scores

MOST_CONSTANTS = 120
_MOST_ROWS = 4096
_LEAST_SINGULAR_VALUE = 1e-8
_AS_NORMAL = 10**6  # Degrees of freedom.


@np.errstate(all="ignore")
def with_uncertainty(model: Model, data: Dataset, noise: NoiseSetting) -> Model:
    """The model, able to give intervals. Suspect rows have no part in them."""
    table, tree = data.table, model.tree
    sample = some_rows(data.fitted, _MOST_ROWS, 0)
    values = evaluated(tree, table.X[sample])
    rows, values = sample[np.isfinite(values)], values[np.isfinite(values)]
    if not len(rows):
        return replace(model, uncertainty=Uncertainty(0.0, None, 0, (), ()))
    y, roots = table.y[rows], np.sqrt(table.row_weights[rows])
    knee = None
    if table.classes:
        scales = roots * np.sqrt(probability(values) * probability(-values))
    else:
        targets = likeliest(values, y, roots, model.form.noise if model.form else noise)
        is_sound = (outlier_scores(values, targets) <= 1) | ~complete_rows(model, data)[rows]
        residuals = targets.residuals(values)[is_sound]
        rows, values, roots = rows[is_sound], values[is_sound], roots[is_sound]
        knee = float(targets.knee) if targets.kind == "relative" else None
        scales = roots / np.hypot(knee, values) if knee else roots
    places = _places(model)
    kept = places if len(places) <= MOST_CONSTANTS else ()
    root, _ = inverse_root(slopes_of(tree, kept, table.X[rows]) * scales[:, None])
    share = len(sample) / len(data.fitted)
    root *= np.sqrt(share)
    sigma, degrees = 0.0, _AS_NORMAL
    if not table.classes:
        # Constants without a covariance add to each prediction's variance as they do on average.
        others = share * (len(places) - len(kept) + min(_n_effects(model), len(rows) / share / 2))
        degrees = max(round(len(rows) - share * len(root) - others), 0)
        sigma = float(np.hypot.reduce(np.abs(residuals)) / np.sqrt(max(degrees, 1)))
        root *= sigma
        sigma *= float(np.sqrt(1 + others / max(len(rows), 1)))
    rows_of_root = tuple(map(tuple, np.nan_to_num(root).tolist()))
    return replace(model, uncertainty=Uncertainty(sigma, knee, degrees, kept, rows_of_root))


def inverse_root(slopes: Floats) -> tuple[Floats, Floats]:
    """R with RᵀR = (JᵀJ)⁻¹ and as many rows as J's rank, and the directions that J leaves free."""
    if not slopes.size:
        return np.empty((0, slopes.shape[1])), np.eye(slopes.shape[1])
    slopes = np.nan_to_num(slopes, posinf=0, neginf=0)
    sizes = np.where(slopes.any(axis=0), np.abs(slopes).max(axis=0), 1)
    _, values, directions = np.linalg.svd(slopes / sizes, full_matrices=False)
    is_real = values > _LEAST_SINGULAR_VALUE * values[0]
    return directions[is_real] / values[is_real, None] / sizes, directions[~is_real]


def _places(model: Model) -> tuple[tuple[int, ...], ...]:
    if model.form:
        return tuple(each.places for each in model.form.constants)
    return tuple((at,) for at in np.flatnonzero(model.tree.ops == CONSTANT).tolist())


def _n_effects(model: Model) -> int:
    """The labels' constants, which are fitted before the formula is."""
    return sum(len(model.encoding.inputs[at].constants) for at in used_inputs(model))
