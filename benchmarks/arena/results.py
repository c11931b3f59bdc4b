"""Many contests, kept on disk, and their ratios to those of random tenths."""

import ast
import functools
import hashlib
from itertools import product
from pathlib import Path

import numpy as np
from scipy import stats

import roids
from benchmarks.arena.conditions import CONDITIONS
from benchmarks.arena.contest import Entry, contest
from benchmarks.arena.hosts import Floats
from benchmarks.kept import kept, on_all_cores

TENTH = 0.1


def random_subsets(rate: float = TENTH) -> Entry:
    """What `random.sample` and the plain mean give."""
    return Entry({"method": "rds", "rate": rate}, left_out=["costs"], tells=False)


def outcomes(entry: Entry, condition: int, half: str = "held_out", n_seeds: int = 0) -> Floats:
    """(problems, seeds, the fields of an Outcome)"""
    problems = getattr(CONDITIONS[condition], half)
    seeds = range(n_seeds or CONDITIONS[condition].n_seeds)
    runs = zip(*product(problems, seeds), strict=True)
    found = on_all_cores(functools.partial(_outcome, entry, condition), *runs)
    return np.reshape(found, (len(problems), len(seeds), -1))


def log_ratios(entry: Entry, condition: int, half: str = "held_out", n_seeds: int = 0) -> Floats:
    """(problems, seeds, early and late). Their mean is the log of the ratio to random tenths."""
    own, rival = (
        outcomes(each, condition, half, n_seeds)[..., :2] for each in (entry, random_subsets())
    )
    if CONDITIONS[condition].host.func.is_geometric:  # type: ignore[attr-defined]
        return np.log(own / rival)
    means = own.mean(axis=1, keepdims=True), rival.mean(axis=1, keepdims=True)
    return np.asarray(np.log(means[0] / means[1]) + own / means[0] - rival / means[1])


def with_interval(logs: Floats) -> str:
    """The geometric mean of (problems, seeds), and its 95% interval on these problems."""
    n_problems, n_seeds = logs.shape
    error = np.sqrt(logs.var(axis=1, ddof=1).mean() / logs.size)
    reach = stats.t.ppf(0.975, n_problems * (n_seeds - 1)) * error
    return "{:.2f} ({:.2f}–{:.2f})".format(*np.exp(logs.mean() + np.array([0, -reach, reach])))


def best_fixed_rate(condition: int) -> float:
    """In hindsight: from a tenth, a third or thrice as many cases for as long as that gains."""

    def final(steps: int) -> float:
        return float(log_ratios(random_subsets(rate(steps)), condition)[..., 1].mean())

    def rate(steps: int) -> float:
        return round(TENTH * 3.0**steps, 4)

    steps, way = 0, 1 if final(1) < 0 else -1
    while -3 < steps < 2 and final(steps + way) < final(steps):
        steps += way
    return rate(steps)


def _outcome(entry: Entry, condition: int, problem: str, seed: int) -> list[float]:
    own = CONDITIONS[condition]

    def play() -> list[float]:
        return list(contest(own.host(problem, seed), entry, seed))

    if isinstance(entry.settings["method"], roids.Sampler):
        return play()
    return kept(f"{code_digest(entry.tells)} {own[:2]} {tuple(entry)} {problem} {seed}", play)


@functools.cache
def code_digest(with_methods: bool) -> str:
    """Of the code of the hosts, and perhaps of the methods. Comments and layout don't count."""
    package, here = Path(roids.__file__).parent / "sampling", Path(__file__).parent
    paths = [here / "contest.py", *(here / "hosts").glob("*.py")]
    if with_methods:
        paths += [package / "fitness.py", *(package / "samplers").rglob("*.py")]
    code = "".join(ast.dump(ast.parse(path.read_text())) for path in sorted(paths))
    return hashlib.sha256(code.encode()).hexdigest()
