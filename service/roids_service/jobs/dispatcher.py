"""Keeps the slots busy with slices from the queue: one thread per slot, and one for the leases."""

import logging
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from roids_service import metrics
from roids_service.jobs.slot import Failure, Progress, Slot, WorkerLostError
from roids_service.store.database import OUTAGES, cause_of
from roids_service.store.queue import Claim, Lease, RunQueue

_FIRST_BACKOFF = 1.0
_LONGEST_BACKOFF = 30.0
_RENEWALS_PER_LEASE = 8
# A slice that nobody wants any more is cheaper to sit out than a new worker, up to this age.
_ABANDON_SECONDS = 5.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Lane:
    slot: Slot
    retired: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class _Occupation:
    slot: Slot
    since: float


class Dispatcher:
    """Works on the queue inside a `with` block, and hands its runs back at the end of it."""

    def __init__(self, queue: RunQueue, slots: Iterable[Slot]) -> None:
        self._queue = queue
        self._first_slots = slots
        self._stopping = threading.Event()
        self._lock = threading.Condition()
        self._lanes: dict[Slot, _Lane] = {}
        self._occupations: dict[Lease, _Occupation] = {}
        self._threads: list[threading.Thread] = []
        self._may_have_work = False

    def __enter__(self) -> Self:
        self._start(threading.Thread(target=self._keep_leases, name="leases", daemon=True))
        for slot in self._first_slots:
            self.add(slot)
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        for slot in list(self._lanes):
            self.remove(slot)
        for thread in self._threads:
            thread.join()

    def add(self, slot: Slot) -> None:
        lane = self._lanes[slot] = _Lane(slot)
        metrics.SLOTS.inc()
        self._start(threading.Thread(target=self._keep_busy, args=[lane], name="slot", daemon=True))

    def remove(self, slot: Slot) -> None:
        """Close the slot. Its run goes back to the queue."""
        with self._lock:
            self._lanes.pop(slot).retired.set()
            self._lock.notify_all()
        metrics.SLOTS.dec()
        slot.close()

    def wake(self) -> None:
        """Send one idle slot to the queue. If it finds a run, it sends the next."""
        with self._lock:
            self._may_have_work = True
            self._lock.notify()

    def _start(self, thread: threading.Thread) -> None:
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def _keep_busy(self, lane: _Lane) -> None:
        backoff = _FIRST_BACKOFF
        while not lane.retired.is_set():
            try:
                lane.slot.prepare()
                self._take_turn(lane)
                backoff = _FIRST_BACKOFF
            except OUTAGES:
                self._sleep_until_woken(lane)  # The thread of the leases reports it.
            except Exception as error:
                if not lane.retired.is_set():
                    is_bug = not isinstance(error, WorkerLostError)
                    fields = {"cause": str(error), "retry_seconds": backoff}
                    _log.error("slot cannot work", extra=fields, exc_info=is_bug)
                lane.retired.wait(backoff)
                backoff = min(2 * backoff, _LONGEST_BACKOFF)

    def _take_turn(self, lane: _Lane) -> None:
        claim = self._queue.claim()
        if claim is None:
            self._sleep_until_woken(lane)
            return
        self.wake()
        while claim is not None:
            claim = self._advance(lane, claim)

    def _sleep_until_woken(self, lane: _Lane) -> None:
        with self._lock:
            self._lock.wait_for(lambda: self._may_have_work or lane.retired.is_set())
            if not lane.retired.is_set():
                self._may_have_work = False

    def _advance(self, lane: _Lane, claim: Claim) -> Claim | None:
        try:
            outcome = self._compute(lane.slot, claim)
        except WorkerLostError as error:
            is_loss = not self._stopping.is_set()
            if is_loss:
                metrics.SLICES.labels("lost").inc()
                _log.warning("worker lost", extra={"run": claim.lease.run_id, "cause": str(error)})
            self._queue.release(claim.lease, worker_lost=is_loss)
            self.wake()
            return None
        metrics.SLICES.labels("failed" if isinstance(outcome, Failure) else "computed").inc()
        return self._queue.settle(claim.lease, outcome, claim_next=not lane.retired.is_set())

    def _compute(self, slot: Slot, claim: Claim) -> Progress | Failure:
        started = time.monotonic()
        with self._lock:
            self._occupations[claim.lease] = _Occupation(slot, started)
        try:
            with metrics.BUSY_SLOTS.track_inprogress():
                return slot.compute(claim.task, lambda: self._table(claim.lease))
        finally:
            metrics.SLICE_SECONDS.inc(time.monotonic() - started)
            with self._lock:
                del self._occupations[claim.lease]

    def _table(self, lease: Lease) -> bytes:
        table = self._queue.table(lease.run_id)
        if table is None:
            raise WorkerLostError("the run was deleted")
        metrics.DATA_SENT.inc(len(table))
        return table

    def _keep_leases(self) -> None:
        was_reachable = True
        while not self._stopping.wait(self._queue.lease_seconds / _RENEWALS_PER_LEASE):
            try:
                self._renew_leases()
                self._queue.requeue_orphans()
                was_reachable = True
            except OUTAGES as error:
                if was_reachable:
                    _log.error("database unavailable", extra={"cause": cause_of(error)})
                was_reachable = False
            except Exception:
                _log.exception("leases not renewed")
            # Runs from other servers and leases that ended announce themselves in no other way.
            self.wake()

    def _renew_leases(self) -> None:
        with self._lock:
            leases = list(self._occupations)
        for lease in self._queue.renew(leases) if leases else ():
            with self._lock:
                occupation = self._occupations.get(lease)
                if occupation and time.monotonic() - occupation.since > _ABANDON_SECONDS:
                    occupation.slot.interrupt()
