"""What `tell` gives back, a subset's weights, and the findings' estimate."""

import numpy as np
import pytest

import roids
from tests.support.toy import Toy

RNG = np.random.default_rng(0)
# Cases differ far more than members do, so a plain mean is mostly its subset's luck.
ERRORS = RNG.lognormal(0, 1, 1000) * (1 + 0.3 * RNG.random((40, 1)) + RNG.random((40, 1000)))
TRUE = ERRORS.mean(axis=1)
METHODS = pytest.mark.parametrize("method", ["adaptive", "rds", "roids"])


@pytest.fixture(params=["library", "server"])
def create(request):
    if request.param == "library":
        return roids.Session
    return request.getfixturevalue("client").sessions.create


def measure(members, cases):
    return ERRORS[np.ix_(members, cases)]


@METHODS
def test_fitness_is_the_mean_of_all_cases_and_holds_from_generation_to_generation(method):
    session, fitness, plain = roids.Session(n_cases=1000, method=method, seed=1), [], []
    for generation in range(120):
        values = ERRORS[:, session.cases(generation)]
        fitness.append(session.tell(generation, values, measure))
        plain.append(ERRORS[:, RNG.choice(1000, values.shape[1], replace=False)].mean(axis=1))
    ours, theirs = (np.sqrt(np.mean((each[40:] - TRUE) ** 2)) for each in (fitness, plain))
    assert ours < theirs / 2
    assert np.corrcoef(np.mean(fitness, axis=0), TRUE)[0, 1] > 0.95
    estimates = [point.estimate for point in session.findings().history]
    assert np.mean(estimates) == pytest.approx(TRUE.mean(), rel=0.03)


@pytest.mark.parametrize("settings", [{}, {"strata": np.arange(1000) < 9, "always": [500]}])
@METHODS
def test_the_weighted_mean_estimates_that_of_all_cases(method, settings):
    session, means = roids.Session(n_cases=1000, method=method, size=40, seed=1, **settings), []
    for generation in range(200):
        (subset,) = session.downsample(generation).subsets
        assert (len(subset.weights), sum(subset.weights)) == (40, pytest.approx(1))
        means.append(ERRORS[0, subset.cases] @ subset.weights)
        session.tell(generation, ERRORS[:, subset.cases], measure)
    assert np.mean(means) == pytest.approx(TRUE[0], rel=0.05)


def test_the_weights_undo_most_of_the_bias_of_informed_picks():
    subsets = roids.downsample(ERRORS[1:9], method="ids", count=20, seed=1).subsets
    plain = np.mean([ERRORS[0, each.cases].mean() for each in subsets])
    weighted = np.mean([ERRORS[0, each.cases] @ each.weights for each in subsets])
    assert abs(weighted - TRUE[0]) < abs(plain - TRUE[0]) / 10


@pytest.mark.parametrize(
    ("settings", "power"),
    [({}, 1), ({"transform": "squared"}, 2), ({"direction": "maximize"}, 1)],
)
def test_on_all_cases_it_is_the_mean_and_a_failure_is_the_worst(create, settings, power):
    session = create(n_cases=1000, rate=1, failure_threshold=None, **settings)
    for generation, scale in enumerate([1, 0.01]):
        values = scale * ERRORS[:, session.cases(generation)]
        expected = (values**power).mean(axis=1)
        values[3, 5], expected[3] = np.nan, -np.inf if "direction" in settings else np.inf
        assert session.tell(generation, values) == pytest.approx(expected)


def test_the_level_follows_a_population_that_improves_fast():
    session = roids.Session(n_cases=1000, seed=1)
    for generation in range(60):
        scale = 0.93 ** max(generation - 30, 0)
        fitness = session.tell(generation, scale * ERRORS[:, session.cases(generation)])
        assert 0.5 < fitness.mean() / (scale * TRUE.mean()) < 2


def test_parts_and_repeats_get_the_fitness_that_the_whole_would(create):
    session = create(n_cases=1000, seed=1)
    for generation in range(4):
        values = ERRORS[:, session.cases(generation)]
        fitness = session.tell(generation, values)
        for member in range(3):
            part = session.tell(generation, values[[member]], part=member)
            assert part == pytest.approx(fitness[[member]])
    assert session.tell(3, values).tolist() == fitness.tolist()


def test_a_cell_that_was_not_evaluated_is_judged_by_the_members_others():
    values = np.ma.array(np.arange(6.0)[:, None] + [0, 10, 20, 30], mask=np.eye(6, 4))
    session = roids.Session(n_cases=4, rate=1, method="rds")
    assert session.tell(0, values) == pytest.approx(15 + np.arange(6), abs=0.6)


def test_the_estimate_counts_the_excluded_cases_and_the_fitness_does_not():
    toy, session = Toy(), roids.Session(n_cases=400, transform="squared", seed=1)
    toy.run(session, range(100))
    squares = toy.residuals(np.arange(400)) ** 2
    fitness = session.tell(100, toy.residuals(session.cases(100)))
    assert session.findings().history[-1].estimate == pytest.approx(squares.mean(), rel=0.05)
    assert np.median(fitness) == pytest.approx(np.delete(squares, toy.wrong, 1).mean(), rel=0.4)


def test_best_races_on_the_trusted_cases_with_the_sessions_settings_and_costs(create):
    toy, asked = Toy(), []
    session = create(n_cases=400, transform="squared", index_base=1, costs=[2] * 400, seed=1)
    toy.run(session, range(80))

    def residuals(members, cases):
        asked.extend(cases - 1)
        return toy.residuals(cases - 1, members - 1)

    race = session.best(residuals, n_members=60, budget=8000)
    assert (race.cost, race.evaluations, np.isin(asked, toy.wrong).any()) == (8000, 4000, False)
    means = np.delete(toy.residuals(np.arange(400)) ** 2, toy.wrong, 1).mean(axis=1)
    assert means[race.best - 1] < 1.05 * means.min()


@pytest.mark.parametrize("costs", [[1, 2], [1, 0, 1], [1, -2, 1], "time", [[1, 1, 1]], ["a"] * 3])
def test_wrong_costs_are_named(create, costs):
    with pytest.raises(Exception, match="costs") as caught:
        create(n_cases=3, costs=costs)
    assert caught.value.code == "invalid_request"


def test_a_first_part_that_is_tied_or_failed_spoils_no_later_one():
    session = roids.Session(n_cases=1000, size=16, seed=1)
    session.tell(0, np.full((1, 16), 1.0) * np.r_[np.nan, [1] * 15])
    tied = 1.0 + (np.arange(4)[:, None] + np.arange(16)) % 2 + np.arange(4)[:, None] / 1000
    session.tell(0, tied)
    perfect, poor = session.tell(0, [[0] * 16, [10] * 16])
    assert (perfect < 0.5, poor > 9.5, session.findings().examined) == (True, True, 16)
    assert session.tell(0, [1, 2, 3]).tolist() == [1, 2, 3]
