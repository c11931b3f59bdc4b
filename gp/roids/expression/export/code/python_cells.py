"""The readers of cells that a Python export carries. They may use NumPy, and nothing of ours.

An export holds the source of the functions that it needs, with the constants that those name.
"""

import re
import unicodedata
import warnings
from datetime import date
from typing import Any

import numpy as np

from roids.data.columns import NUMERAL
from roids.data.files.cells.spelling import (
    DATE,
    DURATION,
    MISSING,
    MISSING_LABELS,
    PADDING,
    QUANTITY,
    WITH_COMMA,
    WITH_POINT,
)


def columns_of(X: Any, names: list[str], used: list[int], are_named: bool) -> dict[int, Any]:
    """The cells of the `used` columns. A DataFrame goes by its names, in any letter case."""
    labels = list(getattr(X, "columns", ()))
    keys = [str(label).strip().lower() for label in labels]
    if labels != list(range(len(labels))) and (are_named or set(keys) & set(names)):
        columns = {}
        for at in used:
            key = names[at].strip().lower()
            alike = [label for label, other in zip(labels, keys, strict=True) if other == key]
            columns[at] = np.asarray(X[alike[0] if len(alike) == 1 else names[at]])
        return columns
    rows = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
    if rows.ndim != 2 or rows.shape[1] != len(names):
        raise ValueError(f"Give rows with one cell for each of {names}.")
    return {at: rows[:, at] for at in used}


def text_of(cell: Any) -> str:
    text = "" if cell is None else " ".join(str(cell).strip(PADDING).split())
    return unicodedata.normalize("NFC", text)


def numbers(
    cells: Any, name: str, table: Any, unit: str | None = None, gap_code: float | None = None
) -> Any:
    """NaN for a gap. The decimal mark is the one that the column shows, or else the table."""
    if cells.dtype.kind == "m":
        cells = cells / np.timedelta64(1, "D")
    elif cells.dtype.kind not in "fiub":
        texts = [cell for cell in cells if isinstance(cell, str)]
        marks = decimal_marks(texts)
        if texts and not marks:
            if unit in ("$", "£"):
                marks = {"," if "." in "".join(texts) else "."}
            else:
                marks = decimal_marks(np.array(table, dtype=object).flat)
        cells = [number(cell, name, unit, marks) for cell in cells]
    values = np.asarray(cells, dtype=float)
    return np.where(values == gap_code, np.nan, values) if gap_code else values


def decimal_marks(cells: Any) -> set[str]:
    """Each that some cell can't be read without. 1,234 shows none."""
    marks = set()
    for text in {text_of(cell) for cell in cells if isinstance(cell, str)}:
        digits = parts["digits"] if (parts := re.match(QUANTITY, text)) else text
        point, comma = (bool(re.match(each, digits)) for each in (WITH_POINT, WITH_COMMA))
        if point != comma:
            marks.add("." if point else ",")
    return marks


def number(cell: Any, name: str, unit: str | None, marks: set[str]) -> float:
    text = text_of(cell)
    if text.lower() in MISSING:
        return np.nan
    if text.lower() in ("false", "true"):
        return float(text.lower() == "true")
    if hasattr(cell, "total_seconds"):
        return float(cell.total_seconds() / 86400)
    if unit == "days" and (parts := re.match(DURATION, text)):
        lengths = {"hour": 3600, "minute": 60, "second": 1, "lap_minute": 60, "lap_second": 1}
        seconds = sum(float(parts[part] or 0) * length for part, length in lengths.items())
        return float(parts["days"] or 0) + (-seconds if parts["minus"] else seconds) / 86400
    if not isinstance(cell, str):
        return float(cell)
    if (parts := re.match(QUANTITY, text)) and parts["before"] + parts["after"] == unit:
        text = parts["sign"] + parts["digits"] + parts["close"]
    pattern, thousands = (WITH_COMMA, ".") if marks == {","} else (WITH_POINT, ",")
    if len(marks) != 1 and "," in text:
        raise ValueError(f"The comma in {cell!r} in {name!r} could set off decimals or thousands.")
    if not re.match(pattern, text):
        raise ValueError(f"{cell!r} in {name!r} is not a number{f' in {unit}' if unit else ''}.")
    text = re.sub(f"[{thousands} '\u2019]", "", text).replace(",", ".").replace("−", "-")
    return -float(text.strip("()-")) if text[-1] in ")-" else float(text)


