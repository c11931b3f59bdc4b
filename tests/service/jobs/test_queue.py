"""The queue and the dispatcher, driven without a web server."""

import threading

import pytest
from sqlalchemy.exc import OperationalError

from roids_service.jobs.dispatcher import Dispatcher
from roids_service.jobs.slices import compute_slice
from roids_service.processes.child import WorkerLostError
from roids_service.store.jobs.queue import MOST_ATTEMPTS, RunQueue
from roids_service.store.jobs.runs import NewRun, RunStore, Source
from roids_service.store.jobs.slices import Failure
from roids_service.store.jobs.studies import Design, StudyStore
from tests.support.queued import SETTINGS, add_run, progress
from tests.support.server import eventually


@pytest.fixture
def store(database):
    return RunStore(database)


@pytest.fixture
def queue(database):
    return RunQueue(database)


class ScriptedSlot:
    def __init__(self, compute):
        self.compute = compute
        self.interrupted = threading.Event()
        self.interrupt = self.close = self.interrupted.set

    def prepare(self):
        pass

    def spare(self):
        return ScriptedSlot(self.compute)


def test_runs_take_turns_and_go_on_from_their_checkpoints(store, queue):
    first, second = add_run(store), add_run(store)
    claim, turns = queue.claim(), []
    for generation in range(1, 5):
        turns.append((claim.task.run_id, claim.task.checkpoint))
        claim = queue.settle(claim.lease, progress(generation), claim_next=True)
    assert turns == [(first, None), (second, None), (first, b"1"), (second, b"2")]


def test_a_study_ends_its_earliest_run_first_and_still_takes_turns(database, store, queue):
    def add_study():
        planned = [NewRun(None, Source(problem="friedman1"), SETTINGS, None)] * 3
        study = StudyStore(database).create(None, Design(["p"], ["m"], 3, 0), planned, None)
        return [run.id for run in reversed(store.page(3, None, study_id=study.id).items)]

    first, second = add_study(), add_study()
    claim, turns = queue.claim(), []
    while claim:
        turns.append(claim.task.run_id)
        n_slices = turns.count(claim.task.run_id)
        claim = queue.settle(claim.lease, progress(n_slices, n_slices == 3), claim_next=True)
    assert turns[:6] == [first[0]] * 3 + [second[0]] * 3
    for study in (first, second):
        assert [id for id in turns if id in study] == [id for id in study for _ in range(3)]


def test_a_leased_run_is_not_handed_out_twice(store, queue):
    add_run(store)
    claim = queue.claim()
    assert queue.claim() is None
    assert queue.renew([claim.lease]) == set()


def test_a_worker_whose_lease_was_given_away_cannot_write(database, store, queue):
    id = add_run(store)
    stale = RunQueue(database, lease_seconds=0).claim()
    current = queue.claim()
    queue.settle(stale.lease, progress(9, finished=True))
    queue.settle(stale.lease, Failure("engine_error", "Too late."))
    queue.release(stale.lease, worker_lost=True)
    assert queue.renew([stale.lease, current.lease]) == {stale.lease}
    assert (store.get(id).status, store.get(id).generation) == ("running", 0)
    assert store.checkpoint(id) is None


@pytest.mark.parametrize("commands", [["pause"], ["cancel"], ["pause", "resume"]])
def test_a_slice_that_ends_after_a_command_changes_nothing(store, queue, commands):
    id = add_run(store)
    claim = queue.claim()
    replies = [store.command(id, command) for command in commands]
    queue.settle(claim.lease, progress(5))
    assert store.get(id) == replies[-1]


def test_a_resume_may_be_repeated_after_the_run_has_ended(store, queue):
    id = add_run(store)
    store.command(id, "pause")
    store.command(id, "resume")
    queue.settle(queue.claim().lease, progress(5, finished=True))
    assert store.command(id, "resume").status == "succeeded"


