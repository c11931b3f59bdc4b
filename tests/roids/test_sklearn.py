import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from roids.sklearn import ROIDSClassifier, ROIDSRegressor
from tests.support.mixed import animals

FRAME = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (80, 2)), columns=["mass", "top speed"])
ENERGY = FRAME["mass"] * FRAME["top speed"] ** 2 / 2


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks(
    [kind(gp={"generations": 5}) for kind in (ROIDSRegressor, ROIDSClassifier)]
)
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


@pytest.mark.filterwarnings("ignore:Rows with no value", "ignore:Column")
def test_categories_booleans_dates_and_gaps_are_inputs():
    (frame, mass), (new, expected) = animals(240), animals(seed=1)
    with pytest.warns(UserWarning, match='Left out column "ring", as identifiers'):
        fitted = ROIDSRegressor(random_state=0, gp={"generations": 20}).fit(
            frame.assign(ring=[f"R-{row}x" for row in frame.index]), mass
        )
    assert "[sex = male]" in fitted.model_.export("text")
    assert fitted.score(new.iloc[:, ::-1], expected) > 0.999
    with_a_gap = new.assign(length=new.length.mask(new.index == 2))
    with pytest.warns(UserWarning, match='stands in for row 2, with no value for "length"'):
        assert np.isfinite(fitted.predict(with_a_gap)).all()
    with pytest.raises(ValueError, match='gap in row 2, with no value for "length"'):
        fitted.model_.predict(with_a_gap)


def test_weights_decide_between_two_laws():
    x = np.linspace(1, 2, 80)[:, None]
    is_steep = np.arange(80) % 2 == 0
    y = np.where(is_steep, 5, 1) * x[:, 0]
    for weights, slope in (np.where(is_steep, 1, 0), 5), (np.where(is_steep, 0, 0.3), 1):
        fitted = ROIDSRegressor(random_state=0, gp={"generations": 10}).fit(x, y, weights)
        assert fitted.predict(x) == pytest.approx(slope * x[:, 0], rel=1e-3)


def test_a_grid_search_varies_single_settings_and_the_front_prints_as_formulas():
    estimator = ROIDSRegressor(random_state=0, gp={"generations": 5})
    grid = GridSearchCV(estimator, {"gp__max_size": [1, 30]}, cv=2).fit(FRAME, ENERGY)
    assert grid.best_estimator_.gp == {"generations": 5, "max_size": 30}
    assert "top speed" in str(grid.best_estimator_.front_)


@pytest.mark.filterwarnings("ignore:Column")
def test_the_classifier_finds_log_odds_that_no_line_can():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(1500, 3))
    chance = 1 / (1 + np.exp(1 - 3 * X[:, 0] * X[:, 1]))
    y = np.where(generator.random(1500) < chance, "yes", "no")
    y[surest := chance.argmax()] = "no"
    fitted = ROIDSClassifier(random_state=0, gp={"generations": 10}).fit(X, y)
    assert np.abs(fitted.predict_proba(X)[:, 1] - chance).mean() < 0.03
    assert fitted.outliers_[0] == surest
    columns = {f"x{at}": column for at, column in enumerate(X.T)}
    assert eval(fitted.formula_, vars(np) | columns) == pytest.approx(fitted.decision_function(X))
    with pytest.raises(ValueError, match="y has 3 classes"):
        fitted.fit(X, np.arange(1500) % 3)


@pytest.mark.filterwarnings("ignore:Column")
def test_a_noisy_table_of_categories_gets_each_groups_mean_despite_a_long_tail():
    generator = np.random.default_rng(0)
    jobs = pd.DataFrame({"job": generator.choice(["cook", "nurse"], 600)})
    wage = 10 * (jobs.job == "nurse") + 3 * generator.lognormal(0, 0.5, 600)
    wage[5] = 1000
    fitted = ROIDSRegressor(random_state=0, gp={"generations": 5}).fit(jobs, wage)
    means = wage.drop(5).groupby(jobs.job).mean()
    assert fitted.predict(means.index.to_frame()) == pytest.approx(means, abs=0.2)
