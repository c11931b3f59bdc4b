import csv
import io

import numpy as np
import pytest
from scipy import stats

from roids_client import Client, ConflictError, NotFoundError
from tests.support.bodies import assert_refused
from tests.support.server import SHORT_LEASES, Server, eventually

SMALL = {"preset": "paper", "gp": {"population_size": 50, "generations": 12}}
HOSTILE = "<script>alert(1)</script> $x^"
DESIGN = {
    "problems": ["nguyen6-even-outliers", "nguyen6-uneven"],
    "methods": ["ids", "roids", {"name": HOSTILE, "sampling": {"size": 20}, "gp": {"max_size": 9}}],
    "sampling": {"rate": 0.2},
    "repetitions": 5,
    "seed": 40,
    **SMALL,
}


def trials(study):
    rows = csv.DictReader(io.StringIO(study.export("runs_csv")))
    return [{k: v for k, v in row.items() if k not in ("run_id", "seconds")} for row in rows]


@pytest.fixture(scope="module")
def study(client):
    return client.studies.create(**DESIGN, name=HOSTILE).wait()


def test_each_run_of_a_study_is_the_run_that_its_settings_and_seed_give(client, study):
    assert (study.status, study.n_runs, study.runs["succeeded"]) == ("succeeded", 30, 30)
    assert len(client.runs.list(study_id=study.id)) == 30
    (row,) = (
        r
        for r in trials(study)
        if (r["method"], r["seed"]) == (HOSTILE, "43") and "out" in r["problem"]
    )
    alone = client.runs.create(
        problem=row["problem"],
        seed=43,
        preset="paper",
        sampling={"size": 20},
        gp=SMALL["gp"] | {"max_size": 9},
    )
    assert float(row["test_mse"]) == alone.wait().result.test_mse


def test_the_tables_are_those_of_the_runs(study):
    rows = trials(study)

    def errors(problem, method):
        own = (row for row in rows if (row["problem"], row["method"]) == (problem, method))
        return [float(row["test_mse"]) for row in own]

    assert (len(study.tables.medians), len(study.tables.comparisons)) == (6, 4)
    for each in study.tables.medians:
        assert each.median == np.median(errors(each.problem, each.method))
    for test in study.tables.comparisons:
        expected = stats.mannwhitneyu(
            errors(test.problem, "roids"), errors(test.problem, test.rival)
        )
        assert test.p == pytest.approx(expected.pvalue)
    assert len(study.tables.pairs) == study.export("pairs_csv").count("\n") - 1 == 6
    for pair in study.tables.pairs:
        samples = errors(pair.problem, pair.method), errors(pair.problem, pair.rival)
        assert pair.p == pytest.approx(stats.mannwhitneyu(*samples).pvalue)
    assert (study.progress, study.tables.caveats) == (1, [])
    assert sum(study.tables.mean_ranks.values()) == 6
    assert study.export("summary_csv").count("\n") == 7
    assert "| nguyen6-uneven |" in study.export("markdown")
    assert study.export("latex").count(r"\begin{table}") == 2


def test_the_report_holds_its_figures_and_keeps_names_as_text(study):
    page = study.report()
    assert page.count('src="data:image/png') == page.count("src=") == 3
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; $x^" in page


@pytest.fixture(scope="module")
def unbroken(client):
    return client.studies.create(**DESIGN | {"repetitions": 25})


def test_an_interrupted_study_equals_an_unbroken_one(unbroken, tmp_path, database_url):
    server = Server(
        tmp_path, slots=1, environment={"ROIDS_DATABASE_URL": database_url} | SHORT_LEASES
    )
    with server, Client(server.url) as other:
        study = other.studies.create(**DESIGN | {"repetitions": unbroken.repetitions})
        eventually(lambda: other.runs.list(status="succeeded"))
        assert study.pause().status == study.pause().status == "paused"
        assert 0 < study.runs["succeeded"] < study.n_runs
        study.resume()
        server.kill()
        server.start()
        assert trials(study.wait()) == trials(unbroken.wait())
        assert study.tables == unbroken.tables
        study.delete()
        assert other.runs.list() == []


def test_a_single_run_does_not_wait_for_a_study_and_cancelling_keeps_what_ended(client):
    study = client.studies.create(problems=["friedman1"], repetitions=500, preset="paper")
    eventually(lambda: study.reload().runs["succeeded"])
    client.runs.create(problem="friedman1", **SMALL).wait()
    assert study.cancel().status == study.cancel().status == "cancelled"
    assert study.runs["cancelled"] > 1000
    assert len(trials(study)) == study.runs["succeeded"] > 0
    with pytest.raises(ConflictError, match="has ended"):
        study.resume()
    with pytest.raises(ConflictError, match="part of study"):
        client.runs.list(study_id=study.id, status="succeeded")[0].delete()
    study.delete()
    with pytest.raises(NotFoundError, match="/studies"):
        study.reload()


def test_progress_counts_the_generations_of_runs_under_way(client):
    study = client.studies.create(
        problems=["friedman1"], methods=["rds"], repetitions=2, gp={"generations": 10**6}
    )
    eventually(lambda: study.reload().progress)
    generations = [run.generation for run in client.runs.list(study_id=study.cancel().id)]
    assert study.progress == pytest.approx(sum(generations) / 2e6)
    study.delete()


def test_methods_meet_an_uploaded_data_set_on_equal_splits(client, tmp_path):
    (tmp_path / "own.csv").write_text("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(40)))
    dataset = client.datasets.create(tmp_path / "own.csv")
    methods = ["lof_ids", "none"]
    study = client.studies.create(
        problems=[{"dataset_id": dataset.id}], methods=methods, repetitions=2, **SMALL
    )
    assert (study.wait().problems, study.runs["succeeded"]) == (["own.csv"], 4)
    splits = [run.case_counts().rows for run in client.runs.list(study_id=study.id)]
    assert splits[0] == splits[1] != splits[2] == splits[3]


@pytest.mark.parametrize(
    ("change", "status", "code", "named"),
    [
        ({"problems": ["friedman9"]}, 422, "unknown_problem", "friedman9"),
        ({"problems": []}, 422, "invalid_request", "problems"),
        ({"problems": [{"dataset_id": "x"}]}, 404, "dataset_not_found", "x"),
        ({"methods": ["ids", {"name": "ids"}]}, 422, "invalid_request", '"ids" 2 times'),
        ({"methods": [{"name": " "}]}, 422, "invalid_request", "nothing but spaces"),
        ({"methods": ["idz"]}, 422, "invalid_request", "methods"),
        (
            {"methods": [{"name": "big", "sampling": {"size": 99}}]},
            422,
            "subset_too_large",
            '"big"',
        ),
        ({"repetitions": 10_000}, 413, "study_too_large", "60,000"),
    ],
)
def test_a_bad_study_is_refused_and_queues_nothing(http, change, status, code, named):
    before = http.get("/runs", params={"limit": 1}).json()["next_cursor"]
    assert_refused(http.post("/studies", json=DESIGN | change), status, code, named)
    assert http.get("/runs", params={"limit": 1}).json()["next_cursor"] == before
