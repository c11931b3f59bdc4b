"""The user's own form, `gp.formula`: checked against the table, and fitted from no given start."""

import itertools
from dataclasses import replace

import numpy as np

from roids.data.split import Dataset, frozen_generator
from roids.data.table import Indices
from roids.errors import InvalidInputError, shortened
from roids.expression.form import Form
from roids.expression.operators import VARIABLE
from roids.expression.parsing import Formula, Nodes, parse
from roids.expression.trees import Tree
from roids.search.fitting.noise import Floats, NoiseSetting
from roids.search.forms.evidence import Observations, observed
from roids.search.forms.fitted import FULL_PRECISION, Fit, converged, fits_of
from roids.search.forms.fitter import Fitter, Limits, Mask, Trials
from roids.search.forms.roles import Axis, blind_guesses, likely_roles
from roids.search.forms.slopes import Curve

MOST_CONSTANTS = 20
# A suspect row is left out only over this score. A milder one bends little, and users expect the
# constants that any other program gives.
GROSS = 1.5

_MOST_ROWS_TRIED, _MOST_ROWS = 256, 100_000
_GUESSES, _MOST_GUESSES = 80, 320  # For each constant that the form is not linear in, and in all.
_RACERS, _STEPS, _LEAST_GAIN = 5, 25, 0.02
_MOST_ROUNDS = 24
# Whoever brings a form expects ordinary least squares. Relative errors must gain this much a row.
_GAIN_OF_RELATIVE = 0.5
_ROUNDING = 1e-4  # Relative errors under this come from the digits that were written down.


def formula_for(text: str, data: Dataset) -> Formula:
    """Raises InvalidInputError."""
    if data.table.classes:
        raise _unfit("It needs a target of numbers, and this one has two classes.")
    formula = parse(text, _variables(data), data.table.target or "y")
    if not _inputs(formula):
        names = ", ".join(f'"{shortened(name)}"' for name in data.source.feature_names[:8])
        raise _unfit(f"It names no column. Mind the letter case: the table has {names}.")
    n_constants, n_rows = len(formula.constants), len(_complete_rows(formula, data))
    if n_constants > MOST_CONSTANTS:
        raise _unfit(f"It has {n_constants} constants, and may have {MOST_CONSTANTS}.")
    if n_constants >= n_rows:
        raise _unfit(f"Its {n_constants} constants need more rows than the {n_rows} there are.")
    return formula


@np.errstate(all="ignore")
def fit_own(text: str, data: Dataset, noise: NoiseSetting) -> tuple[Tree, Form]:
    """Raises InvalidInputError if the form has no value on some row, whatever its constants."""
    formula = parse(text, _variables(data), data.table.target or "y")
    rows, n_constants = _complete_rows(formula, data), len(formula.constants)
    some, seen = (observed(data, rows, most, noise) for most in (_MOST_ROWS_TRIED, _MOST_ROWS))
    fits = [Fit(formula, np.empty(0), 0, 0.0)]
    if n_constants:
        limits = Limits(np.full(n_constants, -np.inf), np.full(n_constants, np.inf))
        fitter = Fitter(Curve(formula, some.columns), some.noises, limits)
        fits = fits_of(fitter, _explored(fitter, some), some)
    if fits and n_constants:
        fitter = Fitter(Curve(formula, seen.columns), seen.noises, limits)
        likeliest = min(fits, key=lambda fit: fit.length).noise
        fit = min(fits, key=lambda fit: fit.length + _handicap(fit, some))
        predicted = fit.tree.evaluate(seen.columns)
        far = [seen.outliers(predicted, each, GROSS) for each in (fit.noise, likeliest)]
        fit = converged(fitter, fit, seen, FULL_PRECISION, far[0] & far[1])
        fits = [_with_plain_signs(fit, fitter.curve)]
    if not fits or not np.isfinite(fits[0].tree.evaluate(seen.columns)).all():
        raise _unfit(
            "No constants give it a finite value on every row. Look for a division by 0, or a "
            "logarithm or root of a negative number."
        )
    return fits[0].tree, fits[0].form(seen, None)


def _handicap(fit: Fit, some: Observations) -> float:
    targets = some.noises[fit.noise]
    if targets.kind == "absolute" or len(some.noises) == 1:
        return 0
    is_rounding = np.abs(targets.residuals(fit.tree.evaluate(some.columns))).max() < _ROUNDING
    return np.inf if is_rounding else _GAIN_OF_RELATIVE * len(some.y)


