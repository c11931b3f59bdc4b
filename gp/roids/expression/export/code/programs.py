"""A model as source code. Columns' names and labels appear only inside string literals."""

from collections.abc import Sequence

from roids.expression.algebra.simplify import simplified
from roids.expression.export.code import input_code
from roids.expression.export.infix import Dialect, expression
from roids.expression.prediction import used_columns
from roids.expression.trees import NamedTree, has_link


def python_module(model: NamedTree) -> str:
    used = model.tree.inputs
    dialect = Dialect(variable=lambda at: f"x[{used.index(at)}]", call="np.{}({})".format)
    body = f"np.zeros(len(X)) + ({expression(simplified(model.tree), dialect)})"
    return f'''{input_code.PYTHON_IMPORTS}

FEATURES = {list(model.feature_names)!r}


def predict(X):
    """One value for each row of X: a DataFrame, or rows of the FEATURES in that order."""
    x = inputs_of(X)
    return {f"1/(1 + np.exp(-({body})))" if has_link(model) else body}


{input_code.in_python(model.encoding, used)}'''


def sympy_module(model: NamedTree) -> str:
    is_plain = model.encoding.is_plain
    used = range(len(model.feature_names)) if is_plain else model.tree.inputs
    dialect = Dialect(
        variable=lambda position: f"symbols[{used.index(position)}]",
        number=lambda value: f'sympy.Float("{value:.17g}",17)',
        call="sympy.{}({})".format,
        language="sympy",
        divides_constants=True,
    )
    body = expression(simplified(model.tree), dialect)
    imports, names, readers = "import sympy", "FEATURES", ""
    if not is_plain:
        imports = f"{input_code.PYTHON_IMPORTS}\n{imports}"
        names = repr([*map(model.encoding.name, used)])
        readers = "\n# For a row: expression.subs(zip(symbols, inputs(row)))\n\n\n"
        readers += input_code.in_python(model.encoding, list(used))
    return f"""{imports}

FEATURES = {list(model.feature_names)!r}

symbols = [sympy.Symbol(name, real=True) for name in {names}]
expression = {f"1/(1 + sympy.exp(-({body})))" if has_link(model) else body}
{readers}"""


def c_source(model: NamedTree) -> str:
    encoding = model.encoding
    variable = "x[{}]".format if encoding.is_plain else "input{}".format
    dialect = Dialect(variable, language="c", square=None, power=None, divides_constants=True)
    body = expression(simplified(model.tree), dialect)
    arrays = _c_strings("features", model.feature_names) + "".join(
        _c_strings(f"labels{position}", column.labels)
        for position, column in enumerate(encoding.columns)
        if column.labels
    )
    square = "static double square(double value) { return value * value; }\n\n"
    note, inputs = "x has a value for each of the features, in that order.", ""
    if any(column.unit for column in encoding.columns):
        note += "\n   A number is in its column's unit, so 12% is 12."
    if not encoding.is_plain:
        note += "\n   For a category i, x[i] is the position in labels<i>, or NAN for any other."
        note += "\n   A date is the days since 1970, and a gap is NAN."
        note += "\n   The result is NAN for a gap in a column that had none, or a wrong position."
        inputs = "".join(input_code.c_refusal(encoding, at) for at in sorted(used_columns(model)))
        inputs += "".join(
            f"    const double input{position} = {input_code.in_c(encoding, position)};\n"
            for position in model.tree.inputs
        )
    return f"""#include <math.h>

{arrays}{square if "square(" in body else ""}/* {note} */
double predict(const double x[]) {{
{inputs}    return {f"1/(1 + exp(-({body})))" if has_link(model) else body};
}}
"""


def _c_strings(name: str, texts: Sequence[str]) -> str:
    lines = "".join(f'    "{_c_escaped(text)}",\n' for text in texts)
    return f"const char *const {name}[{len(texts)}] = {{\n{lines}}};\n\n"


def _c_escaped(text: str) -> str:
    return "".join(
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
        for byte in text.encode(errors="replace")
    )
