"""How many cases a subset has, and when how much is measured."""

import math
from typing import NamedTuple

import numpy as np

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive.neighbours import BLOCK
from roids.sampling.samplers.adaptive.pool import Pool
from roids.sampling.settings import DEFAULT_MEASURE_RATE, SamplingSettings

MOST_CANDIDATES = 10

# Few cases buy many generations. As a population converges, it takes more to tell members apart.
_FIRST_SIZE, _PASS_FAIL_SIZE, _LARGEST_SIZE = 7, 10, 64
_MEMBERS_FOR_ONE_MORE = 3300  # The size grows with the root of the members told, in these units.

_FIRST_BY_SPREAD, _GROWTH = 16, 2.0
_PART_OF_FEW, _ENOUGH_OF_FEW, _ENOUGH_CELLS = 3, 30, 20_000
_LEXICASE_SIZES = 10, 30

_FIRST_MEMBERS, _USUAL_MEMBERS, _PASS_FAIL_MEMBERS = 6, 3, 6
_EARLY_MEASUREMENTS = 6  # These are made as soon as `measure_rate` allows.
_USUAL_SHARE = 0.08  # Of all evaluations. Measuring more has bought nothing.
_PAUSES = 3, 20  # The least tells between two measurements, early and late in a run.

_LEAST_POOL, _LARGEST_POOL = 128, 8 * BLOCK
_TELLS_TO_AFFORD_A_POOL = 40
_MEASUREMENTS_ON_A_PART = 4
_LONGEST_SKIP = 2**24  # Keeps a position within 64 bits, whatever a generation's number.


class Tally(NamedTuple):
    """Evaluations of one member on one case, so far."""

    told: int = 0
    measured: int = 0


class Counters(NamedTuple):
    next_generation: int = 0
    position: int = 0  # In the round of all cases.
    tells: int = 0
    members: int = 0
    latest_told: int = 0  # Evaluations.
    top_score: float = -math.inf
    negligible: float = 0.0  # A miss so small beside the first generation's that it is rounding.
    candidates: Indices = np.empty(0, np.int64)  # Members worth measuring, the best first.
    measurements: int = 0
    measured_at: int = 0  # `tells` at the latest measurement.
    told_then: int = 0  # The evaluations told by then.
    n_known: int = 0  # The number of cases then.
    ignored: int = 0  # Requests since then.
    pooled: int = 0  # Where in the round the next pool starts.
    drawn: int = 0  # Places in subsets since the pool was new.

    def position_at(self, generation: int, size: int) -> int:
        """Generations that were not told move the round on too."""
        return self.position + (generation - self.next_generation) % _LONGEST_SKIP * size


def subset_size(progress: Counters, n_cases: int, is_pass_fail: bool) -> int:
    first = _PASS_FAIL_SIZE if is_pass_fail else _FIRST_SIZE
    grown = first + math.isqrt(progress.members // _MEMBERS_FOR_ONE_MORE)
    return min(grown, _LARGEST_SIZE, (n_cases + 1) // 2)


def size_by_spread(progress: Counters, n_cases: int) -> int:
    """Passes and noisy scores tell little each, so such subsets soon reach a tenth of the cases."""
    least = min(4, (n_cases + 1) // 2)
    most = max(n_cases // 10, min(n_cases // _PART_OF_FEW, _ENOUGH_OF_FEW), least)
    first = min(max(n_cases // 10, least), _FIRST_BY_SPREAD)
    grown = first + int(math.sqrt(_GROWTH * progress.drawn) * min(most / 100, 1))
    # A large population evens out the noise of its members' means by itself.
    enough = max(_LARGEST_SIZE, _ENOUGH_CELLS * progress.tells // max(progress.members, 1))
    return min(most, grown, enough)


def size_for_lexicase(n_cases: int) -> int:
    """Lexicase tells members apart by single cases, and needs more of them than a mean does."""
    return min(max(n_cases // 10, _LEXICASE_SIZES[0]), _LEXICASE_SIZES[1], (n_cases + 1) // 2)


def due_by_spread(tally: Tally, settings: SamplingSettings, n_cases: int) -> int:
    """On how many cases to measure the candidates, where only their fitness is told."""
    size, share = min(n_cases, _LEAST_POOL), min(_measure_rate(settings), _USUAL_SHARE)
    return size * (tally.measured + MOST_CANDIDATES * size <= _allowance(tally.told, share))


def due(
    progress: Counters,
    pool: Pool,
    tally: Tally,
    settings: SamplingSettings,
    n_cases: int,
    n_candidates: int,
) -> int:
    """How many members to measure now. The share that was measured never passes `measure_rate`."""
    is_early = progress.measurements < _EARLY_MEASUREMENTS
    pause = min(max(_PAUSES[0], math.isqrt(progress.tells) // 2), _PAUSES[1])
    if not is_early and progress.tells - progress.measured_at < pause:
        return 0
    size = new_pool(progress, pool, tally, settings, n_cases)
    if size:
        wanted = MOST_CANDIDATES if pool.measurements else _FIRST_MEMBERS
    else:
        wanted = _PASS_FAIL_MEMBERS if pool.is_pass_fail else _USUAL_MEMBERS
    n_members = min(wanted, n_candidates)
    cost = n_members * (size or len(pool.cases))
    if tally.measured + cost > _allowance(tally.told, _measure_rate(settings)):
        return 0
    if not is_early and cost > _allowance(tally.told - progress.told_then, _USUAL_SHARE):
        return 0
    return n_members


def new_pool(
    progress: Counters, pool: Pool, tally: Tally, settings: SamplingSettings, n_cases: int
) -> int:
    """The size of the pool that the next measurement starts, or 0 if it goes on with this one."""
    is_spent = pool.measurements >= _MEASUREMENTS_ON_A_PART and 2 * progress.drawn > len(pool.cases)
    is_current = pool.measurements and n_cases == progress.n_known
    if is_current and (len(pool.cases) == n_cases or not is_spent):
        return 0
    told = max(_TELLS_TO_AFFORD_A_POOL * progress.latest_told, tally.told // 2)
    affordable = int(_allowance(told, _measure_rate(settings))) // _FIRST_MEMBERS
    own = settings.subset_size(n_cases) if settings.rate or settings.size else 0
    useful = min(max(BLOCK, 4 * own), _LARGEST_POOL)
    return min(n_cases, useful, max(_LEAST_POOL, affordable))


def places_of_part(progress: Counters, pool: Pool, places: int, generation: int) -> int:
    """Of `places`, those for a pool of only some cases: fewer, if it has had to serve for long."""
    is_worn = progress.drawn > 4 * len(pool.cases)
    return (places + generation % 2) // 2 if is_worn else places


def _allowance(told: int, share: float) -> float:
    return told * share / (1 - share)


def _measure_rate(settings: SamplingSettings) -> float:
    return getattr(settings, "measure_rate", DEFAULT_MEASURE_RATE)
