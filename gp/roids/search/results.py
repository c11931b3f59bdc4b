"""What a run has found, measured with NumPy's own functions."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from roids.data.files import FileWarning
from roids.data.split import Dataset
from roids.expression.model import Model
from roids.search.checkpoint import Checkpoint, SearchProgress
from roids.search.fitting.fit import Fit
from roids.search.fitting.noise import NoiseSetting
from roids.search.history import finite_or_none


@dataclass(frozen=True)
class Suspect:
    """`row` is a position in the user's data. `score` is 1 at the cut, and grows with the error."""

    row: int
    file_row: int | None
    score: float


@dataclass(frozen=True)
class Measured:
    """An error is None where it is not finite, or there are no such rows."""

    formula: str
    size: int
    train_mse: float | None
    validation_mse: float | None
    test_mse: float | None
    validation_mae: float | None
    fitted_mse: float | None  # On the training and the validation rows.


@dataclass(frozen=True)
class Result(Measured):
    """The best model so far."""

    variables: dict[str, str]
    noise: str
    outliers: list[Suspect]
    n_outliers: int
    n_excluded: int
    evaluations: int
    node_evaluations: int
    seconds: float
    warnings: list[FileWarning]


def result_of(
    model: Model, data: Dataset, progress: SearchProgress, noise: NoiseSetting
) -> tuple[Model, Result]:
    """With the model, which now has its intervals."""
    fit, file_rows = Fit.of(model, data, noise), data.table.file_rows
    return replace(model, uncertainty=fit.uncertainty()), Result(
        **vars(measure(model, data)),
        variables=model.variables,
        noise=fit.noise.kind,
        outliers=[
            Suspect(row, None if file_rows is None else int(file_rows[row]), float(fit.scores[row]))
            for row in fit.suspects.tolist()
        ],
        n_outliers=int(np.count_nonzero(fit.scores > 1)),
        n_excluded=progress.n_excluded,
        evaluations=progress.evaluations,
        node_evaluations=progress.node_evaluations,
        seconds=progress.seconds,
        warnings=[FileWarning(*warning) for warning in data.source.warnings],
    )


def front_models(checkpoint: bytes, chosen: Model) -> dict[int, Model]:
    """By size, from the smallest. The run's own model is among them. None has an `uncertainty`."""
    state, chosen = Checkpoint.from_bytes(checkpoint), replace(chosen, uncertainty=None)
    trees = *state.front.trees(), *state.best.trees()
    models = (replace(chosen, tree=tree, form=state.form_of(tree)) for tree in trees)
    return dict(sorted({model.size: model for model in models}.items()))


def measure(model: Model, data: Dataset) -> Measured:
    absolute_errors = np.abs(model.of_inputs(data.table.X) - data.table.y)

    def mean(rows: NDArray[np.int64], power: int) -> float | None:
        if not len(rows):
            return None
        weights = None if data.table.weights is None else data.table.weights[rows]
        with np.errstate(over="ignore", invalid="ignore"):
            return finite_or_none(np.average(absolute_errors[rows] ** power, weights=weights))

    errors = mean(data.train, 2), mean(data.validation, 2), mean(data.test, 2)
    return Measured(
        model.formula, model.size, *errors, mean(data.validation, 1), mean(data.fitted, 2)
    )
