"""Runs in each kind of database, with several servers' worth of threads at them."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from sqlalchemy import func, select, text, update

from roids.errors import ConflictError
from roids_service.errors import NotFoundError, QueueFullError
from roids_service.store.database import OUTAGES, Database
from roids_service.store.idempotency import IdempotencyKey
from roids_service.store.jobs.queue import RunQueue
from roids_service.store.jobs.runs import NewRun, RunStore, Source
from roids_service.store.jobs.slices import SliceResult
from roids_service.store.migrate import migrate
from roids_service.store.schema import idempotency_keys, metadata
from tests.support.server import eventually

SETTINGS = json.dumps({"preset": "paper", "engine": "native", "seed": 1, "sampling": {}, "gp": {}})
RUN = NewRun("naïve 🌱", Source(problem="friedman1"), SETTINGS, None)
KEY = IdempotencyKey("key", "body")


@pytest.fixture
def store(database):
    return RunStore(database)


def next_slice(claim, length, last=None):
    first = int(claim.task.checkpoint or 0)
    end = first + length
    empty = dict.fromkeys(["subset_mse", "validation_mse", "mean_size"])
    history = json.dumps([{"generation": each, **empty} for each in range(first, end)])
    return SliceResult(b"%d" % end, end, end == last, history, end - 1, None, None)


def test_a_run_comes_back_as_it_was_stored_and_goes_without_a_trace(database, store):
    source = Source(table_id="a" * 32, new_table=bytes(range(256)))
    run, queue = store.create(replace(RUN, source=source), None), RunQueue(database)
    assert (store.get(run.id), store.table(run.id)) == (run, source.new_table)
    assert store.page(9, None, name=RUN.name, status="queued", ids=[run.id, "\0"]).items == [run]
    claim = queue.claim()
    queue.settle(claim.lease, next_slice(claim, 3))
    store.delete(run.id)
    with database.read() as connection:
        counts = [select(func.count()).select_from(table) for table in metadata.sorted_tables]
        assert not any(map(connection.scalar, counts))
    with pytest.raises(NotFoundError):
        store.history(run.id, 1, None)


@pytest.mark.parametrize("limit", [1, 4, 5, 6, 15, 16])
def test_pages_of_history_do_not_depend_on_where_the_slices_end(database, store, limit):
    id, queue = store.create(RUN, None).id, RunQueue(database)
    for _ in range(3):
        claim = queue.claim()
        queue.settle(claim.lease, next_slice(claim, 5))
    for first in [*range(17), 10**18 - 1]:
        page = store.history(id, limit, str(first))
        assert [each.generation for each in page.items] == list(range(15))[first : first + limit]
        assert page.next_cursor == (str(first + limit) if first + limit < 15 else None)


def test_one_key_from_many_callers_makes_one_run(store):
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(store.create, [RUN] * 8, [KEY] * 8))
    assert replies == store.page(9, None).items * 8
    with pytest.raises(ConflictError):
        store.create(RUN, IdempotencyKey("key", "another body"))


def test_a_key_is_forgotten_after_a_week(database, store):
    first = store.create(RUN, KEY)
    with database.write() as connection:
        connection.execute(update(idempotency_keys).values(created_at=time.time() - 8 * 86400))
    assert store.create(RUN, KEY).id != first.id


def test_a_full_queue_still_answers_a_repeat_and_keeps_no_refused_key(store, monkeypatch):
    monkeypatch.setenv("ROIDS_MAX_QUEUED_RUNS", "1")
    first, refused = store.create(RUN, KEY), IdempotencyKey("refused", "body")
    with pytest.raises(QueueFullError):
        store.create(RUN, refused)
    assert store.create(RUN, KEY) == first
    store.command(first.id, "pause")
    assert store.get(store.create(RUN, refused).id).status == "queued"


def test_servers_that_claim_renew_and_steer_at_once_store_each_slice_once(store, database_url):
    ids = [store.create(RUN, None).id for _ in range(6)]
    leases = []

    def serve(_):
        with closing(Database(database_url)) as own:
            queue, steering = RunQueue(own), RunStore(own)
            while claim := queue.claim():
                leases.append(claim.lease)
                queue.renew(leases[-6:])
                queue.requeue_orphans()
                if len(leases) % 5 == 0:
                    with suppress(ConflictError):
                        steering.command(leases[-2].run_id, "pause")
                        steering.command(leases[-2].run_id, "resume")
                queue.settle(claim.lease, next_slice(claim, 1, last=10))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(serve, range(4)))
    assert len(set(leases)) == len(leases)
    for id in ids:
        generations = [each.generation for each in store.history(id, 99, None).items]
        assert generations == list(range(store.get(id).generation))
    assert store.counts()["succeeded"] > 0


def test_a_server_whose_clock_is_wrong_steals_no_lease(postgres, monkeypatch):
    true_time = time.time
    with closing(Database(postgres.new_database())) as database:
        migrate(database)
        RunStore(database).create(RUN, None)
        queue = RunQueue(database, lease_seconds=600)
        monkeypatch.setattr(time, "time", lambda: true_time() - 3600)
        claim = queue.claim()
        monkeypatch.setattr(time, "time", lambda: true_time() + 3600)
        queue.requeue_orphans()
        assert queue.claim() is None
        assert queue.renew([claim.lease]) == set()


def test_a_transaction_that_stood_still_for_too_long_ends_as_an_outage(postgres):
    def stand_still(database):
        with database.write() as connection:
            assert connection.scalar(text("SHOW idle_in_transaction_session_timeout")) == "1min"
            own = connection.scalar(select(func.pg_backend_pid()))
            connection.execute(text("SET idle_in_transaction_session_timeout = 1"))
            with database.read() as watcher:
                is_alive = text(f"SELECT count(*) FROM pg_stat_activity WHERE pid = {own}")
                eventually(lambda: not watcher.scalar(is_alive))
            connection.execute(select(1))

    with closing(Database(postgres.new_database())) as database, pytest.raises(OUTAGES):
        stand_still(database)


def test_sqlite_waits_for_the_disk_unless_told_not_to(tmp_path):
    levels = []
    with closing(Database(f"sqlite:///{tmp_path / 'roids.db'}")) as database:
        for options in ({}, {"flush": False}, {}):
            with database.write(**options) as connection:
                levels.append(connection.scalar(text("PRAGMA synchronous")))
    full, normal = 2, 1
    assert levels == [full, normal, full]
