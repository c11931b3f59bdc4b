"""The size/error archive: the formulas that no other beats in both size and loss."""

import bisect
import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from roids.expression.trees import Tree


def unbeaten(sizes: NDArray[np.int64], losses: NDArray[np.float64]) -> NDArray[np.int64]:
    """The positions, by size, of those with a lower loss than all that are as small or smaller.

    Of equals, the first stays. A search whose losses change with each subset calls this directly.
    """
    order = np.lexsort((losses, sizes))
    to_beat = np.minimum.accumulate(np.concatenate([[np.inf], losses[order][:-1]]))
    return order[losses[order] < to_beat]


class Archive:
    """The `unbeaten` of all trees added so far, by size, for losses that stay comparable."""

    def __init__(self, trees: Iterable[Tree], losses: Iterable[float]) -> None:
        self.trees, self.losses = list(trees), list(losses)

    def admits(self, size: int, loss: float) -> bool:
        """Whether such a tree would stay. Asking is cheaper than writing the tree out."""
        place = bisect.bisect_right(self.trees, size, key=lambda tree: len(tree.ops))
        return bool(loss < (self.losses[place - 1] if place else math.inf))

    def add(self, tree: Tree, loss: float) -> None:
        trees, losses = [*self.trees, tree], [*self.losses, float(loss)]
        kept = unbeaten(np.array([len(each.ops) for each in trees]), np.array(losses))
        self.trees, self.losses = [trees[at] for at in kept], [losses[at] for at in kept]
