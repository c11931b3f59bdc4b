"""A generation's subset: the cases that it must hold, then by weight, then the next in turn."""

from typing import NamedTuple

import numpy as np

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive import pacing
from roids.sampling.samplers.adaptive.drawing import (
    NO_CASES,
    among,
    any_of_each,
    by_weight,
    one_of_each,
    sweep,
)
from roids.sampling.samplers.adaptive.losses import Floats
from roids.sampling.samplers.adaptive.state import AdaptiveState
from roids.streams import stream_for

_LEXICASE_CAP = 2.5
_QUARTERS_BY_NOTES = 1, 2  # Of a subset, during the first round of the cases and after it.


class Draw(NamedTuple):
    cases: Indices
    swept: Indices = NO_CASES  # Those of them that were next in the round.
    advance: int = 0


def drawn(method: AdaptiveState, generation: int) -> Draw:
    size, progress, pool, notes = method.size, method.progress, method.pool, method.notes
    if method.goes_by_spread:
        known, weights = method.spreads.cases, method.spreads.weights()
    elif pool.measurements:
        known, weights = pool.lineup, pool.chances
    else:
        known, weights = notes.cases, notes.weights()
    is_pass_fail = pool.is_pass_fail if pool.measurements else notes.is_pass_fail
    if method.settings.selection == "lexicase" and not is_pass_fail:
        weights = np.minimum(weights, _LEXICASE_CAP)  # It leans to hard cases by itself.
    picks = method.always if method.settings.always else NO_CASES
    if method.strata is not None:
        picks = np.concatenate([picks, _covering(method, known, weights, generation)])
    if pool.measurements and (added := method.n_cases - progress.n_known):
        count = -(-(size - len(picks)) * added // method.n_cases)
        new = progress.n_known + sweep(method.settings.seed, added, generation * count, count)
        picks = np.concatenate([picks, new[~among(new, picks)]])
    if len(picks):
        weights = np.where(among(known, picks), 0.0, weights)
    free = size - len(picks)
    if method.goes_by_spread:
        free = method.spreads.n_places(weights, free, method.n_cases, generation)
    elif not pool.measurements:
        quarters = _QUARTERS_BY_NOTES[progress.position >= method.n_cases]
        free = min((free * quarters + generation % 4) // 4, len(known) // 4)
    elif len(known) < progress.n_known:
        free = min(pacing.places_of_part(progress, pool, free, generation), len(known) // 2)
    weighed = known[
        by_weight(weights, free, stream_for("adaptive", method.settings.seed, generation))
    ]
    picks = np.concatenate([picks, weighed]) if len(picks) else weighed
    return Draw(picks) if len(picks) == size else _filled(method, picks, generation)


def _covering(method: AdaptiveState, known: Indices, weights: Floats, generation: int) -> Indices:
    """A case of each stratum that needs one: by weight if all cases are measured."""
    strata = method.strata
    assert strata is not None
    stream = stream_for("adaptive strata", method.settings.seed, generation)
    is_open = np.zeros(strata.max() + 1, np.bool_)
    is_open[method.strata_to_cover] = True
    picks = NO_CASES
    if len(method.pool.cases) == method.n_cases:
        picks = known[one_of_each(strata[known], weights * is_open[strata[known]], stream)]
        is_open[strata[picks]] = False
    if is_open.any():
        picks = np.concatenate([picks, any_of_each(strata, is_open, method.excluded, stream)])
    return picks


def _filled(method: AdaptiveState, picks: Indices, generation: int) -> Draw:
    size = method.size
    position, missing = method.progress.position_at(generation, size), size - len(picks)
    for reach in (2 * size + 16, size + len(method.excluded)):
        ahead = sweep(method.settings.seed, method.n_cases, position, reach)
        is_free, is_wrong = ~among(ahead, picks), among(ahead, method.excluded)
        if len(places := (is_free & ~is_wrong).nonzero()[0][:missing]) == missing:
            break
    else:  # The caller's size leaves no choice but to take wrong ones too.
        places = np.append(places, np.flatnonzero(is_free & is_wrong))[:missing]
    swept = ahead[places]
    return Draw(np.concatenate([picks, swept]), swept, int(places.max()) + 1)
