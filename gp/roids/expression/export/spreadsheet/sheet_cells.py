"""Spreadsheet formulas that read a column's cell as the model does, or else give an error.

An error stands for a new label, a gap in a column that had none, a number that is text, a date that
is text with a time or a month's name, and a date whose day, month or century the sheet may have
mistaken. A sheet that opens 1,234 in the wrong language holds another number, which no formula can
tell.
"""

from typing import NamedTuple

from roids.data.columns import Column, cell_name
from roids.data.encoding import Encoding, Input, date_text
from roids.data.files.cells.spelling import MISSING, MISSING_LABELS

# Excel has no dates before 1900, but the calendar repeats itself after so many years.
_YEARS_ON = 2000
_OWN_MARK = "MID(1/2,2,1)"  # The decimal mark of the sheet's language.
# 3 February 2001.
_PROBES = {"dmy": "03/02/01", "mdy": "02/03/01", "ymd": "01/02/03"}
# Every usual setting of a spreadsheet reads these years from their last two digits.
_SURE_YEARS = range(1950, 2030)


class _Reading(NamedTuple):
    """`value` is an error for a gap. Any number that it gives is right where `check` holds."""

    value: str
    check: str = ""


def cell_of(encoding: Encoding, at: int) -> str:
    return encoding.columns[at].cell or cell_name(at, 2)


def is_bare(column: Column) -> bool:
    """Whether a formula takes its cell as it stands, provided that it holds a number."""
    return column.kind == "number" and not column.unit and not column.has_gaps


def input_formula(encoding: Encoding, position: int) -> str:
    """It is right where the `check` of its column holds."""
    each = encoding.inputs[position]
    column, cell = encoding.columns[each.column], cell_of(encoding, each.column)
    if is_bare(column) and each.form == "value":
        return cell
    value = _reading(encoding, each.column).value
    if column.gap_code:
        value = f"IF({value}={number(column.gap_code)},NA(),{value})"
    if each.form == "gap":
        return f"IF(ISERROR({value}),1,0)"
    if each.form != "value":
        value = f"INDEX({{{','.join(map(number, encoding.by_label(position)))}}},1,{value})"
    return f"IFERROR({value},{number(each.otherwise)})" if column.has_gaps else value


def check(encoding: Encoding, at: int) -> str:
    """Whether the column's cell can be read. Empty if its inputs would show that themselves."""
    column, cell = encoding.columns[at], cell_of(encoding, at)
    reading = _reading(encoding, at)
    if not column.has_gaps:
        return reading.check
    # A sheet makes errors of the others that begin with #.
    spellings = MISSING_LABELS if column.kind == "category" else MISSING
    gaps = [text(each) for each in sorted(spellings) if each[:1] != "#" or each == "#n/a"]
    is_gap = f"IFERROR(OR(LOWER(TRIM({cell}))={{{','.join(gaps)}}}),TRUE)"
    is_read = ",".join(filter(None, [f"ISNUMBER({reading.value})", reading.check]))
    return f"IF({is_gap},TRUE,AND({is_read}))"


def text(content: str) -> str:
    return '"' + content.replace('"', '""') + '"'


def number(value: float) -> str:
    return repr(value).removesuffix(".0").upper()


def _reading(encoding: Encoding, at: int) -> _Reading:
    column, cell = encoding.columns[at], cell_of(encoding, at)
    own = (each for each in encoding.inputs if each.column == at and each.form == "value")
    each = next(own, Input(at))
    if column.kind == "category":
        return _Reading(f"MATCH(1,{_matches(column, cell)},0)")
    if column.kind == "date":
        return _date(column, each, cell)
    if column.kind == "boolean":
        word = f'MATCH(1,1*(LOWER(TRIM({cell}))={{"false","true"}}),0)-1'
        return _Reading(f"IF(OR(ISLOGICAL({cell}),ISNUMBER({cell})),1*{cell},{word})")
    if column.unit:
        return _quantity(column.unit, each, cell)
    return _Reading(f"IF(ISNUMBER({cell}),{cell},NA())")


