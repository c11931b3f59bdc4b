"""A file's cells, before anything is known of their meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from roids.data.files.cells.spelling import MISSING, PADDING, SURE_ROWS

_BATCH = 64


class Cells(NamedTuple):
    """One column. `stored` has the numbers that the file holds as such, and NaN elsewhere.

    `are_labels` is true where the file itself calls the column a category, and `day_first` is
    the order that it declares for dates.
    """

    text: Any  # an Arrow array of strings, null where a cell is empty
    stored: NDArray[np.float64] | None = None
    are_labels: bool = False
    day_first: bool | None = None
    unit: str | None = None  # Of `stored`, where its type has one.

    def between(self, start: int, stop: int) -> "Cells":
        stored = None if self.stored is None else self.stored[start:stop]
        return self._replace(text=self.text[start:stop], stored=stored)

    def without(self, rows: NDArray[np.bool_]) -> "Cells":
        """With those rows emptied."""
        stored = None if self.stored is None else np.where(rows, np.nan, self.stored)
        text = pc.if_else(rows, pa.scalar(None, pa.string()), self.text)
        return self._replace(text=text, stored=stored)

    def written(self, chosen: NDArray[np.bool_]) -> Any:
        """The text of the `chosen` rows, also of those that hold a number, and null elsewhere."""
        text = pa.chunked_array(self.text).combine_chunks()
        if self.stored is not None:
            text = pc.coalesce(pa.array(self.stored, from_pandas=True).cast(pa.string()), text)
        return pc.if_else(chosen, text, pa.scalar(None, pa.string()))

    def at(self, index: int) -> str:
        if (text := self.text[int(index)].as_py()) is not None:
            return str(text).strip(PADDING)
        is_stored = self.stored is not None and not np.isnan(self.stored[index])
        return f"{self.stored[index]:.15g}" if self.stored is not None and is_stored else ""


class Row(NamedTuple):
    place: int  # from 0, so one less than an editor shows
    cells: list[str]
    is_comment: bool = False

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Grid:
    """Every row of a file. `uneven` has, by place, the rows with too many or too few cells."""

    columns: list[Cells]
    separator: str | None = None
    uneven: dict[int, list[str]] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)  # All those of its workbook.
    sheet: str | None = None  # Its own title, if there are several.

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].text) if self.columns else 0

    @cached_property
    def comments(self) -> NDArray[np.bool_]:
        """The lines of a text file that start with #, unless its rows of data do so too."""
        nothing = np.zeros(self.n_rows, bool)
        if self.separator is None:
            return nothing
        first = pc.utf8_ltrim(self.columns[0].text, PADDING)
        if not (marked := mask(pc.starts_with(first, "#"))).any():
            return nothing
        marked &= ~mask(pc.is_in(pc.ascii_lower(first), pa.array(sorted(MISSING))))
        n_unmarked = np.count_nonzero(~marked & mask(pc.is_valid(first)))
        return nothing if n_unmarked < min(SURE_ROWS, marked.sum() / 2) else marked

    def first_rows(self, count: int) -> list[Row]:
        """Up to `count` rows that are not blank."""
        return list(islice(self._rows(backwards=False), count))

    def last_rows(self, count: int) -> list[Row]:
        """Up to `count` rows that are not blank, the last one first."""
        return list(islice(self._rows(backwards=True), count))

    def _rows(self, backwards: bool) -> Iterator[Row]:
        used = np.zeros(self.n_rows, bool)
        for column in self.columns:
            if column.text.null_count == 0:
                used[:] = True
                break
            used |= mask(pc.is_valid(column.text))
        places = np.flatnonzero(used)[:: -1 if backwards else 1]
        for start in range(0, len(places), _BATCH):
            batch = places[start : start + _BATCH]
            low, high = int(batch.min()), int(batch.max()) + 1
            picked = pa.array(batch - low)
            texts = [column.text[low:high].take(picked).to_pylist() for column in self.columns]
            for place, *cells in zip(batch.tolist(), *texts, strict=True):
                stripped = [bare(cell or "") for cell in self.uneven.get(place, cells)]
                row = Row(place, stripped, bool(self.comments[place]))
                if any(row.cells):
                    yield row


def duration_cells(durations: NDArray[np.timedelta64]) -> Cells:
    days = durations / np.timedelta64(1, "D")
    return Cells(pa.nulls(len(days), pa.string()), days, unit="days")


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[Any]:
    """`rows` as `width` Arrow columns, cut or padded to fit."""
    columns = list(islice(zip_longest(*rows), width))
    columns += [(None,) * len(rows)] * (width - len(columns))
    return [pa.array([cell or None for cell in column], pa.string()) for column in columns]


def mask(flags: Any) -> NDArray[np.bool_]:
    """Arrow's booleans as NumPy's, with null as false."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False), bool)


def captured(parts: Any, name: str) -> NDArray[np.float64]:
    """The number that a pattern's group took from each cell, or 0."""
    digits = pc.struct_field(parts, name).fill_null("")
    return np.asarray(pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()))


def bare(cell: str) -> str:
    # Arrow takes quotes for text when a space comes before them.
    if cell.startswith(' "') and cell.endswith('"'):
        cell = cell[2:-1]
    return cell.strip(PADDING)
