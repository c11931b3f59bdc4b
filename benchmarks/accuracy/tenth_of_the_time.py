"""Tables without a short law, with 2 s for us and 20 s for Operon."""

import numpy as np
from scipy.stats import gmean

from benchmarks.accuracy import operon, ours, unseen
from benchmarks.accuracy.dirty_data import Case
from benchmarks.measure import figure, table
from roids.study.output.tables import number

_OUR_SECONDS, _ITS_SECONDS = 2, 20
# By the share of corrupted targets: squared errors suit clean data, and absolute ones dirty data.
_SET_UPS = {0.0: ("plain", "LM"), 0.05: ("MAE", "MAE + LM")}
_HEADER = ("seconds", "ours", "size", "Operon", "its size", "its best set-up and pick", "ratio")


def run() -> str:
    return f"{_table('as they are', 0.0)}\n\n{_table('5% corrupted', 0.05)}"


def _table(title: str, share: float) -> str:
    rows, ratios = [], []
    for name in unseen.NAMES:
        case = Case(name, share)
        runs = ours.fits(case, ours.Variant(gp={"max_seconds": _OUR_SECONDS}))
        seconds, size = np.median([(each.seconds, each.size) for each in runs], axis=0).tolist()
        rival = operon.best(case, [_ITS_SECONDS] * len(runs), _SET_UPS[share])
        ratios.append(ours.median_mse(runs) / rival.test_mse)
        own = figure(seconds), number(ours.median_mse(runs)), figure(size)
        its = number(rival.test_mse), figure(rival.size), rival.name
        rows.append([name, *own, *its, f"**{ratios[-1]:.2f}**"])
    rows.append(["geometric mean", *[""] * (len(_HEADER) - 1), f"**{gmean(ratios):.2f}**"])
    return table([title, *_HEADER], rows)
