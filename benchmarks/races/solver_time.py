"""A budget in solver time: a race that pays in seconds, beside one that counts cells."""

from itertools import product

import numpy as np

import roids
from benchmarks.arena.hosts import Floats, Indices
from benchmarks.inputs import input_file
from benchmarks.kept import on_all_cores
from benchmarks.measure import table
from benchmarks.races.budgets import SHARES

# The scenarios with run times, and their time limits in seconds.
_LIMITS = {
    "IPC2018": 1800,
    "SAT12-INDU": 1200,
    "MAXSAT-PMS-2016": 1800,
    "QBF-2016": 1800,
    "SAT18-EXP": 5000,
}
_RUNS = 150
_WAYS = ('`costs="values"`', "cells at the mean time", "cells, until the time is spent")


def run() -> str:
    rows = []
    for name, runs in zip(_LIMITS, on_all_cores(_raced, _LIMITS), strict=True):
        gaps, spent = runs.T
        cells = [
            f"{g.mean():.1f} s; {s.min():.0%}–{s.max():.0%}"
            for g, s in zip(gaps, spent, strict=True)
        ]
        rows.append([name, *cells])
    return table(["mean gap; budget spent", *_WAYS], rows)


def _raced(name: str) -> Floats:
    """(runs, ways, the gap and the share of the budget that was spent)"""
    times = np.minimum(np.loadtxt(input_file(f"races/{name}.csv"), delimiter=","), _LIMITS[name])
    runs = product(SHARES, range(_RUNS))
    return np.array([[_once(times, way, *each) for way in range(len(_WAYS))] for each in runs])


def _once(times: Floats, way: int, share: float, seed: int) -> tuple[float, float]:
    budget, spent = share * times.sum(), 0.0

    def measure(members: Indices, cases: Indices) -> Floats:
        nonlocal spent
        if way == 2 and spent >= budget:
            raise TimeoutError
        spent += (block := times[np.ix_(members, cases)]).sum()
        return np.asarray(block)

    cells = int(share * times.size)
    try:
        own = {"budget": cells} if way else {"budget": budget, "costs": "values"}
        best = roids.best(measure, *times.shape, seed=seed, **own).best
    except TimeoutError as error:
        best = roids.race(**vars(error)["known"], seed=seed).best
    means = times.mean(axis=1)
    return means[best] - means.min(), spent / budget
