"""A found formula's last steps: constants refitted, snapped to round numbers, and shortened."""

import math
from collections.abc import Sequence

import numpy as np

from roids.data.encoding import Floats
from roids.expression.algebra.round_numbers import ROUND, is_round
from roids.expression.algebra.signs import with_fewest_signs
from roids.expression.algebra.simplify import simplified
from roids.expression.formula import Curve, Formula, slopes_of
from roids.expression.operators import ABS, ARITY, CONSTANT, LN, NAMES, POWER, ROOT
from roids.expression.trees import Tree, tree_of
from roids.search.fitting.descent import Descent
from roids.search.fitting.noise import Misfit, Noise

_ROUND_VALUES = np.array(list(ROUND))
_ROUND_CHANCES = np.array([each.chance for each in ROUND.values()])
_HAS_PI = np.array([each.power_of_pi != 0 for each in ROUND.values()])
_CHANCE_OF_ZERO = 0.3
_SPREAD_OF_CONSTANTS = 6.0  # All other constants lie within about this many factors of e.
_MOST_SNAPS_TRIED = 12
_FEW_CONSTANTS = 4
_MOST_ERROR = 0.12  # A constant that is known less well is near some round number anyway.
_DUST, _ROOT_OF_TAU = 4e-15, math.sqrt(math.tau)
_DIGITS = range(2, 16)
_PLAIN = {NAMES.index("log"): LN, NAMES.index("sqrt"): ROOT}


def tidied(tree: Tree, columns: Floats, noise: Noise, may_refit: bool) -> Tree:
    """With each constant snapped to 0 or a round number, where that is the likelier explanation.

    `columns` is (features, rows). Constants that are round already stay as they are.
    """
    n_constants = len(fitted_places(tree))
    kept = noise.misfit(tree.evaluate(columns), n_constants).kept

    def refitted(tree: Tree, n_steps: int) -> tuple[Tree, Misfit]:
        formula, constants = Formula.of(tree, fitted_places(tree))
        if may_refit:
            descent = Descent(Curve(formula, columns), [noise], is_quick=True)
            tree = formula.with_values(descent.converged(constants, kept, 0.01, n_steps))
        return tree, noise.misfit(tree.evaluate(columns), n_constants, kept)

    tree, misfit = refitted(tree, 8)
    snaps = _snaps(tree, columns, noise, misfit, may_refit)
    for _ in range(_MOST_SNAPS_TRIED):
        if not snaps:
            break
        _, allowance, position, value = snaps.pop()
        trial = Tree(tree.ops, tree.values.copy())
        trial.values[position] = value
        trial, judged = refitted(simplified(trial), 3)
        has_a_zero = len(trial.ops) > 1 and (trial.values[trial.ops == CONSTANT] == 0).any()
        if judged.nats < misfit.nats + allowance and not has_a_zero:
            tree, misfit = trial, judged
            snaps = _snaps(tree, columns, noise, misfit, may_refit)
    return _without_needless_abs(with_fewest_signs(simplified(tree)), columns)


def with_fewest_digits(tree: Tree, columns: Floats, noises: Sequence[Noise]) -> Tree:
    """A few constants may move by a fifth of their error, and many add 0.1% to the squares."""
    free, values = [at for (at,) in fitted_places(tree)], tree.evaluate(columns)
    kept = [noise.sound(values, len(free)) for noise in noises]

    def squares(values: Floats) -> Floats:
        return np.asarray(
            (np.array([each.residuals(values) for each in noises]) ** 2 * kept).sum(axis=1)
        )

    exact = squares(values)
    dust = np.abs(squares(values * (1 + _DUST)) - exact) * (exact > 0)
    allowed = exact * (1 + (0.05 / len(values) if len(free) <= _FEW_CONSTANTS else 1e-3)) + dust
    for digits in _DIGITS:
        trial = Tree(tree.ops, tree.values.copy())
        trial.values[free] = [float(f"{value:.{digits}g}") for value in tree.values[free].tolist()]
        # A constant that only rounding made round would pass for a snapped one.
        is_misleading = digits < 4 and any(map(is_round, trial.values[free].tolist()))
        if not is_misleading and (squares(trial.evaluate(columns)) <= allowed).all():
            return trial
    return tree


def fitted_places(tree: Tree) -> list[tuple[int]]:
    """Those of the constants that are not round."""
    constants = np.flatnonzero(tree.ops == CONSTANT).tolist()
    return [(at,) for at in constants if not is_round(float(tree.values[at]))]


def _snaps(
    tree: Tree, columns: Floats, noise: Noise, misfit: Misfit, may_refit: bool
) -> list[tuple[float, float, int, float]]:
    """The promising ones, the best last: expected gain, misfit it may add, position, and value.

    A round number is preferred by the odds that the constant is exactly that, against its being any
    number that happens to lie within a standard error of it.
    """
    if not (places := fitted_places(tree)):
        return []
    slopes = slopes_of(tree, places, columns) * noise.precisions(tree.evaluate(columns))[:, None]
    slopes = np.nan_to_num(slopes[misfit.kept] * tree.values[np.ravel(places)])
    scales = np.linalg.norm(slopes, axis=0) + 1e-300
    _, singular, directions = np.linalg.svd(np.nan_to_num(slopes / scales), full_matrices=False)
    # By so much the other constants make up for a change of each, and widen its error.
    inflation = np.linalg.norm(directions / (singular[:, None] + 1e-12), axis=0) ** may_refit
    snaps, exponents, errors = [], _exponents(tree), misfit.sigma * inflation / scales  # Relative.
    for (position,), error, inflated in zip(places, errors, inflation, strict=True):
        value, width = float(tree.values[position]), error * _ROOT_OF_TAU / _SPREAD_OF_CONSTANTS
        # Among many constants some are near a round number by chance.
        odds = np.log(_ROUND_CHANCES / width / max(1, len(places) / _FEW_CONSTANTS) ** 3)
        odds[_HAS_PI & (position in exponents)] = -np.inf
        gains = odds - ((_ROUND_VALUES / abs(value) - 1) / error) ** 2 / 2
        best = int(np.nan_to_num(gains, nan=-np.inf).argmax())
        if error < _MOST_ERROR:
            snaps.append(
                (gains[best], odds[best], position, math.copysign(_ROUND_VALUES[best], value))
            )
        room = noise.spread / misfit.sigma * math.sqrt(len(slopes)) / _ROOT_OF_TAU / inflated
        allowance = max(1.0, float(np.log(_CHANCE_OF_ZERO * room)))
        snaps.append((allowance - 0.5 / error**2, allowance, position, 0.0))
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
