"""The formats that a model can be exported in."""

from roids.errors import InvalidInputError, shortened
from roids.expression.export import stored
from roids.expression.export.code import programs
from roids.expression.export.spreadsheet import formula
from roids.expression.export.text import readable
from roids.expression.prediction import FittedTree

_READABLE = {"text": readable.plain_text, "latex": readable.latex}
_EXACT = {
    "python": programs.python_module,
    "sympy": programs.sympy_module,
    "c": programs.c_source,
    "spreadsheet": formula.cell_formula,
    "json": stored.to_json,
}
FORMATS = (*_READABLE, *_EXACT)


def export(model: FittedTree, format: str, digits: int | None = None) -> str:
    """`digits` rounds the constants of "text" and "latex". Nothing else is ever rounded."""
    if format not in FORMATS:
        raise InvalidInputError(
            "invalid_request",
            f'format "{shortened(format)}" is unknown. Choose one of {", ".join(FORMATS)}.',
        )
    if digits is not None and (format in _EXACT or not 1 <= digits <= 17):
        raise InvalidInputError(
            "invalid_request", 'digits goes from 1 to 17, and only with format "text" or "latex".'
        )
    return _EXACT[format](model) if format in _EXACT else _READABLE[format](model, digits)
