import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from roids.data.arrays import table_from
from roids.data.split import split
from roids.search.cross_validation import held_out
from roids.search.presets import resolve_settings
from roids.search.run import advance

GENERATOR = np.random.default_rng(0)
X = GENERATOR.uniform(1, 3, (40, 2))
Y = 4 + 3 * np.sin(2 * X[:, 0]) * X[:, 1] + GENERATOR.normal(0, 0.2, 40)


def prepared(y, folds, n_rows=40, **options):
    data = split(table_from(X[:n_rows], y[:n_rows])[0], 3)
    return data, resolve_settings(data, seed=3, folds=folds, gp={"generations": 3}, **options)


def test_each_fold_is_predicted_by_a_search_and_a_line_that_never_saw_it():
    data, settings = prepared(Y, 2)
    run = advance(data, settings, None)
    assert run.result.formula == advance(*prepared(Y, 0), None).result.formula
    found, part = held_out(run.checkpoint), data.fold(3, 1, 2)
    alone = advance(part, settings.model_copy(update={"folds": 0}), None).model
    assert found.formula[part.test].tolist() == alone.of_inputs(X[part.test]).tolist()
    line = LinearRegression().fit(X[part.fitted], Y[part.fitted])
    assert found.baseline[part.test] == pytest.approx(line.predict(X[part.test]))


@pytest.mark.parametrize("preset", ["robust", "paper"])
def test_where_the_slices_are_cut_changes_nothing_even_for_classes(preset):
    data, settings = prepared(np.where(Y > 4, "yes", "no"), 2, preset=preset)
    whole, cut = advance(data, settings, None), advance(data, settings, None, 0)
    while not cut.finished:
        assert held_out(cut.checkpoint) is None
        cut = advance(data, settings, cut.checkpoint, 0)
    assert cut.result.formula == whole.result.formula
    np.testing.assert_array_equal(held_out(cut.checkpoint), held_out(whole.checkpoint))


def test_five_rows_can_be_cross_validated_and_an_exact_law_needs_none():
    assert len(held_out(advance(*prepared(Y, 2, n_rows=5), None).checkpoint).rows) == 5
    assert held_out(advance(*prepared(2 * X[:, 0], "auto"), None).checkpoint) is None
