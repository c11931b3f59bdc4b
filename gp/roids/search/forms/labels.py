"""The indicators that give a constant a value for each label of a category."""

from roids.data.encoding import Encoding
from roids.expression.formula import Nodes
from roids.expression.operators import CONSTANT, SUBTRACT, VARIABLE


def indicators_of(encoding: Encoding) -> dict[str, dict[str, Nodes]]:
    """By the names of the column and the label. Of two labels, only the second is an input."""
    found: dict[str, dict[str, Nodes]] = {}
    for position, each in enumerate(encoding.inputs):
        column, nodes = encoding.columns[each.column], [(VARIABLE, float(position))]
        if each.form == "label":
            first = {column.labels[0]: [(SUBTRACT, 0.0), (CONSTANT, 1.0), *nodes]}
            own = found.setdefault(column.name, first if len(column.labels) == 2 else {})
            own[column.labels[each.label]] = nodes
    return found
