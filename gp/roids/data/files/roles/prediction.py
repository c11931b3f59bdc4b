"""A frame's columns, read as a model's own were."""

import re
from collections.abc import Collection

import numpy as np

from roids.data.columns import Column
from roids.data.encoding import Floats
from roids.data.files.cells.dates import Style
from roids.data.files.cells.labels import spellings_of
from roids.data.files.cells.numbers import Parsed
from roids.data.files.cells.spelling import TIME_UNITS
from roids.data.files.layout.frame import Frame
from roids.data.files.messages import FileWarning, listed_names, quoted
from roids.data.files.naming import find_column, position_of
from roids.data.files.roles.features import read_dates
from roids.errors import InvalidInputError


def values_for(
    frame: Frame, columns: tuple[Column, ...], used: Collection[int]
) -> tuple[Floats, list[FileWarning]]:
    """(rows of data, columns), matched by name. Only the `used` ones need be there."""
    # Without a header, a column that is missing would shift the others.
    if all(re.fullmatch(r"column_\d+", column.name) for column in columns):
        for column in columns:
            find_column(column.name, frame.names, by_position=False)
    values = np.zeros((np.count_nonzero(frame.is_data), len(columns)))
    warnings = list(frame.warnings)
    seen: dict[int, str] = {}
    for position in sorted(used):
        column = columns[position]
        if column.kind == "category" and position_of(column.name, frame.names) is None:
            _check_not_renamed(frame, column, columns)
            values[:, position] = np.nan
            detail = f"There is no column {quoted(column.name)}, so it counts as the average."
            warnings.append(FileWarning("column_absent", detail))
            continue
        index = find_column(column.name, frame.names, by_position=False)
        if (other := seen.setdefault(index, column.name)) != column.name:
            raise InvalidInputError(
                "unknown_column",
                f"The table has one column for both {quoted(other)} and {quoted(column.name)}. "
                "Give each its own, named in the same letter case.",
            )
        values[:, position] = _read(frame, frame.columns[index], column, warnings)[frame.is_data]
    return values, warnings


def _check_not_renamed(frame: Frame, absent: Column, columns: tuple[Column, ...]) -> None:
    """The average must not stand in for labels that are there under another name."""
    claimed = {position_of(column.name, frame.names) for column in columns}
    for index, parsed in enumerate(frame.columns):
        if index not in claimed:
            codes = spellings_of(parsed.cells, frame.is_data).codes(absent)[frame.is_data]
            if np.isnan(codes).mean() < 0.5:
                raise InvalidInputError(
                    "unknown_column",
                    f"The table has no column {quoted(absent.name)}, but {quoted(parsed.name)} "
                    "holds its labels. Rename that column, or remove it.",
                )


def _read(frame: Frame, parsed: Parsed, column: Column, warnings: list[FileWarning]) -> Floats:
    if column.kind == "date":
        style = Style(column.day_first, column.year_first, column.first_year)
        return read_dates(frame, parsed, style).values
    if column.kind == "category":
        return _codes(frame, parsed, column, warnings)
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


def _codes(frame: Frame, parsed: Parsed, column: Column, warnings: list[FileWarning]) -> Floats:
    spellings = spellings_of(parsed.cells, frame.is_data)
    codes = spellings.codes(column)
    if (unknown := np.isnan(codes) & frame.is_data).any():
        found = np.unique(spellings.rows[unknown])
        labels = [spellings.labels[each] if each >= 0 else "" for each in found]
        detail = (
            f"Column {quoted(column.name)} is empty or has a label that the fit never saw "
            f"({listed_names(labels)}) in {frame.listed(unknown)}. It counts as the average there."
        )
        warnings.append(FileWarning("unknown_label", detail))
    return codes
