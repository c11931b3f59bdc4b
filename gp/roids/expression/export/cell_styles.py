"""How a column's cells may look once another program has opened its table."""

import re

from roids.data.columns import Column

_NUMERAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")


def label_numbers(column: Column) -> dict[float, int | None]:
    """Spreadsheets and pandas read the label 01 as 1. None where several labels read alike."""
    positions: dict[float, int | None] = {}
    for position, label in enumerate(column.labels):
        if _NUMERAL.fullmatch(label) and abs(number := float(label)) < 1e15:
            positions[number] = None if number in positions else position
    return positions


def date_order(column: Column) -> str | None:
    """Of the fields in 03/04/24, if the column had such dates."""
    if column.year_first:
        return "ymd"
    return None if column.day_first is None else "dmy" if column.day_first else "mdy"
