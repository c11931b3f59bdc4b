"""`adaptive` against `rds` under the default search, on large tables and in equal time."""

from benchmarks.accuracy.dirty_data import Case
from benchmarks.accuracy.ours import fits, median_mse
from benchmarks.measure import table
from roids.study.output.tables import number

_CASES = [Case("large 50000", outliers, noise) for outliers in (0.0, 0.05) for noise in (0.02, 0.2)]
_SECONDS, _EXACT = 3, 1e-20


def run() -> str:
    rows = [
        [f"{case.outliers:.0%}", str(case.noise), _error(case, "rds"), _error(case, "adaptive")]
        for case in _CASES
    ]
    return table(["outliers", "noise", "`rds`", "`adaptive`"], rows)


def _error(case: Case, method: str) -> str:
    error = median_mse(fits(case, sampling={"method": method}, gp={"max_seconds": _SECONDS}))
    return "exact" if error < _EXACT else number(error)
