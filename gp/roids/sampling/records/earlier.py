"""Reading what `adaptive` stored up to version 0.3: its states of the formats 1 and 2.

Those sessions worked their findings out of the states, and did not store a subset that they had
only offered. This works both out once, when a pickle is opened or a database is migrated.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from roids.sampling.order import NO_CASES, Floats, Indices
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import Stored, Subsets, Update
from roids.sampling.samplers.method import Draw, State
from roids.sampling.values.evidence import have_wrong_targets
from roids.streams import output, stream_for

_SPREADS = ("cases", "levels", "spreads", "is_censored")


def carried_over(
    plan: Plan, log: list[Update], state_of: Callable[[int], State], served: Container[int]
) -> tuple[Subsets, State]:
    """The open offers, and a state with the findings."""

    def after(update: Update, generation: int) -> _Earlier:
        sampler = _Earlier(plan, generation, state_of(update.base))
        for each in log:
            if update.base < each.number <= update.number:
                sampler.step(state_of(each.number))
        return sampler

    offers, starts = {}, [each.since for each in log]
    for generation in {each.generation + 1 for each in log}:
        place = 0 if generation in served else bisect_right(starts, generation)
        if place and (source := log[place - 1]).is_kept:
            cases = after(source, generation).subset(generation)
            offers[generation] = Stored(Draw(cases), source.base, is_offer=True)
    return offers, after(log[-1], 2**53).findings()


class _Earlier:
    """Its attributes are a snapshot's arrays, whose names start with their record's."""

    def __init__(self, plan: Plan, generation: int, snapshot: State) -> None:
        self.blank, self.settings = plan.sampler_at(generation), plan.settings
        vars(self).update(
            {f"spreads_{name}": NO_CASES for name in _SPREADS}, spreads_has_outliers=0
        )
        vars(self).update({name: a if a.ndim else a.item() for name, a in snapshot.items()})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)

    def step(self: Any, lesson: State) -> None:
        """The excluded cases are as in the snapshot, since a change of them made a new one."""
        generation, advance, _, size, n_members, _, _ = lesson["step"].tolist()
        if generation >= self.progress_next_generation:
            self.progress_position = self._position(generation, size) + advance
            self.progress_next_generation = generation + 1
            self.progress_drawn += size
        self.progress_tells += 1
        self.progress_members += n_members
        self.progress_ignored += bool(len(self.progress_candidates))
        self.progress_candidates = lesson.get("candidates", NO_CASES)
        if self.pool_measurements and self.progress_ignored > 50:
            self.pool_measurements, self.pool_is_graded, self.pool_cases = 0, False, NO_CASES
        if "misses" in lesson:
            self._note(lesson["cases"], lesson["misses"], lesson["is_swept"], lesson["is_graded"])
        if "look" in lesson:
            self._spread(lesson["looked_at"], lesson["look"], lesson["may_be_errors"])

    def findings(self) -> State:
        if self._goes_by_spread:
            cases, hardness = self.spreads_cases, _relative(self.spreads_levels)
        elif self.pool_measurements:
            cases, hardness = self.pool_cases, self.pool_hardness
        else:
            cases, hardness = self.notes_cases, self._noted_hardness
        places = np.flatnonzero(hardness >= 2)
        measured = min(self.progress_pooled, self.progress_n_known)
        return {
            "excluded": self.excluded,
            "hard": cases[places[np.argsort(-hardness[places], kind="stable")]],
            "examined": np.array(measured if self.pool_measurements else len(cases)),
        }

    def subset(self, generation: int) -> Indices:
        size, n_cases, seed = self._size, self.blank.n_cases, self.settings.seed
        known, weights = self._weights
        picks = self.blank.always
        if self.blank.strata is not None:
            picks = np.append(picks, self._covering(self.blank.strata, known, weights, generation))
        if self.pool_measurements and (added := n_cases - self.progress_n_known):
            count = -(-(size - len(picks)) * added // n_cases)
            new = self.progress_n_known + _sweep(seed, added, generation * count, count)
            picks = np.append(picks, new[~np.isin(new, picks)])
        weights, free = np.where(np.isin(known, picks), 0.0, weights), size - len(picks)
        if self._goes_by_spread:
            share = min(2 * len(known) / min(n_cases, 2048), 1.0)
            free = int(min(2 / 3 * free + generation % 3 / 3, weights.sum() * share + 0.5))
        elif not self.pool_measurements:
            quarters = 1 + (self.progress_position >= n_cases)
            free = min((free * quarters + generation % 4) // 4, len(known) // 4)
        elif len(known) < self.progress_n_known:
            is_worn = self.progress_drawn > 4 * len(self.pool_cases)
            free = min((free + generation % 2) // 2 if is_worn else free, len(known) // 2)
        stream = stream_for("adaptive", seed, generation)
        picks = np.append(picks, known[_by_weight(weights, free, stream)])
        reach = 2 * size + 16 + len(self.excluded)
        ahead = _sweep(seed, n_cases, self._position(generation, size), reach)
        ahead = ahead[~np.isin(ahead, picks)]
        ahead = ahead[np.argsort(np.isin(ahead, self.excluded), kind="stable")]
        return np.append(picks, ahead)[:size].astype(np.int64)

    @property
    def _goes_by_spread(self) -> bool:
        is_signed = self.settings.transform != "none" and self.settings.sign > 0
        is_judged = is_signed or self.spreads_has_outliers
        return self.settings.selection == "tournament" and not is_judged

    @property
    def _noted_hardness(self) -> Floats:
        levels = _relative(self.notes_levels * (self.notes_strikes == 0))
        return np.where(levels > 1, 2 + levels, 0.0) if self.notes_is_graded else levels

    @property
    def _size(self) -> int:
        n, members = self.blank.n_cases, self.progress_members
        if self.settings.rate or self.settings.size:
            return self.settings.subset_size(n)
        if self._goes_by_spread:
            least = min(4, (n + 1) // 2)
            most = max(n // 10, min(n // 3, 30), least)
            grown = int(math.sqrt(2.0 * self.progress_drawn) * min(most / 100, 1))
            enough = max(64, 20_000 * self.progress_tells // max(members, 1))
            own = min(most, min(max(n // 10, least), 16) + grown, enough)
        elif self.settings.selection == "lexicase":
            own = min(max(n // 10, 10), 30, (n + 1) // 2)
        else:
            first = 10 if self.pool_is_graded else 7
            own = min(first + math.isqrt(members // 3300), 64, (n + 1) // 2)
        n_always, n_strata = len(self.blank.always), len(self.blank.strata_to_cover)
        wanted = n_always + max(own, n_strata + own // 2)
        return int(max(min(wanted, n - len(self.excluded)), n_always + n_strata, 1))

    @property
    def _weights(self) -> tuple[Indices, Floats]:
        if self._goes_by_spread:
            known, weights = self.spreads_cases, np.zeros(len(self.spreads_cases))
            if self.spreads_spreads.any():
                shares = self.spreads_spreads / self.spreads_spreads.max()
                weights = (
                    np.minimum(shares * (shares.sum() / np.square(shares).sum() / 0.5), 1) ** 2
                )
        elif self.pool_measurements:
            known, weights = self.pool_lineup, self.pool_chances
        elif self.notes_is_graded:
            known, weights = self.notes_cases, _relative(self.notes_levels) + 0.1
        else:
            weights = np.square(np.minimum(self._noted_hardness, 3.0) + 0.5)
            known, weights = self.notes_cases, np.where(self.notes_strikes == 0, weights, 0.0)
        is_graded = self.pool_is_graded if self.pool_measurements else self.notes_is_graded
        is_capped = self.settings.selection == "lexicase" and not is_graded
        return known, np.minimum(weights, 2.5) if is_capped else weights

    def _position(self, generation: int, size: int) -> int:
        skipped = (generation - self.progress_next_generation) % 2**24
        return int(self.progress_position + skipped * size)

    def _covering(self, strata: Indices, known: Indices, weights: Floats, at: int) -> Indices:
        stream = stream_for("adaptive strata", self.settings.seed, at)
        is_open = np.isin(np.arange(strata.max() + 1), self.blank.strata_to_cover)
        picks = NO_CASES
        if len(self.pool_cases) == len(strata):
            order = np.flatnonzero(weights * is_open[strata[known]] > 0)
            order = order[np.argsort(strata[known[order]], kind="stable")]
            _, starts, counts = np.unique(strata[known[order]], True, return_counts=True)
            ends = np.append(0.0, np.cumsum(weights[order]))
            shares = (output(stream, np.arange(len(starts))) >> np.uint64(11)) / 2.0**53
            points = ends[starts] + shares * (ends[starts + counts] - ends[starts])
            places = np.clip(ends.searchsorted(points, "right") - 1, starts, starts + counts - 1)
            picks = known[order[places]]
            is_open[strata[picks]] = False
        cases = np.arange(len(strata))
        keys = output(stream, cases) >> np.uint64(len(cases).bit_length() + 1)
        order = np.lexsort((keys, np.isin(cases, self.excluded), strata))
        return np.append(picks, order[np.unique(strata[order], True)[1]][is_open])

    def _note(self: Any, cases: Indices, misses: Floats, is_swept: Any, is_graded: Any) -> None:
        if self.notes_is_graded and not is_graded:
            self.notes_cases = self.notes_levels = self.notes_strikes = self.notes_recent = NO_CASES
        recent = self.notes_recent = np.append(self.notes_recent, misses[is_swept])[-64:]
        strikes, self.notes_is_graded = np.zeros(len(cases), np.int8), bool(is_graded)
        if not is_graded:
            usual = np.sort(recent)[len(recent) // 2] if len(recent) else 0.0
            misses = np.minimum(misses / max(1.4826 * usual, 1e-150), 1e6)
            strikes = (misses > 4) * (1 + np.isin(cases, self.notes_cases[self.notes_strikes > 0]))
        self._renew("notes", 4096, cases=cases, levels=misses, strikes=strikes)

    def _spread(self: Any, cases: Indices, look: Floats, may_be_errors: Any) -> None:
        levels, spreads, is_censored, is_alone = look.copy()
        _, places, old = np.intersect1d(cases, self.spreads_cases, return_indices=True)
        changes = levels * 0.5
        changes[places] = np.abs(levels[places] - self.spreads_levels[old])
        spreads = np.where(is_alone, changes, spreads)
        for new, before in (levels, self.spreads_levels), (spreads, self.spreads_spreads):
            new[places] = 0.5 * new[places] + 0.5 * before[old]
        self._renew(
            "spreads",
            2048,
            **dict(zip(_SPREADS, (cases, levels, spreads, is_censored), strict=True)),
        )
        if may_be_errors and not is_alone.any() and len(self.spreads_cases) >= 16:
            evidence = self.spreads_levels, self.spreads_spreads, self.spreads_is_censored > 0
            self.spreads_has_outliers = have_wrong_targets(*evidence, 3)

    def _renew(self, record: str, most: int, **new: Any) -> None:
        stays = ~np.isin(getattr(self, f"{record}_cases"), new["cases"])
        for name, values in new.items():
            old = getattr(self, f"{record}_{name}")
            setattr(self, f"{record}_{name}", np.append(old[stays], values)[-most:])


def _relative(sizes: Any) -> Any:
    return sizes / (sizes.sum() / len(sizes)) if sizes.sum() > 0 else sizes


def _by_weight(weights: Floats, count: int, stream: np.uint64) -> Indices:
    start, picks = (int(stream) >> 11) / 2**53, NO_CASES
    for _ in range(12):
        ends = weights.cumsum()
        if not (count and len(ends) and ends[-1] > 0):
            return picks
        places = ends.searchsorted((np.arange(count) + start) * (ends[-1] / count), "right")
        places = np.unique(places[places < len(ends)])
        picks, count = np.append(picks, places), count - len(places)
        weights = np.where(np.isin(np.arange(len(weights)), places), 0.0, weights)
    rest = np.argsort(-weights, kind="stable")[:count]
    return np.append(picks, rest[weights[rest] > 0])


def _sweep(seed: int | str, n_cases: int, position: int, count: int) -> Indices:
    word = int(stream_for("adaptive sweep", seed))
    stride = int(n_cases * ((math.sqrt(5) - 1) / 2)) + (word >> 32) % (n_cases // 50 + 1)
    while math.gcd(stride, n_cases) != 1:
        stride += 1
    steps = range(position, position + min(count, n_cases))
    return np.array([(word + step * stride) % n_cases for step in steps], np.int64)
