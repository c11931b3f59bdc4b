"""How well the listed rows match the corrupted ones."""

import numpy as np

from benchmarks.accuracy import ours
from benchmarks.accuracy.dirty_data import SEEDS, WITH_OUTLIERS, Case
from benchmarks.measure import table


def run() -> str:
    counts = {case.problem: _counts(case) for case in WITH_OUTLIERS}
    counts["all"] = list(np.sum(list(counts.values()), axis=0))
    rows = [
        [name, str(listed), f"**{right / listed:.1%}**", str(large), f"**{found / large:.1%}**"]
        for name, (listed, right, large, found) in counts.items()
    ]
    header = ["problem", "rows listed", "of them corrupted", "corruptions over 1 σ"]
    return table([*header, "of them listed"], rows)


def _counts(case: Case) -> list[int]:
    totals = np.zeros(4, np.int64)
    for seed, fit in zip(SEEDS, ours.fits(case), strict=True):
        clean = Case(case.problem.removesuffix("-outliers")).clean_table(seed)
        shifts = np.abs(case.dataset(seed).table.y - clean.y)
        is_large = shifts > clean.y[: -clean.n_test].std()
        listed = np.array(fit.listed, np.int64)
        totals += len(listed), (shifts[listed] > 0).sum(), is_large.sum(), is_large[listed].sum()
    return totals.tolist()
