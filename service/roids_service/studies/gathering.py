"""Gathering a study's results from its runs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from itertools import product
from typing import Any

import numpy as np

from roids.data.table import Table
from roids.search.checkpoint import case_counts
from roids.study.analysis.inclusion import Inclusion, inclusion_of
from roids.study.analysis.results import StudyResults, Trial
from roids.study.analysis.statistics import Summary
from roids.study.analysis.verdicts import overall_verdict, problem_verdicts
from roids_service.store.jobs.runs import RunStore
from roids_service.store.jobs.studies import Design, EndedRun
from roids_service.studies.planning import seed_of
from roids_wire.studies import StudyInfo, StudyTables

_MOST_RUNS_POOLED = 30
_TRIAL_FIELDS = {field.name for field in fields(Trial)}


def results_of(
    study: StudyInfo, ended: Sequence[EndedRun], settings: Sequence[str]
) -> StudyResults:
    """`settings` are those of the first repetition's runs."""
    places = list(Design(study.problems, study.methods, study.repetitions, study.seed).places())
    trials = []
    lengths: dict[tuple[str, str], list[int]] = {}
    for run in ended:
        repetition, problem, method = places[run.place]
        result = json.loads(run.result) if run.result and run.status == "succeeded" else {}
        own = {name: value for name, value in result.items() if name in _TRIAL_FIELDS}
        seed = seed_of(study.seed, repetition)
        trials.append(Trial(problem, method, repetition, seed, run.id, run.status, **own))
        if result:
            lengths.setdefault((problem, method), []).append(run.generation)
    name = (study.name or "").strip() or "Unnamed study"
    cells = dict(zip(product(study.problems, study.methods), map(_flat, settings), strict=False))
    generations = {cell: round(np.median(each)) for cell, each in lengths.items()}
    design = study.problems, study.methods, study.repetitions
    return StudyResults(name, *design, trials, settings=cells, generations=generations)


def _flat(settings: str) -> dict[str, Any]:
    values = json.loads(settings)
    groups = {f"{g}.{name}": value for g in ("sampling", "gp") for name, value in values[g].items()}
    return {"preset": values["preset"], "engine": values["engine"], **groups}


def tables_of(results: StudyResults, summary: Summary) -> StudyTables:
    tests = summary.comparisons.values()
    return StudyTables.model_validate(
        {
            "medians": [asdict(median) for median in summary.medians.values()],
            "comparisons": [asdict(test) for test in tests if test.method == summary.reference],
            "mean_ranks": summary.mean_ranks,
            "pairs": [asdict(test) | {"better": test.better} for test in tests],
            "verdicts": [asdict(verdict) for verdict in problem_verdicts(results, summary)],
            "verdict": overall_verdict(results, summary),
            "caveats": results.caveats,
        }
    )


def inclusions_of(results: StudyResults, store: RunStore) -> dict[str, Inclusion]:
    """Over several repetitions where they share their table, and else of the first alone."""
    inclusions = {}
    for problem in results.problems:
        trials = [t for t in results.trials if t.problem == problem and t.status == "succeeded"]
        if not trials:
            continue
        table, last = (Table.from_bytes(store.table(trials[i].run_id)) for i in (0, -1))
        n_pooled = _MOST_RUNS_POOLED if np.array_equal(table.y, last.y) else 1
        pooled = [t for t in trials if t.repetition < trials[0].repetition + n_pooled]
        checkpoints = {
            method: map(store.checkpoint, [t.run_id for t in pooled if t.method == method])
            for method in results.methods
        }
        counts = {m: map(case_counts, filter(None, each)) for m, each in checkpoints.items()}
        inclusions[problem] = inclusion_of(table, counts)
    return inclusions