def _explored(fitter: Fitter, some: Observations) -> Trials:
    """Rounds of guesses, half of which keep most constants of the best, until they gain no more."""
    formula, random = fitter.curve.formula, frozen_generator("guesses", 0)
    n_constants = len(formula.constants)
    n_guessed = n_constants - len(fitter.curve.linear_constants())
    roles = likely_roles(formula)
    axes = [Axis(some.columns[at], some.y) for at in _inputs(formula)]
    count, n_stalled = min(_GUESSES * n_guessed, _MOST_GUESSES) or 1, 0
    best = Trials(np.empty((0, n_constants)), np.empty(0, np.int64), np.empty(0, bool), np.empty(0))
    for _ in range(_MOST_ROUNDS if n_guessed else 1):
        axis = (axes[at] for at in random.randint(len(axes), size=n_constants))
        guesses = np.transpose([blind_guesses(r, next(axis), some.y, count, random) for r in roles])
        if len(best.losses):
            is_kept = random.random_sample(guesses.shape) < 1 - 1.3 / n_guessed
            is_kept[::3] = False
            parents = best.constants[random.randint(len(best.losses), size=count)]
            guesses = np.where(is_kept, parents, guesses)
        started = Trials.joined(best, fitter.started(guesses, _RACERS))
        trials = fitter.descended(started, _STEPS, _LEAST_GAIN)
        if any("period" in each for each in roles) and len(axes) == 1:
            trials.losses[_is_alias(fitter.curve, trials.constants, some, axes[0])] = np.inf
        before, best = best.best(1), trials.best(2)
        squares = [each.losses[~each.is_robust] for each in (before, best.best(1))]
        has_gained = len(squares[0]) != len(squares[1]) or (squares[1] < squares[0] - 0.002).any()
        n_stalled = 0 if has_gained or not len(best.losses) else n_stalled + 1
        if n_stalled >= n_guessed:
            break
    return best


def _is_alias(curve: Curve, constants: Floats, some: Observations, axis: Axis) -> Mask:
    """Evenly spaced rows also lie on waves that swing between them, past the Nyquist frequency."""
    values, share = curve.values(constants), 1e-6
    moved = Curve(curve.formula, some.columns + share * axis.finest).values(constants)
    return np.asarray((moved - values).std(axis=1) / share > np.pi * values.std(axis=1))


def _with_plain_signs(fit: Fit, curve: Curve) -> Fit:
    """A width that is squared, or a period, comes out positive."""
    constants, values = fit.constants, curve.values(fit.constants[None])
    guessed = sorted(set(range(len(constants))) - set(curve.linear_constants()))
    for own, other in itertools.product(guessed, range(-1, len(constants))):
        flipped: Floats = np.where(
            np.isin(range(len(constants)), (own, other)), -constants, constants
        )
        if constants[own] < 0 and np.allclose(curve.values(flipped[None]), values, 1e-12, 0):
            constants = flipped
    return replace(fit, constants=constants)


def _variables(data: Dataset) -> dict[str, Nodes | str]:
    encoding = data.encoding
    variables: dict[str, Nodes | str] = {}
    for column in encoding.columns:
        variables[column.name] = f'"{shortened(column.name)}" holds no numbers that can be used'
    for position, each in enumerate(encoding.inputs):
        column, nodes = encoding.columns[each.column], [(VARIABLE, float(position))]
        if each.form == "value":
            variables[column.name] = nodes
        elif each.form == "label":
            indicator = f"[{column.name} = {column.labels[each.label]}]"
            variables[indicator] = nodes
            variables[column.name] = f"it is a category. Write {shortened(indicator)} for 1 or 0"
            if len(column.labels) == 2:
                other = parse("1 - z", {"z": nodes}).tree
                variables[f"[{column.name} = {column.labels[0]}]"] = list(zip(*other, strict=True))
    return variables


def _inputs(formula: Formula) -> list[int]:
    ops, values = formula.tree
    return np.unique(values[(ops == VARIABLE) & (values >= 0)]).astype(int).tolist()  # type: ignore[no-any-return]


def _complete_rows(formula: Formula, data: Dataset) -> Indices:
    columns = [data.encoding.inputs[at].column for at in _inputs(formula)]
    return data.fitted[~np.isnan(data.source.X[:, columns][data.fitted]).any(axis=1)]


def _unfit(cause: str) -> InvalidInputError:
    return InvalidInputError("invalid_formula", f"The formula can't be fitted. {cause}")
