"""From a study's request to its runs."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from roids.errors import InvalidInputError, shortened
from roids.sampling.settings import INTEGER_LIMIT, draw_seed
from roids_service import limits
from roids_service.heavy.budget import announce
from roids_service.runs.planning import checked_settings, find_data
from roids_service.store.datasets import DatasetStore
from roids_service.store.jobs.runs import NewRun, Source
from roids_service.store.jobs.studies import Design
from roids_wire.runs import RunData, SamplingOverrides, SearchOverrides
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
    variants = [
        MethodVariant(name=each, sampling=SamplingOverrides(method=each))
        if isinstance(each, str)
        else each
        for each in methods
    ]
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
        for variant in variants:
            try:
                overrides = _merged(request, variant)
                settings = checked_settings(found, overrides, seed, fraction, request.split)
            except InvalidInputError as error:
                where = f'Method "{shortened(variant.name)}" on "{shortened(name)}"'
                raise InvalidInputError(error.code, f"{where}: {error.detail}") from None
            cells[name, variant.name] = found.source, settings.model_dump(), fraction
    _refuse_repeats("problems", problems)

    design = Design(problems, [variant.name for variant in variants], request.repetitions, seed)
    planned = []
    for repetition, name, method in design.places():
        source, values, fraction = cells[name, method]
        stored = json.dumps(values | {"seed": seed_of(seed, repetition)})
        planned.append(NewRun(method, source, stored, fraction))
    return design, planned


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
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise _invalid(f'{field} has "{shortened(name)}" {count} times. Give each its own name.')


def _invalid(detail: str) -> InvalidInputError:
    return InvalidInputError("invalid_request", detail)
