"""What a user does with stored things, through the public surface alone.

Each `use_` function returns all that it saw, as plain data. It is run once by the release that
stored the thing, for the record, and then by every later one. So change what a function does only
if you also renew each release's records with that release's code.
"""

import dataclasses
import pickle

import numpy as np

import roids
from roids_client import APIError
from tests.support.server import PATIENCE_SECONDS

_FORMATS = ("text", "latex", "python", "sympy", "c", "json")
_CLOCKS = {"started_at": True, "finished_at": True, "result": {"seconds"}}
_FURTHER_GENERATIONS = 12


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


def use_session(session):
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
        "predictions": model.predict(numbers(4, len(model.variables))).tolist(),
        "exports": {format: model.export(format) for format in _FORMATS},
    }


def use_regressor(regressor):
    return {
        "parameters": regressor.get_params(),
        "settings": regressor.settings_,
        "formula": regressor.formula_,
        "model": use_model(regressor.model_),
        "front": {size: model.formula for size, model in regressor.front_.items()},
        "outliers": [regressor.outliers_.tolist(), regressor.outlier_scores_.tolist()],
        "predictions": regressor.predict(numbers(4, regressor.n_features_in_)).tolist(),
    }


def use_file(path):
    """A JSON model, or a pickled session or regressor."""
    if path.suffix == ".json":
        return use_model(roids.Model.from_json(path.read_text()))
    opened = pickle.loads(path.read_bytes())
    return use_session(opened) if isinstance(opened, roids.Session) else use_regressor(opened)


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
    n_features = len(roids.Model.from_json(run.export("json")).variables)
    return {
        "history": [
            [each.generation, each.subset_mse, each.validation_mse, each.mean_size]
            for each in run.history()
        ],
        "counts": _plain(run.case_counts()),
        "front": [[each.formula, each.validation_mse, each.is_chosen] for each in run.front()],
        "predictions": run.predict(numbers(4, n_features)).tolist(),
    }


def _exports(run):
    return {format: run.export(format) for format in _FORMATS}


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