def test_a_run_that_keeps_killing_its_worker_fails_and_others_go_on(store, queue):
    deadly, harmless = add_run(store), add_run(store)
    attempts = []

    def compute(task, table):
        attempts.append(task.run_id)
        if task.run_id == deadly:
            raise WorkerLostError
        return progress(1, finished=True)

    with Dispatcher(queue, [ScriptedSlot(compute)]):
        error = eventually(lambda: store.get(deadly).error)
    assert (error.code, attempts.count(deadly)) == ("worker_lost", MOST_ATTEMPTS)
    assert store.get(harmless).status == "succeeded"


def test_a_run_that_the_engine_cannot_read_fails_at_once(store, queue):
    id = add_run(store)
    claim = queue.claim()
    queue.settle(claim.lease, compute_slice(claim.task, lambda: queue.table(id)))
    assert (store.get(id).status, store.get(id).error.code) == ("failed", "engine_error")
    assert queue.claim() is None


def test_losses_between_which_a_run_advances_do_not_add_up(store, queue):
    id = add_run(store)
    for generation in range(2 * MOST_ATTEMPTS):
        queue.release(queue.claim().lease, worker_lost=True)
        queue.settle(queue.claim().lease, progress(generation))
    assert store.get(id).status == "queued"


def test_a_long_slice_keeps_its_lease_until_its_run_is_cancelled(database, store, monkeypatch):
    monkeypatch.setattr("roids_service.jobs.dispatcher._ABANDON_SECONDS", 0)
    renewals = []

    class WatchedQueue(RunQueue):
        def renew(self, leases):
            renewals.append(super().renew(leases))
            return renewals[-1]

    def compute(task, table):
        slot.interrupted.wait()
        raise WorkerLostError

    slot = ScriptedSlot(compute)
    id = add_run(store)
    with Dispatcher(WatchedQueue(database, lease_seconds=0.1), [slot]):
        eventually(lambda: len(renewals) > 8)
        assert not any(renewals)
        store.command(id, "cancel")
        eventually(slot.interrupted.is_set)
    assert store.get(id).status == "cancelled"


def test_overdue_runs_do_not_hold_up_a_quick_one_and_still_end(database, store, monkeypatch):
    for name in ("OVERDUE_SECONDS", "_LONGEST_ON_A_SPARE"):
        monkeypatch.setattr(f"roids_service.jobs.dispatcher.{name}", 0.2)
    slow = [add_run(store), add_run(store), add_run(store)]
    quick, may_end = add_run(store), threading.Event()

    class Slot(ScriptedSlot):
        def __init__(self):
            super().__init__(self.compute)

        def spare(self):
            return Slot()

        def compute(self, task, table):
            self.interrupted.clear()
            while task.run_id in slow and not may_end.is_set():
                if self.interrupted.wait(0.01):
                    raise WorkerLostError
            return progress(1, finished=True)

    with Dispatcher(RunQueue(database, lease_seconds=2), [Slot()]):
        eventually(lambda: store.get(quick).status == "succeeded")
        assert store.get(slow[0]).status == "running"
        may_end.set()
        eventually(lambda: {store.get(id).status for id in slow} == {"succeeded"})


def test_a_slice_that_cannot_be_stored_is_kept_and_not_logged_as_stored(
    database, store, monkeypatch, caplog
):
    monkeypatch.setattr("roids_service.jobs.dispatcher._FIRST_BACKOFF", 0.01)
    caplog.set_level("INFO")
    id, slices, faults = add_run(store), [], []

    class FullQueue(RunQueue):
        def _claim(self, *arguments):  # The last step before the commit of `settle`.
            if slices and len(faults) < 2 * MOST_ATTEMPTS:
                faults.append(caplog.text.count("run succeeded"))
                raise OperationalError(None, None, Exception("database or disk is full"))
            return super()._claim(*arguments)

    def compute(task, table):
        slices.append(task)
        return progress(1, finished=True)

    with Dispatcher(FullQueue(database), [ScriptedSlot(compute)]):
        eventually(lambda: store.get(id).status == "succeeded")
    assert (len(slices), set(faults), caplog.text.count("run succeeded")) == (1, {0}, 1)
