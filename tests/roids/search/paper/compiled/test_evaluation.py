import math
import operator
import random
from functools import partial

import numpy as np
import pytest
from deap import gp

from roids.data.table import Table
from roids.expression import operators
from roids.expression.model import Model
from roids.expression.trees import forest_of, tree_of
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.engines import open_population
from roids.search.paper.population import SavedPopulation
from tests.roids.search.runs import evaluate_formula, prepare

PLAIN = {
    "add": (operator.add, 2),
    "subtract": (operator.sub, 2),
    "multiply": (operator.mul, 2),
    "aq": (lambda a, b: a / math.sqrt(1 + b * b), 2),
    "sin": (math.sin, 1),
    "cos": (math.cos, 1),
    "negative": (operator.neg, 1),
    "tanh": (math.tanh, 1),
    "abs": (abs, 1),
    "sqrt": (lambda a: math.sqrt(abs(a)), 1),
    "square": (lambda a: a * a, 1),
}
X0 = (operators.VARIABLE, 0)


def population_of(members, X, y=None, threads=1):
    table = Table(X, np.zeros(len(X)) if y is None else y, tuple("abc"[: X.shape[1]]))
    saved = SavedPopulation(forest_of(members), np.zeros(1, np.uint64))
    settings = prepare()[1]
    return open_population(table, settings, saved, WorkerPool(threads))


