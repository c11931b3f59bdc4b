"""Runs on a real Dask scheduler and workers."""

import asyncio
import os
import shutil
import sys
from contextlib import contextmanager

import psutil
import pytest
from distributed.utils import log_errors

import roids_wire
from roids.data.problems.catalog import problem_table
from roids_client import Client
from roids_service.jobs.dask_cluster import is_worth_logging
from tests.support.cluster import Cluster
from tests.support.server import PATIENCE_SECONDS, Server, eventually, is_running
from tests.support.twins import assert_like_unbroken, start_endless, wait_for_progress


@contextmanager
def dask_and_its_server(folder):
    with (
        Cluster(folder) as cluster,
        Server(folder, environment={"ROIDS_DASK_SCHEDULER": cluster.address}) as server,
        Client(server.url) as client,
    ):
        yield cluster, server, client
    assert "Traceback" not in server.log, server.log


@pytest.fixture
def own(tmp_path):
    """A cluster with no process yet, its server, and a client."""
    with dask_and_its_server(tmp_path) as parts:
        yield parts


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    """A client and the one worker of a cluster, for tests that kill neither."""
    with dask_and_its_server(tmp_path_factory.mktemp("steady")) as (cluster, _, client):
        cluster.start_scheduler()
        yield client, psutil.Process(cluster.start_worker().pid)


def test_a_run_that_loses_its_worker_is_like_an_unbroken_one(own):
    cluster, server, client = own
    cluster.start_scheduler()
    first_worker = cluster.start_worker()
    run = start_endless(client)
    wait_for_progress(run)
    wait_for_progress(run)
    table_bytes = len(problem_table(run.problem, run.settings.seed).to_bytes())
    assert server.metric("roids_data_sent_bytes_total") == table_bytes

    cluster.start_worker()
    eventually(lambda: server.metric("roids_slots") == 2)
    first_worker.kill()
    eventually(lambda: server.metric("roids_slots") == 1)
    wait_for_progress(run)
    assert server.metric("roids_slices_total", outcome="lost") == 1
    assert server.metric("roids_data_sent_bytes_total") == 2 * table_bytes
    assert_like_unbroken(run.cancel())


def test_a_study_on_dask_has_the_results_of_one_on_a_local_slot(steady, client):
    with_dask, _ = steady
    options = {
        "problems": ["nguyen6-even-outliers"],
        "repetitions": 3,
        "preset": "paper",
        "seed": 1,
    }
    on_dask = with_dask.studies.create(**options)
    expected = client.studies.create(**options).wait(PATIENCE_SECONDS).tables
    assert on_dask.wait(PATIENCE_SECONDS).runs["succeeded"] == 9
    assert on_dask.tables == expected


def test_an_endless_generation_makes_room_and_ends_when_it_is_cancelled(steady):
    client, worker = steady
    gp = {"population_size": 100_000, "selection": "lexicase"}
    endless = client.runs.create(problem="friedman1", engine="deap", gp=gp)
    eventually(lambda: endless.reload().status == "running")
    (busy,) = [each for each in worker.children() if "spawn_main" in "".join(each.cmdline())]
    short = client.runs.create(problem="friedman1", preset="paper", gp={"generations": 3})
    assert short.wait(PATIENCE_SECONDS).status == "succeeded"
    assert (endless.reload().status, endless.generation) == ("running", 0)
    endless.cancel()
    eventually(lambda: not is_running(busy.pid))


def test_a_worker_of_this_version_but_other_code_gets_no_run(own, tmp_path):
    cluster, server, client = own
    other = shutil.copytree(roids_wire.__path__[0], tmp_path / "other" / "roids_wire")
    with (other / "runs.py").open("a") as source:
        source.write("CHANGED = True\n")
    cluster.start_scheduler()
    cluster.start_worker(PYTHONPATH=os.pathsep.join([str(other.parent), *sys.path]))
    run = client.runs.create(problem="friedman1", preset="paper", gp={"generations": 2})
    eventually(lambda: "Install both from the same commit" in server.log)
    assert run.reload().status == "queued"


def test_runs_wait_for_a_scheduler_that_is_late_or_restarts(own):
    cluster, server, client = own
    run = start_endless(client, "deap")
    processes = [cluster.start_scheduler(), cluster.start_worker()]
    wait_for_progress(run)
    for process in processes:
        process.kill()
    eventually(lambda: run.reload().status == "queued")
    cluster.start_scheduler()
    cluster.start_worker()
    wait_for_progress(run)
    assert_like_unbroken(run.cancel())

    short = client.runs.create(problem="friedman1", gp={"generations": 3})
    assert short.wait(PATIENCE_SECONDS).status == "succeeded"
    endless = start_endless(client)
    eventually(lambda: endless.reload().status == "running")
    assert server.stop() == 0


@pytest.mark.parametrize(("error", "is_logged"), [(asyncio.CancelledError, False), (OSError, True)])
def test_dask_s_report_of_a_cancelled_task_is_not_logged(caplog, error, is_logged):
    with pytest.raises(error), log_errors():
        raise error
    assert list(map(is_worth_logging, caplog.records)) == [is_logged]
