"""How the law finder holds a formula: sums of *products*, each of powers and *factors*.

A product is a coefficient × a power of every column × its factors. A factor is a function of a sum
of products, raised to a power. Node 0 is the outermost sum, and a parent comes before its children.

Row n of `values` has a product's coefficient and then its exponents, or a factor's power and then
zeros. A power acts on the magnitude, and `odd` says whether the base's sign is kept, so an exponent
can be fitted as a real number although the base is negative on some rows.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

PRODUCT, SUM, EXP, LOG, SIN, COS, TANH = range(7)


class Form(NamedTuple):
    kinds: NDArray[np.int64]
    parents: NDArray[np.int64]
    values: NDArray[np.float64]
    odd: NDArray[np.bool_]

    @classmethod
    def constant(cls, n_columns: int) -> Self:
        values = np.zeros((2, 1 + n_columns))
        values[:, 0] = 1
        odd = np.zeros(values.shape, np.bool_)
        odd[0, 0] = True
        return cls(np.array([SUM, PRODUCT]), np.array([-1, 0]), values, odd)

    def copy(self) -> "Form":
        return Form._make(array.copy() for array in self)

    def children(self, node: int) -> list[int]:
        return [child for child, parent in enumerate(self.parents.tolist()) if parent == node]

    def of_kind(self, kind: int) -> list[int]:
        return [node for node, own in enumerate(self.kinds.tolist()) if own == kind]

    def factors(self) -> list[int]:
        return [node for node, kind in enumerate(self.kinds.tolist()) if node and kind != PRODUCT]

    def anchors(self) -> list[int]:
        """The first product of each inner sum. What it has could as well stand outside the sum."""
        parents = self.parents.tolist()
        return [parents.index(node) for node in self.of_kind(SUM)[1:]]

    def nesting(self, node: int) -> int:
        """How many functions enclose the node, itself included."""
        return 0 if node <= 0 else (self.kinds[node] > SUM) + self.nesting(self.parents[node])

    def extended(self, kinds: list[int], parents: list[int]) -> "Form":
        """With more nodes: products that equal 1, and factors to the power 1."""
        values = np.zeros((len(kinds), self.values.shape[1]))
        values[:, 0] = 1
        odd = np.zeros(values.shape, np.bool_)
        odd[:, 0] = [kind != PRODUCT for kind in kinds]
        added = (np.array(kinds), np.array(parents), values, odd)
        return Form._make(np.concatenate(pair) for pair in zip(self, added, strict=True))

    def without(self, *dropped: int) -> "Form":
        """Without those nodes and all below them, and with parents first again."""
        order = [0]
        for node in order:
            order += [child for child in self.children(node) if child not in dropped]
        place = {node: position for position, node in enumerate(order)} | {-1: -1}
        parents = np.array([place[parent] for parent in self.parents[order].tolist()])
        return Form(self.kinds[order], parents, self.values[order], self.odd[order])

    def outline(self, node: int = 0) -> str:
        """Equal for forms that differ only in their constants, or in the order of their parts."""
        parts = sorted(self.outline(child) for child in self.children(node))
        columns = np.flatnonzero(self.values[node, 1:]).tolist()
        return f"{self.kinds[node]}{columns}({','.join(parts)})"
