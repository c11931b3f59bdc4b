"""A model as a formula to paste into a cell of Excel, LibreOffice or Google Sheets."""

import itertools
import re

from roids.data.columns import Column, cell_name
from roids.data.encoding import Encoding, date_text
from roids.errors import InvalidInputError, shortened
from roids.expression.infix import Dialect, expression
from roids.expression.simplify import simplified
from roids.expression.trees import NamedTree

# Excel's limits.
_LONGEST, _DEEPEST, _LONGEST_TEXT = 8192, 64, 255
# A spreadsheet takes -x^2 for (-x)^2, so powers are written as calls. Its LOG has the base 10.
_CALLS = {"log": "LN({})", "square": "POWER({},2)", "pow": "POWER({})"}


def cell_formula(model: NamedTree) -> str:
    """For the first row of data: as the file had it, or else with the columns from A2 on."""
    dialect = Dialect(
        variable=lambda position: _input(model.encoding, position),
        number=_number,
        call=lambda name, arguments: _CALLS.get(name, name.upper() + "({})").format(arguments),
        language="spreadsheet",
        square=None,
        power=None,
        divides_constants=True,
    )
    body = expression(simplified(model.tree), dialect)
    # Unlike EXP, this can't overflow into an error.
    formula = f"=(1+TANH(({body})/2))/2" if model.encoding.classes else f"={body}"
    brackets = re.findall("[()]", re.sub('"[^"]*"', "", formula))
    depth = max(itertools.accumulate(1 if each == "(" else -1 for each in brackets), default=0)
    if len(formula) > _LONGEST or depth > _DEEPEST:
        raise _too_long(
            f"The formula has {len(formula):,} characters and {depth} levels of brackets, but a "
            f"cell takes {_LONGEST:,} and {_DEEPEST}."
        )
    return formula


def _input(encoding: Encoding, position: int) -> str:
    each = encoding.inputs[position]
    column = encoding.columns[each.column]
    cell = column.cell or cell_name(each.column, 2)
    if each.form == "groups":
        labels, constants = map(_text, column.labels), map(_number, each.constants)
        matches = _matches(column, cell, f"{{{','.join(labels)}}}")
        return f"SUMPRODUCT(({matches})*{{{','.join(constants)}}})"
    if each.form == "label":
        others = [_matches(column, cell, _text(label)) for label in column.labels]
        own = others.pop(each.label)
        return f"IF({own},1,IF(OR({','.join(others)}),0,{_number(each.otherwise)}))"
    # The product makes a number of TRUE, and an error of text such as NA.
    value = f"{cell}*100" if column.unit == "%" else f"{cell}*1"
    if column.kind == "date":
        value = f"{cell}-DATE({','.join(str(int(n)) for n in date_text(each.origin).split('-'))})"
    if each.form == "gap":
        return f'IFERROR(IF({cell}="",1,0*{cell}),1)'
    if column.has_gaps:
        return f'IFERROR(IF({cell}="",{_number(each.otherwise)},{value}),{_number(each.otherwise)})'
    return cell if column.kind == "number" and column.unit != "%" else f"({value})"


def _matches(column: Column, cell: str, labels: str) -> str:
    """Whether `=` minds letter case is a setting, and MATCH would read ? and * as wildcards."""
    if column.case_matters:
        return f"EXACT(TRIM({cell}),{labels})"
    return f"LOWER(TRIM({cell}))={labels.lower()}"


def _text(label: str) -> str:
    if len(label) > _LONGEST_TEXT:
        raise _too_long(f'The label "{shortened(label)}" has over {_LONGEST_TEXT} characters.')
    return '"' + label.replace('"', '""') + '"'


def _number(value: float) -> str:
    return repr(value).removesuffix(".0").upper()


def _too_long(cause: str) -> InvalidInputError:
    return InvalidInputError(
        "formula_too_long", f"{cause} Export a smaller size from the front, or another format."
    )
