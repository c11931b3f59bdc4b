"""The five outlier problems, as in the paper and with noise, against Operon and `paper`."""

from benchmarks.accuracy import ours
from benchmarks.accuracy.contest import HEADER, contest, rows
from benchmarks.accuracy.dirty_data import WITH_OUTLIERS, Case
from benchmarks.measure import table
from roids.study.tables import number


def run() -> str:
    plain = [contest(case) for case in WITH_OUTLIERS]
    lines = rows(plain)
    for line, each in zip(lines, plain, strict=False):
        paper = ours.median_mse(ours.fits(each.case, ours.Variant("paper")))
        line += [number(paper), f"**{each.test_mse / paper:.2g}**"]
    lines[-1] += ["", ""]
    noisy = [contest(Case(case.problem, noise=0.1)) for case in WITH_OUTLIERS]
    return "\n\n".join(
        [
            table(["as in the paper", *HEADER, "`paper` preset", "ours over it"], lines),
            table(["with noise", *HEADER], rows(noisy)),
        ]
    )
