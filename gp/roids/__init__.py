"""Outlier-aware informed down-sampling, without a server.

The public interface is `__all__` here and in `roids.deap`. Other modules are internal.
"""

from roids.errors import ConflictError, InvalidInputError, RoidsError
from roids.sampling.session import Session
from roids.sampling.stateless import Reply, Subset, downsample

__all__ = [
    "ConflictError",
    "InvalidInputError",
    "Reply",
    "RoidsError",
    "Session",
    "Subset",
    "downsample",
]
