"""A found formula's last steps: constants refitted, snapped to round numbers, and shortened."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.expression.algebra.round_numbers import ROUND, is_round
from roids.expression.algebra.signs import with_fewest_signs
from roids.expression.algebra.simplify import simplified
from roids.expression.operators import (
    ABS,
    ARITY,
    CONSTANT,
    LN,
    NAMES,
    OPERATORS,
    POWER,
    ROOT,
    VARIABLE,
)
from roids.expression.trees import Tree, tree_of
from roids.search.fitting.noise import Floats, Targets, likeliest

_ROUND_VALUES = np.array(list(ROUND))
_ROUND_CHANCES = np.array([each.chance for each in ROUND.values()])
_HAS_PI = np.array([each.power_of_pi != 0 for each in ROUND.values()])
_CHANCE_OF_ZERO = 0.3
_SPREAD_OF_CONSTANTS = 6.0  # All other constants lie within about this many factors of e.
_MOST_SNAPS_TRIED = 12
_FEW_CONSTANTS = 4
_MOST_ERROR = 0.12  # A constant that is known less well is near some round number anyway.
_NUDGE, _DUST = 1e-6, 4e-15
_DIGITS = range(2, 16)
_PLAIN = {NAMES.index("log"): LN, NAMES.index("sqrt"): ROOT}


def tidied(tree: Tree, columns: Floats, targets: Targets, may_refit: bool = True) -> Tree:
    """With each constant snapped to 0 or a round number, where that is the likelier explanation.

    `columns` is (features, rows). Constants that are round already stay as they are.
    """
    tree = refitted(tree, columns, targets, 8 * may_refit)
    likelihood = targets.likelihood(tree.evaluate(columns))
    snaps = _snaps(tree, columns, targets, may_refit)
    for _ in range(_MOST_SNAPS_TRIED):
        if not snaps:
            break
        _, allowance, position, value = snaps.pop()
        trial = Tree(tree.ops, tree.values.copy())
        trial.values[position] = value
        trial = refitted(simplified(trial), columns, targets, 3 * may_refit)
        judged = targets.likelihood(trial.evaluate(columns))
        has_a_zero = len(trial.ops) > 1 and (trial.values[trial.ops == CONSTANT] == 0).any()
        if judged.misfit < likelihood.misfit + allowance and not has_a_zero:
            tree, likelihood = trial, judged
            snaps = _snaps(tree, columns, targets, may_refit)
    return _without_needless_abs(with_fewest_signs(simplified(tree)), columns)


def refitted(tree: Tree, columns: Floats, targets: Targets, n_steps: int) -> Tree:
    """After Gauss–Newton steps on the constants that are not round."""
    free = fitted_constants(tree)
    likelihood = targets.likelihood(tree.evaluate(columns))
    for _ in range(n_steps if len(free) else 0):
        slopes, residuals = _linearised(tree, free, columns, targets, likelihood.trust)
        scales = np.linalg.norm(slopes, axis=0) + 1e-300
        steps = np.linalg.lstsq(slopes / scales, residuals, rcond=1e-11)[0] / scales
        for share in (1, 0.3, 0.03):
            trial = Tree(tree.ops, tree.values.copy())
            trial.values[free] += share * steps * trial.values[free]
            judged = targets.likelihood(trial.evaluate(columns))
            if judged.misfit <= likelihood.misfit:
                break
        else:
            break
        gain, tree, likelihood = likelihood.misfit - judged.misfit, trial, judged
        if gain < 0.01:
            break
    return tree


def rounded(tree: Tree, X: Floats, y: Floats) -> Tree:
    """With as few digits as fit these rows equally well, so that it can be shown in full."""
    targets = likeliest(tree.evaluate(X.T), y, np.ones(len(y)), "auto")
    return with_fewest_digits(tree, X.T, [targets])


def with_fewest_digits(tree: Tree, columns: Floats, views: Sequence[Targets]) -> Tree:
    """In each view, the squared errors may grow by half a row's share, and a thousandth."""
    free, predicted = fitted_constants(tree), tree.evaluate(columns)
    trusts, n_rows = [view.likelihood(predicted).trust for view in views], len(predicted)

    def squares(predicted: Floats) -> Floats:
        residuals = np.array([view.residuals(predicted) / view.unit for view in views])
        return np.asarray((residuals**2 * trusts).sum(axis=1))

    exact = squares(predicted)
    dust = np.abs(squares(predicted * (1 + _DUST)) - exact) * (exact > 0)
    allowed = exact * (1.001 + 0.5 / n_rows) + dust
    for digits in _DIGITS:
        trial = Tree(tree.ops, tree.values.copy())
        trial.values[free] = [float(f"{value:.{digits}g}") for value in tree.values[free].tolist()]
        # A constant that only rounding made round would pass for a snapped one.
        is_misleading = digits < 4 and any(map(is_round, trial.values[free].tolist()))
        if not is_misleading and (squares(trial.evaluate(columns)) <= allowed).all():
            return trial
    return tree


