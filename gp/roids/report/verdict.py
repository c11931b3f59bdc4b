"""One plain sentence on how good a formula is."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from roids.data.files.messages import listed_rows
from roids.data.table import Table
from roids.errors import shortened
from roids.expression.formula import is_linear
from roids.expression.model import Model
from roids.expression.uncertainty import t_quantile
from roids.report.measures.metrics import PartErrors

_LEAST_R2, _LEAST_AUC = 0.05, 0.56
# Errors, and AUCs, that differ by less than this are as good as each other.
_SHARE, _AUC_GAP = 0.05, 0.005
_EXACT = 1 - 1e-12
_CHANCE = 0.025  # At most so often may pure noise be said to be predicted.
_FORMS_TRIED = 10  # A standard form was the best of about so many unlike ones, on all the rows.
_PLACES = {
    "cross-validation": "in cross-validation",
    "test": "on the {:,} test rows",
    "training": "on the {:,} rows that it was fitted to",
}


def verdict(errors: PartErrors, table: Table, formula: Model) -> str:
    """Of the rows that best show how the formula would do on new ones."""
    has_inputs = bool(formula.tree.inputs)
    place, target = _PLACES[errors.part].format(errors.n_rows), shortened(table.target or "y")
    if errors.model.log_loss is not None:
        return f"{_of_classes(errors, target, place, has_inputs, table.y.mean())}."
    without, ruled = "", errors.ruled
    if ruled and _shown(ruled.model.r2) != _shown(errors.model.r2):
        without = (
            f"; that is without {listed_rows(np.array(ruled.rows))}, which alone "
            f"{'brings' if len(ruled.rows) == 1 else 'bring'} R² to {_shown(errors.model.r2)}"
        )
        errors = replace(errors, model=ruled.model, linear=ruled.linear)
    typical = "a typical error" if table.weights is None else "a weighted typical error"
    text = f"{_of_numbers(errors, target, place, formula, typical)}{without}."
    ends = [_shown(each) for each in errors.model.r2_interval or ()]
    if len(set(ends)) > 1 and has_inputs and errors.part != "training":
        text += f" On other rows, R² could lie from {ends[0]} to {ends[1]}."
    return text


def _of_numbers(errors: PartErrors, target: str, place: str, formula: Model, typical: str) -> str:
    model, linear, inputs = errors.model, errors.linear, formula.tree.inputs
    is_line = is_linear(formula.tree, inputs)
    n_tries = _FORMS_TRIED if formula.form and formula.form.name and not is_line else 1
    by_chance = _critical_r2(errors.n_independent, _CHANCE / n_tries)
    if model.mse is None:
        return f"The formula can't be trusted: {place}, it has no finite value for some rows"
    if model.r2 is None:
        return f"There is nothing to explain: {place}, {target} has one value throughout"
    own, rival = _shown(model.r2), _shown(linear.r2)
    if not inputs or model.r2 < _LEAST_R2:
        if (linear.r2 or 0) > max(2 * _LEAST_R2, by_chance) and errors.part != "training":
            return f"A linear fit is better: {place}, it has R² {rival}, and the formula {own}"
        return (
            f"Nothing was found: {place}, the formula does no better than the mean of {target} "
            f"(R² {own})"
        )
    if errors.part == "training" or model.r2 <= by_chance:
        return _unproven(errors, place, f"R² {own}")
    figures = f"R² {own} and {typical} of {_rounded(model.median)}"
    theirs = f"{rival} and {_rounded(linear.median)}"
    is_worse = (
        linear.mse is not None and linear.mse < (1 - _SHARE) * model.mse and model.r2 < _EXACT
    )
    if is_line and not is_worse:
        return f"The formula is linear, and predicts {target} with {figures} {place}"
    if linear.mse is None or (model.mse < (1 - _SHARE) * linear.mse and (linear.r2 or 0) < _EXACT):
        text = f"The formula predicts {target} with {figures} {place}"
        return f"{text}, better than a linear fit ({theirs})"
    return (
        f"A linear fit is {'better' if is_worse else 'as good'}: {place}, the formula predicts "
        f"{target} with {figures}, and the linear fit with {theirs}"
    )


def _of_classes(
    errors: PartErrors, target: str, place: str, has_inputs: bool, share_of_yes: float
) -> str:
    model, linear, n_rows = errors.model, errors.linear, errors.n_independent
    if model.auc is None or linear.auc is None:
        return f"The formula can't be judged: {place}, {target} has only one class"
    spread = math.sqrt((n_rows + 1) / (12 * share_of_yes * (1 - share_of_yes))) / n_rows
    by_chance = 0.5 + NormalDist(0, spread).inv_cdf(1 - _CHANCE)  # As in the Mann–Whitney test.
    if not has_inputs or model.auc < _LEAST_AUC:
        if linear.auc > max(_LEAST_AUC + 0.05, by_chance) and errors.part != "training":
            return (
                f"Logistic regression is better: {place}, it has AUC {linear.auc:.3f}, and the "
                f"formula {model.auc:.3f}"
            )
        return (
            f"Nothing was found: {place}, the formula tells the classes of {target} apart no "
            f"better than chance does (AUC {model.auc:.3f})"
        )
    if errors.part == "training" or model.auc <= by_chance:
        return _unproven(errors, place, f"AUC {model.auc:.3f}")
    own = f"AUC {model.auc:.3f} and log-loss {_rounded(model.log_loss)}"
    theirs = f"{linear.auc:.3f} and {_rounded(linear.log_loss)}"
    if model.auc > linear.auc + _AUC_GAP:
        return (
            f"The formula predicts {target} with {own} {place}, better than logistic regression "
            f"({theirs})"
        )
    return (
        f"Logistic regression is {'better' if linear.auc > model.auc + _AUC_GAP else 'as good'}: "
        f"{place}, the formula predicts {target} with {own}, and logistic regression with {theirs}"
    )


def _unproven(errors: PartErrors, place: str, figure: str) -> str:
    cause = "chance could give that on so few independent rows"
    if errors.part == "training":
        cause = "too few rows were held out to test it"
    return f"The formula is unproven: {place}, it has {figure}, but {cause}"


def _critical_r2(n_rows: float, chance: float) -> float:
    """What noise passes by chance. R² is at most the squared correlation, so this is its t-test."""
    if (degrees := n_rows - 2) < 1:
        return 1.0
    t = t_quantile(1 - 2 * chance, degrees)
    return t**2 / (t**2 + degrees)


def _shown(r2: float | None) -> str:
    """With enough nines to tell it from 1."""
    if r2 is None or r2 < -99:
        return "under -99"
    return "1" if r2 > 1 - 1e-6 else f"{r2:.{max(2, -math.floor(math.log10(1 - r2)))}f}"


def _rounded(value: float | None) -> str:
    return "not finite" if value is None else f"{float(f'{value:.3g}'):g}"
