"""ROIDS with GEPA: a session picks the minibatches, and a race does the validation.

Either works without the other. Both keep what they know in GEPA's state, so a run goes on from its
`run_dir` with new objects.
"""

from roids.gepa.minibatches import Minibatches
from roids.gepa.validation import Validation

__all__ = ["Minibatches", "Validation"]
