"""A fitted formula, evaluated with NumPy's own functions."""

import itertools
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from roids.data.table import feature_matrix
from roids.errors import InvalidInputError
from roids.expression import trees
from roids.expression.infix import Dialect, expression
from roids.expression.trees import ARITY, NAMES, VARIABLE, Tree, tree_of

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
    trees.DIVIDE: np.divide,
    trees.EXP: np.exp,
    trees.LOG: lambda x: np.log(np.abs(x)),
    trees.SQRT: lambda x: np.sqrt(np.abs(x)),
    trees.SQUARE: np.square,
    trees.ABS: np.abs,
    trees.TANH: np.tanh,
}


class _Version(BaseModel):
    format: int


class _Stored(BaseModel):
    features: Annotated[list[str], Field(min_length=1)]
    nodes: list[tuple[str, FiniteFloat]]


@dataclass(frozen=True, eq=False)
class Model:
    """A formula that predicts and exports without a server. `from_json` opens a "json" export."""

    __module__ = "roids"  # What pickles record.

    tree: Tree
    feature_names: tuple[str, ...]

    @property
    def formula(self) -> str:
        return expression(self.tree, Dialect())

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

    def export(self, format: str, *, digits: int | None = None) -> str:
        """As "text", "latex", "python", "sympy", "c" or "json". `digits` rounds the first two."""
        from roids.expression.export.formats import export

        return export(self, format, digits)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled in the versioned form, under its public name: any later release opens it."""
        return Model.from_json, (self.to_json(),)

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
    def from_json(cls, text: str | bytes) -> Self:
        """Raises InvalidInputError."""
        try:
            if _Version.model_validate_json(text).format > _FORMAT:
                raise InvalidInputError(
                    "newer_format", "A newer release of ROIDS saved this model. Upgrade to open it."
                )
            stored = _Stored.model_validate_json(text)
        except ValidationError:
            raise _not_a_model() from None
        if not _is_a_tree(stored):
            raise _not_a_model()
        nodes = [(NAMES.index(name), value) for name, value in stored.nodes]
        return cls(tree_of(nodes), tuple(stored.features))


def _is_a_tree(stored: _Stored) -> bool:
    for name, value in stored.nodes:
        if name not in NAMES or (name == NAMES[VARIABLE] and not 0 <= value < len(stored.features)):
            return False
    steps = (ARITY[NAMES.index(name)] - 1 for name, _ in stored.nodes)
    *open_places, left = itertools.accumulate(steps, initial=1)
    return left == 0 and all(open_places)


def _not_a_model() -> InvalidInputError:
    return InvalidInputError(
        "invalid_model", 'This is not a whole ROIDS model. Export it again, with format "json".'
    )
