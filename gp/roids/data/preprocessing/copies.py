"""Weights in scikit-learn's sense: a row with the weight 2 is the same as two copies of it."""

from dataclasses import replace

import numpy as np

from roids.data.table import LEAST_ROWS, Indices, Table


def without_copies(table: Table) -> tuple[Table, Indices]:
    """The table with copies of a row as one weighted row, and where each of its rows went.

    A copy is no new evidence, and must not validate a formula that was fitted to its twin. But in a
    table of few distinct values, rows are alike by chance. So they are merged only if some column
    then tells all rows apart. The order of weighted rows makes no difference.
    """
    weights, places = table.row_weights, np.arange(len(table.y))
    is_weighted = weights.min() < weights.max()
    table = replace(table, weights=weights if is_weighted else None)
    if not is_weighted and any(len(np.unique(x)) == len(x) for x in (table.y, *table.X.T)):
        return table, places
    kept = np.flatnonzero(weights)
    rows = np.nan_to_num(np.column_stack([table.X, table.y])[kept], nan=np.inf)
    distinct, first, groups = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    are_copies = len(distinct) >= LEAST_ROWS and any(
        len(np.unique(column)) == len(distinct) for column in distinct.T[:-1]
    )
    if not are_copies or (len(distinct) == len(rows) and not is_weighted):
        return table, places
    places[:] = -1
    places[kept] = groups.ravel()
    summed = np.bincount(groups.ravel(), weights[kept]).astype(np.float64)
    return replace(table, X=table.X[kept[first]], y=table.y[kept[first]], weights=summed), places
