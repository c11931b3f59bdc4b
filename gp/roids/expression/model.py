"""A fitted formula, evaluated with NumPy's own functions."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roids.data.encoding import Encoding, Floats, plain_encoding
from roids.data.linear import probability
from roids.data.table import finite
from roids.expression.curves import Solution, solutions
from roids.expression.export import formats, stored
from roids.expression.export.code.formula import numpy_formula
from roids.expression.form import Form
from roids.expression.prediction import evaluated, predict_rows
from roids.expression.trees import Tree, has_link
from roids.expression.uncertainty import Uncertainty

_AS_THEY_ARE = Encoding((), ())


@dataclass(frozen=True, eq=False)
class Model:
    """A formula that predicts and exports without a server.

    Get one from `Model.from_json`, or as the `model_` of a fitted `ROIDSRegressor`.

    Attributes:
        tree: The formula's nodes. Their form is internal.
        feature_names: The names of the columns that `predict` takes, in order.
        encoding: How each column was read, and becomes the tree's variables. Its form is internal.
        form: The standard form or the user's own that was fitted, with its `name` and its
            constants' names. None for a formula that the search composed.
        uncertainty: The noise and the constants' covariance, for intervals. Its form is internal.
    """

    __module__ = "roids"  # What pickles record.

    tree: Tree
    feature_names: tuple[str, ...]
    encoding: Encoding = _AS_THEY_ARE
    form: Form | None = None
    uncertainty: Uncertainty | None = None

    def __post_init__(self) -> None:
        if self.encoding is _AS_THEY_ARE:
            object.__setattr__(self, "encoding", plain_encoding(self.feature_names))

    def __repr__(self) -> str:
        return f"<Model {self.export('text').splitlines()[0]}>"

    @property
    def classes(self) -> tuple[str, str] | None:
        """The labels for no and yes, if the target has two classes."""
        return self.encoding.classes

    @property
    def formula(self) -> str:
        """A Python expression in `x0`, `x1`, … and NumPy's functions, with exact constants."""
        return numpy_formula(self)

    @property
    def variables(self) -> dict[str, str]:
        """The column that each of `x0`, `x1`, … stands for."""
        return {f"x{column}": name for column, name in enumerate(self.feature_names)}

    @property
    def constants(self) -> dict[str, float]:
        """The value of each named constant. Only a model with a `form` has any."""
        named = self.form.constants if self.form else ()
        return {each.name: float(self.tree.values[each.places[0]]) for each in named}

    @property
    def size(self) -> int:
        """The number of nodes: operators, variables and constants."""
        return len(self.tree.ops)

    @overload
    def predict(self, X: ArrayLike, *, interval: None = None) -> Floats: ...
    @overload
    def predict(
        self, X: ArrayLike, *, interval: float, weights: ArrayLike | None = None
    ) -> tuple[Floats, Floats, Floats]: ...
    def predict(
        self, X: ArrayLike, *, interval: float | None = None, weights: ArrayLike | None = None
    ) -> Floats | tuple[Floats, Floats, Floats]:
        """Evaluate the formula.

        It warns of rows outside the range that was fitted, and of labels that it never saw.

        Args:
            X: A DataFrame, whose columns are matched by name. Or (rows, features) values, with the
                columns in the order of `feature_names`.
            interval: The share of new rows that prediction intervals should hold, such as 0.95.
            weights: For the intervals: each row's weight, σ or trials, whichever the fit had. By
                default they come from a DataFrame's column of the same name as in the fit, or else
                are those of the fitted rows with a like prediction.

        Returns:
            (rows,) values, which are not finite where the formula overflows. For a yes/no target,
            they are the probabilities of `classes[1]`. With `interval`: the values, the lower ends
            and the upper ends. For a yes/no target, the ends are those of the probability.

        Raises:
            InvalidInputError: `X` lacks a column that the formula uses, has text among numbers, or
                has a gap in a column that had none in the fit. Or the model has no intervals.
        """
        found = predict_rows(self, X, interval=interval, weights=weights)
        for warning in found.warnings:
            if warning.code != "not_finite":  # The values show it.
                warnings.warn(warning.detail, stacklevel=2)
        return found.y if found.ends is None else (found.y, *found.ends)

    def invert(self, targets: ArrayLike, *, interval: float = 0.95) -> list[Solution]:
        """Which input gives each target, as with a calibration curve.

        Args:
            targets: One value or several.
            interval: The confidence of the intervals.

        Returns:
            A solution for each target, label and crossing within the range that was fitted. It has
            the `target`, the `label`, the input `x`, the interval `lower` to `upper` for a single
            measurement, and `curve_lower` to `curve_upper` for the true curve. An end is None where
            it lies outside that range.

        Raises:
            InvalidInputError: The formula has several columns of numbers, or no intervals.
        """
        return solutions(self, finite(np.ravel(targets), "targets", 1, "numbers"), interval)

    def of_inputs(self, inputs: NDArray[np.float64]) -> NDArray[np.float64]:
        """Internal: what `predict` gives for rows that `encoding` was already applied to."""
        values = evaluated(self.tree, inputs)
        return probability(values) if has_link(self) else values

    def without_link(self) -> Self:
        """For a yes/no target, the model that gives the log-odds. Any other stays as it is."""
        return replace(self, encoding=replace(self.encoding, classes=None))

    def export(self, format: str, *, digits: int | None = None) -> str:
        """Write the formula in another language, with the columns' names.

        Args:
            format: "text" or "latex" to read; "python", "sympy" or "c" for source code;
                "spreadsheet" to paste into a cell; "json" for what `from_json` opens.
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
