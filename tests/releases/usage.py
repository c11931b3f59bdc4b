"""What a user does with stored things, through the public surface alone.

Each `use_` function returns all that it saw, as plain data. It is run once by the release that
stored the thing, for the record, and then by every later one. So change what a function does only
if you also renew each release's records with that release's code.
"""

import dataclasses
import pickle
from functools import partial

import numpy as np

import roids
from roids_client import APIError, Client
from tests.support.server import PATIENCE_SECONDS, Server

_FORMATS = ("text", "latex", "python", "sympy", "c", "json")
_CLOCKS = {"started_at": True, "finished_at": True, "result": {"seconds"}}
_FURTHER_GENERATIONS = 12

KEYS = {user: f"key-of-{user}".ljust(32, "0") for user in ("shared", "ada", "bo")}
WITH_USERS = {
    "ROIDS_API_KEYS": KEYS["shared"],
    "ROIDS_USERS": f"ada:{KEYS['ada']},bo:{KEYS['bo']}",
}
MIXED_COLUMNS = ["dose", "site", "day", "batch"]
MIXED_ROWS = [
    [1.5, "north", "2024-02-01", "b3"],
    [2.25, "south", "2024-03-15", "b10"],
    [None, "west", "2024-01-20", "b0"],
    [3.0, None, "2024-02-29", "b7"],
]


def numbers(n_rows, n_columns, salt=0):
    """Scattered over (0, 4), and the same with every processor and every version of NumPy."""
    cells = np.arange(n_rows * n_columns).reshape(n_rows, n_columns) + 1000 * salt + 17
    return (cells**3 % 1009 + 1) / 256


def play(session, generations):
    """The subsets of a population whose errors depend on the generation and the parents."""

    def cases(generation):
        def errors_of(parents):
            return np.vstack([numbers(1, session.n_cases, generation + each) for each in parents])

        return session.cases(generation, errors_of)

    return [cases(generation) for generation in generations]


def play_adaptive(session, generations, measure=None):
    """Each generation's subset, and what was measured after it. Members improve as it goes."""
    base, seen = session.settings.index_base, []

    def noted(generation, members, cases):
        seen[-1]["measured"] = [members.tolist(), len(cases), int(cases.sum())]
        return _told(session, generation, members - base, cases - base)

    for generation in generations:
        cases = session.cases(generation)
        seen.append({"cases": cases})
        errors = _told(session, generation, range(session.population_size), np.array(cases) - base)
        session.tell(generation, errors, measure or partial(noted, generation))
    return seen


