import tracemalloc

import numpy as np
import pytest

import roids
from roids.sampling.racing.known import case_order


def passes(n_members, n_cases, seed=0):
    """Member 0 is the ablest by far."""
    rng = np.random.default_rng(seed)
    ability = np.r_[1.5, rng.uniform(-1.5, 0.5, n_members - 1)][:, None]
    noise = rng.logistic(size=(n_members, n_cases))
    return (ability + noise > rng.normal(size=n_cases)).astype(bool)


class Table:
    """A `measure` that counts how often each cell is asked for."""

    def __init__(self, values):
        self.values, self.asked = np.array(values), np.zeros(np.shape(values), int)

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
    scores = passes(40, 500) * 1.0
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
    settings = {"budget": 400, "direction": "maximize", "seed": 7, "lowest": 0, "highest": 1}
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
def test_a_failure_is_worse_than_any_value_and_is_counted(failure):
    values = np.array([[3.0], [5.0], [3.0], [failure]]).repeat(60, axis=1)
    values[0, 17] = values[:, 40] = failure
    result = Table(values).best(failure_threshold=1e6, confidence=1)
    assert (result.best, result.failures[2], result.estimates[3]) == (2, 1, np.inf)
    assert [each.code for each in result.warnings] == ["failed_cases"]


@pytest.mark.parametrize("are_scores", [True, False])
@pytest.mark.parametrize("budget", [3000, None])
def test_rare_timeouts_decide_no_race_but_frequent_ones_do(are_scores, budget):
    def winner(seed, share):
        rng = np.random.default_rng(seed)
        scores = np.r_[0.9, rng.uniform(0.3, 0.7, 19)][:, None] + rng.normal(0, 0.02, (20, 600))
        scores[rng.random(scores.shape) < np.r_[share, [0.01] * 19][:, None]] = np.nan
        values, direction = (scores, "maximize") if are_scores else (1 - scores, "minimize")
        return Table(values).best(budget=budget, direction=direction, seed=seed).best

    assert sum(winner(seed, 0.01) == 0 for seed in range(10)) >= 9
    assert all(winner(seed, 1 / 3) != 0 for seed in range(10))


def test_rewards_of_0_and_1_prove_nothing_unless_they_are_booleans():
    rewards = np.random.default_rng(0).random((2, 500)) < [[0.8], [0.4]]
    assert Table(rewards).best(direction="maximize").evaluations < 200
    rewards = rewards * 1.0
    rewards[1, :5] = 100
    for seed in range(5):
        result = Table(rewards).best(direction="maximize", seed=seed)
        assert (result.best, [each.code for each in result.warnings]) == (1, ["no_bounds"])


def test_a_race_in_which_nothing_works_says_so():
    with pytest.warns(UserWarning, match="Every evaluation has failed"):
        result = Table(np.full((3, 9), np.nan)).best()
    assert not result.settled


def test_a_race_goes_on_from_the_cells_that_it_had_when_measure_raised():
    table = Table(passes(20, 300))

    def fragile(members, cases):
        if table.asked.sum() > 500:
            raise KeyboardInterrupt
        return table(members, cases)

    with pytest.raises(KeyboardInterrupt) as caught:
        roids.best(fragile, 20, 300, direction="maximize", seed=1)
    assert roids.best(table, known=caught.value.known, direction="maximize", seed=1).best == 0
    assert table.asked.max() == 1
    assert table.asked.sum() > len(caught.value.known["values"]) > 500


def test_memory_follows_the_budget_and_not_the_cases():
    tracemalloc.start()
    result = roids.best(lambda m, c: m[:, None] + c % 7, 500, 10**12, budget=18_000, seed=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (result.best, peak < 10**7) == (0, True)


@pytest.mark.parametrize("are_values", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_a_budget_in_costs_is_spent_within_five_percent(are_values, seed):
    rng = np.random.default_rng(seed)
    prices = rng.lognormal(0, 1.5, 400).clip(max=30)
    table = Table(prices * rng.lognormal(0, 0.3, (20, 400)))
    paid = table.values if are_values else prices
    result = table.best(costs="values" if are_values else prices, budget=3000.5, seed=seed)
    assert result.cost == pytest.approx((table.asked * paid).sum())
    assert 0.95 < result.cost / 3000.5 <= (1.05 if are_values else 1)


def test_excluded_cases_are_never_asked_for_and_do_not_count():
    table = Table([[1.0] * 8 + [99, 99], [2.0] * 10])
    result = table.best(excluded=[8, 9], confidence=1)
    assert (result.best, result.estimates[0], table.asked[:, 8:].any()) == (0, 1, False)


def test_three_lists_give_what_the_matrix_does():
    rng = np.random.default_rng(0)
    known = np.ma.array(rng.random((6, 50)), mask=rng.random((6, 50)) < 0.7)
    members, cases = (each[::-1] for each in np.nonzero(~known.mask))
    lists = {"members": members, "cases": cases, "values": known.data[members, cases]}
    ours, theirs = roids.race(**lists, n_members=6, n_cases=50), roids.race(known)
    np.testing.assert_equal(vars(ours), vars(theirs))
    for change, named in [({"cases": cases * 0}, "twice"), ({"members": members + 1}, "0 to 5")]:
        with pytest.raises(roids.InvalidInputError, match=named):
            roids.race(**lists | change, n_members=6, n_cases=50)


@pytest.mark.parametrize("n_cases", [1, 2, 7, 100, 1000])
def test_any_start_of_the_order_is_that_of_one_permutation(n_cases):
    whole = case_order(3, n_cases, n_cases).tolist()
    assert sorted(whole) == list(range(n_cases))
    for count in 1, 5, 33, 400, 700:
        assert case_order(3, n_cases, count).tolist() == whole[:count]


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
        ({"excluded": np.arange(20) > 3}, "invalid_request"),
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
