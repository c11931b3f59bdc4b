"""A formula's values, and its derivatives by each constant, for many sets of constants at once."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from roids.expression.operators import CONSTANT, NAMES, OPERATORS, VARIABLE
from roids.expression.parsing import Formula
from roids.search.fitting.noise import Floats

# By each operand, from the operands and the result.
_DERIVATIVES: Mapping[str, tuple[Callable[..., Any], ...]] = {
    "abs": (lambda x, r: np.sign(x),),
    "add": (lambda x, y, r: 1.0, lambda x, y, r: 1.0),
    "arctan": (lambda x, r: 1 / (1 + x * x),),
    "cos": (lambda x, r: -np.sin(x),),
    "divide": (lambda x, y, r: np.divide(1, y), lambda x, y, r: -r / y),
    "exp": (lambda x, r: r,),
    "multiply": (lambda x, y, r: y, lambda x, y, r: x),
    "negative": (lambda x, r: -1.0,),
    "plain_log": (lambda x, r: 1 / x,),
    "plain_sqrt": (lambda x, r: 0.5 / r,),
    "power": (lambda x, y, r: y * r / x, lambda x, y, r: r * np.log(x)),
    "sin": (lambda x, r: np.cos(x),),
    "square": (lambda x, r: 2 * x,),
    "subtract": (lambda x, y, r: 1.0, lambda x, y, r: -1.0),
    "tanh": (lambda x, r: 1 - r * r,),
}


class Curve:
    """A formula on given rows. `constants` are (sets, constants), and values (sets, rows)."""

    def __init__(self, formula: Formula, columns: Floats) -> None:
        self.formula, self._n_rows = formula, columns.shape[1]
        # Operands first. A node has a constant's number, a value that never changes, or operands.
        self._nodes: list[tuple[int, Any]] = []

        def added(op: int, content: Any) -> int:
            self._nodes.append((op, content))
            return len(self._nodes) - 1

        def leaf(op: int, value: float) -> int:
            if op == VARIABLE and value < 0:
                return added(VARIABLE, -1 - int(value))
            return added(CONSTANT, columns[int(value)] if op == VARIABLE else value)

        def applied(op: int, operands: list[int]) -> int:
            if all(self._nodes[each][0] == CONSTANT for each in operands):
                return added(CONSTANT, OPERATORS[op].numpy(*(self._nodes[n][1] for n in operands)))
            return added(op, operands)

        formula.tree.fold(leaf, applied)

    def values(self, constants: Floats) -> Floats:
        return self._whole(self._forward(constants)[-1], len(constants))

    def with_slopes(self, constants: Floats) -> tuple[Floats, Floats]:
        """The slopes are (sets, constants, rows), and 0 where they are not finite."""
        values, slopes = self._forward(constants), np.zeros((*constants.shape, self._n_rows))
        waiting: list[tuple[int, Any]] = [(len(values) - 1, 1.0)]
        for node, slope in waiting:
            op, content = self._nodes[node]
            if op == VARIABLE:
                slopes[:, content] += slope
            elif op != CONSTANT:
                given = [*(values[each] for each in content), values[node]]
                for operand, derivative in zip(content, _DERIVATIVES[NAMES[op]], strict=True):
                    if self._nodes[operand][0] != CONSTANT:
                        waiting.append((operand, slope * derivative(*given)))
        slopes[~np.isfinite(slopes)] = 0
        return self._whole(values[-1], len(constants)), slopes

    def linear_constants(self) -> list[int]:
        """As many as it takes in, from the left, while it stays linear in all of them together."""
        linear: list[int] = []
        for constant in range(len(self.formula.constants)):
            if self._degree({*linear, constant}) <= 1:
                linear.append(constant)
        return linear

    def _degree(self, constants: set[int]) -> int:
        def applied(op: int, degrees: list[int]) -> int:
            if NAMES[op] in ("add", "subtract", "negative"):
                return max(degrees)
            is_scaling = NAMES[op] == "multiply" or (NAMES[op] == "divide" and not degrees[1])
            return sum(degrees) * (1 if is_scaling else 2)

        return self.formula.tree.fold(
            lambda op, value: int(op == VARIABLE and -1 - value in constants), applied
        )

    def _whole(self, values: Floats, n_sets: int) -> Floats:
        shape = n_sets, self._n_rows
        return values if np.shape(values) == shape else np.broadcast_to(values, shape)

    def _forward(self, constants: Floats) -> list[Any]:
        values: list[Any] = []
        for op, content in self._nodes:
            if op == VARIABLE:
                values.append(constants[:, content, None])
            elif op == CONSTANT:
                values.append(content)
            else:
                values.append(OPERATORS[op].numpy(*[values[each] for each in content]))
        return values
