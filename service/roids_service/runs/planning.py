"""From a request to runs that can start: their data found, and their settings checked on it."""

from dataclasses import dataclass, replace

from roids.data.arrays import table_from
from roids.data.problems.catalog import find_problem
from roids.data.split import SplitBy, split
from roids.data.table import Table
from roids.sampling.samplers import sampler_for
from roids.search.presets import resolve_settings
from roids.search.settings import RunSettings
from roids_service import limits
from roids_service.store.datasets import DatasetStore
from roids_service.store.jobs.runs import Source
from roids_service.store.listing import new_id
from roids_wire.runs import RunData, RunRequest, SearchOverrides


@dataclass(frozen=True)
class FoundData:
    table: Table
    source: Source
    name: str


def find_data(data: RunData, seed: int | str, datasets: DatasetStore) -> FoundData:
    if data.dataset_id is not None:
        stored = datasets.with_table(data.dataset_id)
        target = stored.info.target.replace("\0", "")  # PostgreSQL can't store NUL in text.
        source = Source(dataset_id=data.dataset_id, table_id=stored.table_id, target=target)
        return FoundData(Table.from_bytes(stored.table), source, stored.info.name)
    if data.problem is None:
        arrays = (data.X, data.y, data.X_test, data.y_test)
        cells = sum(array.size for array in arrays if array is not None)
        limits.MATRIX_CELLS.check(cells, "The number of values in data")
        table = _inline_table(data)
    else:
        problem = find_problem(data.problem)
        table = problem.make(seed)
        if problem.kind == "synthetic":
            return FoundData(table, Source(problem=problem.name), problem.name)
    source = Source(problem=data.problem, table_id=new_id(), new_table=table.to_bytes())
    return FoundData(table, source, data.problem or "")


def _inline_table(data: RunData) -> Table:
    table, warnings = table_from(
        data.X,
        data.y,
        feature_names=data.feature_names,
        X_test=data.X_test,
        y_test=data.y_test,
        weights=data.sample_weight,
        sigma=data.sigma,
        trials=data.trials,
        groups=data.groups,
        kinds=data.kinds,
        target_kind=data.target_kind,
    )
    return replace(table, warnings=tuple((each.code, each.detail) for each in warnings))


def checked_settings(
    found: FoundData,
    overrides: SearchOverrides,
    seed: int | str,
    test_fraction: float | None,
    by: SplitBy | None,
) -> RunSettings:
    if overrides.gp is not None:  # Before the preset's own, narrower, bounds.
        _check_limits(overrides.gp.population_size or 0, overrides.gp.max_size or 0)
    data = split(
        found.table,
        seed,
        test_fraction,
        by or "groups",
        overrides.gp.formula if overrides.gp else None,
    )
    folds = overrides.folds if isinstance(overrides, RunRequest) else 0
    if folds is None and overrides.gp and overrides.gp.formula:
        folds = "auto"
    settings = resolve_settings(
        data,
        **overrides.model_dump(include=set(SearchOverrides.model_fields)),
        seed=seed,
        problem=found.source.problem,
        folds=folds,
    )
    _check_limits(settings.gp.population_size, settings.gp.max_size)
    _check_sampling_work(settings, len(settings.searched(data).train))
    return settings


def _check_sampling_work(settings: RunSettings, n_cases: int) -> None:
    if own := settings.sampler():
        work = sampler_for(own, n_cases).work(
            own.parent_count(settings.gp.population_size) * n_cases
        )
        limits.SAMPLING_WORK.check(work, "The estimated work of one of the subsets")


def _check_limits(population_size: int, max_size: int) -> None:
    limits.POPULATION.check(population_size, "gp.population_size")
    limits.TREE_SIZE.check(max_size, "gp.max_size")
