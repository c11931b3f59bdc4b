"""A form with its constants fitted: from the fitter's trials to a tree with named constants."""

from dataclasses import dataclass, replace

import numpy as np

from roids.expression.form import Form, NamedConstant
from roids.expression.parsing import Formula
from roids.expression.trees import Tree
from roids.search.fitting.noise import Floats
from roids.search.forms.evidence import Observations
from roids.search.forms.fitter import Fitter, Mask, Trials

_MOST_STEPS = 300
_WARY_CUT = 0.6  # A robust fit still leans towards its outliers.
FULL_PRECISION = 1e-10  # As a gain in nats.


@dataclass(frozen=True)
class Fit:
    formula: Formula
    constants: Floats
    noise: int
    length: float

    @property
    def tree(self) -> Tree:
        return self.formula.with_values(self.constants.tolist())

    def form(self, seen: Observations, name: str | None, meanings: list[str] | None = None) -> Form:
        constants = (
            NamedConstant(each, self.formula.places(at), meanings[at] if meanings else None)
            for at, each in enumerate(self.formula.constants)
        )
        return Form(name, tuple(constants), seen.noises[self.noise].kind)


def fits_of(fitter: Fitter, trials: Trials, seen: Observations) -> list[Fit]:
    """By least squares: on all rows, and without those that a robust trial took for outliers."""
    fits = []
    for constants, noise, is_robust, _ in zip(*trials.best(1), strict=True):
        predicted = fitter.curve.values(constants[None])[0]
        if is_robust:
            if not (is_far := seen.outliers(predicted, noise, _WARY_CUT)).any():
                continue
            constants = _least_squares(fitter, constants, noise, ~is_far, 8, 0.02)
            predicted = fitter.curve.values(constants[None])[0]
        length = seen.evidence(predicted, len(constants), noise).length
        fits.append(Fit(fitter.curve.formula, constants, int(noise), length))
    return fits


def converged(fitter: Fitter, fit: Fit, seen: Observations, least_gain: float, is_far: Mask) -> Fit:
    """Without the rows that are far off."""
    constants = _least_squares(fitter, fit.constants, fit.noise, ~is_far, _MOST_STEPS, least_gain)
    predicted = fitter.curve.values(constants[None])[0]
    length = seen.evidence(predicted, len(constants), fit.noise).length
    return replace(fit, constants=constants, length=length)


def _least_squares(
    fitter: Fitter, constants: Floats, noise: int, kept: Mask, n_steps: int, least_gain: float
) -> Floats:
    trial = Trials(constants[None], np.array([noise]), np.zeros(1, np.bool_), np.zeros(1))
    return np.asarray(fitter.descended(trial, n_steps, least_gain, kept).constants[0])
