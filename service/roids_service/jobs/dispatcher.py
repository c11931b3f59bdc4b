"""Keeps the slots busy with slices from the queue: one thread per slot, and one for the leases."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from roids_service.jobs.slot import Slot, WorkerLostError
from roids_service.store.queue import Claim, Lease, RunQueue

# Runs from other servers and leases that ended announce themselves in no other way.
_POLL_SECONDS = 1.0
_LONGEST_BACKOFF = 30.0
_RENEWALS_PER_LEASE = 4
# A slice that nobody wants any more is cheaper to sit out than a new worker, up to this age.
_ABANDON_SECONDS = 5.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Occupation:
    slot: Slot
    since: float


class Dispatcher:
    """Works on the queue inside a `with` block, and hands its runs back at the end of it."""

    def __init__(self, queue: RunQueue, slots: Sequence[Slot]) -> None:
        self._queue = queue
        self._slots = slots
        self._stopping = threading.Event()
        self._wakers = [threading.Event() for _ in slots]
        self._occupations: dict[Lease, _Occupation] = {}
        self._lock = threading.Lock()
        self._threads = [
            threading.Thread(target=self._keep_busy, args=pair, name="slot", daemon=True)
            for pair in zip(slots, self._wakers, strict=True)
        ]
        self._threads.append(threading.Thread(target=self._keep_leases, name="leases", daemon=True))

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self.wake()
        for slot in self._slots:
            slot.close()
        for thread in self._threads:
            thread.join()

    def wake(self) -> None:
        """Tell idle slots that a run is waiting."""
        for waker in self._wakers:
            waker.set()

    def _keep_busy(self, slot: Slot, waker: threading.Event) -> None:
        backoff = _POLL_SECONDS
        while True:
            waker.clear()
            if self._stopping.is_set():
                return
            try:
                slot.prepare()
                if claim := self._queue.claim():
                    self._work_through(slot, claim)
                else:
                    waker.wait(_POLL_SECONDS)
                backoff = _POLL_SECONDS
            except Exception:
                if not self._stopping.is_set():
                    _log.exception("A slot can't work, and tries again in %.0f s", backoff)
                self._stopping.wait(backoff)
                backoff = min(2 * backoff, _LONGEST_BACKOFF)

    def _work_through(self, slot: Slot, claim: Claim | None) -> None:
        while claim is not None:
            claim = self._compute(slot, claim)

    def _compute(self, slot: Slot, claim: Claim) -> Claim | None:
        lease = claim.lease
        with self._lock:
            self._occupations[lease] = _Occupation(slot, time.monotonic())
        try:
            outcome = slot.compute(claim.task, lambda: self._table(lease))
        except WorkerLostError as error:
            stopping = self._stopping.is_set()
            if not stopping:
                _log.warning("The worker of run %s is gone (%s)", lease.run_id, error)
            self._queue.release(lease, worker_lost=not stopping)
            self.wake()
            return None
        finally:
            with self._lock:
                del self._occupations[lease]
        return self._queue.settle(lease, outcome, claim_next=not self._stopping.is_set())

    def _table(self, lease: Lease) -> bytes:
        table = self._queue.table(lease.run_id)
        if table is None:
            raise WorkerLostError("the run was deleted")
        return table

    def _keep_leases(self) -> None:
        while not self._stopping.wait(self._queue.lease_seconds / _RENEWALS_PER_LEASE):
            with self._lock:
                leases = list(self._occupations)
            try:
                for lease in self._queue.renew(leases) if leases else ():
                    self._abandon(lease)
            except Exception:
                _log.exception("The leases could not be renewed")

    def _abandon(self, lease: Lease) -> None:
        with self._lock:
            occupation = self._occupations.get(lease)
            if occupation and time.monotonic() - occupation.since > _ABANDON_SECONDS:
                occupation.slot.interrupt()
