"""From a formula as people type it to a tree. The text is only read, and never executed."""

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from roids.data.encoding import MOST_INDICATED
from roids.errors import InvalidInputError, shortened
from roids.expression.formula import Formula, Nodes
from roids.expression.operators import (
    ADD,
    CONSTANT,
    DIVIDE,
    MAXIMUM,
    MINIMUM,
    MULTIPLY,
    NAMES,
    NEGATE,
    POWER,
    SQUARE,
    SUBTRACT,
    VARIABLE,
)
from roids.expression.trees import tree_of

LONGEST_TEXT = 2000
_DEEPEST, _MOST_NODES = 40, 500
_TOKEN = re.compile(
    r"""(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)
    |(?P<name>[^\W\d][\w.]*)
    |(?P<quoted>"([^"\\]|\\.)*"|'[^']*'|`[^`]*`|\[[^][=]*=[^]]*\])
    |(?P<sign>\*\*|\S)""",
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "~": "="}
_CLOSERS = {"(": ")", "[": "]"}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_EXTREMES = {"min": MINIMUM, "max": MAXIMUM}


def _applied(name: str) -> Callable[[Nodes], Nodes]:
    return lambda x: [(NAMES.index(name), 0.0), *x]


def _joined(op: int, first: Nodes, last: Nodes | float) -> Nodes:
    return [(op, 0.0), *first, *(last if isinstance(last, list) else [(CONSTANT, last)])]


def _hyperbolic(op: int) -> Callable[[Nodes], Nodes]:
    exp, minus = _applied("exp"), _applied("negative")
    return lambda x: _joined(DIVIDE, _joined(op, exp(x), exp(minus(x))), 2.0)


FUNCTIONS: Mapping[str, Callable[[Nodes], Nodes]] = {
    **{name: _applied(name) for name in ("abs", "arctan", "cos", "exp", "sin", "tanh")},
    "atan": _applied("arctan"),
    "cosh": _hyperbolic(ADD),
    "ln": _applied("plain_log"),
    "log": _applied("plain_log"),
    "log2": lambda x: _joined(DIVIDE, _applied("plain_log")(x), math.log(2)),
    "log10": lambda x: _joined(DIVIDE, _applied("plain_log")(x), math.log(10)),
    "sinh": _hyperbolic(SUBTRACT),
    "sqrt": _applied("plain_sqrt"),
    "tan": lambda x: _joined(DIVIDE, _applied("sin")(x), _applied("cos")(x)),
}


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse(text: str, variables: Mapping[str, Nodes | str], target: str | None = None) -> Formula:
    """`variables` has what each name stands for, or else why it can't be used.

    Any other name is a constant, as is `name[column]`. The text may begin with `target =`. Raises
    InvalidInputError.
    """
    return _Parser(text, variables, target).formula()


