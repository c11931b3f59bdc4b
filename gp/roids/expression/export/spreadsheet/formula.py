"""A model as a formula to paste into a cell of Excel or LibreOffice."""

import itertools
import re

from roids.errors import InvalidInputError, shortened
from roids.expression.algebra.simplify import simplified
from roids.expression.export.infix import Dialect, expression
from roids.expression.export.spreadsheet import sheet_cells
from roids.expression.prediction import used_columns
from roids.expression.trees import NamedTree, has_link

# Excel's limits.
_LONGEST, _DEEPEST, _LONGEST_TEXT, _MOST_ARGUMENTS = 8192, 64, 255, 255
# A spreadsheet takes -x^2 for (-x)^2, so powers are written as calls. Its LOG has the base 10.
_CALLS = {"log": "LN({})", "square": "POWER({},2)", "pow": "POWER({})"}


def cell_formula(model: NamedTree) -> str:
    """For the first row of data: as the file had it, or else with the columns from A2 on."""
    for at in used_columns(model):
        for label in model.encoding.columns[at].labels:
            if len(label) > _LONGEST_TEXT:
                shown = shortened(label)
                raise _too_long(f'The label "{shown}" has over {_LONGEST_TEXT} characters.')
    dialect = Dialect(
        variable=lambda position: sheet_cells.input_formula(model.encoding, position),
        number=sheet_cells.number,
        call=lambda name, arguments: _CALLS.get(name, name.upper() + "({})").format(arguments),
        language="spreadsheet",
        square=None,
        power=None,
        divides_constants=True,
    )
    body = expression(simplified(model.tree), dialect)
    # Unlike EXP, this can't overflow into an error.
    body = f"(1+TANH(({body})/2))/2" if has_link(model) else body
    checks = _checks(model)
    check = checks[0] if len(checks) == 1 else f"AND({','.join(checks)})"
    formula = f"=IF({check},{body},NA())" if checks else f"={body}"
    brackets = re.findall("[()]", re.sub('"[^"]*"', "", formula))
    depth = max(itertools.accumulate(1 if each == "(" else -1 for each in brackets), default=0)
    if len(formula) > _LONGEST or depth > _DEEPEST:
        raise _too_long(
            f"The formula has {len(formula):,} characters and {depth} levels of brackets, but a "
            f"cell takes {_LONGEST:,} and {_DEEPEST}."
        )
    return formula


def _checks(model: NamedTree) -> list[str]:
    """A sheet would take an empty cell for 0, and text for whatever its language makes of it."""
    encoding, used = model.encoding, sorted(used_columns(model))
    bare = [at for at in used if sheet_cells.is_bare(encoding.columns[at])]
    cells = [sheet_cells.cell_of(encoding, at) for at in bare]
    groups = (cells[at : at + _MOST_ARGUMENTS] for at in range(0, len(cells), _MOST_ARGUMENTS))
    others = (sheet_cells.check(encoding, at) for at in used if at not in bare)
    return [*(f"COUNT({','.join(group)})={len(group)}" for group in groups), *filter(None, others)]


def _too_long(cause: str) -> InvalidInputError:
    return InvalidInputError(
        "formula_too_long", f"{cause} Export a smaller size from the front, or another format."
    )
