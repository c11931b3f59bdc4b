"""Outlier-aware informed down-sampling, without a server.

The public interface is `__all__` here, in `roids.deap`, `roids.gepa` and `roids.sklearn`.
Other modules are internal.
"""

from roids.errors import ConflictError, InvalidInputError, RoidsError
from roids.expression.model import Model
from roids.sampling.racing.calls import best, race
from roids.sampling.racing.step import Race
from roids.sampling.samplers.base import Measurement, Sampler
from roids.sampling.session import Session
from roids.sampling.stateless import Reply, Subset, downsample

__version__ = "0.4.0"  # Of the whole project. The distributions read it from this line.

__all__ = [
    "ConflictError",
    "InvalidInputError",
    "Measurement",
    "Model",
    "Race",
    "Reply",
    "RoidsError",
    "Sampler",
    "Session",
    "Subset",
    "best",
    "downsample",
    "race",
]
