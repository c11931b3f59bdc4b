"""The operator table. Each file here defines one `OPERATOR`, and is found without being listed."""

import importlib
import pkgutil
from collections.abc import Mapping

from roids.errors import InvalidInputError
from roids.expression.definition import Operator

VARIABLE, CONSTANT = range(2)  # The leaves' opcodes.
_LEAVES = ("variable", "constant")


def _collected() -> dict[int, Operator]:
    files = (
        importlib.import_module(f"{__name__}.{f.name}") for f in pkgutil.iter_modules(__path__)
    )
    found = sorted((file.OPERATOR for file in files), key=lambda operator: operator.opcode)
    for opcode, operator in enumerate(found, start=len(_LEAVES)):
        if operator.opcode != opcode:
            raise ImportError(
                f'Operator "{operator.name}" has the opcode {operator.opcode}, where {opcode} was '
                "expected. Give a new operator the next free opcode."
            )
    return {operator.opcode: operator for operator in found}


OPERATORS: Mapping[int, Operator] = _collected()
# By opcode, and as tuples, which compiled code can read.
NAMES = (*_LEAVES, *(operator.name for operator in OPERATORS.values()))
ARITY = (0, 0, *(operator.arity for operator in OPERATORS.values()))

# The arithmetic that simplifying and the searches reason about.
ADD, SUBTRACT, MULTIPLY, DIVIDE = map(NAMES.index, ("add", "subtract", "multiply", "divide"))
QUOTIENT, NEGATE, SQUARE, ABS = map(NAMES.index, ("aq", "negative", "square", "abs"))
POWER, LN, ROOT = map(NAMES.index, ("power", "plain_log", "plain_sqrt"))
MINIMUM, MAXIMUM = map(NAMES.index, ("minimum", "maximum"))
PRIMITIVES = tuple(op.name for op in OPERATORS.values() if op.is_primitive and not op.variant_of)
# Those whose nesting can be limited.
FUNCTIONS = tuple(map(NAMES.index, ("sin", "cos", "tanh", "exp", "log", "plain_log")))


def check_opcode(op: int) -> None:
    if not 0 <= op < len(NAMES):
        raise InvalidInputError(
            "newer_format",
            f"This formula has an unknown operator (opcode {op}). Upgrade ROIDS to open it.",
        )