def _matches(column: Column, cell: str) -> str:
    """1 or 0 for each label. MATCH itself would read ? and * as wildcards."""
    labels = f"{{{','.join(map(text, column.labels))}}}"
    # Whether `=` minds letter case is a setting.
    as_text = (
        f"EXACT(TRIM({cell}),{labels})"
        if column.case_matters
        else f"(LOWER(TRIM({cell}))={labels.lower()})"
    )
    numbers = {at: value for value, at in column.label_numbers().items()}
    if not column.case_matters:
        truths = {"false": 0.0, "true": 1.0}
        keys = enumerate(map(str.lower, column.labels))
        numbers = numbers or {at: truths[key] for at, key in keys if key in truths}
    if not numbers:
        return f"1*{as_text}"
    listed = ",".join(
        number(numbers[at]) if at in numbers else '""' for at in range(len(column.labels))
    )
    return f"ISNUMBER({cell})*({cell}={{{listed}}})+NOT(ISNUMBER({cell}))*{as_text}"


def _quantity(unit: str, each: Input, cell: str) -> _Reading:
    """A number, or text with the unit and either decimal mark."""
    bare = f'REPLACE({cell},FIND({text(unit)},{cell}),LEN({text(unit)}),"")'
    of_text = f'VALUE(SUBSTITUTE(SUBSTITUTE({bare},",","."),".",{_OWN_MARK}))'
    # 1,234 may be over a thousand, and so may 1.234 unless the fitted values were all small.
    is_small = each.span is not None and max(map(abs, each.span)) < 100
    marks = '","' if is_small else '{",","."}'
    has_no_thousands = f'NOT(OR(LEFT(RIGHT("    "&TRIM({bare}),4))={marks}))'
    is_clear = f"OR(ABS({of_text})<1,{has_no_thousands})"
    if unit != "%":
        value = f"IF(ISNUMBER({cell}),{cell},{of_text})"
        return _Reading(value, f"IF(ISNUMBER({cell}),TRUE,{is_clear})")
    # A sheet holds 12% as 0.12, and only the cell's format tells that from a plain 0.12.
    return _Reading(
        f"IF(ISNUMBER({cell}),100*{cell},{of_text})",
        f'IF(ISNUMBER({cell}),LEFT(CELL("format",{cell}))="P",{is_clear})',
    )


def _date(column: Column, each: Input, cell: str) -> _Reading:
    """The days from the origin: of a date cell, a number such as 20240301, or text in digits."""
    order, first = column.date_order, column.first_year
    spread = f'SUBSTITUTE(SUBSTITUTE(SUBSTITUTE({cell},".","/"),"-","/"),"/",REPT(" ",30))'
    field = {
        name: f"VALUE(MID({spread},{30 * at + 1},{99 if at == 2 else 30}))"
        for at, name in enumerate(order or "ymd")
    }
    year, month, day = (field[name] for name in "ymd")
    whole_year = f"IF({year}<100,{first}+MOD({year}-{first},100),{year})" if order else year
    of_text = f"DATE({whole_year}+{_YEARS_ON},{month},{day})"
    is_valid = [f'ISERROR(FIND(":",{cell}))', f"{month}<13", f"DAY({of_text})={day}"]
    is_valid += [] if order else [f"{year}>999"]

    # By year, month and day, since serial numbers differ between programs and settings.
    at = f"INT({cell})"
    of_serial = f"DATE(YEAR({at})+{_YEARS_ON},MONTH({at}),DAY({at}))+MOD({cell},1)"
    of_digits = f"DATE(INT({cell}/1E4)+{_YEARS_ON},MOD(INT({cell}/100),100),MOD({cell},100))"
    y, m, d = map(int, date_text(each.origin).split("-"))
    return _Reading(
        f"(IF(ISNUMBER({cell}),IF({cell}>1E7,{of_digits},{of_serial}),{of_text})"
        f"-DATE({y + _YEARS_ON},{m},{d}))",
        f"IF(ISNUMBER({cell}),IF({cell}>1E7,{cell}<3E7,{_is_as_written(column, each, cell)}),"
        f"AND({','.join(is_valid)}))",
    )


def _is_as_written(column: Column, each: Input, cell: str) -> str:
    """A sheet that opens a text file reads dates in its own order and century."""
    checks = []
    if order := column.date_order:
        agrees = f'IFERROR(DATEVALUE("{_PROBES[order]}")=DATE(2001,2,3),TRUE)'
        is_unswapped = f"OR({agrees},DAY({cell})>12,DAY({cell})=MONTH({cell}))"
        checks.append(agrees if order == "ymd" else is_unswapped)
    years = [int(date_text(end)[:4]) for end in each.span or ()]
    century = range(column.first_year, column.first_year + 100)
    if all(year in century for year in years) and not all(year in _SURE_YEARS for year in years):
        checks += [f"YEAR({cell})>={century[0]}", f"YEAR({cell})<={century[-1]}"]
    return f"AND({','.join(checks)})" if checks else "TRUE"
