"""A fitted formula, evaluated with NumPy's own functions."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from roids.data.table import feature_matrix
from roids.engine import trees
from roids.engine.formula import python_formula
from roids.engine.trees import NAMES, VARIABLE, Tree, tree_of
from roids.errors import InvalidInputError

_FORMAT = 1
_ROWS_AT_ONCE = 8192


def _analytic_quotient(numerator: Any, denominator: Any) -> Any:
    return numerator / np.sqrt(1 + denominator * denominator)


NUMPY_FUNCTIONS: Mapping[int, Callable[..., Any]] = {
    trees.ADD: np.add,
    trees.SUBTRACT: np.subtract,
    trees.MULTIPLY: np.multiply,
    trees.QUOTIENT: _analytic_quotient,
    trees.SIN: np.sin,
    trees.COS: np.cos,
    trees.NEGATE: np.negative,
}


@dataclass(frozen=True)
class Model:
    tree: Tree
    feature_names: tuple[str, ...]

    @property
    def formula(self) -> str:
        return python_formula(self.tree)

    @property
    def variables(self) -> dict[str, str]:
        return {f"x{column}": name for column, name in enumerate(self.feature_names)}

    @property
    def size(self) -> int:
        return len(self.tree.ops)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """One value for each row of `X`; not finite where the formula overflows."""
        rows = feature_matrix(X, "X", len(self.feature_names))
        predictions = np.empty(len(rows))
        with np.errstate(all="ignore"):
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                block = slice(start, start + _ROWS_AT_ONCE)
                predictions[block] = self._evaluate(np.ascontiguousarray(rows[block].T))
        return predictions

    def _evaluate(self, columns: NDArray[np.float64]) -> Any:
        return self.tree.fold(
            lambda op, value: columns[int(value)] if op == VARIABLE else value,
            lambda op, operands: NUMPY_FUNCTIONS[op](*operands),
        )

    def to_json(self) -> str:
        ops, values = self.tree
        nodes = [[NAMES[op], value] for op, value in zip(ops, values.tolist(), strict=True)]
        return json.dumps({"format": _FORMAT, "features": self.feature_names, "nodes": nodes})

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        if stored["format"] > _FORMAT:
            raise InvalidInputError(
                "newer_format", "A newer release of ROIDS saved this model. Upgrade to open it."
            )
        nodes = [(NAMES.index(name), value) for name, value in stored["nodes"]]
        return cls(tree_of(nodes), tuple(stored["features"]))
