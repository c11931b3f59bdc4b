import numpy as np
import pytest

import roids
from roids_client import ConflictError, InvalidRequestError, NotFoundError
from tests.support.bodies import assert_refused
from tests.support.tables import BRAKING

ROWS = [f"{row};{row % 7};{2 * row + (900 if row == 12 else 0)},5;9" for row in range(40)]
CONTENT = "\r\n".join(["Trial of March", "", "Dose;Ward;Effect;Spare", *ROWS]).encode()
FIRST_ROW = 4


@pytest.fixture
def dataset(client, tmp_path):
    (tmp_path / "trial.csv").write_bytes(CONTENT)
    return client.datasets.create(tmp_path / "trial.csv", target="effect", drop=["Spare"])


def test_an_upload_says_what_was_read(client, dataset):
    assert (dataset.name, dataset.n_rows, dataset.target) == ("trial.csv", 40, "Effect")
    assert (dataset.features, dataset.target_mean) == (["Dose", "Ward"], 39.5 + 900 / 40)
    assert client.datasets.get(dataset.id) == client.datasets.list()[0] == dataset


def test_an_upload_names_its_column_of_groups(client, tmp_path):
    (tmp_path / "trial.csv").write_bytes(CONTENT)
    dataset = client.datasets.create(tmp_path / "trial.csv", drop="Spare", group="ward")
    assert (dataset.group, dataset.features) == ("Ward", ["Dose"])


def test_a_run_on_a_file_reports_the_files_own_rows(client, dataset):
    run = client.runs.create(dataset_id=dataset.id, seed=1).wait()
    assert [(each.row, each.file_row) for each in run.result.outliers] == [(12, 12 + FIRST_ROW)]
    counts = run.case_counts()
    assert counts.file_rows == [row + FIRST_ROW for row in counts.rows]
    assert run.export("text", digits=3) == "0.5 + 2*Dose"


def test_any_model_on_the_front_predicts_and_exports(client):
    run = client.runs.create(problem="friedman1", seed=1, gp={"generations": 20}).wait()
    X, front = np.random.default_rng(0).random((4, 5)), run.front()
    assert [each.formula for each in front if each.is_chosen] == [run.result.formula]
    for each in front:
        model = roids.Model.from_json(run.export("json", size=each.size))
        assert model.formula == each.formula
        np.testing.assert_array_equal(run.predict(X, size=each.size), model.predict(X))
    with pytest.raises(InvalidRequestError, match="front has the sizes"):
        run.predict(X, size=999)


def test_a_data_set_stays_while_a_run_needs_it_and_the_run_outlives_it(client, dataset):
    run = client.runs.create(dataset_id=dataset.id, gp={"generations": 10**6}).pause()
    with pytest.raises(ConflictError, match=run.id):
        client.datasets.delete(dataset.id)
    assert client.datasets.get(dataset.id) == dataset
    run.cancel()
    client.datasets.delete(dataset.id)
    assert len(run.case_counts().file_rows) == 29
    with pytest.raises(NotFoundError):
        client.runs.create(dataset_id=dataset.id)


def test_a_repeated_upload_acts_once(http):
    def upload(content):
        files = {"file": ("a.csv", content)}
        return http.post("/datasets", files=files, headers={"Idempotency-Key": "upload"})

    assert upload(CONTENT).json() == upload(CONTENT).json()
    assert_refused(upload(CONTENT + b"\r\n1;2;3;4"), 409, "idempotency_key_reused")


@pytest.mark.parametrize(
    ("request_parts", "named"),
    [
        ({"json": {}}, "multipart/form-data"),
        ({"files": {"table": ("a.csv", CONTENT)}}, "file is missing"),
        ({"files": {"file": ("a.csv", CONTENT)}, "data": {"traget": "y"}}, "traget"),
        ({"files": {"file": ("a.csv", CONTENT)}, "data": {"target": "cost"}}, "cost"),
        ({"files": {"file": ("a.csv", CONTENT), "target": ("b", b"y")}}, "target"),
        ({"files": {"file": ("a.csv", b"")}}, "empty"),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, "well-formed"),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, "form"),
    ],
)
def test_a_bad_upload_is_refused_and_stores_nothing(http, request_parts, named):
    before = http.get("/datasets").json()
    response = http.post("/datasets", **request_parts)
    assert (response.status_code, named in response.json()["detail"]) == (422, True), response.text
    assert http.get("/datasets").json() == before


def test_a_run_is_renamed_and_keeps_its_target_when_the_data_set_is_gone(client):
    dataset = client.datasets.create(BRAKING)
    run = client.runs.create(dataset_id=dataset.id, name="first", gp={"generations": 1}).wait()
    assert run.rename("second try").name == "second try"
    client.datasets.delete(dataset.id)
    assert [(r.id, r.target) for r in client.runs.list(name="second try")] == [(run.id, "distance")]
