"""Runs of the same length, population and size cap on the native engine and on Operon."""

import time
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.measure import isolated, memory_mib, ratios, table
from benchmarks.workloads import COLUMNS, Outcome, cells, dataset, label, our_run

POPULATION, MAX_SIZE = 500, 50
CONTESTS: tuple[tuple[str | int, int, range], ...] = (  # Data, generations, seeds.
    ("concrete", 500, range(101, 106)),
    (100_000, 50, range(101, 104)),
)


def run() -> str:
    rows = []
    for source, generations, seeds in CONTESTS:
        ours = partial(our_run, max_size=MAX_SIZE, generations=generations)
        operon, every_case, sampled = [], [], []
        for seed in seeds:
            operon.append(isolated(partial(operon_run, source, seed, generations)))
            every_case.append(isolated(partial(ours, source, seed, "none")))
            sampled.append(isolated(partial(ours, source, seed, "roids")))
        data = f"{label(source)}, {generations} generations"
        rows.append([data, "Operon", *cells(operon), "", ""])
        for name, own in (("ours, all cases", every_case), ("ours, ROIDS 10%", sampled)):
            rate = ratios((o.rate for o in own), (o.rate for o in operon))
            seconds = ratios((o.seconds for o in own), (o.seconds for o in operon))
            rows.append(["", name, *cells(own), rate, seconds])
    return table(["data", "engine", *COLUMNS, "rate over Operon's", "time over Operon's"], rows)


def operon_run(source: str | int, seed: int, generations: int) -> Outcome:
    import pyoperon
    from pyoperon.sklearn import SymbolicRegressor

    data = dataset(source, seed)
    X, y = data.table.X, data.table.y
    regressor = SymbolicRegressor(
        allowed_symbols="add,sub,mul,aq,sin,cos,constant,variable",
        population_size=POPULATION,
        generations=generations - 1,  # Operon does not count its first population.
        max_length=MAX_SIZE,
        max_depth=17,
        max_evaluations=10**12,
        optimizer_iterations=0,
        objectives=["mse"],
        n_threads=1,
        random_state=seed,
    )
    meter = _Meter(pyoperon.GeneticProgrammingAlgorithm)
    with mock.patch.object(pyoperon, "GeneticProgrammingAlgorithm", meter.build):
        regressor.fit(X[data.train], y[data.train])
    assert len(meter.nodes) == generations, "Operon stopped early"
    test_mse = float(np.mean((regressor.predict(X[data.test]) - y[data.test]) ** 2))
    nodes = sum(meter.nodes)
    return Outcome(meter.seconds, nodes, nodes * len(data.train), memory_mib(), test_mse)


class _Meter:
    """Stands in for Operon's algorithm: times its search alone, and counts what it scores."""

    def __init__(self, algorithm_class: Any) -> None:
        self._algorithm_class = algorithm_class
        self._parent_nodes = 0
        self.seconds = 0.0
        self.nodes: list[int] = []

    def build(self, *arguments: Any) -> "_Meter":
        self._algorithm = self._algorithm_class(*arguments)
        return self

    def Run(self, generator: Any, _report: None, *rest: Any) -> None:
        started = time.perf_counter()
        self._algorithm.Run(generator, self._count, *rest)
        self.seconds += time.perf_counter() - started

    def _count(self) -> None:
        started = time.perf_counter()
        lengths = [individual.Genotype.Length for individual in self._algorithm.Individuals]
        parents, offspring = sum(lengths[:POPULATION]), sum(lengths[POPULATION:])
        # Reinsertion has by now swapped the fitter offspring with the weaker parents.
        self.nodes.append(parents + offspring - self._parent_nodes)
        self._parent_nodes = parents
        self.seconds -= time.perf_counter() - started

    def __getattr__(self, name: str) -> Any:
        return getattr(self._algorithm, name)
