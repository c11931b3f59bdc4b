import pickle

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from roids.sklearn import ROIDSRegressor

FRAME = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (80, 2)), columns=["mass", "top speed"])
ENERGY = FRAME["mass"] * FRAME["top speed"] ** 2 / 2


@parametrize_with_checks([ROIDSRegressor(gp={"generations": 5})])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_data_frame_gives_a_named_formula_and_its_outliers_and_pickles():
    fitted = ROIDSRegressor(random_state=0).fit(FRAME, ENERGY + 50 * (FRAME.index == 7))
    assert fitted.outliers_.tolist() == [7]
    assert '"top speed"' in fitted.model_.export("text")
    np.testing.assert_allclose(pickle.loads(pickle.dumps(fitted)).predict(FRAME), ENERGY, rtol=1e-3)


def test_it_works_in_a_pipeline_under_cross_validation():
    pipeline = make_pipeline(
        StandardScaler(), ROIDSRegressor(random_state=0, gp={"generations": 20})
    )
    assert cross_val_score(pipeline, FRAME, ENERGY, cv=2).min() > 0.99
