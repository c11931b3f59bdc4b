"""The front, as `roids fit` prints it and `--size` picks from it."""

from dataclasses import asdict, replace

import numpy as np

from roids.data.split import Dataset
from roids.expression.model import Model
from roids.report.assessment import figure
from roids.report.measures.digits import enough_digits
from roids.search.checkpoint import SearchProgress
from roids.search.results import measure, result_of
from roids_service.cli.fit.searches import Outcome
from roids_service.cli.terminal import CommandError, columns, printable, tell
from roids_wire.runs import RunResult

_MOST_SHOWN = 8
_WIDEST = 68
_COUNTS = ("n_excluded", "evaluations", "node_evaluations", "seconds")


def front_table(outcome: Outcome, data: Dataset) -> str:
    rows = front_rows(outcome, data)
    lines = map(
        "{}  {}".format, columns([row[:-1] for row in rows]).splitlines(), (row[-1] for row in rows)
    )
    return "\n".join(["The front, with * for the formula above. --size takes another.", *lines])


def front_rows(outcome: Outcome, data: Dataset) -> list[list[str]]:
    """Of a long front, sizes that are spread evenly, and always the model's."""
    front, own = outcome.front, outcome.model.size
    places = np.linspace(0, len(front) - 1, min(len(front), _MOST_SHOWN - 1)).round()
    shown = [each for place, each in enumerate(front) if place in places or each.size == own]
    has_test = len(data.test) > 0
    rows = [["", "size", "training MSE", *["test MSE"] * has_test, "formula"]]
    for model in shown:
        measured = measure(model, data)
        errors = figure(measured.fitted_mse), *[figure(measured.test_mse)] * has_test
        rows.append(["*" * (model.size == own), str(model.size), *errors, _start_of(model, data)])
    return rows


def of_size(outcome: Outcome, size: int, data: Dataset) -> Outcome:
    """With the front's largest model of at most that size in place of the run's own."""
    fitting = [model for model in outcome.front if model.size <= size]
    if not fitting:
        smallest = outcome.front[0].size
        raise CommandError(f"--size is {size}, but the front's smallest formula has {smallest}.")
    run = outcome.run
    progress = SearchProgress(**{name: getattr(run.result, name) for name in _COUNTS})
    model, found = result_of(fitting[-1], data, progress, run.settings.gp["noise"])
    if model.size != size:
        tell(f"The front has no formula of size {size}. This is the one of size {model.size}.")
    result = RunResult(**asdict(found))
    # The cross-validation speaks only for the model that the run chose.
    folds = outcome.folds if model.size == outcome.model.size else None
    return replace(outcome, model=model, run=run.model_copy(update={"result": result}), folds=folds)


def _start_of(model: Model, data: Dataset) -> str:
    digits = enough_digits(model, data.table)
    text = printable(model.without_link().export("text", digits=digits).split("\n")[0])
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 2].rsplit(' ', 1)[0]} …"
