"""The rules of a session, for every sampler, in the library and on a server alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from roids.errors import ConflictError
from roids.sampling.driver import asking, telling
from roids.sampling.records.findings import Findings, findings_of
from roids.sampling.records.replay import Replay
from roids.sampling.records.storage import OvertakenError
from roids.sampling.settings import INTEGER_LIMIT

T = TypeVar("T")


@dataclass(frozen=True)
class Driver(Replay):
    """Each call reads the session, and starts over if another call changes it meanwhile."""

    def ask(self, question: asking.Question) -> asking.Answer:
        return _settled(lambda: asking.ask(self, question))

    def tell(self, generation: int, values: Any, *, offers: bool = False) -> telling.Outcome:
        """With `offers`, the outcome has the next subset, which does not count as served yet."""
        return _settled(lambda: telling.tell(self, generation, values, offers))

    def measured(self, generation: int, errors: Any, *, offers: bool = False) -> telling.Outcome:
        return _settled(lambda: telling.measured(self, generation, errors, offers))

    def findings(self) -> Findings:
        def read() -> Findings:
            view = self.storage.view(INTEGER_LIMIT)
            sampler = self.sampler(view.plan, view.update, INTEGER_LIMIT)
            return findings_of(sampler, self.storage.updates())

        return _settled(read)

    def rewind(self, generation: int) -> None:
        def rewind() -> None:
            view = self.storage.view(generation)
            last = self.storage.last_before(generation, 2 * INTEGER_LIMIT)
            if view.plan.learns and last and not last.is_kept:
                raise ConflictError(
                    "history_expired",
                    f"What the session knew before generation {generation} is gone, because "
                    f"keep_refreshes is {view.plan.keep_refreshes}. Rewind to a later generation, "
                    "or to the first.",
                )
            self.storage.rewind(view, generation, last, view.plan.rewound(generation))

        _settled(rewind)

    def grow(self, generation: int | None, n_cases: int, strata: Any) -> None:
        """Generations from that one on are forgotten, since they were drawn from fewer cases."""

        def grow() -> None:
            view = self.storage.view(INTEGER_LIMIT)
            plan, last, latest = view.plan, view.update, view.latest_generation
            start = generation
            if start is None:
                start = plan.first_generation if latest is None else latest + 1
            known_up_to = last and max(last.generation, last.told_up_to or 0)
            if (grown := plan.grown(start, n_cases, strata, known_up_to)) is not plan:
                last = self.storage.last_before(start, max(start, 1))
                self.storage.rewind(view, start, last, grown)

        _settled(grow)


def _settled(call: Callable[[], T]) -> T:
    while True:
        try:
            return call()
        except OvertakenError:
            continue
