"""A checked table: what a run is given."""

import io
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from roids.data.columns import Column
from roids.data.weights import Weighting
from roids.errors import InvalidInputError, shortened

Indices = NDArray[np.int64]

LEAST_ROWS = 5
# Sums of squared errors must stay finite, or no model could be ranked.
LARGEST_TARGET = 1e140


@dataclass(frozen=True)
class Table:
    """`X` is (rows, features) and `y` is (rows,). The last `n_test` rows are its own test set.

    `X` holds finite numbers, unless `columns` says otherwise. `split` makes it so for a search.
    """

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    feature_names: tuple[str, ...]
    n_test: int = 0
    file_rows: NDArray[np.int64] | None = None  # As an editor numbers them, if it came from a file.
    columns: tuple[Column, ...] = ()
    weights: NDArray[np.float64] | None = None  # A row with the weight 0 is in no part of a split.
    target: str | None = None
    classes: tuple[str, str] | None = None  # The labels that 0 and 1 in `y` stand for.
    warnings: tuple[tuple[str, str], ...] = ()  # On how it was read: codes and details.
    groups: Indices | None = None  # Rows with one number are of one subject, batch or site.
    group: str | None = None  # The name of their column.
    # What the weights were given as. With "sigma" they are 1/σ², and with "trials" `y` is a share.
    weighting: Weighting = "weights"
    weights_name: str | None = None
    left_out: tuple[str, ...] = ()  # The names of a file's other columns.

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        y: Any,
        *,
        feature_names: Sequence[str] | None = None,
        X_test: Any = None,
        y_test: Any = None,
    ) -> Self:
        """Raises InvalidInputError."""
        features, targets = _pair(X, y, "X", "y", None)
        n_rows, n_features = features.shape
        check_enough(n_rows, X_test, y_test)
        names = checked_names(feature_names, n_features)
        if X_test is not None:
            test_features, test_targets = _pair(X_test, y_test, "X_test", "y_test", n_features)
            features = np.concatenate([features, test_features])
            targets = np.concatenate([targets, test_targets])
        return cls(features, targets, names, len(targets) - n_rows)

    @property
    def row_weights(self) -> NDArray[np.float64]:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def row_numbers(self) -> Indices:
        """What messages call each row: its number in the file, or else its position."""
        return np.arange(len(self.y)) if self.file_rows is None else self.file_rows

    def root_weights(self, rows: Indices) -> NDArray[np.float64]:
        return np.ones(rows.shape) if self.weights is None else np.sqrt(self.weights[rows])

    def described_columns(self) -> tuple[Column, ...]:
        return self.columns or tuple(map(Column, self.feature_names))

    def to_bytes(self) -> bytes:
        header = json.dumps(
            {
                "feature_names": self.feature_names,
                "n_test": self.n_test,
                "columns": [asdict(column) for column in self.columns],
                "target": self.target,
                "classes": self.classes,
                "warnings": self.warnings,
                "group": self.group,
                "weighting": self.weighting,
                "weights_name": self.weights_name,
                "left_out": self.left_out,
            }
        )
        buffer = io.BytesIO()
        names = ("X", "y", "file_rows", "weights", "groups")
        arrays = {name: array for name in names if (array := getattr(self, name)) is not None}
        np.savez(buffer, header=np.frombuffer(header.encode(), np.uint8), **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            return cls(
                arrays["X"],
                arrays["y"],
                tuple(header["feature_names"]),
                header["n_test"],
                arrays.get("file_rows"),
                tuple(
                    Column(**column | {"labels": tuple(column["labels"])})
                    for column in header.get("columns", ())
                ),
                arrays.get("weights"),
                header.get("target"),
                tuple(header["classes"]) if header.get("classes") else None,
                tuple(map(tuple, header.get("warnings", ()))),
                arrays.get("groups"),
                header.get("group"),
                header.get("weighting", "weights"),
                header.get("weights_name"),
                tuple(header.get("left_out", ())),
            )


def feature_matrix(rows: Any, name: str, n_features: int | None) -> NDArray[np.float64]:
    """`rows` as a finite (rows, features) array. Raises InvalidInputError."""
    if isinstance(rows, list | tuple) and all(isinstance(row, list | tuple) for row in rows):
        for number, row in enumerate(rows):
            if len(row) != len(rows[0]):
                raise invalid_data(
                    f"{name} row {number} has {len(row)} values, but row 0 has {len(rows[0])}. "
                    "Give every row one value per feature."
                )
    matrix = finite(rows, name, 2, "a list of rows, each with one number per feature")
    if n_features is not None and matrix.shape[1] != n_features:
        raise invalid_data(
            f"{name} has {matrix.shape[1]} values a row, but the training data has {n_features} "
            "features. Give the same features, in the same order."
        )
    return matrix


def check_enough(n_rows: int, X_test: Any, y_test: Any) -> None:
    if n_rows < LEAST_ROWS:
        raise InvalidInputError(
            "too_few_rows", f"X has {n_rows} rows. A run needs at least {LEAST_ROWS}."
        )
    if (X_test is None) != (y_test is None):
        raise invalid_data("X_test and y_test go together. Give both, or neither.")


def check_lengths(n_rows: int, n_targets: int, x_name: str, y_name: str) -> None:
    if n_rows != n_targets:
        raise invalid_data(
            f"{x_name} has {n_rows} rows, but {y_name} has {n_targets} values. "
            "Give one target per row."
        )


def _pair(
    X: Any, y: Any, x_name: str, y_name: str, n_features: int | None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    features = feature_matrix(X, x_name, n_features)
    targets = finite(y, y_name, 1, "a flat list with one number per row")
    check_lengths(len(features), len(targets), x_name, y_name)
    if abs(targets[row := int(np.abs(targets).argmax())]) > LARGEST_TARGET:
        raise invalid_data(
            f"{y_name} row {row} is beyond ±{LARGEST_TARGET:g}, where squared errors overflow. "
            "Use a larger unit, or take logarithms."
        )
    return features, targets


def finite(values: Any, name: str, dimensions: int, form: str) -> NDArray[np.float64]:
    try:
        # One array type, writable and C-ordered, means one compiled version of each kernel.
        array: NDArray[np.float64] = np.require(np.asarray(values), np.float64, ["C", "W", "A"])
    except (TypeError, ValueError, OverflowError):
        raise invalid_data(f"{name} holds something other than numbers. Give {form}.") from None
    if array.size == 0:
        raise invalid_data(f"{name} is empty. Give {form}.")
    if array.ndim != dimensions:
        raise invalid_data(f"{name} has {array.ndim} dimensions, not {dimensions}. Give {form}.")
    if not (is_finite := np.isfinite(array)).all():
        row, *column = np.unravel_index(is_finite.argmin(), array.shape)
        place = f"row {row}, column {column[0]}" if column else f"row {row}"
        raise invalid_data(f"{name} {place} is missing or not finite. Fill it in, or drop the row.")
    return array


def checked_names(given: Sequence[str] | None, n_features: int) -> tuple[str, ...]:
    if given is None:
        return tuple(f"x{column}" for column in range(n_features))
    if len(given) != n_features:
        raise invalid_data(
            f"feature_names has {len(given)} names, but X has {n_features} features. "
            "Give one name for each."
        )
    name, count = Counter(given).most_common(1)[0]
    if count > 1:
        raise invalid_data(f'feature_names has "{shortened(name)}" {count} times. Name them apart.')
    return tuple(given)


def invalid_data(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_data", detail)
