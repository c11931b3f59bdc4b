"""Many contests, kept on disk, and their ratios with intervals over the problems."""

import ast
import functools
import hashlib
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import roids
from benchmarks.arena.contest import CONDITIONS, contest
from benchmarks.arena.hosts import Floats
from benchmarks.kept import kept, on_all_cores


class Entry(NamedTuple):
    settings: Mapping[str, Any]  # Of the session.
    changes: Mapping[str, Any] = {}  # To the host.
    sizes: Mapping[str, int] = {}  # A subset size for each problem.


RANDOM = Entry({"method": "rds"})


def outcomes(entry: Entry, condition: int, n_seeds: int, half: str = "held_out") -> Floats:
    """(problems, seeds, the fields of an Outcome)"""
    problems = getattr(CONDITIONS[condition], half)
    runs = zip(*product(problems, range(n_seeds)), strict=True)
    found = on_all_cores(functools.partial(_outcome, entry, condition), *runs)
    return np.reshape(found, (len(problems), n_seeds, -1))


def log_ratios(entry: Entry, condition: int, n_seeds: int, half: str = "held_out") -> Floats:
    """For each problem, of the entry's mean loss over that of `rds` at 10% with the same seeds."""
    own, rival = (outcomes(each, condition, n_seeds, half)[..., 0] for each in (entry, RANDOM))
    if CONDITIONS[condition].host.func.is_geometric:  # type: ignore[attr-defined]
        return np.asarray(np.log(own / rival).mean(axis=1))
    return np.asarray(np.log(own.mean(axis=1) / rival.mean(axis=1)))


def with_interval(logs: Floats) -> str:
    """The geometric mean, and its 95% interval by Student's t."""
    reach = stats.t.ppf(0.975, len(logs) - 1) * stats.sem(logs)
    return "{:.2f} ({:.2f}–{:.2f})".format(*np.exp(logs.mean() + np.array([0, -reach, reach])))


def _outcome(entry: Entry, condition: int, problem: str, seed: int) -> list[float]:
    own = CONDITIONS[condition]
    settings = {**entry.settings, "size": entry.sizes.get(problem)}

    def play() -> list[float]:
        return list(contest(own.host(problem, seed, **entry.changes), settings, seed))

    if isinstance(settings["method"], roids.Sampler):
        return play()
    return kept(f"{_digest()} {own[:2]} {settings} {entry.changes} {problem} {seed}", play)


@functools.cache
def _digest() -> str:
    """Of the code of the samplers, the race and the hosts."""
    package, here = Path(roids.__file__).parent, Path(__file__).parent
    folders = package / "sampling" / "samplers", package / "racing", here / "hosts"
    paths = sorted([here / "contest.py", *(p for each in folders for p in each.rglob("*.py"))])
    code = "".join(ast.dump(ast.parse(path.read_text())) for path in paths)
    return hashlib.sha256(code.encode()).hexdigest()
