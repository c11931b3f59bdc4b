"""A model as source code. Columns' names and labels appear only inside string literals."""

from collections.abc import Sequence

from roids.data.encoding import plain_encoding
from roids.expression.export import input_code
from roids.expression.infix import Dialect, expression
from roids.expression.prediction import used_inputs
from roids.expression.simplify import simplified
from roids.expression.trees import NamedTree

_BY_NAME = """\
    if set(FEATURES) & set(getattr(X, "columns", ())):  # A DataFrame goes by its names.
        X = X[FEATURES]
"""


def python_module(model: NamedTree) -> str:
    if model.encoding.is_plain:
        readers, matrix, places = "", "np.asarray(X, dtype=float)", range(len(model.feature_names))
        columns = dict(zip(places, places, strict=True))
    else:
        readers = _python_inputs(model)
        matrix = "np.array([inputs(row) for row in np.asarray(X, dtype=object)])"
        columns = {position: place for place, position in enumerate(used_inputs(model))}
    dialect = Dialect(variable=lambda at: f"X[:, {columns[at]}]", call="np.{}({})".format)
    body = f"np.zeros(len(X)) + ({expression(simplified(model.tree), dialect)})"
    is_of_first_release = model.encoding == plain_encoding(model.feature_names)
    return f'''import numpy as np

FEATURES = {list(model.feature_names)!r}

{readers}
def predict(X):
    """One value for each row of X, whose columns are FEATURES in that order."""
{"" if is_of_first_release else _BY_NAME}    X = {matrix}
    return {f"1/(1 + np.exp(-({body})))" if model.encoding.classes else body}
'''


def sympy_module(model: NamedTree) -> str:
    is_plain = model.encoding.is_plain
    used = range(len(model.feature_names)) if is_plain else used_inputs(model)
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
        imports, names = f"import numpy as np\n{imports}", repr([*map(model.encoding.name, used)])
        readers = (
            f"\n{_python_inputs(model)}\n# For a row: expression.subs(zip(symbols, inputs(row)))"
        )
    return f"""{imports}

FEATURES = {list(model.feature_names)!r}
{readers}
symbols = [sympy.Symbol(name, real=True) for name in {names}]
expression = {f"1/(1 + sympy.exp(-({body})))" if model.encoding.classes else body}
"""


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
    if not encoding.is_plain:
        note += "\n   For a category i, x[i] is the position in labels<i>, or NAN for any other."
        note += "\n   A date is the days since 1970, and a gap is NAN."
        inputs = "".join(
            f"    const double input{position} = {input_code.in_c(encoding, position)};\n"
            for position in used_inputs(model)
        )
    return f"""#include <math.h>

{arrays}{square if "square(" in body else ""}/* {note} */
double predict(const double x[]) {{
{inputs}    return {f"1/(1 + exp(-({body})))" if encoding.classes else body};
}}
"""


def _python_inputs(model: NamedTree) -> str:
    lines = (f"        {input_code.in_python(model.encoding, at)},\n" for at in used_inputs(model))
    return f"{input_code.PYTHON_READERS}\ndef inputs(row):\n    return [\n{''.join(lines)}    ]\n\n"


def _c_strings(name: str, texts: Sequence[str]) -> str:
    lines = "".join(f'    "{_c_escaped(text)}",\n' for text in texts)
    return f"const char *const {name}[{len(texts)}] = {{\n{lines}}};\n\n"


def _c_escaped(text: str) -> str:
    return "".join(
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
        for byte in text.encode(errors="replace")
    )
