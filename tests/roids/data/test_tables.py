import numpy as np
import pytest
from sklearn import datasets

from roids import InvalidInputError
from roids.data.problems.catalog import problem_table
from roids.data.split import frozen_generator, split
from roids.data.table import Table


def table_of(n_rows, **more):
    return Table.from_arrays(np.ones((n_rows, 2)), np.arange(n_rows), **more)


@pytest.mark.parametrize(
    ("n_rows", "n_train", "n_test"),
    [(1503, 1277, 226), (1030, 875, 155), (768, 652, 116), (308, 261, 47), (10, 8, 2)],
)
def test_split_sizes_are_the_papers(n_rows, n_train, n_test):
    data = split(table_of(n_rows), 0)
    assert (len(data.train) + len(data.validation), len(data.test)) == (n_train, n_test)
    assert len(data.validation) == max(1, n_train * 15 // 100)
    assert sorted([*data.train, *data.validation, *data.test]) == list(range(n_rows))


def test_the_seed_fixes_the_split():
    first, again, other = (split(table_of(100), seed).test.tolist() for seed in (7, "7", 8))
    assert first == again != other


def test_a_tables_own_test_set_is_used_whole_and_survives_storage():
    table = table_of(20, X_test=[[1, 2]], y_test=[3], feature_names=["a b", "a_b"])
    data = split(Table.from_bytes(table.to_bytes()), 0)
    assert data.table.X[data.test].tolist() == [[1, 2]]
    assert (len(data.train), data.table.feature_names) == (17, ("a b", "a_b"))


def test_test_fraction_may_be_zero():
    assert len(split(table_of(20), 0, 0).test) == 0


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: table_of(2), "at least 5"),
        (lambda: Table.from_arrays([[1, 2], [3]], [1, 2]), "X row 1 has 1 values"),
        (lambda: Table.from_arrays([[1], [None]], [1, 2]), "X row 1, column 0 is missing"),
        (lambda: Table.from_arrays([["a"]], [1]), "other than numbers"),
        (lambda: Table.from_arrays([[1], [2]], [1]), "2 rows, but y has 1"),
        (lambda: Table.from_arrays([[1], [2]], [1, 1e200]), "y row 1 is beyond"),
        (lambda: Table.from_arrays([], []), "X is empty"),
        (lambda: table_of(10, feature_names=["a", "a"]), '"a" 2 times'),
        (lambda: table_of(10, feature_names=["a"]), "1 names"),
        (lambda: table_of(10, X_test=[[1, 2]]), "go together"),
        (lambda: table_of(10, X_test=[[1]], y_test=[1]), "X_test has 1 values a row"),
        (lambda: split(table_of(10), 0, 0.9), "holds out 9 of 10"),
        (lambda: problem_table("friedman4", 0), "Choose one of"),
    ],
)
def test_bad_data_is_refused_with_its_cause(make, cause):
    with pytest.raises(InvalidInputError, match=cause):
        make()


@pytest.mark.parametrize(
    ("name", "options"), [("friedman1", {"n_features": 5}), ("friedman2", {}), ("friedman3", {})]
)
def test_the_friedman_problems_are_scikit_learns(name, options):
    make = getattr(datasets, f"make_{name}")
    X, y = make(200, random_state=frozen_generator("inputs", 4), **options)
    table = problem_table(name, 4)
    np.testing.assert_allclose(table.X, X)
    np.testing.assert_allclose(table.y, y)


def test_uneven_nguyen6_has_a_tenth_of_its_training_points_under_zero():
    table = problem_table("nguyen6-uneven", 0)
    assert (table.X[:100] < 0).sum() == 10
    np.testing.assert_array_equal(table.X[100:, 0], np.linspace(-1, 1, 100))


def test_five_training_targets_get_noise_of_four_standard_deviations():
    noise = []
    for seed in range(200):
        clean = problem_table("friedman2", seed).y
        change = problem_table("friedman2-outliers", seed).y - clean
        assert (np.count_nonzero(change[:100]), np.count_nonzero(change[100:])) == (5, 0)
        noise.extend(change[change != 0] / clean[:100].std())
    assert np.std(noise) == pytest.approx(4, rel=0.08)
