"""Expression trees as flat arrays: the form that engines exchange and checkpoints store.

A tree lists its nodes in prefix order. `values` holds a variable's column, a constant's value, and
0 for an operation.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from roids.data.encoding import Encoding
from roids.expression.form import Form
from roids.expression.operators import ARITY, OPERATORS, VARIABLE, check_opcode

Value = TypeVar("Value")


class Tree(NamedTuple):
    ops: NDArray[np.uint8]
    values: NDArray[np.float64]

    def fold(
        self, leaf: Callable[[int, float], Value], apply: Callable[[int, list[Value]], Value]
    ) -> Value:
        """Combine the nodes bottom-up, by `leaf(op, value)` and `apply(op, operands)`."""
        check_opcode(int(self.ops.max()))
        stack: list[Value] = []
        for op, value in zip(self.ops[::-1].tolist(), self.values[::-1].tolist(), strict=True):
            operands = [stack.pop() for _ in range(ARITY[op])]
            stack.append(apply(op, operands) if operands else leaf(op, value))
        return stack.pop()

    def evaluate(self, columns: NDArray[np.float64]) -> NDArray[np.float64]:
        """A value for each case of (features, cases), which may not be finite."""
        with np.errstate(all="ignore"):
            values = self.fold(
                lambda op, value: columns[int(value)] if op == VARIABLE else value,
                lambda op, operands: OPERATORS[op].numpy(*operands),
            )
        return np.broadcast_to(values, columns.shape[1])

    @property
    def inputs(self) -> list[int]:
        """The positions of those that it uses."""
        return sorted({int(at) for at in self.values[self.ops == VARIABLE].tolist() if at >= 0})


class NamedTree(Protocol):
    """A tree and the names of its columns: what an export needs of a model."""

    @property
    def tree(self) -> Tree: ...

    @property
    def feature_names(self) -> tuple[str, ...]: ...

    @property
    def encoding(self) -> Encoding: ...

    @property
    def form(self) -> Form | None: ...


def has_link(model: NamedTree) -> bool:
    """Whether the tree gives log-odds, which become a probability."""
    return bool(model.encoding.classes) and not (model.form and model.form.noise == "binomial")


class Forest(NamedTuple):
    """Trees end to end."""

    ops: NDArray[np.uint8]
    values: NDArray[np.float64]
    sizes: NDArray[np.int64]

    def trees(self) -> Iterator[Tree]:
        start = 0
        for size in self.sizes.tolist():
            yield Tree(self.ops[start : start + size], self.values[start : start + size])
            start += size


def forest_of(trees: Sequence[Tree]) -> Forest:
    return Forest(
        np.concatenate([np.empty(0, np.uint8), *(tree.ops for tree in trees)]),
        np.concatenate([np.empty(0), *(tree.values for tree in trees)]),
        np.array([len(tree.ops) for tree in trees], np.int64),
    )


def tree_of(nodes: Sequence[tuple[int, float]]) -> Tree:
    ops, values = zip(*nodes, strict=True)
    return Tree(np.array(ops, np.uint8), np.array(values, np.float64))
