"""Picking the engine. Each is imported only when it is used: DEAP and the kernels load slowly."""

from roids.data.table import Table
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.population import Population, SavedPopulation
from roids.search.paper.settings import PaperSettings


def open_population(
    table: Table, settings: PaperSettings, saved: SavedPopulation | None, workers: WorkerPool
) -> Population:
    """A saved population, or else the run's first."""
    if settings.engine == "deap":
        from roids.search.paper.on_deap import DeapPopulation

        return DeapPopulation(table, settings, saved)
    from roids.search.paper.compiled.population import CompiledPopulation

    return CompiledPopulation(table, settings, saved, workers)
