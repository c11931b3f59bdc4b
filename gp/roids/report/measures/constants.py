"""A formula's constants as they are reported, given that its shape is right."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from roids.data.encoding import Floats
from roids.expression.operators import CONSTANT, DIVIDE, MULTIPLY, NEGATE, QUOTIENT, SUBTRACT
from roids.expression.trees import Tree
from roids.expression.uncertainty import t_quantile
from roids.report.measures.band import LEVEL
from roids.search.fitting.fit import Fit

CAVEAT = "The errors and the 95% intervals assume that the formula's shape is right."

_Signed = tuple[list[float], int | None]  # The nodes' values, and the place of a leading factor.


@dataclass(frozen=True)
class Constant:
    """It has no error if it is at a bound, or if others can make up for any change of it."""

    value: float
    standard_error: float | None
    name: str | None = None
    meaning: str | None = None
    lower: float | None = None
    upper: float | None = None

    def shown(self, value: float | None = None) -> str:
        """Its value, or another, down to the second digit of its error."""
        value, error = self.value if value is None else value, self.standard_error
        if not error or not value:
            return f"{value:.5g}"
        digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(error)) + 2
        return f"{float(f'{value:.{min(max(digits, 2), 15)}g}'):.15g}"

    def __str__(self) -> str:
        """Such as "0.005522 ± 0.000021", or "Km = 0.0641 ± 0.0083"."""
        error = "?" if self.standard_error is None else f"{float(f'{self.standard_error:.2g}'):g}"
        return f"{self.name} = " * bool(self.name) + f"{self.shown()} ± {error}"


def constants_of(fit: Fit) -> list[Constant]:
    """From left to right."""
    named: list[tuple[str | None, str | None]]
    named = [(e.name, e.meaning) for e in fit.form.constants] if fit.form else []
    values = (fit.tree.values if fit.form else _with_signs(fit.tree))[[at[0] for at in fit.places]]
    every = zip(values, fit.standard_errors, named or [(None, None)] * len(values), strict=True)
    return [_constant(fit, value, error, *names) for value, error, names in every]


def differences_of(fit: Fit, constants: list[Constant]) -> list[Constant]:
    """Between the labels of a constant: all pairs of up to four, or else each from the first."""
    names, found = [each.name or "" for each in constants], []
    labelled = (at for at, name in enumerate(names) if "[" in name)
    for _, group in itertools.groupby(labelled, lambda at: names[at].partition("[")[0]):
        pairs = list(itertools.combinations(own := list(group), 2))
        for i, j in pairs if len(own) <= 4 else pairs[: len(own) - 1]:
            is_known = np.isfinite(fit.standard_errors[[i, j]]).all()
            error = float(np.linalg.norm(fit.root[:, j] - fit.root[:, i])) if is_known else math.nan
            value = constants[j].value - constants[i].value
            found.append(_constant(fit, value, error, f"{names[j]} - {names[i]}"))
    return found


def _constant(
    fit: Fit, value: float, error: float, name: str | None = None, meaning: str | None = None
) -> Constant:
    if not math.isfinite(error):
        return Constant(float(value), None, name, meaning)
    value, reach = float(value), t_quantile(LEVEL, fit.degrees) * float(error)
    return Constant(value, float(error), name, meaning, value - reach, value + reach)


def _with_signs(tree: Tree) -> Floats:
    """Its values as a reader takes them: the 2 of a - 2*x is negative."""

    def applied(op: int, operands: list[_Signed]) -> _Signed:
        last, leading = operands[-1]
        if op in (SUBTRACT, NEGATE) and leading is not None:
            last[leading] *= -1
        first = operands[0][1] if op in (MULTIPLY, DIVIDE, QUOTIENT) else None
        values = [0.0, *(v for each, _ in operands for v in each)]
        return values, None if first is None else first + 1

    return np.array(tree.fold(lambda op, v: ([v], 0 if op == CONSTANT else None), applied)[0])
