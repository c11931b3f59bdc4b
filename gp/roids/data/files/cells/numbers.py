"""From cells to numbers, with the decimal mark that the file uses."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from roids.data.columns import usual_width
from roids.data.files.cells import spelling
from roids.data.files.cells.grid import Cells, captured, mask
from roids.data.files.messages import FileWarning, quoted
from roids.errors import InvalidInputError

_MISSING = pa.array(sorted(spelling.MISSING))
_NO_TEXT = pa.scalar(None, pa.string())
# Separators that go with a decimal point wherever they are used.
_POINT_SEPARATORS = (",", " ")
_SAMPLE_CELLS = 256


@dataclass
class ParsedColumn:
    """`values` is NaN for gaps and text. `problem` and `warnings` count only if it is used."""

    name: str
    cells: Cells
    values: NDArray[np.float64]
    is_text: NDArray[np.bool_]
    problem: InvalidInputError | None = None
    warnings: list[FileWarning] = field(default_factory=list)
    is_boolean: bool = False
    unit: str | None = None

    def is_mostly_text(self, rows: NDArray[np.bool_]) -> bool:
        n_numbers = np.count_nonzero(~np.isnan(self.values) & rows)
        return bool(np.count_nonzero(self.is_text & rows) > n_numbers) and not self.is_censored(
            rows
        )

    def is_censored(self, rows: NDArray[np.bool_]) -> bool:
        """Whether it has numbers, and all its other cells are limits such as <0.02."""
        is_limit = mask(pc.match_substring_regex(self.cells.text, r"^\W?\s*[<>≤≥]"))
        has_numbers = (~np.isnan(self.values) & rows).any()
        return bool(has_numbers and is_limit[self.is_text & rows].all())


@dataclass(frozen=True)
class _Numerals:
    """A column's number cells, null elsewhere. `plain` is their value, if Arrow can read them."""

    text: Any
    is_text: NDArray[np.bool_]
    plain: NDArray[np.float64] | None
    is_boolean: bool = False
    unit: str | None = None


def parse_columns(
    names: list[str], columns: list[Cells], first_row: int, separator: str | None
) -> list[ParsedColumn]:
    spelled = [_numerals(cells) for cells in columns]
    is_settled = separator in _POINT_SEPARATORS and all(s.plain is not None for s in spelled)
    proofs = [{} if is_settled else _mark_evidence(column) for column in spelled]
    file_marks = {mark for proof in proofs for mark in proof}
    parsed = []
    for name, cells, words, proof in zip(names, columns, spelled, proofs, strict=True):
        column = ParsedColumn(name, cells, np.empty(0), words.is_text)
        column.is_boolean, column.unit = words.is_boolean, words.unit or cells.unit
        mark = "."
        if len(proof) == 2:
            column.problem = _mixed_marks(column, proof, first_row)
        elif proof:
            [mark] = proof
        elif not is_settled:
            mark = _ambiguous_mark(column, words, file_marks, first_row, separator)
        column.values = _values(column, words, mark)
        if cells.stored is not None:
            column.values = np.where(np.isnan(cells.stored), column.values, cells.stored)
        parsed.append(column)
    return parsed


