"""From cells to the labels of a category."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from roids.data.columns import Column, label_key, label_of
from roids.data.files.cells.grid import Cells, bare
from roids.data.files.cells.spelling import ANSWERS, MISSING_LABELS
from roids.data.groups import group_numbers

# A formula with a constant for each of more labels than this would be no formula.
MOST_LABELS = 1000


class Spellings(NamedTuple):
    """A column's distinct labels, and each row's position among them, which is -1 for a gap."""

    labels: list[str]
    rows: NDArray[np.intp]

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.rows[self.rows >= 0], minlength=len(self.labels))

    def codes(self, column: Column) -> NDArray[np.float64]:
        """Each row's position among the labels of `column`, or NaN."""
        return np.array([*column.positions(self.labels), np.nan])[self.rows]


def spellings_of(cells: Cells, chosen: NDArray[np.bool_]) -> Spellings:
    """All but the `chosen` rows count as gaps."""
    encoded = pc.dictionary_encode(cells.written(chosen))
    positions: dict[str, int] = {}
    merged = [
        -1 if label.lower() in MISSING_LABELS else positions.setdefault(label, len(positions))
        for label in map(label_of, map(bare, encoded.dictionary.to_pylist()))
    ]
    rows = np.array([*merged, -1], np.intp)[encoded.indices.fill_null(-1).to_numpy()]
    return Spellings(list(positions), rows)


def distinct_labels(spellings: Spellings, keep_case: bool) -> Counter[str]:
    """Each label's rows. Spellings that differ only in case or width go by the commonest."""
    pairs = zip(spellings.labels, spellings.counts.tolist(), strict=True)
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for label, count in sorted(pairs, key=lambda pair: (-pair[1], pair[0])):
        counts[names.setdefault(label if keep_case else label_key(label), label)] += count
    return counts


def group_codes(cells: Cells, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
    """A number for each `chosen` row, shared by those with one label. A gap shares with none."""
    labels, rows = spellings_of(cells, chosen)
    keys = np.array([*map(label_key, labels), ""], object)
    return group_numbers(keys[rows[chosen]], int(chosen.sum()))


def in_order(labels: list[str]) -> tuple[str, ...]:
    """Alphabetical, but with no before yes."""
    ordered = sorted(labels, key=lambda label: (label.lower(), label))
    return tuple(ordered[::-1] if is_answer(ordered[::-1]) else ordered)


def is_answer(labels: list[str] | tuple[str, ...]) -> bool:
    """Whether they are a word for no, and then its word for yes."""
    return tuple(label.lower() for label in labels) in ANSWERS
