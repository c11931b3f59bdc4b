"""Whether a formula has a pole, or no value, somewhere among given rows."""

from typing import Any

import numpy as np

from roids.expression.operators import DIVIDE, LN, NAMES, OPERATORS, POWER, ROOT, VARIABLE
from roids.expression.trees import Tree
from roids.search.fitting.noise import Floats

_LOG = NAMES.index("log")
_RISKY = (DIVIDE, POWER, ROOT, LN, _LOG)
_PROBES = 256
_MARGIN = 0.05


def has_pole(tree: Tree, columns: Floats) -> bool:
    """A divisor, or a logarithm's argument, that has both signs must be 0 in between."""
    if not np.isin(tree.ops, _RISKY).any():
        return False

    found = False

    def applied(op: int, operands: list[tuple[Any, bool]]) -> tuple[Any, bool]:
        """The values, and whether they pass through 0."""
        nonlocal found
        values = OPERATORS[op].numpy(*(values for values, _ in operands))
        found |= op in (DIVIDE, _LOG) and operands[-1][1]
        keeps_zeros = NAMES[op] in ("multiply", "square", "power", "abs", "sqrt", "plain_sqrt")
        return values, _crosses(values) or (keeps_zeros and any(zero for _, zero in operands))

    def leaf(op: int, value: float) -> tuple[Any, bool]:
        return (
            (columns[int(value)], _crosses(columns[int(value)]))
            if op == VARIABLE
            else (value, False)
        )

    with np.errstate(all="ignore"):
        values, _ = tree.fold(leaf, applied)
    return found or not np.isfinite(values).all()


def probes(columns: Floats, random: np.random.RandomState) -> Floats:
    """Rows that could come next: each column's values in new company, and just past its ends."""
    rows = random.randint(columns.shape[1], size=(len(columns), _PROBES))
    mixed = np.take_along_axis(columns, rows, axis=1)
    low, high = columns.min(axis=1), columns.max(axis=1)
    margin = _MARGIN * (high - low)
    places = random.randint(_PROBES, size=(2, len(columns), 8))
    # A column that keeps to one side of 0 is taken to stay there.
    np.put_along_axis(
        mixed,
        places[0],
        np.where(low < 0, low - margin, np.maximum(low - margin, low * 0.8))[:, None],
        1,
    )
    np.put_along_axis(
        mixed,
        places[1],
        np.where(high > 0, high + margin, np.minimum(high + margin, high * 0.8))[:, None],
        1,
    )
    return mixed


def _crosses(values: Any) -> bool:
    return bool(np.min(values) < 0 < np.max(values))
