"""`outlier_rate: "auto"` against fixed rates, under both presets."""

import numpy as np
from scipy.stats import gmean

from benchmarks.accuracy import ours
from benchmarks.accuracy.dirty_data import FORMULAS, SEEDS, Case
from benchmarks.measure import figure, table

RATES = (0.0, 0.05, 0.1, 0.2)
_FLOOR = 0.001  # Of the target's variance. Below it, differences are of no use to anyone.


def run() -> str:
    rows = []
    for preset in ("paper", "robust"):
        for share in RATES:
            cases = [Case(problem, share) for problem in FORMULAS]
            rows.append(_row(preset, f"{share:.0%} outliers", cases, RATES))
        rows += [_row(preset, name, [Case(name)], RATES[:2]) for name in ("yacht", "enh")]
    header = ["preset", "data", *(f"γ = {rate:g}" for rate in RATES), "`auto`", "over the best γ"]
    return table([*header, "a session's `auto`"], rows)


def _row(preset: str, label: str, cases: list[Case], rates: tuple[float, ...]) -> list[str]:
    fixed = [_score(preset, cases, rate) for rate in rates]
    auto = _score(preset, cases, "auto")
    cells = [*map(figure, fixed), *[""] * (len(RATES) - len(rates)), figure(auto)]
    session = figure(_score(preset, cases, "auto", by_matrix=True)) if preset == "paper" else ""
    return [f"`{preset}`", label, *cells, f"**{auto / min(fixed):.2f}**", session]


def _score(preset: str, cases: list[Case], rate: float | str, by_matrix: bool = False) -> float:
    """The geometric mean of the median test MSEs, in thousandths of the target's variance."""
    medians = []
    for case in cases:
        runs = ours.fits(case, ours.Variant(preset, {"outlier_rate": rate}, by_matrix=by_matrix))
        variances = [case.clean_table(seed).y.var() for seed in SEEDS]
        shares = np.array([run.test_mse for run in runs]) / variances
        medians.append(np.median(np.maximum(shares, _FLOOR)))
    return 1000 * float(gmean(medians))
