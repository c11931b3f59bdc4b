"""Running a program over rows of the table, a block of cases at a time.

The rows are cut into *chunks*, whose bounds depend on their number alone. Each chunk's squared
errors are summed by themselves, so threads can take any chunks and the result is the same.

A block is padded to whole lanes with copies of its last case. `cells` holds a value for each of its
cases in every slot, then their targets, then their weights: 1 for a case and 0 for padding.
After room for the largest block come each member's running sums, one for each lane.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, kernel
from roids.compiled.lanes import (
    absolute,
    aligned_empty,
    bits,
    fma,
    load,
    maximum,
    splat,
    store,
    total,
)
from roids.data.table import Table
from roids.expression.definition import OnLanes
from roids.expression.dispatch import Function, by_opcode
from roids.expression.operators import CONSTANT, VARIABLE
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.compiled.program import SCORE, Program

LANES = 8

_CACHE_BYTES = 768 * 1024  # What the slots may fill; most second-level caches hold it.
_LEAST_BLOCK, _LARGEST_BLOCK = 32, 128
_LEAST_CHUNK, _MOST_CHUNKS = 1024, 64
_NO_ERRORS = np.empty((0, 0))


class _Job(NamedTuple):
    instructions: NDArray[np.void]
    nodes: NDArray[np.void]
    X: NDArray[np.float64]
    y: NDArray[np.float64]
    rows: NDArray[np.int64]
    n_slots: int
    block: int
    chunk: int
    sums: NDArray[np.float64]  # (chunks, members)
    errors: NDArray[np.float64]  # Residuals as (members, rows in whole lanes), or empty for none.


class Evaluator:
    def __init__(self, table: Table, workers: WorkerPool) -> None:
        self._table = table
        self._workers = workers
        self._buffers = [np.empty(0)] * workers.size

    def mean_squared_errors(
        self, program: Program, nodes: NDArray[np.void], rows: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        means = np.empty(len(program.twins))
        _average(self._run(program, nodes, rows, _NO_ERRORS), program.twins, len(rows), means)
        return means

    def residuals(
        self, program: Program, nodes: NDArray[np.void], rows: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        errors = np.empty((len(program.twins), _whole_lanes(len(rows))))
        self._run(program, nodes, rows, errors)
        return errors[program.twins, : len(rows)]

    def _run(
        self,
        program: Program,
        nodes: NDArray[np.void],
        rows: NDArray[np.int64],
        errors: NDArray[np.float64],
    ) -> NDArray[np.float64]:
        chunk = _LEAST_CHUNK * -(-len(rows) // (_LEAST_CHUNK * _MOST_CHUNKS))
        n_chunks = -(-len(rows) // chunk)
        sums = np.empty((n_chunks, len(program.twins)))
        fitting = _whole_lanes(_CACHE_BYTES // 8 // program.n_slots)
        block = min(_LARGEST_BLOCK, max(_LEAST_BLOCK, fitting))
        X, y = self._table.X, self._table.y
        job = _Job(
            program.instructions, nodes, X, y, rows, program.n_slots, block, chunk, sums, errors
        )
        n_cells = (program.n_slots + 2) * block + len(program.twins) * LANES

        def work(thread: int, number: int) -> None:
            if len(self._buffers[thread]) < n_cells:
                self._buffers[thread] = aligned_empty(2 * n_cells)
            _run_chunk(job, number, self._buffers[thread])

        self._workers.share(n_chunks, work)
        return sums


def _whole_lanes(count: int) -> int:
    return -(-count // LANES) * LANES


@kernel
def _run_chunk(job: _Job, number: int, cells: NDArray[np.float64]) -> None:
    lane_sums = cells[(job.n_slots + 2) * job.block :][: job.sums.shape[1] * LANES]
    for position in range(len(lane_sums)):
        lane_sums[position] = 0.0
    stop = min((number + 1) * job.chunk, len(job.rows))
    for start in range(number * job.chunk, stop, job.block):
        _run_block(job, start, min(start + job.block, stop), cells, lane_sums)
    for member in range(job.sums.shape[1]):
        job.sums[number, member] = total(load(lane_sums, member * LANES, LANES))


@inlined
def _run_block(
    job: _Job, start: int, stop: int, cells: NDArray[np.float64], lane_sums: NDArray[np.float64]
) -> None:
    width = (stop - start + LANES - 1) // LANES * LANES
    targets, weights = job.n_slots * width, (job.n_slots + 1) * width
    rows = job.rows[start:stop]
    _gather(job.y, rows, cells[targets:weights])
    for case in range(width):
        cells[weights + case] = case < len(rows)

    for index in range(len(job.instructions)):
        instruction = job.instructions[index]
        op, out = instruction["op"], instruction["target"] * width
        first, second = instruction["first"] * width, instruction["second"] * width
        if op == VARIABLE:
            column = int(job.nodes[instruction["first"]]["value"])
            _gather(job.X[:, column], rows, cells[out : out + width])
        elif op == CONSTANT:
            constant = splat(job.nodes[instruction["first"]]["value"], LANES)
            for case in range(0, width, LANES):
                store(cells, out + case, constant)
        elif op == SCORE:
            member = instruction["target"]
            sums = load(lane_sums, member * LANES, LANES)
            for case in range(0, width, LANES):
                residual = load(cells, first + case, LANES) - load(cells, targets + case, LANES)
                sums = fma(residual * residual, load(cells, weights + case, LANES), sums)
                if len(job.errors):
                    store(job.errors, member * job.errors.shape[1] + start + case, residual)
            store(lane_sums, member * LANES, sums)
        else:
            _apply(op, cells, out, first, second, width)


@inlined
def _gather(
    column: NDArray[np.float64], rows: NDArray[np.int64], slot: NDArray[np.float64]
) -> None:
    for case in range(len(rows)):
        slot[case] = column[np.uint64(rows[case])]
    for case in range(len(rows), len(slot)):
        slot[case] = slot[len(rows) - 1]


def _loop_of(operator: OnLanes, arity: int) -> Function:
    """A loop for each operator, so that the choice among them is made once for a whole block."""
    value, reach, scalar = operator.value, operator.reach, operator.scalar

    def binary(cells: NDArray[np.float64], out: int, first: int, second: int, width: int) -> None:
        for case in range(0, width, LANES):
            x, y = load(cells, first + case, LANES), load(cells, second + case, LANES)
            store(cells, out + case, value(x, y))

    def unary(cells: NDArray[np.float64], out: int, first: int, second: int, width: int) -> None:
        for case in range(0, width, LANES):
            store(cells, out + case, value(load(cells, first + case, LANES)))

    if scalar is None:
        return binary if arity == 2 else unary

    def limited(cells: NDArray[np.float64], out: int, first: int, second: int, width: int) -> None:
        largest = splat(0.0, LANES)
        for case in range(0, width, LANES):
            x = load(cells, first + case, LANES)
            largest = maximum(absolute(x), largest)
            store(cells, out + case, value(x))
        if bits(largest > reach):
            for case in range(width):
                if abs(cells[first + case]) > reach:
                    cells[out + case] = scalar(cells[first + case])

    return limited


_apply = by_opcode(_loop_of)


@kernel
def _average(
    sums: NDArray[np.float64], twins: NDArray[np.int64], n_rows: int, means: NDArray[np.float64]
) -> None:
    for member in range(len(means)):
        whole = 0.0
        for chunk in range(len(sums)):
            whole += sums[chunk, twins[member]]
        means[member] = whole / n_rows if whole < np.inf else np.inf
