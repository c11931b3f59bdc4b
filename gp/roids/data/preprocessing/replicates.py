"""Replicates as a search sees them: one row, with their mean for a target and their joint weight.

Least squares gives the same constants either way. But eight measurements of one condition say no
more about a curve's shape than one does, and would otherwise pay for a wiggle through it.
"""

from dataclasses import replace

import numpy as np

from roids.data.encoding import Floats
from roids.data.table import Indices, Table

_FAR = 4.5  # In units of the deviation that four replicates in five stay under.


def averaged(table: Table, rows: Indices, conditions: Indices) -> tuple[Table, Indices] | None:
    """A table in which each condition's first row stands for all of its `rows`, and those rows.

    None if there are no replicates, too few conditions to choose a formula by, or replicates of a
    yes/no target that disagree, which are independent trials.
    """
    codes, y = np.unique(conditions[rows], return_inverse=True)[1], table.y[rows]
    if not 2 * table.X.shape[1] + 3 <= codes.max() + 1 < len(rows):
        return None
    medians = _medians(y, codes)
    if table.classes and (y != medians).any():
        return None
    # One that is far from the others stays a row of its own, for the search to judge.
    is_far = _is_far(y, medians, np.bincount(codes)[codes] > 1)
    codes = np.where(is_far, -1 - np.arange(len(rows)), codes)
    _, first, codes = np.unique(codes, return_index=True, return_inverse=True)
    targets, weights = table.y.copy(), np.ones(len(table.y))
    own = table.row_weights[rows]
    joint = np.bincount(codes, own)
    targets[rows[first]] = medians[first] + np.bincount(codes, own * (y - medians)) / joint
    weights[rows[first]] = joint / joint.mean()
    return replace(table, y=targets, weights=weights), np.sort(rows[first])


def _medians(y: Floats, codes: Indices) -> Floats:
    ordered, counts = y[np.lexsort((y, codes))], np.bincount(codes)
    starts = np.cumsum(counts) - counts
    return ((ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2)[codes]


def _is_far(y: Floats, medians: Floats, is_replicate: np.ndarray) -> np.ndarray:
    """Both in the target's units and in proportion, since the noise may be of either kind."""
    absolute = np.abs(y - medians)
    relative = absolute / (np.minimum(np.abs(y), np.abs(medians)) + 1e-150)
    far = [each > _FAR * np.quantile(each[is_replicate], 0.8) for each in (absolute, relative)]
    return np.asarray(far[0] & far[1])
