"""From cells to the days since 1970."""

import re
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser
from numpy.typing import NDArray

from roids.data.files.cells import spelling
from roids.data.files.cells.grid import captured, mask
from roids.data.files.messages import quoted
from roids.errors import InvalidInputError

_EPOCH = datetime(1970, 1, 1)
_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})[-/.]([0-9]+)")
_SHORT_YEAR = re.compile(r"([0-9]{1,2})(?![0-9])(.*[^0-9])([0-9]{2})")
_COMPACT = r"^([0-9]{4})([0-9]{2})([0-9]{2})(?:\.0+)?$"
# Each is parsed by itself, and this many span over 270 years.
_MOST_DAYS = 100_000
# The middle of a span of two-digit years lies in the hundred years from this one.
_EARLIEST_MIDDLE = 1940


class DateStyle(NamedTuple):
    """How a column writes its dates, as `Column` keeps it. None is for the cells to show."""

    day_first: bool | None = None
    year_first: bool = False
    first_year: int | None = None


def parse_dates(text: Any, style: DateStyle, name: str) -> tuple[NDArray[np.float64], DateStyle]:
    """NaN for a gap and for what is no date. A time without a zone is taken as UTC.

    Raises InvalidInputError where the cells leave the style open.
    """
    text = pc.utf8_trim(text, spelling.PADDING + '"')
    parts = pc.extract_regex(pc.replace_substring_regex(text, _COMPACT, r"\1-\2-\3"), spelling.DATE)
    encoded = pc.dictionary_encode(pa.chunked_array(pc.struct_field(parts, "day")).combine_chunks())
    spellings = encoded.dictionary[:_MOST_DAYS].to_pylist()
    if style.day_first is None and not style.year_first:
        style = _with_order(style, spellings, name)
    if style.first_year is None:
        style = style._replace(first_year=_first_year(spellings, style, name))
    days = np.full(len(encoded.dictionary) + 1, np.nan)
    days[: len(spellings)] = [_day(each, style) for each in spellings]
    return days[encoded.indices.fill_null(-1).to_numpy()] + _time(parts), style


def are_compact_dates(values: NDArray[np.float64]) -> bool:
    """Whether all are numbers such as 20240301."""
    if not 19e6 < np.fmin.reduce(values) < np.fmax.reduce(values) < 21e6:
        return False
    distinct = np.unique(values[~np.isnan(values)])
    spellings = (re.sub(_COMPACT, r"\1-\2-\3", str(value)) for value in distinct.tolist())
    return all("-" in each and not np.isnan(_day(each, DateStyle())) for each in spellings)


def _with_order(style: DateStyle, spellings: list[str], name: str) -> DateStyle:
    pairs = [found for each in spellings if (found := _DAY_AND_MONTH.fullmatch(each))]
    if not pairs:
        return style
    days_first = sum(int(pair[1]) > 12 for pair in pairs)
    months_first = sum(int(pair[3]) > 12 for pair in pairs)
    # No country writes the month first with dots.
    if days_first or months_first or all(pair[2] == "." for pair in pairs):
        style = style._replace(day_first=days_first > months_first or not months_first)
    if all(len(pair[1]) == len(pair[4]) == 2 for pair in pairs):
        year_first = style._replace(day_first=None, year_first=True)
        rival = np.array([_day(pair[0], year_first) for pair in pairs])
        if not np.isnan(rival).any():
            usual = np.array([_day(pair[0], style) for pair in pairs])
            n_invalid = np.count_nonzero(np.isnan(usual))
            if 2 * n_invalid > len(pairs):
                return year_first
            # A single one is a mistyped date, and is refused as such.
            if n_invalid > 1 or not (n_invalid or _ends_with_year(pairs, usual, rival)):
                raise _ambiguous(pairs[0][0], name, "the year first or last", "date_ymd, date_dmy")
    doubtful = (pair[0] for pair in pairs if int(pair[1]) != int(pair[3]))
    if style.day_first is None and (example := next(doubtful, None)):
        raise _ambiguous(example, name, "the day or the month first", "date_dmy")
    return style


def _ends_with_year(
    pairs: list[re.Match[str]], usual: NDArray[np.float64], rival: NDArray[np.float64]
) -> bool:
    """Whether the rows' order, or else their spread, speaks against the year coming first."""
    in_order, rival_in_order = (len(set(np.sign(np.diff(days)))) < 2 for days in (usual, rival))
    if in_order != rival_in_order:
        return in_order
    fills_months = np.ptp([int(pair[1]) for pair in pairs]) > 15
    return bool(np.ptp(usual) < np.ptp(rival) and (in_order or fills_months))


def _ambiguous(example: str, name: str, orders: str, kinds: str) -> InvalidInputError:
    return InvalidInputError(
        "ambiguous_date",
        f"{quoted(example)} in column {quoted(name)} could have {orders}, and no other date there "
        f"shows which. Write dates as 2024-04-03, or set the column's kind to {kinds} or date_mdy.",
    )


def _first_year(spellings: list[str], style: DateStyle, name: str) -> int:
    """Of the hundred years around the middle of the column's span."""
    whole = [int(found[0]) for each in spellings if (found := re.search("[0-9]{4}", each))]
    if whole:
        return (min(whole) + max(whole) + 1) // 2 - 50
    shorts = (found for each in spellings if (found := _SHORT_YEAR.fullmatch(each)))
    years = np.unique([int(found[1 if style.year_first else 3]) for found in shorts] or [0])
    # The years lie on a circle, and the span is what its widest gap leaves.
    gaps = np.diff(years, prepend=years[-1] - 100)
    *_, second, widest = 0, *sorted(gaps)
    if widest < max(1.5 * second, 10):
        raise InvalidInputError(
            "ambiguous_date",
            f"The years in column {quoted(name)} have two digits, and lie too far apart to show "
            "which century each is in. Write them with four digits.",
        )
    middle = int(years[gaps.argmax()] + (101 - widest) // 2)
    return _year_from(_EARLIEST_MIDDLE, middle) - 50


def _year_from(first: int, last_digits: int) -> int:
    return first + (last_digits - first) % 100


def _day(text: str, style: DateStyle) -> float:
    year_first = style.year_first and " " not in text
    if short := _SHORT_YEAR.fullmatch(text):
        day, month, year = short.groups()[:: -1 if year_first else 1]
        text = f"{day}{month}{_year_from(style.first_year or _EARLIEST_MIDDLE, int(year)):04}"
    day_first = bool(style.day_first or (short and year_first))
    try:
        if pair := _DAY_AND_MONTH.fullmatch(text):
            day, month = pair.group(1, 3) if day_first else pair.group(3, 1)
            date = datetime(int(pair[4]), int(month), int(day))
        else:
            date = parser.parse(text, default=_EPOCH)
    except (ValueError, OverflowError):
        return np.nan
    return float((date - _EPOCH).days)


def _time(parts: Any) -> NDArray[np.float64]:
    """As a share of a day."""
    hours, zone = captured(parts, "hour"), captured(parts, "zone")
    half = pc.ascii_lower(pc.struct_field(parts, "half"))
    is_am, is_pm = mask(pc.equal(half, "am")), mask(pc.equal(half, "pm"))
    hours = np.where(is_am | is_pm, hours % 12 + 12 * is_pm, hours)
    minutes = captured(parts, "minute") - np.copysign(captured(parts, "zone_minute"), zone)
    return ((hours - zone) * 3600 + minutes * 60 + captured(parts, "second")) / 86_400
