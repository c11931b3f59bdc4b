"""Our default run beside Operon's best, as rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import gmean

from benchmarks.accuracy import operon, ours
from benchmarks.accuracy.dirty_data import Case
from benchmarks.measure import figure
from roids.study.tables import number

HEADER = ("seconds", "ours", "size", "Operon", "its size", "its best set-up and pick", "ratio")


@dataclass(frozen=True)
class Contest:
    """Medians over the seeds."""

    case: Case
    seconds: float
    test_mse: float
    size: float
    rival: operon.Best

    @property
    def ratio(self) -> float:
        return self.test_mse / self.rival.test_mse

    def cells(self) -> list[str]:
        own = figure(self.seconds), number(self.test_mse), figure(self.size)
        rival = number(self.rival.test_mse), figure(self.rival.size), self.rival.name
        return [self.case.problem, *own, *rival, f"**{self.ratio:.2g}**"]


def contest(case: Case) -> Contest:
    runs = ours.fits(case)
    seconds = [run.seconds for run in runs]
    size = float(np.median([run.size for run in runs]))
    rival = operon.best(case, seconds, list(operon.SET_UPS))
    return Contest(case, float(np.median(seconds)), ours.median_mse(runs), size, rival)


def rows(contests: Sequence[Contest]) -> list[list[str]]:
    mean = f"**{gmean([each.ratio for each in contests]):.2g}**"
    last = ["geometric mean", *[""] * (len(HEADER) - 1), mean]
    return [*(each.cells() for each in contests), last]
