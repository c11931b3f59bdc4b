"""What kind of feature a column is, if it is fit to be one."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from roids.data.columns import Column
from roids.data.files.cells.dates import DateStyle, are_compact_dates, parse_dates
from roids.data.files.cells.labels import MOST_LABELS, distinct_labels, in_order, spellings_of
from roids.data.files.cells.numbers import ParsedColumn
from roids.data.files.cells.spelling import HOURS_AND_MINUTES, SURE_ROWS, TIME_UNITS, form_of
from roids.data.files.layout.frame import Frame
from roids.data.files.messages import FileWarning, quoted
from roids.errors import InvalidInputError

# What pandas and readr call an index column after reading it back.
_SAVED_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1")
_IDENTIFIER = re.compile(r"(?i)#|no\.|nr\.?|id|idx|row[ _]?(names?|number|id|no)|.*[ _]id")
# These also name quantities: nitric oxide, a price index, what was observed.
_MAYBE_IDENTIFIER = re.compile(r"(?i)no|index|obs|row")
_GAP_CODE = re.compile(r"-?9{3,}(\.9+)?|-99(\.9+)?|-1e\+?30|-32768")
_STYLES = {
    "date": DateStyle(),
    "date_dmy": DateStyle(day_first=True),
    "date_mdy": DateStyle(day_first=False),
    "date_ymd": DateStyle(year_first=True),
}
# Such as 1, 2, 3 and "4 or more".
_MOST_LEVELS = 12
_SAMPLE_CELLS = 32
_MEND = "Mend or empty the cell, or drop the column."


@dataclass(frozen=True)
class Feature:
    """`values` has one for each row of the frame. An unused column's only warning says why."""

    column: Column
    values: NDArray[np.float64]
    warnings: list[FileWarning] = field(default_factory=list)


def read_feature(frame: Frame, index: int, kind: str | None) -> Feature:
    """Of the `kind` that the caller gave, if any."""
    parsed = frame.columns[index]
    kind = kind or ("category" if parsed.cells.are_labels else None)
    if kind is None and (reason := _reason_to_leave_out(frame, index)):
        return _unused(parsed, reason)
    found = kind or apparent_kind(frame, parsed)
    if found == "category":
        feature = _category(frame, parsed, is_declared=kind is not None)
    elif found == "number":
        feature = _numbers(frame, parsed, is_declared=kind is not None)
    else:
        feature = read_dates(frame, parsed, _STYLES[found])
    has_gaps = bool((np.isnan(feature.values) & frame.is_data).any())
    return replace(feature, column=replace(feature.column, has_gaps=has_gaps))


