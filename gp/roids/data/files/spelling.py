"""How numbers and gaps are spelled. Python and Arrow both understand these patterns."""

import re

PADDING = " \t\r\n\u00a0\u202f\u2009\u200b\ufeff"
GROUPING = " '\u2019\u00a0\u202f\u2009"
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", "?", ".", "-", "--", "–", "—"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)


def _number(decimal: str, thousands: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{GROUPING}][0-9]{{3}})+)"
    unsigned = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+−]?[0-9]+)?"
    return rf"^(?:[-+−]?{unsigned}|\({unsigned}\)|{unsigned}-|[-+]?(?i:inf|infinity))$"


WITH_POINT = _number(".", ",")
WITH_COMMA = _number(",", ".")
NUMBER = f"{WITH_POINT}|{WITH_COMMA}"

_NUMBER = re.compile(NUMBER, re.ASCII)


def is_number(cell: str) -> bool:
    return _NUMBER.match(cell.strip(PADDING)) is not None


def is_text(cell: str) -> bool:
    """Neither a number nor a gap."""
    return cell.strip(PADDING).lower() not in MISSING and not is_number(cell)
