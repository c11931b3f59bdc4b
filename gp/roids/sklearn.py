"""Symbolic regression as a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from roids.data.split import split
from roids.data.table import LEAST_ROWS, Table
from roids.search.presets import resolve_settings
from roids.search.results import front_models
from roids.search.run import advance

__all__ = ["ROIDSRegressor"]


class ROIDSRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Finds a formula, as a run with `test_fraction` 0 and the seed `random_state` does.

    `sampling` and `gp` override single settings of the preset, and are described with runs.

    After `fit`:

    - `formula_`: the formula, in `x0`, `x1`, …
    - `model_`: the `roids.Model`, to export or to save
    - `front_`: the models that trade size against validation error, by size
    - `outliers_`, `outlier_scores_`: the rows that the model takes for outliers, the worst first
    - `settings_`: all the settings that were used
    """

    def __init__(
        self,
        *,
        preset: str = "robust",
        sampling: Mapping[str, Any] | None = None,
        gp: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.preset = preset
        self.sampling = sampling
        self.gp = gp
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=LEAST_ROWS
        )
        if isinstance(self.random_state, int | np.integer):
            seed = int(self.random_state)
        else:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        table = Table.from_arrays(X, y, feature_names=getattr(self, "feature_names_in_", None))
        data = split(table, seed, test_fraction=0)
        settings = resolve_settings(
            data, preset=self.preset, seed=seed, sampling=self.sampling, gp=self.gp
        )
        run = advance(data, settings, None)
        assert run.model is not None
        assert run.result is not None
        self.model_ = run.model
        self.formula_ = run.result.formula
        self.front_ = front_models(run.checkpoint, table.feature_names)
        self.outliers_ = np.array([each.row for each in run.result.outliers], np.int64)
        self.outlier_scores_ = np.array([each.score for each in run.result.outliers])
        self.settings_ = settings.model_dump()
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, dtype=np.float64, reset=False))