def dates(cells: Any, name: str, order: str | None, first_year: int) -> Any:
    """The days since 1970 in UTC, and NaN for a gap."""
    values = np.full(len(cells), np.nan)
    for row, text in enumerate(map(text_of, cells)):
        if text.lower() in MISSING:
            continue
        parts = re.match(DATE, re.sub(r"^(\d{4})(\d\d)(\d\d)(\.0)?$", r"\1-\2-\3", text))
        if parts is None:
            raise ValueError(f"{text!r} in {name!r} is not a date.")
        try:
            values[row] = (day_of(parts["day"], order, first_year) - date(1970, 1, 1)).days
        except ValueError as error:
            raise ValueError(f"{text!r} in {name!r} is not a date: {error}.") from None
        fields = ("hour", "minute", "second", "zone", "zone_minute")
        hour, minute, second, zone, zone_minute = (float(parts[each] or 0) for each in fields)
        if parts["half"]:
            hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
        minute -= np.copysign(zone_minute, zone)
        values[row] += ((hour - zone) * 3600 + minute * 60 + second) / 86400
    return values


def day_of(text: str, order: str | None, first_year: int) -> date:
    """`order` is "dmy", "mdy" or "ymd", for dates such as 03/04/24."""
    fields = re.findall("[0-9]+", text)
    if word := re.search("[a-z]{3}", text.lower()):
        month = "jan feb mar apr may jun jul aug sep oct nov dec".index(word[0]) // 4 + 1
        is_year_first = order == "ymd" and len(fields[-1]) == 2
        fields, order = [*fields, str(month)], "ydm" if is_year_first else "dym"
        order = order if len(fields) == 3 else "ym"
    elif len(fields[0]) == 4:
        order = "ymd"
    elif order is None or (order == "ymd" and len(fields[2]) == 4):
        if int(fields[0]) != int(fields[1]):
            raise ValueError("the day or the month could be first, so write it as 2024-04-03")
        order = "dmy"
    found = dict(zip(order, fields, strict=False))
    year = int(found["y"])
    if len(found["y"]) <= 2:
        year = first_year + (year - first_year) % 100
    return date(year, int(found["m"]), int(found.get("d", 1)))


def labels(cells: Any, name: str, known: list[str], aliases: dict[float, int | None]) -> Any:
    """Positions in `known`, one more for a new label, NaN for a gap. `aliases` has 1 for 01."""
    case_matters = len({label_key(label, False) for label in known}) < len(known)
    positions = {label_key(label, case_matters): at for at, label in enumerate(known)}
    values, unknown = np.full(len(cells), np.nan), set()
    for row, cell in enumerate(cells):
        text = re.sub(r"^(-?\d+)\.0+$", r"\1", text_of(cell))
        position = positions.get(label_key(text, case_matters))
        is_numeral = isinstance(cell, str) and position is None and re.fullmatch(NUMERAL, text)
        if is_numeral or isinstance(cell, int | float | np.number):
            position = aliases.get(float(cell), position)
            if position is None and float(cell) in aliases:
                raise ValueError(f"Several labels of {name!r} read as {text}. Give them as text.")
        if position is not None:
            values[row] = position
        elif text.lower() not in MISSING_LABELS:
            values[row] = len(known)
            unknown.add(text)
    if unknown:
        detail = f"The fit never saw {sorted(unknown)[:5]} in {name!r}. The average stands in."
        warnings.warn(detail, stacklevel=2)
    return values


def label_key(label: str, case_matters: bool) -> str:
    usual = re.sub("[\uff01-\uffee]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), label)
    return label if case_matters else usual.lower()


def by_label(positions: Any, values: list[float]) -> Any:
    return np.array([*values, np.nan])[np.nan_to_num(positions, nan=-1).astype(int)]


def filled(values: Any, stand_in: float) -> Any:
    return np.where(np.isnan(values), stand_in, values)
