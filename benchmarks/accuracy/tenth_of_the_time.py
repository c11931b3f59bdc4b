"""Tables without a short law, with 2 s for us and 20 s for Operon."""

import numpy as np

from benchmarks.accuracy import operon, ours, unseen
from benchmarks.accuracy.contest import HEADER, Contest, rows
from benchmarks.accuracy.dirty_data import Case
from benchmarks.measure import table

_OUR_SECONDS, _ITS_SECONDS = 2, 20
# By the share of corrupted targets: squared errors suit clean data, and absolute ones dirty data.
_SET_UPS = {0.0: ("plain", "LM"), 0.05: ("MAE", "MAE + LM")}


def run() -> str:
    return "\n\n".join(
        table([title, *HEADER], rows([_contest(Case(name, share)) for name in unseen.NAMES]))
        for title, share in (("as they are", 0.0), ("5% corrupted", 0.05))
    )


def _contest(case: Case) -> Contest:
    runs = ours.fits(case, ours.Variant(gp={"max_seconds": _OUR_SECONDS}))
    seconds, size = np.median([(each.seconds, each.size) for each in runs], axis=0).tolist()
    rival = operon.best(case, [_ITS_SECONDS] * len(runs), _SET_UPS[case.outliers])
    return Contest(case, seconds, ours.median_mse(runs), size, rival)
