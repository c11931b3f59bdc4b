"""`roids.downsample` against a dense distance matrix, and against fpsample's k-d buckets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

import roids
from benchmarks.measure import figure, interleaved, isolated, memory_mib, ratios, spread, table
from benchmarks.workloads import dataset
from roids.expression.model import Model
from roids.search.checkpoint import Checkpoint
from roids.search.presets import resolve_settings
from roids.search.run import advance
from roids.warmup import warm_sampler

Matrix = NDArray[np.float64]
PARENTS = 5
SIZES = {1359: 31, 100_000: 5, 1_000_000: 3}  # Cases, and rounds.
IN_A_ROW = 20  # A single small call finds the processor's caches emptied by the rival.
_LARGE = 10_000


def run() -> str:
    rows = []
    with TemporaryDirectory() as folder:
        path = Path(folder) / "errors.npy"
        for n_cases, rounds in SIZES.items():
            uniform = np.random.default_rng(0).random((PARENTS, n_cases))
            for kind, errors in (("uniform", uniform), ("population", _evolved(n_cases))):
                np.save(path, errors)
                for calls in (1, IN_A_ROW) if n_cases < _LARGE else (1,):
                    label = kind if calls == 1 else f"{kind}, {calls} calls in a row"
                    cells = isolated(partial(_contest, path, rounds, calls))
                    rows.append([f"{n_cases:,}", label, *cells])
        np.save(path, np.random.default_rng(0).random((200, 10_000)))
        many_parents = isolated(partial(_against_plain_loop, path))
    header = ["cases", "errors", "ours, ms", "rival", "its ms", "its time over ours"]
    return f"{table([*header, 'our extra memory over the matrix'], rows)}\n\n{many_parents}"


def _evolved(n_cases: int) -> Matrix:
    """Squared errors of five members of a population after 30 generations."""
    data = dataset(2000, 101)
    settings = resolve_settings(data, preset="paper", seed=101)
    checkpoint = None
    for _ in range(31):
        checkpoint = advance(data, settings, checkpoint, 0).checkpoint
    assert checkpoint is not None
    cases = dataset(n_cases, 102).table
    parents = Checkpoint.from_bytes(checkpoint).parents.trees()
    return np.array(
        [(Model(t, cases.feature_names).predict(cases.X) - cases.y) ** 2 for t in parents]
    )


def _contest(path: Path, rounds: int, calls: int) -> list[str]:
    errors = np.load(path)
    warm_sampler()
    Path("/proc/self/clear_refs").write_text("5")  # Forget this process's peak so far.
    before = memory_mib("VmRSS")
    ours = partial(roids.downsample, errors, outlier_rate=0.05, seed=0)  # As the rivals exclude.
    ours()
    memory = (memory_mib() - before) * 2**20 / errors.nbytes
    is_small = errors.shape[1] < _LARGE
    name, rival = ("dense matrix", partial(_dense, errors)) if is_small else _fpsample(errors)
    turns = {
        "ours": lambda: [ours() for _ in range(calls)],
        "rival": lambda: [rival() for _ in range(calls)],
    }
    seconds = interleaved(turns, rounds)
    gain = ratios(seconds["rival"], seconds["ours"])
    times = spread(seconds["ours"], 1e3 / calls), name, spread(seconds["rival"], 1e3 / calls)
    return [*times, f"**{gain}**", "" if is_small else figure(memory)]


def _kept(errors: Matrix) -> Matrix:
    n_kept = errors.shape[1] - errors.shape[1] // 20
    return np.ascontiguousarray(errors.T[np.argpartition(errors.mean(axis=0), n_kept)[:n_kept]])


def _dense(errors: Matrix) -> list[int]:
    from scipy.spatial.distance import pdist, squareform

    distances = squareform(pdist(_kept(errors)))
    picks, gaps = [0], distances[0].copy()
    while len(picks) < errors.shape[1] // 10:
        picks.append(int(gaps.argmax()))
        np.minimum(gaps, distances[picks[-1]], out=gaps)
    return picks


def _fpsample(errors: Matrix) -> tuple[str, Callable[[], object]]:
    """At its fastest tree height, and with the exclusion and conversion already done for it."""
    from fpsample import bucket_fps_kdline_sampling

    points, size = _kept(errors).astype(np.float32), errors.shape[1] // 10
    least = round(np.log2(len(points)) / 2) - 1
    calls = {
        f"fpsample, h = {h}": partial(bucket_fps_kdline_sampling, points, size, h, 0)
        for h in range(least, least + 4)
    }
    trial = interleaved(calls, 1)
    fastest = min(trial, key=trial.__getitem__)
    return fastest, calls[fastest]


def _against_plain_loop(path: Path) -> str:
    import numba

    errors = np.load(path)
    plain = partial(numba.njit(_plain_loop), errors, errors.shape[1] // 10)
    plain()
    warm_sampler()
    seconds = interleaved(
        {"ours": partial(roids.downsample, errors, method="ids"), "plain": plain}, 5
    )
    return (
        f"With {len(errors)} parents and {errors.shape[1]:,} uniform cases nothing can be pruned, "
        f"and the whole call takes **{ratios(seconds['ours'], seconds['plain'])}** times as "
        "long as a plain compiled loop over all cases."
    )


def _plain_loop(errors: Matrix, size: int) -> int:
    gaps, distances, pick = np.full(errors.shape[1], np.inf), np.empty(errors.shape[1]), 0
    for _ in range(size):
        distances[:] = 0
        for individual in range(len(errors)):
            row, centre = errors[individual], errors[individual, pick]
            for case in range(len(row)):
                distances[case] += (row[case] - centre) ** 2
        np.minimum(gaps, distances, gaps)
        pick = int(gaps.argmax())
    return pick
