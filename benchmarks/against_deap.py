"""Whole `paper` runs on the native engine and on the DEAP engine."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.measure import isolated, ratios, table
from benchmarks.workloads import COLUMNS, Outcome, cells, our_run

SEEDS = (101, 102, 103)
PROBLEMS = ("friedman1", "concrete")


def run() -> str:
    with ThreadPoolExecutor(len(PROBLEMS)) as threads:
        contests = threads.map(_contest, PROBLEMS, range(len(PROBLEMS)))
    rows = [row for contest in contests for row in contest]
    return table(["data", "engine", *COLUMNS, "rate over DEAP's"], rows)


def _contest(problem: str, core: int) -> list[list[str]]:
    outcomes: dict[str, list[Outcome]] = {"native": [], "deap": []}
    for seed in SEEDS:
        for engine, own in outcomes.items():
            own.append(isolated(partial(our_run, problem, seed, engine=engine), first=core))
    gain = ratios((o.rate for o in outcomes["native"]), (o.rate for o in outcomes["deap"]))
    return [
        [problem, "DEAP", *cells(outcomes["deap"]), ""],
        [problem, "native", *cells(outcomes["native"]), f"**{gain}**"],
    ]
