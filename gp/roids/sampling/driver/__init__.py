"""The rules of a session, for every sampler, in the library and on a server alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from roids.sampling.driver import asking, forgetting, telling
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

    def tell(self, report: telling.Report) -> telling.Outcome:
        return _settled(lambda: telling.tell(self, report))

    def measured(self, report: telling.Report) -> telling.Outcome:
        return _settled(lambda: telling.measured(self, report))

    def findings(self) -> Findings:
        def read() -> Findings:
            view = self.storage.view(INTEGER_LIMIT)
            sampler = self.sampler(view.plan, view.update, INTEGER_LIMIT)
            return findings_of(sampler, self.storage.updates())

        return _settled(read)

    def rewind(self, generation: int) -> None:
        _settled(lambda: forgetting.rewind(self.storage, generation))

    def grow(self, generation: int | None, n_cases: int, strata: Any, costs: Any) -> None:
        _settled(lambda: forgetting.grow(self.storage, generation, n_cases, strata, costs))


def _settled(call: Callable[[], T]) -> T:
    while True:
        try:
            return call()
        except OvertakenError:
            continue