def _numerals(cells: Cells) -> _Numerals:
    text = cells.text
    if cells.stored is not None:
        text = pc.if_else(np.isnan(cells.stored), text, _NO_TEXT)
    nothing = np.zeros(len(text), bool)
    if (plain := _plain(text)) is not None:
        return _Numerals(text, nothing, plain)
    if mask(pc.match_substring_regex(text, "[\uff01-\uff5e]")).any():
        text = pa.array([cell and usual_width(cell) for cell in text.to_pylist()], pa.string())
    text = pc.utf8_trim(text, spelling.PADDING + '"')
    lower = pc.ascii_lower(text)
    text = pc.if_else(pc.is_in(lower, _MISSING), _NO_TEXT, text)
    if (plain := _plain(text)) is not None:
        return _Numerals(text, nothing, plain)
    is_filled, sample = mask(pc.is_valid(text)), pc.drop_null(text)[:_SAMPLE_CELLS]
    for pattern, time_unit in spelling.TIME_UNITS.items():
        if 2 * mask(pc.match_substring_regex(sample, pattern)).sum() > len(sample):
            days, no_text = _durations(text, pattern), pa.nulls(len(text), pa.string())
            return _Numerals(no_text, is_filled & np.isnan(days), days, unit=time_unit)
    truth = pc.index_in(lower, pa.array(["false", "true"]))
    is_boolean = 2 * (len(truth) - truth.null_count) > is_filled.sum()
    if is_boolean:
        numbers = truth.cast(pa.string())
    else:
        numbers = pc.if_else(pc.match_substring_regex(text, spelling.NUMBER), text, _NO_TEXT)
    unit = None
    if 2 * (len(numbers) - numbers.null_count) < is_filled.sum():
        numbers, unit = _without_unit(text, numbers)
    is_text = is_filled & ~mask(pc.is_valid(numbers))
    return _Numerals(numbers, is_text, _plain(numbers), is_boolean, unit)


def _durations(text: Any, pattern: str) -> NDArray[np.float64]:
    """In days, as a spreadsheet holds them. NaN for other cells."""
    if pattern == spelling.HOURS_AND_MINUTES:
        whole = pc.binary_join_element_wise(text, "00", ":")
        text = pc.if_else(pc.match_substring_regex(text, pattern), whole, _NO_TEXT)
    parts = pc.extract_regex(text, spelling.DURATION)
    seconds = 3600 * captured(parts, "hour")
    for form in "", "lap_":
        seconds += 60 * captured(parts, f"{form}minute") + captured(parts, f"{form}second")
    seconds[mask(pc.equal(pc.struct_field(parts, "minus"), "-"))] *= -1
    return np.where(mask(pc.is_valid(parts)), captured(parts, "days") + seconds / 86_400, np.nan)


def _without_unit(text: Any, numbers: Any) -> tuple[Any, str | None]:
    """With the numbers of cells such as "5.6 km/h", if all such cells have the same unit."""
    sample = pc.drop_null(text)[:_SAMPLE_CELLS]
    if 2 * mask(pc.match_substring_regex(sample, spelling.QUANTITY)).sum() <= len(sample):
        return numbers, None
    parts = pc.extract_regex(pc.if_else(pc.is_valid(numbers), _NO_TEXT, text), spelling.QUANTITY)

    def joined(*names: str) -> Any:
        return pc.binary_join_element_wise(*(pc.struct_field(parts, name) for name in names), "")

    units = pc.unique(pc.drop_null(joined("before", "after"))).to_pylist()
    if len(units) != 1 or not units[0]:
        return numbers, None
    bare = joined("sign", "digits", "close")
    bare = pc.if_else(pc.match_substring_regex(bare, spelling.NUMBER), bare, _NO_TEXT)
    return pc.coalesce(numbers, bare), units[0]


def _plain(text: Any) -> NDArray[np.float64] | None:
    try:
        # A cast fails slowly, so a few cells are tried first.
        text[:_SAMPLE_CELLS].cast(pa.float64())
        return np.asarray(text.cast(pa.float64()).to_numpy(zero_copy_only=False), np.float64)
    except pa.ArrowInvalid:
        return None


def _mark_evidence(column: _Numerals) -> dict[str, int]:
    """For each decimal mark, the first cell that can be read with no other."""
    if column.plain is not None and not _holds(column.text, ".").any():
        return {}
    # Plain numbers can only prove the point, and most do so at once.
    sample = [] if column.plain is None else [column.text[:_SAMPLE_CELLS]]
    for text in [*sample, column.text]:
        point = mask(pc.match_substring_regex(text, spelling.WITH_POINT))
        comma = mask(pc.match_substring_regex(text, spelling.WITH_COMMA))
        only = {".": point & ~comma, ",": comma & ~point}
        if proofs := {mark: int(cells.argmax()) for mark, cells in only.items() if cells.any()}:
            return proofs
    return {}


