"""The six real problems, as they are and with corrupted targets, against Operon."""

from benchmarks.accuracy.contest import HEADER, contest, rows
from benchmarks.accuracy.dirty_data import Case
from benchmarks.measure import table
from roids.study.paper import REAL


def run() -> str:
    return "\n\n".join(
        table([title, *HEADER], rows([contest(Case(problem, share)) for problem in REAL]))
        for title, share in (("as they are", 0.0), ("5% corrupted", 0.05))
    )
