"""Named users on one server."""

import re

import httpx
import pytest

from roids_client import Client, NotFoundError
from roids_service.api.routes import datasets, runs, sessions, studies
from roids_service.config import Config
from roids_service.errors import QueueFullError, StartupError
from roids_service.store.jobs.queue import RunQueue
from roids_service.store.jobs.runs import NewRun, RunStore, Source
from roids_service.store.jobs.studies import Design, StudyStore
from roids_service.ui import views
from roids_service.users import acting_as
from tests.support.bodies import assert_refused
from tests.support.queued import SETTINGS, add_run, progress
from tests.support.server import Server
from tests.support.tables import BRAKING

KEYS = {"ROIDS_API_KEYS": "shared-1,shared-2", "ROIDS_USERS": "ada:a:1, ada:a-2, bo:b-1"}
ROUTES = [
    (method, route.path)
    for module in (datasets, runs, sessions, studies, views)
    for route in module.router.routes
    for method in route.methods
    if "{id}" in route.path
]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab"), environment=KEYS) as server:
        yield server
    assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def adas(lab):
    with Client(lab.url, api_key="a:1") as ada:
        dataset = ada.datasets.create(BRAKING)
        return {
            "sessions": ada.sessions.create(n_cases=9, population_size=9, method="rds").id,
            "datasets": dataset.id,
            "runs": ada.runs.create(dataset_id=dataset.id).id,
            "studies": ada.studies.create(problems=["friedman1"], repetitions=2).id,
        }


def caller(lab, key):
    return httpx.Client(base_url=lab.url, headers={"Authorization": f"Bearer {key}"}, timeout=60)


def least_request(document, method, path):
    """Whatever gets a request past validation, from the document's examples."""
    operation = document["paths"].get(path, {}).get(method.lower(), {})
    query = {
        each["name"]: each["schema"]["enum"][0]
        for each in operation.get("parameters", [])
        if each["required"] and each["in"] == "query"
    }
    content = operation.get("requestBody", {}).get("content", {})
    if "application/json" in content:
        name = content["application/json"]["schema"]["$ref"].rpartition("/")[2]
        return {"params": query, "json": document["components"]["schemas"][name]["examples"][0]}
    return {"params": query} | ({"files": {"file": b"a,b\n1,2\n"}} if content else {})


@pytest.mark.parametrize("key", ["b-1", "shared-1"])
def test_on_every_route_another_users_id_is_like_an_unknown_one(lab, adas, key):
    with caller(lab, key) as other, caller(lab, "a-2") as ada:
        document = other.get("/openapi.json").json()
        before = [ada.get(f"/{kind}/{id}").raise_for_status().json() for kind, id in adas.items()]
        for method, path in ROUTES:
            id = adas[re.search(r"(\w+)/\{id\}", path)[1]]
            url = re.sub(r"\{\w+\}", "1", path.replace("{id}", id))
            theirs, unknown = (
                other.request(method, each, **least_request(document, method, path))
                for each in (url, url.replace(id, "0" * 32))
            )
            assert theirs.status_code == 404 or path.startswith("/ui/"), (path, theirs.text)
            assert theirs.status_code in (404, 422), path
            assert theirs.text == unknown.text.replace("0" * 32, id), path
        assert [ada.get(f"/{kind}/{id}").json() for kind, id in adas.items()] == before


def test_lists_filters_and_metrics_hold_only_ones_own(lab, adas):
    with caller(lab, "b-1") as bo, caller(lab, "a-2") as ada:
        for kind, id in adas.items():
            assert bo.get(f"/{kind}").json()["items"] == []
            assert id in [item["id"] for item in ada.get(f"/{kind}").json()["items"]]
        for query in ({"id": adas["runs"]}, {"study_id": adas["studies"]}):
            assert bo.get("/runs", params=query).json()["items"] == []
        assert 'roids_runs{status="queued"} 0.0' in bo.get("/metrics").text


def test_another_users_data_set_cannot_be_fitted(lab, adas):
    with Client(lab.url, api_key="b-1") as bo:
        with pytest.raises(NotFoundError):
            bo.runs.create(dataset_id=adas["datasets"])
        with pytest.raises(NotFoundError):
            bo.studies.create(problems=[{"dataset_id": adas["datasets"]}])


def test_an_idempotency_key_holds_for_its_user_alone(lab):
    def created(key):
        body = {"n_cases": 5, "population_size": 5}
        with caller(lab, key) as http:
            return http.post("/sessions", json=body, headers={"Idempotency-Key": "1"}).json()["id"]

    assert created("shared-1") == created("shared-2") != created("a:1") == created("a-2")


def test_a_cookie_stands_for_its_user_until_it_is_signed_out(lab, adas):
    def signed_in(key):
        reply = httpx.post(f"{lab.url}/ui/sign-in", data={"key": key})
        return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}

    url = f"{lab.url}/runs/{adas['runs']}"
    desk, laptop, bo = signed_in("a-2"), signed_in("a-2"), signed_in("b-1")
    assert [httpx.get(url, headers=h).status_code for h in (desk, laptop, bo)] == [200, 200, 404]
    httpx.post(f"{lab.url}/ui/sign-out", headers=desk)
    assert [httpx.get(url, headers=h).status_code for h in (desk, laptop)] == [401, 200]


@pytest.mark.parametrize("ending", ["", "; boundary=x", "; boundary=x; charset=nothing"])
def test_a_malformed_sign_in_is_refused_as_such(lab, ending):
    headers = {"Content-Type": f"multipart/form-data{ending}"}
    reply = httpx.post(f"{lab.url}/ui/sign-in", content=b"nonsense", headers=headers)
    assert_refused(reply, 422, "invalid_request")


@pytest.mark.parametrize("users", ["hunter2", "ada:", ":hunter2", "a:hunter2,b:hunter2", "a:one"])
def test_a_mistyped_user_stops_the_start_and_no_key_is_shown(monkeypatch, users):
    monkeypatch.setenv("ROIDS_USERS", users)
    monkeypatch.setenv("ROIDS_API_KEYS", "one")
    with pytest.raises(StartupError, match="ROIDS_USERS") as caught:
        Config.from_environment(0)
    assert "hunter2" not in str(caught.value)


def test_users_take_equal_turns_however_many_runs_they_have(database):
    owners = {}
    for user, count in {"ada": 12, "": 3, "bo": 1}.items():
        with acting_as(user):
            owners |= {add_run(RunStore(database)): user for _ in range(count)}
    queue = RunQueue(database)
    claim, turns = queue.claim(), []
    for generation in range(9):
        turns.append(owners[claim.task.run_id])
        claim = queue.settle(claim.lease, progress(generation), claim_next=True)
    assert turns == ["ada", "bo", ""] * 3


def test_a_full_queue_refuses_its_users_resumes_and_nobody_else(database, monkeypatch):
    monkeypatch.setenv("ROIDS_MAX_QUEUED_RUNS", "2")
    run_store, study_store = RunStore(database), StudyStore(database)
    planned = [NewRun(None, Source(problem="friedman1"), SETTINGS, None)] * 2
    study = study_store.create(None, Design(["p"], ["m"], 2, 0), planned, None).id
    study_store.command(study, "pause")
    run = run_store.command(add_run(run_store), "pause").id
    for _ in range(2):
        add_run(run_store)
    for store, id in ((run_store, run), (study_store, study)):
        with pytest.raises(QueueFullError):
            store.command(id, "resume")
        assert store.get(id).status == "paused"
    with acting_as("bo"):
        add_run(run_store)
