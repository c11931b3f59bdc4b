"""The cells of an ARFF file, as Weka and OpenML write it."""

import re
from datetime import datetime

import arff

from roids.data.files.cells.grid import Cells, Grid, text_columns
from roids.data.files.limits import FileLimits
from roids.data.files.messages import quoted
from roids.errors import InvalidInputError, shortened

_START = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"""(?i)(@attribute +(?:'[^']*'|"[^"]*"|[^ {]++)) *+"""
    r"""(?:(?P<number>real|integer|numeric)\b|(?P<date>date)\b *(?P<pattern>"[^"]*"|'.*'|[^%]*))?"""
)
# Java's letters for the parts of a date, and Python's.
_DIRECTIVES = {
    **{"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j"},
    **{"E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p"},
    **{"z": "%Z", "Z": "%z", "X": "%z"},
}


def is_arff(content: bytes) -> bool:
    return _START.match(content) is not None


def read_grid(content: bytes, limits: FileLimits) -> Grid:
    """The names take the place of the line `@data`, so that rows keep their numbers."""
    lines = [line.strip() for line in content.decode().expandtabs(1).splitlines()]
    used = [place for place, line in enumerate(lines) if line and not line.startswith("%")]
    n_columns = sum(line[:10].lower() == "@attribute" for line in lines)
    limits.check_cells(len(lines) * n_columns, n_columns)
    try:
        file = arff.load(map(_plainly_declared, lines))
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
    data = {place: rows[place] for place in used[len(used) - len(file["data"]) :]}
    patterns = [_pattern(found) for line in lines if (found := _ATTRIBUTE.match(line))]
    declared = list(zip(file["attributes"], patterns, strict=False))
    for column, ((name, _), pattern) in enumerate(declared):
        if pattern:
            _rewrite_dates(data, column, name, pattern)
    texts = text_columns(rows, len(declared))
    columns = [
        Cells(text, None, isinstance(kind, list), {"d": True, "M": False}.get(pattern[:1]))
        for text, ((_, kind), pattern) in zip(texts, declared, strict=True)
    ]
    return Grid(columns)


def _pattern(attribute: re.Match[str]) -> str:
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", (attribute["pattern"] or "").strip())


def _plainly_declared(line: str) -> str:
    """The library takes no dates or ranges, and would cut 1.5 down to 1 among integers."""
    if not (found := _ATTRIBUTE.match(line)):
        return line
    kind = "real" if found["number"] else "string" if found["date"] else line[found.end() :]
    return f"{found[1]} {kind}"


def _rewrite_dates(rows: dict[int, list[str]], column: int, name: str, pattern: str) -> None:
    """From the declared `pattern` to one that has a single reading."""
    declared = re.sub(r"'([^']*)'|([A-Za-z])\2*|%", _directive, pattern.replace("\\'", "'"))
    # A year of two digits stays so, as the whole column decides on its century.
    day = "%d %b %y " if "%y" in declared else "%Y-%m-%d "
    plain = day if re.search("%[yYdj]", declared) else ""
    for place, row in rows.items():
        try:
            if row[column] != "?":
                date = datetime.strptime(row[column], declared)
                row[column] = date.strftime(plain + "%H:%M:%S.%f%z")
        except (ValueError, re.error):
            raise InvalidInputError(
                "not_a_date",
                f"Row {place + 1}, column {quoted(name)} holds {quoted(row[column])}, which can't "
                f"be read by its pattern {quoted(pattern)}. Mend the cell, or the pattern.",
            ) from None


def _directive(found: re.Match[str]) -> str:
    if found[2]:
        return _DIRECTIVES.get(found[0]) or _DIRECTIVES.get(found[2], found[0])
    return (found[0].strip("'") or "'").replace("%", "%%")
