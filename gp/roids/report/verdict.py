"""One plain sentence on how good a formula is."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from roids.data.files.messages import listed_rows
from roids.expression.form import Form
from roids.expression.uncertainty import t_quantile
from roids.report.measures.metrics import PartErrors

_LEAST_R2, _LEAST_AUC = 0.05, 0.56
# Errors, and AUCs, that differ by less than this are as good as each other.
_SHARE, _AUC_GAP = 0.05, 0.005
_EXACT = 1 - 1e-12
_CHANCE = 0.025  # At most so often may pure noise be said to be predicted.
_PLACES = {
    "cross-validation": "in cross-validation",
    "test": "on the {:,} test rows",
    "training": "on the {:,} rows that it was fitted to",
}


def verdict(
    errors: PartErrors, target: str, has_inputs: bool, share_of_yes: float, is_baseline: bool
) -> str:
    """Of the rows that best show how the formula would do on new ones.

    A formula `is_baseline` if it has the linear fit's own form, which then can't be its better.
    """
    place = _PLACES[errors.part].format(errors.n_rows)
    if errors.model.log_loss is not None:
        return f"{_of_classes(errors, target, place, has_inputs, share_of_yes)}."
    if (ruled := errors.ruled) is None or _shown(ruled.model.r2) == _shown(errors.model.r2):
        return f"{_of_numbers(errors, target, place, has_inputs, is_baseline)}."
    rest = replace(errors, model=ruled.model, linear=ruled.linear)
    verb = "brings" if len(ruled.rows) == 1 else "bring"
    return (
        f"{_of_numbers(rest, target, place, has_inputs, is_baseline)}; that is without "
        f"{listed_rows(np.array(ruled.rows))}, which alone {verb} R² to {_shown(errors.model.r2)}."
    )


def on_rivals(form: Form | None) -> str:
    """A second sentence, if the data can't tell the formula's form from others."""
    if form is None or not form.rivals:
        return ""
    return (
        f" Other forms fit about as well ({'; '.join(form.rivals)}), and may part from this one "
        "beyond the data."
    )


def _of_numbers(
    errors: PartErrors, target: str, place: str, has_inputs: bool, is_baseline: bool
) -> str:
    model, linear, by_chance = errors.model, errors.linear, _critical_r2(errors.n_independent)
    if model.mse is None:
        return f"The formula can't be trusted: {place}, it has no finite value for some rows"
    if model.r2 is None:
        return f"There is nothing to explain: {place}, {target} has one value throughout"
    own, rival = _shown(model.r2), _shown(linear.r2)
    if not has_inputs or model.r2 < _LEAST_R2:
        if (linear.r2 or 0) > max(2 * _LEAST_R2, by_chance) and errors.part != "training":
            return f"A linear fit is better: {place}, it has R² {rival}, and the formula {own}"
        return (
            f"Nothing was found: {place}, the formula does no better than the mean of {target} "
            f"(R² {own})"
        )
    if errors.part == "training" or model.r2 <= by_chance:
        return _unproven(errors, place, f"R² {own}")
    figures = f"R² {own} and a typical error of {_rounded(model.median)}"
    theirs = f"{rival} and {_rounded(linear.median)}"
    if linear.mse is None or (model.mse < (1 - _SHARE) * linear.mse and (linear.r2 or 0) < _EXACT):
        return (
            f"The formula predicts {target} with {figures} {place}, better than a linear fit "
            f"({theirs})"
        )
    if is_baseline:
        return f"The formula is a straight line, and predicts {target} with {figures} {place}"
    is_worse = linear.mse < (1 - _SHARE) * model.mse and model.r2 < _EXACT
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


def _critical_r2(n_rows: float) -> float:
    """What noise passes by chance. R² is at most the squared correlation, so this is its t-test."""
    if (degrees := n_rows - 2) < 1:
        return 1.0
    t = t_quantile(1 - 2 * _CHANCE, degrees)
    return t**2 / (t**2 + degrees)


def _shown(r2: float | None) -> str:
    """With enough nines to tell it from 1."""
    if r2 is None or r2 < -99:
        return "under -99"
    return "1" if r2 > 1 - 1e-6 else f"{r2:.{max(2, -math.floor(math.log10(1 - r2)))}f}"


def _rounded(value: float | None) -> str:
    return "not finite" if value is None else f"{float(f'{value:.3g}'):g}"
