import enum

import numpy as np
import pandas as pd
import pytest

from roids import InvalidInputError, Model
from roids.expression.operators import SUBTRACT, VARIABLE
from roids.expression.prediction import predict_file
from roids.expression.trees import tree_of
from tests.roids.data.files.samples import codes
from tests.support.mixed import animals, model_of_every_input

FRAME, MASS = animals()
MIXED = model_of_every_input(FRAME, MASS)


def difference(*names):
    return Model(tree_of([(SUBTRACT, 0), (VARIABLE, 0), (VARIABLE, len(names) - 1)]), names)


def test_columns_are_matched_by_name_and_the_others_ignored():
    read = predict_file(difference("speed", "idle", "load"), b"note,LOAD,speed\nfine,2,7\n")
    assert (read.y.tolist(), read.numbers.tolist(), read.warnings) == ([5], [2], [])


def test_a_row_with_a_gap_keeps_its_place():
    read = predict_file(difference("a", "b"), b"a,b,y\n1,2,\n\n3,,9\nNA,NA,NA\n8,6,\n")
    np.testing.assert_array_equal(read.y, [-1, np.nan, np.nan, 2])
    assert read.numbers.tolist() == [2, 4, 5, 6]
    assert codes(read) == ["missing_values"]


def test_a_file_may_have_one_column():
    model = Model(tree_of([(VARIABLE, 0)]), ("air speed",))
    assert predict_file(model, b"air speed\n1.5\n2\n").y.tolist() == [1.5, 2]


@pytest.mark.parametrize(
    ("names", "code"),
    [(["c"], "unknown_column"), (["a", "A"], "unknown_column"), (["b"], "not_a_number")],
)
def test_a_needed_column_must_be_there_and_hold_numbers(names, code):
    with pytest.raises(InvalidInputError) as caught:
        predict_file(difference(*names), b"a,b\n1,x\n2,y\n")
    assert caught.value.code == code


@pytest.mark.parametrize("base", [enum.Enum, enum.StrEnum, None])
def test_a_data_frame_is_matched_by_name(base):
    labels = list(base("Label", {"B": "b", "A": "a"})) if base else ["b", "a"]
    assert difference("a", "b").predict(pd.DataFrame([[1, 5]], columns=labels)).tolist() == [4]


def test_other_names_go_by_position_only_for_a_model_without_names():
    assert difference("x0", "x1").predict(pd.DataFrame({"p": [1], "q": [5]})).tolist() == [-4]
    for names in ["p", "q"], ["b", "q"]:
        with pytest.raises(InvalidInputError, match='no column "a"'):
            difference("a", "b").predict(pd.DataFrame([[1, 5]], columns=names))


def test_times_are_not_taken_for_numbers_of_an_unknown_unit():
    with pytest.raises(InvalidInputError, match='"a" holds times'):
        predict_file(difference("a", "b"), b"a,b\n0:02:30,1\n")


@pytest.mark.parametrize("name", FRAME.columns)
def test_a_column_that_the_formula_uses_must_be_there(name):
    with pytest.raises(InvalidInputError, match=f'no column "{name}"'):
        MIXED.predict(FRAME.drop(columns=name))


@pytest.mark.parametrize("name", FRAME.columns.drop("age"))
def test_a_gap_in_a_column_that_had_none_gets_no_prediction(name):
    rows = FRAME[:4].astype({name: object})
    rows.loc[1, name] = np.nan if name == "length" else None
    with pytest.raises(InvalidInputError, match=f'gap in row 1, with no value for "{name}"'):
        MIXED.predict(rows)
    expected = MIXED.predict(FRAME[:4]) * [1, np.nan, 1, 1]
    read = predict_file(MIXED, rows.to_csv(index=False).encode())
    assert codes(read) == ["missing_values"]
    exec(MIXED.export("python"), exported := {})
    for found in read.y, exported["predict"](rows), by_formula(MIXED, rows):
        np.testing.assert_allclose(found.astype(float), expected)


def by_formula(model, rows):
    columns = {f"x{at}": rows[name].to_numpy() for at, name in enumerate(rows)}
    return eval(model.formula, vars(np) | columns)


def model_of_labels(labels):
    return model_of_every_input(pd.DataFrame({"lot": pd.Categorical(labels * 9)}), np.arange(27.0))


@pytest.mark.parametrize(
    ("labels", "respelled"),
    [
        (["01", "02", "10"], [1, 2, 10]),
        (["01", "02", "10"], ["1", "2.0", " 10"]),
        (["0.50", "1e3", "12345678901234"], [0.5, 1000.0, 12345678901234.0]),
        (["Dry sand", "clay", "LOAM"], ["dry  sand", " Clay ", "loam"]),
    ],
)
def test_a_label_in_another_spelling_is_that_label(labels, respelled, recwarn):
    model, rows = model_of_labels(labels), pd.DataFrame({"lot": respelled})
    expected = model.predict([[label] for label in labels])
    assert len(set(expected)) == 3
    exec(model.export("python"), exported := {})
    read = predict_file(model, rows.assign(n=1).to_csv(index=False).encode())
    for found in model.predict(rows), read.y, exported["predict"](rows), by_formula(model, rows):
        assert found == pytest.approx(expected)
    assert not recwarn


def test_a_number_that_could_be_either_of_two_labels_is_refused():
    model, rows = model_of_labels(["01", "001", "2"]), pd.DataFrame({"lot": [1]})
    with pytest.raises(InvalidInputError, match='Several labels of column "lot" read as "1"'):
        model.predict(rows)
    assert np.isnan(by_formula(model, rows)).all()


@pytest.mark.parametrize("n_rows", [1, 2, 30])
def test_a_file_gives_what_its_data_frame_does(n_rows):
    rows = FRAME[:n_rows]
    read = predict_file(MIXED, rows.iloc[:, ::-1].to_csv(index=False).encode())
    assert read.y.tolist() == MIXED.predict(rows).tolist() == MIXED.predict(rows.values).tolist()


def test_an_unseen_label_is_predicted_as_the_average():
    male, female = (MIXED.predict(FRAME.assign(sex=label)) for label in ("MALE", " female "))
    with pytest.warns(UserWarning, match='"sex".* counts as the average'):
        found = MIXED.predict(FRAME.assign(sex="x"))
    assert found == pytest.approx(female + (FRAME.sex == "male").mean() * (male - female))


def test_rows_outside_the_fitted_range_are_named():
    with pytest.warns(UserWarning, match=r'"length" is outside the range .* in row 1\.'):
        MIXED.predict(FRAME[:3].assign(length=[20, 70, 30]))
