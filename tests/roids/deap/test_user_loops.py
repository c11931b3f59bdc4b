"""`roids.deap` as a DEAP user meets it. An individual is a line: [slope, intercept]."""

import inspect
import math
import multiprocessing
import random
import subprocess
import sys
from functools import partial, wraps

import numpy as np
import pytest
from deap import algorithms, base, tools

import roids
import roids.deap

X = np.linspace(-1, 1, 100)
OUTLIERS = [3, 40, 77]
Y = 2 * X + 1 + 50 * np.isin(np.arange(100), OUTLIERS)


class Line(list):
    def __init__(self, genes, fitness):
        super().__init__(genes)
        self.fitness = fitness()


class Error(base.Fitness):
    weights = (-1.0,)


def fitness_with(*weights):
    return type("Fitness", (base.Fitness,), {"weights": weights})


def lines(fitness=Error, count=40):
    random.seed(0)
    return [Line([random.uniform(-3, 3), random.uniform(-3, 3)], fitness) for _ in range(count)]


def residuals(line, cases):
    return line[0] * X[cases] + line[1] - Y[cases]


def squared(line, cases):
    return residuals(line, cases) ** 2


def toolbox_with(evaluate=squared, **others):
    toolbox = base.Toolbox()
    toolbox.register("mate", tools.cxBlend, alpha=0.5)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.1, indpb=0.5)
    toolbox.register("select", tools.selTournament, tournsize=3)
    for name, function in {"evaluate": evaluate, **others}.items():
        toolbox.register(name, function)
    return toolbox


def session_with(create=roids.Session, **settings):
    return create(n_cases=100, population_size=40, seed=7, **settings)


def evolved(toolbox, session, fitness=Error):
    return roids.deap.eaSimple(
        lines(fitness), toolbox, 0.7, 0.3, 25, verbose=False, session=session
    )[0]


def test_the_public_names_come_without_the_search_or_the_sdk():
    code = "import sys, roids.deap; print(roids.deap.__all__); print(*sys.modules)"
    names, modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert names == "['eaSimple', 'evaluate', 'race_for_hall']"
    assert not [
        name for name in modules.split() if name.startswith(("roids.search", "roids_client"))
    ]


def test_on_all_cases_ea_simple_does_what_deaps_own_does(capsys):
    def run(algorithm, evaluate):
        population, hall = lines(), tools.HallOfFame(3)
        stats = tools.Statistics(lambda line: line.fitness.values[0])
        stats.register("best", min)
        returned, log = algorithm(
            population, toolbox_with(evaluate), 0.7, 0.3, 8, stats, hall, True
        )
        assert returned is population
        printed = len(capsys.readouterr().out.splitlines())
        return population, list(hall), log.header, log.select("gen", "best"), printed

    def whole_errors(line, cases):  # Their mean does not depend on the order of the cases.
        return np.round(1000 * squared(line, cases))

    ours = partial(roids.deap.eaSimple, session=session_with(method="ids", rate=1))
    theirs = run(algorithms.eaSimple, lambda line: (whole_errors(line, list(range(100))).mean(),))
    assert run(ours, whole_errors) == theirs
    parameters = list(inspect.signature(algorithms.eaSimple).parameters)
    assert list(inspect.signature(roids.deap.eaSimple).parameters) == [*parameters, "session"]


def test_the_line_is_found_in_spite_of_outliers():
    best = tools.selBest(evolved(toolbox_with(), session_with()), 1)[0]
    assert best == pytest.approx([2, 1], abs=0.05)


def test_survivors_are_scored_again_and_only_the_parents_see_all_cases():
    population, session, on_all_cases = lines(), session_with(), []

    def counting(line, cases):
        if len(cases) == 100:
            on_all_cases.append(population.index(line))
        return squared(line, cases)

    toolbox, parents = toolbox_with(counting), []
    for generation in range(21):
        if generation % 10 == 0:
            parents += session.next_refresh.parents
        cases = roids.deap.evaluate(population, toolbox, session, generation, tools.HallOfFame(2))
        assert cases == session.cases(generation)
        for line in population:
            assert line.fitness.values == (squared(line, cases).mean(),)
    assert on_all_cases == parents
    assert len(parents) == 9


