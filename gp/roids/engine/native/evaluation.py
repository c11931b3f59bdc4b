"""Running a program over rows of the table, a block of cases at a time.

The rows are cut into *chunks*, whose bounds depend on their number alone. Each chunk's squared
errors are summed by themselves, so threads can take any chunks and the result is the same.

A block is padded to whole lanes with copies of its last case. `cells` holds a value for each of its
cases in every slot, then their targets, then their weights: 1 for a case and 0 for padding.
"""

import math
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import inlined, kernel
from roids.compiled.lanes import (
    absolute,
    bits,
    fma,
    load,
    maximum,
    negative,
    splat,
    sqrt,
    store,
    total,
)
from roids.data.table import Table
from roids.engine.native.program import SCORE, Program
from roids.engine.native.trigonometry import LARGEST_ARGUMENT, cosine, sine
from roids.engine.trees import ADD, CONSTANT, COS, MULTIPLY, QUOTIENT, SIN, SUBTRACT, VARIABLE

LANES = 8

_CACHE_BYTES = 768 * 1024  # What the slots may fill; most second-level caches hold it.
_LEAST_BLOCK, _LARGEST_BLOCK = 32, 128
_LEAST_CHUNK, _MOST_CHUNKS = 1024, 64
_ALIGNMENT = 64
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
    errors: NDArray[np.float64]  # (members, rows in whole lanes), or empty if only sums are wanted


class Evaluator:
    def __init__(self, table: Table, threads: int, executor: Executor | None) -> None:
        self._table = table
        self._executor = executor
        self._buffers = [np.empty(0)] * threads

    def mean_squared_errors(
        self, program: Program, nodes: NDArray[np.void], rows: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        means = np.empty(len(program.twins))
        _average(self._run(program, nodes, rows, _NO_ERRORS), program.twins, len(rows), means)
        return means

    def squared_errors(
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
        n_cells = (program.n_slots + 2) * block
        pending = iter(range(n_chunks))  # Shared: a thread that is held up takes fewer.

        def work(thread: int) -> None:
            memory = self._memory(thread, n_cells + len(program.twins) * LANES)
            for number in pending:
                _run_chunk(job, number, memory[:n_cells], memory[n_cells:])

        others = range(1, min(len(self._buffers), n_chunks))
        helpers = [self._executor.submit(work, thread) for thread in others if self._executor]
        work(0)
        for helper in helpers:
            helper.result()
        return sums

    def _memory(self, thread: int, size: int) -> NDArray[np.float64]:
        if len(self._buffers[thread]) < size:
            buffer = np.empty(2 * size + _ALIGNMENT)
            self._buffers[thread] = buffer[-buffer.ctypes.data % _ALIGNMENT // buffer.itemsize :]
        return self._buffers[thread][:size]


def _whole_lanes(count: int) -> int:
    return -(-count // LANES) * LANES


@kernel
def _run_chunk(
    job: _Job, number: int, cells: NDArray[np.float64], lane_sums: NDArray[np.float64]
) -> None:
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
    for case in range(width):
        cells[targets + case] = job.y[job.rows[min(start + case, stop - 1)]]
        cells[weights + case] = start + case < stop

    for index in range(len(job.instructions)):
        instruction = job.instructions[index]
        op, out = instruction["op"], instruction["target"] * width
        first, second = instruction["first"] * width, instruction["second"] * width
        if op == VARIABLE:
            column = int(job.nodes[instruction["first"]]["value"])
            for case in range(width):
                cells[out + case] = job.X[job.rows[min(start + case, stop - 1)], column]
        elif op == CONSTANT:
            constant = splat(job.nodes[instruction["first"]]["value"], LANES)
            for case in range(0, width, LANES):
                store(cells, out + case, constant)
        elif op == SCORE:
            member = instruction["target"]
            sums = load(lane_sums, member * LANES, LANES)
            for case in range(0, width, LANES):
                miss = load(cells, first + case, LANES) - load(cells, targets + case, LANES)
                sums = fma(miss * miss, load(cells, weights + case, LANES), sums)
                if len(job.errors):
                    store(job.errors, member * job.errors.shape[1] + start + case, miss * miss)
            store(lane_sums, member * LANES, sums)
        else:
            _apply(op, cells, out, first, second, width)


@inlined
def _apply(
    op: int, cells: NDArray[np.float64], out: int, first: int, second: int, width: int
) -> None:
    if op == ADD:
        for case in range(0, width, LANES):
            store(
                cells,
                out + case,
                load(cells, first + case, LANES) + load(cells, second + case, LANES),
            )
    elif op == SUBTRACT:
        for case in range(0, width, LANES):
            store(
                cells,
                out + case,
                load(cells, first + case, LANES) - load(cells, second + case, LANES),
            )
    elif op == MULTIPLY:
        for case in range(0, width, LANES):
            store(
                cells,
                out + case,
                load(cells, first + case, LANES) * load(cells, second + case, LANES),
            )
    elif op == QUOTIENT:
        for case in range(0, width, LANES):
            b = load(cells, second + case, LANES)
            store(cells, out + case, load(cells, first + case, LANES) / sqrt(1.0 + b * b))
    elif op == SIN:
        _wave(cells, out, first, width, True)
    elif op == COS:
        _wave(cells, out, first, width, False)
    else:
        for case in range(0, width, LANES):
            store(cells, out + case, negative(load(cells, first + case, LANES)))


@inlined
def _wave(cells: NDArray[np.float64], out: int, first: int, width: int, is_sine: bool) -> None:
    largest = splat(0.0, LANES)
    for case in range(0, width, LANES):
        x = load(cells, first + case, LANES)
        largest = maximum(absolute(x), largest)
        store(cells, out + case, sine(x) if is_sine else cosine(x))
    if bits(largest > LARGEST_ARGUMENT):
        for case in range(width):
            x = cells[first + case]
            if abs(x) > LARGEST_ARGUMENT:
                cells[out + case] = math.sin(x) if is_sine else math.cos(x)


@kernel
def _average(
    sums: NDArray[np.float64], twins: NDArray[np.int64], n_rows: int, means: NDArray[np.float64]
) -> None:
    for member in range(len(means)):
        whole = 0.0
        for chunk in range(len(sums)):
            whole += sums[chunk, twins[member]]
        means[member] = whole / n_rows if whole < np.inf else np.inf
