import json
from pathlib import Path

import pytest

X0, X1, X2 = (["variable", column] for column in range(3))


def save(nodes, features=("mass", "speed", "unused")):
    Path("model.json").write_text(json.dumps({"format": 1, "features": features, "nodes": nodes}))


def predict(roids, text, *options):
    Path("new.csv").write_text(text)
    return roids("predict", "model.json", "new.csv", *options)


def test_columns_are_matched_by_name_and_rows_keep_their_numbers(roids):
    save([["divide", 0], X0, X1])
    done = predict(roids, "note;SPEED; Mass\na;2;5\n\nb;4;1,5\nc;;1\nd;0;1\n")
    assert done.out == "row,prediction\n2,2.5\n4,0.375\n5,\n6,\n"
    assert "no prediction for row 5" in done.err
    assert "no finite value in row 6" in done.err


def test_json_goes_to_the_file_with_null_for_a_gap(roids):
    save([["square", 0], X1])
    done = predict(roids, "mass,speed\n,3\n1,\n", "--json", "--out", "y.json")
    assert done.out == ""
    assert json.loads(Path("y.json").read_text()) == {"rows": [2, 3], "y": [9, None]}


def test_a_constant_model_needs_no_column(roids):
    save([["constant", 1.5]])
    assert predict(roids, "a,b\n1,2\n").out == "row,prediction\n2,1.5\n"


def test_without_a_header_a_missing_column_is_refused_since_it_shifts_the_others(roids):
    save([X0], ["column_2", "column_3"])
    done = predict(roids, "1,2\n3,4\n")
    assert (done.status, 'no column "column_3"' in done.err) == (2, True)


@pytest.mark.parametrize(
    ("nodes", "cause"), [([X2], 'no column "unused"'), ([["add", 0]], "not a whole ROIDS model")]
)
def test_a_mistake_is_named(roids, nodes, cause):
    save(nodes)
    done = predict(roids, "mass,speed\n1,2\n")
    assert (done.status, done.out, cause in done.err) == (2, "", True)


def test_an_interval_adds_its_ends(roids):
    save([X0])
    assert "an earlier release saved it" in predict(roids, "mass\n5\n", "--interval").err
    noise = {"sigma": 2, "knee": None, "degrees": 1, "places": [], "root": []}
    stored = json.loads(Path("model.json").read_text()) | {"uncertainty": noise}
    Path("model.json").write_text(json.dumps(stored))
    text = "mass,speed\n5,1\n,1\n"
    header, first, gap = predict(roids, text, "--interval", "0.5").out.splitlines()
    assert (header, gap) == ("row,prediction,lower,upper", "3,,,")
    assert json.loads(f"[{first}]") == pytest.approx([2, 5, 3, 7])  # Cauchy's quartiles are ±1.
    found = json.loads(predict(roids, text, "--interval", "--json").out)
    assert found["upper"] == [pytest.approx(5 + 2 * 12.7062), None]