def fitted_constants(tree: Tree) -> NDArray[np.int64]:
    """The positions of the constants that are not round."""
    constants = np.flatnonzero(tree.ops == CONSTANT)
    return constants[[not is_round(value) for value in tree.values[constants].tolist()]]


def _linearised(
    tree: Tree, free: NDArray[np.int64], columns: Floats, targets: Targets, trust: Floats
) -> tuple[Floats, Floats]:
    """The trusted residuals' slopes by each constant's logarithm, and those residuals."""
    nudges = np.concatenate([np.eye(len(free)), -np.eye(len(free)), np.zeros((1, len(free)))])
    nudged = dict(zip(free.tolist(), (tree.values[free] * (1 + _NUDGE * nudges)).T, strict=True))

    def leaf(op: int, position: float) -> Any:
        value = tree.values[int(position)]
        if op == VARIABLE:
            return columns[int(value)]
        return nudged[int(position)][:, None] if int(position) in nudged else value

    with np.errstate(all="ignore"):
        predicted = Tree(tree.ops, np.arange(len(tree.ops), dtype=float)).fold(
            leaf, lambda op, operands: OPERATORS[op].numpy(*operands)
        )
    residuals = targets.residuals(predicted) * np.sqrt(trust) / targets.unit
    up, down = residuals[: len(free)], residuals[len(free) : -1]
    return (down - up).T / (2 * _NUDGE), residuals[-1]


def _snaps(
    tree: Tree, columns: Floats, targets: Targets, may_refit: bool
) -> list[tuple[float, float, int, float]]:
    """The promising ones, the best last: expected gain, misfit it may add, position, and value.

    A round number is preferred by the odds that the constant is exactly that, against its being any
    number that happens to lie within a standard error of it.
    """
    free, likelihood = fitted_constants(tree), targets.likelihood(tree.evaluate(columns))
    if not len(free):
        return []
    slopes, _ = _linearised(tree, free, columns, targets, likelihood.trust)
    scales = np.linalg.norm(slopes, axis=0) + 1e-300
    _, singular, directions = np.linalg.svd(slopes / scales, full_matrices=False)
    unsureness = np.linalg.norm(directions / (singular[:, None] + 1e-12), axis=0)
    if not may_refit:  # No other constant will make up for a change.
        unsureness[:] = 1
    sigma = likelihood.sigma / targets.unit
    snaps, exponents = [], _exponents(tree)
    with np.errstate(all="ignore"):
        errors = sigma * unsureness / scales  # Relative.
        for position, error, unsure in zip(free.tolist(), errors, unsureness, strict=True):
            value = float(tree.values[position])
            width = error * math.sqrt(2 * math.pi) / _SPREAD_OF_CONSTANTS
            # Among many constants some are near a round number by chance.
            odds = np.log(_ROUND_CHANCES / width / max(1, len(free) / _FEW_CONSTANTS) ** 3)
            odds[_HAS_PI & (position in exponents)] = -np.inf
            gains = odds - ((_ROUND_VALUES / abs(value) - 1) / error) ** 2 / 2
            best = int(np.nan_to_num(gains, nan=-np.inf).argmax())
            target = math.copysign(_ROUND_VALUES[best], value)
            if error < _MOST_ERROR:
                snaps.append((float(gains[best]), float(odds[best]), position, target))
            room = (
                targets.spread / likelihood.sigma * math.sqrt(len(slopes) / (2 * math.pi)) / unsure
            )
            allowance = max(1.0, float(np.log(_CHANCE_OF_ZERO * room)))
            snaps.append(
                (
                    allowance - 0.5 / float(error) ** 2 if error < 1e100 else 1,
                    allowance,
                    position,
                    0.0,
                )
            )
    return sorted(snap for snap in snaps if snap[0] > 0)


def _exponents(tree: Tree) -> set[int]:
    """The positions of the second operands of powers. No law has π for an exponent."""
    open_places = np.cumsum(np.take(ARITY, tree.ops) - 1)
    powers = np.flatnonzero(tree.ops == POWER).tolist()
    return {at + 1 + int((open_places[at:] < open_places[at]).argmax()) for at in powers}


def _without_needless_abs(tree: Tree, columns: Floats) -> Tree:
    def applied(op: int, operands: list[list[tuple[int, float]]]) -> list[tuple[int, float]]:
        if (op == ABS or op in _PLAIN) and tree_of(operands[0]).evaluate(columns).min() >= 0:
            return operands[0] if op == ABS else [(_PLAIN[op], 0.0), *operands[0]]
        return [(op, 0.0), *(node for operand in operands for node in operand)]

    return tree_of(tree.fold(lambda op, value: [(op, value)], applied))
