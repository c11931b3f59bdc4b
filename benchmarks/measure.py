"""Taking a measurement, and writing it down. Pinning and memory readings need Linux."""

import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def isolated(function: Callable[[], T], cores: int = 1, first: int = 0) -> T:
    """Call a picklable `function` in a new process that may use only `cores`, from `first`."""
    allowed = sorted(os.sched_getaffinity(0), reverse=True)[first : first + cores]
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, os.sched_setaffinity, (0, allowed)) as process:
        return process.submit(function).result()


def interleaved(rivals: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, list[float]]:
    """Each rival's seconds in each round. They take turns, so that drift hits all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, rival in rivals.items():
            started = time.perf_counter()
            rival()
            seconds[name].append(time.perf_counter() - started)
    return seconds


def memory_mib(field: str = "VmHWM") -> float:
    """This process's peak resident memory, or with "VmRSS" its present one."""
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found is not None
    return int(found[1]) / 1024


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    rounded = float(f"{value:.3g}")
    return (
        f"{rounded:,.0f}" if abs(rounded) >= 100 else np.format_float_positional(rounded, trim="-")
    )


def spread(values: Iterable[float], scale: float = 1.0) -> str:
    """The median, then the lowest and the highest."""
    low, median, high = np.percentile([value * scale for value in values], [0, 50, 100])
    return f"{figure(median)} ({figure(low)}–{figure(high)})"


def ratios(numerators: Iterable[float], denominators: Iterable[float]) -> str:
    """The spread of the ratios within each round or seed."""
    return spread(a / b for a, b in zip(numerators, denominators, strict=True))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
