"""A model applied to a file."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.files import FileWarning, read_features
from roids.data.files.messages import listed_rows
from roids.expression.model import Model
from roids.expression.operators import VARIABLE


@dataclass(frozen=True)
class FilePrediction:
    """`y` is not finite where a cell is missing, or the formula overflows."""

    y: NDArray[np.float64]
    file_rows: NDArray[np.int64]
    warnings: list[FileWarning]


def predict_file(model: Model, content: bytes) -> FilePrediction:
    """Raises InvalidInputError."""
    needed = _needed_columns(model)
    read = read_features(content, [model.feature_names[column] for column in needed])
    X = np.zeros((len(read.X), len(model.feature_names)))
    X[:, needed] = np.nan_to_num(read.X)
    y, has_gap = model.predict(X), np.isnan(read.X).any(axis=1)
    warnings = list(read.warnings)
    if (overflows := ~np.isfinite(y) & ~has_gap).any():
        detail = f"The formula has no finite value in {listed_rows(read.file_rows[overflows])}."
        warnings.append(FileWarning("not_finite", detail))
    y[has_gap] = np.nan
    return FilePrediction(y, read.file_rows, warnings)


def _needed_columns(model: Model) -> list[int]:
    """Those in the formula. Without a header, all: one that is missing would shift the others."""
    if all(re.fullmatch(r"column_\d+", name) for name in model.feature_names):
        return list(range(len(model.feature_names)))
    ops, values = model.tree
    return sorted({int(column) for column in values[ops == VARIABLE]})
