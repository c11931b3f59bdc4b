"""The presets: every setting's default, for a given table."""

from collections.abc import Mapping
from typing import Any

from roids.data.problems import find_problem
from roids.data.split import Dataset
from roids.errors import InvalidInputError
from roids.sampling.methods import method_for
from roids.sampling.settings import draw_seed
from roids.search.settings import RunSettings

# Table 2 and Section 5.2.
_PAPER: Mapping[str, Any] = {
    "population_size": 500,
    "generations": 500,
    "max_size": 10_000,  # The paper caps only the depth. Its trees stay far under this size.
    "primitives": ["add", "subtract", "multiply", "aq", "sin", "cos", "negative"],
    "tournament_size": 7,
    "crossover_rate": 0.8,
    "mutation_rate": 0.05,
    "max_depth": 17,
    "candidates": "generation_best",
}
_ROBUST: Mapping[str, Any] = {
    "population_size": 40,
    "generations": 120,
    "primitives": ["add", "multiply", "aq", "sin", "tanh", "square"],
    "tournament_size": 3,
    "crossover_rate": 0.25,
}
_PAPER_ONLY = ("mutation_rate", "max_depth", "candidates")
_ROBUST_SIZES = (100, 400)  # The default max_size lies between these, as the features require.
_LARGEST_ROBUST_FORMULA = 1000
# Constants can't be tuned on a handful of cases, and more than this many cost more than they tell.
_ROBUST_SUBSETS = (256, 2048)
# On so few cases, changing subsets keep the search from settling on a formula that only fits those.
_EASILY_OVERFITTED = range(64, 201)


def resolve_settings(
    data: Dataset,
    *,
    preset: str | None = None,
    engine: str | None = None,
    seed: int | str | None = None,
    sampling: Mapping[str, Any] | None = None,
    gp: Mapping[str, Any] | None = None,
    problem: str | None = None,
) -> RunSettings:
    """The preset with single settings overridden, checked against the data. None is no override."""
    if preset is None:
        preset = "paper" if engine == "deap" else "robust"
    gp, sampling = _given(gp), _given(sampling)
    if preset == "robust":
        room = 4 * data.table.X.shape[1] + 20  # For a linear formula, and a little more.
        gp = {**_ROBUST, "max_size": min(max(_ROBUST_SIZES[0], room), _ROBUST_SIZES[1]), **gp}
        sampling = _robust_sampling(len(data.train), sampling)
    else:
        own = {} if problem is None else {"generations": find_problem(problem).generations}
        gp = {**_PAPER, **own, **gp}
    seed = draw_seed() if seed is None else seed
    settings = RunSettings.parse(
        {"preset": preset, "engine": engine, "seed": seed, "sampling": sampling, "gp": gp}
    )
    if preset == "robust":
        _check_robust(settings)
    if sampler := settings.sampler():
        method_for(sampler, len(data.train)).check_subset_fits()
    return settings


def _given(overrides: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: value for name, value in (overrides or {}).items() if value is not None}


def _robust_sampling(n_cases: int, given: dict[str, Any]) -> dict[str, Any]:
    """Whoever sets any sampling setting wants ROIDS, unless they name another method."""
    least, most = _ROBUST_SUBSETS
    sampling_pays = n_cases > most or n_cases in _EASILY_OVERFITTED
    method = "roids" if given else "rds" if sampling_pays else "none"
    defaults: dict[str, Any] = {"method": method}
    if "rate" not in given and given.get("method", method) != "none":
        defaults["size"] = min(most, max(n_cases // 2, min(least, n_cases * 2 // 3)))
    return defaults | given


def _check_robust(settings: RunSettings) -> None:
    for name in _PAPER_ONLY:
        if getattr(settings.gp, name) is not None:
            raise _not_robust(f"gp.{name} has no meaning")
    if settings.engine == "deap":
        raise _not_robust('engine "deap" is not available')
    if settings.gp.max_size > _LARGEST_ROBUST_FORMULA:
        raise _not_robust(f"gp.max_size can be at most {_LARGEST_ROBUST_FORMULA}")


def _not_robust(cause: str) -> InvalidInputError:
    return InvalidInputError(
        "invalid_request", f'{cause} under preset "robust". Leave it out, or set preset to "paper".'
    )
