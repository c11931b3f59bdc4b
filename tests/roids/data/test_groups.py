from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from roids.data.arrays import table_from
from roids.data.split import split
from roids.data.table import Table
from roids.errors import InvalidInputError


def replicated(n_conditions=25, times=8, seed=0):
    random = np.random.default_rng(seed)
    X = random.permutation(np.repeat(random.uniform(1, 9, (n_conditions, 2)), times, axis=0))
    return Table.from_arrays(X, random.normal(size=len(X)))


def all_splits(table, seed):
    data = split(table, seed)
    return [data, *(data.fold(seed, number, 5) for number in range(5))]


def sides(data, keys):
    return [{keys[row] for row in rows} for rows in (data.train, data.validation, data.test)]


@pytest.mark.parametrize("seed", range(5))
def test_rows_with_equal_inputs_stay_on_one_side_of_every_split(seed):
    table = replicated(seed=seed)
    splits = all_splits(table, seed)
    for data in splits:
        parts = sides(data, list(map(tuple, table.X)))
        assert all(parts)
        assert sum(map(len, parts)) == 25
    assert sorted(np.concatenate([data.test for data in splits[1:]])) == list(range(200))


def test_gaps_and_labels_count_as_equal_and_an_identifier_does_not_part_them():
    frame = pd.DataFrame(
        {
            "id": [f"sample {n}" for n in range(120)],
            "dose": np.repeat([np.nan, *range(1, 20)], 6),
            "line": np.tile(["a", "a", "a", "b", "b", "b"], 20),
        }
    )
    table, _ = table_from(frame, np.arange(120.0))
    assert split(table, 0).groups.tolist() == np.repeat(range(40), 3).tolist()


@pytest.mark.parametrize("times", [np.arange(10.0), None], ids=["shared", "own"])
def test_a_subject_stays_together_whether_or_not_the_subjects_share_their_inputs(times):
    subjects = np.repeat(list("abcdefghijkl"), 10)
    x = np.arange(120.0) if times is None else np.tile(times, 12)
    table, _ = table_from(x[:, None], x, groups=subjects)
    for data in all_splits(Table.from_bytes(table.to_bytes()), 1):
        parts = sides(data, subjects)
        assert all(parts)
        assert sum(map(len, parts)) == 12


def test_groups_that_share_a_replicate_stay_together_and_a_row_without_a_group_is_alone():
    x = np.array([1.0, 2, 2, 3, 4, 5, 6, 7, 8, 9])
    table, _ = table_from(x[:, None], x, groups=[1, 1, 2, 2, None, None, np.nan, 3, 3, 4])
    assert split(table, 0).groups.tolist() == [0, 0, 0, 0, 1, 2, 3, 4, 4, 5]


def test_a_condition_with_most_of_the_rows_is_never_the_test_set():
    x = np.concatenate([np.zeros(140), np.arange(1.0, 61)])
    table = Table.from_arrays(x[:, None], x)
    assert {len(split(table, seed).test) for seed in range(30)} == {30}


def test_where_labels_are_the_only_input_each_label_is_fitted_and_tested():
    table, _ = table_from(np.repeat([["a"], ["b"], ["c"]], 40, axis=0), np.arange(120.0))
    data = split(table, 0)
    assert set(table.X[data.test, 0]) == set(table.X[data.train, 0]) == {0, 1, 2}


@pytest.mark.parametrize(
    ("groups", "cause"), [(["a"] * 8, "one group"), (["a", "b"], "each of 8 rows")]
)
def test_groups_that_cannot_be_used_are_refused(groups, cause):
    x = np.arange(8.0)
    with pytest.raises(InvalidInputError, match=cause):
        split(table_from(x[:, None], x, groups=groups)[0], 0)


def test_the_search_sees_a_condition_once_and_least_squares_is_unchanged():
    table = replicated()
    table = replace(table, X=table.X[:170], y=table.y[:170])  # So that the counts differ.
    data = split(table, 0)
    seen, rows = data.averaged, data.averaged.fitted
    assert len(rows) == len(np.unique(table.X[data.fitted], axis=0))
    roots = np.sqrt(seen.table.weights[rows])
    line = np.polyfit(seen.table.X[rows, 0], seen.table.y[rows], 1, w=roots)
    assert line == pytest.approx(np.polyfit(table.X[data.fitted, 0], table.y[data.fitted], 1))


def test_a_mistyped_replicate_does_not_spoil_the_mean_of_the_others():
    x = np.repeat(np.arange(1.0, 13), 3)
    y = x + np.tile([-0.1, 0, 0.1], 12)
    y[13] = 500
    seen = split(Table.from_arrays(x[:, None], y), 0, test_fraction=0).averaged
    assert sorted(seen.table.y[seen.fitted]) == pytest.approx([*range(1, 13), 500])
