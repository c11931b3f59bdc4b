"""The real problems, with 2 s for us and 20 s for Operon."""

import os

import numpy as np

from benchmarks.accuracy import operon, ours
from benchmarks.accuracy.contest import HEADER, Contest, rows
from benchmarks.accuracy.dirty_data import Case
from benchmarks.measure import table
from roids.study.paper import REAL

_OUR_SECONDS, _ITS_SECONDS = 2, 20
_TRIES_ALL = "ROIDS_BENCHMARK_ALL_SET_UPS" in os.environ
# By the share of corrupted targets: the set-up that is most often the best in runs of a second.
_USUAL_BEST = {0.0: "LM", 0.05: "MAE"}


def run() -> str:
    return "\n\n".join(
        table([title, *HEADER], rows([_contest(Case(problem, share)) for problem in REAL]))
        for title, share in (("as they are", 0.0), ("5% corrupted", 0.05))
    )


def _contest(case: Case) -> Contest:
    runs = ours.fits(case, ours.Variant(gp={"max_seconds": _OUR_SECONDS}))
    seconds, size = np.median([(each.seconds, each.size) for each in runs], axis=0).tolist()
    set_ups = list(operon.SET_UPS) if _TRIES_ALL else [_USUAL_BEST[case.outliers]]
    rival = operon.best(case, [_ITS_SECONDS] * len(runs), set_ups)
    return Contest(case, seconds, ours.median_mse(runs), size, rival)
