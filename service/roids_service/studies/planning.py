"""From a study's request to its runs."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, get_args

from roids.data.split import split
from roids.errors import InvalidInputError, shortened
from roids.sampling.settings import INTEGER_LIMIT, draw_seed
from roids.search.settings import RunSettings
from roids.study.equal_cost import at_equal_cost
from roids_service import limits
from roids_service.heavy.budget import announce
from roids_service.runs.planning import FoundData, checked_settings, find_data
from roids_service.store.datasets import DatasetStore
from roids_service.store.jobs.runs import NewRun, Source
from roids_service.store.jobs.studies import Design
from roids_wire.runs import RunData, RunMethod, SamplingOverrides, SearchOverrides
from roids_wire.studies import DEFAULT_METHODS, MethodVariant, StudyDataset, StudyRequest

_LONGEST_TEXT_SEED = 250  # A run's seed has room for this and a repetition's number.
_WORK_PER_RUN = 500_000


def plan_study(request: StudyRequest, datasets: DatasetStore) -> tuple[Design, list[NewRun]]:
    methods = request.methods or DEFAULT_METHODS
    n_runs = len(request.problems) * len(methods) * request.repetitions
    limits.STUDY_RUNS.check(n_runs, "The number of problems × methods × repetitions")
    announce(n_runs * _WORK_PER_RUN)
    seed = draw_seed() if request.seed is None else request.seed
    if len(str(seed)) > _LONGEST_TEXT_SEED:
        raise _invalid(f"seed: a study's can have at most {_LONGEST_TEXT_SEED} characters.")
    variants = [_variant(each) for each in methods]
    _refuse_repeats("methods", (variant.name for variant in variants))

    # A problem's size, and so its settings, is the same with every seed.
    problems, cells = [], dict[tuple[str, str], tuple[Source, dict[str, Any], float | None]]()
    for problem in request.problems:
        data = (
            RunData(dataset_id=problem.dataset_id)
            if isinstance(problem, StudyDataset)
            else RunData(problem=problem)
        )
        found = find_data(data, seed, datasets)
        name = (isinstance(problem, StudyDataset) and problem.name) or found.name
        problems.append(name)
        fraction = None if found.table.n_test else request.test_fraction
        for method, settings in _settings(request, variants, found, name, seed, fraction).items():
            cells[name, method] = found.source, settings.model_dump(), fraction
    _refuse_repeats("problems", problems)

    design = Design(problems, [variant.name for variant in variants], request.repetitions, seed)
    planned = []
    for repetition, name, method in design.places():
        source, values, fraction = cells[name, method]
        stored = json.dumps(values | {"seed": seed_of(seed, repetition)})
        planned.append(NewRun(method, source, stored, fraction))
    return design, planned


def _variant(method: RunMethod | MethodVariant) -> MethodVariant:
    """One that is named after a method runs that method."""
    variant = MethodVariant(name=method) if isinstance(method, str) else method
    named, sampling = variant.name.strip().lower(), variant.sampling or SamplingOverrides()
    if named not in get_args(RunMethod):
        return variant
    if sampling.method not in (None, named):
        raise _invalid(
            f'The variant "{variant.name}" would run the method {sampling.method}. Give it a name '
            "that is not another method's."
        )
    return variant.model_copy(update={"sampling": sampling.model_copy(update={"method": named})})


def _settings(
    request: StudyRequest,
    variants: list[MethodVariant],
    found: FoundData,
    problem: str,
    seed: int | str,
    fraction: float | None,
) -> dict[str, RunSettings]:
    """Each method's on one problem. A variant that sets its own length keeps it."""
    settings, by_preset = {}, defaultdict[str, dict[str, RunSettings]](dict)
    for variant in variants:
        try:
            own = checked_settings(found, _merged(request, variant), seed, fraction, request.split)
        except InvalidInputError as error:
            where = f'Method "{shortened(variant.name)}" on "{shortened(problem)}"'
            raise InvalidInputError(error.code, f"{where}: {error.detail}") from None
        settings[variant.name] = own
        has_own_length = own.gp.max_evaluations or (variant.gp and variant.gp.generations)
        if request.equal_cost and not has_own_length:
            by_preset[own.preset][variant.name] = own
    for runs in by_preset.values():
        whole = split(found.table, seed, fraction, request.split or "groups")
        data = next(iter(runs.values())).searched(whole)
        settings |= at_equal_cost(runs, len(data.train), len(data.validation))
    return settings


def seed_of(seed: int | str, repetition: int) -> int | str:
    """7 and "7" are the same seed here too."""
    text = str(seed)
    if text.isascii() and text.isdecimal() and text == str(int(text)) and int(text) < INTEGER_LIMIT:
        return (int(text) + repetition) % INTEGER_LIMIT
    return f"{text}:{repetition}"


def _merged(study: SearchOverrides, variant: SearchOverrides) -> SearchOverrides:
    base, own = (
        each.model_dump(include=set(SearchOverrides.model_fields), exclude_none=True)
        for each in (study, variant)
    )
    if own.get("sampling", {}).keys() & {"rate", "size"}:
        base["sampling"] = {
            k: v for k, v in base.get("sampling", {}).items() if k not in ("rate", "size")
        }
    groups = {name: base.get(name, {}) | own.get(name, {}) for name in ("sampling", "gp")}
    return SearchOverrides.model_validate(base | own | groups)


def _refuse_repeats(field: str, names: Iterable[str]) -> None:
    counts = Counter(name.strip() for name in names)
    if "" in counts:
        raise _invalid(f"{field} has a name of nothing but spaces. Give it one that can be read.")
    name, count = counts.most_common(1)[0]
    if count > 1:
        raise _invalid(f'{field} has "{shortened(name)}" {count} times. Give each its own name.')


def _invalid(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_request", detail)