def _holds(text: Any, characters: str) -> NDArray[np.bool_]:
    """Which cells hold one of `characters`. It stops early once it has found some."""
    first = mask(pc.match_substring_regex(text[:_SAMPLE_CELLS], f"[{characters}]"))
    return first if first.any() else mask(pc.match_substring_regex(text, f"[{characters}]"))


def _ambiguous_mark(
    column: ParsedColumn,
    words: _Numerals,
    file_marks: set[str],
    first_row: int,
    separator: str | None,
) -> str:
    """The decimal mark of a column whose own cells, such as 1,234, could be read either way."""
    if not (marked := _holds(words.text, ".,")).any():
        return "."
    if words.unit in ("$", "£"):  # Neither is counted in thousandths.
        return "," if _holds(words.text, ".").any() else "."
    if len(file_marks) == 1:
        return next(iter(file_marks))
    cell = column.cells.at(index := int(marked.argmax()))
    place = f"row {first_row + index}, column {quoted(column.name)}"
    only_points = not _holds(words.text, ",").any()
    # Where all cells have a point, the two readings differ only in the unit.
    has_bare = mask(pc.match_substring_regex(words.text, "^[^.]*[1-9][^.]*$")).any()
    if not only_points or separator == ";" or (has_bare and separator not in _POINT_SEPARATORS):
        column.problem = InvalidInputError(
            "ambiguous_number",
            f"The mark in {quoted(cell)} in {place} could set off decimals or thousands. Write "
            "thousands without a mark, give one cell a fourth decimal, or save the file as xlsx.",
        )
    elif separator not in _POINT_SEPARATORS:
        detail = (
            f"The point in numbers like {quoted(cell)} in {place} was read as a decimal point. "
            "If it sets off thousands, remove it."
        )
        column.warnings.append(FileWarning("decimal_mark_assumed", detail))
    return "."


def _mixed_marks(column: ParsedColumn, proof: dict[str, int], first_row: int) -> InvalidInputError:
    point, comma = (
        f"{quoted(column.cells.at(proof[mark]))} in row {first_row + proof[mark]}" for mark in ".,"
    )
    return InvalidInputError(
        "ambiguous_number",
        f"Column {quoted(column.name)} has {point}, but {comma}. Use one decimal mark throughout.",
    )


def _values(column: ParsedColumn, words: _Numerals, mark: str) -> NDArray[np.float64]:
    name = quoted(column.name)
    if words.unit:
        detail = f"Column {name} was read as numbers, in the unit {quoted(words.unit)}."
        column.warnings.append(FileWarning("values_converted", detail))
    if words.plain is not None and mark == ".":
        return words.plain
    if column.problem:
        return np.where(mask(pc.is_valid(words.text)), 0.0, np.nan)
    thousands = "," if mark == "." else "."
    if (grouped := _holds(words.text, thousands)).any():
        detail = (
            f"In column {name}, {quoted(thousands)} was read as a mark between thousands, as in "
            f"{quoted(column.cells.at(int(grouped.argmax())))}."
        )
        column.warnings.append(FileWarning("values_converted", detail))
    text = pc.replace_substring_regex(words.text, f"[{thousands}{spelling.GROUPING}]", "")
    text = pc.replace_substring(pc.replace_substring(text, mark, "."), "−", "-")
    if mask(pc.match_substring_regex(text, "[-)]$")).any():
        text = pc.replace_substring_regex(text, r"^\(?(.*)[-)]$", r"-\1")
        detail = f"In column {name}, numbers like (5) or 5- were read as negative."
        column.warnings.append(FileWarning("values_converted", detail))
    return np.asarray(text.cast(pa.float64()).to_numpy(zero_copy_only=False), np.float64)
