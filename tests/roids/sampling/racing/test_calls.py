import numpy as np
import pytest

import roids


def passes(n_members, n_cases, seed=0):
    """Member 0 is the ablest by far."""
    rng = np.random.default_rng(seed)
    ability = np.r_[1.5, rng.uniform(-1.5, 0.5, n_members - 1)][:, None]
    noise = rng.logistic(size=(n_members, n_cases))
    return (ability + noise > rng.normal(size=n_cases)).astype(float)


class Table:
    """A `measure` that counts how often each cell is asked for."""

    def __init__(self, values):
        self.values, self.asked = np.array(values, float), np.zeros(np.shape(values), int)

    def __call__(self, members, cases):
        self.asked[np.ix_(members, cases)] += 1
        return self.values[np.ix_(members, cases)]

    def best(self, **settings):
        return roids.best(self, *self.values.shape, **{"seed": 1, **settings})


@pytest.mark.parametrize("budget", [40, 41, 333, 2000, None])
def test_no_cell_is_asked_for_twice_and_the_budget_holds(budget):
    table = Table(passes(40, 500))
    result = table.best(budget=budget, direction="maximize")
    assert table.asked.max() == 1
    assert table.asked.any(axis=1).all()
    assert result.evaluations == table.asked.sum() <= (budget or 6000)


@pytest.mark.parametrize("budget", [2000, None])
def test_scores_errors_and_residuals_find_the_same_best(budget):
    scores = passes(40, 500)
    signs = np.random.default_rng(0).choice([-3, 3], scores.shape)
    for values, settings in [
        (scores, {"direction": "maximize"}),
        (1 - scores, {}),
        ((1 - scores) * 1e308, {}),
        ((1 - scores) * 1e-300, {}),
        ((1 - scores) * signs, {"transform": "squared"}),
        ((1 - scores) * signs, {"transform": "absolute"}),
        (scores - 5, {"direction": "maximize", "highest": -4}),
    ]:
        assert Table(values).best(budget=budget, **settings).best == 0


@pytest.mark.parametrize("budget", [900, None])
def test_known_cells_are_free_and_never_asked_for(budget):
    table = Table(passes(20, 300))
    known = np.ma.array(table.values.copy(), mask=np.random.default_rng(0).random((20, 300)) > 0.2)
    result = roids.best(table, known=known, budget=budget, direction="maximize", seed=3)
    assert result.best == 0
    assert not table.asked[~known.mask].any()
    assert 0 < result.evaluations == table.asked.sum() <= (budget or 3000)


def test_steps_by_hand_end_as_the_loop_does():
    values, known = passes(12, 200), np.ma.masked_all((12, 200))
    settings = {"budget": 400, "direction": "maximize", "seed": 7}
    while (step := roids.race(known, **settings)).measure:
        block = np.ix_(step.measure.members, step.measure.cases)
        known[block] = values[block]
    table = Table(values)
    result = table.best(**settings)
    assert (step.best, step.evaluations) == (result.best, result.evaluations)
    assert np.array_equal(table.asked, ~known.mask)


def test_a_whole_matrix_gives_the_exact_means():
    values = np.random.default_rng(0).exponential(size=(6, 30))
    step = roids.race(values)
    assert (step.best, step.settled, step.measure) == (values.mean(axis=1).argmin(), True, None)
    assert step.estimates == pytest.approx(values.mean(axis=1))


@pytest.mark.parametrize("failure", [np.nan, np.inf, 1e6])
def test_a_failure_is_worse_than_any_error_unless_all_share_it(failure):
    values = np.array([[0.0], [5.0], [3.0], [failure]]).repeat(60, axis=1)
    values[0, 17] = values[:, 40] = failure
    assert Table(values).best(failure_threshold=1e6).best == 2


def test_layout_and_index_base_apply_to_what_is_asked_and_answered():
    values = passes(8, 100)

    def measure(members, cases):
        return values[np.ix_(members - 1, cases - 1)].T

    settings = {"direction": "maximize", "layout": "cases_by_individuals", "index_base": 1}
    assert roids.best(measure, 8, 100, seed=0, **settings).best == 1


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"budget": 4}, "budget_too_small"),
        ({"budgte": 40}, "invalid_request"),
        ({"confidence": 95}, "invalid_request"),
        ({"lowest": 1, "highest": 1}, "invalid_request"),
        ({"highest": 0.5}, "invalid_errors"),
        ({"known": np.zeros((20, 5))}, "shape_mismatch"),
        ({"layout": "cases_by_individuals"}, "shape_mismatch"),
    ],
)
def test_bad_input_is_named(settings, code):
    with pytest.raises(roids.InvalidInputError) as caught:
        Table(passes(5, 20)).best(**settings)
    assert caught.value.code == code


def test_signed_residuals_need_a_transform():
    with pytest.raises(roids.InvalidInputError, match="negative for member 1 on case 0"):
        roids.race([[1, 2], [-1, 2]])
