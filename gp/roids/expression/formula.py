"""A tree whose constants are still open: its values and exact derivatives, for any of them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from roids.data.encoding import Floats
from roids.expression.operators import ADD, CONSTANT, MULTIPLY, NAMES, OPERATORS, VARIABLE
from roids.expression.trees import Tree, tree_of

Nodes = list[tuple[int, float]]
Places = Sequence[Sequence[int]]  # For each constant, the positions of the nodes that hold it.


class Formula(NamedTuple):
    """The constants are variables with negative numbers: the first is −1, the next −2."""

    tree: Tree
    constants: tuple[str, ...]

    @classmethod
    def of(cls, tree: Tree, places: Places) -> tuple[Self, Floats]:
        """With the constants at those places left open, and the values that they had."""
        opened = Tree(tree.ops.copy(), tree.values.copy())
        for constant, nodes in enumerate(places):
            opened.ops[list(nodes)], opened.values[list(nodes)] = VARIABLE, -1 - constant
        return cls(opened, ("",) * len(places)), tree.values[[nodes[0] for nodes in places]]

    def places(self, constant: int) -> tuple[int, ...]:
        ops, values = self.tree
        return tuple(((ops == VARIABLE) & (values == -1 - constant)).nonzero()[0].tolist())

    def with_values(self, values: Floats) -> Tree:
        tree = Tree(self.tree.ops.copy(), self.tree.values.copy())
        is_open = (tree.ops == VARIABLE) & (tree.values < 0)
        tree.ops[is_open] = CONSTANT
        tree.values[is_open] = np.asarray(values)[-1 - tree.values[is_open].astype(int)]
        return tree

    def by_label(self, constant: int, indicators: Mapping[str, Nodes]) -> tuple[Self, list[int]]:
        """With a constant for each label in place of that one; and each constant's source."""
        stem, more = self.constants[constant].partition("[")[0], len(indicators) - 1
        terms: Nodes = [(ADD, 0.0)] * more
        for at, indicator in enumerate(indicators.values()):
            terms += [(MULTIPLY, 0.0), (VARIABLE, -1.0 - constant - at), *indicator]
        nodes: Nodes = []
        for op, value in zip(self.tree.ops.tolist(), self.tree.values.tolist(), strict=True):
            is_later = op == VARIABLE and value < -1 - constant
            is_own = (op, value) == (VARIABLE, -1 - constant)
            nodes += terms if is_own else [(op, value - more * is_later)]
        names = list(self.constants)
        names[constant : constant + 1] = (f"{stem}[{label}]" for label in indicators)
        sources = sorted([*range(len(self.constants)), *[constant] * more])
        return type(self)(tree_of(nodes), tuple(names)), sources

    def linear_constants(self, left_out: Collection[int] = ()) -> list[int]:
        """As many as it takes in, from the left, while it stays linear in all of them together."""
        linear: list[int] = []
        for constant in range(len(self.constants)):
            if constant not in left_out and is_linear(
                self.tree, -1 - np.array([*linear, constant])
            ):
                linear.append(constant)
        return linear


def is_linear(tree: Tree, variables: Collection[float]) -> bool:
    def degree(op: int, degrees: list[int]) -> int:
        if NAMES[op] in ("add", "subtract", "negative"):
            return max(degrees)
        is_scaling = op == MULTIPLY or (NAMES[op] == "divide" and not degrees[1])
        return sum(degrees) * (1 if is_scaling else 2)

    own = set(variables)
    return tree.fold(lambda op, value: int(op == VARIABLE and value in own), degree) <= 1


class Curve:
    """A formula on (inputs, rows). `constants` are (sets, constants), and values (sets, rows)."""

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
            return added(CONSTANT, columns[int(value)] if op == VARIABLE else np.float64(value))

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
        while waiting:
            node, slope = waiting.pop()
            op, content = self._nodes[node]
            if op == VARIABLE:
                slopes[:, content] += slope
            elif op != CONSTANT:
                given = [*(values[each] for each in content), values[node]]
                for operand, derivative in zip(content, OPERATORS[op].derivatives, strict=True):
                    if self._nodes[operand][0] != CONSTANT:
                        waiting.append((operand, slope * derivative(*given)))
        slopes[~np.isfinite(slopes)] = 0
        return self._whole(values[-1], len(constants)), slopes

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


@np.errstate(all="ignore")
def slopes_of(tree: Tree, places: Places, columns: Floats) -> Floats:
    """(rows, constants) derivatives, at (inputs, rows)."""
    formula, constants = Formula.of(tree, places)
    return np.asarray(Curve(formula, columns).with_slopes(constants[None])[1][0].T)
