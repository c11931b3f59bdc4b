"""The paper's study, on a database and workers of its own."""

import hashlib
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from roids.data.problems.catalog import PROBLEMS, find_problem
from roids.study.paper.design import PARTS, Part
from roids.study.reproduction import write_files
from roids_service.backend import open_backend
from roids_service.config import Config, sqlite_url
from roids_service.studies.studies import Studies
from roids_wire.runs import ENDED
from roids_wire.studies import StudyInfo, StudyRequest

_POLL_SECONDS = 0.5


def reproduce(folder: Path, names: Sequence[str], runs: int | None, slots: int | None) -> str:
    """Write the results into `folder`, and give the tables as Markdown. No names means all."""
    problems = [find_problem(name) for name in names or PROBLEMS]
    for problem in problems:
        problem.make(0)  # A file that is missing should not show up only after half the runs.
    chosen = {problem.name for problem in problems}
    requests = {
        key: _request(part, chosen, runs)
        for key, part in PARTS.items()
        if chosen & set(part.problems)
    }
    url = sqlite_url(folder / "runs.db")
    with open_backend(replace(Config.from_environment(slots), database_url=url)) as backend:
        studies = _await(backend.studies, _start(backend.studies, requests))
        results = {
            key: backend.studies.results(study, inclusion=PARTS[key].inclusion_figures is not None)
            for key, study in studies.items()
        }
    print("Drawing the figures…", file=sys.stderr)
    return write_files(folder.expanduser(), results)


def _request(part: Part, chosen: set[str], runs: int | None) -> StudyRequest:
    is_ablation = not part.published
    request = StudyRequest.model_validate(
        {
            "problems": [name for name in part.problems if name in chosen],
            "methods": [
                {"name": name, "sampling": dict(own)} for name, own in part.methods.items()
            ],
            "repetitions": min(runs, part.repetitions)
            if runs and is_ablation
            else runs or part.repetitions,
            "preset": "paper",
            "split": "rows",
            "equal_cost": False,
            "seed": 0,
        }
    )
    design = repr((request.problems, list(part.methods), request.repetitions))
    return request.model_copy(update={"name": hashlib.sha256(design.encode()).hexdigest()})


def _start(studies: Studies, requests: Mapping[str, StudyRequest]) -> dict[str, StudyInfo]:
    """Take up the studies of an earlier call with these options, and hold any others."""
    wanted = {request.name for request in requests.values()}
    earlier = {study.name: study for study in studies.store.page(1000, None, None).items}
    for name, study in earlier.items():
        if study.status not in ENDED and (name in wanted) == (study.status == "paused"):
            studies.command(study.id, "resume" if name in wanted else "pause")
    return {key: earlier.get(each.name) or studies.create(each) for key, each in requests.items()}


def _await(studies: Studies, started: dict[str, StudyInfo]) -> dict[str, StudyInfo]:
    def n_ended() -> int:
        return sum(study.runs[status] for study in started.values() for status in ENDED)

    total = sum(study.n_runs for study in started.values())
    # In a log file, a line now and then is enough.
    interval = _POLL_SECONDS if sys.stderr.isatty() else 30
    with tqdm(
        total=total, initial=n_ended(), unit="run", smoothing=0.02, mininterval=interval
    ) as bar:
        while n_ended() < total:
            time.sleep(_POLL_SECONDS)
            started = {key: studies.get(study.id, tables=False) for key, study in started.items()}
            bar.update(n_ended() - bar.n)
    return started
