"""Random down-sampling: every case is as likely as any other."""

import numpy as np

from roids.sampling.order import first_in_order
from roids.sampling.samplers.method import Draw, Method
from roids.streams import stream_for


class RandomSampling(Method):
    def draw(self, generation: int) -> Draw:
        stream = stream_for("cases", self.settings.seed, generation)
        return Draw(first_in_order(np.arange(self.n_cases), self.size, stream))


SAMPLER = RandomSampling
