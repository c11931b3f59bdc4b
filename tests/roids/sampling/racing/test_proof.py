"""The stated confidence, on matrices that are made to fool a test."""

import itertools

import numpy as np
import pytest

import roids
from roids.sampling.racing.proof import _wins


def raced(values, seed, **settings):
    return roids.best(lambda *block: values[np.ix_(*block)], *values.shape, seed=seed, **settings)


@pytest.mark.parametrize("values", [[1] * 7 + [-1] * 7, [6] * 2 + [-1] * 12, [0.4] * 10 + [-1] * 4])
@pytest.mark.parametrize("level", [0.5, 0.2, 0.05])
def test_over_all_orders_a_fair_bet_wins_no_more_often_than_its_level(values, level):
    places = itertools.combinations(range(14), values.count(-1))
    orders = np.array([np.where(np.isin(range(14), each), -1.0, values[0]) for each in places])
    played = np.full(len(orders), 14)
    assert _wins(orders, played, 1e-9, 14, level).mean() <= level
    assert _wins(orders, played, -0.5, 14, level).all()


@pytest.mark.parametrize("settings", [{}, {"direction": "maximize"}])
def test_one_case_that_outweighs_the_rest_is_not_missed(settings):
    errors = np.random.default_rng(0).random((2, 200)) + np.array([[0.0], [1.0]])
    errors[0, 77] = 400
    values = -errors if settings else errors
    assert {raced(values, seed, **settings).best for seed in range(5)} == {1}


def test_a_child_ten_points_worse_is_rejected_after_half_the_cases():
    spent = []
    for seed in range(21):
        rng = np.random.default_rng(seed)
        scores = np.array([rng.permutation(np.arange(300) < n) for n in (210, 180)])
        known = np.ma.array(scores, mask=np.array([[False], [True]]).repeat(300, axis=1))
        result = raced(scores, seed, known=known, direction="maximize")
        assert result.settled
        spent.append(result.evaluations if result.best == 0 else 300)
    assert np.median(spent) <= 165


def test_a_tolerance_ends_a_tie_early():
    values = np.random.default_rng(0).random(2000)[None].repeat(2, axis=0)
    assert raced(values, 0, highest=1).evaluations == 4000
    assert raced(values, 0, highest=1, tolerance=0.05).evaluations < 300


def test_cells_that_were_picked_to_mislead_prove_nothing():
    scores = np.zeros((2, 300), bool)
    scores[0, :100] = scores[1, 100:250] = 1
    known = np.ma.array(scores, mask=np.arange(300)[None].repeat(2, axis=0) >= 110)
    assert {raced(scores, s, known=known, direction="maximize").best for s in range(5)} == {1}


@pytest.mark.filterwarnings("ignore:Every evaluation")
@pytest.mark.parametrize("seed", range(40))
def test_confidence_one_finds_the_best_of_any_matrix(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 1, 2, 1000, np.nan], rng.integers(1, (7, 25)), p=rng.dirichlet([1] * 5))
    known = np.ma.array(values, mask=rng.random(values.shape) < rng.random())
    result = raced(values, seed, known=known, confidence=1, highest=2000)
    totals = np.nan_to_num(values, nan=2000).sum(axis=1)
    assert result.settled or result.failures.sum() >= result.evaluations
    assert totals[result.best] == totals.min()
