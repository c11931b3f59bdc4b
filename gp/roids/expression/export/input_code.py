"""Source code that makes a formula's inputs from a row's cells."""

from roids.data.encoding import Encoding, date_text

# For an exported module, which has NumPy and nothing of ours.
PYTHON_READERS = '''
def number(cell, otherwise, since=None):
    """With `since`, the cell is a date, and this is the days from then."""
    if str(cell).strip().lower() in ("", "none", "nan", "nat", "na", "<na>"):
        return otherwise
    if since is None:
        return float({"true": 1, "false": 0}.get(str(cell).lower(), cell))
    return (np.datetime64(str(cell)) - np.datetime64(since)) / np.timedelta64(1, "D")


def by_label(cell, values, otherwise):
    label = " ".join(str(cell).split()).removesuffix(".0")
    return values.get(label, values.get(label.lower(), otherwise))

'''


def in_python(encoding: Encoding, position: int) -> str:
    """From the cells of `row`."""
    each = encoding.inputs[position]
    column, cell = encoding.columns[each.column], f"row[{each.column}]"
    if each.form in ("label", "groups"):
        labels = map(str if column.case_matters else str.lower, column.labels)
        values = dict(zip(labels, encoding.by_label(position), strict=True))
        return f"by_label({cell}, {values!r}, {each.otherwise!r})"
    since = f', since="{date_text(each.origin)}"' if column.kind == "date" else ""
    if each.form == "gap":
        return f"float(number({cell}, None{since}) is None)"
    return f"number({cell}, {each.otherwise!r}{since})"


def in_c(encoding: Encoding, position: int) -> str:
    """From `x`, which has a label's position, a date's days since 1970, and NAN for a gap."""
    each = encoding.inputs[position]
    x = f"x[{each.column}]"
    if each.form == "gap":
        return f"isnan({x}) ? 1.0 : 0.0"
    if each.form == "value":
        return f"isnan({x}) ? {each.otherwise!r} : {x}" + (
            f" - {each.origin!r}" * bool(each.origin)
        )
    values = encoding.by_label(position)
    table = f"(const double[]){{{', '.join(map(repr, values))}}}"
    return f"{x} >= 0 && {x} < {len(values)} ? {table}[(int){x}] : {each.otherwise!r}"
