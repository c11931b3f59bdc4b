import json
from functools import partial

import pytest


@pytest.fixture
def runs(roids, server):
    return partial(roids, "runs", "--server", server.url)


def test_a_run_is_paused_resumed_listed_and_cancelled(runs, client):
    run = client.runs.create(problem="friedman1", name="a\x1b[2Jb", gp={"generations": 10**6})
    assert json.loads(runs("pause", run.id, "--json").out)["status"] == "paused"
    _, line = runs("--status", "paused", "--limit", 1).out.splitlines()
    assert line.split()[:3] == [run.id, r"a\x1b[2Jb", "paused"]
    assert json.loads(runs("resume", run.id, "--json").out)["status"] == "queued"
    assert runs("cancel", run.id).status == 0
    assert run.reload().status == "cancelled"
    assert [each["id"] for each in json.loads(runs("--json", "--limit", 1).out)["items"]] == [
        run.id
    ]
    assert runs("pause", run.id).status == 2


def test_watching_ends_with_the_formula(runs, client):
    run = client.runs.create(problem="friedman1", seed=1, gp={"generations": 5})
    done = runs("watch", run.id)
    assert "succeeded" in done.out
    assert done.out.endswith(run.export("text", digits=run.assessment().digits) + "\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["pause"], "ID"), (["show", "nothing"], "nothing"), (["--status", "done"], "succeeded")],
)
def test_a_mistake_is_named(runs, arguments, cause):
    done = runs(*arguments)
    assert (done.status, cause in done.err) == (2, True)
