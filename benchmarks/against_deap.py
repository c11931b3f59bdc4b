"""Whole `paper` runs on the native engine and on the DEAP engine."""

from functools import partial

from benchmarks.measure import isolated, ratios, table
from benchmarks.workloads import COLUMNS, Outcome, cells, our_run

SEEDS = (101, 102, 103)


def run() -> str:
    rows = []
    for problem in ("friedman1", "concrete"):
        outcomes: dict[str, list[Outcome]] = {"deap": [], "native": []}
        for seed in SEEDS:
            for engine, own in outcomes.items():
                own.append(isolated(partial(our_run, problem, seed, engine=engine)))
        gain = ratios((o.rate for o in outcomes["native"]), (o.rate for o in outcomes["deap"]))
        rows.append([problem, "DEAP", *cells(outcomes["deap"]), ""])
        rows.append([problem, "native", *cells(outcomes["native"]), f"**{gain}**"])
    return table(["data", "engine", *COLUMNS, "rate over DEAP's"], rows)
