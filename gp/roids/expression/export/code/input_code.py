"""Source code that makes a formula's inputs from a row's cells."""

import inspect
import re

from roids.data.encoding import Encoding
from roids.data.headers import are_made_up
from roids.expression.export.code import python_cells

PYTHON_IMPORTS = """\
import re
import unicodedata
import warnings
from datetime import date
from typing import Any

import numpy as np"""


def in_python(encoding: Encoding, positions: list[int]) -> str:
    """`inputs_of(X)` and `inputs(row)`, which give those inputs, and all that they need."""
    used = sorted({encoding.inputs[position].column for position in positions})
    are_named = not are_made_up([column.name for column in encoding.columns])
    reads = "".join(f"    x{at} = {_python_column(encoding, at)}\n" for at in used)
    inputs = "".join(f"        {_python_input(encoding, position)},\n" for position in positions)
    source = f'''def inputs_of(X):
    """Each of the formula's inputs, for all rows."""
    cells = columns_of(X, FEATURES, {used}, {are_named})
{reads}    return [
{inputs}    ]


def inputs(row):
    return [float(values[0]) for values in inputs_of([list(row)])]
'''
    return _with_readers(source)


def _python_column(encoding: Encoding, at: int) -> str:
    column, cells = encoding.columns[at], f"cells[{at}], FEATURES[{at}]"
    if column.kind == "category":
        return f"labels({cells}, {list(column.labels)!r}, {column.label_numbers()!r})"
    if column.kind == "date":
        return f"dates({cells}, {column.date_order!r}, {column.first_year})"
    return f"numbers({cells}, X, unit={column.unit!r}, gap_code={column.gap_code!r})"


def _python_input(encoding: Encoding, position: int) -> str:
    each = encoding.inputs[position]
    x = f"x{each.column}"
    if each.form == "gap":
        return f"1.0*np.isnan({x})"
    if each.form != "value":
        x = f"by_label({x}, {[*encoding.by_label(position), each.otherwise]!r})"
    elif each.origin:
        x = f"{x} - {each.origin!r}"
    return f"filled({x}, {each.otherwise!r})" if encoding.columns[each.column].has_gaps else x


def _with_readers(source: str) -> str:
    """With each function and constant of `python_cells` that it names, directly or not."""
    rest, constants = dict(vars(python_cells)), ""
    while name := next((name for name in rest if _is_needed(name, rest[name], source)), None):
        if callable(value := rest.pop(name)):
            source += f"\n\n{inspect.getsource(value)}"
        else:
            text = ascii(value) if isinstance(value, str) else f"set({sorted(value)!a})"
            constants += f"{name} = {text}\n"
    return f"{source}\n\n{constants}".rstrip() + "\n"


def _is_needed(name: str, value: object, source: str) -> bool:
    if name.isupper():
        return re.search(rf"\b{name}\b", source) is not None
    is_reader = inspect.isfunction(value) and value.__module__ == python_cells.__name__
    return is_reader and re.search(rf"\b{name}\(|\({name},", source) is not None


def in_c(encoding: Encoding, position: int) -> str:
    """From `x`, which has a label's position, a date's days since 1970, and NAN for a gap."""
    each = encoding.inputs[position]
    column, x = encoding.columns[each.column], f"x[{each.column}]"
    is_gap = f"isnan({x})" + (f" || {x} == {column.gap_code!r}" if column.gap_code else "")
    if each.form == "gap":
        return f"{is_gap} ? 1.0 : 0.0"
    if each.form == "value":
        value = f"{x} - ({each.origin!r})" if each.origin else x
        return f"{is_gap} ? {each.otherwise!r} : {value}" if column.has_gaps else value
    table = f"(const double[]){{{', '.join(map(repr, encoding.by_label(position)))}}}"
    return f"{is_gap} ? {each.otherwise!r} : {table}[(int){x}]"


def c_refusal(encoding: Encoding, at: int) -> str:
    """A statement that returns NAN where the column's value is none that the model knows."""
    column, x = encoding.columns[at], f"x[{at}]"
    if column.kind == "category":
        fault = f"{x} < 0 || {x} >= {len(column.labels)} || {x} > floor({x})"
    elif column.kind == "date":  # Such as 20240301, or seconds: past the year 9999.
        fault = f"fabs({x}) > 3e6" if column.has_gaps else f"!(fabs({x}) <= 3e6)"
    else:
        fault = "" if column.has_gaps else f"isnan({x})"
    return fault and f"    if ({fault}) return NAN;\n"
