"""A frame's columns, read as a model's own were."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from roids.data.columns import Column, number_in
from roids.data.encoding import Floats
from roids.data.files.cells.dates import DateStyle
from roids.data.files.cells.labels import Spellings, spellings_of
from roids.data.files.cells.numbers import ParsedColumn
from roids.data.files.cells.spelling import TIME_UNITS
from roids.data.files.layout.frame import Frame
from roids.data.files.messages import FileWarning, listed_names, quoted
from roids.data.files.naming import find_column, position_of
from roids.data.files.roles.features import read_dates
from roids.data.files.roles.targets import read_weights
from roids.data.weights import Weighting
from roids.errors import InvalidInputError


def values_for(
    frame: Frame, columns: tuple[Column, ...], used: Collection[int]
) -> tuple[Floats, NDArray[np.bool_], list[FileWarning]]:
    """(rows, columns) values, and which cells are empty. Only the `used` columns need be there."""
    # Without a header, a column that is missing would shift the others.
    if all(re.fullmatch(r"column_\d+", column.name) for column in columns):
        for column in columns:
            find_column(column.name, frame.names, by_position=False)
    values = np.zeros((np.count_nonzero(frame.is_data), len(columns)))
    is_gap = np.zeros(values.shape, bool)
    warnings = list(frame.warnings)
    seen: dict[int, str] = {}
    for position in sorted(used):
        column = columns[position]
        index = find_column(column.name, frame.names, by_position=False)
        if (other := seen.setdefault(index, column.name)) != column.name:
            raise InvalidInputError(
                "unknown_column",
                f"The table has one column for both {quoted(other)} and {quoted(column.name)}. "
                "Give each its own, named in the same letter case.",
            )
        parsed = frame.columns[index]
        if column.kind == "category":
            spellings = spellings_of(parsed.cells, frame.is_data)
            found, gaps = _codes(frame, spellings, column, warnings), spellings.rows < 0
        else:
            found = _read(frame, parsed, column, warnings)
            gaps = np.isnan(found)
        values[:, position], is_gap[:, position] = found[frame.is_data], gaps[frame.is_data]
    return values, is_gap, warnings


def weights_in(frame: Frame, name: str | None, kind: Weighting) -> Floats | None:
    """Those of the fit's column of weights, if the new rows have it too."""
    if name is None or (index := position_of(name, frame.names)) is None:
        return None
    return read_weights(frame, frame.columns[index], kind)[frame.is_data]


def _read(
    frame: Frame, parsed: ParsedColumn, column: Column, warnings: list[FileWarning]
) -> Floats:
    if column.kind == "date":
        style = DateStyle(column.day_first, column.year_first, column.first_year)
        return read_dates(frame, parsed, style).values
    frame.check_numbers(parsed, "Mend or empty the cell.")
    if parsed.unit and column.unit and parsed.unit != column.unit:
        raise InvalidInputError(
            "other_unit",
            f"Column {quoted(parsed.name)} is in {quoted(parsed.unit)}, but the model was fitted "
            f"in {quoted(column.unit)}. Convert it.",
        )
    if not column.unit and parsed.unit in TIME_UNITS.values() and not parsed.cells.unit:
        raise InvalidInputError(
            "other_unit",
            f"Column {quoted(parsed.name)} holds times, but the model was fitted to plain numbers. "
            "Give numbers in the same unit.",
        )
    warnings += parsed.warnings
    if column.gap_code is None:
        return parsed.values
    return np.where(parsed.values == column.gap_code, np.nan, parsed.values)


def _codes(
    frame: Frame, spellings: Spellings, column: Column, warnings: list[FileWarning]
) -> Floats:
    codes = spellings.codes(column)
    if (unknown := np.isnan(codes) & (spellings.rows >= 0)).any():
        labels = [spellings.labels[each] for each in np.unique(spellings.rows[unknown])]
        numbers = column.label_numbers()
        if alike := [label for label in labels if number_in(label) in numbers]:
            raise InvalidInputError(
                "invalid_data",
                f"Several labels of column {quoted(column.name)} read as {quoted(alike[0])}. "
                "Give them as text, spelled as in the fit.",
            )
        detail = (
            f"Column {quoted(column.name)} has a label that the fit never saw "
            f"({listed_names(labels)}) in {frame.listed(unknown)}. It counts as the average there."
        )
        warnings.append(FileWarning("unknown_label", detail))
    return codes
