"""What a table's columns hold."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from roids.errors import InvalidInputError, shortened

Kind = Literal["number", "boolean", "category", "date", "unused"]
# What a caller may say of a column. The last three are for dates such as 03/04/2024.
KINDS = ("number", "category", "date", "date_dmy", "date_mdy", "date_ymd")

_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")
NUMERAL = r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?"
_OTHER_WIDTH = re.compile("[\u3000\uff01-\uffee]+")


@dataclass(frozen=True)
class Column:
    """How a column was read. Whatever its kind, a table holds it as floats, with NaN for a gap.

    A boolean is 0 or 1, a category is its label's position, and a date is the days since 1970.
    """

    name: str
    kind: Kind = "number"
    labels: tuple[str, ...] = ()
    has_gaps: bool = False
    unit: str | None = None  # What its cells had beside the number, such as "km/h" or "$".
    day_first: bool | None = None  # Whether 03/04/2024 is in April, if the column showed that.
    cell: str | None = None  # Where a spreadsheet shows its first value, such as "C2".
    year_first: bool = False  # Whether 24-03-01 is in 2024.
    first_year: int = 1976  # Of the hundred years that a year of two digits is among.
    gap_code: float | None = None  # A number that stands for a gap, such as -999.

    @property
    def is_plain(self) -> bool:
        """Whether a formula takes it as it stands."""
        return self.kind in ("number", "boolean") and not self.has_gaps

    @property
    def case_matters(self) -> bool:
        return len(set(map(label_key, self.labels))) < len(self.labels)

    @property
    def date_order(self) -> str | None:
        """Of the fields in 03/04/24, if the column had such dates."""
        if self.year_first:
            return "ymd"
        return None if self.day_first is None else "dmy" if self.day_first else "mdy"

    def label_numbers(self) -> dict[float, int | None]:
        """Spreadsheets and pandas read the label 01 as 1. None where several labels read alike."""
        positions: dict[float, int | None] = {}
        for position, label in enumerate(self.labels):
            if (number := number_in(label)) is not None:
                positions[number] = None if number in positions else position
        return positions

    def positions(self, labels: Sequence[str]) -> list[float]:
        """Among this category's labels: by its text, else by its value as a number, else NaN."""
        key = str if self.case_matters else label_key
        known: dict[object, int] = {key(label): at for at, label in enumerate(self.labels)}
        known |= {number: at for number, at in self.label_numbers().items() if at is not None}
        return [known.get(key(each), known.get(number_in(each), math.nan)) for each in labels]


def number_in(label: str) -> float | None:
    """Its value, if it is a numeral that a float holds whole."""
    return float(label) if re.fullmatch(NUMERAL, label) and abs(float(label)) < 1e15 else None


def kinds_of(pairs: Iterable[str]) -> dict[str, str]:
    """From texts such as "gears=category". Raises InvalidInputError."""
    kinds = {}
    for pair in pairs:
        column, _, kind = pair.rpartition("=")
        if not column:
            raise InvalidInputError(
                "invalid_request", f'kind is "{shortened(pair)}". Write it as in gears=category.'
            )
        kinds[column] = kind.strip()
    return kinds


def label_of(text: str) -> str:
    """A cell's text with single spaces, and with 4.0 as 4, as a column with gaps often has it."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(text)) else text


def label_key(label: str) -> str:
    """What labels share that differ only in letter case, or in full and half width."""
    return usual_width(label).lower()


def usual_width(text: str) -> str:
    """NFKC on all of it would also turn 10² into 102."""
    return _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def cell_name(column: int, row: int) -> str:
    """Such as "AB2", for the column 27, counted from 0, and the row 2."""
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = chr(ord("A") + letter) + letters, column - 1
    return f"{letters}{row}"
