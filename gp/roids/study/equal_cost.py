"""Giving methods whose subsets differ in size the same number of evaluations."""

from collections.abc import Mapping

from roids.search.settings import RunSettings

_SMALLEST_ADAPTIVE_SUBSET, _MOST_GENERATIONS = 4, 10_000_000


def at_equal_cost(
    runs: Mapping[str, RunSettings], n_cases: int, n_validation: int
) -> dict[str, RunSettings]:
    """Each gets what the cheapest one with a fixed subset size has. They share a preset.

    Under `robust`, much of the work does not depend on the subset, so no count of evaluations can
    be planned. There the generations are scaled instead, which equals the work on subsets.
    """
    sizes = {name: _subset_size(each, n_cases) for name, each in runs.items()}
    if len(set(sizes.values())) < 2:
        return dict(runs)

    def of_a_generation(name: str) -> int:
        run, size = runs[name], sizes[name] or min(_SMALLEST_ADAPTIVE_SUBSET, n_cases)
        if run.preset != "paper":
            return run.gp.population_size * size
        validates_all = getattr(run.gp, "candidates", None) == "all"
        n_validated = run.gp.population_size if validates_all else 1
        return run.gp.population_size * size + n_validated * n_validation

    budget = min(of_a_generation(name) * runs[name].gp.generations for name in runs if sizes[name])

    def limited(name: str, run: RunSettings) -> RunSettings:
        changes = {"generations": min(-(-budget // of_a_generation(name)), _MOST_GENERATIONS)}
        changes |= {"max_evaluations": budget} if run.preset == "paper" else {}
        return run.model_copy(update={"gp": run.gp.model_copy(update=changes)})

    return {name: limited(name, run) for name, run in runs.items()}


def _subset_size(run: RunSettings, n_cases: int) -> int | None:
    """None where the method chooses it as the run goes."""
    sampling, sampler = run.sampling, run.sampler()
    if sampler is None:
        return n_cases
    is_its_own = sampling.method == "adaptive" and not (sampling.rate or sampling.size)
    return None if is_its_own else sampler.subset_size(n_cases)
