"""Fitting forms to a sample: many starts at once, with the work counted."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.algebra import TILE
from roids.compiled.lanes import aligned_empty
from roids.data.encoding import Floats
from roids.search.laws import descent
from roids.search.laws.form import EXP, LOG, PRODUCT, SUM, Form
from roids.search.laws.sample import MOST_COLUMNS, Sample, View

MOST_NODES = 24
Mask = NDArray[np.bool_]

# Work is counted in what it takes on a slow server core, in microseconds.
_WORK_A_CALL, _WORK_A_CALL_AND_NODE = 300.0, 35.0  # Mostly that of the callers, in Python.
_WORK_A_NODE_AND_CASE = 0.0045
_WORK_A_PAIR_AND_CASE = 0.00012
_WORK_A_PAIR = 0.012


class Starts(NamedTuple):
    """Several sets of `Form.values` and `Form.odd`, for the same nodes."""

    values: Floats
    odd: Mask

    @classmethod
    def of(cls, form: Form, count: int = 1) -> "Starts":
        return cls(np.repeat(form.values[None], count, 0), np.repeat(form.odd[None], count, 0))

    def best(self, outcomes: Floats, count: int) -> "Starts":
        order = outcomes[:, 0].argsort(kind="stable")[:count]
        return Starts(self.values[order], self.odd[order])

    def form(self, nodes: Form, start: int = 0) -> Form:
        return nodes._replace(values=self.values[start], odd=self.odd[start])


class Fitter:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self.work = 0.0
        self.evaluations = self.node_evaluations = 0
        width = sample.views[0].cases.shape[1]
        most = -(-(MOST_NODES * (1 + MOST_COLUMNS) + 1 + TILE) // 8) * 8
        shapes = ((3 + 4 * MOST_NODES) * width,), (most * width,), (most, most), (most, most)
        arrays = [aligned_empty(*shape) for shape in shapes]
        for array in arrays:
            array.fill(0)
        trial = np.zeros((MOST_NODES, 1 + len(sample.columns)))
        self._scratch = descent.Scratch(*arrays, np.zeros(most), trial)  # type: ignore[call-arg]

    def improve(
        self, form: Form, starts: Starts, free: Mask, view: View, n_steps: int, unsure: int = 0
    ) -> Floats:
        """Fit the `free` values in place. Gives each start's negative log-likelihood and σ."""
        modes = np.where(free, descent.AS_EXPONENT, descent.HELD).astype(np.int8)
        modes[free[:, 0] & (form.kinds == PRODUCT), 0] = descent.LINEARLY
        if not view.is_absolute and len(terms := form.children(0)) == 1 and free[terms[0], 0]:
            modes[terms[0], 0] = descent.GEOMETRICALLY
        problem = descent.Problem(
            form.kinds, form.parents, modes, view.cases, view.n_cases, view.is_absolute
        )
        outcomes = np.empty((len(starts.values), 2))
        passes = descent.descend(problem, *starts, n_steps, unsure, self._scratch, outcomes)
        nodes, pairs = len(form.kinds) + 2, np.count_nonzero(free) ** 2
        a_case = _WORK_A_NODE_AND_CASE * nodes + _WORK_A_PAIR_AND_CASE * pairs
        self.work += _WORK_A_CALL + _WORK_A_CALL_AND_NODE * nodes
        self.work += passes * (a_case * view.cases.shape[1] + _WORK_A_PAIR * pairs)
        self.evaluations += passes * view.n_cases
        self.node_evaluations += passes * view.n_cases * len(form.kinds)
        outcomes[~np.isfinite(outcomes[:, 0]), 0] = np.inf
        return outcomes

    def loosened(self, form: Form, columns: Mask) -> Mask:
        """All that can be fitted: coefficients, powers, and the exponents of those columns."""
        sample, is_product = self._sample, form.kinds == PRODUCT
        free = np.zeros(form.values.shape, np.bool_)
        # At a zero, a power jumps as its exponent passes 0.
        free[is_product, 1:] = (columns & ~sample.has_zeros) | (form.values[is_product, 1:] != 0)
        free[:, 1:] &= ~sample.is_indicator
        free[1:, 0] = form.kinds[1:] != EXP
        free[form.anchors()] = False
        return free

    def covariance(self, n_free: int) -> Floats:
        """Of the latest fit's free values, in units of σ². A coefficient's is relative."""
        lower = np.tril(self._scratch.gram[:n_free, :n_free])
        scales = np.sqrt(lower.diagonal()) + 1e-150
        gram = (lower + lower.T) / scales / scales[:, None]
        np.fill_diagonal(gram, 1 + 1e-12)
        return np.asarray(np.linalg.inv(gram) / scales / scales[:, None])

    def has_pole(self, form: Form, view: View) -> bool:
        """Whether, in the latest fit, a divisor or a logarithm's argument changed sign."""
        width = view.cases.shape[1]
        rows = self._scratch.work[3 * width :][: len(form.kinds) * 4 * width].reshape(-1, 4, width)
        for node in form.factors():
            kind, power = form.kinds[node], form.values[node, 0]
            if power < 0 or kind == LOG or (kind == SUM and power % 1):
                row = rows[node, descent.INNER if kind == LOG and power > 0 else descent.BASE]
                if row.min() < 0 < row.max():
                    return True
        return False
