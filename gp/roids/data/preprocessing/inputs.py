"""Choosing a formula's inputs for a table, from the rows that may be fitted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roids.data.columns import Column
from roids.data.encoding import MOST_INDICATED, Encoding, Floats, Input
from roids.data.preprocessing.group_effects import group_effects
from roids.data.table import Indices, Table

# One input with a constant for each label makes a short formula, and keeps rare labels in it.
# Indicators let each label act in its own way. Between these counts of labels, a search has both.
_LEAST_FOR_EFFECTS, _MOST_INDICATORS = 4, 8
# With fewer gaps than this, their indicator could only fit noise.
_LEAST_GAPS = 5
_ROWS_FOR_A_MEDIAN = 10_000


def encoded(table: Table, rows: Indices, formula: str = "") -> tuple[Table, Encoding]:
    """The table with its inputs for columns. Nothing is learnt from any but `rows`.

    A category that the user's own `formula` names has indicators even if it has many labels.
    """
    columns = list(table.described_columns())
    is_plain = all(column.is_plain for column in columns)
    X = table.X if is_plain else table.X.copy()
    inputs: list[Input] = []
    many_labels = []
    for position, column in enumerate(columns):
        if column.kind == "category":
            columns[position], X[:, position] = _with_seen_labels(column, X[:, position], rows)
            if len(columns[position].labels) >= _LEAST_FOR_EFFECTS:
                many_labels.append(position)
            if len(columns[position].labels) <= _MOST_INDICATORS:
                inputs += _indicators(position, X[rows, position])
        elif column.kind != "unused":
            inputs += _of_numbers(position, column, X[rows, position])
    encoding = Encoding(tuple(columns), tuple(inputs), table.target, table.classes)
    if is_plain:
        return table, encoding
    if many_labels:
        weights = None if table.weights is None else table.weights[rows]
        # The coarsest first, so that labels within its groups get only what it leaves.
        many_labels.sort(key=lambda position: len(columns[position].labels))
        codes = {position: X[rows, position] for position in many_labels}
        others = replace(encoding, inputs=tuple(i for i in inputs if i.column not in codes))
        inputs += group_effects(codes, others.apply(X[rows]), table.y[rows], weights)
    for position, column in enumerate(columns):
        if _MOST_INDICATORS < len(column.labels) <= MOST_INDICATED and column.name in formula:
            inputs += _indicators(position, X[rows, position])
    # A search needs some input, even where no column varies.
    encoding = replace(encoding, inputs=tuple(inputs) or (Input(0, "gap"),))
    names = tuple(map(encoding.name, range(len(encoding.inputs))))
    return replace(table, X=encoding.apply(X), feature_names=names, columns=()), encoding


def _with_seen_labels(column: Column, codes: Floats, rows: Indices) -> tuple[Column, Floats]:
    """A label that is only in other rows becomes a gap, as it would for a later prediction."""
    n_labels = len(column.labels)
    positions = np.nan_to_num(codes, nan=n_labels).astype(np.intp)
    seen = np.setdiff1d(positions[rows], [n_labels])
    renumbered = np.full(n_labels + 1, np.nan)
    renumbered[seen] = np.arange(len(seen))
    return replace(column, labels=tuple(column.labels[i] for i in seen)), renumbered[positions]


def _indicators(position: int, codes: Floats) -> Iterator[Input]:
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
    # Of two labels, one says it all. Of more, any might be the one that stands out.
    for label in range(1 if len(counts) <= 2 else 0, len(counts)):
        yield Input(position, "label", float(counts[label] / counts.sum()), label=label)


def _of_numbers(position: int, column: Column, values: Floats) -> Iterator[Input]:
    known = values[~np.isnan(values)] if column.has_gaps else values
    if not len(known):
        return
    low, high = float(known.min()), float(known.max())
    origin = float(np.floor(low)) if column.kind == "date" else 0.0
    some = np.sort(known[:: -(-len(known) // _ROWS_FOR_A_MEDIAN)])
    yield Input(position, "value", float(some[len(some) // 2]) - origin, origin, (low, high))
    if len(values) - len(known) >= _LEAST_GAPS:
        yield Input(position, "gap")
