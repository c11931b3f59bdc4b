"""What told values mean: their transform, their direction and their failures."""

import numpy as np

from roids.errors import InvalidInputError
from roids.sampling.order import Floats, Mask
from roids.sampling.settings import ValueSettings


@np.errstate(over="ignore", under="ignore")
def transformed(values: Floats, settings: ValueSettings) -> Floats:
    """In the units of the caller's fitness and thresholds."""
    if settings.transform == "none":
        return values
    return np.asarray(np.square(values) if settings.transform == "squared" else np.abs(values))


def failures(values: Floats, own: Floats, settings: ValueSettings) -> Mask:
    """Where `values` is no finite number, or `own`, its transform, is at the threshold or past."""
    failed = ~np.isfinite(values)
    if (threshold := settings.failure_threshold) is not None:
        failed |= own <= threshold if settings.direction == "maximize" else own >= threshold
    return failed


def losses_of(values: Floats, settings: ValueSettings) -> Floats:
    """Lower is better, and NaN is a failure. Flat values are fitness. It may be `values` itself."""
    own = values if values.ndim == 1 else transformed(values, settings)
    losses = own if settings.sign > 0 else -own
    failed = failures(own, own, settings)
    return np.where(failed, np.nan, losses) if failed.any() else losses


def negative_error(who: str, member: int, case: int, settings: ValueSettings) -> InvalidInputError:
    base = settings.index_base
    return InvalidInputError(
        "negative_errors",
        f"errors is negative for {who} {member + base} on case {case + base}. "
        'For signed residuals set transform to "absolute" or "squared"; for scores set '
        'direction to "maximize".',
    )


def refuse_negative(errors: Floats, failed: Mask | bool, settings: ValueSettings) -> None:
    if not errors.min() >= 0 and (negative := (errors < 0) & np.logical_not(failed)).any():
        individual, case = divmod(int(negative.argmax()), negative.shape[1])
        raise negative_error("individual", individual, case, settings)
