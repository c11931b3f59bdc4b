import numpy as np
import pytest

from roids import Model
from roids_client import Client, ConflictError, InvalidRequestError, NotFoundError
from tests.support.bodies import assert_refused
from tests.support.server import PATIENCE_SECONDS, SHARED_DATA, Server, eventually

CONCRETE = SHARED_DATA / "concrete.csv"
QUICK = {"population_size": 50, "generations": 12}
ENDLESS = {"population_size": 500, "generations": 10_000_000, "max_size": 50}
X = np.random.default_rng(0).uniform(-1, 1, (40, 2))
Y = X[:, 0] * X[:, 1]


@pytest.fixture(scope="module")
def finished(client):
    return client.runs.create(
        X=X, y=Y, feature_names=["a b", "<i>"], preset="paper", seed=1, gp=QUICK
    ).wait(PATIENCE_SECONDS)


@pytest.fixture
def endless(client):
    run = client.runs.create(problem="friedman1", preset="paper", gp=ENDLESS)
    yield run
    for each in client.runs.list(ids=[run.id]):
        each.delete()


@pytest.mark.skipif(not CONCRETE.exists(), reason="the concrete data set is not on this machine")
def test_a_paper_run_on_concrete_finds_a_good_formula_and_finds_it_again(client):
    table = np.loadtxt(CONCRETE, delimiter=",", skiprows=1)
    rows, y = table[:, :-1], table[:, -1]
    run, twin = (client.runs.create(X=rows, y=y, preset="paper", seed=7) for _ in range(2))
    result = run.wait(PATIENCE_SECONDS).result
    assert (run.generation, run.settings.gp["population_size"]) == (500, 500)
    assert result.test_mse < 279 / 2
    assert twin.wait(PATIENCE_SECONDS).result.formula == result.formula
    columns = {f"x{position}": column for position, column in enumerate(rows.T)}
    np.testing.assert_allclose(eval(result.formula, vars(np) | columns), run.predict(rows))


def test_a_finished_run_reports_its_settings_and_times(finished):
    assert (finished.status, finished.generation, finished.error) == ("succeeded", 12, None)
    assert finished.created_at <= finished.started_at <= finished.finished_at
    assert finished.settings.sampling["method"] == "roids"
    assert finished.result.variables.items() <= {"x0": "a b", "x1": "<i>"}.items()


def test_rows_files_and_the_export_give_one_interval_for_any_size(finished, tmp_path):
    np.savetxt(file := tmp_path / "new.csv", X, delimiter=",", header="a b,<i>", comments="")
    for size in None, finished.front()[0].size:
        y, lower, upper = found = finished.predict(X, size=size, interval=0.9)
        assert np.mean((lower - 1e-9 <= Y) & (upper + 1e-9 >= Y)) > 0.7
        np.testing.assert_array_equal(y, finished.predict(X, size=size))
        filed = finished.predict_file(file, size=size, interval=0.9)
        np.testing.assert_allclose([filed.y, filed.lower, filed.upper], found)
        saved = Model.from_json(finished.export("json", size=size))
        np.testing.assert_allclose(saved.predict(X, interval=0.9), found)
    with pytest.raises(InvalidRequestError, match="interval"):
        finished.predict(X, interval=95)


def test_the_reported_error_is_that_of_the_predictions(finished):
    rows = finished.case_counts().rows
    mse = np.mean((finished.predict(X[rows]) - Y[rows]) ** 2)
    assert finished.result.train_mse == pytest.approx(mse)


def test_history_comes_oldest_first_in_pages(http, finished):
    path = f"/runs/{finished.id}/history"
    first = http.get(path, params={"limit": 5}).json()
    rest = http.get(path, params={"cursor": first["next_cursor"]}).json()
    assert [item["generation"] for item in first["items"] + rest["items"]] == list(range(12))
    assert rest["next_cursor"] is None


def test_case_counts_add_up_to_the_subsets(finished):
    counts = finished.case_counts()
    # Of 40 rows, 6 test and 5 validate. A subset has 2 of the other 29, and 1 is excluded.
    assert (counts.generations, len(counts.rows)) == (12, 29)
    assert (sum(counts.included), sum(counts.excluded)) == (12 * 2, 12 * 1)


def test_every_built_in_problem_is_listed(client):
    assert {"friedman1", "nguyen6-even-outliers"} <= {each.name for each in client.problems()}


def test_the_deap_engine_runs_too(client):
    run = client.runs.create(problem="friedman1", engine="deap", gp=QUICK).wait(PATIENCE_SECONDS)
    assert (run.status, run.settings.engine) == ("succeeded", "deap")


def test_a_short_run_does_not_wait_for_a_long_one(client, endless):
    short = client.runs.create(problem="friedman1", gp=QUICK).wait(PATIENCE_SECONDS)
    assert short.status == "succeeded"
    assert endless.reload().generation > 0


def test_a_cancelled_run_keeps_its_best_model_and_stays_ended(endless):
    eventually(lambda: endless.reload().result)
    cancelled = endless.cancel().model_dump()
    assert cancelled["status"] == "cancelled"
    assert endless.cancel().wait().model_dump() == cancelled
    assert endless.predict(np.zeros((3, 5))).shape == (3,)
    for command in (endless.pause, endless.resume):
        with pytest.raises(ConflictError, match="ended"):
            command()


