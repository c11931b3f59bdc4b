"""The seconds that the same `paper` recipe takes on the DEAP engine and on the native one."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.measure import isolated, ratios, spread, table
from benchmarks.workloads import Outcome, our_run

SEEDS = (101, 102, 103)
PROBLEMS = ("friedman1", "concrete")
GENERATIONS = 100


def run() -> str:
    with ThreadPoolExecutor(len(PROBLEMS)) as threads:
        contests = threads.map(_contest, PROBLEMS, range(len(PROBLEMS)))
    rows = [row for contest in contests for row in contest]
    header = ["data", "engine", "seconds", "mean tree size", "peak MiB", "test MSE"]
    return table([*header, "DEAP's time over ours"], rows)


def _contest(problem: str, core: int) -> list[list[str]]:
    outcomes: dict[str, list[Outcome]] = {"native": [], "deap": []}
    for seed in SEEDS:
        for engine, own in outcomes.items():
            one_run = partial(our_run, problem, seed, engine=engine, generations=GENERATIONS)
            own.append(isolated(one_run, first=core))
    gain = ratios((o.seconds for o in outcomes["deap"]), (o.seconds for o in outcomes["native"]))
    return [
        [problem, "DEAP", *_cells(outcomes["deap"]), ""],
        [problem, "native", *_cells(outcomes["native"]), f"**{gain}**"],
    ]


def _cells(outcomes: list[Outcome]) -> list[str]:
    return [
        spread(each.seconds for each in outcomes),
        spread(each.mean_size for each in outcomes),
        spread(each.peak_mib for each in outcomes),
        spread(each.test_mse for each in outcomes),
    ]
