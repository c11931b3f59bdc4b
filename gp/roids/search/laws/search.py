"""The law finder as a part of a run: its rows, its allowance of work, and its saved state."""

from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.data.split import frozen_generator
from roids.data.table import Indices, Table
from roids.expression.trees import Tree
from roids.search.checkpoint import SearchProgress
from roids.search.evolution.archive import unbeaten
from roids.search.fitting.noise import NoiseSetting
from roids.search.laws.finder import LawFinder, Member
from roids.search.laws.form import Form
from roids.search.laws.polishing import Candidate
from roids.search.laws.sample import Sample
from roids.search.laws.writing import written

MOST_ROWS = 480
_PREFIX = "laws_"
_GAIN = 8.0  # In nats. Less is no progress.
# Work is in microseconds, as `fitter.py` counts them. After an exact fit, a long form may yet be
# shortened. After any other, the search waits as long again as it took, and at least this long.
_PATIENCE = 2.0e6
_PATIENCE_FOR_EACH_NAT, _PRICE_OF_A_SHORT_FORM = 6.0e4, 24.0
_ROOM_OF_A_LAW = 18.0
_RUNNERS_UP = 4


@dataclass
class _Clock:
    allowed: float = 0.0
    spent: float = 0.0
    expansions: float = 0.0
    spent_at_gain: float = 0.0
    length_at_gain: float = np.inf


class LawSearch:
    def __init__(
        self,
        table: Table,
        rows: Indices,
        seed: int | str,
        primitives: Collection[str],
        max_nesting: int,
        noise: NoiseSetting,
        saved: Mapping[str, NDArray[Any]],
    ) -> None:
        self._seed, self._primitives = seed, primitives
        with np.errstate(all="ignore"):
            self._sample = Sample(table.X[rows], table.y[rows], table.root_weights(rows), noise)
        self._clock = _Clock(*np.asarray(saved.get(_PREFIX + "clock", ())).tolist())
        self._finder = LawFinder(self._sample, primitives, max_nesting, _pool_in(saved))

    @property
    def best(self) -> Candidate:
        return self._finder.best

    @property
    def is_short(self) -> bool:
        """A longer form is more likely a curve that happens to fit than a law."""
        return self.best.price <= self._finder.prices.of_all_columns + _ROOM_OF_A_LAW

    @property
    def spent(self) -> float:
        return self._clock.spent

    @property
    def spent_at_gain(self) -> float:
        return self._clock.spent_at_gain

    @property
    def is_settled(self) -> bool:
        clock, best = self._clock, self.best
        patience = max(_PATIENCE, clock.spent_at_gain)
        if best.is_exact:
            patience = _PATIENCE_FOR_EACH_NAT * (best.price - _PRICE_OF_A_SHORT_FORM)
            patience *= len(best.form.kinds) > 2  # Nothing is shorter than a single product.
        return clock.spent - clock.spent_at_gain >= patience or not len(self._sample.columns)

    @np.errstate(all="ignore")
    def work(self, allowance: float, progress: SearchProgress) -> None:
        """Go on for about that much work. Any excess is taken from the next allowances."""
        clock, finder, fitter = self._clock, self._finder, self._finder.fitter
        clock.allowed += allowance
        while not finder.pool or (clock.spent < clock.allowed and len(self._sample.columns)):
            fitter.work = fitter.evaluations = fitter.node_evaluations = 0
            if finder.pool:
                finder.expand(frozen_generator(f"laws {clock.expansions:.0f}", self._seed))
                clock.expansions += 1
            else:
                finder.start()
            clock.spent += max(fitter.work, 1000)
            progress.evaluations += int(fitter.evaluations)
            progress.node_evaluations += int(fitter.node_evaluations)
            if self.best.length < clock.length_at_gain - _GAIN:
                clock.spent_at_gain, clock.length_at_gain = clock.spent, self.best.length
            if self.best.is_exact and self.is_settled:
                clock.allowed = clock.spent

    def tree(self, candidate: Candidate) -> Tree:
        return written(candidate.form, self._sample, self._primitives)

    def finalists(self) -> list[Tree]:
        """Those that no cheaper one beats, and the few that describe the data most briefly."""
        pool = sorted((member.candidate for member in self._finder.pool), key=lambda c: c.length)
        prices, misfits = np.array([(each.price, each.misfit) for each in pool]).T
        places = {*unbeaten(prices, misfits).tolist(), *range(min(_RUNNERS_UP, len(pool)))}
        return [self.tree(pool[place]) for place in sorted(places)]

    def arrays(self) -> dict[str, NDArray[Any]]:
        pool = self._finder.pool
        forms = zip(*(member.candidate.form for member in pool), strict=True)
        arrays = dict(zip(Form._fields, map(np.concatenate, forms), strict=True))
        arrays["members"] = np.array(
            [(len(each.candidate.form.kinds), each.visits, *each.candidate[1:]) for each in pool]
        )
        arrays["clock"] = np.array(astuple(self._clock))
        return {_PREFIX + name: array for name, array in arrays.items()}


def _pool_in(saved: Mapping[str, NDArray[Any]]) -> list[Member]:
    pool, start = [], 0
    for size, visits, view, *scores in np.asarray(saved.get(_PREFIX + "members", ())).tolist():
        form = Form(*(saved[_PREFIX + name][start : start + int(size)] for name in Form._fields))
        pool.append(Member(Candidate(form.copy(), int(view), *scores), int(visits)))
        start += int(size)
    return pool