@pytest.mark.parametrize(
    ("evaluate", "settings", "fitness"),
    [
        (squared, {"index_base": 1}, Error),
        (squared, {"layout": "cases_by_individuals"}, Error),
        (residuals, {"transform": "squared"}, Error),
        (lambda *call: -squared(*call), {"direction": "maximize"}, fitness_with(1.0)),
    ],
)
def test_the_same_problem_in_another_form_evolves_alike(client, evaluate, settings, fitness):
    expected = evolved(toolbox_with(), session_with(outlier_rate=0.05))
    for create in (roids.Session, client.sessions.create):
        session = session_with(create, outlier_rate=0.05, **settings)
        assert evolved(toolbox_with(evaluate), session, fitness) == expected


def test_a_used_session_does_not_replay_another_populations_subsets():
    session = session_with(first_generation=1)
    evolved(toolbox_with(lambda line, cases: np.array(cases) % 7), session)
    assert evolved(toolbox_with(), session) == evolved(
        toolbox_with(), session_with(first_generation=1)
    )


def test_a_map_over_processes_evolves_alike():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        parallel = evolved(toolbox_with(map=pool.map), session_with())
    assert parallel == evolved(toolbox_with(), session_with())


def test_a_lucky_subset_does_not_keep_a_place_in_the_hall_of_fame():
    population, session, hall = lines(), session_with(), tools.HallOfFame(2)
    lucky = toolbox_with(lambda line, cases: [0.0] * len(cases))
    roids.deap.evaluate(population, lucky, session, 0, hall)
    cases = roids.deap.evaluate(population, toolbox_with(), session, 1, hall)
    assert list(hall) == sorted(population, key=lambda line: squared(line, cases).mean())[:2]


def test_validate_ranks_each_generations_best_and_leaves_the_population_alone():
    def distance(line):
        return (math.dist(line, [2, 1]),)

    population, session, hall = lines(), session_with(), tools.HallOfFame(1)
    toolbox, champions = toolbox_with(validate=distance), []
    for generation in range(12):
        population = algorithms.varAnd(population, toolbox, 0.7, 0.3)
        cases = roids.deap.evaluate(population, toolbox, session, generation, hall)
        champions += tools.selBest(population, 1)
        assert champions[-1].fitness.values == (squared(champions[-1], cases).mean(),)
    assert hall[0] == min(champions, key=distance)
    assert hall[0].fitness.values == distance(hall[0])


def test_a_weight_per_case_gives_lexicase_selection_its_errors():
    population = lines(fitness_with(*[-1.0] * 10))
    cases = roids.deap.evaluate(population, toolbox_with(), session_with(), 0)
    (winner,) = tools.selLexicase(population, 1)
    assert winner.fitness.values == tuple(squared(winner, cases))


def test_aggregate_makes_several_objectives_for_a_pareto_front():
    population, front = lines(fitness_with(-1.0, 1.0)), tools.ParetoFront()
    toolbox = toolbox_with(aggregate=lambda line, errors: (errors.max(), line[0]))
    cases = roids.deap.evaluate(population, toolbox, session_with(), 0, front)
    assert front[0].fitness.values == (
        min(squared(line, cases).max() for line in population),
        front[0][0],
    )
    assert front[-1] == max(population)


@pytest.mark.parametrize("failure", [None, math.nan, math.inf, -math.inf])
def test_an_individual_that_fails_on_a_case_ranks_last(failure):
    population = lines()

    def failing(line, cases):
        return [failure if line is population[0] else 1.0, *squared(line, cases[1:])]

    roids.deap.evaluate(population, toolbox_with(failing), session_with(), 0)
    assert population[0].fitness.values == (math.inf,)


@pytest.mark.parametrize(
    ("toolbox", "population", "named"),
    [
        (base.Toolbox(), lines, "not registered"),
        (toolbox_with(lambda line: (1.0,)), lines, r"evaluate\(individual, cases\)"),
        (toolbox_with(partial(squared, cases=[0])), lines, "can't be called"),
        (toolbox_with(lambda line, cases: (1.0,)), lines, r"shape \(1,\) for 100 cases"),
        (toolbox_with(lambda line, cases: map(float, cases)), lines, "returned a map"),
        (toolbox_with(aggregate=lambda line, errors: 1.0), lines, "aggregate must return a tuple"),
        (toolbox_with(), partial(lines, fitness_with(1.0)), 'direction="maximize"'),
        (toolbox_with(), partial(lines, fitness_with(-1.0, -1.0)), "2 weights"),
    ],
)
def test_a_wrong_set_up_is_refused_with_the_way_out(toolbox, population, named):
    with pytest.raises(roids.InvalidInputError, match=named):
        roids.deap.evaluate(population(), toolbox, session_with(), 0)


