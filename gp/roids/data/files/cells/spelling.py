"""How numbers, dates and gaps are spelled. Python and Arrow both understand these patterns."""

import re
from typing import Literal

# So many rows of one shape are a table, and no preamble.
SURE_ROWS = 10
PADDING = " \t\r\n\u00a0\u202f\u2009\u200b\ufeff"
GROUPING = " '\u2019\u00a0\u202f\u2009"
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", "?", ".", "-", "--", "–", "—"}
    | {"nat", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#error!"}
    | {"#spill!", "#calc!", "#field!", "#blocked!", "#connect!", "#busy!", "#unknown!"}
    | {"#getting_data", "#python!", "#external!", "#timeout!"}
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#n/d", "#valor!"}
)
# Among labels, these are an answer: no treatment, or a negative test.
MISSING_LABELS = MISSING - {"none", "-", "--", "nat"}
# Each pair is no, then yes.
ANSWERS = (
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("f", "t"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("absent", "present"),
    ("fail", "pass"),
    ("failure", "success"),
    ("nein", "ja"),
    ("non", "oui"),
)


def _unsigned(decimal: str, thousands: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{GROUPING}][0-9]{{3}})+)"
    return f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+−]?[0-9]+)?"


def _number(unsigned: str) -> str:
    return rf"^(?:[-+−]?{unsigned}|\({unsigned}\)|{unsigned}-|[-+]?(?i:inf|infinity))$"


WITH_POINT = _number(_unsigned(".", ","))
WITH_COMMA = _number(_unsigned(",", "."))
NUMBER = f"{WITH_POINT}|{WITH_COMMA}"

_SPACE = "[ \u00a0\u202f\u2009]?"
_SIGNS = "A-Za-z%‰°µμΩ℃Å$€£¥₹"
# A number with a currency before it, or a unit after it.
QUANTITY = (
    rf"^(?P<sign>[-+−(]?)(?P<before>(?:[A-Z]{{0,2}}[$€£¥₹]|USD|EUR|GBP|CHF)?){_SPACE}"
    rf"(?P<digits>[-−]?(?:{_unsigned('.', ',')}|{_unsigned(',', '.')})){_SPACE}"
    rf"(?P<after>(?:[{_SIGNS}]{{1,12}}[23²³]?(?:[/·][{_SIGNS}]{{1,6}}(?:\^?[23]|[²³])?){{0,2}})?)"
    r"(?P<close>\)?)$"
)

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_DAYS = (
    "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
    "[12][0-9]{3}-(?:0[1-9]|1[0-2])",
    f"[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.]{_YEAR}",
    rf"[0-9]{{1,2}}\.?[- /]?{_MONTH}[- /,]{{0,2}}{_YEAR}",
    f"{_MONTH} [0-9]{{1,2}}(?:st|nd|rd|th)?,? [0-9]{{4}}",
    f"{_MONTH}[- ][0-9]{{4}}",
)
DATE = (
    f"^(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},? )?(?P<day>{'|'.join(_DAYS)})"
    r"(?:(?:T|,? )(?P<hour>[012]?[0-9]):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-6][0-9](?:\.[0-9]+)?))? ?(?P<half>(?i:am|pm))?"
    r"(?: ?(?:Z|UTC|(?P<zone>[-+][0-9]{2}):?(?P<zone_minute>[0-9]{2})?))?)?$"
)
# 1:02:03, 02:03.5, or with days as Python and pandas write them.
DURATION = (
    r"^(?:(?P<days>-?[0-9]{1,9}) days?,? \+?)?(?P<minus>-?)"
    r"(?:(?P<hour>[0-9]{1,6}):(?P<minute>[0-5][0-9]):(?P<second>[0-5][0-9](?:\.[0-9]+)?)"
    r"|(?P<lap_minute>[0-9]{1,6}):(?P<lap_second>[0-5][0-9]\.[0-9]+))$"
)
# As a spreadsheet reads it. It may be minutes and seconds, so it is never mixed with the others.
HOURS_AND_MINUTES = "^[0-9]{1,4}:[0-5][0-9]$"
TIME_UNITS = {DURATION: "days", HOURS_AND_MINUTES: "days, from h:mm"}

Form = Literal["gap", "number", "date", "quantity", "text"]
_NUMBER = re.compile(NUMBER, re.ASCII)
_FORMS: dict[Form, re.Pattern[str]] = {
    "number": _NUMBER,
    "date": re.compile(DATE),
    "quantity": re.compile(f"{QUANTITY}|{DURATION}|{HOURS_AND_MINUTES}"),
}
_LONGEST_VALUE = 400


def form_of(cell: str) -> Form:
    cell = cell.strip(PADDING)
    if cell.lower() in MISSING:
        return "gap"
    if len(cell) > _LONGEST_VALUE:
        return "text"
    return next((form for form, pattern in _FORMS.items() if pattern.match(cell)), "text")


def is_value(cell: str) -> bool:
    return form_of(cell) not in ("gap", "text")


def is_number(cell: str) -> bool:
    return _NUMBER.match(cell.strip(PADDING)) is not None