def apparent_kind(frame: Frame, parsed: ParsedColumn) -> str:
    texts = np.flatnonzero(parsed.is_text & frame.is_data)
    if parsed.unit == TIME_UNITS[HOURS_AND_MINUTES]:
        counts = spellings_of(parsed.cells, frame.is_data).counts
        # A few that recur are shifts, or ratios such as 1:20.
        return "category" if len(counts) <= min(_MOST_LEVELS, counts.sum() / 2) else "number"
    if not len(texts):
        return "date" if are_compact_dates(parsed.values[frame.is_data]) else "number"
    if not parsed.is_mostly_text(frame.is_data):
        counts = spellings_of(parsed.cells, frame.is_data).counts
        is_ordinal = len(counts) <= _MOST_LEVELS and counts.min() > 1 and len(texts) > 2
        return "category" if is_ordinal else "number"
    some = texts[:: -(-len(texts) // _SAMPLE_CELLS)]
    n_dates = sum(form_of(parsed.cells.at(row)) == "date" for row in some)
    return "date" if 2 * n_dates > len(some) else "category"


def read_dates(frame: Frame, parsed: ParsedColumn, style: DateStyle) -> Feature:
    if style.day_first is None:
        style = style._replace(day_first=parsed.cells.day_first)
    days, style = parse_dates(parsed.cells.written(frame.is_data), style, parsed.name)
    is_filled = parsed.is_text | ~np.isnan(parsed.values)
    if (others := is_filled & np.isnan(days) & frame.is_data).any():
        raise InvalidInputError("not_a_date", f"{frame.faults(parsed, others, 'a date')} {_MEND}")
    return Feature(Column(parsed.name, "date", **style._asdict()), days)


def read_numbers(frame: Frame, parsed: ParsedColumn, is_declared: bool) -> Feature:
    """Unless the caller declared them numbers, a code such as -999 is a gap."""
    column = Column(parsed.name, "boolean" if parsed.is_boolean else "number", unit=parsed.unit)
    if is_declared or (code := _gap_code(parsed.values[frame.is_data])) is None:
        return Feature(column, parsed.values, parsed.warnings)
    is_code = parsed.values == code
    detail = (
        f"Column {quoted(parsed.name)} has {code:.10g} in {frame.listed(is_code & frame.is_data)}, "
        "which was read as a missing value. If it is a real one, set the column's kind to number."
    )
    warnings = [*parsed.warnings, FileWarning("values_converted", detail)]
    values = np.where(is_code, np.nan, parsed.values)
    return Feature(replace(column, gap_code=code), values, warnings)


def is_more_than_numbers(name: str, values: NDArray[np.float64]) -> bool:
    is_index = bool(_SAVED_INDEX.fullmatch(name)) or _numbers_the_rows(name, values)
    return is_index or are_compact_dates(values) or _gap_code(values) is not None


def _gap_code(values: NDArray[np.float64]) -> float | None:
    """Instruments write a number such as -999 for a gap. It is far from all real values."""
    for extreme in np.fmin.reduce(values), np.fmax.reduce(values):
        if not _GAP_CODE.fullmatch(f"{extreme:.10g}"):
            continue
        rest = values[(values != extreme) & ~np.isnan(values)]
        if not len(rest):
            continue
        distance, spread = np.abs(rest - extreme).min(), np.ptp(rest)
        is_apart = distance > (spread / 2 if extreme <= -999 else 2 * spread)
        if extreme < 0 and (is_apart or rest.min() >= 0):
            return float(extreme)
        # 999 is a common price too, and so are its neighbours then.
        if extreme > 0 and distance > 3 * spread > 0 and round(rest.max()) % 100 != 99:
            return float(extreme)
    return None


def _reason_to_leave_out(frame: Frame, index: int) -> FileWarning | None:
    column = frame.columns[index]
    name = quoted(column.name)
    if (index == 0 and index in frame.unnamed) or _SAVED_INDEX.fullmatch(column.name):
        return FileWarning(
            "index_column",
            f"Left out column {index + 1}, as an index of rows. If it is a feature, name it.",
        )
    if index in frame.unnamed:
        return FileWarning(
            "unnamed_column",
            f"Left out column {index + 1}, which has no name. If it is a feature, name it.",
        )
    n_rows = np.count_nonzero(frame.is_data)
    n_filled = np.count_nonzero((column.is_text | ~np.isnan(column.values)) & frame.is_data)
    if 2 * n_filled < n_rows and n_filled < SURE_ROWS:
        return FileWarning(
            "sparse_column",
            f"Left out column {name}, which has no value in {n_rows - n_filled:,} of "
            f"{n_rows:,} rows. To use it, fill it in or remove those rows.",
        )
    if _numbers_the_rows(column.name, column.values[frame.is_data]):
        return FileWarning(
            "index_column",
            f"Left out column {name}, which numbers the rows. If it is a feature, rename it.",
        )
    return None


def _numbers(frame: Frame, parsed: ParsedColumn, is_declared: bool) -> Feature:
    frame.check_numbers(parsed, f"{_MEND} If its cells are labels, set its kind to category.")
    feature = read_numbers(frame, parsed, is_declared)
    return replace(feature, warnings=feature.warnings + _counter_warnings(frame, parsed))


def _category(frame: Frame, parsed: ParsedColumn, is_declared: bool) -> Feature:
    name, spellings = quoted(parsed.name), spellings_of(parsed.cells, frame.is_data)
    counts = distinct_labels(spellings, keep_case=is_declared)
    if len(counts) < 2:
        detail = f"Left out column {name}, which has the same label throughout."
        return _unused(parsed, FileWarning("constant_column", detail))
    if 2 * len(counts) > counts.total() and not is_declared:
        detail = (
            f"Left out column {name}, as identifiers or free text: it has {len(counts):,} "
            f"different values in {counts.total():,} rows. To use it, set its kind to category."
        )
        return _unused(parsed, FileWarning("text_column", detail))
    warnings = []
    if variants := [label for label in spellings.labels if label not in counts]:
        detail = (
            f"In column {name}, labels that differ only in letter case or width, such as "
            f"{quoted(variants[0])}, were read as one. To keep them apart, set its kind to "
            "category."
        )
        warnings.append(FileWarning("values_converted", detail))
    if len(counts) > MOST_LABELS:
        detail = (
            f"Column {name} has {len(counts):,} labels. All but the {MOST_LABELS} most frequent "
            "count as the average."
        )
        warnings.append(FileWarning("rare_labels", detail))
    labels = in_order([label for label, _ in counts.most_common(MOST_LABELS)])
    column = Column(parsed.name, "category", labels)
    return Feature(column, spellings.codes(column), warnings)


def _unused(parsed: ParsedColumn, reason: FileWarning) -> Feature:
    return Feature(Column(parsed.name, "unused"), np.zeros(len(parsed.values)), [reason])


def _counter_warnings(frame: Frame, parsed: ParsedColumn) -> list[FileWarning]:
    """A column of 0, 1, 2, … may be time or may be row numbers, so it stays, with a warning."""
    if parsed.values[frame.is_data.argmax()] not in (0, 1):
        return []
    if not (np.diff(parsed.values[frame.is_data]) == 1).all():
        return []
    detail = (
        f"Column {quoted(parsed.name)} counts up by one from row to row, and was kept as a "
        "feature. If it only numbers the rows, drop it."
    )
    return [FileWarning("counting_column", detail)]


def _numbers_the_rows(name: str, values: NDArray[np.float64]) -> bool:
    if not _IDENTIFIER.fullmatch(name) and not (
        _MAYBE_IDENTIFIER.fullmatch(name) and np.median(np.diff(np.sort(values))) <= 2
    ):
        return False
    return bool((values == np.floor(values)).all()) and len(np.unique(values)) == len(values)
