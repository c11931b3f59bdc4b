"""What a sampling call will cost, judged before any of it is spent."""

from roids.sampling.settings import SamplingSettings
from roids_service import limits

# The unit of work is one term of a distance. Giving a case its place in a random order costs more.
_ORDERING_WORK = 100


def check_cost(settings: SamplingSettings, individuals: int, cases: int, count: int) -> None:
    """Raises LimitError."""
    # A larger subset is refused by the sampler, which names the real fault.
    size = min(settings.subset_size(cases), cases)
    limits.REPLY_SUBSETS.check(count, "count")
    limits.REPLY_INDICES.check(count * size, "count times the subset's size")
    work = count * cases * _work_per_case(settings, individuals, size)
    limits.SAMPLING_WORK.check(work, "The call's estimated work")


def _work_per_case(settings: SamplingSettings, individuals: int, size: int) -> int:
    if settings.method == "rds":
        return _ORDERING_WORK
    # Pruning leaves each case a number of picks to be compared with that about doubles with each
    # individual, until it is compared with them all.
    comparisons = min(size, 4 * 2 ** min(individuals, size.bit_length()))
    return _ORDERING_WORK + individuals * comparisons
