"""Rows that add up other rows."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from roids.data.files.cells.grid import mask
from roids.data.files.layout.frame import Frame
from roids.data.files.messages import FileWarning

_LABEL = r"(?i)\b(sub-?)?totals?\b|\bsum\b|summe|ergebnis|[合小]計"
_MOST_ROWS = 2000
# With fewer terms, small whole numbers add up by chance.
_LEAST_TERMS = 3


def without_totals(frame: Frame) -> Frame:
    if not (totals := _total_rows(frame)).any():
        return frame
    detail = f"Left out {frame.listed(totals)}, as the total of other rows."
    warnings = [*frame.warnings, FileWarning("rows_skipped", detail)]
    return replace(frame, is_data=frame.is_data & ~totals, warnings=warnings)


def _total_rows(frame: Frame) -> NDArray[np.bool_]:
    """Labelled sums of the rows above them, and a first or last row that sums all others."""
    numbers = [each.values for each in frame.columns if not each.is_mostly_text(frame.is_data)]
    totals, labelled, start = np.zeros_like(frame.is_data), _labelled_rows(frame), 0
    for row in labelled:
        totals[row] = _adds_up(numbers, row, start + np.flatnonzero(frame.is_data[start:row]), 1)
        start = row + 1
    if 2 * np.count_nonzero(totals) < len(labelled):
        totals[:] = False  # "Total" is a category here, and its rows added up by chance.
    rows = np.flatnonzero(frame.is_data & ~totals)
    for row, others in (rows[-1], rows[:-1]), (rows[0], rows[1:]):
        totals[row] |= _adds_up(numbers, row, others, _LEAST_TERMS)
    return totals


def _labelled_rows(frame: Frame) -> list[int]:
    """Those that say "total", unless they share that label with a neighbor."""
    rows: set[int] = set()
    for column in frame.columns:
        if column.is_text.any():
            says_so = mask(pc.match_substring_regex(column.cells.text, _LABEL)) & frame.is_data
            labels = {row: column.cells.at(row) for row in np.flatnonzero(says_so)[:_MOST_ROWS]}
            rows.update(
                int(row)
                for row, label in labels.items()
                if label not in (labels.get(row - 1), labels.get(row + 1))
            )
    return sorted(rows)[:_MOST_ROWS]


def _adds_up(
    columns: list[NDArray[np.float64]], row: int, others: NDArray[np.intp], least_terms: int
) -> bool:
    """In its only column with a number, or else in two and in half of them: some may be means."""
    sums = []
    for values in columns:
        if abs(total := values[row]) > 0:
            terms = values[others]
            with np.errstate(all="ignore"):
                is_sum = np.isfinite(total) and np.isclose(np.nansum(terms), total, 1e-4, 0)
            sums.append(bool(is_sum and np.count_nonzero(np.abs(terms) > 0) >= least_terms))
    return any(sums) and sum(sums) >= max(min(2, len(sums)), len(sums) / 2)
