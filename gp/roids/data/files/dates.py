"""From cells to the days since 1970."""

import re
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser
from numpy.typing import NDArray

from roids.data.files import spelling

_EPOCH = datetime(1970, 1, 1)
_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})[-/.][0-9]+")
# Each is parsed by itself, and this many span over 270 years.
_MOST_DAYS = 100_000


class Dates(NamedTuple):
    """`days` is NaN for a gap and for what is no date. `doubtful` might have either order."""

    days: NDArray[np.float64]
    day_first: bool | None
    doubtful: str | None


def parse_dates(text: Any, day_first: bool | None) -> Dates:
    """A time without a zone is taken as UTC."""
    parts = pc.extract_regex(pc.utf8_trim(text, spelling.PADDING + '"'), spelling.DATE)
    encoded = pc.dictionary_encode(pa.chunked_array(pc.struct_field(parts, "day")).combine_chunks())
    spellings = encoded.dictionary[:_MOST_DAYS].to_pylist()
    pairs = [found for each in spellings if (found := _DAY_AND_MONTH.fullmatch(each))]
    if day_first is None:
        day_first = _shown_order(pairs)
    doubtful = next((p[0] for p in pairs if day_first is None and int(p[1]) != int(p[3])), None)
    days = np.full(len(encoded.dictionary) + 1, np.nan)
    days[: len(spellings)] = [_day(each, bool(day_first)) for each in spellings]
    return Dates(days[encoded.indices.fill_null(-1).to_numpy()] + _time(parts), day_first, doubtful)


def _shown_order(pairs: list[re.Match[str]]) -> bool | None:
    days_first = sum(int(pair[1]) > 12 for pair in pairs)
    months_first = sum(int(pair[3]) > 12 for pair in pairs)
    if days_first or months_first:
        return days_first > months_first
    # No country writes the month first with dots.
    return True if pairs and all(pair[2] == "." for pair in pairs) else None


def _day(text: str, day_first: bool) -> float:
    pair = _DAY_AND_MONTH.fullmatch(text)
    try:
        day = parser.parse(text, default=_EPOCH, dayfirst=day_first and pair is not None)
    except (ValueError, OverflowError):
        return np.nan
    # The parser would try the other order, which the rest of the column rules out.
    if pair and day.day != int(pair[1 if day_first else 3]):
        return np.nan
    return float((day - _EPOCH).days)


def _time(parts: Any) -> NDArray[np.float64]:
    """As a share of a day."""

    def field(name: str) -> NDArray[np.str_]:
        return np.asarray(pc.struct_field(parts, name).fill_null("").to_numpy(False), np.str_)

    def number(name: str) -> NDArray[np.float64]:
        digits = pc.struct_field(parts, name).fill_null("")
        return np.asarray(pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()))

    hours, half, zone = number("hour"), np.strings.lower(field("half")), number("zone")
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "pm"))
    minutes = number("minute") - np.copysign(number("zone_minute"), zone)
    return ((hours - zone) * 3600 + minutes * 60 + number("second")) / 86_400
