"""Keeps the slots busy with slices from the queue: one thread per slot, and one for the leases.

A slice can't end within a generation, and a generation can take minutes. While a slot's slice is
overdue, a spare slot serves the other runs. A run that is overdue on a spare too is stopped and
marked as slow, and then waits for a regular slot.
"""

import itertools
import logging
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from roids_service import metrics
from roids_service.jobs.slot import OVERDUE_SECONDS, Slot
from roids_service.processes.child import WorkerLostError
from roids_service.store.database import OUTAGES, cause_of
from roids_service.store.jobs.queue import Claim, Lease, RunQueue
from roids_service.store.jobs.slices import Failure, SliceResult

_FIRST_BACKOFF = 1.0
_LONGEST_BACKOFF = 30.0
_RENEWALS_PER_LEASE = 8
# A slice that nobody wants any more is cheaper to sit out than a new worker, up to this age.
_ABANDON_SECONDS = 5.0
_LONGEST_ON_A_SPARE = 2 * OVERDUE_SECONDS
_SPARE_KEPT_SECONDS = 10.0

_log = logging.getLogger(__name__)


@dataclass
class _Lane:
    slot: Slot
    is_spare: bool = False
    retired: threading.Event = field(default_factory=threading.Event)
    spare: "_Lane | None" = None
    overdue_at: float = 0


@dataclass
class _ActiveSlice:
    lane: _Lane
    since: float
    is_slow: bool
    is_computing: bool = True
    is_stopped: bool = False


class Dispatcher:
    """Works on the queue inside a `with` block, and hands its runs back at the end of it."""

    def __init__(self, queue: RunQueue, slots: Iterable[Slot]) -> None:
        self._queue = queue
        self._first_slots = slots
        self._stopping = threading.Event()
        self._lock = threading.Condition()
        self._lanes: dict[Slot, _Lane] = {}
        self._active: dict[Lease, _ActiveSlice] = {}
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
        self._start_lane(lane)

    def remove(self, slot: Slot) -> None:
        """Close the slot. Its run goes back to the queue."""
        with self._lock:
            lane = self._lanes.pop(slot)
        metrics.SLOTS.dec()
        self._retire(lane)

    def wake(self) -> None:
        """Send one idle slot to the queue. If it finds a run, it sends the next."""
        with self._lock:
            self._may_have_work = True
            self._lock.notify()

    def _retire(self, lane: _Lane) -> None:
        with self._lock:
            lane.retired.set()
            self._lock.notify_all()
        lane.slot.close()
        if lane.spare is not None:
            self._retire(lane.spare)

    def _start_lane(self, lane: _Lane) -> None:
        self._start(threading.Thread(target=self._keep_busy, args=[lane], name="slot", daemon=True))

    def _start(self, thread: threading.Thread) -> None:
        thread.start()
        with self._lock:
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
        claim = self._queue.claim(slow_too=not lane.is_spare)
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
        active = _ActiveSlice(lane, time.monotonic(), claim.is_slow)
        with self._lock:
            self._active[claim.lease] = active
        try:
            outcome = self._compute(active, claim)
        except WorkerLostError as error:
            is_loss = not (self._stopping.is_set() or active.is_stopped)
            if is_loss:
                metrics.SLICES.labels("lost").inc()
                _log.warning("worker lost", extra={"run": claim.lease.run_id, "cause": str(error)})
            self._queue.release(claim.lease, worker_lost=is_loss)
            self.wake()
            return None
        else:
            metrics.SLICES.labels("failed" if isinstance(outcome, Failure) else "computed").inc()
            return self._settle(active, claim, outcome)
        finally:
            with self._lock:
                del self._active[claim.lease]

    def _compute(self, active: _ActiveSlice, claim: Claim) -> SliceResult | Failure:
        try:
            with metrics.BUSY_SLOTS.track_inprogress():
                return active.lane.slot.compute(claim.task, lambda: self._table(claim.lease))
        finally:
            metrics.SLICE_SECONDS.inc(time.monotonic() - active.since)
            with self._lock:
                active.is_computing = False

    def _settle(
        self, active: _ActiveSlice, claim: Claim, outcome: SliceResult | Failure
    ) -> Claim | None:
        """Keeps trying. Dropping the slice would count against its run, as if its worker died."""
        lane, was_quick = active.lane, time.monotonic() - active.since < OVERDUE_SECONDS
        for attempt in itertools.count():
            try:
                if active.is_slow and was_quick:
                    self._queue.mark(claim.lease, is_slow=False)
                goes_on = not (lane.is_spare or lane.retired.is_set())
                return self._queue.settle(claim.lease, outcome, claim_next=goes_on)
            except OUTAGES as error:
                if attempt == 0:
                    fields = {"run": claim.lease.run_id, "cause": cause_of(error)}
                    _log.error("slice not stored yet", extra=fields)
                if lane.retired.wait(_FIRST_BACKOFF):
                    break
        return None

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
                self._relieve_overdue_slots()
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
            leases = list(self._active)
        for lease in self._queue.renew(leases) if leases else ():
            with self._lock:
                active = self._active.get(lease)
                if active and time.monotonic() - active.since > _ABANDON_SECONDS:
                    self._stop(active)

    def _stop(self, active: _ActiveSlice) -> None:
        with self._lock:
            if active.is_computing:
                active.is_stopped = True
                active.lane.slot.interrupt()

    def _relieve_overdue_slots(self) -> None:
        now = time.monotonic()
        with self._lock:
            busy = {lease: each for lease, each in self._active.items() if each.is_computing}
            lanes = list(self._lanes.values())
        for lease, active in busy.items():
            lane = active.lane
            most = _LONGEST_ON_A_SPARE if lane.is_spare else OVERDUE_SECONDS
            if not active.is_slow and now - active.since > most:
                self._queue.mark(lease, is_slow=True)
                active.is_slow = True
            if active.is_slow and lane.is_spare:
                self._stop(active)
            elif active.is_slow:
                lane.overdue_at = now
        for lane in lanes:
            if lane.spare is None and lane.overdue_at == now and self._queue.has_quick_run():
                self._add_spare(lane)
            elif lane.spare is not None and now - lane.overdue_at > _SPARE_KEPT_SECONDS:
                spare, lane.spare = lane.spare, None
                with self._lock:
                    for active in self._active.values():
                        active.is_stopped |= active.lane is spare
                self._retire(spare)

    def _add_spare(self, lane: _Lane) -> None:
        with self._lock:
            if not lane.retired.is_set():
                lane.spare = _Lane(lane.slot.spare(), is_spare=True)
                self._start_lane(lane.spare)
