import numpy as np
import pytest
from deap import base, tools

import roids
from roids.deap import race_for_hall

X = np.random.default_rng(0).normal(size=400)
SESSION = roids.Session(n_cases=400, transform="squared", seed=1)


def slopes(values, weights=(-1.0,)):
    fitness = type("Fitness", (base.Fitness,), {"weights": weights})
    population = [type("Slope", (list,), {})([value]) for value in values]
    for each in population:
        each.fitness = fitness()
    return population


@pytest.fixture
def toolbox():
    def evaluate(slope, cases):
        tools.asked += [(slope[0], case) for case in cases]
        return (slope[0] - 2) * X[cases]

    tools = base.Toolbox()
    tools.asked = []
    tools.register("evaluate", evaluate)
    return tools


@pytest.mark.parametrize("weights", [(-1.0,), (-1.0,) * 40])
@pytest.mark.parametrize("budget", [30, 600, None])
def test_the_hall_gets_the_best_in_order_and_no_cell_is_evaluated_twice(toolbox, weights, budget):
    population, hall = slopes([*np.arange(30) / 4 + 0.05] * 2, weights), tools.HallOfFame(3)
    spent = race_for_hall(population, toolbox, SESSION, hall, budget=budget)
    assert [each[0] for each in hall] == [2.05, 1.8, 2.3]
    assert spent == len(toolbox.asked) == len(set(toolbox.asked)) <= (budget or 3000)
    assert not any(each.fitness.valid for each in population)


def test_a_member_of_the_hall_defends_its_place_with_its_mean_over_all_cases(toolbox):
    hall = tools.HallOfFame(1)
    race_for_hall(slopes([0, 2.5]), toolbox, SESSION, hall)
    race_for_hall(slopes([1, 4]), toolbox, SESSION, hall)
    assert hall[0] == [2.5]
    assert hall[0].fitness.values == pytest.approx([np.mean((X / 2) ** 2)])


def test_a_refusal_leaves_the_hall_as_it_was(toolbox):
    hall = tools.HallOfFame(1)
    race_for_hall(slopes([1]), toolbox, SESSION, hall)
    with pytest.raises(roids.InvalidInputError, match="budget"):
        race_for_hall(slopes([2, 3]), toolbox, SESSION, hall, budget=2)
    with pytest.raises(roids.InvalidInputError, match="ParetoFront"):
        race_for_hall(slopes([2, 3]), toolbox, SESSION, tools.ParetoFront())
    assert list(hall) == [[1]]
