"""A file as a table to learn from, or as columns to choose among."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roids.data.files.limits import DEFAULT_LIMITS, FileLimits
from roids.data.files.messages import FileWarning
from roids.data.table import Table
from roids.data.weights import only_one
from roids.errors import InvalidInputError


@dataclass(frozen=True)
class FileTable:
    """`file_rows` has the number of each of the table's rows in the file, from 1."""

    table: Table
    target: str
    file_rows: NDArray[np.int64]
    warnings: tuple[FileWarning, ...]
    sheet: str | None = None  # The one that was read, of a workbook with several.


@dataclass(frozen=True)
class ColumnPreview:
    """`selector` names the column in options.

    `left_out` says why it would be no feature, and `problem` why it would be refused as one.
    """

    name: str
    selector: str
    kind: str
    left_out: str | None
    problem: str | None
    examples: list[str]
    is_default_target: bool


@dataclass(frozen=True)
class Preview:
    columns: list[ColumnPreview]
    sheets: list[str]
    sheet: str | None


def read_table(
    content: bytes,
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    weights: str | None = None,
    sigma: str | None = None,
    trials: str | None = None,
    group: str | None = None,
    kinds: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    limits: FileLimits = DEFAULT_LIMITS,
) -> FileTable:
    """The options are those of `Roles` and `Source`. Raises InvalidInputError."""
    from roids.data.files.formats.detection import Source
    from roids.data.files.layout.frame import read_frame
    from roids.data.files.roles.training import Roles, table_of

    frame = read_frame(Source(content, encoding, sheet), limits)
    weighting, weighted = only_one(weights=weights, sigma=sigma, trials=trials)
    table, warnings = table_of(frame, Roles(target, drop, weighted, weighting, group, kinds or {}))
    assert table.target is not None
    assert table.file_rows is not None
    return FileTable(table, table.target, table.file_rows, tuple(warnings), frame.sheet)


def preview_columns(
    content: bytes,
    limits: FileLimits,
    *,
    kinds: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Preview:
    """Raises InvalidInputError."""
    from roids.data.files.formats.detection import Source
    from roids.data.files.layout.frame import read_frame
    from roids.data.files.layout.totals import without_totals
    from roids.data.files.roles.features import apparent_kind, read_feature
    from roids.data.files.roles.targets import default_target
    from roids.data.files.roles.training import kinds_by_position

    frame = without_totals(read_frame(Source(content, encoding, sheet), limits))
    given, names = kinds_by_position(frame.names, kinds or {}), set(frame.names)
    target, first_rows = default_target(frame, set())[0], np.flatnonzero(frame.is_data)[:3]
    previews = []
    for index, parsed in enumerate(frame.columns):
        left_out = problem = None
        try:
            feature = read_feature(frame, index, given.get(index))
            kind: str = feature.column.kind
            left_out = feature.warnings[0].detail if kind == "unused" else None
        except InvalidInputError as error:
            kind, problem = apparent_kind(frame, parsed), error.detail
        # A position also tells twins apart, but a column may be named like one.
        selector = parsed.name if str(index + 1) in names else str(index + 1)
        examples = [parsed.cells.at(row)[:60] for row in first_rows]
        previews.append(
            ColumnPreview(parsed.name, selector, kind, left_out, problem, examples, index == target)
        )
    return Preview(previews, frame.sheets, frame.sheet)
