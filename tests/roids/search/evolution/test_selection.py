import itertools

import numpy as np
import pytest

from roids.search.evolution.selection import lexicase_winners
from tests.roids.search.runs import finish


def chances(errors):
    """Each member's chance under ε-lexicase selection, over every order of the cases."""
    margins = np.median(np.abs(errors - np.median(errors, axis=0)), axis=0)
    orders = list(itertools.permutations(range(errors.shape[1])))
    total = np.zeros(len(errors))
    for order in orders:
        left = np.arange(len(errors))
        for case in order:
            left = left[errors[left, case] <= errors[left, case].min() + margins[case]]
        total[left] += 1 / len(left)
    return total / len(orders)


def test_lexicase_picks_with_the_chances_of_its_definition():
    errors = np.random.default_rng(0).integers(0, 20, (12, 4)).astype(float)
    random = np.ones(1, np.uint64)
    winners = np.concatenate([lexicase_winners(errors**2, random) for _ in range(2000)])
    np.testing.assert_allclose(
        np.bincount(winners, minlength=12) / 24_000, chances(errors), atol=0.01
    )


def test_lexicase_never_picks_one_who_failed_on_any_case():
    errors = np.array([[0, 0, np.nan], [0, np.inf, 0], [5, 5, 5], [0, 0, np.nan]])
    assert set(lexicase_winners(errors, np.ones(1, np.uint64))) == {2}


@pytest.mark.parametrize("engine", ["native", "deap"])
def test_a_lexicase_run_learns_and_differs_from_a_tournament_run(engine):
    small = {"engine": engine, "population_size": 100, "generations": 30}
    run = finish("nguyen6-even", selection="lexicase", **small)
    assert run.result.test_mse < 0.05
    assert run.history != finish("nguyen6-even", **small).history
