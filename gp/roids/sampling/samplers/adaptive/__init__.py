"""`adaptive`: a survey of the cases, which learns where to look and how many cases it takes."""

from roids.sampling.samplers.adaptive.method import Adaptive

SAMPLER = Adaptive