def test_a_type_error_inside_evaluate_is_not_mistaken_for_a_wrong_form():
    with pytest.raises(TypeError, match="has no len"):
        evolved(toolbox_with(lambda line, cases: len(1)), session_with())


@pytest.mark.parametrize(
    ("weights", "select"),
    [((-1.0,), partial(tools.selTournament, tournsize=3)), ((-1.0, -1.0), tools.selLexicase)],
)
def test_an_adaptive_session_is_told_and_finds_the_outliers(weights, select):
    session = roids.Session(
        n_cases=100, population_size=40, method="adaptive", transform="squared", seed=1
    )
    toolbox = toolbox_with(residuals)
    toolbox.register("select", select)
    population, _ = roids.deap.eaSimple(
        lines(fitness_with(*weights)), toolbox, 0.5, 0.3, 100, verbose=False, session=session
    )
    assert session.findings().wrong == OUTLIERS
    assert np.median(population, axis=0) == pytest.approx([2, 1], abs=0.1)


def test_epsilon_lexicase_selects_the_finite_member_beside_a_failed_one():
    population = lines(fitness_with(*[-1.0] * 10), 2)
    population[0][0] = math.nan
    session = roids.Session(n_cases=100, population_size=2, method="rds")
    roids.deap.evaluate(population, toolbox_with(), session, 0)
    assert tools.selAutomaticEpsilonLexicase(population, 5) == [population[1]] * 5


def test_a_decorated_evaluate_keeps_its_registered_arguments():
    toolbox = toolbox_with()
    toolbox.register("evaluate", lambda line, cases, y: abs(line[0] - y[cases]), y=Y)
    toolbox.decorate("evaluate", lambda inner: wraps(inner)(lambda *args, **kw: inner(*args, **kw)))
    population = lines()
    cases = roids.deap.evaluate(
        population, toolbox, roids.Session(n_cases=100, population_size=40), 0
    )
    assert population[0].fitness.values == pytest.approx([abs(population[0][0] - Y[cases]).mean()])


def test_copies_keep_every_fitness_value_where_the_session_chooses_their_number():
    session = roids.Session(n_cases=100, population_size=40, method="adaptive", seed=1)
    population, toolbox, hall = lines(fitness_with(-1.0, -1.0)), toolbox_with(), tools.HallOfFame(1)
    cases = roids.deap.evaluate(population, toolbox, session, 0, hall)
    member = min(population, key=lambda each: each.fitness.values)
    assert len(member.fitness.values) == len(cases) > 2
    for each in toolbox.clone(member), hall[0], toolbox.clone(hall[0]):
        assert each.fitness.values == member.fitness.values


@pytest.mark.parametrize("method", ["ids", "adaptive"])
@pytest.mark.parametrize("population_size", [None, 40])
def test_a_population_may_shrink_and_grow(method, population_size):
    session = roids.Session(n_cases=100, population_size=population_size, method=method, seed=1)
    for generation in range(22):
        population = lines(count=[3, 40, 70][generation % 3])
        roids.deap.evaluate(population, toolbox_with(), session, generation)
        assert all(each.fitness.valid for each in population)
    assert (session.findings().measured > 0) == (method == "ids")


def test_members_and_the_hall_of_fame_get_the_sessions_fitness():
    session, twin = (roids.Session(n_cases=100, seed=1) for _ in range(2))
    population, hall = lines(), tools.HallOfFame(1)
    for generation in range(3):
        cases = roids.deap.evaluate(population, toolbox_with(), session, generation, hall)
        fitness = twin.tell(generation, [squared(line, cases) for line in population])
        assert [line.fitness.values[0] for line in population] == fitness.tolist()
        assert hall[0].fitness.values[0] == pytest.approx(fitness.min())
