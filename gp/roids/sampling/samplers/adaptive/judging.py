"""Telling hard cases from wrong ones, and weighing each for the draw."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.sampling.order import Indices
from roids.sampling.samplers.adaptive.losses import Floats
from roids.sampling.samplers.adaptive.neighbours import N_NEIGHBOURS

SIGMA_PER_MEDIAN = 1.4826  # For the sizes of normal errors.
HARD = 2.0  # A hard case's learnable error is this many times the mean.

_DOUBTFUL_SIGMAS = 3.0  # Such a case is not drawn for now.
_WRONG_SIGMAS = 4.0  # Such a case is reported, if it is also far off on the scale of the problem.
_WRONG_SHARE_OF_SCALE = 0.5
_NOISY_SIGMAS = 2.0  # Its own noise of this size halves a case's weight.
_FLOOR = 0.5  # What an easy case has for hardness, so that it is not unlearnt.
_MOST_HARDNESS = 8.0
# Neighbours agree if their misses differ by less than this share. A large miss needs a few of them
# to count, and most of them to show a group, such as a rare class.
_AGREEMENT, _LEAST_AGREEING, _GROUP = 0.4, 3, 6
_TRUSTED_MEASUREMENTS = 12  # A group's cases look like outliers once most of them are learnt.


class Weighting(NamedTuple):
    """For each case of a pool."""

    weights: Floats
    hardness: Floats
    is_wrong: NDArray[np.bool_]
    order: Indices  # A subset is spread along it.
    trust: NDArray[np.int8]  # For how many more measurements it can't be doubted.


def judge_residuals(
    residuals: Floats,
    neighbours: NDArray[np.int16],
    strata: Indices | None,
    scale: float,
    is_kin: NDArray[np.bool_] | None,
    trust: NDArray[np.int8],
) -> Weighting:
    """The part of a residual that the neighbours share can be learnt. The rest is noise.

    Without signs, outliers can be each other's neighbours. `is_kin` then says which ones count.
    """
    middle, size = N_NEIGHBOURS // 2, np.abs(residuals)
    typical = SIGMA_PER_MEDIAN * _medians(size, strata)
    is_large = size > _DOUBTFUL_SIGMAS * typical
    agrees = np.abs(residuals[neighbours] - residuals[:, None]) < _AGREEMENT * size[:, None]
    n_agreeing = (agrees if is_kin is None else agrees & is_kin).sum(axis=1)
    is_grouped = is_large & (n_agreeing >= _GROUP)
    trust = np.where(is_grouped, _TRUSTED_MEASUREMENTS, np.maximum(trust - 1, 0)).astype(np.int8)

    is_alone = is_large & (n_agreeing < _LEAST_AGREEING) & (trust == 0) & (is_kin is not None)
    around = np.sort(np.where(is_alone, typical, residuals)[neighbours], axis=1)
    learnable = np.where(is_alone, np.minimum(around[:, middle], typical), around[:, middle])
    local = np.sort(np.abs(around - learnable[:, None]), axis=1)[:, middle]
    learnable = np.where(trust > 0, residuals, learnable)
    rest = np.abs(residuals - learnable)
    sigma = SIGMA_PER_MEDIAN * np.maximum(local, _medians(rest, strata))
    sigma = np.maximum(sigma, max(1e-9 * scale, 1e-150))

    sigmas = np.minimum(rest / sigma, 1e6)
    is_doubtful = (sigmas > _DOUBTFUL_SIGMAS) & (size > 2 * typical)
    is_far = size > np.maximum(_WRONG_SIGMAS * typical, _WRONG_SHARE_OF_SCALE * scale)
    hardness = relative(np.where(is_doubtful, 0.0, np.abs(learnable)))
    weights = (np.minimum(hardness, _MOST_HARDNESS) + _FLOOR) ** 2 / (
        1 + np.square(sigmas / _NOISY_SIGMAS)
    )
    return Weighting(
        np.where(is_doubtful, 0.0, weights),
        hardness,
        (sigmas > _WRONG_SIGMAS) & is_far,
        np.argsort(learnable, kind="stable"),
        trust,
    )


def judge_passes(failures: NDArray[np.int8], is_failed: NDArray[np.bool_]) -> Weighting:
    """Cases that the same members fail are one kind of case, and each kind has the same weight.

    `failures` is (members, cases). Those that the best member fails get at least half the weight.
    """
    patterns = (1 << np.arange(len(failures))[::-1]) @ failures.astype(np.int64)
    kinds = patterns + (is_failed.astype(np.int64) << len(failures))
    _, places, counts = np.unique(kinds, return_inverse=True, return_counts=True)
    weights = 1.0 / counts[places]
    failed, passed = weights[is_failed].sum(), weights[~is_failed].sum()
    if 0 < failed < passed:
        weights[is_failed] *= passed / failed
    hardness = np.where(is_failed, HARD + failures.mean(axis=0), 0.0)
    order = np.argsort(kinds, kind="stable")
    return Weighting(
        weights, hardness, np.zeros(len(kinds), np.bool_), order, np.zeros(len(kinds), np.int8)
    )


def relative(sizes: Floats) -> Floats:
    mean = sizes.sum() / len(sizes) if len(sizes) else 0.0
    return sizes / mean if mean > 0 else sizes


def _medians(values: Floats, strata: Indices | None) -> Floats:
    """For each case, the median of its stratum."""
    if strata is None:
        return np.full(len(values), np.partition(values, len(values) // 2)[len(values) // 2])
    _, places, counts = np.unique(strata, return_inverse=True, return_counts=True)
    middles = np.cumsum(counts) - counts + counts // 2
    return np.asarray(values[np.lexsort((values, strata))][middles][places])
