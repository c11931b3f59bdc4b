"""A fitted formula, evaluated with NumPy's own functions."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roids.data.table import feature_matrix
from roids.expression.export import formats, stored
from roids.expression.infix import Dialect, expression
from roids.expression.operators import OPERATORS, VARIABLE
from roids.expression.trees import Tree

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Model:
    """A formula that predicts and exports without a server.

    Get one from `Model.from_json`, or as the `model_` of a fitted `ROIDSRegressor`.

    Attributes:
        tree: The formula's nodes. Their form is internal.
        feature_names: The names of the columns that `predict` takes, in order.
    """

    __module__ = "roids"  # What pickles record.

    tree: Tree
    feature_names: tuple[str, ...]

    @property
    def formula(self) -> str:
        """A Python expression in `x0`, `x1`, … and NumPy's functions, with exact constants."""
        return expression(self.tree, Dialect())

    @property
    def variables(self) -> dict[str, str]:
        """The column that each of `x0`, `x1`, … stands for."""
        return {f"x{column}": name for column, name in enumerate(self.feature_names)}

    @property
    def size(self) -> int:
        """The number of nodes: operators, variables and constants."""
        return len(self.tree.ops)

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """Evaluate the formula.

        Args:
            X: (rows, features) finite numbers, with the columns in the order of `feature_names`.

        Returns:
            (rows,) values, which are not finite where the formula overflows.

        Raises:
            InvalidInputError: `X` has another shape, or a value that is not a finite number.
        """
        rows = feature_matrix(X, "X", len(self.feature_names))
        predictions = np.empty(len(rows))
        with np.errstate(all="ignore"):
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                block = slice(start, start + _ROWS_AT_ONCE)
                predictions[block] = self._evaluate(np.ascontiguousarray(rows[block].T))
        return predictions

    def export(self, format: str, *, digits: int | None = None) -> str:
        """Write the formula in another language, with the columns' names.

        Args:
            format: "text" or "latex" to read; "python", "sympy" or "c" for source code; "json"
                for what `from_json` opens.
            digits: Round the constants of "text" or "latex" to this many significant digits, from
                1 to 17. They are exact if it is left out, as in all other formats.

        Raises:
            InvalidInputError: The format is unknown, or `digits` does not suit it.
        """
        return formats.export(self, format, digits)

    def to_json(self) -> str:
        """The model in a form that `from_json` opens, in this release and every later one."""
        return stored.to_json(self)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Open a saved model.

        Args:
            text: What `to_json` or a "json" export gave: the content, and not a file's name.

        Raises:
            InvalidInputError: It is not a whole model, or a newer release saved it.
        """
        return cls(*stored.from_json(text))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled in the versioned form, under its public name: any later release opens it."""
        return Model.from_json, (self.to_json(),)

    def _evaluate(self, columns: NDArray[np.float64]) -> Any:
        return self.tree.fold(
            lambda op, value: columns[int(value)] if op == VARIABLE else value,
            lambda op, operands: OPERATORS[op].numpy(*operands),
        )
