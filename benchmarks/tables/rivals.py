"""What a statistician would fit to a mixed table. Each is made from a kind of target and a seed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

_BOOSTING = {
    "learning_rate": stats.loguniform(0.03, 0.3),
    "max_iter": [60, 150, 300],
    "max_depth": [1, 2, 3, 5],
    "min_samples_leaf": [3, 10, 20],
}


def _one_hot() -> Any:
    return make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        remainder=make_pipeline(
            SimpleImputer(strategy="median", add_indicator=True), StandardScaler()
        ),
        sparse_threshold=0,
    )


def _linear(has_classes: bool, seed: int) -> Any:
    model = LogisticRegression(max_iter=1000) if has_classes else LinearRegression()
    return make_pipeline(_one_hot(), model)


class _Additive(BaseEstimator):  # type: ignore[misc]
    """pyGAM, with a spline for each column of over five values, smoothed by its own criterion."""

    def __init__(self, has_classes: bool) -> None:
        self.has_classes = has_classes

    def fit(self, X: Any, y: Any) -> "_Additive":
        import pygam

        is_smooth = [len(np.unique(column)) > 5 for column in X.T]
        terms = [pygam.s(at, 10) if each else pygam.l(at) for at, each in enumerate(is_smooth)]
        model = pygam.LogisticGAM if self.has_classes else pygam.LinearGAM
        # Labels get a slight ridge, whatever the splines' smoothing is.
        grid = np.where(is_smooth, np.logspace(-2, 4, 7)[:, None], 0.1)
        self.gam_ = model(pygam.terms.TermList(*terms)).gridsearch(
            X, y == np.unique(y)[1] if self.has_classes else y, lam=grid, progress=False
        )
        return self

    def predict(self, X: Any) -> Any:
        return self.gam_.predict_mu(X)

    def predict_proba(self, X: Any) -> Any:
        return np.column_stack([1 - self.predict(X), self.predict(X)])


def _boosting(has_classes: bool, seed: int) -> Any:
    model = HistGradientBoostingClassifier if has_classes else HistGradientBoostingRegressor
    scoring = "roc_auc" if has_classes else "r2"
    return RandomizedSearchCV(
        model(random_state=seed), _BOOSTING, n_iter=12, scoring=scoring, cv=3, random_state=seed
    )


NAMES: dict[str, Callable[[bool, int], Any]] = {
    "linear": _linear,
    "GAM": lambda has_classes, _: make_pipeline(_one_hot(), _Additive(has_classes)),
    "tuned boosting": _boosting,
}
