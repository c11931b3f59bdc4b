"""The suspect rows with their cells, as CSV to look through in a spreadsheet."""

import csv
import io
import math

import numpy as np

from roids.data.columns import Column
from roids.data.table import Table
from roids.report.assessment import Point


def suspects_csv(suspects: list[Point], table: Table) -> str:
    """`table` has the columns as they were read, before they became a formula's inputs."""
    columns = [
        (at, each) for at, each in enumerate(table.described_columns()) if each.kind != "unused"
    ]
    target = Column(
        table.target or "y", "category" if table.classes else "number", table.classes or ()
    )
    writer = csv.writer(text := io.StringIO())
    names = [*(column.name for _, column in columns), target.name]
    writer.writerow(["row", *map(inert, names), "predicted", "score"])
    for each in suspects:
        row = each.row if table.file_rows is None else int(table.file_rows.searchsorted(each.row))
        cells = [_cell(column, float(table.X[row, at])) for at, column in columns]
        writer.writerow([each.row, *cells, _cell(target, each.actual), each.predicted, each.score])
    return text.getvalue()


def _cell(column: Column, value: float) -> str:
    if math.isnan(value):
        return ""
    if column.kind == "category":
        return inert(column.labels[int(value)])
    if column.kind == "date":
        moment = np.datetime64(round(value * 86_400), "s")
        return str(moment).removesuffix("T00:00:00").replace("T", " ")
    return str(bool(value)).lower() if column.kind == "boolean" else repr(value).removesuffix(".0")


def inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
