"""One plain sentence on how good a formula is."""

import math

import numpy as np

from roids.data.files.messages import listed_rows
from roids.report.errors import Misses, PartErrors

_LEAST_R2, _LEAST_AUC = 0.05, 0.56
# Errors, and AUCs, that differ by less than this are as good as each other.
_SHARE, _AUC_GAP = 0.05, 0.005
_EXACT = 1 - 1e-12
_PLACES = {
    "cross-validation": "in cross-validation",
    "test": "on the {:,} test rows",
    "fitted": "on the {:,} rows that it was fitted to, which flatters it",
}


def verdict(errors: PartErrors, target: str, has_inputs: bool) -> str:
    """Of the rows that best show how the formula would do on new ones."""
    place = _PLACES[errors.part].format(errors.n_rows)
    model, linear, ruled = errors.model, errors.linear, errors.ruled
    if model.log_loss is not None:
        return _of_classes(model, linear, target, place, has_inputs)
    if ruled is None or _shown(ruled.model.r2) == _shown(model.r2):
        return f"{_of_numbers(model, linear, target, place, has_inputs)}."
    verb = "brings" if len(ruled.rows) == 1 else "bring"
    return (
        f"{_of_numbers(ruled.model, ruled.linear, target, place, has_inputs)}; that is without "
        f"{listed_rows(np.array(ruled.rows))}, which alone {verb} R² to {_shown(model.r2)}."
    )


def _of_numbers(model: Misses, linear: Misses, target: str, place: str, has_inputs: bool) -> str:
    if model.mse is None:
        return f"The formula can't be trusted: {place}, it has no finite value for some rows"
    if model.r2 is None:
        return f"There is nothing to explain: {place}, {target} has one value throughout"
    own, rival = _shown(model.r2), _shown(linear.r2)
    if (not has_inputs or model.r2 < _LEAST_R2) and (linear.r2 or 0) < 2 * _LEAST_R2:
        return (
            f"Nothing was found: {place}, the formula predicts {target} no better than its mean "
            f"does (R² {own})"
        )
    figures = f"R² {own} and a typical error of {_rounded(model.median)}"
    theirs = f"{rival} and {_rounded(linear.median)}"
    if linear.mse is None or (model.mse < (1 - _SHARE) * linear.mse and (linear.r2 or 0) < _EXACT):
        return (
            f"The formula predicts {target} with {figures} {place}, better than a linear fit "
            f"({theirs})"
        )
    is_worse = linear.mse < (1 - _SHARE) * model.mse and model.r2 < _EXACT
    return (
        f"A linear fit is {'better' if is_worse else 'as good'}: {place}, the formula predicts "
        f"{target} with {figures}, and the linear fit with {theirs}"
    )


def _of_classes(model: Misses, linear: Misses, target: str, place: str, has_inputs: bool) -> str:
    if model.auc is None or linear.auc is None:
        return f"The formula can't be judged: {place}, {target} has only one class."
    own = f"AUC {model.auc:.3f} and log-loss {_rounded(model.log_loss)}"
    theirs = f"{linear.auc:.3f} and {_rounded(linear.log_loss)}"
    if (not has_inputs or model.auc < _LEAST_AUC) and linear.auc < _LEAST_AUC + 0.05:
        return (
            f"Nothing was found: {place}, the formula tells the classes of {target} apart no "
            f"better than chance does (AUC {model.auc:.3f})."
        )
    if model.auc > linear.auc + _AUC_GAP:
        return (
            f"The formula predicts {target} with {own} {place}, better than logistic regression "
            f"({theirs})."
        )
    return (
        f"Logistic regression is {'better' if linear.auc > model.auc + _AUC_GAP else 'as good'}: "
        f"{place}, the formula predicts {target} with {own}, and logistic regression with {theirs}."
    )


def _shown(r2: float | None) -> str:
    """With enough nines to tell it from 1."""
    if r2 is None or r2 < -99:
        return "under -99"
    return "1" if r2 > 1 - 1e-6 else f"{r2:.{max(2, -math.floor(math.log10(1 - r2)))}f}"


def _rounded(value: float | None) -> str:
    return "not finite" if value is None else f"{float(f'{value:.3g}'):g}"
