"""Rows to predict for, from memory or from a file, as a model's columns."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from roids.data.encoding import Encoding, Floats, date_text
from roids.data.files.limits import DEFAULT_LIMITS, FileLimits
from roids.data.files.messages import FileWarning, listed_rows, quoted
from roids.data.files.naming import position_of
from roids.data.headers import are_made_up, as_numbers, names_of
from roids.data.table import Indices, checked_names, feature_matrix
from roids.data.weights import Weighting
from roids.errors import InvalidInputError

# Of a column's range. A new sample often lies a little beyond the ends of the last one.
_MARGIN = 0.05


@dataclass(frozen=True)
class NewRows:
    """`values` is (rows, columns), with NaN for a gap and for a new label."""

    numbers: Indices  # What messages call each row.
    values: Floats
    is_gap: NDArray[np.bool_]
    warnings: list[FileWarning]
    cells: Callable[[], dict[str, list[str | None]]] = dict  # A file's own, by column.
    weights: Floats | None = None


class WeightsColumn(Protocol):
    @property
    def kind(self) -> Weighting: ...

    @property
    def column(self) -> str | None: ...


def rows_in_memory(
    X: object,
    encoding: Encoding,
    used: Collection[int],
    names: Sequence[str] | None = None,
    weights: WeightsColumn | None = None,
) -> NewRows:
    """By the `names` of its columns or a DataFrame's own, else by position."""
    own = [column.name for column in encoding.columns]
    given = names_of(X) if names is None else list(names)
    # A model that was fitted without names has none to match.
    if given and are_made_up(own) and all(position_of(name, given) is None for name in own):
        given = None
    are_numbers = all(
        column.kind in ("number", "boolean") and column.gap_code is None
        for column in encoding.columns
    )
    if are_numbers and given in (None, own) and (array := as_numbers(X)) is not None:
        values = feature_matrix(array, "X", len(own))
        return NewRows(np.arange(len(values)), values, np.zeros(values.shape, bool), [])

    from roids.data.files.layout import memory
    from roids.data.files.roles import prediction

    columns = memory.columns_of(X, "X")
    if given is None and len(columns) != len(own):
        raise InvalidInputError(
            "invalid_data",
            f"X has {len(columns)} values a row, but the training data has {len(own)} features. "
            "Give the same features in the same order, or name the columns.",
        )
    frame = memory.frame_of(own if given is None else checked_names(given, len(columns)), columns)
    found = prediction.values_for(frame, encoding.columns, used)
    given_weights = prediction.weights_in(frame, weights.column, weights.kind) if weights else None
    return NewRows(frame.file_rows(frame.is_data), *found, weights=given_weights)


def rows_in_file(
    content: bytes,
    encoding: Encoding,
    used: Collection[int],
    text_encoding: str | None = None,
    sheet: str | None = None,
    limits: FileLimits = DEFAULT_LIMITS,
    weights: WeightsColumn | None = None,
) -> NewRows:
    from roids.data.files.formats import detection
    from roids.data.files.layout import frame
    from roids.data.files.roles import prediction

    known = [column.name for column in encoding.columns]
    read = frame.read_frame(detection.Source(content, text_encoding, sheet), limits, known)
    found = prediction.values_for(read, encoding.columns, used)
    given_weights = prediction.weights_in(read, weights.column, weights.kind) if weights else None
    return NewRows(read.file_rows(read.is_data), *found, read.cells, given_weights)


def range_warnings(rows: NewRows, encoding: Encoding, used: Collection[int]) -> list[FileWarning]:
    warnings = []
    for each in encoding.inputs:
        if each.span is None or each.column not in used:
            continue
        (low, high), values = each.span, rows.values[:, each.column]
        margin = _MARGIN * high - _MARGIN * low
        if (outside := (values < low - margin) | (values > high + margin)).any():
            column = encoding.columns[each.column]
            ends = map(date_text if column.kind == "date" else "{:.6g}".format, each.span)
            detail = (
                f"Column {quoted(column.name)} is outside the range that was fitted, "
                f"{' to '.join(ends)}, in {listed_rows(rows.numbers[outside])}. "
                "The formula may be far off there."
            )
            warnings.append(FileWarning("out_of_range", detail))
    return warnings