def test_a_run_that_has_not_started_has_no_model_and_no_counts(tmp_path):
    with Server(tmp_path, slots=0) as server, Client(server.url) as client:
        waiting = client.runs.create(X=X, y=Y)
        assert (waiting.status, waiting.history()) == ("queued", [])
        assert waiting.case_counts().included == [0] * 29
        with pytest.raises(ConflictError, match="no model"):
            waiting.predict(X)


def test_deleting_a_running_run_frees_its_slot(client, endless):
    eventually(lambda: endless.reload().status == "running")
    endless.delete()
    with pytest.raises(NotFoundError):
        endless.reload()
    assert client.runs.create(X=X, y=Y, gp=QUICK).wait(PATIENCE_SECONDS).status == "succeeded"


def test_lists_filter_by_status_name_and_id(client, finished):
    named = client.runs.create(X=X, y=Y, name="filtered", gp=ENDLESS).cancel()

    def found(**filters):
        return [run.id for run in client.runs.list(**filters)]

    assert found(name="filtered") == [named.id]
    assert found(ids=[finished.id, named.id, "unknown"]) == [named.id, finished.id]
    assert found(ids=[finished.id, named.id], status="succeeded") == [finished.id]


def test_a_key_starts_one_run(http):
    call = {"json": {"data": {"X": X.tolist(), "y": Y.tolist()}, "gp": QUICK, "name": "once"}}
    call["headers"] = {"Idempotency-Key": "run"}
    first, second = (http.post("/runs", **call) for _ in range(2))
    assert (first.status_code, first.json()) == (second.status_code, second.json())
    assert first.status_code == 202
    call["json"]["data"]["y"][0] += 1
    assert_refused(http.post("/runs", **call), 409, "idempotency_key_reused")
    assert len(http.get("/runs?name=once").json()["items"]) == 1


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({}, "either problem"),
        ({"problem": "friedman1", "X": X, "y": Y}, "either problem"),
        ({"problem": "friedman9"}, "friedman9"),
        ({"problem": "friedman1", "gp": {"population": 5}}, "gp.population"),
        ({"problem": "friedman1", "gp": {"generations": 0}}, "gp.generations"),
        ({"problem": "friedman1", "sampling": {"size": 5000}}, "size"),
        ({"problem": "friedman1", "test_fraction": 0.2}, "test_fraction"),
        ({"X": X[:2], "y": Y[:2]}, "at least 5"),
        ({"X": [], "y": []}, "X"),
        ({"X": X, "y": Y[:-1]}, "39"),
        ({"X": X, "y": Y * np.nan}, "y is missing in rows 0, 1"),
        ({"X": X, "y": Y, "feature_names": ["a"]}, "feature_names"),
        ({"X": X, "y": Y, "X_test": X}, "y_test"),
    ],
)
def test_a_bad_run_is_refused_by_name_and_not_stored(client, options, named):
    with pytest.raises(InvalidRequestError, match=named):
        client.runs.create(name="refused", **options)
    assert client.runs.list(name="refused") == []


@pytest.mark.parametrize("rows", [[[1.0]], [[1.0, float("inf")]], [[1.0, 2.0], [1.0]], [[]]])
def test_bad_rows_to_predict_are_refused(finished, rows):
    with pytest.raises(InvalidRequestError, match="X"):
        finished.predict(rows)


def test_an_infinite_loss_is_null_in_the_history_and_the_events(client, http, finished):
    # The product that fits the training rows overflows on all others.
    rows, train = X * 1e100, finished.case_counts().rows
    rows[train] = X[train]
    gp = {"population_size": 8, "generations": 300, "mutation_rate": 0.5}
    run = client.runs.create(X=rows, y=Y, preset="paper", seed=1, gp=gp)
    assert None in [record.validation_mse for record in run.events()]
    for path in ("", "/history", "/events"):
        assert "Infinity" not in http.get(f"/runs/{run.id}{path}").text


def test_max_seconds_ends_a_run(client):
    run = client.runs.create(
        problem="friedman1", preset="paper", gp=ENDLESS | {"max_seconds": 0.05}
    )
    assert run.wait(PATIENCE_SECONDS).status == "succeeded"
    assert 0 < run.generation < ENDLESS["generations"]


def test_a_run_on_100_000_rows_works(client):
    rows = np.random.default_rng(0).uniform(-1, 1, (100_000, 3))
    y = rows[:, 0] * rows[:, 1]
    run = client.runs.create(X=rows, y=y, preset="paper", seed=1, gp={"generations": 12})
    assert run.wait(PATIENCE_SECONDS).result.test_mse < y.var() / 100
    assert len(run.case_counts().rows) == 72_250


def test_a_run_holds_out_whole_groups_unless_it_is_split_by_rows(client):
    x, subjects = np.tile(np.arange(10.0), 7), np.repeat(list("abcdefg"), 10)
    options = {"X": x[:, None], "y": 2 * x, "seed": 1, "gp": {"generations": 1}}

    def test_rows(**data):
        run = client.runs.create(**options, **data).wait()
        return [each.row for each in run.assessment().others if each.is_test]

    by_subject, by_input = test_rows(groups=subjects), test_rows()
    assert (len(by_subject), len(set(subjects[by_subject]))) == (10, 1)
    assert len(by_input) == 7 * len(set(x[by_input]))
    assert len(test_rows(split="rows")) == 11
