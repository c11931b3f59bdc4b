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

    Args:
        preset: The search: "robust", or "paper" for the recipe of the ROIDS paper.
        sampling: Single down-sampling settings that override the preset's, as in a run.
        gp: Single search settings that override the preset's, such as `{"max_size": 30}`.
        random_state: The seed. The same data and the same integer give the same formula.

    Attributes:
        formula_: The formula, as a Python expression in `x0`, `x1`, …
        model_: The `roids.Model`, to export or to save.
        front_: The models that trade size against error, by size.
        outliers_: The rows that the model takes for outliers, the worst first.
        outlier_scores_: How far off each of those is. 1 is the cut.
        settings_: All the settings that were used.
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
        """Search for a formula.

        Args:
            X: (rows, features) finite numbers. A DataFrame's columns name the features.
            y: (rows,) targets, some of which may be wrong.
        """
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
        """The formula's value for each row of `X`, which has the columns that `fit` was given."""
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, dtype=np.float64, reset=False))
