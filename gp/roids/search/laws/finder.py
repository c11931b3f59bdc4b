"""The law finder's search: a pool of candidates, of which one at a time is *expanded*.

An expansion attaches many templates to the candidate. Each gets dozens of random starts, which
race on a few dozen rows. The best few are polished on all the sample's rows, and join the pool.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roids.search.laws import templates
from roids.search.laws.fitter import MOST_NODES, Fitter, Mask, Starts
from roids.search.laws.form import EXP, PRODUCT, SUM, Form
from roids.search.laws.growth import Grower, Growth
from roids.search.laws.polishing import Candidate, Polisher, length_of, parts_of
from roids.search.laws.prices import FUNCTIONS, Prices
from roids.search.laws.rewriting import bracketed, collapsed
from roids.search.laws.sample import Sample, View

_POOL = 80
_MOST_MOVES, _MOST_MOVES_OF_A_LARGE_FORM, _LARGE = 30, 20, 7
_ESTIMATED, _POLISHED = 8, 4  # Of an expansion's results.
_MOST_BETTER = 2  # A result is not polished if more members are both cheaper and closer.
_MOST_LINEAR = 6  # With more columns, linear formulas are left to the search for sums.
_RACE_ROWS = (64, 96)  # For a small form, and for a large one.
_MOST_LOOSE = 26  # With more free values than this, columns that the form lacks stay out.
# On precise data any further template fits better, and a wrong form would grow for ever. So a
# parent is among the best under a limit on the price, which is that of a product of all columns,
# and some room from this range.
_ROOM = (8.0, 60.0)
_VISITS_EXPONENT = 2.0
_NEARLY_BEST = 20.0  # In nats. Only such candidates are pruned.
_CHANCE_OF_ANOTHER_VIEW = 0.2
_CHANCE_OF_BRACKETS = 0.4
_CHANCE_OF_A_DEEP_PLACE = 0.4  # Against one in the outermost sum.


class _Result(NamedTuple):
    length: float  # A rough one, on the rows of the race.
    form: Form
    is_exact: bool


@dataclass
class Member:
    candidate: Candidate
    visits: int = 0  # A first form has −1 until it is expanded.


class LawFinder:
    def __init__(
        self, sample: Sample, primitives: Collection[str], max_nesting: float, pool: list[Member]
    ) -> None:
        self._sample, self._max_nesting, self.pool = sample, max_nesting, pool
        self.prices, self.fitter = Prices(sample, primitives), Fitter(sample)
        self._polisher = Polisher(sample, self.prices, self.fitter)
        kinds = {SUM, *(kind for kind, name in FUNCTIONS.items() if name in primitives)}
        self._factors, self._terms = (
            [each for each in group if templates.kinds_in(each.part) <= kinds]
            for group in (templates.FACTORS, templates.TERMS)
        )

    @property
    def best(self) -> Candidate:
        return min((member.candidate for member in self.pool), key=lambda each: each.length)

    def start(self) -> None:
        """Fill the pool with a constant, the best product of powers in each view, and a line."""
        sample, constant = self._sample, Form.constant(len(self._sample.columns))
        constant.values[1, 0] = np.median(sample.targets) or 1.0
        self.pool.append(Member(self._polisher.fitted(constant, 0, unsure=1)))
        if not len(sample.columns):
            return
        for number, view in enumerate(sample.views):
            form = self._through_logarithms()
            starts, free = Starts.of(form), self.fitter.loosened(form, ~sample.is_indicator)
            self.fitter.improve(form, starts, free, view, 30, unsure=1)
            self._admit(self._polisher.polished(starts.form(form)), visits=-1)
            self._admit(self._polisher.fitted(starts.form(form), number))
        if len(sample.columns) <= _MOST_LINEAR and not self.best.is_exact:
            self._admit(self._polisher.fitted(self._linear(), 0))

    def expand(self, random: np.random.RandomState) -> None:
        member = self._parent(random)
        member.visits = max(member.visits, 0) + 1
        form, sample = member.candidate.form, self._sample
        number = member.candidate.view
        if random.random_sample() < _CHANCE_OF_ANOTHER_VIEW and member.visits > 1:
            number = random.randint(len(sample.views))
        n_rows = _RACE_ROWS[len(form.of_kind(PRODUCT)) * len(sample.columns) > 8]
        view = sample.views[number].part(random.permutation(sample.n_rows)[:n_rows])
        in_use = (form.values[:, 1:] != 0).any(axis=0)
        results, is_solved = [], self.best.is_exact
        for growth in self._moves(form, Grower(sample, in_use, random), random):
            results.append(self._race(growth, view, in_use))
            if results[-1].is_exact and not is_solved:
                break
        forms = self._promising(results, random)
        if member.visits == 1:
            parts = random.permutation(parts_of(form))[:_POLISHED].tolist()
            forms += [self._refitted(collapsed(form.without(n)), view, in_use) for n in parts]
        self._polish_some(forms, number)
        self._trim()

    def _promising(self, results: list[_Result], random: np.random.RandomState) -> list[Form]:
        """The best few, the best of each size, and some by lot, or each visit would be alike."""
        results = sorted(results, key=lambda result: result.length)
        sizes = [len(result.form.kinds) for result in results]
        firsts = [
            place for place, size in enumerate(sizes) if size < min(sizes[:place], default=99)
        ]
        lot = random.permutation(min(len(results), 2 * _ESTIMATED)).tolist()
        places = list(dict.fromkeys([*range(min(3, len(results))), *firsts, *lot]))
        return [results[place].form for place in places[:_ESTIMATED]]

    def _polish_some(self, forms: list[Form], view: int) -> None:
        waiting = [self._polisher.estimated(form, view) for form in forms]
        waiting = sorted((each for each in waiting if each.misfit < math.inf), key=length_of)
        for _ in range(min(_POLISHED, len(waiting))):
            ranks = [self._n_better(each) + self._is_known(each) for each in waiting]
            if min(ranks) > _MOST_BETTER:
                break
            self._admit(self._polisher.polished(waiting.pop(ranks.index(min(ranks))).form))

    def _is_known(self, candidate: Candidate) -> int:
        """Counts as several better members, if one with as many nodes fits just as well."""
        return _MOST_BETTER * any(
            len(other.form.kinds) == len(candidate.form.kinds)
            and abs(other.sigma / candidate.sigma - 1) < 1e-3
            and other.price <= candidate.price
            for other in (member.candidate for member in self.pool)
        )

    def _through_logarithms(self) -> Form:
        sample, form = self._sample, Form.constant(len(self._sample.columns))
        rows = sample.targets != 0
        # A column whose zeros are zeros of the target may be a factor. No other with zeros can be.
        usable = ~(sample.logs[:, rows] < -1e3).any(axis=1) & ~sample.is_indicator
        design = np.vstack([np.ones(rows.sum()), sample.logs[usable][:, rows]]).T
        solution = np.linalg.lstsq(design, np.log(np.abs(sample.targets[rows])))[0]
        form.values[1, 0] = math.exp(np.clip(solution[0], -300, 300))
        form.values[1, 1:][usable] = solution[1:].clip(-8, 8)
        form.values[1, 1:][sample.has_zeros] = np.abs(form.values[1, 1:][sample.has_zeros])
        form.odd[1, 1:] = sample.sign_rule
        return form

    def _linear(self) -> Form:
        sample, count = self._sample, len(self._sample.columns)
        form = Form.constant(count).extended([PRODUCT] * count, [0] * count)
        columns = np.exp(sample.logs) * sample.signs
        means, centre = columns.mean(axis=1), sample.targets.mean()
        slopes = np.linalg.lstsq(np.nan_to_num(columns.T - means), sample.targets - centre)[0]
        form.values[1:, 0] = [centre - slopes @ means, *slopes]
        form.values[2:, 1:], form.odd[2:, 1:] = np.eye(count), np.diag(sample.is_signed)
        return form

    def _parent(self, random: np.random.RandomState) -> Member:
        members = sorted(self.pool, key=lambda member: member.candidate.length)
        if unvisited := [member for member in members if member.visits < 0]:
            return unvisited[0]
        low, high = _ROOM
        first = self.prices.of_all_columns
        limit = first + low * (high / low) ** random.random_sample()
        if (best := members[0].candidate).is_exact:
            limit = min(limit, best.price)
        limit = max(limit, sorted(member.candidate.price for member in members)[:3][-1])
        members = [member for member in members if member.candidate.price <= limit]
        turns = [(1 + m.visits) ** _VISITS_EXPONENT * rank for rank, m in enumerate(members, 1)]
        return members[turns.index(min(turns))]

    def _moves(self, form: Form, grower: Grower, random: np.random.RandomState) -> Iterator[Growth]:
        has_room = len(form.kinds) + 2 <= MOST_NODES
        if len(form.children(0)) > 1 and has_room and random.random_sample() < _CHANCE_OF_BRACKETS:
            form = bracketed(form, 0)
            yield Growth(form, Starts.of(form), len(form.kinds), 0)
        moves: list[tuple[float, int, templates.Template | None]] = []
        for node, kind in enumerate(form.kinds.tolist()):
            is_outermost = form.parents[node] <= 0
            chance = 1.0 if is_outermost else _CHANCE_OF_A_DEEP_PLACE
            if kind == PRODUCT:
                moves += [
                    (chance * template.chance**2, node, template) for template in self._factors
                ]
                moves.append((1.0, node, None))
            else:
                chance = 2.0 if kind == SUM else 0.7
                terms = [
                    p
                    for p in self._terms
                    if kind != EXP or p.part != templates.Term(templates.CONSTANT)
                ]
                moves += [(chance * template.chance**2, node, template) for template in terms]
        turns = random.exponential(size=len(moves)) / [chance for chance, *_ in moves]
        for turn in turns.argsort()[
            : _MOST_MOVES if len(form.kinds) < _LARGE else _MOST_MOVES_OF_A_LARGE_FORM
        ]:
            _, node, template = moves[turn]
            growth = (
                grower.attach(form, node, template) if template else grower.redraw(form, node, 40)
            )
            grown = growth.form
            nesting = max(map(grown.nesting, grown.factors()), default=0)
            if len(grown.kinds) <= MOST_NODES and nesting <= self._max_nesting:
                yield growth

    def _race(self, growth: Growth, view: View, in_use: Mask) -> _Result:
        """The starts first run with the new template's exponents as drawn.

        The best go on in two ways: like that, and with all exponents free.
        """
        (form, starts, first_new, unsure), fitter = growth, self.fitter
        loose = fitter.loosened(form, np.ones_like(in_use))
        if np.count_nonzero(loose) > min(_MOST_LOOSE, view.n_cases // 3):
            loose = fitter.loosened(form, in_use)
        tight = fitter.loosened(form, np.zeros_like(in_use))
        if unsure and unsure not in form.anchors() and unsure < first_new < len(form.kinds):
            tight[unsure] |= loose[unsure] & np.append(True, in_use)
        tight[first_new:, 1:] = False
        tight[form.kinds != PRODUCT, 0] &= np.arange(len(tight))[form.kinds != PRODUCT] < first_new
        outcomes = fitter.improve(form, starts, tight, view, 3, unsure)
        free = starts.best(outcomes, 8)
        starts = starts.best(outcomes, 3)
        free = free.best(fitter.improve(form, free, loose, view, 6), 2)
        results = []
        for finalists, mask in ((starts, tight), (free, loose)):
            outcomes = fitter.improve(form, finalists, mask, view, 25)
            best = int(outcomes[:, 0].argmin())
            n_free = np.count_nonzero(mask)
            length = (
                outcomes[best, 0] + n_free * (1 + n_free / view.n_cases) + 0.7 * len(form.kinds)
            )
            if n_free >= view.n_cases - 1:
                length = math.inf
            is_exact = outcomes[best, 1] < 1e-9 and 2 * n_free < view.n_cases
            results.append(_Result(float(length), finalists.form(form, best), bool(is_exact)))
        return min(results, key=lambda result: result.length)

    def _refitted(self, form: Form, view: View, in_use: Mask) -> Form:
        starts = Starts.of(form)
        self.fitter.improve(form, starts, self.fitter.loosened(form, in_use), view, 25, unsure=1)
        return starts.form(form)

    def _admit(self, candidate: Candidate, visits: int = 0) -> None:
        """One member is kept for each outline."""
        if candidate.length == math.inf:
            return
        if all(candidate.length < each.candidate.length + _NEARLY_BEST for each in self.pool):
            candidate = self._polisher.pruned(candidate)
        outline = candidate.form.outline()
        for member in self.pool:
            if len(member.candidate.form.kinds) != len(candidate.form.kinds):
                continue
            if member.candidate.form.outline() == outline:
                gain = member.candidate.length - candidate.length
                if gain > 0:
                    member.candidate = candidate
                if gain > 0.1 * self._polisher.n_counted:
                    member.visits = min(member.visits, 0)
                if visits < 0:
                    member.visits = visits
                return
        self.pool.append(Member(candidate, visits))

    def _n_better(self, candidate: Candidate) -> int:
        return sum(
            other.candidate.price <= candidate.price and other.candidate.misfit < candidate.misfit
            for other in self.pool
        )

    def _trim(self) -> None:
        if len(self.pool) > _POOL:
            self.pool[:] = sorted(self.pool, key=lambda each: self._n_better(each.candidate))[
                :_POOL
            ]
