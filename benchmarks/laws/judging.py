"""Whether a formula has a law's own form, and what a line through the logarithms achieves."""

import ast
import itertools

import numpy as np
from scipy.optimize import least_squares

from benchmarks.laws.problems import Draw, Law, is_close, values_of
from roids.data.encoding import Floats

_LEEWAY = 0.1  # So that no term can vanish, and no exponent can become another.


@np.errstate(all="ignore")
def has_the_form(formula: str, law: Law, draw: Draw) -> bool:
    """Whether small changes of its constants make it the law, also far outside the data."""
    text, start = _with_unknowns(formula)

    def values(factors: Floats, X: Floats) -> Floats:
        return values_of(text, X, c=factors * start)

    def errors(factors: Floats) -> Floats:
        ratios = values(factors, draw.fresh_X) / draw.fresh_y
        return np.nan_to_num(np.tanh(ratios - 1))

    factors = np.ones(len(start))
    if len(start):
        factors = least_squares(errors, factors, method="lm", xtol=1e-15, ftol=1e-15).x
    stretch = 1000 ** np.random.default_rng(0).uniform(-1, 1, draw.fresh_X.shape)
    exact = values_of(law.formula, draw.fresh_X * stretch)
    agrees = np.abs(values(factors, draw.fresh_X * stretch) / exact - 1) < 1e-6
    is_usable = np.isfinite(exact) & (exact != 0)
    return bool((np.abs(factors - 1) < _LEEWAY).all() and agrees[is_usable].mean() >= 0.9)


def _with_unknowns(formula: str) -> tuple[str, Floats]:
    """The formula with c[0], c[1], … for its numbers, and those. Whole exponents stay."""
    numbers: list[float] = []

    class Unknowns(ast.NodeTransformer):
        def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
            power = isinstance(node.op, ast.Pow) and ast.unparse(node.right).lstrip("-")
            if power and power.removesuffix(".0").isdigit():
                node.left = self.visit(node.left)
                return node
            return self.generic_visit(node)

        def visit_Constant(self, node: ast.Constant) -> ast.AST:
            numbers.append(float(ast.unparse(node)))
            return ast.parse(f"c[{len(numbers) - 1}]", mode="eval").body

    return ast.unparse(Unknowns().visit(ast.parse(formula))), np.array(numbers)


@np.errstate(all="ignore")
def log_line_is_close(draw: Draw, is_noisy: bool) -> bool:
    """A robust line through the logarithms of the sizes, with the best product of signs."""

    def terms(X: Floats) -> Floats:
        return np.column_stack([np.ones(len(X)), np.log(np.abs(X) + 1e-300)])

    seen, logs = terms(draw.X), np.log(np.abs(draw.y) + 1e-300)
    start = np.linalg.lstsq(seen, logs)[0]
    weights = least_squares(lambda w: seen @ w - logs, start, loss="cauchy", f_scale=0.02).x

    def signs(X: Floats, odd: tuple[int, ...]) -> Floats:
        return np.asarray((np.sign(np.column_stack([-np.ones(len(X)), X])) ** odd).prod(axis=1))

    choices = itertools.product((0, 1), repeat=draw.X.shape[1] + 1)
    odd = max(choices, key=lambda each: (signs(draw.X, each) == np.sign(draw.y)).sum())
    predicted = signs(draw.fresh_X, odd) * np.exp(terms(draw.fresh_X) @ weights)
    return is_close(predicted, draw, is_noisy)
