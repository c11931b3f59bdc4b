"""Tables without a short law, with 2 s for us and 20 s for Operon."""

import numpy as np
from scipy.stats import gmean

from benchmarks.accuracy import operon, ours, unseen
from benchmarks.accuracy.dirty_data import Case
from benchmarks.measure import table

_OUR_SECONDS, _ITS_SECONDS = 2, 20
# By the share of corrupted targets: squared errors suit clean data, and absolute ones dirty data.
_SET_UPS = {0.0: operon.set_ups_of("LM"), 0.05: operon.set_ups_of("MAE", "MAE + LM")}
_SIZES = "nodes: ours, its"


def run() -> str:
    rows, ratios = [[name] for name in (*unseen.NAMES, "**geometric mean**")], list[float]()
    for share, set_ups in _SET_UPS.items():
        ratios.clear()
        for row, name in zip(rows, unseen.NAMES, strict=False):
            case = Case(name, share)
            runs = ours.fits(case, gp={"max_seconds": _OUR_SECONDS})
            rival = operon.best(case, [_ITS_SECONDS] * len(runs), set_ups)
            print(f"{case.label}: Operon does best with {rival.name}", flush=True)
            ratios.append(ours.median_mse(runs) / rival.test_mse)
            size = np.median([each.size for each in runs])
            row += [f"{ratios[-1]:.2f}", f"{size:g}, {rival.size:g}"]
        rows[-1] += [f"**{gmean(ratios):.2f}**", ""]
    return table(["our error ÷ Operon's", "clean", _SIZES, "5% corrupted", _SIZES], rows)
