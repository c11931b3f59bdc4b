"""A model as source code. The columns' names appear only inside string literals."""

from roids.expression.infix import Dialect, expression
from roids.expression.simplify import simplified
from roids.expression.trees import NamedTree


def python_module(model: NamedTree) -> str:
    dialect = Dialect(variable="X[:, {}]".format, call="np.{}({})".format)
    return f'''import numpy as np

FEATURES = {list(model.feature_names)!r}


def predict(X):
    """One value for each row of X, whose columns are FEATURES in that order."""
    X = np.asarray(X, dtype=float)
    return np.zeros(len(X)) + ({expression(simplified(model.tree), dialect)})
'''


def sympy_module(model: NamedTree) -> str:
    dialect = Dialect(
        variable="symbols[{}]".format,
        number=lambda value: f'sympy.Float("{value:.17g}",17)',
        call="sympy.{}({})".format,
        language="sympy",
        divides_constants=True,
    )
    return f"""import sympy

FEATURES = {list(model.feature_names)!r}

symbols = [sympy.Symbol(name, real=True) for name in FEATURES]
expression = {expression(simplified(model.tree), dialect)}
"""


def c_source(model: NamedTree) -> str:
    dialect = Dialect("x[{}]".format, language="c", square=None, divides_constants=True)
    body = expression(simplified(model.tree), dialect)
    names = "".join(f'    "{_c_escaped(name)}",\n' for name in model.feature_names)
    square = "static double square(double value) { return value * value; }\n\n"
    return f"""#include <math.h>

const char *const features[{len(model.feature_names)}] = {{
{names}}};

{square if "square(" in body else ""}/* x has a value for each of the features, in that order. */
double predict(const double x[]) {{
    return {body};
}}
"""


def _c_escaped(text: str) -> str:
    return "".join(
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
        for byte in text.encode(errors="replace")
    )
