"""The cells of an ARFF file, as Weka and OpenML write it."""

import re

import arff

from roids.data.files.grid import Cells, Grid, text_columns
from roids.data.files.limits import FileLimits
from roids.errors import InvalidInputError, shortened

_START = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*@relation\s", re.IGNORECASE)


def is_arff(content: bytes) -> bool:
    return _START.match(content) is not None


def read_grid(content: bytes, limits: FileLimits) -> Grid:
    """The names take the place of the line `@data`, so that rows keep their numbers."""
    lines = [line.strip() for line in content.decode().expandtabs(1).splitlines()]
    used = [place for place, line in enumerate(lines) if line and not line.startswith("%")]
    n_columns = sum(line[:10].lower() == "@attribute" for line in lines)
    limits.check_cells(len(lines) * n_columns, n_columns)
    # The library would cut 1.5 down to 1 in a column that is declared to hold integers.
    declared = (re.sub(r"(?i)^(@attribute .* )integer$", r"\1real", line) for line in lines)
    dated = (
        re.sub(r"(?i)^(@attribute +(?:'[^']*'|\S+) +)date\b.*", r"\1string", x) for x in declared
    )
    try:
        file = arff.load(dated)
    except (arff.ArffException, ValueError, OverflowError, IndexError) as error:
        line = getattr(error, "line", -1)
        where = f" in line {line}, {shortened(lines[line - 1])!r}" if 0 < line <= len(lines) else ""
        raise InvalidInputError(
            "unreadable_file", f"The file is not sound ARFF{where}. Mend it, or save it as CSV."
        ) from None
    rows: list[list[str]] = [[] for _ in lines]
    content_rows = [[name for name, _ in file["attributes"]], *file["data"]]
    for place, row in zip(used[-len(content_rows) :], content_rows, strict=True):
        rows[place] = ["?" if cell is None else str(cell) for cell in row]
    are_labels = [isinstance(kind, list) for _, kind in file["attributes"]]
    columns = text_columns(rows, len(are_labels))
    return Grid([Cells(text, None, own) for text, own in zip(columns, are_labels, strict=True)])
