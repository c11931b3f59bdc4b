"""GEPA's minibatches, picked by a session."""

import warnings
from typing import Any

from roids.errors import InvalidInputError
from roids.sampling.session import Session

# In each iteration's entry of GEPA's trace: its minibatches' cases, and the parents' scores.
_CASES, _SCORES = "roids_cases", "roids_scores"
_MOST_DRAWS = 10


class Minibatches:
    """Give it to `gepa.optimize` both as `batch_sampler` and in `callbacks`.

    Each minibatch is one generation of the session, which is told the parent's scores on it.

    Args:
        session: A `roids.Session` or the SDK's, with `direction="maximize"` and a case for each
            training example. It is rewound first. By default an "adaptive" one is made.
        size: The examples in a minibatch.
        seed: Of the default session.
    """

    def __init__(self, session: Any = None, *, size: int = 3, seed: int | str = 0) -> None:
        if session is not None and session.settings.direction != "maximize":
            raise InvalidInputError(
                "invalid_request",
                'GEPA has scores, so it needs a session with direction="maximize".',
            )
        self.session = session
        self._size, self._seed = size, seed
        self._trace: list[dict[str, Any]] = []
        self._n_told = 0  # Entries of the trace.
        self._generation = 0  # The first of the earliest entry that was not told.

    def next_minibatch_ids(self, loader: Any, state: Any) -> list[Any]:
        """Internal: GEPA calls it once for each proposal."""
        ids = list(loader.all_ids())
        if state.full_program_trace is not self._trace:
            self._start(state.full_program_trace, len(ids))
        if len(ids) > self.session.n_cases:
            self.session.grow(len(ids))
        for entry in self._trace[self._n_told : -1]:
            self._tell(entry)
        drawn = self._trace[-1].setdefault(_CASES, [])
        for _ in range(_MOST_DRAWS):
            cases = self._cases(self._generation + len(drawn), len(ids))
            is_new = set(cases) not in [set(each or ()) for each in drawn]
            drawn.append(None)
            if is_new:
                break
        drawn[-1] = cases
        return [ids[case] for case in cases]

    def on_evaluation_end(self, event: Any) -> None:
        """Internal: GEPA swallows a callback's errors, so the session is told later."""
        if event["candidate_idx"] is not None and self._trace:
            self._trace[-1].setdefault(_SCORES, []).append([*map(float, event["scores"])])

    def _start(self, trace: list[dict[str, Any]], n_cases: int) -> None:
        """It raises nothing, since GEPA may swallow an error and then ask again for ever."""
        if self.session is not None and self.session.n_cases > n_cases:
            warnings.warn(
                f"The session has {self.session.n_cases} cases, but trainset has {n_cases}. A "
                "default session takes its place.",
                stacklevel=2,
            )
            self.session = None
        if self.session is None:
            self.session = Session(
                n_cases=n_cases,
                method="adaptive",
                direction="maximize",
                measure_rate=0,
                seed=self._seed,
            )
        self._trace, self._n_told, self._generation = trace, 0, self.session.first_generation
        self.session.rewind(self._generation)

    def _cases(self, generation: int, n_cases: int) -> list[int]:
        cases = self.session.cases(generation, size=min(self._size, n_cases))
        return [case - self.session.settings.index_base for case in cases]

    def _tell(self, entry: dict[str, Any]) -> None:
        if _CASES in entry and "tasks" in entry and _SCORES not in entry:
            warnings.warn(
                "Minibatches gets no scores, and so picks at random. Pass it in callbacks too.",
                stacklevel=2,
            )
        drawn, scores = entry.get(_CASES, []), iter(entry.get(_SCORES, []))
        generations = range(self._generation, self._generation + len(drawn))
        # After a resume this draws them again, which a session with another seed does otherwise.
        served = [self._cases(each, self.session.n_cases) for each in generations]
        for generation, cases, again in zip(generations, drawn, served, strict=True):
            if cases and (row := next(scores, None)) and cases == again:
                by_case = self.session.settings.layout == "cases_by_individuals"
                self.session.tell(generation, [[each] for each in row] if by_case else [row])
        self._generation, self._n_told = generations.stop, self._n_told + 1
