"""What a sampling call will cost, judged before any of it is spent."""

from roids.sampling.samplers.method import Method
from roids_service import limits
from roids_service.heavy.budget import announce

# For storing a subset and writing it into a reply.
_WORK_PER_SUBSET = 300_000
_WORK_PER_INDEX = 1000


def check_cost(sampler: Method, count: int, n_measured: int = 0) -> None:
    """Raises LimitError if learning from so many values and drawing `count` subsets is too much."""
    # A larger subset is refused by the sampler, which names the real fault.
    size = min(sampler.size, sampler.n_cases)
    limits.REPLY_SUBSETS.check(count, "count")
    limits.REPLY_INDICES.check(count * size, "count times the subset's size")
    limits.SAMPLING_WORK.check(count * sampler.work(n_measured), "The call's estimated work")
    announce(count * (sampler.work(n_measured) + _WORK_PER_SUBSET + _WORK_PER_INDEX * size))
