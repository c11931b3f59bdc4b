"""`adaptive`: subsets that lean towards the errors which can be learnt, and leave out the rest.

Only arithmetic, square roots and stable sorts decide a subset, so that every machine agrees on it.
"""

from roids.sampling.samplers.adaptive.method import Adaptive

SAMPLER = Adaptive
