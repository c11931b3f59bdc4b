"""The evaluator against a bare compiled loop of the same operations."""

import re
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import figure, interleaved, isolated, ratios, spread, table
from benchmarks.workloads import dataset
from roids.compiled.jit import inlined
from roids.compiled.lanes import aligned_empty, load, negative, sqrt, store
from roids.compiled.pipelines import KernelCompiler
from roids.compiled.trigonometry import cosine, sine
from roids.expression import operators
from roids.search.checkpoint import Checkpoint, forest_in
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.compiled.evaluation import LANES, Evaluator, _run_chunk
from roids.search.paper.compiled.graph import graph_of
from roids.search.paper.compiled.program import Assembler
from roids.search.presets import resolve_settings
from roids.search.run import advance

_CASES = 1024  # The bare loop's three arrays then stay in the first-level cache.
_ROUNDS = 9
_SINE, _COSINE = map(operators.NAMES.index, ("sin", "cos"))


def run() -> str:
    return isolated(_compare)


def _compare() -> str:
    bare_loop = _compiled(_bare_loop)
    data = dataset(100_000, 101)
    settings = resolve_settings(data, preset="paper", seed=101)
    checkpoint = None
    for _ in range(60):
        checkpoint = advance(data, settings, checkpoint, 0).checkpoint
    assert checkpoint is not None
    forest = forest_in(Checkpoint.from_bytes(checkpoint).search, "population")
    graph, roots = graph_of(forest)
    program = Assembler(graph, len(roots)).assemble(roots)
    evaluator = Evaluator(data.table, WorkerPool(1))
    counts = np.bincount(program.instructions["op"])[: len(operators.NAMES)]
    n_operations = int(counts[settings.gp.operations].sum())
    cells = aligned_empty(3 * _CASES)
    cells[:] = np.random.default_rng(0).uniform(-3, 3, len(cells))
    bare_loop(counts, cells, 1)

    rows = []
    for n_cases in (8, 72, 1024, 65_536):
        cases, repeats = data.train[:n_cases], max(1, 8192 // n_cases)
        seconds = interleaved(
            {
                "ours": lambda: [
                    evaluator.mean_squared_errors(program, graph.nodes, cases)  # noqa: B023
                    for _ in range(repeats)  # noqa: B023
                ],
                "bare": lambda: bare_loop(counts, cells, n_cases * repeats // _CASES),  # noqa: B023
            },
            _ROUNDS,
        )
        done = {"ours": n_cases * repeats, "bare": n_cases * repeats // _CASES * _CASES}
        ours, bare = ([s / done[name] / n_operations for s in seconds[name]] for name in done)
        rows.append([f"{n_cases:,}", spread(ours, 1e9), spread(bare, 1e9), ratios(ours, bare)])
    header = ["cases", "evaluator, ns an operation and case", "bare loop", "evaluator over bare"]
    return (
        f"{table(header, rows)}\n\nThis population has {len(forest.ops):,} nodes, but only "
        f"{n_operations:,} distinct operations to compute: one in "
        f"{figure(len(forest.ops) / n_operations)}. {_instruction_set()}"
    )


def _compiled(function: Any) -> Any:
    """As a kernel, which alone can link our routines, but with no cache."""
    return numba.njit(_nrt=False, error_model="numpy", pipeline_class=KernelCompiler)(function)


def _instruction_set() -> str:
    """Which registers the evaluator's machine code computes in."""
    fresh = _compiled(_run_chunk.py_func)  # type: ignore[attr-defined]
    signature = _run_chunk.signatures[0]  # type: ignore[attr-defined]
    fresh.compile(signature)
    packed = re.findall(
        r"v(?:add|sub|mul|div|sqrt|fn?m\w+)pd\s.*%([xyz]mm)", fresh.inspect_asm(signature)
    )
    widest = max(packed, default="no vector")
    count = packed.count(widest)
    return f"The evaluator has {count} packed arithmetic instructions on {widest} registers."


def _bare_loop(counts: NDArray[np.int64], cells: NDArray[np.float64], passes: int) -> None:
    """Each operation as often as the program has it, with no dispatch, leaves or scoring."""
    for op in range(operators.ADD, len(counts)):
        for _ in range(counts[op] * passes):
            _one_pass(op, cells)


@inlined
def _one_pass(op: int, cells: NDArray[np.float64]) -> None:
    for case in range(0, _CASES, LANES):
        a, b = load(cells, case, LANES), load(cells, _CASES + case, LANES)
        if op == operators.ADD:
            a = a + b
        elif op == operators.SUBTRACT:
            a = a - b
        elif op == operators.MULTIPLY:
            a = a * b
        elif op == operators.QUOTIENT:
            a = a / sqrt(1.0 + b * b)
        elif op == _SINE:
            a = sine(a)
        elif op == _COSINE:
            a = cosine(a)
        else:
            a = negative(a)
        store(cells, 2 * _CASES + case, a)