def _told(session, generation, members, cases):
    """Signed residuals, some of them of wrong targets; or passes and failures as scores."""
    x = (cases * 37 % 101) / 32
    slopes = (numbers(session.population_size, 2, generation)[members] - 2) / (2 + generation // 8)
    residuals = slopes[:, :1] * x + slopes[:, 1:] * (x - 1) ** 2 + (cases % 7 - 3) / 64
    if session.settings.direction == "maximize":
        return (abs(residuals) < 0.5).astype(float)
    residuals = residuals + 30 * (cases % 19 == 5)
    return residuals**2 if session.settings.transform == "none" else residuals


def use_adaptive_session(session):
    """Its latest generation is told again, as after a crash, which takes up an open measurement."""
    past = range(session.first_generation, session.latest_generation)
    future = range(past.stop, past.stop + _FURTHER_GENERATIONS)
    # Back among the stored generations, unless they have been let go.
    again = future[-1:] if session.keep_refreshes else range(past[-3], future[2])
    return {
        "settings": _plain(session.settings),
        "shape": [session.n_cases, session.population_size, session.keep_refreshes],
        "counts": _plain(session.case_counts()),
        "findings": _learnt(session.findings()),
        "past": [_asked_again(session, generation) for generation in past],
        "future": play_adaptive(session, future),
        "final findings": _learnt(session.findings()),
        "final counts": _plain(session.case_counts()),
        "after a rewind": play_adaptive(session.rewind(again.start), again),
    }


def _learnt(findings):
    return {
        "wrong": findings.wrong,
        "hard": findings.hard,
        "evaluations": [findings.evaluations, findings.measured],
        "history": [[at.generation, at.evaluations, at.n_wrong] for at in findings.history],
    }


def use_session(session):
    if session.settings.method == "adaptive":
        return use_adaptive_session(session)
    past = range(session.first_generation, session.latest_generation + 1)
    future = range(past.stop, past.stop + _FURTHER_GENERATIONS)
    return {
        "settings": _plain(session.settings),
        "shape": [session.n_cases, session.population_size, session.keep_refreshes],
        "next refresh": _plain(session.next_refresh),
        "counts": _plain(session.case_counts()),
        "past": [_asked_again(session, generation) for generation in past],
        "future": play(session, future),
        "future after a rewind": play(session.rewind(future[-2]), future[-2:]),
        "final counts": _plain(session.case_counts()),
    }


def use_model(model):
    return {
        "formula": model.formula,
        "size": model.size,
        "variables": model.variables,
        "predictions": model.predict(_rows_for(model)).tolist(),
        "exports": _exports(model),
    }


def use_estimator(estimator):
    rows = _rows_for(estimator.model_)
    return {
        "parameters": estimator.get_params(),
        "settings": estimator.settings_,
        "formula": estimator.formula_,
        "model": use_model(estimator.model_),
        "front": {size: model.formula for size, model in estimator.front_.items()},
        "outliers": [estimator.outliers_.tolist(), estimator.outlier_scores_.tolist()],
        "predictions": estimator.predict(rows).tolist(),
    }


def use_file(path):
    """A JSON model, or a pickled session or estimator."""
    if path.suffix == ".json":
        return use_model(roids.Model.from_json(path.read_text()))
    opened = pickle.loads(path.read_bytes())
    return use_session(opened) if isinstance(opened, roids.Session) else use_estimator(opened)


def use_database(name, data_dir, environment=None):
    """Serve the database of `data_dir` or `environment`, which is a copy of the file `name`."""
    has_users = name == "users.sqlite"
    environment = (environment or {}) | (WITH_USERS if has_users else {})
    slots = 0 if name == "sessions.sqlite" else 1
    with Server(data_dir, slots=slots, environment=environment) as server:
        if has_users:
            return {user: _use_as(server.url, key) for user, key in KEYS.items()}
        with Client(server.url) as client:
            return use_server(client)


def _use_as(url, key):
    with Client(url, api_key=key) as client:
        runs = [run for run in client.runs.list() if run.study_id is None]
        ended = [run for run in runs if run.status == "succeeded"]
        return use_server(client) | {
            "test rows": {run.name: _test_rows(run) for run in runs},
            "held-out errors": {run.name: _held_out_errors(run) for run in ended},
            "extended": {
                run.name: _extended(run)
                for run in ended
                if run.settings.preset == "robust" and "own form" not in run.name
            },
        }


def _test_rows(run):
    assessment = run.assessment()
    return sorted(each.row for each in assessment.suspects + assessment.others if each.is_test)


def _held_out_errors(run):
    parts = [each for each in run.assessment().errors if each.part in ("test", "cross-validation")]
    return {each.part: [each.n_rows, each.model.mse] for each in parts}


def _extended(run):
    longer = run.extend(0.01).wait(PATIENCE_SECONDS)
    return {
        "went on": longer.generation > run.generation,
        "training rows": longer.case_counts().rows,
        "test rows": _test_rows(longer),
    }


def use_server(client):
    """Read all that the server holds, and take all that is unfinished to its end."""
    sessions, runs, studies = client.sessions.list(), client.runs.list(), client.studies.list()
    paused = [run for run in runs if run.status == "paused"]
    seen = {
        "data sets": [_plain(each) for each in client.datasets.list()],
        "sessions": [{"info": _plain(each), **use_session(each)} for each in sessions],
        "runs": [{"info": _plain(run), **_findings(run)} for run in runs],
        "exports": [_exports(run) for run in runs if run.status == "succeeded"],
        "studies": [[_plain(study.reload()), study.export("runs_csv")] for study in studies],
    }
    for job in [*studies, *(run for run in paused if run.study_id is None)]:
        job.resume().wait(PATIENCE_SECONDS)
    return seen | {
        "resumed runs": [
            {"info": run.reload().model_dump(mode="json", exclude=_CLOCKS), **_findings(run)}
            for run in paused
        ],
        "resumed studies": [_plain(study) for study in studies],
        "new runs": [_new_formula(client, each) for each in client.datasets.list()],
    }


def _findings(run):
    if run.result is None:
        return {}
    return {
        "history": [
            [each.generation, each.subset_mse, each.validation_mse, each.mean_size]
            for each in run.history()
        ],
        "counts": _plain(run.case_counts()),
        "front": [[each.formula, each.validation_mse, each.is_chosen] for each in run.front()],
        "predictions": run.predict(_rows_for(_model_of(run))).tolist(),
    }


def _model_of(source):
    return roids.Model.from_json(source.export("json"))


def _is_mixed(model):
    return list(model.variables.values()) == MIXED_COLUMNS


def _rows_for(model):
    return np.array(MIXED_ROWS, object) if _is_mixed(model) else numbers(4, len(model.variables))


def _exports(source):
    """Of a run or a model. The code that reads labels and dates in an export is free to change."""
    model = _model_of(source)
    if _is_mixed(model):
        return {"text": source.export("text"), "reopened": model.predict(_rows_for(model)).tolist()}
    return {format: source.export(format) for format in _FORMATS}


def _new_formula(client, dataset):
    gp = {"population_size": 30, "generations": 5}
    run = client.runs.create(dataset_id=dataset.id, preset="paper", seed=1, gp=gp)
    return run.wait(PATIENCE_SECONDS).result.formula


def _asked_again(session, generation):
    try:
        reply = session.downsample(generation)
    except (roids.RoidsError, APIError) as error:
        return error.code
    return {"cases": reply.subsets[0].cases, "excluded": reply.excluded}


def _plain(value):
    if value is None:
        return None
    if dataclasses.is_dataclass(value):
        return dataclasses.asdict(value)
    return value.model_dump(mode="json")
