"""Random down-sampling: every case is as likely as any other."""

import numpy as np

from roids.sampling.order import Indices, first_in_order
from roids.sampling.samplers.base import Sampler
from roids.streams import stream_for


class RandomSampling(Sampler):
    def ask(self, generation: int) -> Indices:
        stream = stream_for("cases", self.settings.seed, generation)
        return first_in_order(np.arange(self.n_cases), self.size, stream)


SAMPLER = RandomSampling