class _Parser:
    def __init__(self, text: str, variables: Mapping[str, Nodes | str], target: str | None) -> None:
        self._text, self._variables, self._target = text, variables, target
        self._tokens: list[_Token] = []
        for match in _TOKEN.finditer(text):
            kind, word, start = match.lastgroup or "", match[0], match.start()
            stem = word.rstrip(_RAISED) if kind == "name" and word not in variables else word
            self._tokens += [_Token(kind, _SPELLINGS.get(stem, stem), start)] * bool(stem)
            if digits := "".join(str(_RAISED.index(each)) for each in word[len(stem) :]):
                self._tokens += [_Token("sign", "^", start), _Token("number", digits, start)]
        self._tokens.append(_Token("end", "", len(text)))
        self._constants: dict[str, int] = {}
        self._depth, self._words = 0, set(map(self._name, self._tokens))

    def formula(self) -> Formula:
        if len(self._tokens) > 2 and self._tokens[1].text == "=":
            if self._name(left := self._tokens[0]) not in (self._target, "y"):
                raise self._error(left, f'the left side must be the target, "{self._target}"')
            del self._tokens[:2]
        nodes = self._sum()
        self._expect("")
        return Formula(tree_of(nodes), tuple(self._constants))

    def _sum(self) -> Nodes:
        nodes = self._product()
        while sign := self._taken("+", "-"):
            nodes = _joined(ADD if sign == "+" else SUBTRACT, nodes, self._product())
        return self._checked(nodes)

    def _product(self) -> Nodes:
        nodes = self._signed()
        while sign := self._taken("*", "/"):
            nodes = _joined(MULTIPLY if sign == "*" else DIVIDE, nodes, self._signed())
        return nodes

    def _signed(self) -> Nodes:
        """As in mathematics, −x^2 is −(x^2), and x^y^z is x^(y^z)."""
        self._depth += 1
        if self._depth > _DEEPEST:
            raise self._error(self._tokens[0], f"it is nested over {_DEEPEST} deep")
        if sign := self._taken("+", "-"):
            nodes = [(NEGATE, 0.0)] * (sign == "-") + self._signed()
        elif [each.text for each in self._tokens[:2]] == ["e", "^"] and "e" not in self._variables:
            # Raised to a power that has a column, e is Euler's number. Elsewhere it is a constant.
            base, self._tokens = self._tokens[0], self._tokens[2:]
            above = self._signed()
            is_euler = bool(tree_of(above).inputs)
            nodes = (
                FUNCTIONS["exp"](above) if is_euler else _joined(POWER, self._named(base), above)
            )
        else:
            nodes = self._atom()
            if self._taken("^"):
                above = self._signed()
                is_square = above == [(CONSTANT, 2.0)]
                nodes = [(SQUARE, 0.0), *nodes] if is_square else _joined(POWER, nodes, above)
        self._depth -= 1
        return nodes

    def _atom(self) -> Nodes:
        token = self._tokens[0]
        if token.text in _CLOSERS:
            return self._bracketed()
        if token.kind not in ("number", "name", "quoted"):
            raise self._error(token, "a number, a name or a bracket should come here")
        del self._tokens[0]
        if token.kind == "number":
            if not math.isfinite(value := float(token.text)):
                raise self._error(token, "the number is too large")
            return [(CONSTANT, value)]
        if token.kind != "name" or self._tokens[0].text not in _CLOSERS:
            return self._named(token)
        if (function := token.text.lower()) in FUNCTIONS:
            return self._checked(FUNCTIONS[function](self._bracketed()))
        if self._tokens[0].text == "[" and token.text not in self._variables:
            return self._for_each_label(token)
        if function not in _EXTREMES or not self._taken("("):
            raise self._error(
                token,
                f'there is no function "{shortened(token.text)}". Write * for a product, or '
                f"use one of {', '.join(sorted([*FUNCTIONS, *_EXTREMES]))}",
            )
        first = self._sum()
        if not self._taken(","):
            raise self._error(token, f"{function} takes two values, as in {function}(x, 0)")
        nodes = _joined(_EXTREMES[function], first, self._sum())
        self._expect(")")
        return self._checked(nodes)

    def _for_each_label(self, token: _Token) -> Nodes:
        start = self._tokens[0].start + 1
        while self._tokens[0].text not in ("]", ""):
            del self._tokens[0]
        column = _unquoted(self._text[start : self._tokens[0].start].strip())
        self._expect("]")
        if not any(name.startswith(f"[{column} = ") for name in self._variables):
            raise self._error(
                token,
                f'"{shortened(column)}" is no category of up to {MOST_INDICATED} labels. If its '
                "numbers are labels, set its kind to category. For a product, write *",
            )
        return self._constant(f"{token.text}[{column}]")

    def _constant(self, name: str) -> Nodes:
        return [(VARIABLE, -1.0 - self._constants.setdefault(name, len(self._constants)))]

    def _named(self, token: _Token) -> Nodes:
        name = self._name(token)
        if isinstance(nodes := self._variables.get(name), str):
            raise self._error(token, nodes)
        if nodes is not None:
            return nodes
        if name == self._target:
            raise self._error(token, "the target can't be on the right side")
        if token.kind == "quoted":
            raise self._error(token, f"the table has no {shortened(token.text)}")
        if name in FUNCTIONS:
            raise self._error(token, f"{name} needs brackets, as in {name}(x)")
        if name in ("pi", "π"):
            return [(CONSTANT, math.pi)]
        for column in (*self._variables, self._target or ""):
            # Beside the column t, a constant T is usual, and so is Y beside the target y.
            is_meant = len(name) > 1 or (column not in self._words and column != self._target)
            if column.casefold() == name.casefold() and is_meant:
                raise self._error(
                    token,
                    f'the table has "{shortened(column)}". Write that, or give the constant '
                    "another name",
                )
        return self._constant(name)

    def _name(self, token: _Token) -> str:
        """An indicator is named `[column = label]`, however it was spaced and quoted."""
        if token.kind != "quoted":
            return token.text
        if token.text[0] != "[":
            return _unquoted(token.text)
        column, _, label = token.text[1:-1].partition("=")
        return f"[{_unquoted(column.strip())} = {_unquoted(label.strip())}]"

    def _bracketed(self) -> Nodes:
        closer = _CLOSERS[self._tokens.pop(0).text]
        nodes = self._sum()
        self._expect(closer)
        return nodes

    def _taken(self, *signs: str) -> str | None:
        return self._tokens.pop(0).text if self._tokens[0].text in signs else None

    def _expect(self, closer: str) -> None:
        if (token := self._tokens.pop(0)).text == closer:
            return
        if token.kind == "end":
            raise self._error(token, f'a "{closer}" is missing')
        if token.kind != "sign" or token.text in _CLOSERS:
            raise self._error(token, "a sign is missing. Write * for a product")
        raise self._error(token, f'"{token.text}" is out of place')

    def _checked(self, nodes: Nodes) -> Nodes:
        if len(nodes) > _MOST_NODES:
            raise self._error(self._tokens[0], f"it has over {_MOST_NODES} nodes")
        return nodes

    def _error(self, token: _Token, cause: str) -> InvalidInputError:
        rest = self._text[token.start :][:12]
        place = f'character {token.start + 1} ("{rest}")' if rest else "its end"
        return InvalidInputError(
            "invalid_formula", f"The formula can't be read at {place}: {cause}."
        )


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'`":
        return text
    try:
        return str(json.loads(text))
    except ValueError:
        return text[1:-1]
