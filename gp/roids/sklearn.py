"""Symbolic regression, and classification into two classes, as scikit-learn estimators."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    check_random_state,
    column_or_1d,
    validate_data,
)

from roids.data.arrays import checked_weights, table_from
from roids.data.headers import names_of
from roids.data.preprocessing.copies import without_copies
from roids.data.split import split
from roids.data.table import LEAST_ROWS, Table
from roids.errors import InvalidInputError
from roids.expression.prediction import Predicted, predict_rows
from roids.search.fitting.fit import with_uncertainty
from roids.search.presets import resolve_settings
from roids.search.results import front_models
from roids.search.run import advance

__all__ = ["ROIDSClassifier", "ROIDSRegressor"]

_SETTINGS = ("sampling", "gp")


class _Estimator(BaseEstimator):  # type: ignore[misc]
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

    def set_params(self, **params: Any) -> Self:
        """Also single settings, such as `gp__max_size`, so that a grid search can vary them."""
        single = [name for name in params if name.partition("__")[0] in _SETTINGS and "__" in name]
        super().set_params(**{name: params[name] for name in params if name not in single})
        for name in single:
            group, _, setting = name.partition("__")
            setattr(self, group, {**(getattr(self, group) or {}), setting: params[name]})
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: Any, y: Any) -> tuple[Any, Any]:
        validate_data(self, X, y, skip_check_array=True)
        X, y = _table_like(X, self, LEAST_ROWS), column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        return X, y

    def _search(
        self,
        X: Any,
        y: Any,
        weights: Any,
        groups: Any,
        classes: tuple[str, str] | None,
        **known: Any,
    ) -> Self:
        if isinstance(self.random_state, int | np.integer):
            seed = int(self.random_state)
        else:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        weights = None if weights is None else checked_weights(weights, len(y))
        table, notes = table_from(X, y, weights=weights, groups=groups, **known)
        for note in notes:
            warnings.warn(note.detail, stacklevel=3)
        table, places = replace(table, classes=classes), np.arange(len(y))
        # The paper's recipe has no weights, and a repeated count is a new measurement.
        is_weighable = table.weighting == "weights" and (self.gp or {}).get("noise") != "counts"
        if self.preset != "paper" and groups is None and is_weighable:
            table, places = without_copies(table)
        self._run(table, seed, places)
        return self

    def _run(self, table: Table, seed: int, places: NDArray[np.int64]) -> None:
        data = split(
            table, seed, test_fraction=0, formula=str((self.gp or {}).get("formula") or "")
        )
        settings = resolve_settings(
            data, preset=self.preset, seed=seed, sampling=self.sampling, gp=self.gp
        )
        run = advance(data, settings, None)
        assert run.model is not None
        assert run.result is not None
        self.model_ = run.model
        self.formula_ = run.model.without_link().formula
        self.front_ = {
            size: with_uncertainty(model, data, settings.gp.noise)
            for size, model in front_models(run.checkpoint, run.model).items()
        }
        suspects = [
            (row, each.score)
            for each in run.result.outliers
            for row in np.flatnonzero(places == each.row)
        ]
        self.outliers_ = np.array([row for row, _ in suspects], np.int64)
        self.outlier_scores_ = np.array([score for _, score in suspects])
        self.settings_ = settings.model_dump()

    def _predicted(self, X: Any) -> Predicted:
        check_is_fitted(self)
        X = _table_like(X, self, 1)
        if names_of(X) is None:
            validate_data(self, X, skip_check_array=True, reset=False)
        found = predict_rows(self.model_, X, fills_gaps=True)
        for note in found.warnings:
            warnings.warn(note.detail, stacklevel=3)
        return found


class ROIDSRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Finds a formula, as a run with `test_fraction` 0 and the seed `random_state` does.

    Args:
        preset: The search: "robust", or "paper" for the recipe of the ROIDS paper.
        sampling: Single down-sampling settings that override the preset's, as in a run.
        gp: Single search settings that override the preset's, such as `{"max_size": 30}`.
        random_state: The seed. The same data and the same integer give the same formula.

    Attributes:
        formula_: The formula, as a Python expression in the columns `x0`, `x1`, …
        model_: The `roids.Model`, to export or to save.
        front_: The models that trade size against error, by size.
        outliers_: The rows that the model takes for outliers, the worst first.
        outlier_scores_: How far off each of those is. 1 is the cut.
        settings_: All the settings that were used.
    """

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        sigma: Any = None,
        trials: Any = None,
    ) -> Self:
        """Search for a formula.

        Args:
            X: (rows, features) numbers, categories, booleans or dates, with or without gaps.
                A DataFrame's columns name the features.
            y: (rows,) targets, some of which may be wrong.
            sample_weight: (rows,) how much each row's squared error counts. 0 leaves a row out.
            groups: (rows,) each row's subject, batch or site. A group is validated as a whole.
            sigma: (rows,) each target's known standard deviation, in place of `sample_weight`.
            trials: (rows,) the trials whose successes `y` counts. The formula gives the share.
        """
        X, y = self._checked(X, y)
        try:
            y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        except ValueError as error:
            raise InvalidInputError(
                "invalid_data",
                f"y must hold finite numbers; for two classes, use ROIDSClassifier. {error}",
            ) from None
        return self._search(X, y, sample_weight, groups, None, sigma=sigma, trials=trials)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The formula's value for each row of `X`. A DataFrame's columns are matched by name."""
        return self._predicted(X).y


class ROIDSClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Finds a formula for the log-odds of the second of two classes.

    It takes the arguments of `ROIDSRegressor`, and has its attributes. `formula_` gives the
    log-odds (or the probability, if your own form does), `model_` the probability, and `outliers_`
    the rows whose label looks wrong.

    Attributes:
        classes_: The two classes, sorted.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search for a formula.

        Args:
            X: (rows, features), as for `ROIDSRegressor`.
            y: (rows,) labels of two classes, some of which may be wrong.
            sample_weight: (rows,) how much each row counts. 0 leaves a row out.
            groups: (rows,) each row's subject, batch or site. A group is validated as a whole.
        """
        X, y = self._checked(X, y)
        y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        y = np.array(y.tolist()) if y.dtype == object and not isinstance(y[0], str) else y
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if (count := len(self.classes_)) != 2:
            raise InvalidInputError(
                "invalid_target",
                f"Only binary classification is supported. y has {count} "
                f"{'class' if count == 1 else 'classes'}. Fit one against the rest.",
            )
        no, yes = map(str, self.classes_)
        return self._search(X, codes.astype(np.float64), sample_weight, groups, (no, yes))

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The log-odds of `classes_[1]` for each row of `X`."""
        return self._predicted(X).values

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """(rows, 2) probabilities for the rows of `X`, in the order of `classes_`."""
        p = self._predicted(X).y
        return np.column_stack([1 - p, p])

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier class for each row of `X`."""
        is_second = self._predicted(X).values > 0
        return np.asarray(self.classes_[is_second.astype(np.intp)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _table_like(X: Any, estimator: _Estimator, least_rows: int) -> Any:
    """A DataFrame keeps its columns' kinds. Anything else is checked as scikit-learn does."""
    if hasattr(X, "columns"):
        return X
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
        X = np.array(X, dtype=object)
    return check_array(
        X, dtype=None, ensure_all_finite=False, ensure_min_samples=least_rows, estimator=estimator
    )
