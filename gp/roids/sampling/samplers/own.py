"""A caller's own `Sampler`, made to keep the rules of a session."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.fitness import Results
from roids.sampling.order import Floats, Indices
from roids.sampling.samplers.base import Measurement, Sampler
from roids.sampling.samplers.method import Draw, Method, State

_SET_BY_THE_SESSION = ("settings", "n_cases", "strata")


@dataclass(frozen=True, kw_only=True)
class Own(Method):
    learns = learns_from_every_part = True

    given: Sampler

    def draw(self, generation: int) -> Draw:
        cases, fault = np.asarray(self._inner.ask(generation)), None
        if cases.shape != (self.size,) or cases.dtype.kind not in "iu":
            fault = f"{self.size} integers, but gave {cases.size} of type {cases.dtype}"
        elif len(np.unique(cases[(cases >= 0) & (cases < self.n_cases)])) < len(cases):
            fault = f"different cases from 0 to {self.n_cases - 1}"
        if fault:
            raise self._refusal(f"ask must give {fault}")
        return Draw(self._completed(cases.astype(np.int64), generation))

    def lesson(self, generation: int, cases: Indices, results: Results) -> State:
        told = cases.copy(), results.told.copy()
        return self._after("tell", lambda own: own.tell(generation, *told))

    def measurement(self, cases: Indices, errors: Floats) -> State:
        return self._after("measured", lambda own: own.measured(cases.copy(), errors.copy()))

    def snapshot(self) -> State:
        return _learnt(self.given)

    def restored(self, state: State) -> Self:
        given = _with(self.given, state)
        excluded = np.asarray(given.excluded, np.int64)
        return replace(self, given=given, excluded=excluded, warnings=tuple(given.warnings))

    @property
    def request(self) -> Measurement | None:
        request = self._inner.request
        return request and Measurement(*(np.asarray(each, np.int64) for each in request))

    @property
    def size(self) -> int:
        return self._inner.size

    @property
    def hard(self) -> Indices:
        return np.asarray(self._inner.hard, np.int64)

    @cached_property
    def _inner(self) -> Sampler:
        """A copy, so that nothing that it does to itself changes what the session has stored."""
        own = {name: getattr(self, name) for name in _SET_BY_THE_SESSION}
        return _with(self.given, copy.deepcopy(_learnt(self.given)) | own)

    def _after(self, name: str, call: Callable[[Sampler], Sampler | None]) -> State:
        own = replace(self)._inner
        if not isinstance(result := call(own), type(own) | None):
            raise self._refusal(f"{name} must give a sampler, but gave a {type(result).__name__}")
        return _learnt(own if result is None else result)

    def _completed(self, cases: Indices, generation: int) -> Indices:
        """Cases that the subset must hold take the place of its last ones that it need not."""
        required = self.always
        if self.strata is not None:
            others = self.random(generation).permutation(self.n_cases)
            candidates = np.concatenate([cases, others])
            firsts = candidates[np.unique(self.strata[candidates], return_index=True)[1]]
            required = np.concatenate([required, firsts[self.strata_to_cover]])
        missing = required[~np.isin(required, cases)]
        cases[np.flatnonzero(~np.isin(cases, required))[::-1][: len(missing)]] = missing
        return cases

    def _refusal(self, cause: str) -> InvalidInputError:
        return InvalidInputError("invalid_subset", f"{type(self.given).__name__}.{cause}.")


def _learnt(sampler: Sampler) -> dict[str, object]:
    """What a `cached_property` holds is not learnt, and would go stale."""
    return {
        name: value
        for name, value in vars(sampler).items()
        if name not in _SET_BY_THE_SESSION
        and not isinstance(getattr(type(sampler), name, None), cached_property)
    }


def _with(sampler: Sampler, attributes: State) -> Sampler:
    new = object.__new__(type(sampler))
    vars(new).update({"excluded": (), "warnings": (), **_learnt(sampler), **attributes})
    return new
