"""Categories, dates, gaps, weights and classes, over HTTP and through the SDK."""

import csv

import httpx
import numpy as np
import pytest

from roids import Model
from roids_client import InvalidRequestError
from tests.support.mixed import animals
from tests.support.server import PATIENCE_SECONDS

pytestmark = pytest.mark.filterwarnings("ignore:Column")

FRAME, MASS = animals(240)
QUICK = {"seed": 1, "gp": {"generations": 10}}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("mixed") / "animals.csv"
    mistyped = MASS + 5000 * (FRAME.index == 11)
    FRAME.assign(trust=1 + FRAME.index % 2, mass=mistyped).to_csv(path, index=False)
    return path


def test_an_upload_keeps_text_dates_and_gaps(client, file):
    for options in {}, {"mixed": True}:
        plain = client.datasets.create(file, drop=["trust"], **options)
        assert (plain.features, plain.n_rows) == (list(FRAME), 240)
    mixed = client.datasets.create(file, weights="TRUST", kinds={"gears": "category"})
    kinds = ["number", "category", "boolean", "date", "category", "number", "category"]
    assert [column.kind for column in mixed.columns] == kinds
    assert (mixed.n_rows, mixed.weights, mixed.columns[1].labels) == (
        240,
        "trust",
        ["female", "male"],
    )
    preview = client.datasets.preview(file).columns
    assert [column.kind for column in preview[:6]] == kinds[:6]
    assert [column.name for column in preview if column.is_default_target] == ["mass"]


def test_a_mixed_data_set_predicts_by_name_and_lists_its_suspects_with_their_cells(client, file):
    dataset = client.datasets.create(file, weights="trust")
    run = client.runs.create(dataset_id=dataset.id, **QUICK).wait(PATIENCE_SECONDS)
    y = run.predict(FRAME.iloc[:, ::-1])
    assert np.median(np.abs(y - MASS)) < 3
    assert run.predict_file(file).y == y.tolist()
    assert Model.from_json(run.export("json")).predict(FRAME).tolist() == y.tolist()
    columns = {f"x{at}": FRAME[name].to_numpy() for at, name in enumerate(FRAME)}
    assert eval(run.result.formula, vars(np) | columns) == pytest.approx(y)
    with pytest.raises(InvalidRequestError, match='no column "sex"'):
        run.predict(FRAME.drop(columns="sex"))
    worst = next(csv.DictReader(run.suspects().splitlines()))
    assert (worst["row"], worst["site"]) == ("13", "'" + FRAME.site[11])
    assert worst["caught"] == str(FRAME.caught[11].date())


def test_a_data_frame_keeps_its_names_and_kinds_and_its_test_set_is_matched_by_name(client):
    frame = FRAME.assign(ring=[f"R-{row}x" for row in FRAME.index])
    test = {"X_test": frame[200:].iloc[:, ::-1], "y_test": MASS[200:]}
    run = client.runs.create(X=frame[:200], y=MASS[:200], **test, **QUICK).wait(PATIENCE_SECONDS)
    assert list(run.result.variables.values()) == list(frame)
    assert "text_column" in [warning.code for warning in run.result.warnings]
    assert run.assessment().errors[-1].model.r2 > 0.99


def test_two_classes_get_probabilities_and_cross_validation_beside_logistic_regression(client):
    y = np.where(MASS + np.random.default_rng(0).logistic(0, 15, 240) > 200, "yes", "no")
    run = client.runs.create(X=FRAME, y=y, folds=2, **QUICK).wait(PATIENCE_SECONDS)
    assessment = run.assessment()
    assert (assessment.classes, assessment.left_side) == (["no", "yes"], "log-odds(y = yes)")
    folds = assessment.errors[-1]
    assert (folds.part, folds.n_rows) == ("cross-validation", 240)
    assert min(folds.model.auc, folds.linear.auc) > 0.85
    assert ((run.predict(FRAME) > 0.5) == (y == "yes")).mean() > 0.8


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"y": ["a", "b", "c"] * 80}, 'has 3 classes: "a", "b", "c"'),
        ({"sample_weight": -np.ones(240)}, "row 0 is -1. Give each row a weight of 0 or more"),
        ({"sample_weight": np.arange(240), "preset": "paper"}, "takes no weights"),
        ({"X": [["03/04/2024"], ["05/04/2024"]] * 120}, "the day or the month first"),
        ({"kinds": {"weight": "category"}}, 'no column "weight"'),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(client, options, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        client.runs.create(**{"X": FRAME, "y": MASS} | options)


def test_a_repeated_request_with_labels_acts_once(server):
    data = {"X": [["left wing"], ["right wing"]] * 5, "y": list(range(10))}
    request = {"json": {"data": data, **QUICK}, "headers": {"Idempotency-Key": "labels"}}
    first, second = (httpx.post(f"{server.url}/runs", **request).json() for _ in range(2))
    assert first["id"] == second["id"]
