"""A tree as a Python expression that computes the same floats, operation for operation."""

from typing import NamedTuple

from roids.engine.trees import ADD, MULTIPLY, NAMES, NEGATE, QUOTIENT, SUBTRACT, VARIABLE, Tree

_SUM, _PRODUCT, _SIGNED, _ATOM = range(4)
_INFIX = {ADD: (" + ", _SUM), SUBTRACT: (" - ", _SUM), MULTIPLY: ("*", _PRODUCT)}


class _Term(NamedTuple):
    text: str
    precedence: int

    def within(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


def python_formula(tree: Tree) -> str:
    return tree.fold(_leaf, _operation).text


def _leaf(op: int, value: float) -> _Term:
    text = f"x{int(value)}" if op == VARIABLE else repr(value)
    return _Term(text, _SIGNED if text.startswith("-") else _ATOM)


def _operation(op: int, operands: list[_Term]) -> _Term:
    first, last = operands[0], operands[-1]
    if op in _INFIX:
        symbol, precedence = _INFIX[op]
        # Floats don't associate, so the right operand keeps its brackets at equal precedence.
        return _Term(first.within(precedence) + symbol + last.within(precedence + 1), precedence)
    if op == QUOTIENT:
        return _Term(f"{first.within(_PRODUCT)}/sqrt(1 + {last.within(_ATOM)}**2)", _PRODUCT)
    if op == NEGATE:
        return _Term(f"-{first.within(_ATOM)}", _SIGNED)
    return _Term(f"{NAMES[op]}({first.text})", _ATOM)