@pytest.fixture(scope="module")
def random_trees():
    """Pairs of our tree and DEAP's compiled function, with duplicates and shared subtrees."""
    primitives = gp.PrimitiveSet("test", 3)
    for name, (function, arity) in PLAIN.items():
        primitives.addPrimitive(function, arity, name=name)
    primitives.addEphemeralConstant("number", partial(random.choice, [-1.0, 0.0, 1.0, 0.3, -2.5]))
    random.seed(0)
    made = [gp.PrimitiveTree(gp.genHalfAndHalf(primitives, 0, 6)) for _ in range(200)]
    made += [gp.PrimitiveTree(tree[tree.searchSubtree(len(tree) // 4)]) for tree in made[:60]]
    made += made[::9]

    def node(item):
        if item.arity:
            return operators.NAMES.index(item.name), 0
        if isinstance(item.value, str):
            return operators.VARIABLE, int(item.value[-1])
        return operators.CONSTANT, item.value

    return [(tree_of([node(item) for item in t]), gp.compile(t, primitives)) for t in made]


@pytest.mark.parametrize("n_rows", [1, 8, 13, 129, 1100])
def test_the_evaluator_equals_deaps_compile_on_random_trees(random_trees, n_rows):
    rng = np.random.default_rng(n_rows)
    X, y = rng.uniform(-2, 2, (n_rows + 5, 3)), rng.normal(size=n_rows + 5)
    rows = rng.permutation(len(X))[:n_rows]
    expected = np.array([[(f(*X[r].tolist()) - y[r]) ** 2 for r in rows] for _, f in random_trees])

    population = population_of([tree for tree, _ in random_trees], X, y)
    everyone = np.arange(len(random_trees))
    np.testing.assert_allclose(population.residuals(everyone, rows) ** 2, expected, 1e-9, 1e-12)
    np.testing.assert_allclose(
        population.mean_squared_errors(everyone, rows), expected.mean(axis=1), 1e-9
    )


def test_predict_and_the_formula_equal_deaps_compile_on_random_trees(random_trees):
    X = np.random.default_rng(0).uniform(-2, 2, (20, 3))
    for tree, function in random_trees:
        model = Model.from_json(Model(tree, ("a", "b", "c")).to_json())
        np.testing.assert_allclose(model.predict(X), [function(*row) for row in X], 1e-9, 1e-12)
        np.testing.assert_array_equal(evaluate_formula(model.formula, X), model.predict(X))


def test_trees_come_out_of_the_graph_as_they_went_in(random_trees):
    members = [tree for tree, _ in random_trees]
    forest = population_of(members, np.zeros((1, 3))).forest(np.arange(len(members)))
    for actual, expected in zip(forest, forest_of(members), strict=True):
        np.testing.assert_array_equal(actual, expected)


def test_a_score_depends_neither_on_threads_nor_on_the_other_members(random_trees):
    X = np.random.default_rng(0).uniform(-2, 2, (9000, 3))
    members, rows = [tree for tree, _ in random_trees], np.arange(len(X))
    everyone = np.arange(len(members))
    expected = population_of(members, X).mean_squared_errors(everyone, rows)
    threaded = population_of(members, X, threads=3)
    np.testing.assert_array_equal(threaded.mean_squared_errors(everyone, rows), expected)
    np.testing.assert_array_equal(threaded.mean_squared_errors(everyone[::7], rows), expected[::7])


@pytest.mark.parametrize(
    ("op", "function"),
    [(operators.NAMES.index("sin"), np.sin), (operators.NAMES.index("cos"), np.cos)],
)
def test_sine_and_cosine_equal_numpys_from_tiny_to_huge_arguments(op, function):
    rng = np.random.default_rng(0)
    magnitudes = np.concatenate(
        [
            rng.uniform(0, 10, 20_000),
            10 ** rng.uniform(-320, 308, 20_000),
            2 ** rng.uniform(10, 110, 20_000),
            np.pi / 2 * np.concatenate([np.arange(2000), rng.integers(0, 2**44, 2000)]),
            [5e-324, 2.0**45, np.finfo(float).max, np.inf, np.nan],
        ]
    )
    x = rng.permutation(np.concatenate([magnitudes, -magnitudes]))
    with np.errstate(invalid="ignore"):
        expected = function(x)
    # The evaluator gives only squared misses, so let NumPy's value be the target.
    population = population_of([tree_of([(op, 0), X0])], x[:, None], np.nan_to_num(expected))
    misses = np.abs(population.residuals(np.arange(1), np.arange(len(x)))[0])
    np.testing.assert_array_equal(np.isnan(misses), ~np.isfinite(x))
    assert np.nanmax(misses / np.spacing(np.abs(expected))) <= 4


@pytest.mark.parametrize(
    "op",
    [
        operators.NAMES.index("exp"),
        operators.NAMES.index("log"),
        operators.NAMES.index("sqrt"),
        operators.NAMES.index("tanh"),
        operators.ABS,
    ],
)
def test_the_other_functions_equal_numpys_on_all_floats(op):
    rng = np.random.default_rng(0)
    edges = [
        0,
        1,
        5e-324,
        2.3e-308,
        709.78,
        709.79,
        745.1,
        746,
        np.finfo(float).max,
        np.inf,
        np.nan,
    ]
    near_one = 1 + rng.normal(0, 1e-3, 5000)
    x = np.concatenate(
        [rng.uniform(0, 30, 9000), 10 ** rng.uniform(-320, 308, 9000), near_one, edges]
    )
    x = np.concatenate([x, -x])
    with np.errstate(all="ignore"):
        expected = operators.OPERATORS[op].numpy(x)
    # Scaled by a power of two, so that a miss can be squared.
    scales = np.ldexp(1.0, -np.clip(np.frexp(np.nan_to_num(expected))[1], -1000, 1000))
    tree = tree_of([(operators.MULTIPLY, 0), (op, 0), X0, (operators.VARIABLE, 1)])
    target = np.where(np.isfinite(expected), expected * scales, 0)
    population = population_of([tree], np.column_stack([x, scales]), target)
    misses = np.abs(population.residuals(np.arange(1), np.arange(len(x)))[0])
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(misses[~finite], np.abs(expected[~finite]))
    assert np.max(misses[finite] / scales[finite] / np.spacing(np.abs(expected[finite]) / 2)) <= 8


def test_a_tree_that_overflows_or_gives_nan_on_one_row_scores_infinity():
    square = [(operators.MULTIPLY, 0), X0, X0]
    members = [
        tree_of(square),
        tree_of([(operators.SUBTRACT, 0), *square, *square]),
        tree_of([(operators.NAMES.index("sin"), 0), X0]),
    ]
    X = np.array([[0.0]] * 10 + [[1e200]])
    scores = population_of(members, X).mean_squared_errors(np.arange(3), np.arange(11))
    assert scores.tolist() == [np.inf, np.inf, pytest.approx(math.sin(1e200) ** 2 / 11)]
